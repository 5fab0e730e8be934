// Finds races through pointers. Each piece of a buffer remembers its last write and two reads. Programs are ordered
// only by atomics: an access is known to another program once its own has released, and the other has acquired
// something that was released no earlier. That is more order than the hardware gives, so a race that is reported is
// real.

#include "Debugger.h"

#include "tt/Support/Memory.h"

#include <inttypes.h>

typedef struct visit {
  uint32_t block;    // its serial number, or 0 for no access
  uint32_t releases; // that it had made
  int op;
  uint32_t element : 31; // of a tile
  bool is_atomic : 1;
} visit;

typedef struct piece {
  visit write, reads[2];
  uint64_t written_at, released_at;
} piece;

typedef struct buffer_history {
  piece *pieces;
  int granule;
} buffer_history;

typedef struct block_history {
  int64_t id[3];
  uint64_t *releases, acquired, met; // times; the last is of a barrier
} block_history;

typedef struct global_history {
  buffer_history *buffers;
  block_history *blocks; // by serial number
  uint64_t now;          // counts the ops that access memory
} global_history;

typedef struct access {
  actor *actor;
  global_history *history;
  block_history *block;
  visit visit;
  bool writes, acquires, releases;
} access;

const char *tt_describe_op(actor *a, int id) {
  const tt_op *found = a->ins->op;
  TT_FOR_NESTED_OPS (op, a->ins->op->module->op)
    found = op->id == id ? op : found;
  tt_attr *source = tt_source_position(found->loc);
  return source ? tt_arena_printf(&a->machine->arena, "%s at %s:%d", found->info->name, source->text, source->line)
                : tt_arena_printf(&a->machine->arena, "%s at line %d", found->info->name, found->line);
}

static bool is_concurrent(const access *now, const visit *earlier) {
  if (earlier->block < now->actor->machine->first_block || earlier->block == now->visit.block ||
      (earlier->is_atomic && now->visit.is_atomic))
    return false;
  const uint64_t *releases = now->history->blocks[earlier->block].releases;
  return earlier->releases >= arrlenu(releases) || releases[earlier->releases] > now->block->acquired;
}

static bool report(const access *now, int lane, uint64_t address, const visit *other, const char *other_verb) {
  actor *a = now->actor;
  const char *name = a->machine->launch->buffers[(address >> 40) - 1].name;
  const int64_t *id = now->history->blocks[other->block].id;
  const char *who = other->block == now->visit.block
                        ? "another of its elements"
                        : tt_arena_printf(&a->machine->arena, "%s in program (%" PRId64 ", %" PRId64 ", %" PRId64 ")",
                                          tt_describe_op(a, other->op), id[0], id[1], id[2]);
  return tt_fault(a, lane, "race: %s %s byte %" PRIu64 " of %s, which %s %s", a->ins->op->info->name,
                  now->writes ? "writes" : "reads", tt_truncate_bits(address, 40), name ? name : "a buffer", who,
                  other_verb);
}

/// A store in a loop gets no barrier against its own earlier trips, in which the element may be another thread's.
static bool overwrites_itself(const access *now, const piece *p) {
  if (p->written_at == now->history->now)
    return true;
  return now->actor->warp < 0 && p->write.block == now->visit.block && p->write.op == now->visit.op &&
         p->write.element != now->visit.element && p->written_at > now->block->met;
}

/// Writing what is there already is no race.
static bool visit_piece(access *now, piece *p, int lane, uint64_t address, bool changes) {
  if (now->acquires)
    now->block->acquired = TT_MAX(now->block->acquired, p->released_at);
  if (is_concurrent(now, &p->write) && (!now->writes || changes))
    return report(now, lane, address, &p->write, "writes");
  if (!now->writes) {
    p->reads[is_concurrent(now, &p->reads[0])] = now->visit;
    return true;
  }
  if (changes && !now->visit.is_atomic && overwrites_itself(now, p))
    return report(now, lane, address, &p->write, "writes with another value");
  for (int i = 0; changes && i < 2; i++)
    if (is_concurrent(now, &p->reads[i]))
      return report(now, lane, address, &p->reads[i], "reads");
  p->write = now->visit;
  p->written_at = now->history->now;
  p->released_at = now->releases ? now->history->now : p->released_at;
  return true;
}

/// An access to smaller elements splits each piece.
static piece *piece_at(const access *now, uint64_t address, int bytes, int *granule) {
  size_t index = (address >> 40) - 1;
  buffer_history *b = &now->history->buffers[index];
  if (!b->pieces || bytes < b->granule) {
    size_t count = now->actor->machine->launch->buffers[index].size / (size_t)bytes;
    piece *finer = tt_allocated(calloc(count + 1, sizeof(piece)));
    for (size_t i = 0; b->pieces && i < count; i++)
      finer[i] = b->pieces[i * (size_t)bytes / (size_t)b->granule];
    free(b->pieces);
    *b = (buffer_history){finer, bytes};
  }
  *granule = b->granule;
  return &b->pieces[tt_truncate_bits(address, 40) / (uint64_t)b->granule];
}

static access start_access(actor *a, bool writes, bool is_atomic) {
  machine *m = a->machine;
  if (!m->history) {
    m->history = TT_NEW(&m->arena, global_history);
    m->history->buffers = TT_NEW_ARRAY(&m->arena, buffer_history, m->launch->buffer_count + 1);
  }
  while (arrlenu(m->history->blocks) <= a->block->serial)
    arrput(m->history->blocks, (block_history){0});
  block_history *block = &m->history->blocks[a->block->serial];
  memcpy(block->id, a->block->id, sizeof block->id);
  m->history->now++;
  tt_op *op = a->ins->op;
  int64_t order = tt_attr_int_or(tt_op_attr(op, "sem"), is_atomic ? TT_SEMANTIC_ACQ_REL : TT_SEMANTIC_RELAXED);
  bool is_volatile = tt_attr_int_or(tt_op_attr(op, "isVolatile"), 0);
  return (access){a,
                  m->history,
                  block,
                  {a->block->serial, (uint32_t)arrlen(block->releases), op->id, 0, is_atomic || is_volatile},
                  writes,
                  .acquires = is_volatile || order == TT_SEMANTIC_ACQUIRE || order == TT_SEMANTIC_ACQ_REL,
                  .releases = order == TT_SEMANTIC_RELEASE || order == TT_SEMANTIC_ACQ_REL};
}

/// Sets `is_unwritten` for memory that came uninitialised and still is. A plain store is made at once, so that the next
/// element finds it.
static bool visit_element(access *now, accesses x, int lane, uint64_t address, const uint64_t *value,
                          bool *is_unwritten) {
  actor *a = now->actor;
  uint8_t *bytes = tt_global_bytes(a, address, x.bytes, lane);
  if (!bytes)
    return false;
  int granule;
  piece *p = piece_at(now, address, x.bytes, &granule);
  bool changes = now->visit.is_atomic || (value && load_element(bytes, x.bytes) != *value);
  *is_unwritten = a->machine->launch->buffers[(address >> 40) - 1].is_uninitialised && !p->write.block;
  for (int part = 0; part < x.bytes; part += granule)
    if (!visit_piece(now, p++, lane, address, changes))
      return false;
  if (value && !now->visit.is_atomic)
    store_element(bytes, x.bytes, *value);
  return true;
}

bool tt_check_accesses(actor *a, accesses x, const uint64_t *values, bool is_atomic) {
  access now = start_access(a, values, is_atomic);
  tt_type *type = a->ins->op->operands[0]->type;
  a->element_of = a->lanes > 1 ? NULL : tt_is_block_pointer(type) || tt_is_descriptor(type) ? type->element : type;
  for (a->element = 0; a->code->doubts && a->element < x.count; a->element++)
    if (!tt_check_doubts(a, x, a->element, values, false))
      return false;
  FOR_ACCESSES (x, a) {
    bool is_unwritten = false;
    a->element = at;
    now.visit.element = (uint32_t)at;
    for (int i = 0; i < x.run; i++)
      if (!visit_element(&now, x, (int)lane, x.addresses[at] + (uint64_t)(i * x.bytes),
                         values ? &values[first + i * lanes] : NULL, &is_unwritten))
        return false;
    // An exchange may give memory its first value.
    bool reads = !values || (is_atomic && tt_attr_int_or(tt_op_attr(a->ins->op, "atomic_rmw_op"), 0) != TT_ATOMIC_EXCH);
    if (is_unwritten && reads && a->code->doubts && !tt_check_doubts(a, x, at, values, true))
      return false;
  }
  if (now.releases)
    arrput(now.block->releases, now.history->now);
  a->element_of = NULL;
  return true;
}

void tt_note_barrier(actor *a) {
  global_history *history = a->machine->history;
  if (history && a->block->serial < arrlenu(history->blocks))
    history->blocks[a->block->serial].met = history->now;
}

void tt_free_global_history(machine *m) {
  if (!m->history)
    return;
  for (int i = 0; i < m->launch->buffer_count; i++)
    free(m->history->buffers[i].pieces);
  for (int i = 0; i < arrlen(m->history->blocks); i++)
    arrfree(m->history->blocks[i].releases);
  arrfree(m->history->blocks);
}

// Checks the accesses to arrays. In a kernel, each element of a memref has a history of its last write and two reads.
// Only barriers order threads there, so two accesses race if they come from different blocks of one launch, or from
// different threads with no barrier between them. A thread that is a whole subgroup has its own clock, so that named
// barriers count too.

#include "Heap.h"

#include "tt/IR/Printer.h"
#include "tt/Support/Memory.h"

typedef struct visit {
  uint32_t block;    // its serial number, or 0 for no access
  uint32_t barriers; // passed so far, or the time for a thread with a clock
  uint32_t meeting;  // when its warp last came together
  int op;
  uint16_t thread;
  bool is_atomic, is_repeated;
} visit;

typedef struct history {
  visit write, reads[2];
} history;

// Races

static bool has_clock(const actor *a) { return a->block->warps[0]->lanes == 1; }

static bool is_concurrent(const actor *a, const visit *earlier, const visit *now) {
  if (earlier->block < a->machine->first_block || (earlier->is_atomic && now->is_atomic))
    return false;
  if (earlier->block != now->block || earlier->thread == now->thread)
    return earlier->block != now->block;
  if (has_clock(a))
    return a->knows->of[earlier->thread] < earlier->barriers;
  bool have_met = earlier->thread / a->lanes == now->thread / a->lanes && earlier->meeting != now->meeting;
  return earlier->barriers == now->barriers && !have_met;
}

static bool report_race(actor *a, int lane, const array *x, int64_t at, const char *verb, const visit *other,
                        const char *other_verb) {
  const tt_op *culprit = a->ins->op;
  TT_FOR_NESTED_OPS (op, a->ins->op->module->op)
    culprit = op->id == other->op ? op : culprit;
  bool is_near = other->block == a->block->serial;
  return tt_fault(
      a, lane, "race: %s %s byte %" PRId64 " of the buffer from line %d, which %s at line %d in thread %d %s%s",
      a->ins->op->info->name, verb, at, x->storage->made_by->line, culprit->info->name, culprit->line, other->thread,
      is_near ? other_verb : "of another block accesses", is_near ? ", with no barrier between them" : "");
}

static bool note_visit(actor *a, int lane, const array *x, int64_t at, access_kind kind, const uint64_t *word) {
  storage *s = x->storage;
  history *h = &s->history[at / s->granule];
  uint32_t barriers = has_clock(a) ? a->cluster->now : a->block->named[0] ? a->block->named[0]->phase : 0;
  visit now = {a->block->serial, barriers, a->knows->of[a->agent], a->ins->op->id, (uint16_t)thread_of(a, lane),
               kind == ATOMIC,   false};
  if (kind != WRITE && s->kind == WORKGROUP_STORAGE && !h->write.block)
    return tt_fault(a, lane, "uninitialised: %s reads byte %" PRId64 " of workgroup memory, which nothing has written",
                    a->ins->op->info->name, at);
  if (is_concurrent(a, &h->write, &now) && (kind != READ || !h->write.is_repeated)) {
    if (kind != WRITE || load_element(s->bytes + at, x->element.bytes) != *word)
      return report_race(a, lane, x, at, kind == READ ? "reads" : "writes", &h->write, "writes");
    h->write.is_repeated |= h->write.op == now.op; // threads may all write the same value
    return true;
  }
  if (kind == READ) {
    h->reads[is_concurrent(a, &h->reads[0], &now)] = now;
    return true;
  }
  for (int i = 0; i < 2; i++)
    if (is_concurrent(a, &h->reads[i], &now))
      return report_race(a, lane, x, at, "writes", &h->reads[i], "reads");
  *h = (history){.write = now};
  return true;
}

/// A view with smaller elements splits each history.
static void refine_history(storage *s, int granule) {
  size_t count = (size_t)(s->size / granule);
  history *finer = tt_allocated(calloc(count + 1, sizeof(history)));
  for (size_t i = 0; s->history && i < count; i++)
    finer[i] = s->history[i * (size_t)granule / (size_t)s->granule];
  free(s->history);
  s->history = finer;
  s->granule = granule;
}

static bool note_visits(actor *a, int lane, const array *x, int64_t at, access_kind kind, const uint64_t *words,
                        int step) {
  storage *s = x->storage;
  int bytes = x->element.bytes;
  if (!s->history || bytes < s->granule)
    refine_history(s, bytes);
  for (int i = 0; i < x->element.words; i++)
    for (int part = 0; part < bytes; part += s->granule) {
      array piece = *x;
      piece.element.bytes = s->granule;
      uint64_t bits = words ? tt_truncate_bits(words[i * step] >> 8 * part, 8 * s->granule) : 0;
      if (!note_visit(a, lane, &piece, at + (int64_t)i * bytes + part, kind, &bits))
        return false;
    }
  return true;
}

// Bounds

bool tt_check_access(actor *a, int lane, const array *x, int64_t at, access_kind kind, const uint64_t *words,
                     int step) {
  storage *s = x->storage;
  int bytes = x->element.bytes, size = x->element.words * bytes;
  if (!tt_open_storage(a, lane, s) || !tt_order_access(a, lane, s, kind))
    return false;
  if (at < 0 || at > s->size - size)
    return tt_fault(a, lane,
                    "out of bounds: %s accesses byte %" PRId64 " of the buffer from line %d, which has %" PRId64,
                    a->ins->op->info->name, at, s->made_by->line, s->size);
  if (kind != READ && s->kind == CONSTANT_STORAGE)
    return tt_fault(a, lane, "%s writes to the constant from line %d", a->ins->op->info->name, s->made_by->line);
  for (int64_t i = at; kind != READ && s->older && i < at + size; i += bytes)
    arrput(s->older->journal, ((struct overwritten){i, load_element(s->bytes + i, bytes), bytes}));
  bool is_unshared = s->kind == TENSOR_STORAGE || s->kind == CONSTANT_STORAGE;
  return a->warp < 0 || is_unshared || note_visits(a, lane, x, at, kind, words, step);
}

bool tt_check_index(actor *a, int lane, const array *x, const int64_t *index) {
  for (int dim = 0; dim < x->rank; dim++)
    if (index[dim] < 0 || index[dim] >= x->sizes[dim])
      return tt_fault(a, lane, "out of bounds: %s accesses index %" PRId64 " of dimension %d, whose size is %" PRId64,
                      a->ins->op->info->name, index[dim], dim, x->sizes[dim]);
  return true;
}

bool tt_check_sizes(actor *a, int lane, const array *x, int rank, const int64_t *sizes) {
  const char *name = a->ins->op->info->name;
  if (x->rank != rank)
    return tt_fault(a, lane, "wrong shape: %s finds rank %d where it needs %d", name, x->rank, rank);
  for (int dim = 0; dim < rank; dim++)
    if (sizes[dim] != TT_DYNAMIC && x->sizes[dim] != sizes[dim])
      return tt_fault(a, lane, "wrong shape: %s finds the size %" PRId64 " in dimension %d, where it needs %" PRId64,
                      name, x->sizes[dim], dim, sizes[dim]);
  return true;
}

bool tt_check_array_type(actor *a, int lane, const array *x, tt_type *type) {
  if (!tt_is_tensor_or_memref(type))
    return true;
  if (!tt_check_sizes(a, lane, x, type->rank, type->shape))
    return false;
  tt_strides strides;
  if (!tt_is_memref(type) || !count_of(x->rank, x->sizes) || !tt_memref_strides(type, &strides))
    return true;
  if (!type->encoding)
    tt_dense_strides(x->rank, x->sizes, strides.at);
  bool fits = strides.offset == TT_DYNAMIC || strides.offset == x->offset;
  for (int dim = 0; dim < x->rank; dim++)
    fits &= strides.at[dim] == TT_DYNAMIC || strides.at[dim] == x->strides[dim] || x->sizes[dim] == 1;
  return fits || tt_fault(a, lane, "wrong layout: %s makes a memref whose strides or offset are not those of %s",
                          a->ins->op->info->name, tt_type_text(type));
}

// Whole arrays

static bool is_dense(const array *x) {
  int64_t stride = 1;
  for (int dim = x->rank - 1; dim >= 0; stride = add_product(0, stride, x->sizes[dim--]))
    if (x->sizes[dim] != 1 && x->strides[dim] != stride)
      return false;
  return true;
}

bool tt_is_plain(const actor *a, const array *x, access_kind kind) {
  const storage *s = x->storage;
  int64_t ends[2] = {x->offset, x->offset}, reach, size = (int64_t)x->element.words * x->element.bytes;
  for (int dim = 0; dim < x->rank; dim++)
    if (__builtin_mul_overflow(x->sizes[dim] - 1, x->strides[dim], &reach) ||
        __builtin_add_overflow(ends[reach > 0], reach, &ends[reach > 0]))
      return false;
  return s->bytes && !s->reading_task && a->warp < 0 && (kind == READ || (!s->older && s->kind != CONSTANT_STORAGE)) &&
         size && x->start >= 0 && ends[0] >= 0 && ends[1] < (s->size - x->start) / size;
}

static uint8_t *dense_bytes(const actor *a, const array *x, access_kind kind) {
  return is_dense(x) && tt_is_plain(a, x, kind)
             ? x->storage->bytes + x->start + x->offset * x->element.words * x->element.bytes
             : NULL;
}

bool tt_copy_elements(actor *a, int lane, const array *to, const array *from) {
  if (!tt_check_sizes(a, lane, from, to->rank, to->sizes))
    return false;
  int64_t count = count_of(to->rank, to->sizes), index[TT_MAX_DIMS] = {0};
  if (!count || !to->element.words)
    return true;
  uint8_t *target = dense_bytes(a, to, WRITE), *source = dense_bytes(a, from, READ);
  if (target && source)
    return memmove(target, source, (size_t)(count * to->element.words * to->element.bytes)), true;
  uint64_t *words = tt_scratch(a, (size_t)to->element.words);
  do {
    if (!read_element(a, lane, from, offset_at(from, index), words, 1) ||
        !write_element(a, lane, to, offset_at(to, index), words, 1))
      return false;
  } while (next_index(to->rank, to->sizes, index));
  return true;
}

bool tt_fill_array(actor *a, int lane, const array *x, const uint64_t *words, int step) {
  int64_t index[TT_MAX_DIMS] = {0};
  for (bool more = count_of(x->rank, x->sizes); more; more = next_index(x->rank, x->sizes, index))
    if (!write_element(a, lane, x, offset_at(x, index), words, step))
      return false;
  return true;
}

bool tt_as_host_value(actor *a, int lane, const array *x, access_kind kind, tt_host_value *value) {
  if (x->element.words != 1 + x->element.is_complex)
    return tt_fault(a, lane, "only arrays of numbers can leave the program, not those of vectors");
  *value = (tt_host_value){
      x->element.type, x->element.is_complex, 0, x->storage->bytes + x->start, x->rank, x->offset, x->sizes,
      x->strides};
  for (int sign = -1; sign <= 1 && count_of(x->rank, x->sizes); sign += 2) {
    int64_t corner[TT_MAX_DIMS];
    for (int dim = 0; dim < x->rank; dim++)
      corner[dim] = (x->strides[dim] < 0) == (sign < 0) ? x->sizes[dim] - 1 : 0;
    if (!access_element(a, lane, x, offset_at(x, corner), kind, NULL, 0))
      return false;
  }
  return true;
}

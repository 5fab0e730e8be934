// Shared memory, with a shadow that finds races. For each granule the shadow keeps the last write and two reads. An
// access conflicts with one of those unless a barrier, an mbarrier or the thread's own order puts that one before it.
// Dropping further reads can hide a race but never invents one. Granules are as large as the smallest access so far.
//
// An asynchronous op moves its bytes when it starts, and any access that could tell that from moving them at the wait
// is an error.

#include "Engine.h"

#include "tt/Support/Memory.h"

#include <inttypes.h>

enum { LARGEST_GRANULE_LOG2 = 4 };

typedef struct record {
  uint32_t time; // 0 for none
  int op;        // its id
  uint16_t agent;
  uint8_t lane, flags;
} record;

typedef struct shadow {
  record write, reads[2];
} shadow;

typedef struct in_flight {
  const instruction *ins;
  uint32_t offset, size, time;
  int group;
} in_flight;

static void refine(actor *a, thread_block *block, int granule_log2) {
  size_t size = (size_t)tt_align_up(a->machine->shared_size, 1 << LARGEST_GRANULE_LOG2), count = size >> granule_log2;
  shadow *finer = tt_allocated(calloc(count + 1, sizeof(shadow)));
  int split = block->granule_log2 - granule_log2;
  for (size_t i = 0; block->shadow && i < count; i++)
    if (block->shadow[i >> split].write.time)
      finer[i] = block->shadow[i >> split];
  free(block->shadow);
  block->shadow = finer;
  block->granule_log2 = granule_log2;
  if (!block->shared)
    block->shared = tt_arena_alloc(&a->cluster->arena, size);
}

static inline bool locate(actor *a, shared_access *x) {
  uint64_t offset = x->address - SHARED_BASE, size = (uint64_t)a->machine->shared_size;
  bool outside = offset >= size || offset + x->size > size;
  if (outside || offset & (x->size - 1))
    return tt_fault(a, x->lane, "%s: %s accesses %d bytes at offset %" PRId64 " of shared memory, which has %" PRIu64,
                    outside ? "out of bounds" : "misaligned", a->ins->op->info->name, x->size, (int64_t)offset, size);
  x->block = x->block ? x->block : a->block;
  if (!x->block->shadow || x->size < 1 << x->block->granule_log2)
    refine(a, x->block, TT_MIN(tt_log2((uint64_t)x->size), LARGEST_GRANULE_LOG2));
  return true;
}

static inline bool is_before(const record *r, const actor *a, int lane) {
  if (r->flags & ACCESS_PENDING)
    return false;
  return r->time <= a->knows->of[r->agent] ||
         (r->agent == a->agent && (r->lane == lane || r->lane == ALL_LANES || lane == ALL_LANES));
}

static inline bool conflicts(const record *r, const actor *a, const shared_access *x) {
  return !is_before(r, a, x->lane) && !(r->flags & x->flags & ACCESS_ATOMIC);
}

/// Names the op and the thread or role behind a record.
static void describe(const actor *a, const record *r, tt_text *text) {
  TT_FOR_NESTED_OPS (op, a->ins->op->module->op) {
    if (op->id != r->op)
      continue;
    tt_text_puts(text, op->info->name);
    tt_attr *source = tt_source_position(op->loc);
    if (op->line)
      tt_text_printf(text, " at line %d", op->line);
    if (source && source->line != op->line)
      tt_text_printf(text, " (%s:%d)", source->text, source->line);
  }
  if (r->agent >= arrlen(a->cluster->actors))
    return;
  const actor *other = a->cluster->actors[r->agent];
  if (other->role >= 0)
    tt_text_printf(text, " in role %d", other->role);
  else if (other->warp >= 0 && r->lane == ALL_LANES)
    tt_text_printf(text, " in warp %d", other->warp);
  else if (other->warp >= 0)
    tt_text_printf(text, " in thread %d", other->warp * other->lanes + r->lane);
}

static bool report_race(actor *a, const shared_access *x, const char *verb, const record *r, const char *other_verb,
                        const char *cure) {
  tt_text other = {0};
  describe(a, r, &other);
  if (!cure)
    cure = r->flags & ACCESS_PENDING                ? "wait for that copy"
           : r->agent >= arrlen(a->cluster->actors) ? "wait on that copy's mbarrier"
                                                    : "barrier";
  tt_fault(a, x->lane, "race: %s %s offset %" PRIu64 " of shared memory, which %s %s, with no %s between them",
           a->ins->op->info->name, verb, x->address - SHARED_BASE, other.chars, other_verb, cure);
  tt_text_free(&other);
  return false;
}

static inline record record_of(const actor *a, const shared_access *x) {
  int agent = x->completes_on ? x->completes_on->agent : a->agent;
  return (record){a->cluster->now, a->ins->op->id, (uint16_t)agent, (uint8_t)x->lane, (uint8_t)x->flags};
}

static inline shadow *shadow_at(const thread_block *block, uint64_t offset) {
  return block->shadow + (offset >> block->granule_log2);
}

/// cp.async writes as ordinary stores do. One that completes on an mbarrier has that as its agent.
static bool lacks_proxy_fence(const actor *a, const record *r) {
  return !(r->flags & ACCESS_PROXY) && a->fenced <= r->time &&
         (r->agent >= arrlen(a->cluster->actors) || a->cluster->actors[r->agent]->fenced <= r->time);
}

static inline bool note_read(actor *a, const shared_access *x, shadow *s, record read) {
  const record *write = &s->write;
  if (!write->time)
    return tt_fault(a, x->lane,
                    "uninitialised: %s reads offset %" PRIu64 " of shared memory, which nothing has written",
                    a->ins->op->info->name, x->address - SHARED_BASE);
  if (conflicts(write, a, x) && (write->flags & (ACCESS_REPEATED | ACCESS_PENDING)) != ACCESS_REPEATED)
    return report_race(a, x, "reads", write, "writes", NULL);
  if (x->flags & ACCESS_PROXY && lacks_proxy_fence(a, write))
    return report_race(a, x, "reads", write, "writes", "proxy fence");
  s->reads[!is_before(&s->reads[0], a, x->lane)] = read;
  return true;
}

const uint8_t *tt_read_shared(actor *a, shared_access x) {
  if (!locate(a, &x))
    return NULL;
  uint64_t offset = x.address - SHARED_BASE;
  record read = record_of(a, &x);
  for (shadow *s = shadow_at(x.block, offset), *end = shadow_at(x.block, offset + x.size); s < end; s++)
    if (!note_read(a, &x, s, read))
      return NULL;
  return x.block->shared + offset;
}

bool tt_write_shared(actor *a, shared_access x, const uint8_t *bytes) {
  if (!locate(a, &x))
    return false;
  uint64_t offset = x.address - SHARED_BASE;
  uint8_t *memory = x.block->shared + offset;
  record write = record_of(a, &x);
  for (shadow *s = shadow_at(x.block, offset), *end = shadow_at(x.block, offset + x.size); s < end; s++) {
    if (conflicts(&s->write, a, &x)) {
      // Threads that hold copies of an element may all write it.
      if (memcmp(memory, bytes, (size_t)x.size))
        return report_race(a, &x, "writes", &s->write, "also writes", NULL);
      s->write.flags |= s->write.op == write.op ? ACCESS_REPEATED : 0;
      continue;
    }
    for (int i = 0; i < 2; i++) {
      if (conflicts(&s->reads[i], a, &x))
        return report_race(a, &x, "writes", &s->reads[i], "reads", NULL);
      // An arrival can overtake a load, and TMA then does too.
      if (x.flags & ACCESS_PROXY && a->warp >= 0 && s->reads[i].time && lacks_proxy_fence(a, &s->reads[i]))
        return report_race(a, &x, "writes", &s->reads[i], "reads", "proxy fence");
    }
    *s = (shadow){.write = write};
  }
  memcpy(memory, bytes, (size_t)x.size);
  return true;
}

// Asynchronous ops

void tt_enqueue(actor *a, queue_kind kind, uint64_t address, int size) {
  queue *q = &a->queues[kind];
  in_flight range = {a->ins, (uint32_t)(address - SHARED_BASE), (uint32_t)size, a->cluster->now, q->committed};
  in_flight *last = arrlen(q->ranges) ? &arrlast(q->ranges) : NULL;
  if (last && last->ins == range.ins && last->time == range.time && last->offset + last->size == range.offset)
    last->size += range.size;
  else
    arrput(q->ranges, range);
}

void tt_commit_group(actor *a, queue_kind kind) {
  a->queues[kind].committed++;
  a->cluster->now++;
}

void tt_free_queue(queue *q) { arrfree(q->ranges); }

static void finish_copy(actor *a, const in_flight *range, shadow *s) {
  if (s->write.flags & ACCESS_PENDING && s->write.agent == a->agent && s->write.time == range->time) {
    s->write.flags &= ~ACCESS_PENDING;
    s->write.time = a->cluster->now;
  }
}

/// The op may have read at any time up to now.
static bool finish_read(actor *a, const in_flight *range, shadow *s) {
  shared_access x = {.address = SHARED_BASE + range->offset, .lane = ALL_LANES, .flags = ACCESS_PROXY};
  if (s->write.time > range->time) {
    a->ins = range->ins;
    return report_race(a, &x, "may still be reading", &s->write, "overwrites", "wait");
  }
  record read = record_of(a, &x);
  read.op = range->ins->op->id;
  s->reads[!is_before(&s->reads[0], a, ALL_LANES)] = read;
  return true;
}

bool tt_wait_for_groups(actor *a, queue_kind kind, int64_t pending) {
  queue *q = &a->queues[kind];
  int done = 0;
  for (; done < arrlen(q->ranges) && q->ranges[done].group < q->committed - pending; done++) {
    const in_flight *range = &q->ranges[done];
    shadow *end = shadow_at(a->block, range->offset + range->size);
    for (shadow *s = shadow_at(a->block, range->offset); s < end; s++) {
      if (kind == COPY_QUEUE)
        finish_copy(a, range, s);
      else if (!finish_read(a, range, s))
        return false;
    }
  }
  if (done)
    arrdeln(q->ranges, 0, done);
  return true;
}

// A dot's operand is written to shared memory once, as soon as it exists, and stays until its last reader. In a long
// chain of dots those buffers may not fit together. Then the longest-lived tiles wait in registers instead, and are
// written again for each group of readers that other buffers part from the rest. A kernel that fits is left as it is.

#include "Dots.h"
#include "Layouts/Rules.h"
#include "tt/Analysis/Allocation.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

static bool can_refill(const tt_op *op) {
  return op->kind == TT_TTG_LOCAL_ALLOC && tt_ttg_local_alloc_src(op) && !tt_op_attr(op, TT_REFILL_ATTR) &&
         tt_is_read_only(tt_result(op));
}

static tt_value *without_views(tt_value *value) {
  while (tt_is_memdesc(value->type) && value->op && tt_has_trait(value->op, TT_TRAIT_VIEW))
    value = value->op->operands[0];
  return value;
}

/// What has happened since a buffer was last read.
typedef struct interval {
  const tt_allocation *allocation;
  const tt_value *buffer;
  const tt_value *partner; // another that was read, as a dot's other operand is
} interval;

/// Whether `op` needs room that the buffer should give up.
static bool competes(interval *since, const tt_op *op) {
  if (op->kind == TT_TTG_LOCAL_ALLOC || tt_buffer_of(since->allocation, op))
    return true;
  for (int i = 0; i < op->num_operands && !tt_has_trait(op, TT_TRAIT_VIEW); i++) {
    const tt_value *read = without_views(op->operands[i]);
    if (!tt_is_memdesc(read->type) || read == since->buffer || read == since->partner)
      continue;
    if (since->partner)
      return true;
    since->partner = read;
  }
  return false;
}

static bool holds_competitors(const tt_allocation *allocation, const tt_op *holder, const tt_value *buffer) {
  interval within = {allocation, buffer, NULL};
  TT_FOR_NESTED_OPS (op, holder)
    if (competes(&within, op))
      return true;
  return false;
}

static tt_value *same_view_of(tt_builder *b, tt_value *view, tt_value *buffer, tt_arena *arena) {
  if (view->op->kind == TT_TTG_LOCAL_ALLOC)
    return buffer;
  tt_map copies = {.arena = arena};
  tt_map_put(&copies, view->op->operands[0], same_view_of(b, view->op->operands[0], buffer, arena));
  return tt_result(tt_clone(b, view->op, &copies));
}

/// A buffer for `reader`: `last` if that serves, else a new one. Loops that need no other room stay behind it.
static tt_op *fill_for(const tt_allocation *allocation, tt_op *reader, tt_op *original, tt_op *last, tt_arena *arena) {
  while (reader->block != original->block && !holds_competitors(allocation, tt_parent_op(reader), tt_result(original)))
    reader = tt_parent_op(reader);
  if (last && last->block == reader->block)
    return last;
  tt_builder b = tt_builder_before(reader);
  tt_op *copy = tt_clone(&b, original, &(tt_map){.arena = arena});
  tt_set_attr(copy, TT_REFILL_ATTR, tt_unit_attr(b.ctx));
  return copy;
}

/// The original serves its readers until all have their buffers, so that no new one counts as its competitor.
static void refill(const tt_allocation *allocation, tt_op *original, tt_arena *arena) {
  typedef struct reader {
    tt_op *op, *fill;
    int operand;
  } reader;
  reader *readers = NULL;
  interval since = {allocation, tt_result(original), NULL};
  tt_op *last = NULL;
  TT_FOR_NESTED_OPS (op, tt_parent_op(original)) {
    last = competes(&since, op) ? NULL : last;
    for (int i = 0; i < op->num_operands && !tt_has_trait(op, TT_TRAIT_VIEW); i++)
      if (without_views(op->operands[i]) == since.buffer) {
        last = fill_for(allocation, op, original, last, arena);
        since.partner = NULL;
        arrput(readers, ((reader){op, last, i}));
      }
  }
  for (const reader *r = readers; r < readers + arrlen(readers); r++) {
    tt_builder b = tt_builder_before(r->op);
    tt_set_operand(r->op, r->operand, same_view_of(&b, r->op->operands[r->operand], tt_result(r->fill), arena));
  }
  arrfree(readers);
}

/// Of the buffers that are live with `excess`, the one that lives longest. NULL if one of them has been chosen already.
static const tt_shared_buffer *choose_victim(const tt_allocation *allocation, const tt_shared_buffer *excess,
                                             const tt_map *chosen) {
  const tt_shared_buffer *victim = NULL;
  for (const tt_shared_buffer *x = allocation->buffers; x < allocation->buffers + allocation->num_buffers; x++) {
    if (x->first > excess->last || excess->first > x->last || !can_refill(x->op))
      continue;
    if (tt_map_get(chosen, x->op))
      return NULL;
    if (!victim || x->last - x->first > victim->last - victim->first)
      victim = x;
  }
  return victim;
}

/// Returns whether it changed anything.
static bool relieve(const tt_allocation *allocation, tt_arena *arena) {
  tt_map chosen = {.arena = arena};
  tt_op **victims = NULL;
  for (const tt_shared_buffer *x = allocation->buffers; x < allocation->buffers + allocation->num_buffers; x++) {
    bool exceeds = x->offset + x->bytes > allocation->chip->shared_bytes;
    const tt_shared_buffer *victim = exceeds ? choose_victim(allocation, x, &chosen) : NULL;
    if (victim) {
      tt_map_put(&chosen, victim->op, victim->op);
      arrput(victims, victim->op);
    }
  }
  bool changed = victims != NULL;
  for (int i = 0; i < arrlen(victims); i++) {
    tt_op_remark(victims[i], "this tile is written to shared memory more than once, since there is no room to keep it; "
                             "use smaller tiles");
    refill(allocation, victims[i], arena);
  }
  arrfree(victims);
  return changed;
}

/// Spares most kernels the allocation.
static bool may_exceed(const tt_op *function, const tt_chip *chip) {
  int64_t bytes = 0;
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind == TT_TTG_WARP_ROLES)
      return false;
    if (op->kind == TT_TTG_LOCAL_ALLOC)
      bytes += tt_tile_bytes(tt_result(op)->type);
  }
  return bytes + TT_SCRATCH_BYTES / 2 > chip->shared_bytes;
}

bool tt_tritongpu_refill_buffers(tt_op *function, tt_arena *arena) {
  (void)arena;
  const tt_chip *chip = tt_chip_of(function);
  if (!chip || !may_exceed(function, chip) || !tt_has_layouts(function))
    return chip != NULL;
  for (bool changed = true; changed;) {
    tt_arena round = {0};
    const tt_allocation *allocation = tt_allocate_shared(function, &round);
    changed = allocation && relieve(allocation, &round);
    tt_arena_free(&round);
    if (!allocation)
      return false;
    if (changed)
      tt_erase_dead_ops(function);
  }
  return true;
}

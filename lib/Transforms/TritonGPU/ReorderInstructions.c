// Shortens the lives of tiles in registers. A tile is written to shared memory as soon as it exists, and read from
// there just before its first use. Index arithmetic that is first used after a loop moves behind that loop, and
// what only an unlikely op needs moves into that one's branch.

#include "Dots.h"
#include "tt/IR/Builder.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Transforms/Triton/Variant.h"
#include "tt/Transforms/TritonGPU/Passes.h"

/// What is known of an op's place in its block. Moving an op gives it the facts of its new neighbour.
typedef struct place {
  int position;
  int loops, writes; // how many ops before it hold a loop, or may change shared memory
  bool index_math;   // made of ranges and scalars alone, so it keeps no other tile alive
} place;

static bool holds_loop(const tt_op *op) {
  for (const tt_op *inner = op; inner; inner = tt_next_nested_op(op, inner))
    if (tt_has_trait(inner, TT_TRAIT_LOOP))
      return true;
  return false;
}

static bool is_index_math(const tt_op *op, TT_TABLE(place) places) {
  if (!tt_is_pure(op) || op->num_regions || op->num_results != 1 || !tt_is_tensor(tt_result(op)->type))
    return false;
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_tensor(op->operands[i]->type) &&
        !(op->operands[i]->op && TT_AT(places, op->operands[i]->op->id).index_math))
      return false;
  return true;
}

static void survey(tt_block *block, TT_TABLE(place) places) {
  place next = {0};
  TT_FOR_OPS (op, block) {
    next.index_math = is_index_math(op, places);
    TT_AT(places, op->id) = next;
    next.position++;
    next.loops += holds_loop(op);
    next.writes += (tt_effects(op) & (TT_TRAIT_WRITES_SHARED | TT_TRAIT_ORDERED)) != 0;
  }
}

/// The op of the same block that is, or holds, the first user. NULL if some user is in another block.
static tt_op *first_user(const tt_op *op, TT_TABLE(place) places) {
  tt_op *first = NULL;
  TT_FOR_USES (use, tt_result(op)) {
    tt_op *user = tt_ancestor_in_block(use->op, op->block);
    if (!user)
      return NULL;
    if (!first || TT_AT(places, user->id).position < TT_AT(places, first->id).position)
      first = user;
  }
  return first;
}

/// Ops that have moved share the position of the op that they went to, and stand together in front of it.
static void sink(tt_op *op, tt_op *user, TT_TABLE(place) places) {
  place *to = &TT_AT(places, user->id);
  while (user->prev != op && TT_AT(places, user->prev->id).position == to->position)
    user = user->prev;
  tt_move_before(op, user);
  TT_AT(places, op->id) = (place){to->position, to->loops, to->writes, TT_AT(places, op->id).index_math};
}

static void sink_ops(tt_block *block, TT_TABLE(place) places) {
  for (tt_op *op = block->last, *prev; op; op = prev) {
    prev = op->prev;
    const place *from = &TT_AT(places, op->id);
    tt_op *user = from->index_math || op->kind == TT_TTG_LOCAL_LOAD ? first_user(op, places) : NULL;
    if (user && (from->index_math ? TT_AT(places, user->id).loops > from->loops
                                  : TT_AT(places, user->id).writes == from->writes))
      sink(op, user, places);
  }
}

static void hoist_allocations(tt_block *block) {
  TT_FOR_OPS_SAFE (op, block) {
    tt_value *src =
        op->kind == TT_TTG_LOCAL_ALLOC && !tt_op_attr(op, TT_REFILL_ATTR) ? tt_ttg_local_alloc_src(op) : NULL;
    if (src && src->op && src->op->block == block && src->op->next != op && tt_has_one_use(src) && !tt_is_pure(src->op))
      tt_move_after(op, src->op);
  }
}

static bool is_used_only_in(const tt_op *op, const tt_block *block) {
  TT_FOR_USES (use, tt_result(op))
    if (!tt_ancestor_in_block(use->op, block))
      return false;
  return true;
}

/// Moves what `user` alone needs to the start of `branch`.
static void sink_operands(const tt_op *user, tt_block *branch) {
  for (int i = 0; i < user->num_operands; i++) {
    tt_op *op = user->operands[i]->op;
    if (op && !tt_ancestor_in_block(op, branch) && op->num_results == 1 && tt_is_tensor(tt_result(op)->type) &&
        !op->num_regions && tt_is_pure(op) && !tt_is_dot(op) && is_used_only_in(op, branch))
      tt_move_before(op, branch->first);
  }
}

static void sink_into_branch(tt_op *unlikely) {
  for (tt_op *op = unlikely; op; op = tt_next_nested_op(unlikely, op))
    sink_operands(op, unlikely->block);
  for (tt_op *op = unlikely->prev; op; op = op->prev)
    sink_operands(op, unlikely->block);
}

bool tt_tritongpu_reorder_instructions(tt_op *function, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if (tt_op_attr(*op, TT_UNLIKELY_ATTR))
      sink_into_branch(*op);
  TT_TABLE(place) places = tt_new_table(arena, function->module->num_ops);
  for (tt_op *op = function; op; op = tt_next_nested_op(function, op))
    for (int r = 0; r < op->num_regions; r++)
      TT_FOR_BLOCKS (block, &op->regions[r]) {
        hoist_allocations(block);
        survey(block, places);
        sink_ops(block, places);
      }
  return true;
}

// Moves each block load, with the shuffles of its result, down to its first user. A dot's operands then take registers
// for one step along K at a time. Intel's compiler schedules loads earlier where registers allow, but not later.

#include "Vectors.h"

#include "tt/Transforms/Intel/Passes.h"

static bool sinks(const tt_op *op) {
  while (op && op->kind == TT_VECTOR_SHUFFLE)
    op = op->operands[0]->op;
  return op && op->kind == TT_XE_BLOCK_LOAD;
}

/// `places` numbers the block's ops from its end. A moved op takes the number of the op that it now waits for.
static void sink_in_block(tt_block *block, TT_TABLE(int) places) {
  tt_op **heads = NULL; // by place: the first of the ops that have it
  int limit = 0;        // the place of the next op that a load must not pass
  for (tt_op *op = block->last, *previous; op; op = previous) {
    previous = op->prev;
    if (!sinks(op)) {
      TT_AT(places, op->id) = (int)arrlen(heads);
      limit = tt_effects(op) & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED) ? TT_AT(places, op->id) : limit;
      arrput(heads, op);
      continue;
    }
    int place = op->kind == TT_XE_BLOCK_LOAD ? limit : 0;
    TT_FOR_USES (use, tt_result(op)) {
      const tt_op *user = tt_ancestor_in_block(use->op, block);
      place = user ? TT_MAX(place, TT_AT(places, user->id)) : place;
    }
    tt_move_before(op, heads[place]);
    heads[place] = op;
    TT_AT(places, op->id) = place;
  }
  arrfree(heads);
}

bool tt_xe_sink_block_loads(tt_op *function, tt_arena *arena) {
  TT_TABLE(int) places = tt_new_table(arena, function->module->num_ops);
  tt_map seen = {.arena = arena};
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    tt_block *block = (*op)->block;
    if ((*op)->kind != TT_XE_BLOCK_LOAD || tt_map_get(&seen, block))
      continue;
    tt_map_put(&seen, block, block);
    sink_in_block(block, places);
  }
  return true;
}

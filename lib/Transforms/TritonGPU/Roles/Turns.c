// Has the warp groups of a loop take turns to issue their dots, so that one computes while another multiplies. Left to
// themselves they fall into step, and then all want the matrix engine at once.
//
// A turn spans the dots that are issued without other work between them. If a trip ends with a dot, as in attention's
// backward pass, its turn lasts until the next trip's first dots are issued.

#include "../Dots.h"
#include "Roles.h"

enum {
  MIN_PRODUCTS = 1 << 18, // of a warp group's trip, which then has the matrix engine for 128 cycles
  MAX_LOOSE_OPS = 16,     // on whole tiles
};

/// Work that needs no dot, such as random numbers. ptxas moves it in between a turn's dots, and the others then wait.
static int count_loose_ops(const tt_op *loop, const tt_op *dot, tt_arena *arena) {
  tt_map follows_dot = {.arena = arena};
  int count = 0;
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    bool follows = op->kind == TT_TTNG_WARP_GROUP_DOT || op->num_regions;
    for (int i = 0; i < op->num_operands; i++)
      follows |= op->operands[i]->op && tt_map_get(&follows_dot, op->operands[i]->op);
    if (follows)
      tt_map_put(&follows_dot, op, op);
    else if (tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_results && tt_is_tensor(tt_result(op)->type))
      count += tt_result(op)->type->num_elements >= tt_result(dot)->type->num_elements;
  }
  return count;
}

/// Warp groups meet where they share a tile. An inner loop may need more stages than one can get without the others.
static bool keeps_in_step(const tt_op *loop) {
  TT_FOR_NESTED_OPS (op, loop)
    if (op->kind == TT_TTG_LOCAL_ALLOC || op->kind == TT_TTG_LOCAL_STORE ||
        (op->kind == TT_TTNG_WAIT_BARRIER && tt_parent_op(op) != loop))
      return true;
  return false;
}

static void take_before(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  tt_ttng_take_turn(&b);
}

static void pass_after(tt_op *op) {
  tt_builder b = tt_builder_after(op);
  tt_ttng_pass_turn(&b);
}

bool tt_take_turns(tt_op *loop, tt_arena *arena) {
  tt_op *first = NULL, *leading = NULL, *last = NULL; // `leading` is the last dot before any wait
  bool has_waited = false;
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    has_waited |= first && op->kind == TT_TTNG_WARP_GROUP_DOT_WAIT;
    if (op->kind != TT_TTNG_WARP_GROUP_DOT)
      continue;
    first = first ? first : op;
    leading = has_waited ? leading : op;
    last = op;
  }
  int64_t groups = tt_num_warps(loop) / TT_WARP_GROUP;
  if (groups < 2 || tt_count_products(tt_scf_for_body(loop)) < groups * MIN_PRODUCTS || keeps_in_step(loop) ||
      count_loose_ops(loop, first, arena) > MAX_LOOSE_OPS)
    return false;
  take_before(last == leading ? first : last);
  pass_after(leading);
  if (last != leading) {
    take_before(loop);
    pass_after(loop);
  }
  return true;
}

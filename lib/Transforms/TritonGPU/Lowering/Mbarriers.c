// The mbarriers between warp roles, and the named barriers between the warp groups of a role.

#include "Lowering.h"

enum { GROUP_WARPS = 4, FIRST_TURN_BARRIER = 8 };

static bool lower_init_barrier(tt_lowering *l, tt_op *op) {
  tt_ptx_mbarrier_init(l->b, tt_lowered(l, op->operands[0]), tt_emit_thread_is(l, ~0u, 0),
                       tt_ttng_init_barrier_count(op));
  return true;
}

tt_value *tt_emit_leader(tt_lowering *l) {
  return l->warps.count == 1 || l->leads ? tt_emit_and(l->b, l->leads, tt_ptx_elect(l->b))
                                         : tt_emit_thread_is(l, ~0u, 0);
}

static bool lower_barrier_expect(tt_lowering *l, tt_op *op) {
  tt_op *arrive = tt_ptx_mbarrier_arrive(l->b, tt_lowered(l, op->operands[0]), tt_emit_leader(l), NULL);
  tt_ptx_mbarrier_arrive_set_bytes(arrive, tt_ttng_barrier_expect_size(op));
  return true;
}

static bool lower_barrier_complete(tt_lowering *l, tt_op *op) {
  tt_value *bytes = tt_lowered(l, tt_ttng_barrier_complete_bytes(op));
  if (!tt_is_int(bytes, 0))
    tt_ptx_mbarrier_complete(l->b, tt_lowered(l, op->operands[0]), bytes, tt_emit_leader(l));
  return true;
}

/// In a cluster, lane i arrives in block i.
static bool lower_arrive_barrier(tt_lowering *l, tt_op *op) {
  int blocks = tt_ttng_arrive_barrier_cluster(op) ? tt_cluster_size_of(op) : 1;
  uint32_t lanes = (uint32_t)l->chip->warp_size - 1;
  if (tt_ttng_arrive_barrier_fence(op))
    tt_ptx_fence_proxy_async(l->b);
  tt_value *arrives = tt_constant_bool(l->b, true);
  if (!tt_ttng_arrive_barrier_threads(op)) {
    tt_simt_warp_barrier(l->b);
    arrives = tt_emit_thread_is(l, lanes & ~(uint32_t)(blocks - 1), 0);
  }
  arrives = tt_emit_and(l->b, arrives, tt_lowered(l, tt_ttng_arrive_barrier_pred(op)));
  tt_value *block = blocks > 1 ? tt_arith_andi(l->b, l->thread, tt_constant_i32(l->b, blocks - 1)) : NULL;
  tt_ptx_mbarrier_arrive(l->b, tt_lowered(l, op->operands[0]), arrives, block);
  return true;
}

static bool lower_arrive_after_copies(tt_lowering *l, tt_op *op) {
  tt_ptx_cp_async_arrive(l->b, tt_lowered(l, op->operands[0]));
  return true;
}

static tt_value *is_first_warp(tt_lowering *l) {
  return l->leads ? l->leads : tt_emit_thread_is(l, ~((uint32_t)l->chip->warp_size - 1), 0);
}

static bool lower_wait_barrier(tt_lowering *l, tt_op *op) {
  bool all = !tt_ttng_wait_barrier_leader(op) || l->warps.count == 1;
  tt_builder b = tt_emit_if(l->b, all ? NULL : is_first_warp(l));
  tt_ptx_mbarrier_wait(&b, tt_lowered(l, op->operands[0]), tt_lowered(l, tt_ttng_wait_barrier_phase(op)));
  return true;
}

/// Whether a warp group would wait within its turn for the others, which wait for that turn.
static bool meets_within_turn(const tt_lowering *l, const tt_op *turn) {
  const tt_op *function = tt_enclosing_op(turn, TT_TRAIT_FUNCTION);
  bool has_turn = false;
  TT_FOR_NESTED_OPS (op, function) {
    if (has_turn &&
        (tt_barrier_reason(l->barriers, op) || tt_buffer_of(l->allocation, op) || op->kind == TT_GPU_BARRIER))
      return true;
    has_turn = op->kind == TT_TTNG_TAKE_TURN || (has_turn && op->kind != TT_TTNG_PASS_TURN);
  }
  return false;
}

/// Each group has a barrier, at which it waits and the group before it arrives.
static bool lower_turn(tt_lowering *l, tt_op *op) {
  int groups = l->warps.count / GROUP_WARPS, group_threads = GROUP_WARPS * l->chip->warp_size;
  if (groups < 2 || meets_within_turn(l, op))
    return true;
  bool passes = op->kind == TT_TTNG_PASS_TURN;
  tt_builder b = *l->b;
  tt_value *group = tt_arith_shrui(&b, l->thread, tt_constant_i32(&b, tt_log2((uint64_t)group_threads)));
  if (passes) {
    tt_value *next = tt_arith_addi(&b, group, tt_constant_i32(&b, 1));
    group = tt_arith_andi(&b, next, tt_constant_i32(&b, groups - 1));
  }
  if (passes && tt_ttng_pass_turn_first(op))
    b = tt_emit_if(&b, tt_arith_cmpi(&b, TT_CMPI_EQ, group, tt_constant_i32(&b, 0)));
  tt_value *id = tt_arith_addi(&b, group, tt_constant_i32(&b, FIRST_TURN_BARRIER));
  tt_simt_named_barrier_set_arrive(tt_simt_named_barrier(&b, id, INT64_C(2) * group_threads), passes);
  return true;
}

const tt_lowering_rule tt_mbarrier_rules[] = {
    {TT_TTNG_INIT_BARRIER, lower_init_barrier},
    {TT_TTNG_BARRIER_COMPLETE, lower_barrier_complete},
    {TT_TTNG_BARRIER_EXPECT, lower_barrier_expect},
    {TT_TTNG_ARRIVE_BARRIER, lower_arrive_barrier},
    {TT_TTNG_ARRIVE_AFTER_COPIES, lower_arrive_after_copies},
    {TT_TTNG_WAIT_BARRIER, lower_wait_barrier},
    {TT_TTNG_TAKE_TURN, lower_turn},
    {TT_TTNG_PASS_TURN, lower_turn},
    {0, NULL},
};

// Warp roles become the branches of one chain of conditions, as setmaxnreg needs. Between them stand mbarriers, and
// between the warp groups of a role, named barriers.

#include "Lowering.h"

enum { GROUP_WARPS = 4, FIRST_TURN_BARRIER = 8 };

static int cluster_size(const tt_op *op) { return (int)tt_attr_int_or(tt_inherited_attr(op, TT_CLUSTER_ATTR), 1); }

tt_value *tt_emit_warp(tt_lowering *l) {
  tt_value *warp = tt_arith_shrui(l->b, l->thread, tt_constant_i32(l->b, tt_log2((uint64_t)l->chip->warp_size)));
  return tt_simt_shuffle(l->b, TT_SHUFFLE_IDX, warp, tt_constant_i32(l->b, 0));
}

static tt_value *warp_is_below(tt_builder *b, tt_value *warp, int limit) {
  return tt_arith_cmpi(b, TT_CMPI_ULT, warp, tt_constant_i32(b, limit));
}

static tt_builder branch_builder(tt_block *block) {
  tt_builder b = tt_builder_at_end(block);
  return tt_builder_before(tt_scf_yield(&b, TT_NO_VALUES));
}

static bool lower_role(tt_lowering *l, tt_op *op, tt_builder b, tt_warp_range warps, tt_value *warp) {
  tt_ints registers = tt_ttg_warp_roles_registers(op);
  if (registers.count) {
    int64_t at_launch = tt_attr_int_or(tt_inherited_attr(op, "ttg.maxnreg"), 0);
    tt_ptx_setmaxnreg(&b, registers.at[warps.role], registers.at[warps.role] > at_launch);
  }
  if (warps.role == op->num_regions - 1 && warps.first + warps.count < l->warps.count)
    b = tt_emit_if(&b, warp_is_below(&b, warp, warps.first + warps.count));
  tt_lowering role = tt_lowering_for(l, &b, warps);
  return tt_lower_with_maps(&role, op->regions[warps.role].first);
}

/// ptxas would branch around each predicated mbarrier.init, and fence each.
static void group_barrier_inits(tt_lowering *l) {
  tt_value *always = tt_constant_bool(l->b, true);
  tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, ~0u, 0));
  for (tt_op *op = b.block->region->op->prev, *prev; op; op = prev) {
    prev = op->prev;
    if (op->kind == TT_PTX_MBARRIER_INIT) {
      tt_move_before(op, b.block->first);
      tt_ptx_mbarrier_init_set_pred(op, always);
    } else if (!tt_is_pure(op)) {
      break;
    }
  }
}

static void prefetch_tensor_maps(tt_lowering *l, tt_op *op) {
  tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, ~0u, 32));
  tt_block *entry = tt_parent_op(op)->regions[0].first;
  for (int i = 0; i < entry->num_args; i++)
    if (entry->args[i]->type->kind == TT_TYPE_TENSOR_MAP)
      tt_ptx_prefetch_tensor_map(&b, tt_lowered(l, entry->args[i]), tt_constant_bool(&b, true));
}

static bool lower_warp_roles(tt_lowering *l, tt_op *op) {
  group_barrier_inits(l);
  prefetch_tensor_maps(l, op);
  tt_ptx_fence_proxy_async(l->b);
  tt_gpu_barrier(l->b);
  if (cluster_size(op) > 1)
    tt_ptx_cluster_barrier(l->b);
  tt_value *warp = tt_emit_warp(l);
  tt_builder rest = *l->b;
  tt_warp_range warps = {0};
  for (; warps.role < op->num_regions; warps.role++, warps.first += warps.count) {
    warps.count = (int)tt_ttg_warp_roles_warps(op).at[warps.role];
    tt_builder here = rest;
    if (warps.role < op->num_regions - 1) {
      tt_op *choice = tt_scf_if(&rest, TT_NO_TYPES, warp_is_below(&rest, warp, warps.first + warps.count), true);
      here = branch_builder(tt_scf_if_then(choice));
      rest = branch_builder(tt_scf_if_else(choice));
    }
    if (!lower_role(l, op, here, warps, warp))
      return false;
  }
  // A block's shared memory must outlast the other blocks' arrivals there.
  if (cluster_size(op) > 1)
    tt_ptx_cluster_barrier(l->b);
  return true;
}

static bool lower_init_barrier(tt_lowering *l, tt_op *op) {
  tt_ptx_mbarrier_init(l->b, tt_lowered(l, op->operands[0]), tt_emit_thread_is(l, ~0u, 0),
                       tt_ttng_init_barrier_count(op));
  return true;
}

tt_value *tt_emit_leader(tt_lowering *l) {
  return l->warps.count == 1 ? tt_ptx_elect(l->b) : tt_emit_thread_is(l, ~0u, 0);
}

static bool lower_barrier_expect(tt_lowering *l, tt_op *op) {
  tt_op *arrive = tt_ptx_mbarrier_arrive(l->b, tt_lowered(l, op->operands[0]), tt_emit_leader(l), NULL);
  tt_ptx_mbarrier_arrive_set_bytes(arrive, tt_ttng_barrier_expect_size(op));
  return true;
}

/// In a cluster, lane i arrives in block i.
static bool lower_arrive_barrier(tt_lowering *l, tt_op *op) {
  int blocks = tt_ttng_arrive_barrier_cluster(op) ? cluster_size(op) : 1;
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

static bool lower_wait_barrier(tt_lowering *l, tt_op *op) {
  bool all = !tt_ttng_wait_barrier_leader(op) || l->warps.count == 1;
  tt_builder b = tt_emit_if(l->b, all ? NULL : tt_emit_thread_is(l, ~((uint32_t)l->chip->warp_size - 1), 0));
  tt_ptx_mbarrier_wait(&b, tt_lowered(l, op->operands[0]), tt_lowered(l, tt_ttng_wait_barrier_phase(op)));
  return true;
}

/// Each group has a barrier, at which it waits and the group before it arrives.
static bool lower_turn(tt_lowering *l, tt_op *op) {
  int groups = l->warps.count / GROUP_WARPS, group_threads = GROUP_WARPS * l->chip->warp_size;
  if (groups < 2)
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

const tt_lowering_rule tt_warp_role_rules[] = {
    {TT_TTG_WARP_ROLES, lower_warp_roles},
    {TT_TTNG_INIT_BARRIER, lower_init_barrier},
    {TT_TTNG_BARRIER_EXPECT, lower_barrier_expect},
    {TT_TTNG_ARRIVE_BARRIER, lower_arrive_barrier},
    {TT_TTNG_ARRIVE_AFTER_COPIES, lower_arrive_after_copies},
    {TT_TTNG_WAIT_BARRIER, lower_wait_barrier},
    {TT_TTNG_TAKE_TURN, lower_turn},
    {TT_TTNG_PASS_TURN, lower_turn},
    {0, NULL},
};

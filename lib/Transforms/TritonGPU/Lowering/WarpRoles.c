// Warp roles become the branches of one chain of conditions, as setmaxnreg needs.
//
// Nothing hides the time until a block's first load. So the last role, which produces, comes first in the code, and
// works out that load's place while the first warp initializes the mbarriers. It waits for them only then.

#include "Lowering.h"

tt_value *tt_emit_warp(tt_lowering *l) {
  tt_value *warp = tt_arith_shrui(l->b, l->thread, tt_constant_i32(l->b, tt_log2((uint64_t)l->chip->warp_size)));
  return tt_simt_shuffle(l->b, TT_SHUFFLE_IDX, warp, tt_constant_i32(l->b, 0));
}

static tt_value *warp_is_from(tt_builder *b, tt_value *warp, int first) {
  return tt_arith_cmpi(b, TT_CMPI_UGE, warp, tt_constant_i32(b, first));
}

static tt_builder branch_builder(tt_block *block) {
  tt_builder b = tt_builder_at_end(block);
  return tt_builder_before(tt_scf_yield(&b, TT_NO_VALUES));
}

static void prefetch_tensor_maps(tt_lowering *l, tt_op *op) {
  tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, ~0u, 32));
  tt_block *entry = tt_parent_op(op)->regions[0].first;
  for (int i = 0; i < entry->num_args; i++)
    if (entry->args[i]->type->kind == TT_TYPE_TENSOR_MAP)
      tt_ptx_prefetch_tensor_map(&b, tt_lowered(l, entry->args[i]), tt_constant_bool(&b, true));
}

/// ptxas would branch around each predicated mbarrier.init, and fence each. Returns whether nothing else with an effect
/// comes before the roles.
static bool group_barrier_inits(tt_lowering *l, tt_op *last) {
  tt_value *always = tt_constant_bool(l->b, true);
  tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, ~0u, 0));
  tt_ptx_fence_proxy_async(&b);
  for (tt_op *op = last, *prev; op; op = prev) {
    prev = op->prev;
    if (op->kind == TT_PTX_MBARRIER_INIT) {
      tt_move_before(op, b.block->first);
      tt_ptx_mbarrier_init_set_pred(op, always);
    } else if (!tt_is_pure(op)) {
      return false;
    }
  }
  return l->b->block == l->b->block->region->first;
}

/// The first warp meets another role once at that role's own barrier.
static tt_op *meet_first_warp(tt_lowering *l, tt_builder *b, tt_op *roles, int role) {
  int64_t warps = tt_ttg_warp_roles_warps(roles).at[role] + 1;
  return tt_simt_named_barrier(b, tt_constant_i32(b, role + 1), warps * l->chip->warp_size);
}

static void announce_start(tt_lowering *l, tt_op *roles) {
  tt_op *last = l->b->block->last;
  prefetch_tensor_maps(l, roles);
  if (!group_barrier_inits(l, last)) {
    tt_ptx_fence_proxy_async(l->b);
    tt_gpu_barrier(l->b);
  }
  if (tt_cluster_size_of(roles) > 1) {
    tt_ptx_cluster_barrier_set_arrive(tt_ptx_cluster_barrier(l->b), true);
    return;
  }
  tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, ~((uint32_t)l->chip->warp_size - 1), 0));
  for (int role = 1; role < roles->num_regions; role++)
    tt_simt_named_barrier_set_arrive(meet_first_warp(l, &b, roles, role), true);
}

static void await_start(tt_lowering *l, tt_builder b, tt_op *roles) {
  tt_lowering here = *l;
  here.b = &b;
  if (tt_cluster_size_of(roles) > 1)
    tt_ptx_cluster_barrier_set_wait(tt_ptx_cluster_barrier(&b), true);
  else if (l->warps.role > 0)
    meet_first_warp(l, &b, roles, l->warps.role);
  else
    tt_emit_barrier(&here);
}

/// The first op from `op` on that does more than compute and read global memory, or else the block's last.
static tt_op *first_effect(tt_op *op) {
  while (op->next && !(tt_effects(op) & ~(unsigned)TT_TRAIT_READS_GLOBAL))
    op = op->next;
  return op;
}

/// A loop over programs, which has loops of its own, waits in its first trip.
static void await_start_late(tt_lowering *l, tt_op *from, tt_op *roles) {
  tt_op *op = first_effect(from);
  tt_builder b = tt_builder_before(op);
  if (op->kind != TT_SCF_FOR || !tt_contains_op(op, TT_SCF_FOR)) {
    await_start(l, b, roles);
    return;
  }
  tt_value *lower = tt_scf_for_lower(op);
  tt_int_predicate is_past = tt_scf_for_unsigned_cmp(op) ? TT_CMPI_UGE : TT_CMPI_SGE;
  b = tt_builder_after(op);
  await_start(l, tt_emit_if(&b, tt_arith_cmpi(&b, is_past, lower, tt_scf_for_upper(op))), roles);
  b = tt_builder_before(first_effect(tt_scf_for_body(op)->first));
  await_start(l, tt_emit_if(&b, tt_arith_cmpi(&b, TT_CMPI_EQ, tt_scf_for_counter(op), lower)), roles);
}

static bool lower_role(tt_lowering *l, tt_op *op, tt_builder b, tt_warp_range warps, tt_value *warp) {
  tt_ints registers = tt_ttg_warp_roles_registers(op);
  if (registers.count) {
    int64_t at_launch = tt_attr_int_or(tt_inherited_attr(op, "ttg.maxnreg"), 0);
    tt_ptx_setmaxnreg(&b, registers.at[warps.role], registers.at[warps.role] > at_launch);
  }
  if (warps.role == op->num_regions - 1 && warps.first + warps.count < l->warps.count) {
    tt_op *choice = tt_scf_if(&b, TT_NO_TYPES, warp_is_from(&b, warp, warps.first + warps.count), true);
    tt_builder idle = branch_builder(tt_scf_if_then(choice));
    if (tt_cluster_size_of(op) > 1)
      await_start(l, idle, op);
    b = branch_builder(tt_scf_if_else(choice));
  }
  tt_op *before = b.before ? b.before->prev : NULL;
  tt_lowering role = tt_lowering_for(l, &b, warps);
  if (warps.role && warps.count > 1)
    role.leads = tt_arith_cmpi(&b, TT_CMPI_EQ, warp, tt_constant_i32(&b, warps.first));
  if (!warps.role)
    await_start(&role, b, op);
  if (!tt_lower_with_maps(&role, op->regions[warps.role].first))
    return false;
  if (warps.role)
    await_start_late(&role, before ? before->next : b.block->first, op);
  return true;
}

static bool lower_warp_roles(tt_lowering *l, tt_op *op) {
  announce_start(l, op);
  tt_value *warp = tt_emit_warp(l);
  tt_builder rest = *l->b;
  tt_ints counts = tt_ttg_warp_roles_warps(op);
  tt_warp_range warps = {0};
  for (int role = 0; role < counts.count; role++)
    warps.first += (int)counts.at[role];
  for (warps.role = counts.count - 1; warps.role >= 0; warps.role--) {
    warps.count = (int)counts.at[warps.role];
    warps.first -= warps.count;
    tt_builder here = rest;
    if (warps.role) {
      tt_op *choice = tt_scf_if(&rest, TT_NO_TYPES, warp_is_from(&rest, warp, warps.first), true);
      here = branch_builder(tt_scf_if_then(choice));
      rest = branch_builder(tt_scf_if_else(choice));
    }
    if (!lower_role(l, op, here, warps, warp))
      return false;
  }
  // A block's shared memory must outlast the other blocks' arrivals there.
  if (tt_cluster_size_of(op) > 1)
    tt_ptx_cluster_barrier(l->b);
  return true;
}

const tt_lowering_rule tt_warp_role_rules[] = {{TT_TTG_WARP_ROLES, lower_warp_roles}, {0}};

// Loads, stores and atomics. A run of consecutive registers with consecutive, aligned pointers and equal masks becomes
// one access, at the address of its first element. Every thread loads its own copies, but only the first stores them.

#include "Lowering.h"

typedef struct accesses {
  tt_value *addresses, *mask;
} accesses;

static int run_length(const tt_lowering *l, const tt_value *pointers, const tt_value *mask) {
  return tt_is_tensor(pointers->type) ? tt_register_access_width(l->axes, pointers, mask) : 1;
}

tt_value *tt_emit_addresses(tt_lowering *l, const tt_value *pointers, const tt_linear_map *registers) {
  const tt_layout *layout = tt_layout_of(pointers->type);
  tt_linear_map origins = {0}, distances = {0};
  uint32_t dense = 0;
  for (int dim = 0; dim < layout->shape.rank && !dense; dim++)
    dense = tt_tile_step(&layout->shape, dim, (uint32_t)tt_proven_contiguity(l->axes, pointers, dim) - 1);
  for (int bit = 0; bit < registers->count; bit++) {
    uint32_t step = tt_linear_apply(&layout->reg, registers->bases[bit]) & dense;
    tt_linear_append(&origins, step ? 0 : registers->bases[bit]);
    tt_linear_append(&distances, step ? step / (dense & -dense) : 0);
  }
  tt_value *addresses = tt_emit_pick(l->b, tt_lowered(l, pointers), &origins, 0);
  if (!tt_linear_image_bits(&distances))
    return addresses;
  return tt_simt_ptradd(l->b, addresses, tt_emit_table(l->b, &distances),
                        tt_element_bytes(pointers->type->element->element));
}

tt_value *tt_emit_run_addresses(tt_lowering *l, const tt_value *pointers, int run) {
  const tt_layout *layout = tt_layout_of(pointers->type);
  tt_linear_map firsts = {0};
  for (int bit = tt_log2((uint64_t)run); layout && bit < layout->reg.count; bit++)
    tt_linear_append(&firsts, 1u << bit);
  return layout ? tt_emit_addresses(l, pointers, &firsts) : tt_lowered(l, pointers);
}

static accesses first_of_runs(tt_lowering *l, const tt_value *pointers, const tt_value *mask, int run) {
  int count = tt_register_count(tt_lowered(l, pointers)) / run;
  accesses a = {tt_emit_run_addresses(l, pointers, run), NULL};
  a.mask = tt_emit_slice(l->b, tt_lowered(l, mask), 0, count, run);
  return a;
}

static accesses owned_runs(tt_lowering *l, const tt_op *op, const tt_value *mask, int run) {
  accesses a = first_of_runs(l, op->operands[0], mask, run);
  tt_layout layout = tt_layout_at(op, op->operands[0]->type, l->chip);
  a.mask = tt_emit_and(l->b, a.mask, tt_emit_is_owner(l, &layout));
  if (tt_is_vector(a.addresses->type))
    a.mask = tt_emit_splat(l->b, a.mask, tt_register_count(a.addresses));
  return a;
}

static bool refuse_block_pointer(const tt_op *op) {
  return tt_op_error(op, "a block pointer cannot be lowered; rewrite it to a tensor of pointers first");
}

static bool lower_load(tt_lowering *l, tt_op *op) {
  tt_value *pointers = tt_triton_load_ptr(op), *mask = tt_triton_load_mask(op);
  if (tt_is_block_pointer(pointers->type))
    return refuse_block_pointer(op);
  accesses a = first_of_runs(l, pointers, mask, run_length(l, pointers, mask));
  tt_type *type = tt_lower_type(tt_result(op)->type);
  tt_value *other = tt_emit_to_stored(l->b, tt_lowered(l, tt_triton_load_other(op)));

  tt_value *loaded = tt_simt_load(l->b, tt_stored_type(type), a.addresses, a.mask, a.mask ? other : NULL);
  if (tt_triton_load_cache(op) != TT_CACHE_NONE)
    tt_simt_load_set_cache(loaded->op, tt_triton_load_cache(op));
  if (tt_triton_load_evict(op) != TT_EVICT_NORMAL)
    tt_simt_load_set_evict(loaded->op, tt_triton_load_evict(op));
  if (tt_triton_load_is_volatile(op))
    tt_simt_load_set_is_volatile(loaded->op, true);
  if (tt_op_attr(op, TT_WHOLE_LINES_ATTR))
    tt_simt_load_set_whole_lines(loaded->op, true);
  return tt_set_lowered(l, tt_result(op), tt_emit_from_stored(l->b, loaded, tt_element_type(type)));
}

/// Within the region of a reduction, every thread has values of its own, so none can stand for the others.
static bool check_not_in_combine(const tt_op *op) {
  for (tt_op *parent = tt_parent_op(op); parent; parent = tt_parent_op(parent))
    if (parent->kind == TT_TRITON_REDUCE || parent->kind == TT_TRITON_SCAN)
      return tt_op_error(op, "the region of %s cannot write memory", parent->info->name);
  return true;
}

static bool lower_store(tt_lowering *l, tt_op *op) {
  tt_value *pointers = tt_triton_store_ptr(op), *mask = tt_triton_store_mask(op);
  if (tt_is_block_pointer(pointers->type))
    return refuse_block_pointer(op);
  if (!check_not_in_combine(op))
    return false;
  accesses a = owned_runs(l, op, mask, run_length(l, pointers, mask));
  tt_op *store =
      tt_simt_store(l->b, a.addresses, tt_emit_to_stored(l->b, tt_lowered(l, tt_triton_store_value(op))), a.mask);
  if (tt_triton_store_cache(op) != TT_CACHE_NONE)
    tt_simt_store_set_cache(store, tt_triton_store_cache(op));
  if (tt_triton_store_evict(op) != TT_EVICT_NORMAL)
    tt_simt_store_set_evict(store, tt_triton_store_evict(op));
  return true;
}

/// Gives the owner's results to the threads that hold copies.
static bool share_result(tt_lowering *l, const tt_op *op, tt_value *old) {
  tt_type *type = tt_result(op)->type;
  tt_layout layout = tt_layout_at(op, type, l->chip);
  uint32_t copies = tt_linear_unused_inputs(&layout.lane);
  if (tt_transfer_of(l->allocation, op)) {
    old = tt_emit_splat(l->b, old, 1);
    tt_emit_transfer(l, op, &old, 0);
    old = tt_is_tensor(type) ? old : tt_emit_element(l->b, old, 0);
  } else if (copies && tt_result(op)->uses) {
    old = tt_simt_shuffle(l->b, TT_SHUFFLE_IDX, old, tt_emit_lane_with(l, copies, 0));
  }
  return tt_set_lowered(l, tt_result(op), tt_emit_from_stored(l->b, old, tt_element_type(type)));
}

static bool lower_atomic_rmw(tt_lowering *l, tt_op *op) {
  if (!check_not_in_combine(op))
    return false;
  tt_value *mask = tt_triton_atomic_rmw_mask(op);
  tt_atomic_kind kind = tt_triton_atomic_rmw_atomic_rmw_op(op);
  int bytes = tt_element_bytes(tt_result(op)->type), run = 1;
  if (kind == TT_ATOMIC_FADD && bytes <= 4)
    run = TT_MIN(run_length(l, tt_triton_atomic_rmw_ptr(op), mask), TT_MAX(l->chip->atomic_add_bytes / bytes, 1));
  accesses a = owned_runs(l, op, mask, run);
  tt_value *value = tt_emit_to_stored(l->b, tt_lowered(l, tt_triton_atomic_rmw_val(op)));
  return share_result(l, op,
                      tt_simt_atomic_rmw(l->b, kind, a.addresses, value, a.mask, tt_triton_atomic_rmw_sem(op),
                                         tt_triton_atomic_rmw_scope(op)));
}

static bool lower_atomic_cas(tt_lowering *l, tt_op *op) {
  if (!check_not_in_combine(op))
    return false;
  accesses a = owned_runs(l, op, NULL, 1);
  tt_value *expected = tt_emit_to_stored(l->b, tt_lowered(l, tt_triton_atomic_cas_cmp(op)));
  tt_value *value = tt_emit_to_stored(l->b, tt_lowered(l, tt_triton_atomic_cas_val(op)));
  return share_result(l, op,
                      tt_simt_atomic_cas(l->b, a.addresses, expected, value, a.mask, tt_triton_atomic_cas_sem(op),
                                         tt_triton_atomic_cas_scope(op)));
}

const tt_lowering_rule tt_global_memory_rules[] = {
    {TT_TRITON_LOAD, lower_load},
    {TT_TRITON_STORE, lower_store},
    {TT_TRITON_ATOMIC_RMW, lower_atomic_rmw},
    {TT_TRITON_ATOMIC_CAS, lower_atomic_cas},
    {0},
};

// Asynchronous copies from global to shared memory, as cp.async.

#include "../Dots.h"
#include "Lowering.h"

/// Without cp.async, or if they are too short for it, runs pass through registers, and are done long before their wait.
static void copy_through_registers(tt_lowering *l, const tt_op *op, const tt_linear_map *offsets, int width) {
  tt_value *src = tt_ttg_async_copy_global_to_local_src(op), *dst = tt_ttg_async_copy_global_to_local_dst(op);
  const tt_layout *layout = tt_layout_of(src->type);
  tt_type *type = tt_stored_type(tt_vector_type(tt_layout_registers(layout), tt_lower_type(dst->type->element)));
  tt_value *from = tt_emit_run_addresses(l, src, width),
           *mask = tt_lowered(l, tt_ttg_async_copy_global_to_local_mask(op));
  tt_value *tile =
      tt_simt_load(l->b, type, from, tt_emit_slice(l->b, mask, 0, tt_layout_registers(layout) / width, width), NULL);
  tt_emit_store_tile(l, tt_lowered(l, dst), offsets, layout, tile);
}

/// Whoever holds the first element of a run copies it. `places` are the bits of an index that lie within a run.
static void copy_runs(tt_lowering *l, const tt_op *op, const tt_linear_map *offsets, uint32_t places) {
  tt_value *src = tt_ttg_async_copy_global_to_local_src(op), *dst = tt_ttg_async_copy_global_to_local_dst(op);
  const tt_layout *layout = tt_layout_of(src->type);
  tt_linear_map threads = tt_layout_threads(layout), runs = {0}, firsts = {0};
  uint32_t idle = tt_linear_unused_inputs(&threads) | tt_linear_inputs_touching(&threads, places);
  threads = tt_linear_compose(offsets, &threads);
  for (int i = 0; i < layout->reg.count; i++) {
    if (layout->reg.bases[i] & places)
      continue;
    tt_linear_append(&runs, tt_linear_apply(offsets, layout->reg.bases[i]));
    tt_linear_append(&firsts, 1u << i);
  }

  int bytes = tt_element_bytes(dst->type) << __builtin_popcount(places);
  tt_value *to = tt_emit_shared_addresses(l, tt_lowered(l, dst), &threads, &runs, 0, tt_element_bytes(dst->type));
  tt_value *from = tt_emit_addresses(l, src, &firsts),
           *mask = tt_lowered(l, tt_ttg_async_copy_global_to_local_mask(op));
  mask = mask ? tt_emit_pick(l->b, mask, &firsts, 0) : NULL;
  tt_builder b = tt_emit_if(l->b, tt_emit_thread_is(l, idle, 0));
  // A tile is read once, so it passes L1 by wherever the instruction can, which is at 16 bytes.
  bool bypass = bytes == TT_ACCESS_BYTES && tt_ttg_async_copy_global_to_local_cache(op) != TT_CACHE_CA;
  tt_ptx_cp_async_set_cache(tt_ptx_cp_async(&b, to, from, mask, bytes), bypass ? TT_CACHE_CG : TT_CACHE_CA);
}

static bool lower_copy(tt_lowering *l, tt_op *op) {
  tt_value *src = tt_ttg_async_copy_global_to_local_src(op), *dst = tt_ttg_async_copy_global_to_local_dst(op);
  const tt_shared_layout *shared = tt_shared_layout_of(dst->type);
  if (!tt_is_tensor(src->type) || shared->shape.rank != dst->type->rank)
    return tt_op_error(op, "an asynchronous copy fills one stage of a buffer from a tensor of pointers");
  const tt_layout *layout = tt_layout_of(src->type);
  bool by_elements = tt_ttg_async_copy_global_to_local_by_elements(op);
  int promised = (int)tt_ttg_async_copy_global_to_local_contiguity(op);
  int width = tt_register_access_width(l->axes, src, tt_ttg_async_copy_global_to_local_mask(op));
  width = TT_MIN(TT_MAX(width, by_elements ? 1 : promised), tt_copy_width(layout, dst->type));
  uint32_t places = 0;
  for (int i = 0; 2 << i <= width; i++)
    places |= layout->reg.bases[i];
  if (by_elements && tt_can_copy_by_elements(layout, dst->type, promised))
    places = (uint32_t)promised - 1;
  tt_linear_map offsets = tt_shared_offsets(shared);
  if (!l->chip->async_copies || tt_element_bytes(dst->type) << __builtin_popcount(places) < TT_SMALLEST_COPY_BYTES)
    copy_through_registers(l, op, &offsets, width);
  else
    copy_runs(l, op, &offsets, places);
  return true;
}

static bool lower_commit(tt_lowering *l, tt_op *op) {
  (void)op;
  if (l->chip->async_copies)
    tt_ptx_cp_async_commit(l->b);
  return true;
}

static bool lower_wait(tt_lowering *l, tt_op *op) {
  if (l->chip->async_copies)
    tt_ptx_cp_async_wait(l->b, tt_ttg_async_wait_num(op));
  return true;
}

const tt_lowering_rule tt_async_copy_rules[] = {
    {TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL, lower_copy},
    {TT_TTG_ASYNC_COMMIT_GROUP, lower_commit},
    {TT_TTG_ASYNC_WAIT, lower_wait},
    {0},
};

// Passes tiles from block to block through global memory. A thread takes over the registers of the thread with its
// number, so they lie in whatever order is quickest, and each warp has a flag of its own in place of a barrier.

#include "Lowering.h"

enum { MOST_RUN_BYTES = 16, FLAG_BYTES = 4 };

static tt_value *address_of(tt_lowering *l, const tt_value *number) {
  return tt_simt_int_to_ptr(l->b, tt_address_type(l->b->ctx, TT_GLOBAL_SPACE), tt_lowered(l, number));
}

/// The runs of a thread's share of a tile that starts `*offset` bytes into the data, which moves on past it.
static tt_value *next_runs(tt_lowering *l, const tt_value *data, tt_type *tile, int64_t *offset) {
  int bytes = tt_layout_registers(tt_layout_of(tile)) * tt_element_bytes(tile), run = TT_MIN(bytes, MOST_RUN_BYTES);
  int threads = l->warps.count * l->chip->warp_size;
  tt_linear_map distances = {0};
  for (int step = run; step < bytes; step *= 2)
    tt_linear_append(&distances, (uint32_t)(step * threads));
  tt_value *own = tt_simt_ptradd(l->b, address_of(l, data), l->thread, run);
  own = tt_simt_ptradd(l->b, own, tt_constant_i32(l->b, *offset), 1);
  *offset += (int64_t)bytes * threads;
  own = tt_emit_splat(l->b, own, bytes / run);
  return tt_simt_ptradd(l->b, own, tt_emit_table(l->b, &distances), 1);
}

/// What the warp's flag held, in its first lane.
static tt_value *exchange_flag(tt_lowering *l, const tt_value *flags, int64_t value, tt_memory_semantic semantic) {
  uint32_t lanes = (uint32_t)l->chip->warp_size;
  tt_value *warp = tt_arith_shrui(l->b, l->thread, tt_constant_i32(l->b, tt_log2(lanes)));
  tt_value *flag = tt_simt_ptradd(l->b, address_of(l, flags), warp, FLAG_BYTES);
  tt_value *is_first = tt_emit_thread_is(l, lanes - 1, 0);
  return tt_simt_atomic_rmw(l->b, TT_ATOMIC_EXCH, flag, tt_constant_i32(l->b, value), is_first, semantic, TT_SCOPE_GPU);
}

static bool lower_hand_over(tt_lowering *l, tt_op *op) {
  tt_values tiles = tt_ttng_hand_over_tiles(op);
  int64_t offset = 0;
  for (int i = 0; i < tiles.count; i++) {
    tt_value *runs = next_runs(l, tt_ttng_hand_over_data(op), tiles.at[i]->type, &offset);
    tt_simt_store_set_cache(tt_simt_store(l->b, runs, tt_lowered(l, tiles.at[i]), NULL), TT_CACHE_CG);
  }
  tt_simt_warp_barrier(l->b);
  exchange_flag(l, tt_ttng_hand_over_flags(op), 1, TT_SEMANTIC_RELEASE);
  return true;
}

static void wait_for_flag(tt_lowering *l, const tt_value *flags) {
  tt_op *loop = tt_scf_while(l->b, TT_NO_TYPES, TT_NO_VALUES);
  tt_builder b = tt_builder_at_end(tt_add_block(&loop->regions[0], TT_NO_TYPES));
  tt_lowering inner = *l;
  inner.b = &b;
  tt_value *zero = tt_constant_i32(&b, 0);
  tt_value *old = tt_simt_shuffle(&b, TT_SHUFFLE_IDX, exchange_flag(&inner, flags, 0, TT_SEMANTIC_ACQUIRE), zero);
  tt_scf_condition(&b, tt_arith_cmpi(&b, TT_CMPI_EQ, old, zero), TT_NO_VALUES);
  b = tt_builder_at_end(tt_add_block(&loop->regions[1], TT_NO_TYPES));
  tt_scf_yield(&b, TT_NO_VALUES);
  tt_simt_warp_barrier(l->b);
}

static bool lower_take_over(tt_lowering *l, tt_op *op) {
  wait_for_flag(l, tt_ttng_take_over_flags(op));
  int64_t offset = 0;
  for (int i = 0; i < op->num_results; i++) {
    tt_type *tile = op->results[i]->type;
    tt_value *runs = next_runs(l, tt_ttng_take_over_data(op), tile, &offset);
    tt_value *loaded = tt_simt_load(l->b, tt_lower_type(tile), runs, NULL, NULL);
    tt_simt_load_set_cache(loaded->op, TT_CACHE_CG);
    tt_set_lowered(l, op->results[i], loaded);
  }
  return true;
}

const tt_lowering_rule tt_handover_rules[] = {
    {TT_TTNG_HAND_OVER, lower_hand_over}, {TT_TTNG_TAKE_OVER, lower_take_over}, {0}};

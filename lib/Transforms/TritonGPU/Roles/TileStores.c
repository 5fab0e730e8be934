// Turns a planned variant's descriptor stores into TMA stores. Each warp sends the boxes that it holds through a small
// staging buffer of its own, so that an epilogue needs no barrier and leaves the shared memory to the loads.

#include "Roles.h"
#include "tt/Transforms/Triton/Reordering.h"

enum { BOX_BYTES = 2048, MIN_ROW_BYTES = 32 };

/// The index bits that vary within a warp.
static uint32_t bits_within_warp(const tt_layout *layout) {
  uint32_t bits = 0;
  for (int i = 0; i < layout->reg.count; i++)
    bits |= layout->reg.bases[i];
  for (int i = 0; i < layout->lane.count; i++)
    bits |= layout->lane.bases[i];
  return bits;
}

/// Finds the largest box, in the last two dimensions, that a warp holds whole. False if its lanes reach beyond it.
static bool find_box(const tt_layout *layout, int element_bytes, int64_t box[2]) {
  const tt_tile_shape *shape = &layout->shape;
  uint32_t held = bits_within_warp(layout), inside = 0;
  int limit = TT_MAX_SWIZZLE_BYTES / element_bytes;
  for (int i = 1; i >= 0; i--) {
    int dim = shape->rank - 2 + i;
    for (box[i] = 1; box[i] < limit && held & tt_tile_step(shape, dim, (uint32_t)box[i]); box[i] *= 2)
      inside |= tt_tile_step(shape, dim, (uint32_t)box[i]);
    limit = (int)(BOX_BYTES / element_bytes / box[i]);
  }
  for (int i = 0; i < layout->lane.count; i++)
    if (layout->lane.bases[i] & ~inside)
      return false;
  return box[1] * element_bytes >= MIN_ROW_BYTES;
}

/// Lanes cover the start of a few rows, registers the rest of a box, and warps go across boxes.
static tt_layout boxed_layout(tt_type *tile, int warps) {
  enum { ACCESS_BYTES = 16, LANE_BITS = 5 };
  tt_layout layout = {.shape = tt_tile_shape_of_type(tile)};
  int bytes = tt_element_bytes(tile), all = tt_tile_bits(&layout.shape), columns = layout.shape.bits[tile->rank - 1];
  int inner = TT_MIN(columns, tt_log2((uint64_t)(TT_MAX_SWIZZLE_BYTES / bytes)));
  int rows = TT_MIN(layout.shape.bits[tile->rank - 2], tt_log2((uint64_t)(BOX_BYTES / bytes)) - inner);
  int run = tt_log2((uint64_t)(ACCESS_BYTES / bytes));
  for (int i = 0; i < inner + rows; i++) {
    bool in_lanes = i >= run && layout.lane.count < LANE_BITS;
    tt_linear_append(in_lanes ? &layout.lane : &layout.reg, 1u << (i < inner ? i : columns + i - inner));
  }
  for (int bit = inner; bit < all; bit++)
    if (bit < columns || bit >= columns + rows)
      tt_linear_append(1 << layout.warp.count < warps ? &layout.warp : &layout.reg, 1u << bit);
  layout.lane.count = LANE_BITS;
  layout.warp.count = tt_log2((uint64_t)warps);
  return layout;
}

static tt_value *reserve_staging(tt_op *variant, int64_t warp_bytes) {
  tt_block *entry = tt_entry_of(variant);
  tt_builder b = tt_builder_at_start(entry);
  tt_value *staging = tt_plain_bytes(&b, TT_INTS(tt_num_warps(variant), warp_bytes));
  b = tt_builder_before(entry->last);
  tt_ttng_async_tma_store_wait(&b, 0);
  tt_ttg_local_dealloc(&b, staging);
  return staging;
}

/// By how much an index grows with each trip, if that is a constant.
static bool find_advance(tt_value *index, tt_op *loop, int depth, int64_t *advance) {
  *advance = 0;
  if (index == tt_scf_for_counter(loop))
    return tt_match_int(tt_scf_for_step(loop), advance);
  if (!tt_is_defined_within(index, loop))
    return true;
  tt_op *op = index->op;
  int64_t other = 0;
  if (!op || !depth)
    return false;
  switch (op->kind) {
  case TT_ARITH_EXTSI:
  case TT_ARITH_TRUNCI: return find_advance(op->operands[0], loop, depth - 1, advance);
  case TT_ARITH_MULI:
    return tt_match_int(op->operands[1], &other) && find_advance(op->operands[0], loop, depth - 1, advance) &&
           !__builtin_mul_overflow(*advance, other, advance);
  case TT_ARITH_ADDI:
  case TT_ARITH_SUBI:
    return find_advance(op->operands[0], loop, depth - 1, advance) &&
           find_advance(op->operands[1], loop, depth - 1, &other) &&
           !(op->kind == TT_ARITH_ADDI ? __builtin_add_overflow(*advance, other, advance)
                                       : __builtin_sub_overflow(*advance, other, advance));
  default: return false;
  }
}

/// Whether each trip of the only loop around a store moves on by more elements than its tile spans.
static bool trips_are_apart(tt_op *variant, tt_op *store) {
  enum { MAX_DEPTH = 8, MAX_ADVANCE = 1 << 16 };
  tt_op *loop = tt_enclosing_op(store, TT_TRAIT_LOOP);
  if (loop->kind != TT_SCF_FOR || tt_repeats_in_program(loop))
    return false;
  tt_values strides = tt_triton_make_tensor_descriptor_strides(
      tt_descriptor_at_launch(variant, tt_triton_descriptor_store_desc(store)));
  const int64_t *shape = tt_triton_descriptor_store_src(store)->type->shape;
  int64_t span = 0, distance = 0;
  for (int dim = 0; dim < strides.count; dim++) {
    int64_t advance, stride = 0;
    if (!find_advance(tt_triton_descriptor_store_indices(store).at[dim], loop, MAX_DEPTH, &advance) ||
        advance < -MAX_ADVANCE || advance > MAX_ADVANCE)
      return false;
    if ((advance || shape[dim] > 1) && (!tt_match_int(strides.at[dim], &stride) || stride >> 40))
      return false;
    span += (shape[dim] - 1) * stride;
    distance += advance * stride;
  }
  return distance > span || distance < -span;
}

/// TMA's stores land in any order, so one could overtake that of an earlier trip. One wait in each trip prevents it.
static bool must_wait(tt_op *variant, tt_op *store) {
  for (tt_op *op = store->prev; op; op = op->prev)
    if (op->kind == TT_TTNG_ASYNC_TMA_STORE && tt_ttng_async_tma_store_ordered(op))
      return false;
  return tt_repeats_in_program(store) && (tt_op_attr(store, TT_BESIDE_ATTR) || !trips_are_apart(variant, store));
}

/// Gives the stored tile a layout with boxes, and returns the bytes of staging that a warp needs: for two boxes in
/// turn, or for its only one.
static int64_t lay_out_boxes(tt_op *variant, tt_op *store) {
  tt_builder b = tt_builder_before(store);
  tt_value *tile = tt_triton_descriptor_store_src(store);
  int bytes = tt_element_bytes(tile->type);
  int64_t sizes[2];
  if (tt_defined_by(tile, TT_TTG_CONVERT_LAYOUT) && find_box(tt_layout_of(tile->op->operands[0]->type), bytes, sizes))
    tile = tile->op->operands[0];
  if (!find_box(tt_layout_of(tile->type), bytes, sizes)) {
    tt_layout layout = boxed_layout(tile->type, tt_num_warps(variant));
    tile = tt_convert_layout(&b, tile, tt_layout_attr(b.ctx, &layout));
    find_box(&layout, bytes, sizes);
  }
  tt_triton_descriptor_store_set_src(store, tile);
  int64_t box = sizes[0] * sizes[1], held = INT64_C(1)
                                            << __builtin_popcount(bits_within_warp(tt_layout_of(tile->type)));
  return TT_MAX(box * bytes, TT_TILE_ALIGNMENT) * (held > box ? 2 : 1);
}

static void use_tma(tt_op *variant, tt_op *store, tt_value *staging) {
  tt_builder b = tt_builder_before(store);
  tt_value *tile = tt_triton_descriptor_store_src(store);
  int bytes = tt_element_bytes(tile->type);
  int64_t sizes[2];
  find_box(tt_layout_of(tile->type), bytes, sizes);
  tt_ints box = {sizes, 2};
  tt_value *map = tt_tensor_map_for(variant, tt_triton_descriptor_store_desc(store), box, (int)sizes[1] * bytes);
  bool waits = must_wait(variant, store);
  tt_op *sent = tt_ttng_async_tma_store(&b, map, tt_triton_descriptor_store_indices(store), tile, staging, box);
  tt_ttng_async_tma_store_set_ordered(sent, waits);
  tt_op_remark(store, "stored by TMA");
  tt_erase_op(store);
}

bool tt_tritongpu_tile_stores(tt_op *variant, tt_arena *arena) {
  if (!tt_occupancy_of(variant))
    return true;
  tt_op **ops = tt_collect_ops(variant, arena);
  int64_t warp_bytes = 0;
  for (tt_op **op = ops; *op; op++) {
    int64_t needed = (*op)->kind == TT_TRITON_DESCRIPTOR_STORE ? lay_out_boxes(variant, *op) : 0;
    warp_bytes = TT_MAX(warp_bytes, needed);
  }
  tt_value *staging = warp_bytes ? reserve_staging(variant, warp_bytes) : NULL;
  for (tt_op **op = ops; *op; op++)
    if ((*op)->kind == TT_TRITON_DESCRIPTOR_STORE)
      use_tma(variant, *op, staging);
  tt_erase_dead_ops(variant);
  tt_prune_extras(variant);
  return true;
}

// The rules of warp-group dots, mbarriers and TMA. The limits are those of the PTX ISA and cuTensorMapEncodeTiled.

#include "../Checks.h"

enum { MAX_BARRIER_COUNT = (1 << 20) - 1, MAX_TMA_RANK = 5, MAX_BOX_SIZE = 256 };

static bool is_one_stage(tt_type *buffer) { return buffer->rank == tt_shared_layout_of(buffer)->shape.rank; }

bool tt_ttng_warp_group_dot_verify(tt_op *op) {
  tt_type *a = tt_ttng_warp_group_dot_a(op)->type, *b = tt_ttng_warp_group_dot_b(op)->type, *c = tt_result(op)->type;
  if (!a->encoding || !c->encoding || (tt_is_memdesc(a) && !is_one_stage(a)) || !is_one_stage(b))
    return tt_op_error(op, "%s takes tensors with layouts, and single stages of shared memory", op->info->name);
  return tt_check_product(op, a, b, c) &&
         tt_check_range(op, "maxNumImpreciseAcc", tt_ttng_warp_group_dot_max_num_imprecise_acc(op), 0, INT32_MAX);
}

static bool check_barrier(const tt_op *op, const tt_value *barrier) {
  return (barrier->type->num_elements == 1 && tt_is_integer_of(barrier->type, 64)) ||
         tt_op_error(op, "an mbarrier is a memdesc of one i64, not %s", tt_type_text(barrier->type));
}

bool tt_ttng_barrier_verify(tt_op *op) { return check_barrier(op, op->operands[0]); }

bool tt_ttng_init_barrier_verify(tt_op *op) {
  return tt_ttng_barrier_verify(op) &&
         tt_check_range(op, "count", tt_ttng_init_barrier_count(op), 1, MAX_BARRIER_COUNT);
}

bool tt_ttng_barrier_expect_verify(tt_op *op) {
  return tt_ttng_barrier_verify(op) &&
         tt_check_range(op, "size", tt_ttng_barrier_expect_size(op), 0, MAX_BARRIER_COUNT);
}

/// `tile` may be NULL. It covers the last of `rank` dimensions, and the box the last of its.
static bool check_box(const tt_op *op, tt_ints box, int rank, tt_type *tile) {
  if (!tt_check_range(op, "rank", rank, tile ? tile->rank : 1, MAX_TMA_RANK) ||
      !tt_check_range(op, "box's rank", box.count, tile ? 1 : rank, tile ? tile->rank : rank))
    return false;
  for (int i = 0; i < box.count; i++) {
    int64_t most = tile ? TT_MIN(tile->shape[tile->rank - box.count + i], MAX_BOX_SIZE) : MAX_BOX_SIZE;
    if (!tt_is_power_of_two(box.at[i]) || box.at[i] > most)
      return tt_op_error(op, "size %d of the box must be a power of two up to %" PRId64, i, most);
  }
  return true;
}

bool tt_check_tensor_map(const tt_op *op, tt_values shape, tt_values strides, tt_ints box, int64_t swizzle) {
  if (swizzle && swizzle != 32 && swizzle != 64 && swizzle != 128)
    return tt_op_error(op, "the swizzle of a tensor map is 0, 32, 64 or 128 bytes");
  return tt_check_count(op, "strides", strides.count, shape.count) && check_box(op, box, shape.count, NULL);
}

static bool check_base(const tt_op *op, tt_type *base) {
  return (base->kind == TT_TYPE_POINTER && !tt_is_block_pointer(base)) ||
         tt_op_error(op, "the base of a tensor map is one pointer, not %s", tt_type_text(base));
}

bool tt_ttng_make_tensor_map_verify(tt_op *op) {
  return check_base(op, tt_ttng_make_tensor_map_base(op)->type) &&
         tt_check_range(op, "edge", tt_ttng_make_tensor_map_edge(op), -1,
                        tt_ttng_make_tensor_map_shape(op).count - 1) &&
         tt_check_tensor_map(op, tt_ttng_make_tensor_map_shape(op), tt_ttng_make_tensor_map_strides(op),
                             tt_ttng_make_tensor_map_box(op), tt_ttng_make_tensor_map_swizzle(op));
}

bool tt_ttng_build_tensor_map_verify(tt_op *op) {
  tt_type *staging = tt_ttng_build_tensor_map_staging(op)->type;
  if (staging->num_elements < TT_TENSOR_MAP_BYTES || !tt_is_integer_of(staging, 8))
    return tt_op_error(op, "a tensor map is drafted in a memdesc<128xi8> or a larger one, not %s",
                       tt_type_text(staging));
  return check_base(op, tt_ttng_build_tensor_map_base(op)->type) &&
         tt_check_tensor_map(op, tt_ttng_build_tensor_map_shape(op), tt_ttng_build_tensor_map_strides(op),
                             tt_ttng_build_tensor_map_box(op), tt_ttng_build_tensor_map_swizzle(op));
}

static bool check_copy(tt_op *op, tt_type *buffer, tt_value *barrier, tt_ints box, tt_values indices) {
  if (!is_one_stage(buffer))
    return tt_op_error(op, "%s fills one stage of a buffer; choose it with ttg.memdesc_index", op->info->name);
  return check_barrier(op, barrier) && check_box(op, box, indices.count, buffer);
}

bool tt_ttng_async_tma_copy_global_to_local_verify(tt_op *op) {
  return check_copy(op, tt_ttng_async_tma_copy_global_to_local_dst(op)->type,
                    tt_ttng_async_tma_copy_global_to_local_barrier(op), tt_ttng_async_tma_copy_global_to_local_box(op),
                    tt_ttng_async_tma_copy_global_to_local_indices(op));
}

bool tt_ttng_async_tma_copy_boxes_verify(tt_op *op) {
  tt_type *buffer = tt_ttng_async_tma_copy_boxes_dst(op)->type;
  tt_ints box = tt_ttng_async_tma_copy_boxes_box(op);
  return check_copy(op, buffer, tt_ttng_async_tma_copy_boxes_barrier(op), box,
                    tt_ttng_async_tma_copy_boxes_indices(op)) &&
         tt_check_range(op, "axis", tt_ttng_async_tma_copy_boxes_axis(op), TT_MAX(buffer->rank - box.count, 0),
                        buffer->rank - 1);
}

bool tt_ttng_async_tma_store_verify(tt_op *op) {
  tt_type *tile = tt_ttng_async_tma_store_src(op)->type, *staging = tt_ttng_async_tma_store_staging(op)->type;
  if (!tile->encoding)
    return tt_op_error(op, "the tensor of %s needs a layout", op->info->name);
  if (staging->rank != 2 || !tt_is_integer_of(staging, 8) || staging->shape[0] < 1 << tt_layout_of(tile)->warp.count)
    return tt_op_error(op, "the staging buffer has a row of i8s for each warp, unlike %s", tt_type_text(staging));
  return check_box(op, tt_ttng_async_tma_store_box(op), tt_ttng_async_tma_store_indices(op).count, tile);
}

bool tt_ttng_workspace_verify(tt_op *op) {
  const tt_op *function = tt_parent_op(op);
  bool is_passed = tt_is_launch_function(function);
  TT_FOR_USES (use, tt_result(op))
    is_passed &= use->op == op->block->last && use->index >= TT_LAUNCH_EXTRAS;
  return is_passed || tt_op_error(op, "only a launch function can ask for a workspace, and only to pass it on");
}

bool tt_can_hand_over(tt_type *type) {
  return tt_is_tensor(type) && type->encoding && tt_is_number_like(type) && tt_element_bits(type) % 32 == 0;
}

bool tt_ttng_handover_verify(tt_op *op) {
  tt_values tiles = op->kind == TT_TTNG_HAND_OVER ? tt_ttng_hand_over_tiles(op) : tt_results(op);
  for (int i = 0; i < tiles.count; i++)
    if (!tt_can_hand_over(tiles.at[i]->type))
      return tt_op_error(op, "%s takes tensors with layouts, of numbers of 32 or 64 bits, not %s", op->info->name,
                         tt_type_text(tiles.at[i]->type));
  return true;
}

// TMA copies a box at a time. The bits of an element's index split into those within a box and those that pick the box.

#include "Lowering.h"

enum { BOX_ALIGNMENT = 128, STAGING_SLOTS = 2 };

/// The index bits within a box, whose sizes are for the tile's last dimensions.
static uint32_t box_bits(const tt_tile_shape *shape, tt_ints box) {
  uint32_t bits = 0;
  for (int i = 1; i <= TT_MIN(box.count, shape->rank); i++)
    bits |= (uint32_t)(box.at[box.count - i] - 1) << tt_tile_shift(shape, shape->rank - i);
  return bits;
}

/// Moves the last coordinates by those of the element `choices(chooser)`, or of `index` if `chooser` is NULL.
static tt_values move_coordinates(tt_lowering *l, tt_values from, const tt_tile_shape *shape, uint32_t index,
                                  const tt_linear_map *choices, tt_value *chooser) {
  tt_value **to = tt_arena_copy(l->arena, from.at, sizeof(tt_value *) * (size_t)from.count);
  for (int i = 1; i <= TT_MIN(from.count, shape->rank); i++) {
    int dim = shape->rank - i;
    tt_linear_map along = {0};
    for (int bit = 0; chooser && bit < choices->count; bit++)
      tt_linear_append(&along, tt_tile_coordinate(shape, choices->bases[bit], dim));
    tt_value *step =
        chooser ? tt_emit_linear(l->b, &along, chooser) : tt_constant_i32(l->b, tt_tile_coordinate(shape, index, dim));
    to[from.count - i] = tt_arith_addi(l->b, to[from.count - i], step);
  }
  return (tt_values){to, from.count};
}

static int64_t box_offset(tt_type *buffer, uint32_t index) {
  tt_linear_map offsets = tt_shared_offsets(tt_shared_layout_of(buffer));
  return (int64_t)tt_linear_apply(&offsets, index) * tt_element_bytes(buffer) / BOX_ALIGNMENT * BOX_ALIGNMENT;
}

/// The index bits that pick a box, but for those that are `fixed` too.
static tt_linear_map box_choices(const tt_tile_shape *shape, tt_ints box, uint32_t fixed) {
  uint32_t inside = box_bits(shape, box) | fixed;
  tt_linear_map boxes = {0};
  for (int bit = 0; bit < tt_tile_bits(shape); bit++)
    if (!(inside >> bit & 1))
      tt_linear_append(&boxes, 1u << bit);
  return boxes;
}

/// Boxes of a buffer, the first of which goes to `address`.
typedef struct box_loads {
  tt_type *buffer;
  tt_linear_map boxes;
  tt_values start;
  tt_value *map, *address, *barrier, *leader;
  bool streams, multicast;
} box_loads;

static void load_boxes(tt_lowering *l, const box_loads *x) {
  const tt_tile_shape *shape = &tt_shared_layout_of(x->buffer)->shape;
  for (uint32_t n = 0; n < 1u << x->boxes.count; n++) {
    uint32_t index = tt_linear_apply(&x->boxes, n);
    tt_value *to = tt_simt_ptradd(l->b, x->address, tt_constant_i32(l->b, box_offset(x->buffer, index)), 1);
    tt_values at = move_coordinates(l, x->start, shape, index, NULL, NULL);
    tt_op *copy = tt_ptx_tma_load(l->b, x->map, at, to, x->barrier, x->leader);
    tt_ptx_tma_load_set_streams(copy, x->streams);
    if (x->multicast)
      tt_ptx_tma_load_set_multicast(copy, 3);
  }
}

static bool lower_tma_load(tt_lowering *l, tt_op *op) {
  tt_builder *b = l->b;
  tt_value *buffer = tt_ttng_async_tma_copy_global_to_local_dst(op), *address = tt_lowered(l, buffer);
  const tt_tile_shape *shape = &tt_shared_layout_of(buffer->type)->shape;
  tt_values start = tt_lowered_values(l, tt_ttng_async_tma_copy_global_to_local_indices(op));
  tt_linear_map boxes = box_choices(shape, tt_ttng_async_tma_copy_global_to_local_box(op), 0);
  bool multicast = tt_ttng_async_tma_copy_global_to_local_multicast(op);
  if (multicast) {
    if (!boxes.count || tt_cluster_size_of(op) != 2)
      return tt_op_error(op, "a multicast copy needs a cluster of two blocks, and a tile of at least two boxes");
    tt_linear_map half = {1, {boxes.bases[--boxes.count]}};
    tt_value *block = tt_cast_int(b, tt_gpu_block_id(b, TT_GPU_X), tt_i32(b->ctx));
    tt_value *rank = tt_arith_andi(b, block, tt_constant_i32(b, 1));
    start = move_coordinates(l, start, shape, 0, &half, rank);
    address = tt_simt_ptradd(b, address, rank, box_offset(buffer->type, half.bases[0]));
  }
  tt_value *map = tt_lowered(l, tt_ttng_async_tma_copy_global_to_local_map(op)), *leader = tt_emit_leader(l);
  tt_value *barrier = tt_lowered(l, tt_ttng_async_tma_copy_global_to_local_barrier(op));
  load_boxes(l, &(box_loads){buffer->type, boxes, start, map, address, barrier, leader,
                             tt_ttng_async_tma_copy_global_to_local_streams(op), multicast});
  return true;
}

static bool lower_tma_boxes(tt_lowering *l, tt_op *op) {
  tt_builder *b = l->b;
  tt_value *buffer = tt_ttng_async_tma_copy_boxes_dst(op);
  const tt_tile_shape *shape = &tt_shared_layout_of(buffer->type)->shape;
  tt_ints box = tt_ttng_async_tma_copy_boxes_box(op);
  int axis = (int)tt_ttng_async_tma_copy_boxes_axis(op), shift = tt_tile_shift(shape, axis);
  int64_t extent = buffer->type->shape[axis], side = box.at[box.count - shape->rank + axis];
  int64_t stride = side < extent ? box_offset(buffer->type, (uint32_t)side << shift) : 0;
  for (int64_t n = 2; n * side < extent; n++)
    if (box_offset(buffer->type, (uint32_t)(n * side) << shift) != n * stride)
      return tt_op_error(op, "the buffer's boxes must lie evenly apart along the axis");
  box_loads x = {buffer->type, box_choices(shape, box, (uint32_t)(extent - 1) << shift),
                 .map = tt_lowered(l, tt_ttng_async_tma_copy_boxes_map(op)),
                 .barrier = tt_lowered(l, tt_ttng_async_tma_copy_boxes_barrier(op)), .leader = tt_emit_leader(l)};
  tt_value *count = tt_lowered(l, tt_ttng_async_tma_copy_boxes_count(op));
  tt_op *loop = tt_scf_for(b, tt_constant_i32(b, 0), count, tt_constant_i32(b, 1), TT_NO_VALUES);
  tt_builder body = tt_builder_at_end(tt_scf_for_body(loop));
  tt_lowering inner = *l;
  inner.b = &body;
  tt_values first = tt_lowered_values(l, tt_ttng_async_tma_copy_boxes_indices(op));
  tt_value **start = tt_arena_copy(l->arena, first.at, sizeof(tt_value *) * (size_t)first.count);
  tt_value **moved = &start[first.count - shape->rank + axis];
  tt_value *number =
      tt_arith_addi(&body, tt_scf_for_counter(loop), tt_lowered(l, tt_ttng_async_tma_copy_boxes_first(op)));
  *moved = tt_arith_addi(&body, *moved, tt_arith_muli(&body, number, tt_constant_i32(&body, side)));
  x.start = (tt_values){start, first.count};
  x.address = tt_simt_ptradd(&body, tt_lowered(l, buffer), number, stride);
  load_boxes(&inner, &x);
  tt_scf_yield(&body, TT_NO_VALUES);
  return true;
}

/// How a warp's registers fall into boxes.
typedef struct boxing {
  tt_layout layout;             // of one box, in one warp
  tt_linear_map within, across; // register numbers
} boxing;

static boxing box_registers(const tt_layout *layout, tt_ints box) {
  uint32_t inside = box_bits(&layout->shape, box);
  tt_linear_map to_box = {0};
  for (int bit = 0, next = 0; bit < tt_tile_bits(&layout->shape); bit++)
    tt_linear_append(&to_box, inside >> bit & 1 ? 1u << next++ : 0);
  tt_tile_shape shape = tt_tile_shape_of(box.count, box.at);
  boxing result = {.layout = tt_layout_map(layout, &to_box, &shape)};
  result.layout.warp.count = 0;
  for (int i = 0; i < layout->reg.count; i++)
    tt_linear_append(layout->reg.bases[i] & inside ? &result.within : &result.across, 1u << i);
  return result;
}

static bool lower_tma_store(tt_lowering *l, tt_op *op) {
  tt_builder *b = l->b;
  tt_value *tile = tt_ttng_async_tma_store_src(op), *staging = tt_ttng_async_tma_store_staging(op);
  const tt_layout *layout = tt_layout_of(tile->type);
  tt_ints box = tt_ttng_async_tma_store_box(op);
  boxing boxes = box_registers(layout, box);
  int bytes = tt_element_bytes(tile->type);
  int64_t slot_bytes = staging->type->shape[1] / (boxes.across.count ? STAGING_SLOTS : 1);
  if (!tt_layout_is_valid(&boxes.layout) || bytes << tt_tile_bits(&boxes.layout.shape) > slot_bytes)
    return tt_op_error(op, "each warp must hold whole boxes, and its row of the staging buffer its only one or two");
  tt_shared_layout shared = tt_shared_nvmma(&boxes.layout.shape, (int)box.at[box.count - 1] * bytes, 8 * bytes, false);
  tt_linear_map offsets = tt_shared_offsets(&shared);

  // Of warps that hold the same boxes only one stores, or another could update a tile that is already updated.
  tt_value *warp = tt_emit_warp(l), *is_first = tt_emit_thread_is(l, tt_linear_unused_inputs(&layout->warp) * 32, 0);
  tt_value *leader = tt_emit_and(b, tt_ptx_elect(b), is_first);
  tt_value *row = tt_simt_ptradd(b, tt_lowered(l, staging), warp, staging->type->shape[1]);
  tt_values start = tt_lowered_values(l, tt_ttng_async_tma_store_indices(op));
  start = move_coordinates(l, start, &layout->shape, 0, &layout->warp, warp);
  for (uint32_t n = 0; n < 1u << boxes.across.count; n++) {
    uint32_t first = tt_linear_apply(&boxes.across, n);
    if (n == 0 || n >= STAGING_SLOTS) {
      tt_ptx_tma_wait_set_written(tt_ptx_tma_wait(b, n ? STAGING_SLOTS - 1 : 0),
                                  !n && tt_ttng_async_tma_store_ordered(op));
      tt_simt_warp_barrier(b);
    }
    tt_value *slot = tt_simt_ptradd(b, row, tt_constant_i32(b, n % STAGING_SLOTS * slot_bytes), 1);
    tt_emit_store_tile(l, slot, &offsets, &boxes.layout, tt_emit_pick(b, tt_lowered(l, tile), &boxes.within, first));
    tt_ptx_fence_proxy_async(b);
    tt_simt_warp_barrier(b);
    tt_values at = move_coordinates(l, start, &layout->shape, tt_linear_apply(&layout->reg, first), NULL, NULL);
    tt_ptx_tma_store(b, tt_lowered(l, tt_ttng_async_tma_store_map(op)), at, slot, leader);
    tt_ptx_tma_commit(b);
  }
  return true;
}

static bool lower_tma_store_wait(tt_lowering *l, tt_op *op) {
  tt_ptx_tma_wait(l->b, tt_ttng_async_tma_store_wait_pendings(op));
  return true;
}

const tt_lowering_rule tt_tma_rules[] = {
    {TT_TTNG_ASYNC_TMA_COPY_GLOBAL_TO_LOCAL, lower_tma_load},
    {TT_TTNG_ASYNC_TMA_COPY_BOXES, lower_tma_boxes},
    {TT_TTNG_ASYNC_TMA_STORE, lower_tma_store},
    {TT_TTNG_ASYNC_TMA_STORE_WAIT, lower_tma_store_wait},
    {0, NULL},
};

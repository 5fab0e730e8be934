// Buffers, their views, and conversions.

#include "tt/IR/Dialect/TritonGPU.h"

tt_type *tt_buffer_type(tt_type *tile, const tt_shared_layout *layout, int stages) {
  int64_t shape[TT_MAX_RANK + 1] = {stages};
  for (int i = 0; i < tile->rank; i++)
    shape[i + 1] = tile->shape[i];
  int extra = stages > 0;
  return tt_memdesc_type(tile->rank + extra, shape + !extra, tile->element, tt_shared_layout_attr(tile->ctx, layout));
}

tt_value *tt_ttg_memdesc_index(tt_builder *b, tt_value *src, tt_value *index) {
  tt_type *all = src->type, *stage = tt_memdesc_type(all->rank - 1, all->shape + 1, all->element, all->encoding);
  return tt_build_value(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_TTG_MEMDESC_INDEX),
                                          .groups = {{&src, 1}, {&index, 1}},
                                          .results = TT_TYPES(stage)});
}

tt_value *tt_ttg_memdesc_trans(tt_builder *b, tt_value *src, tt_ints order) {
  int dims[TT_MAX_RANK] = {0};
  int64_t shape[TT_MAX_RANK] = {0};
  for (int i = 0; i < order.count; i++) {
    dims[i] = (int)order.at[i];
    shape[i] = src->type->shape[dims[i]];
  }
  tt_shared_layout layout = tt_shared_transpose(tt_shared_layout_of(src->type), dims);
  tt_type *type = tt_memdesc_type(order.count, shape, src->type->element, tt_shared_layout_attr(b->ctx, &layout));
  return tt_build_value(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_TTG_MEMDESC_TRANS),
                                          .groups = {{&src, 1}},
                                          .results = TT_TYPES(type),
                                          .props = {tt_int_array_attr(tt_i32(b->ctx), order)}});
}

uint32_t tt_local_load_origin(const tt_op *load, tt_linear_map *places) {
  tt_tile_shape part = tt_tile_shape_of_type(tt_result(load)->type);
  const tt_tile_shape *whole = &tt_shared_layout_of(tt_ttg_local_load_src(load)->type)->shape;
  *places = tt_tile_resize(&part, whole);
  tt_ints offsets = tt_ttg_local_load_offsets(load);
  uint32_t origin = 0;
  for (int dim = 0; dim < offsets.count; dim++)
    origin |= tt_tile_step(whole, dim, (uint32_t)offsets.at[dim]);
  return origin;
}

tt_linear_map tt_local_load_origins(const tt_op *load, tt_linear_map *places) {
  tt_tile_shape part = tt_tile_shape_of_type(tt_result(load)->type);
  const tt_tile_shape *whole = &tt_shared_layout_of(tt_ttg_local_load_part_src(load)->type)->shape;
  *places = tt_tile_resize(&part, whole);
  return tt_linear_from_mask(tt_low_bits(tt_tile_bits(whole)) & ~tt_linear_image_bits(places));
}

tt_value *tt_convert_layout(tt_builder *b, tt_value *value, tt_attr *encoding) {
  if (value->type->encoding == encoding)
    return value;
  return tt_ttg_convert_layout(b, tt_with_encoding(value->type, encoding), value);
}

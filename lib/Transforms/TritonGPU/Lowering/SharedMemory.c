// Buffers and their views, and the ops that go through scratch memory: conversions, gathers and histograms.

#include "Lowering.h"

static bool check_one_stage(const tt_op *op, tt_type *memdesc) {
  if (memdesc->rank == tt_shared_layout_of(memdesc)->shape.rank)
    return true;
  return tt_op_error(op, "%s takes one stage of a buffer; choose it with ttg.memdesc_index", op->info->name);
}

static bool store_tensor(tt_lowering *l, const tt_op *op, const tt_value *tensor, const tt_value *memdesc) {
  if (!check_one_stage(op, memdesc->type))
    return false;
  tt_linear_map offsets = tt_shared_offsets(tt_shared_layout_of(memdesc->type));
  tt_emit_store_tile(l, tt_lowered(l, memdesc), &offsets, tt_layout_of(tensor->type), tt_lowered(l, tensor));
  return true;
}

static bool lower_local_alloc(tt_lowering *l, tt_op *op) {
  tt_set_lowered(l, tt_result(op), tt_emit_buffer(l, op));
  return !tt_ttg_local_alloc_src(op) || store_tensor(l, op, tt_ttg_local_alloc_src(op), tt_result(op));
}

static bool lower_local_dealloc(tt_lowering *l, tt_op *op) {
  (void)l, (void)op;
  return true;
}

static bool lower_use_stages(tt_lowering *l, tt_op *op) {
  tt_values buffers = tt_ttg_use_stages_buffers(op);
  tt_value *count = tt_lowered(l, tt_ttg_use_stages_count(op));
  for (int i = 1; i < buffers.count; i++) {
    tt_value *before = buffers.at[i - 1];
    tt_set_lowered(l, buffers.at[i], tt_simt_ptradd(l->b, tt_lowered(l, before), count, tt_stage_bytes(before->type)));
  }
  return true;
}

static bool lower_local_store(tt_lowering *l, tt_op *op) {
  return store_tensor(l, op, tt_ttg_local_store_src(op), tt_ttg_local_store_dst(op));
}

static bool lower_local_load(tt_lowering *l, tt_op *op) {
  tt_value *memdesc = tt_ttg_local_load_src(op);
  if (!check_one_stage(op, memdesc->type))
    return false;
  tt_type *type = tt_result(op)->type;
  tt_linear_map offsets = tt_shared_offsets(tt_shared_layout_of(memdesc->type));
  tt_linear_map places;
  uint32_t origin = tt_linear_apply(&offsets, tt_local_load_origin(op, &places));
  offsets = tt_linear_compose(&offsets, &places);
  return tt_set_lowered(
      l, tt_result(op),
      tt_emit_load_tile(l, tt_lowered(l, memdesc), &offsets, origin, tt_layout_of(type), tt_lower_type(type->element)));
}

/// The part's number stands above the thread's, as if each part were read by warps of its own.
static bool lower_local_load_part(tt_lowering *l, tt_op *op) {
  tt_value *memdesc = tt_ttg_local_load_part_src(op);
  tt_type *type = tt_result(op)->type;
  const tt_shared_layout *shared = tt_shared_layout_of(memdesc->type);
  tt_linear_map places, origins = tt_local_load_origins(op, &places), offsets = tt_shared_offsets(shared);
  tt_layout layout = {shared->shape, .reg = tt_linear_compose(&places, &tt_layout_of(type)->reg),
                      .lane = tt_linear_compose(&places, &tt_layout_of(type)->lane),
                      .warp = tt_linear_compose(&places, &tt_layout_of(type)->warp)};
  tt_value *shift = tt_constant_i32(l->b, layout.lane.count + layout.warp.count);
  layout.warp = tt_linear_concat(&layout.warp, &origins);
  tt_lowering reader = *l;
  reader.thread =
      tt_arith_ori(l->b, l->thread, tt_arith_shli(l->b, tt_lowered(l, tt_ttg_local_load_part_part(op)), shift));
  return tt_set_lowered(
      l, tt_result(op),
      tt_emit_load_tile(&reader, tt_lowered(l, memdesc), &offsets, 0, &layout, tt_lower_type(type->element)));
}

static bool lower_memdesc_index(tt_lowering *l, tt_op *op) {
  tt_value *buffer = tt_lowered(l, tt_ttg_memdesc_index_src(op)),
           *stage = tt_lowered(l, tt_ttg_memdesc_index_index(op));
  return tt_set_lowered(l, tt_result(op), tt_simt_ptradd(l->b, buffer, stage, tt_stage_bytes(tt_result(op)->type)));
}

static bool lower_to_same_address(tt_lowering *l, tt_op *op) {
  return tt_set_lowered(l, tt_result(op), tt_lowered(l, op->operands[0]));
}

static bool lower_convert_layout(tt_lowering *l, tt_op *op) {
  tt_value *vector = tt_lowered(l, tt_ttg_convert_layout_src(op));
  tt_emit_transfer(l, op, &vector, 0);
  return tt_set_lowered(l, tt_result(op), vector);
}

static tt_linear_map row_major(const tt_layout *layout) {
  return tt_linear_from_mask(tt_low_bits(tt_tile_bits(&layout->shape)));
}

static tt_value *element_addresses(tt_lowering *l, const tt_op *op, tt_value *indices, int element_bytes) {
  tt_value *base = tt_emit_splat(l->b, tt_emit_buffer(l, op), tt_register_count(indices));
  return tt_simt_ptradd(l->b, base, indices, element_bytes);
}

/// The index in the source of each element that a gather reads. Indices out of range wrap.
static tt_value *gathered_indices(tt_lowering *l, const tt_op *op) {
  tt_builder *b = l->b;
  int axis = (int)tt_triton_gather_axis(op);
  const tt_tile_shape *shape = &tt_layout_of(tt_triton_gather_src(op)->type)->shape;
  const tt_layout *layout = tt_layout_of(tt_result(op)->type);
  tt_linear_map other_dims = tt_tile_resize(&layout->shape, shape);
  for (int i = 0; i < other_dims.count; i++)
    other_dims.bases[i] &= ~tt_tile_mask(shape, axis);

  tt_value *along = tt_lowered(l, tt_triton_gather_indices(op));
  if (tt_element_bits(along->type) < 32)
    along = tt_arith_extui(b, tt_i32_like(along->type), along);
  along = tt_cast_int(b, along, tt_i32(b->ctx));
  along = tt_arith_andi(b, along, tt_constant_int(b, along->type, tt_low_bits(shape->bits[axis])));
  along = tt_arith_shli(b, along, tt_constant_int(b, along->type, tt_tile_shift(shape, axis)));
  return tt_arith_ori(b, along, tt_emit_indices(l, layout, &other_dims));
}

static bool lower_gather(tt_lowering *l, tt_op *op) {
  tt_value *source = tt_triton_gather_src(op);
  tt_linear_map offsets = row_major(tt_layout_of(source->type));
  tt_emit_store_tile(l, tt_emit_buffer(l, op), &offsets, tt_layout_of(source->type), tt_lowered(l, source));
  tt_emit_barrier(l);

  tt_type *type = tt_lower_type(tt_result(op)->type);
  tt_value *addresses = element_addresses(l, op, gathered_indices(l, op), tt_element_bytes(type));
  tt_value *loaded = tt_simt_load(l->b, tt_stored_type(type), addresses, NULL, NULL);
  return tt_set_lowered(l, tt_result(op), tt_emit_from_stored(l->b, loaded, type->element));
}

/// Values without a bin are not counted.
static void count_values(tt_lowering *l, const tt_op *op) {
  tt_builder *b = l->b;
  tt_value *source = tt_triton_histogram_src(op), *values = tt_lowered(l, source);
  if (tt_element_bits(values->type) < 32)
    values = tt_cast_int(b, values, tt_i32(b->ctx));
  tt_value *counted =
      tt_arith_cmpi(b, TT_CMPI_ULT, values, tt_constant_int(b, values->type, tt_result(op)->type->num_elements));
  counted = tt_emit_and(b, counted, tt_lowered(l, tt_triton_histogram_mask(op)));
  counted = tt_emit_and(b, counted, tt_emit_is_owner(l, tt_layout_of(source->type)));
  tt_value *addresses = element_addresses(l, op, tt_cast_int(b, values, tt_i32(b->ctx)), sizeof(int32_t));
  tt_simt_atomic_rmw(b, TT_ATOMIC_ADD, addresses, tt_constant_int(b, tt_i32_like(values->type), 1), counted,
                     TT_SEMANTIC_RELAXED, TT_SCOPE_CTA);
}

static bool lower_histogram(tt_lowering *l, tt_op *op) {
  tt_type *type = tt_result(op)->type, *i32 = tt_i32(l->b->ctx);
  const tt_layout *layout = tt_layout_of(type);
  tt_linear_map offsets = row_major(layout);
  tt_value *bins = tt_emit_buffer(l, op);
  tt_emit_store_tile(l, bins, &offsets, layout,
                     tt_constant_int(l->b, tt_vector_type(tt_layout_registers(layout), i32), 0));
  tt_emit_barrier(l);
  count_values(l, op);
  tt_emit_barrier(l);
  return tt_set_lowered(l, tt_result(op),
                        tt_cast_int(l->b, tt_emit_load_tile(l, bins, &offsets, 0, layout, i32), type->element));
}

const tt_lowering_rule tt_shared_memory_rules[] = {
    {TT_TTG_CONVERT_LAYOUT, lower_convert_layout},
    {TT_TTG_LOCAL_ALLOC, lower_local_alloc},
    {TT_TTG_LOCAL_DEALLOC, lower_local_dealloc},
    {TT_TTG_USE_STAGES, lower_use_stages},
    {TT_TTG_LOCAL_LOAD, lower_local_load},
    {TT_TTG_LOCAL_STORE, lower_local_store},
    {TT_TTG_MEMDESC_INDEX, lower_memdesc_index},
    {TT_TTG_MEMDESC_TRANS, lower_to_same_address},
    {TT_TTG_MEMDESC_REINTERPRET, lower_to_same_address},
    {TT_TRITON_GATHER, lower_gather},
    {TT_TRITON_HISTOGRAM, lower_histogram},
    {TT_TTG_LOCAL_LOAD_PART, lower_local_load_part},
    {0},
};

// tt.descriptor_load on Ponte Vecchio. Each subgroup reads its own share of the tile with XeGPU's block loads, written
// plainly: the passes on XeGPU then move packing and transposition into them. A layout that no block fits is gathered.

#include "../Blocks.h"
#include "Lowering.h"

/// The lowered operands of the load and its descriptor.
typedef struct source {
  const tt_layout *layout;
  tt_type *element;
  int rank;
  tt_value *base;
  tt_values sizes, strides, starts;
} source;

static tt_value *repeated(tt_builder *b, tt_value *scalar, const tt_value *like) {
  return tt_is_vector(like->type) ? tt_emit_splat(b, scalar, tt_register_count(like)) : scalar;
}

/// The coordinate in the tensor of an index, or of a vector of indices, in the tile.
static tt_value *coordinate(tt_builder *b, const source *s, tt_value *index, int dim) {
  const tt_tile_shape *shape = &s->layout->shape;
  index = tt_arith_andi(b, index, tt_constant_int(b, index->type, tt_tile_mask(shape, dim)));
  index = tt_arith_shrui(b, index, tt_constant_int(b, index->type, tt_tile_shift(shape, dim)));
  return tt_arith_addi(b, index, repeated(b, s->starts.at[dim], index));
}

/// The address that the first `count` dimensions lead to. `inside` says whether those lie within the tensor.
static tt_value *address_of(tt_builder *b, const source *s, tt_value *index, int count, tt_value **inside) {
  tt_value *address = repeated(b, s->base, index);
  *inside = NULL;
  for (int dim = 0; dim < count; dim++) {
    tt_value *at = coordinate(b, s, index, dim), *size = repeated(b, s->sizes.at[dim], index);
    *inside = tt_emit_and(b, *inside, tt_arith_cmpi(b, TT_CMPI_ULT, at, size));
    tt_value *wide = tt_cast_int(b, at, tt_i64(b->ctx)), *stride = repeated(b, s->strides.at[dim], index);
    address = tt_simt_ptradd(b, address, tt_arith_muli(b, wide, stride), tt_element_bytes(s->element));
  }
  return address;
}

static tt_value *gather(tt_lowering *l, const source *s) {
  tt_value *inside, *addresses = address_of(l->b, s, tt_emit_indices(l, s->layout, NULL), s->rank, &inside);
  return tt_simt_load(l->b, tt_vector_type(tt_layout_registers(s->layout), s->element), addresses, inside, NULL);
}

static tt_mixed as_index(tt_builder *b, tt_value *value) {
  return tt_mixed_of(tt_cast_int(b, value, tt_index_type(b->ctx)));
}

/// The block at `index`. Outside a leading dimension it is put below the last row, where all is zero.
static tt_value *describe(tt_builder *b, const source *s, tt_type *type, tt_value *index) {
  int row = s->rank - 2;
  tt_value *inside, *base = address_of(b, s, index, row, &inside), *y = coordinate(b, s, index, row);
  y = inside ? tt_arith_select(b, inside, y, s->sizes.at[row]) : y;
  tt_mixed_list offsets = {0}, shape = {0}, strides = {0};
  for (int dim = row; dim < s->rank; dim++) {
    tt_mixed_push(&offsets, as_index(b, dim == row ? y : coordinate(b, s, index, dim)));
    tt_mixed_push(&shape, as_index(b, s->sizes.at[dim]));
    tt_mixed_push(&strides, as_index(b, s->strides.at[dim]));
  }
  return tt_xegpu_create_nd_tdesc(b, type, base, offsets, shape, strides);
}

static tt_value *share_of(tt_builder *b, tt_value *whole, int unit) {
  return tt_xe_to_lanes(b, tt_vector_type(whole->type->num_elements / TT_XE_LANES, whole->type->element), whole, unit);
}

/// Adds a lane's shares of one block to `shares`. A lane holds rows of a transposed block, so 16 of them are turned at
/// a time.
static void load_block(tt_builder *b, const tt_block_plan *plan, tt_value *desc, tt_value ***shares) {
  tt_value *block = tt_xegpu_load_nd(b, tt_block_load_type(desc->type, false, 1), desc);
  if (plan->form != TT_XE_TRANSPOSED)
    arrput(*shares, share_of(b, block, plan->unit));
  for (int64_t row = 0; plan->form == TT_XE_TRANSPOSED && row < plan->rows; row += TT_XE_LANES) {
    tt_ints sizes = TT_INTS(TT_XE_LANES, plan->columns);
    tt_value *part = tt_vector_extract_strided_slice(b, tt_with_shape(block->type, 2, sizes.at), block, TT_INTS(row, 0),
                                                     sizes, TT_INTS(1, 1));
    tt_type *turned = tt_with_shape(block->type, 2, (int64_t[]){plan->columns, TT_XE_LANES});
    arrput(*shares, share_of(b, tt_vector_transpose(b, turned, part, TT_INTS(1, 0)), 1));
  }
}

/// The first index of the subgroup's share. It takes a shuffle, which no later pass would move out of a loop.
static tt_value *first_index(const tt_lowering *l, const tt_layout *layout) {
  tt_builder b = tt_builder_after_value(l->thread);
  tt_lowering at_start = *l;
  at_start.b = &b;
  return tt_emit_linear(&b, &layout->warp, tt_emit_warp(&at_start));
}

static tt_value *load_blocks(tt_lowering *l, source *s, const tt_block_plan *plan) {
  tt_builder *b = l->b;
  tt_tensor_desc form = {.count = plan->count};
  tt_type *type = tt_tensor_desc_type(2, (int64_t[]){plan->rows, plan->columns}, s->element, form);
  tt_value *first = first_index(l, s->layout), **shares = NULL, *desc = NULL;
  tt_linear_map origins = tt_fragment_origins(s->layout, &plan->registers);
  const tt_tile_shape *shape = &s->layout->shape;
  uint32_t within = tt_tile_mask(shape, s->rank - 2) | tt_tile_mask(shape, s->rank - 1), leading = 0;
  for (uint32_t i = 0; i < 1u << origins.count; i++) {
    uint32_t origin = tt_linear_apply(&origins, i);
    if (!desc || (origin & ~within) != leading)
      desc = describe(b, s, type, tt_arith_ori(b, first, tt_constant_i32(b, leading = origin & ~within)));
    tt_mixed_list offsets = TT_MIXED(tt_static(tt_tile_coordinate(shape, origin, s->rank - 2)),
                                     tt_static(tt_tile_coordinate(shape, origin, s->rank - 1)));
    load_block(b, plan, origin & within ? tt_xegpu_update_nd_offset(b, desc, offsets) : desc, &shares);
  }
  tt_value *vector = tt_emit_from_fragments(b, tt_values_of(shares), s->layout, &plan->registers);
  arrfree(shares);
  return vector;
}

/// Only a variant's guard proves the hardware's rules, and only there does a descriptor survive until now.
static bool lower_descriptor_load(tt_lowering *l, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  const tt_op *desc = op->operands[0]->op;
  if (!tt_may_load_blocks(op) || !tt_inherited_attr(op, TT_VARIANT_OF_ATTR) || tt_element_bits(type) % 8 ||
      type->rank != op->operands[0]->type->element->rank ||
      tt_triton_make_tensor_descriptor_padding(desc) != TT_PAD_ZERO)
    return tt_op_error(op, "%s cannot be lowered to thread level for %s", op->info->name, l->chip->name);
  source s = {tt_layout_of(type),
              type->element,
              type->rank,
              tt_lowered(l, tt_triton_make_tensor_descriptor_base(desc)),
              tt_lowered_values(l, tt_triton_make_tensor_descriptor_shape(desc)),
              tt_lowered_values(l, tt_triton_make_tensor_descriptor_strides(desc)),
              tt_lowered_values(l, tt_triton_descriptor_load_indices(op))};
  tt_block_plan plan;
  if (tt_plan_blocks(s.layout, tt_element_bytes(type), &plan))
    return tt_set_lowered(l, tt_result(op), load_blocks(l, &s, &plan));
  tt_op_remark(op, "this load is a gather: a subgroup's share of it is no block that the hardware loads");
  return tt_set_lowered(l, tt_result(op), gather(l, &s));
}

/// Its loads read its operands.
static bool lower_descriptor(tt_lowering *l, tt_op *op) {
  TT_FOR_USES (use, tt_result(op))
    if (use->op->kind != TT_TRITON_DESCRIPTOR_LOAD)
      return tt_op_error(op, "%s cannot be lowered to thread level for %s", op->info->name, l->chip->name);
  return true;
}

const tt_lowering_rule tt_block_load_rules[] = {
    {TT_TRITON_DESCRIPTOR_LOAD, lower_descriptor_load},
    {TT_TRITON_MAKE_TENSOR_DESCRIPTOR, lower_descriptor},
    {0},
};

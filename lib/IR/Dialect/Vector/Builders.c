// Builders of vector ops whose types follow from their operands.

#include "tt/IR/Dialect/Vector.h"

#include "tt/IR/Dialect/Arith.h"

#include <string.h>

tt_type *tt_shuffled_type(tt_type *vector, int count) {
  int64_t shape[TT_MAX_DIMS];
  memcpy(shape, vector->shape, sizeof(int64_t) * (size_t)vector->rank);
  shape[0] = count;
  return tt_with_shape(vector, TT_MAX(vector->rank, 1), shape);
}

tt_type *tt_subvector_type(tt_type *vector, int dropped) {
  return dropped < vector->rank ? tt_with_shape(vector, vector->rank - dropped, vector->shape + dropped)
                                : vector->element;
}

tt_value *tt_vector_shuffle(tt_builder *b, tt_value *v1, tt_value *v2, tt_ints mask) {
  return tt_build_value(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_VECTOR_SHUFFLE),
                                          .groups = {{&v1, 1}, {&v2, 1}},
                                          .results = TT_TYPES(tt_shuffled_type(v1->type, mask.count)),
                                          .props = {tt_int_array_attr(tt_i64(b->ctx), mask)}});
}

static tt_value *extract(tt_builder *b, tt_value *source, tt_ints numbers, tt_values values) {
  tt_type *part = tt_subvector_type(source->type, numbers.count);
  return tt_build_value(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_VECTOR_EXTRACT),
                                          .groups = {{&source, 1}, values},
                                          .results = TT_TYPES(part),
                                          .props = {tt_int_array_attr(tt_i64(b->ctx), numbers)}});
}

tt_value *tt_vector_extract(tt_builder *b, tt_value *source, tt_ints position) {
  return extract(b, source, position, TT_NO_VALUES);
}

tt_value *tt_vector_extract_at(tt_builder *b, tt_value *source, tt_mixed_list position) {
  return extract(b, source, tt_static_part(b->module, &position), tt_dynamic_part(b->module, &position));
}

tt_vector_transfer tt_vector_transfer_of(const tt_op *op) {
  bool reads = op->kind == TT_VECTOR_TRANSFER_READ;
  tt_vector_transfer t = {.base = op->operands[!reads],
                          .indices = tt_operand_group(op, 1 + !reads),
                          .map = op->props[0],
                          .mask = reads ? tt_vector_transfer_read_mask(op) : tt_vector_transfer_write_mask(op)};
  for (int i = 0; i < op->props[1]->count; i++)
    t.in_bounds |= (uint32_t)op->props[1]->items[i]->bits << i;
  return t;
}

tt_attr *tt_in_bounds_attr(tt_context *ctx, int rank, uint32_t in_bounds) {
  tt_attr *items[TT_MAX_DIMS];
  for (int i = 0; i < rank; i++)
    items[i] = tt_bool_attr(ctx, in_bounds >> i & 1);
  return tt_list_attr(ctx, TT_ATTR_ARRAY, rank, items);
}

tt_type *tt_transfer_mask_type(tt_type *vector, tt_attr *map) {
  int64_t shape[TT_MAX_DIMS] = {1};
  int rank = 0;
  for (int d = 0; d < map->num_dims; d++)
    if (tt_map_result_of(map, d) >= 0)
      shape[rank++] = vector->shape[tt_map_result_of(map, d)];
  return tt_shaped_vector_type(TT_MAX(rank, 1), shape, tt_i1(vector->ctx));
}

static tt_op_state transfer_state(tt_builder *b, int kind, tt_type *vector, const tt_vector_transfer *t) {
  tt_type *base = t->base->type;
  tt_attr *map = t->map ? t->map : tt_minor_identity_map(b->ctx, base->rank, vector->rank - base->element->rank);
  return (tt_op_state){.info = tt_op_info_of(b->ctx, kind),
                       .props = {map, tt_in_bounds_attr(b->ctx, map->count, t->in_bounds)}};
}

tt_value *tt_vector_transfer_read(tt_builder *b, tt_type *type, const tt_vector_transfer *transfer, tt_value *padding) {
  tt_op_state state = transfer_state(b, TT_VECTOR_TRANSFER_READ, type, transfer);
  state.groups[0] = (tt_values){&transfer->base, 1};
  state.groups[1] = transfer->indices;
  state.groups[2] = (tt_values){&padding, 1};
  state.groups[3] = (tt_values){&transfer->mask, !!transfer->mask};
  state.results = (tt_types){&type, 1};
  return tt_build_value(b, &state);
}

tt_op *tt_vector_transfer_write(tt_builder *b, tt_value *value, const tt_vector_transfer *transfer) {
  tt_op_state state = transfer_state(b, TT_VECTOR_TRANSFER_WRITE, value->type, transfer);
  state.groups[0] = (tt_values){&value, 1};
  state.groups[1] = (tt_values){&transfer->base, 1};
  state.groups[2] = transfer->indices;
  state.groups[3] = (tt_values){&transfer->mask, !!transfer->mask};
  state.results = (tt_types){&transfer->base->type, tt_is_tensor(transfer->base->type)};
  return tt_build(b, &state);
}

tt_value *tt_combine_values(tt_builder *b, tt_combining_kind kind, tt_value *x, tt_value *y) {
  bool floats = tt_is_float_like(x->type);
  switch (kind) {
  case TT_COMBINE_ADD: return (floats ? tt_arith_addf : tt_arith_addi)(b, x, y);
  case TT_COMBINE_MUL: return (floats ? tt_arith_mulf : tt_arith_muli)(b, x, y);
  case TT_COMBINE_MINUI: return tt_arith_minui(b, x, y);
  case TT_COMBINE_MINSI: return tt_arith_minsi(b, x, y);
  case TT_COMBINE_MAXUI: return tt_arith_maxui(b, x, y);
  case TT_COMBINE_MAXSI: return tt_arith_maxsi(b, x, y);
  case TT_COMBINE_MINNUMF: return tt_arith_minnumf(b, x, y);
  case TT_COMBINE_MAXNUMF: return tt_arith_maxnumf(b, x, y);
  case TT_COMBINE_MINIMUMF: return tt_arith_minimumf(b, x, y);
  case TT_COMBINE_MAXIMUMF: return tt_arith_maximumf(b, x, y);
  case TT_COMBINE_AND: return tt_arith_andi(b, x, y);
  case TT_COMBINE_OR: return tt_arith_ori(b, x, y);
  default: return tt_arith_xori(b, x, y);
  }
}

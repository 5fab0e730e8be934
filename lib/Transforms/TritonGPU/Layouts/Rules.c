// The table of layout rules in docs/architecture.md, as functions.

#include "Rules.h"

#include "tt/IR/Dialect/All.h"

tt_layout_rule tt_layout_rule_of(const tt_op *op) {
  switch (op->kind) {
  case TT_TRITON_EXPAND_DIMS:
  case TT_TRITON_RESHAPE:
  case TT_TRITON_TRANS:
  case TT_TRITON_BROADCAST:
  case TT_TRITON_JOIN:
  case TT_TRITON_CAT: return TT_RULE_DERIVES_OPERANDS;
  case TT_TRITON_REDUCE: return tt_dict_get(op->attrs, TT_DEALT_ATTR) ? TT_RULE_FIXED : TT_RULE_DERIVES_RESULTS;
  case TT_TRITON_SPLIT: return TT_RULE_DERIVES_RESULTS;
  case TT_ARITH_CONSTANT:
  case TT_UB_POISON:
  case TT_TRITON_SPLAT:
  case TT_TRITON_MAKE_RANGE:
  case TT_TRITON_LOAD:
  case TT_TRITON_STORE:
  case TT_TRITON_ATOMIC_RMW:
  case TT_TRITON_ATOMIC_CAS:
  case TT_TRITON_SCAN:
  case TT_TRITON_GATHER:
  case TT_TRITON_HISTOGRAM:
  case TT_TRITON_MAP_ELEMENTWISE:
  case TT_TRITON_DESCRIPTOR_LOAD:
  case TT_TTG_LOCAL_LOAD: return TT_RULE_SAME;
  default: return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) ? TT_RULE_SAME : TT_RULE_FIXED;
  }
}

bool tt_takes_any_layout(const tt_op *op, int operand) {
  switch (op->kind) {
  case TT_TRITON_GATHER: return !operand;
  case TT_TRITON_HISTOGRAM:
  case TT_TRITON_UNSPLAT:
  case TT_TRITON_PRINT:
  case TT_TRITON_ASSERT:
  case TT_TRITON_DESCRIPTOR_STORE:
  case TT_TRITON_DESCRIPTOR_REDUCE:
  case TT_TTG_LOCAL_ALLOC:
  case TT_TTG_LOCAL_STORE: return true;
  default: return false;
  }
}

tt_type *tt_main_type(const tt_op *op) {
  tt_layout_rule rule = tt_layout_rule_of(op);
  if (rule == TT_RULE_FIXED || (!op->num_results && !op->num_operands))
    return NULL;
  tt_type *type = (op->num_results && rule != TT_RULE_DERIVES_RESULTS ? tt_result(op) : op->operands[0])->type;
  return tt_is_tensor(type) ? type : NULL;
}

static tt_layout reshaped(const tt_layout *layout, tt_type *type) {
  tt_layout result = *layout;
  result.shape = tt_tile_shape_of_type(type);
  return result;
}

static tt_layout transposed(const tt_layout *layout, tt_ints order, bool inverse) {
  int dims[TT_MAX_RANK] = {0};
  for (int i = 0; i < order.count; i++)
    dims[inverse ? order.at[i] : i] = inverse ? i : (int)order.at[i];
  return tt_layout_transpose(layout, dims);
}

/// The index bit that tells the two halves of a join, split or cat apart.
static uint32_t half_bit(const tt_op *op) {
  return op->kind == TT_TRITON_CAT ? (uint32_t)op->operands[0]->type->num_elements : 1;
}

static tt_layout derive(const tt_op *op, const tt_layout *main) {
  tt_tile_shape source = tt_tile_shape_of_type(op->operands[0]->type);
  tt_layout half;
  switch (op->kind) {
  case TT_TRITON_TRANS: return transposed(main, tt_triton_trans_order(op), true);
  case TT_TRITON_BROADCAST: return tt_layout_unbroadcast(main, &source);
  case TT_TRITON_REDUCE: return tt_layout_remove_dim(main, (int)tt_triton_reduce_axis(op));
  case TT_TRITON_JOIN:
  case TT_TRITON_SPLIT: return tt_layout_remove_dim(main, main->shape.rank - 1);
  case TT_TRITON_CAT: half = tt_layout_without(main, half_bit(op)); return reshaped(&half, op->operands[0]->type);
  default: return reshaped(main, op->operands[0]->type);
  }
}

tt_attr *tt_derived_layout(const tt_op *op, tt_attr *main) {
  tt_layout_rule rule = tt_layout_rule_of(op);
  if (rule == TT_RULE_SAME)
    return main;
  if (rule == TT_RULE_DERIVES_RESULTS && !tt_is_tensor(tt_result(op)->type))
    return NULL;
  tt_layout layout = derive(op, main->layout);
  return tt_layout_attr(tt_op_context(op), &layout);
}

/// Adds a last dimension of size 2, held in neighbouring registers.
static tt_layout paired(const tt_layout *layout, tt_type *type) {
  tt_tile_shape shape = tt_tile_shape_of_type(type);
  tt_linear_map doubling = tt_linear_from_mask(tt_low_bits(tt_tile_bits(&layout->shape)) << 1);
  tt_layout result = tt_layout_map(layout, &doubling, &shape);
  result.reg = tt_linear_concat(&(tt_linear_map){1, {1}}, &result.reg);
  return result;
}

tt_attr *tt_main_layout(const tt_op *op, tt_attr *derived) {
  tt_layout layout;
  switch (op->kind) {
  case TT_TRITON_BROADCAST:
  case TT_TRITON_REDUCE: return NULL;
  case TT_TRITON_TRANS: layout = transposed(derived->layout, tt_triton_trans_order(op), false); break;
  case TT_TRITON_JOIN:
  case TT_TRITON_SPLIT: layout = paired(derived->layout, tt_main_type(op)); break;
  default: layout = reshaped(derived->layout, tt_main_type(op));
  }
  if (op->kind == TT_TRITON_CAT)
    tt_linear_append(&layout.reg, half_bit(op));
  return tt_layout_attr(tt_op_context(op), &layout);
}

tt_attr *tt_widened_layout(const tt_op *reduce, tt_attr *derived) {
  tt_tile_shape shape = tt_tile_shape_of_type(tt_main_type(reduce));
  uint32_t axis = tt_tile_mask(&shape, (int)tt_triton_reduce_axis(reduce));
  tt_linear_map others = tt_linear_from_mask(tt_low_bits(tt_tile_bits(&shape)) & ~axis);
  tt_layout layout = tt_layout_map(derived->layout, &others, &shape);
  for (int i = 0; i < layout.lane.count; i++)
    if (!layout.lane.bases[i]) {
      layout.lane.bases[i] = axis & -axis;
      axis &= axis - 1;
    }
  tt_linear_map rest = tt_linear_from_mask(axis);
  layout.reg = tt_linear_concat(&rest, &layout.reg);
  return tt_layout_attr(tt_op_context(reduce), &layout);
}

static void replace_basis(tt_linear_map *map, uint32_t old, uint32_t basis) {
  for (int i = 0; i < map->count; i++)
    if (map->bases[i] == old)
      map->bases[i] = basis;
}

tt_attr *tt_fit_layout(const tt_op *op, tt_attr *main) {
  if (op->kind != TT_TRITON_JOIN && op->kind != TT_TRITON_SPLIT && op->kind != TT_TRITON_CAT)
    return main;
  uint32_t bit = half_bit(op);
  tt_layout layout = *main->layout;
  if (!(tt_linear_image_bits(&layout.reg) & bit)) {
    // The threads that held the second half take over what the first register bit did.
    uint32_t traded = layout.reg.count ? layout.reg.bases[0] : 0;
    replace_basis(&layout.lane, bit, traded);
    replace_basis(&layout.warp, bit, traded);
    layout.reg.bases[0] = bit;
    layout.reg.count = TT_MAX(layout.reg.count, 1);
  }
  if (op->kind == TT_TRITON_CAT) {
    // With the second operand in the upper registers, the order of the elements does not depend on the layout.
    layout = tt_layout_without(&layout, bit);
    tt_linear_append(&layout.reg, bit);
  }
  return tt_layout_attr(tt_op_context(op), &layout);
}

void tt_set_encoding(tt_value *value, tt_attr *encoding) {
  value->type = tt_with_encoding(value->type, encoding);
  tt_attr *dense = tt_constant_attr(value);
  if (dense && dense->kind == TT_ATTR_DENSE)
    tt_arith_constant_set_value(value->op, tt_dense_reshaped(dense, value->type));
}

/// The conversion is not folded, since the result's users must keep their types.
void tt_impose_result_layout(tt_value *result, tt_attr *encoding) {
  if (result->type->encoding == encoding)
    return;
  tt_builder b = tt_builder_after(result->op);
  tt_op *back = tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, TT_TTG_CONVERT_LAYOUT),
                                            .groups = {{&result, 1}},
                                            .results = TT_TYPES(result->type)});
  TT_FOR_USES (use, result)
    if (use->op != back)
      tt_set_operand(use->op, use->index, tt_result(back));
  tt_set_encoding(result, encoding);
}

void tt_impose_layout(tt_op *op, tt_attr *main) {
  tt_attr *derived = tt_derived_layout(op, main);
  bool on_results = tt_layout_rule_of(op) == TT_RULE_DERIVES_RESULTS;
  tt_builder b = tt_builder_before(op);
  for (int i = 0; i < op->num_operands; i++)
    if (tt_is_tensor(op->operands[i]->type) && !tt_takes_any_layout(op, i))
      tt_set_operand(op, i, tt_convert_layout(&b, op->operands[i], on_results ? main : derived));
  for (int i = 0; i < op->num_results; i++)
    if (tt_is_tensor(op->results[i]->type))
      tt_impose_result_layout(op->results[i], on_results ? derived : main);
}

static bool all_have_layouts(tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (tt_is_tensor(values.at[i]->type) && !tt_layout_of(values.at[i]->type))
      return false;
  return true;
}

bool tt_has_layouts(const tt_op *function) {
  TT_FOR_NESTED_OPS (op, function)
    if (!all_have_layouts(tt_operands(op)) || !all_have_layouts(tt_results(op)))
      return false;
  return !tt_is_launch_function(function);
}

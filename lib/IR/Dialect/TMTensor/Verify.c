// The operands of torch-mlir's ops fit each other and their bodies.

#include "../Checks.h"

static bool check_operands(const tt_op *op, int least_inputs, int most_inputs, int num_inits) {
  for (int i = 0; i < op->num_operands; i++)
    if (!tt_is_tensor_or_memref(op->operands[i]->type))
      return tt_op_error(op, "%s takes tensors or memrefs, not %s", op->info->name,
                         tt_type_text(op->operands[i]->type));
  return tt_check_range(op, "number of inputs", tt_operand_group(op, 0).count, least_inputs, most_inputs) &&
         tt_check_count(op, "inits", tt_operand_group(op, 1).count, num_inits) &&
         tt_check_tied_results(op, tt_operand_group(op, 1));
}

static bool check_combiner(const tt_op *op, tt_type *element) {
  return tt_check_region(op, 0,
                         (tt_region_rule){TT_TYPES(element, element), TT_TM_TENSOR_YIELD, TT_TYPES(element), false});
}

bool tt_tm_tensor_scan_verify(tt_op *op) {
  if (!check_operands(op, 1, 1, 2))
    return false;
  tt_type *input = op->operands[0]->type;
  int64_t dimension = tt_tm_tensor_scan_dimension(op), shape[TT_MAX_DIMS];
  if (!tt_check_range(op, "dimension", dimension, 0, input->rank - 1))
    return false;
  for (int d = 0; d < input->rank - 1; d++)
    shape[d] = input->shape[d + (d >= dimension)];
  return tt_check_compatible(op, input, op->operands[1]->type) &&
         tt_check_compatible(op, op->operands[2]->type, tt_with_shape(input, input->rank - 1, shape)) &&
         check_combiner(op, input->element);
}

bool tt_tm_tensor_scatter_verify(tt_op *op) {
  if (!check_operands(op, 2, 2, 1))
    return false;
  tt_type *updates = op->operands[0]->type, *indices = op->operands[1]->type, *init = op->operands[2]->type;
  if (indices->rank != 2 || !tt_is_scalar_integer(indices->element) || indices->shape[1] == TT_DYNAMIC)
    return tt_op_error(op, "the indices of %s are rows of a known number of integers", op->info->name);
  tt_ints map = tt_tm_tensor_scatter_dimension_map(op);
  uint32_t mapped;
  return tt_check_range(op, "number of indices in a row", indices->shape[1], 0, init->rank) &&
         tt_check_range(op, "rank of the updates", updates->rank, 1, init->rank + 1) &&
         (!map.at || tt_check_count(op, "mapped dimensions", map.count, (int)indices->shape[1])) &&
         tt_check_dimensions(op, map, init->rank, &mapped) && tt_check_element(op, updates, init) &&
         check_combiner(op, init->element);
}

bool tt_tm_tensor_sort_verify(tt_op *op) {
  if (!check_operands(op, 0, 0, TT_MAX(op->num_operands, 1)))
    return false;
  tt_type *first = op->operands[0]->type, **pairs = TT_NEW_ARRAY(&op->module->arena, tt_type *, 2 * op->num_operands);
  for (int i = 0; i < 2 * op->num_operands; i++) {
    tt_type *type = op->operands[i / 2]->type;
    pairs[i] = type->element;
    if (!tt_check_compatible(op, type, tt_with_element(first, type->element)))
      return false;
  }
  return tt_check_range(op, "dimension", tt_tm_tensor_sort_dimension(op), 0, first->rank - 1) &&
         tt_check_region(
             op, 0,
             (tt_region_rule){{pairs, 2 * op->num_operands}, TT_TM_TENSOR_YIELD, TT_TYPES(tt_i1(first->ctx)), false});
}

bool tt_tm_tensor_attention_verify(tt_op *op) {
  if (!check_operands(op, 3, 4, 1) || !tt_check_range(op, "rank", op->operands[0]->type->rank, 2, TT_MAX_DIMS - 2))
    return false;
  // After the batches, the loops are queries, keys, depth, and the depth of a value.
  static const int64_t last[][2] = {{0, 2}, {1, 2}, {1, 3}, {0, 1}, {0, 3}};
  tt_context *ctx = tt_op_context(op);
  int batches = op->operands[0]->type->rank - 2;
  tt_attr *maps[TT_COUNT(last)];
  for (int i = 0; i < op->num_operands; i++) {
    int64_t dims[TT_MAX_DIMS];
    for (int d = 0; d < batches + 2; d++)
      dims[d] = d < batches ? d : batches + last[i == op->num_operands - 1 ? 4 : i][d - batches];
    maps[i] = tt_projection_map(ctx, batches + 4, (tt_ints){dims, batches + 2});
  }
  return tt_check_indexing(op, tt_list_attr(ctx, TT_ATTR_ARRAY, op->num_operands, maps), batches + 4, tt_operands(op));
}

bool tt_tm_tensor_topk_verify(tt_op *op) {
  if (!check_operands(op, 1, 2, 2))
    return false;
  tt_values inputs = tt_tm_tensor_topk_inputs(op), inits = tt_tm_tensor_topk_inits(op);
  tt_type *values = inputs.at[0]->type, *best = inits.at[0]->type, *index = inits.at[1]->type->element;
  int64_t dimension = tt_tm_tensor_topk_dimension(op), shape[TT_MAX_DIMS];
  if (!tt_check_range(op, "dimension", dimension, 0, values->rank - 1))
    return false;
  if (!tt_is_scalar_integer(index) || op->num_results == 1)
    return tt_op_error(op, "the inits of %s are of one kind, and the second holds integers", op->info->name);
  for (int d = 0; d < values->rank; d++)
    shape[d] = d == dimension ? TT_DYNAMIC : values->shape[d];
  tt_region_rule rule = {TT_TYPES(values->element, values->element), TT_TM_TENSOR_YIELD, TT_TYPES(tt_i1(index->ctx)),
                         false};
  return tt_check_compatible(op, best, tt_with_shape(values, values->rank, shape)) &&
         tt_check_compatible(op, inits.at[1]->type, tt_with_element(best, index)) &&
         (inputs.count < 2 || tt_check_compatible(op, inputs.at[1]->type, tt_with_element(values, index))) &&
         tt_check_region(op, 0, rule);
}

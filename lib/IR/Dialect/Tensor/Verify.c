// The rules of tensor ops that memrefs do not share.

#include "../Checks.h"

static bool check_element_body(const tt_op *op) {
  tt_type *type = tt_result(op)->type;
  return tt_check_region(
      op, 0,
      (tt_region_rule){tt_index_types(op, type->rank, TT_NO_VALUES), TT_TENSOR_YIELD, TT_TYPES(type->element), false});
}

bool tt_tensor_generate_verify(tt_op *op) { return tt_dynamic_sizes_verify(op) && check_element_body(op); }

bool tt_tensor_pad_verify(tt_op *op) {
  tt_type *source = tt_tensor_pad_source(op)->type;
  tt_ints low = tt_tensor_pad_static_low(op), high = tt_tensor_pad_static_high(op);
  if (!tt_check_count(op, "low paddings", low.count, source->rank) ||
      !tt_check_count(op, "high paddings", high.count, source->rank))
    return false;
  int64_t shape[TT_MAX_DIMS];
  for (int i = 0; i < source->rank; i++)
    shape[i] = tt_size_sum(source->shape[i], tt_size_sum(low.at[i], high.at[i]));
  return tt_check_compatible(op, tt_result(op)->type, tt_with_shape(source, source->rank, shape)) &&
         check_element_body(op);
}

bool tt_tensor_bitcast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  return tt_check_conversion(op,
                             tt_is_number_like(from) && tt_is_number_like(to) &&
                                 tt_element_bits(from) == tt_element_bits(to) && tt_compatible_shapes(from, to),
                             "both hold numbers of one width, in one shape");
}

bool tt_tensor_concat_verify(tt_op *op) {
  tt_type *result = tt_result(op)->type;
  int64_t dim = tt_tensor_concat_dim(op), total = 0;
  if (!tt_check_range(op, "dimension", dim, 0, result->rank - 1) ||
      !tt_check_range(op, "number of inputs", op->num_operands, 1, INT32_MAX))
    return false;
  int64_t shape[TT_MAX_DIMS];
  for (int d = 0; d < result->rank; d++)
    shape[d] = d == dim ? TT_DYNAMIC : result->shape[d];
  for (int i = 0; i < op->num_operands; i++) {
    if (!tt_check_compatible(op, op->operands[i]->type, tt_with_shape(result, result->rank, shape)))
      return false;
    total = tt_size_sum(total, op->operands[i]->type->shape[dim]);
  }
  shape[dim] = total;
  return tt_check_compatible(op, result, tt_with_shape(result, result->rank, shape));
}

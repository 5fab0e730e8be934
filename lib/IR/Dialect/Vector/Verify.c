// Positions lie within their vectors, and casts keep the bits.

#include "../Checks.h"

bool tt_vector_broadcast_verify(tt_op *op) {
  return tt_check_conversion(op, op->operands[0]->type == tt_result(op)->type->element,
                             "the operand must be one element");
}

bool tt_vector_extract_verify(tt_op *op) {
  tt_ints position = tt_vector_extract_static_position(op);
  return tt_check_count(op, "positions", position.count, 1) &&
         tt_check_range(op, "position", position.at[0], 0, op->operands[0]->type->num_elements - 1);
}

bool tt_vector_shuffle_verify(tt_op *op) {
  tt_type *v1 = tt_vector_shuffle_v1(op)->type, *v2 = tt_vector_shuffle_v2(op)->type;
  tt_ints mask = tt_vector_shuffle_mask(op);
  for (int i = 0; i < mask.count; i++)
    if (!tt_check_range(op, "position", mask.at[i], 0, v1->num_elements + v2->num_elements - 1))
      return false;
  return tt_check_conversion(
      op, v1->element == v2->element && tt_result(op)->type == tt_vector_type(mask.count, v1->element),
      "all have one type of element, and the result has one for each position");
}

bool tt_vector_bitcast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  return tt_check_conversion(op,
                             tt_is_number_like(from) && tt_is_number_like(to) &&
                                 from->num_elements * tt_element_bits(from) == to->num_elements * tt_element_bits(to),
                             "both are numbers, with as many bits in all");
}

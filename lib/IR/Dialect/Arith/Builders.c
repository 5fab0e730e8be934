// Constants and casts.

#include "tt/IR/Dialect/Arith.h"

tt_value *tt_arith_constant(tt_builder *b, tt_attr *value) {
  tt_op_state state = {
      .info = tt_op_info_of(b->ctx, TT_ARITH_CONSTANT), .results = TT_TYPES(value->type), .props = {value}};
  return tt_result(tt_build(b, &state));
}

tt_value *tt_constant_bits(tt_builder *b, tt_type *type, uint64_t bits) {
  bits = tt_truncate_bits(bits, tt_element_bits(type));
  return tt_arith_constant(b, tt_is_shaped(type) ? tt_dense_attr(type, 1, &bits) : tt_number_attr(type, bits));
}

tt_value *tt_constant_float(tt_builder *b, tt_type *type, double value) {
  tt_number_format format = tt_element_type(type)->scalar.format;
  return tt_constant_bits(b, type, tt_float_from_double(format, value, TT_ROUND_TO_NEAREST_EVEN));
}

tt_value *tt_cast_int(tt_builder *b, tt_value *value, tt_type *element) {
  tt_type *from = tt_element_type(value->type), *type = tt_with_element(value->type, element);
  if (from == element)
    return value;
  if (from->kind == TT_TYPE_INDEX || element->kind == TT_TYPE_INDEX)
    return tt_arith_index_cast(b, type, value);
  return from->scalar.width < element->scalar.width ? tt_arith_extsi(b, type, value) : tt_arith_trunci(b, type, value);
}

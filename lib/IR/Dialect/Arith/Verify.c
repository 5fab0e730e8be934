// The rules of constants and casts.

#include "../Checks.h"

bool tt_arith_constant_verify(tt_op *op) {
  tt_attr *value = tt_arith_constant_value(op);
  return ((value->kind == TT_ATTR_NUMBER || value->kind == TT_ATTR_DENSE) && value->type == tt_result(op)->type) ||
         tt_op_error(op, "the value of arith.constant must have its type, %s", tt_type_text(tt_result(op)->type));
}

bool tt_arith_cast_verify(tt_op *op) {
  tt_type *from = tt_element_type(op->operands[0]->type), *to = tt_element_type(tt_result(op)->type);
  int indices = (from->kind == TT_TYPE_INDEX) + (to->kind == TT_TYPE_INDEX),
      gain = to->scalar.width - from->scalar.width;
  if (!tt_same_shape_verify(op))
    return false;
  if (op->kind == TT_ARITH_INDEX_CAST || op->kind == TT_ARITH_INDEX_CASTUI)
    return tt_check_conversion(op, indices == 1, "just one of them must be an index");
  if (indices)
    return tt_check_conversion(op, false, "an index takes arith.index_cast");
  switch (op->kind) {
  case TT_ARITH_EXTSI:
  case TT_ARITH_EXTUI:
  case TT_ARITH_EXTF: return tt_check_conversion(op, gain > 0, "the result must be wider");
  case TT_ARITH_TRUNCI:
  case TT_ARITH_TRUNCF: return tt_check_conversion(op, gain < 0, "the result must be narrower");
  case TT_ARITH_BITCAST: return tt_check_conversion(op, !gain, "the widths must be equal");
  default: return true;
  }
}

#include "../Checks.h"

bool tt_index_cast_verify(tt_op *op) {
  tt_type *from = tt_element_type(op->operands[0]->type), *to = tt_element_type(tt_result(op)->type);
  return tt_same_shape_verify(op) &&
         tt_check_conversion(op, (from->kind == TT_TYPE_INDEX) != (to->kind == TT_TYPE_INDEX),
                             "just one of them must be an index");
}

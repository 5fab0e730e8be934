#include "../Checks.h"

bool tt_complex_constant_verify(tt_op *op) {
  tt_attr *parts = tt_complex_constant_value(op);
  tt_type *part = tt_result(op)->type->element;
  bool ok = parts->count == 2;
  for (int i = 0; ok && i < 2; i++)
    ok = parts->items[i]->kind == TT_ATTR_NUMBER && parts->items[i]->type == part;
  return ok || tt_op_error(op, "the value of %s must list two numbers of type %s", op->info->name, tt_type_text(part));
}

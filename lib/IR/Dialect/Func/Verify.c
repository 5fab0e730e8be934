// A call fits its callee.

#include "../Checks.h"

static bool check_call(const tt_op *op, tt_values args, tt_type *signature) {
  return tt_check_types(op, "arguments", args, signature->inputs) &&
         tt_check_types(op, "results", tt_results(op), signature->results);
}

bool tt_func_call_verify(tt_op *op) {
  const tt_op *callee = tt_check_symbol(op, tt_func_call_callee(op), TT_FUNC_FUNC);
  return callee && check_call(op, tt_operands(op), tt_function_signature(callee));
}

bool tt_func_constant_verify(tt_op *op) {
  const tt_op *function = tt_check_symbol(op, tt_func_constant_value(op), TT_FUNC_FUNC);
  return function && tt_check_type(op, "result", tt_result(op)->type, tt_function_signature(function));
}

bool tt_func_call_indirect_verify(tt_op *op) {
  tt_type *type = tt_func_call_indirect_callee(op)->type;
  return type->kind == TT_TYPE_FUNCTION
             ? check_call(op, tt_func_call_indirect_args(op), type)
             : tt_op_error(op, "%s calls a function, not %s", op->info->name, tt_type_text(type));
}

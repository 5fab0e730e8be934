// An indirect call spells only its callee's type.

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/Func.h"

void tt_func_call_indirect_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, "(");
  state->groups[1] = tt_parse_operands(p);
  tt_expect(p, ")");
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *signature = tt_parse_function_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(signature));
  tt_resolve(p, state->groups[1], signature->inputs);
  state->results = signature->results;
}

void tt_func_call_indirect_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, tt_func_call_indirect_callee(op));
  tt_put(p, "(");
  tt_put_values(p, tt_func_call_indirect_args(op));
  tt_put(p, ")");
  tt_put_attr_dict(p, op, NULL, "");
  tt_put(p, " : ");
  tt_put_type(p, tt_func_call_indirect_callee(op)->type);
}

// The syntax of constants and selects.

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/Arith.h"

void tt_arith_constant_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_attr_dict(p, state, NULL);
  const char *at = tt_parser_position(p);
  tt_attr *value = tt_parse_attr(p);
  if (value->kind != TT_ATTR_NUMBER && value->kind != TT_ATTR_DENSE)
    tt_parse_error(p, at, "a constant is a number or dense<...>, with its type");
  tt_state_set_attr(p, state, "value", value);
  TT_APPEND(p, state->results, tt_type *, value->type);
}

void tt_arith_constant_print(tt_printer *p, tt_op *op) {
  tt_put_attr_dict(p, op, NULL, "value");
  tt_put(p, " ");
  tt_put_attr(p, tt_arith_constant_value(op));
}

void tt_arith_select_parse(tt_parser *p, tt_op_state *state) {
  for (int i = 0; i < 3; i++) {
    if (i)
      tt_expect(p, ",");
    state->groups[i] = tt_parse_operand(p);
  }
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *condition = tt_i1(tt_parser_context(p)), *type = tt_parse_type(p);
  if (tt_accept(p, ",")) {
    condition = type;
    type = tt_parse_type(p);
  }
  for (int i = 0; i < 3; i++)
    tt_resolve(p, state->groups[i], TT_TYPES(i ? type : condition));
  TT_APPEND(p, state->results, tt_type *, type);
}

void tt_arith_select_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put_attr_dict(p, op, NULL, "");
  tt_put(p, " : ");
  tt_type *condition = tt_arith_select_condition(op)->type;
  if (tt_is_shaped(condition)) {
    tt_put_type(p, condition);
    tt_put(p, ", ");
  }
  tt_put_type(p, tt_result(op)->type);
}

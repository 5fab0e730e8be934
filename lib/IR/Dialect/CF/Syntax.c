// cf.switch %flag : i32, [default: ^bb1(%x : f32), 7: ^bb2]

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/CF.h"

/// Appends the destination's operands to `group`, and returns their number.
static int parse_destination(tt_parser *p, tt_op_state *state, tt_values *group) {
  tt_expect(p, ":");
  tt_parse_successor(p, state);
  if (!tt_accept(p, "("))
    return 0;
  tt_values operands = tt_parse_operands(p);
  tt_expect(p, ":");
  tt_resolve(p, operands, tt_parse_types(p));
  tt_expect(p, ")");
  for (int i = 0; i < operands.count; i++)
    TT_APPEND(p, *group, tt_value *, operands.at[i]);
  return operands.count;
}

void tt_cf_switch_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, ":");
  const char *at = tt_parser_position(p);
  tt_type *type = tt_parse_type(p);
  if (!tt_is_scalar_integer(type))
    tt_parse_error(p, at, "cf.switch chooses by an integer");
  tt_resolve(p, state->groups[0], TT_TYPES(type));
  tt_expect(p, ",");
  tt_expect(p, "[");
  tt_expect(p, "default");
  parse_destination(p, state, &state->groups[1]);

  struct {
    uint64_t *at;
    int count;
  } cases = {0};
  tt_ints segments = {0};
  while (tt_accept(p, ",") && *tt_parser_position(p) != ']') {
    TT_APPEND(p, cases, uint64_t, tt_parse_number_bits(p, type));
    TT_APPEND(p, segments, int64_t, parse_destination(p, state, &state->groups[2]));
  }
  tt_expect(p, "]");
  if (cases.count)
    tt_state_set_attr(p, state, "case_values", tt_dense_attr(tt_vector_type(cases.count, type), cases.count, cases.at));
  tt_state_set_attr(p, state, "case_operand_segments", tt_int_array_attr(tt_i32(type->ctx), segments));
  tt_parse_attr_dict(p, state, NULL);
}

static void print_destination(tt_printer *p, const tt_block *block, tt_values operands) {
  tt_put(p, ": ");
  tt_put_successor(p, block);
  if (!operands.count)
    return;
  tt_put(p, "(");
  tt_put_values(p, operands);
  tt_put(p, " : ");
  tt_put_value_types(p, operands);
  tt_put(p, ")");
}

void tt_cf_switch_print(tt_printer *p, tt_op *op) {
  tt_value *flag = tt_cf_switch_flag(op);
  tt_put(p, " ");
  tt_put_value(p, flag);
  tt_put(p, " : ");
  tt_put_type(p, flag->type);
  tt_put(p, ", [");
  tt_put_newline(p);
  tt_put(p, "  default");
  print_destination(p, op->successors[0], tt_cf_switch_default_args(op));
  tt_attr *cases = tt_cf_switch_case_values(op);
  tt_ints segments = tt_cf_switch_case_operand_segments(op);
  tt_value *const *operands = tt_cf_switch_case_args(op).at;
  for (int i = 0; i < segments.count; operands += segments.at[i++]) {
    tt_put(p, ",");
    tt_put_newline(p);
    tt_put(p, "  ");
    tt_put_int(p, tt_sign_extend(tt_dense_at(cases, i), flag->type->scalar.width));
    print_destination(p, op->successors[i + 1], (tt_values){operands, (int)segments.at[i]});
  }
  tt_put_newline(p);
  tt_put(p, "]");
  tt_put_attr_dict(p, op, NULL, "case_values case_operand_segments");
}

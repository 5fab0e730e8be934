// The syntax of loops and conditions. A yield of nothing is left out.

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/SCF.h"

/// Reads `(%argument = %init, ...)`, and appends the arguments without their types.
static tt_values parse_assignments(tt_parser *p, tt_arguments *arguments) {
  tt_values inits = TT_NO_VALUES;
  tt_expect(p, "(");
  for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ",")) {
    tt_argument argument = {.name = tt_parse_argument_name(p)};
    TT_APPEND(p, *arguments, tt_argument, argument);
    tt_expect(p, "=");
    TT_APPEND(p, inits, tt_value *, tt_parse_operand(p).at[0]);
  }
  tt_expect(p, ")");
  return inits;
}

static void type_assignments(tt_parser *p, tt_values inits, tt_types types, tt_argument *arguments) {
  tt_resolve(p, inits, types);
  for (int i = 0; i < TT_MIN(inits.count, types.count); i++)
    arguments[i].type = types.at[i];
}

static void print_assignments(tt_printer *p, const char *head, tt_value *const *arguments, tt_values inits) {
  for (int i = 0; i < inits.count; i++) {
    tt_put(p, i ? ", " : head);
    tt_put_value(p, arguments[i]);
    tt_put(p, " = ");
    tt_put_value(p, inits.at[i]);
  }
  tt_put(p, inits.count ? ")" : "");
}

static void parse_results(tt_parser *p, tt_op_state *state) {
  if (tt_accept(p, "->"))
    state->results = tt_parse_result_types(p);
}

static void print_results(tt_printer *p, const tt_op *op) {
  if (!op->num_results)
    return;
  tt_put(p, " -> (");
  tt_put_value_types(p, tt_results(op));
  tt_put(p, ")");
}

static void parse_body(tt_parser *p, tt_region *region, tt_arguments arguments) {
  tt_parse_region(p, region, &arguments);
  tt_imply_terminator(p, region, TT_SCF_YIELD);
}

static void print_body(tt_printer *p, const char *head, const tt_region *region) {
  tt_put(p, head);
  tt_put_region(p, region, TT_HIDE_ARGUMENTS | TT_HIDE_TERMINATOR);
}

void tt_scf_for_parse(tt_parser *p, tt_op_state *state) {
  static const char *const separators[] = {"=", "to", "step"};
  tt_context *ctx = tt_parser_context(p);
  if (tt_accept(p, "unsigned"))
    tt_state_set_attr(p, state, "unsignedCmp", tt_unit_attr(ctx));
  tt_arguments arguments = {0};
  tt_argument counter = {.name = tt_parse_argument_name(p)};
  TT_APPEND(p, arguments, tt_argument, counter);
  for (int i = 0; i < TT_SCF_FOR_FIRST_INIT; i++) {
    tt_expect(p, separators[i]);
    state->groups[i] = tt_parse_operand(p);
  }
  if (tt_accept(p, "iter_args")) {
    state->groups[TT_SCF_FOR_FIRST_INIT] = parse_assignments(p, &arguments);
    parse_results(p, state);
    type_assignments(p, state->groups[TT_SCF_FOR_FIRST_INIT], state->results, arguments.at + 1);
  }
  arguments.at[0].type = tt_accept(p, ":") ? tt_parse_type(p) : tt_index_type(ctx);
  for (int i = 0; i < TT_SCF_FOR_FIRST_INIT; i++)
    tt_resolve(p, state->groups[i], TT_TYPES(arguments.at[0].type));
  parse_body(p, tt_add_region(p, state), arguments);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_for_print(tt_printer *p, tt_op *op) {
  tt_value *counter = tt_scf_for_counter(op);
  tt_put(p, tt_scf_for_unsigned_cmp(op) ? " unsigned " : " ");
  tt_put_value(p, counter);
  tt_put(p, " = ");
  tt_put_value(p, tt_scf_for_lower(op));
  tt_put(p, " to ");
  tt_put_value(p, tt_scf_for_upper(op));
  tt_put(p, " step ");
  tt_put_value(p, tt_scf_for_step(op));
  print_assignments(p, " iter_args(", tt_scf_for_carried(op).at, tt_scf_for_inits(op));
  print_results(p, op);
  if (counter->type->kind != TT_TYPE_INDEX) {
    tt_put(p, " : ");
    tt_put_type(p, counter->type);
  }
  print_body(p, " ", &op->regions[0]);
  tt_put_attr_dict(p, op, NULL, "unsignedCmp");
}

void tt_scf_if_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_resolve(p, state->groups[0], TT_TYPES(tt_i1(tt_parser_context(p))));
  parse_results(p, state);
  parse_body(p, tt_add_region(p, state), (tt_arguments){0});
  tt_region *otherwise = tt_add_region(p, state);
  if (tt_accept(p, "else"))
    parse_body(p, otherwise, (tt_arguments){0});
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_if_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, tt_scf_if_condition(op));
  print_results(p, op);
  print_body(p, " ", &op->regions[0]);
  if (tt_scf_if_else(op))
    print_body(p, " else ", &op->regions[1]);
  tt_put_attr_dict(p, op, NULL, "");
}

void tt_scf_while_parse(tt_parser *p, tt_op_state *state) {
  tt_arguments arguments = {0};
  if (*tt_parser_position(p) == '(')
    state->groups[0] = parse_assignments(p, &arguments);
  tt_expect(p, ":");
  tt_type *signature = tt_parse_function_type(p);
  type_assignments(p, state->groups[0], signature->inputs, arguments.at);
  state->results = signature->results;
  tt_parse_region(p, tt_add_region(p, state), &arguments);
  tt_expect(p, "do");
  tt_parse_region(p, tt_add_region(p, state), NULL);
  tt_parse_attr_dict(p, state, "attributes");
}

void tt_scf_while_print(tt_printer *p, tt_op *op) {
  print_assignments(p, " (", tt_scf_while_before(op)->args, tt_operands(op));
  tt_put(p, " : ");
  tt_put_signature(p, op);
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
  tt_put(p, " do ");
  tt_put_region(p, &op->regions[1], 0);
  tt_put_attr_dict(p, op, "attributes", "");
}

void tt_scf_execute_region_parse(tt_parser *p, tt_op_state *state) {
  parse_results(p, state);
  if (tt_accept(p, "no_inline"))
    tt_state_set_attr(p, state, "no_inline", tt_unit_attr(tt_parser_context(p)));
  tt_parse_region(p, tt_add_region(p, state), NULL);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_execute_region_print(tt_printer *p, tt_op *op) {
  print_results(p, op);
  tt_put(p, tt_scf_execute_region_no_inline(op) ? " no_inline " : " ");
  tt_put_region(p, &op->regions[0], 0);
  tt_put_attr_dict(p, op, NULL, "no_inline");
}

void tt_scf_index_switch_parse(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  state->groups[0] = tt_parse_operand(p);
  tt_resolve(p, state->groups[0], TT_TYPES(tt_index_type(ctx)));
  tt_parse_attr_dict(p, state, NULL);
  if (tt_accept(p, "->"))
    state->results = *tt_parser_position(p) == '(' ? tt_parse_result_types(p) : tt_parse_types(p);
  tt_region *otherwise = tt_add_region(p, state);
  tt_ints cases = {0};
  while (tt_accept(p, "case")) {
    TT_APPEND(p, cases, int64_t, tt_parse_int(p));
    parse_body(p, tt_add_region(p, state), (tt_arguments){0});
  }
  tt_state_set_attr(p, state, "cases", tt_int_array_attr(tt_i64(ctx), cases));
  tt_expect(p, "default");
  parse_body(p, otherwise, (tt_arguments){0});
}

void tt_scf_index_switch_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, tt_scf_index_switch_index(op));
  tt_put_attr_dict(p, op, NULL, "cases");
  tt_put(p, op->num_results ? " -> " : "");
  tt_put_value_types(p, tt_results(op));
  tt_ints cases = tt_scf_index_switch_cases(op);
  for (int i = 0; i < cases.count; i++) {
    tt_put_newline(p);
    tt_put(p, "case ");
    tt_put_int(p, cases.at[i]);
    print_body(p, " ", &op->regions[i + 1]);
  }
  tt_put_newline(p);
  print_body(p, "default ", &op->regions[0]);
}

// The syntax of loops and conditions. A yield of nothing is left out.

#include "../LoopSyntax.h"
#include "tt/IR/Dialect/SCF.h"

static void parse_body(tt_parser *p, tt_region *region, tt_arguments arguments) {
  tt_parse_body(p, region, arguments, TT_SCF_YIELD);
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
    state->groups[TT_SCF_FOR_FIRST_INIT] = tt_parse_assignments(p, &arguments);
    tt_parse_results(p, state);
    tt_type_assignments(p, state->groups[TT_SCF_FOR_FIRST_INIT], state->results, arguments.at + 1);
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
  tt_print_assignments(p, " iter_args(", tt_scf_for_carried(op).at, tt_scf_for_inits(op));
  tt_print_results(p, op);
  if (counter->type->kind != TT_TYPE_INDEX) {
    tt_put(p, " : ");
    tt_put_type(p, counter->type);
  }
  tt_print_body(p, " ", &op->regions[0]);
  tt_put_attr_dict(p, op, NULL, "unsignedCmp");
}

void tt_scf_if_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_resolve(p, state->groups[0], TT_TYPES(tt_i1(tt_parser_context(p))));
  tt_parse_results(p, state);
  parse_body(p, tt_add_region(p, state), (tt_arguments){0});
  tt_region *otherwise = tt_add_region(p, state);
  if (tt_accept(p, "else"))
    parse_body(p, otherwise, (tt_arguments){0});
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_if_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, tt_scf_if_condition(op));
  tt_print_results(p, op);
  tt_print_body(p, " ", &op->regions[0]);
  if (tt_scf_if_else(op))
    tt_print_body(p, " else ", &op->regions[1]);
  tt_put_attr_dict(p, op, NULL, "");
}

void tt_scf_while_parse(tt_parser *p, tt_op_state *state) {
  tt_arguments arguments = {0};
  if (*tt_parser_position(p) == '(')
    state->groups[0] = tt_parse_assignments(p, &arguments);
  tt_expect(p, ":");
  tt_type *signature = tt_parse_function_type(p);
  tt_type_assignments(p, state->groups[0], signature->inputs, arguments.at);
  state->results = signature->results;
  tt_parse_region(p, tt_add_region(p, state), &arguments);
  tt_expect(p, "do");
  tt_parse_region(p, tt_add_region(p, state), NULL);
  tt_parse_attr_dict(p, state, "attributes");
}

void tt_scf_while_print(tt_printer *p, tt_op *op) {
  tt_print_assignments(p, " (", tt_scf_while_before(op)->args, tt_operands(op));
  tt_put(p, " : ");
  tt_put_signature(p, op);
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
  tt_put(p, " do ");
  tt_put_region(p, &op->regions[1], 0);
  tt_put_attr_dict(p, op, "attributes", "");
}

void tt_scf_execute_region_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_results(p, state);
  if (tt_accept(p, "no_inline"))
    tt_state_set_attr(p, state, "no_inline", tt_unit_attr(tt_parser_context(p)));
  tt_parse_region(p, tt_add_region(p, state), NULL);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_scf_execute_region_print(tt_printer *p, tt_op *op) {
  tt_print_results(p, op);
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
    tt_print_body(p, " ", &op->regions[i + 1]);
  }
  tt_put_newline(p);
  tt_print_body(p, "default ", &op->regions[0]);
}

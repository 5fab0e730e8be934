// The pieces of syntax that loops and conditions share.

#include "LoopSyntax.h"

tt_values tt_parse_assignments(tt_parser *p, tt_arguments *arguments) {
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

void tt_type_assignments(tt_parser *p, tt_values inits, tt_types types, tt_argument *arguments) {
  tt_resolve(p, inits, types);
  for (int i = 0; i < TT_MIN(inits.count, types.count); i++)
    arguments[i].type = types.at[i];
}

void tt_print_assignments(tt_printer *p, const char *head, tt_value *const *arguments, tt_values inits) {
  for (int i = 0; i < inits.count; i++) {
    tt_put(p, i ? ", " : head);
    tt_put_value(p, arguments[i]);
    tt_put(p, " = ");
    tt_put_value(p, inits.at[i]);
  }
  tt_put(p, inits.count ? ")" : "");
}

void tt_parse_results(tt_parser *p, tt_op_state *state) {
  if (tt_accept(p, "->"))
    state->results = tt_parse_result_types(p);
}

void tt_print_results(tt_printer *p, const tt_op *op) {
  if (!op->num_results)
    return;
  tt_put(p, " -> (");
  tt_put_value_types(p, tt_results(op));
  tt_put(p, ")");
}

void tt_parse_body(tt_parser *p, tt_region *region, tt_arguments arguments, int terminator) {
  tt_parse_region(p, region, &arguments);
  tt_imply_terminator(p, region, terminator);
}

void tt_print_body(tt_printer *p, const char *head, const tt_region *region) {
  tt_put(p, head);
  tt_put_region(p, region, TT_HIDE_ARGUMENTS | TT_HIDE_TERMINATOR);
}

tt_arguments tt_parse_counters(tt_parser *p) {
  tt_arguments counters = {0};
  tt_expect(p, "(");
  for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ",")) {
    tt_argument counter = {.name = tt_parse_argument_name(p), .type = tt_index_type(tt_parser_context(p))};
    TT_APPEND(p, counters, tt_argument, counter);
  }
  tt_expect(p, ")");
  return counters;
}

tt_values tt_parse_index_list(tt_parser *p) {
  tt_expect(p, "(");
  tt_values values = tt_parse_operands(p);
  tt_resolve_indices(p, values);
  tt_expect(p, ")");
  return values;
}

void tt_print_list(tt_printer *p, const char *head, tt_values values) {
  tt_put(p, head);
  tt_put(p, "(");
  tt_put_values(p, values);
  tt_put(p, ")");
}

tt_arguments tt_parse_nest(tt_parser *p, tt_op_state *state) {
  static const char *const separators[] = {"=", "to", "step"};
  tt_arguments counters = tt_parse_counters(p);
  for (int i = 0; i < TT_COUNT(separators); i++) {
    tt_expect(p, separators[i]);
    state->groups[i] = tt_parse_index_list(p);
  }
  return counters;
}

void tt_print_nest(tt_printer *p, const tt_op *op) {
  static const char *const separators[] = {" = ", " to ", " step "};
  tt_print_list(p, " ", (tt_values){op->regions[0].first->args, tt_operand_group(op, 0).count});
  for (int i = 0; i < TT_COUNT(separators); i++)
    tt_print_list(p, separators[i], tt_operand_group(op, i));
}

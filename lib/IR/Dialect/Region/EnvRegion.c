// region.env_region ENVIRONMENT [%args : types] [-> types] {...}

#include "../Checks.h"
#include "tt/IR/Syntax.h"

#include <string.h>

void tt_region_env_region_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_attr_dict(p, state, NULL);
  tt_state_set_attr(p, state, "environment", tt_parse_attr(p));
  if (tt_at_operand(p)) {
    state->groups[0] = tt_parse_operands(p);
    tt_expect(p, ":");
    tt_resolve(p, state->groups[0], tt_parse_types(p));
  }
  if (tt_accept(p, "->"))
    state->results = *tt_parser_position(p) == '(' ? tt_parse_result_types(p) : tt_parse_types(p);
  tt_region *body = tt_add_region(p, state);
  tt_parse_region(p, body, &(tt_arguments){0});
  tt_imply_terminator(p, body, TT_REGION_ENV_REGION_YIELD);
}

void tt_region_env_region_print(tt_printer *p, tt_op *op) {
  tt_put_attr_dict(p, op, NULL, "environment");
  tt_put(p, " ");
  tt_put_attr(p, tt_region_env_region_environment(op));
  if (op->num_operands) {
    tt_put(p, " ");
    tt_put_values(p, tt_operands(op));
    tt_put(p, " : ");
    tt_put_value_types(p, tt_operands(op));
  }
  if (op->num_results) {
    tt_put(p, " -> ");
    tt_put_value_types(p, tt_results(op));
  }
  tt_put(p, " ");
  tt_put_region(p, op->regions, TT_HIDE_TERMINATOR);
}

bool tt_region_env_region_verify(tt_op *op) {
  tt_types yields = tt_types_in(op, tt_results(op));
  return tt_check_region(op, 0, (tt_region_rule){.terminator = TT_REGION_ENV_REGION_YIELD, .yields = yields});
}

bool tt_is_in_gpu_region(const tt_op *op) {
  static const char name[] = "#region.gpu_env";
  do
    op = tt_parent_op(op);
  while (op && op->kind != TT_REGION_ENV_REGION);
  tt_attr *environment = op ? tt_region_env_region_environment(op) : NULL;
  return environment && environment->kind == TT_ATTR_OPAQUE && !strncmp(environment->text, name, sizeof name - 1);
}

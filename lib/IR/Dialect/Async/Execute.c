// The syntax and rules of async ops.

#include "../Checks.h"
#include "../LoopSyntax.h"

/// What an async value holds; any other type itself.
static tt_type *unwrapped(tt_type *type) { return tt_is_async_value(type) ? type->element : type; }

void tt_async_execute_parse(tt_parser *p, tt_op_state *state) {
  tt_arguments arguments = {0};
  tt_parse_async(p, state);
  if (tt_accept(p, "(")) {
    for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ",")) {
      tt_values operand = tt_parse_operand(p);
      tt_expect(p, "as");
      const char *name = tt_parse_argument_name(p);
      tt_expect(p, ":");
      tt_type *type = tt_parse_type(p);
      tt_resolve(p, operand, TT_TYPES(type));
      TT_APPEND(p, state->groups[1], tt_value *, operand.at[0]);
      TT_APPEND(p, arguments, tt_argument, ((tt_argument){.name = name, .type = unwrapped(type)}));
    }
    tt_expect(p, ")");
  }
  TT_APPEND(p, state->results, tt_type *, tt_async_token_type(tt_parser_context(p)));
  tt_types values = tt_accept(p, "->") ? tt_parse_result_types(p) : TT_NO_TYPES;
  for (int i = 0; i < values.count; i++)
    TT_APPEND(p, state->results, tt_type *, values.at[i]);
  tt_parse_attr_dict(p, state, "attributes");
  tt_parse_body(p, tt_add_region(p, state), arguments, TT_ASYNC_YIELD);
}

void tt_async_execute_print(tt_printer *p, tt_op *op) {
  tt_values operands = tt_async_execute_body_operands(op);
  tt_put_async(p, op, false);
  for (int i = 0; i < operands.count; i++) {
    tt_put(p, i ? ", " : " (");
    tt_put_value(p, operands.at[i]);
    tt_put(p, " as ");
    tt_put_value(p, tt_async_execute_body(op)->args[i]);
    tt_put(p, ": ");
    tt_put_type(p, operands.at[i]->type);
  }
  tt_put(p, operands.count ? ")" : "");
  if (op->num_results > 1) {
    tt_put(p, " -> (");
    tt_put_value_types(p, (tt_values){op->results + 1, op->num_results - 1});
    tt_put(p, ")");
  }
  tt_put_attr_dict(p, op, "attributes", "");
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
}

static bool unwrap_all(const tt_op *op, tt_values values, tt_types *types) {
  tt_type **held = TT_NEW_ARRAY(&op->module->arena, tt_type *, values.count);
  for (int i = 0; i < values.count; i++) {
    if (!tt_is_async_value(values.at[i]->type))
      return tt_op_error(op, "%s needs an !async.value, not %s", op->info->name, tt_type_text(values.at[i]->type));
    held[i] = values.at[i]->type->element;
  }
  *types = (tt_types){held, values.count};
  return true;
}

bool tt_async_execute_verify(tt_op *op) {
  tt_region_rule rule = {.terminator = TT_ASYNC_YIELD};
  return unwrap_all(op, tt_async_execute_body_operands(op), &rule.arguments) &&
         unwrap_all(op, (tt_values){op->results + 1, op->num_results - 1}, &rule.yields) &&
         tt_check_region(op, 0, rule);
}

void tt_async_await_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, ":");
  tt_type *type = tt_parse_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(type));
  if (tt_is_async_value(type))
    TT_APPEND(p, state->results, tt_type *, type->element);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_async_await_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put(p, " : ");
  tt_put_value_types(p, tt_operands(op));
  tt_put_attr_dict(p, op, NULL, "");
}

bool tt_async_await_verify(tt_op *op) {
  tt_types results = TT_NO_TYPES;
  return (op->operands[0]->type == tt_async_token_type(tt_op_context(op)) ||
          unwrap_all(op, tt_operands(op), &results)) &&
         tt_check_types(op, "results", tt_results(op), results);
}

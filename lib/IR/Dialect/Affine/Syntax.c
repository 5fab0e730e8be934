// The syntax of affine ops, which apply a map as `#map(%dims)[%symbols]` or spell it in subscripts.

#include "../LoopSyntax.h"
#include "tt/IR/Dialect/Affine.h"

static tt_attr *parse_applied(tt_parser *p, tt_attr_kind kind, tt_values *operands) {
  const char *at = tt_parser_position(p);
  tt_attr *map = tt_parse_attr(p);
  if (map->kind != kind)
    tt_parse_error(p, at, "expected an affine %s", kind == TT_ATTR_AFFINE_MAP ? "map" : "set");
  *operands = tt_parse_index_list(p);
  if (operands->count != map->num_dims)
    tt_parse_error(p, at, "this has %d dimensions, but %d operands in parentheses", map->num_dims, operands->count);
  if (tt_accept(p, "[")) {
    tt_values symbols = tt_parse_operands(p);
    tt_resolve_indices(p, symbols);
    for (int i = 0; i < symbols.count; i++)
      TT_APPEND(p, *operands, tt_value *, symbols.at[i]);
    tt_expect(p, "]");
  }
  return map;
}

static void print_applied(tt_printer *p, tt_attr *map, tt_values operands) {
  tt_put_attr(p, map);
  tt_print_list(p, "", (tt_values){operands.at, map->num_dims});
  if (map->num_symbols) {
    tt_put(p, "[");
    tt_put_values(p, (tt_values){operands.at + map->num_dims, map->num_symbols});
    tt_put(p, "]");
  }
}

void tt_affine_applied_parse(tt_parser *p, tt_op_state *state) {
  state->props[0] = parse_applied(p, TT_ATTR_AFFINE_MAP, &state->groups[0]);
  tt_parse_attr_dict(p, state, NULL);
  TT_APPEND(p, state->results, tt_type *, tt_index_type(tt_parser_context(p)));
}

void tt_affine_applied_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  print_applied(p, op->props[0], tt_operands(op));
  tt_put_attr_dict(p, op, NULL, "map");
}

static bool moves_vector(int kind) { return kind == TT_AFFINE_VECTOR_LOAD || kind == TT_AFFINE_VECTOR_STORE; }

void tt_affine_access_parse(tt_parser *p, tt_op_state *state) {
  bool stores = !state->info->num_result_groups;
  if (stores) {
    state->groups[0] = tt_parse_operand(p);
    tt_expect(p, ",");
  }
  state->groups[stores] = tt_parse_operand(p);
  state->props[0] = tt_parse_subscripts(p, &state->groups[stores + 1]);
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *type = tt_parse_type(p);
  tt_resolve(p, state->groups[stores], TT_TYPES(type));
  type = tt_element_type(type);
  if (moves_vector(state->info->kind)) {
    tt_expect(p, ",");
    type = tt_parse_type(p);
  }
  if (stores)
    tt_resolve(p, state->groups[0], TT_TYPES(type));
  else
    TT_APPEND(p, state->results, tt_type *, type);
}

void tt_affine_access_print(tt_printer *p, tt_op *op) {
  bool stores = !op->num_results;
  tt_put(p, " ");
  tt_put_values(p, (tt_values){op->operands, 1 + stores});
  tt_put_subscripts(p, op->props[0], tt_operand_group(op, 1 + stores));
  tt_put_attr_dict(p, op, NULL, "map");
  tt_put(p, " : ");
  tt_put_type(p, op->operands[stores]->type);
  if (moves_vector(op->kind)) {
    tt_put(p, ", ");
    tt_put_type(p, (stores ? op->operands[0] : tt_result(op))->type);
  }
}

/// A number, a value, or an applied map, which follows `word` if it has several results.
static tt_attr *parse_bound(tt_parser *p, const char *word, tt_values *operands) {
  tt_context *ctx = tt_parser_context(p);
  tt_accept(p, word);
  char first = *tt_parser_position(p);
  if (first == '#' || first == 'a')
    return parse_applied(p, TT_ATTR_AFFINE_MAP, operands);
  if (first == '%') {
    *operands = tt_parse_operand(p);
    tt_resolve_indices(p, *operands);
  }
  tt_expr *e = first == '%' ? tt_expr_symbol(ctx, 0) : tt_expr_constant(ctx, tt_parse_int(p));
  return tt_affine_map(ctx, 0, first == '%', 1, &e);
}

static void print_bound(tt_printer *p, const char *word, tt_attr *map, tt_values operands) {
  if (map->count == 1 && !operands.count && map->exprs[0]->kind == TT_EXPR_CONSTANT) {
    tt_put_int(p, map->exprs[0]->value);
  } else if (map->count == 1 && operands.count == 1 && map->exprs[0]->kind == TT_EXPR_SYMBOL) {
    tt_put_values(p, operands);
  } else {
    tt_put(p, map->count > 1 ? word : "");
    print_applied(p, map, operands);
  }
}

void tt_affine_for_parse(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  tt_arguments arguments = {0};
  tt_argument counter = {.name = tt_parse_argument_name(p), .type = tt_index_type(ctx)};
  TT_APPEND(p, arguments, tt_argument, counter);
  tt_expect(p, "=");
  state->props[0] = parse_bound(p, "max", &state->groups[0]);
  tt_expect(p, "to");
  state->props[1] = parse_bound(p, "min", &state->groups[1]);
  state->props[2] = tt_i64_attr(ctx, tt_accept(p, "step") ? tt_parse_int(p) : 1);
  if (tt_accept(p, "iter_args")) {
    state->groups[2] = tt_parse_assignments(p, &arguments);
    tt_parse_results(p, state);
    tt_type_assignments(p, state->groups[2], state->results, arguments.at + 1);
  }
  tt_parse_body(p, tt_add_region(p, state), arguments, TT_AFFINE_YIELD);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_affine_for_print(tt_printer *p, tt_op *op) {
  const tt_block *body = tt_affine_for_body(op);
  tt_put(p, " ");
  tt_put_value(p, body->args[0]);
  tt_put(p, " = ");
  print_bound(p, "max ", tt_affine_for_lower_bound_map(op), tt_affine_for_lower_bound_operands(op));
  tt_put(p, " to ");
  print_bound(p, "min ", tt_affine_for_upper_bound_map(op), tt_affine_for_upper_bound_operands(op));
  if (tt_affine_for_step(op) != 1) {
    tt_put(p, " step ");
    tt_put_int(p, tt_affine_for_step(op));
  }
  tt_print_assignments(p, " iter_args(", body->args + 1, tt_affine_for_inits(op));
  tt_print_results(p, op);
  tt_print_body(p, " ", &op->regions[0]);
  tt_put_attr_dict(p, op, NULL, "lowerBoundMap upperBoundMap step");
}

void tt_affine_if_parse(tt_parser *p, tt_op_state *state) {
  state->props[0] = parse_applied(p, TT_ATTR_AFFINE_SET, &state->groups[0]);
  tt_parse_results(p, state);
  tt_parse_body(p, tt_add_region(p, state), (tt_arguments){0}, TT_AFFINE_YIELD);
  tt_region *otherwise = tt_add_region(p, state);
  if (tt_accept(p, "else"))
    tt_parse_body(p, otherwise, (tt_arguments){0}, TT_AFFINE_YIELD);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_affine_if_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  print_applied(p, tt_affine_if_condition(op), tt_operands(op));
  tt_print_results(p, op);
  tt_print_body(p, " ", &op->regions[0]);
  if (tt_affine_if_else(op))
    tt_print_body(p, " else ", &op->regions[1]);
  tt_put_attr_dict(p, op, NULL, "condition");
}

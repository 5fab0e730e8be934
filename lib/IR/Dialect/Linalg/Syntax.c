// The syntax of structured ops, all of which have `ins(...) outs(...)` in the middle, and of linalg.tiled_loop.

#include "../LoopSyntax.h"
#include "Named.h"

#include <string.h>

/// These have results without spelling them, and their one list after the operands.
static bool is_short(int kind) {
  return kind == TT_LINALG_MAP || kind == TT_LINALG_REDUCE || kind == TT_LINALG_BROADCAST ||
         kind == TT_LINALG_TRANSPOSE;
}

static void add_tied_results(tt_parser *p, tt_op_state *state, tt_values inits) {
  for (int i = 0; i < inits.count && !tt_parser_failed(p); i++)
    if (tt_is_tensor(inits.at[i]->type))
      TT_APPEND(p, state->results, tt_type *, inits.at[i]->type);
}

static tt_values parse_group(tt_parser *p, const char *keyword) {
  if (!tt_accept(p, keyword))
    return TT_NO_VALUES;
  tt_expect(p, "(");
  tt_values values = tt_parse_operands(p);
  if (values.count) {
    tt_expect(p, ":");
    tt_resolve(p, values, tt_parse_types(p));
  }
  tt_expect(p, ")");
  return values;
}

void tt_parse_structured_operands(tt_parser *p, tt_op_state *state) {
  tt_parse_attr_dict(p, state, NULL);
  state->groups[0] = parse_group(p, "ins");
  state->groups[1] = parse_group(p, "outs");
}

static void print_group(tt_printer *p, const char *head, tt_values values) {
  if (!values.count)
    return;
  tt_put(p, head);
  tt_put_values(p, values);
  tt_put(p, " : ");
  tt_put_value_types(p, values);
  tt_put(p, ")");
}

static void print_operands(tt_printer *p, const tt_op *op) {
  print_group(p, " ins(", tt_operand_group(op, 0));
  print_group(p, " outs(", tt_operand_group(op, 1));
}

static void print_results(tt_printer *p, const tt_op *op) {
  if (op->num_results != 1) {
    tt_print_results(p, op);
    return;
  }
  tt_put(p, " -> ");
  tt_put_type(p, tt_result(op)->type);
}

// linalg.generic

static void parse_generic(tt_parser *p, tt_op_state *state) {
  tt_parse_aliased_dict(p, state);
  tt_parse_structured_operands(p, state);
  if (tt_accept(p, "attrs")) {
    tt_expect(p, "=");
    tt_parse_attr_dict(p, state, NULL);
  }
  tt_parse_region(p, tt_add_region(p, state), NULL);
  tt_parse_results(p, state);
}

static void print_generic(tt_printer *p, const tt_op *op) {
  for (int i = 0; i < op->info->num_props; i++)
    if (op->props[i]) {
      tt_put(p, i ? ", " : " {");
      tt_put_prop(p, op, i);
    }
  tt_put(p, "}");
  print_operands(p, op);
  if (op->attrs) {
    tt_put(p, " attrs = ");
    tt_put_attr(p, op->attrs);
  }
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], 0);
  print_results(p, op);
}

// Named ops

void tt_imply_structured_body(tt_parser *p, tt_op_state *state) {
  tt_op_info *info = state->info;
  const char *at = tt_parser_op_start(p);
  const tt_enum_info *kinds = info->kind == TT_LINALG_ELEMENTWISE ? info->props[0].enumeration : NULL;
  if (kinds && (uint64_t)tt_attr_int_or(state->props[0], -1) >= (uint64_t)kinds->count)
    tt_parse_error(p, at, "%s needs a kind, such as kind = #linalg.elementwise_kind<add>", info->name);
  if (tt_parser_failed(p))
    return;
  int inputs = tt_named_num_operands(info, state->props) - 1;
  if (state->groups[0].count != inputs || state->groups[1].count != 1) {
    tt_parse_error(p, at, "%s takes %d in ins(...), and 1 in outs(...)", info->name, inputs);
    return;
  }
  tt_block *body = tt_add_structured_body(tt_add_region(p, state), state->groups[0], state->groups[1]);
  if (!tt_build_implied_body(tt_implied_builder(p, body), info, state->props))
    tt_parse_error(p, at, "%s cannot work on the types of these elements", info->name);
}

/// `{ arith.addf }` stands for a body of that op on the inputs; a reduction gives it the init first.
static void build_payload(tt_parser *p, tt_op_state *state, tt_op_state *payload) {
  tt_block *body = tt_add_structured_body(tt_add_region(p, state), state->groups[0], state->groups[1]);
  bool reduces = state->info->kind == TT_LINALG_REDUCE;
  int count = body->num_args - !reduces;
  if (state->groups[1].count != 1 || count != payload->info->num_operand_groups || payload->info->num_regions) {
    tt_parse_error(p, tt_parser_op_start(p), "%s does not fit the operands of this %s", payload->info->name,
                   state->info->name);
    return;
  }
  for (int i = 0; i < count; i++)
    payload->groups[i] = (tt_values){&body->args[reduces ? (i + count - 1) % count : i], 1};
  payload->results = (tt_types){&body->args[body->num_args - 1]->type, 1};
  tt_builder b = tt_implied_builder(p, body);
  tt_linalg_yield(&b, tt_results(tt_build(&b, payload)));
}

static void parse_short(tt_parser *p, tt_op_state *state) {
  tt_op_state payload = {0};
  bool implied = tt_has_implied_body(state->info->kind);
  if (!implied && tt_accept(p, "{") && (payload.info = tt_parse_op_info(p))) {
    tt_parse_attr_dict(p, &payload, NULL);
    tt_expect(p, "}");
  }
  tt_parse_structured_operands(p, state);
  add_tied_results(p, state, state->groups[1]);
  if (state->info->num_props) {
    tt_expect(p, state->info->props[0].name);
    tt_expect(p, "=");
    state->props[0] = tt_int_array_attr(tt_i64(tt_parser_context(p)), tt_parse_ints(p));
  }
  tt_parse_attr_dict(p, state, NULL);
  if (implied) {
    tt_imply_structured_body(p, state);
  } else if (!payload.info) {
    tt_arguments arguments = tt_parse_typed_arguments(p);
    tt_parse_region(p, tt_add_region(p, state), &arguments);
  } else if (!tt_parser_failed(p)) {
    build_payload(p, state, &payload);
  }
}

static void print_short(tt_printer *p, const tt_op *op) {
  const char *list = op->info->num_props ? op->info->props[0].name : "";
  print_operands(p, op);
  if (*list) {
    tt_put(p, " ");
    tt_put(p, list);
    tt_put(p, " = [");
    tt_put_ints(p, tt_attr_ints(op->props[0]));
    tt_put(p, "]");
  }
  tt_put_attr_dict(p, op, NULL, list);
  if (tt_has_implied_body(op->kind))
    return;
  tt_put(p, " (");
  tt_put_typed_arguments(p, tt_block_args(op->regions[0].first));
  tt_put(p, ") ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
}

static bool stands_alone(const tt_prop_info *prop) {
  return !strcmp(prop->name, "kind") || !strcmp(prop->name, "indexing_maps");
}

static void parse_named(tt_parser *p, tt_op_state *state) {
  for (int i = 0; i < state->info->num_props; i++)
    if (stands_alone(&state->info->props[i]) && tt_accept(p, state->info->props[i].name)) {
      tt_expect(p, "=");
      tt_state_set_attr(p, state, state->info->props[i].name, tt_parse_attr(p));
    }
  if (tt_accept(p, "<")) {
    tt_parse_attr_dict(p, state, NULL);
    tt_expect(p, ">");
  }
  tt_parse_structured_operands(p, state);
  tt_parse_attr_dict(p, state, NULL);
  tt_parse_results(p, state);
  tt_imply_structured_body(p, state);
}

static void print_named(tt_printer *p, const tt_op *op) {
  for (int i = 0; i < op->info->num_props; i++)
    if (op->props[i] && stands_alone(&op->info->props[i])) {
      tt_put(p, " ");
      tt_put_prop(p, op, i);
    }
  tt_put_attr_dict(p, op, NULL, "kind indexing_maps");
  print_operands(p, op);
  print_results(p, op);
}

void tt_structured_parse(tt_parser *p, tt_op_state *state) {
  int kind = state->info->kind;
  (kind == TT_LINALG_GENERIC ? parse_generic : is_short(kind) ? parse_short : parse_named)(p, state);
}

void tt_structured_print(tt_printer *p, tt_op *op) {
  (op->kind == TT_LINALG_GENERIC ? print_generic : is_short(op->kind) ? print_short : print_named)(p, op);
}

// linalg.tiled_loop

/// `keyword (%argument = %operand: type, ...)`.
static tt_values parse_bindings(tt_parser *p, const char *keyword, tt_arguments *arguments) {
  tt_values operands = TT_NO_VALUES;
  if (!tt_accept(p, keyword))
    return operands;
  tt_expect(p, "(");
  for (bool more = *tt_parser_position(p) != ')'; more; more = tt_accept(p, ",")) {
    tt_argument argument = {.name = tt_parse_argument_name(p)};
    tt_expect(p, "=");
    tt_values operand = tt_parse_operand(p);
    tt_expect(p, ":");
    argument.type = tt_parse_type(p);
    tt_resolve(p, operand, TT_TYPES(argument.type));
    TT_APPEND(p, *arguments, tt_argument, argument);
    TT_APPEND(p, operands, tt_value *, operand.at[0]);
  }
  tt_expect(p, ")");
  return operands;
}

static void print_bindings(tt_printer *p, const char *head, tt_value *const *arguments, tt_values operands) {
  for (int i = 0; i < operands.count; i++) {
    tt_put(p, i ? ", " : head);
    tt_put_value(p, arguments[i]);
    tt_put(p, " = ");
    tt_put_value(p, operands.at[i]);
    tt_put(p, ": ");
    tt_put_type(p, operands.at[i]->type);
  }
  tt_put(p, operands.count ? ")" : "");
}

void tt_linalg_tiled_loop_parse(tt_parser *p, tt_op_state *state) {
  tt_arguments arguments = tt_parse_nest(p, state);
  int rank = TT_MIN(arguments.count, TT_MAX_DIMS);
  state->groups[3] = parse_bindings(p, "ins", &arguments);
  state->groups[4] = parse_bindings(p, "outs", &arguments);
  add_tied_results(p, state, state->groups[4]);
  tt_state_set_attr(p, state, "iterator_types",
                    tt_accept(p, "iterators") ? tt_parse_attr(p) : tt_iterator_types(tt_parser_context(p), rank, 0));
  if (tt_accept(p, "distribution"))
    tt_state_set_attr(p, state, "distribution_types", tt_parse_attr(p));
  tt_parse_body(p, tt_add_region(p, state), arguments, TT_LINALG_YIELD);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_linalg_tiled_loop_print(tt_printer *p, tt_op *op) {
  tt_value *const *arguments = tt_linalg_tiled_loop_body(op)->args + tt_linalg_tiled_loop_lower(op).count;
  tt_print_nest(p, op);
  print_bindings(p, " ins (", arguments, tt_linalg_tiled_loop_inputs(op));
  print_bindings(p, " outs (", arguments + tt_linalg_tiled_loop_inputs(op).count, tt_linalg_tiled_loop_outputs(op));
  if (tt_reduction_loops(tt_linalg_tiled_loop_iterator_types(op))) {
    tt_put(p, " iterators");
    tt_put_attr(p, tt_linalg_tiled_loop_iterator_types(op));
  }
  if (tt_linalg_tiled_loop_distribution_types(op)) {
    tt_put(p, " distribution");
    tt_put_attr(p, tt_linalg_tiled_loop_distribution_types(op));
  }
  tt_put(p, " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS);
  tt_put_attr_dict(p, op, NULL, "iterator_types distribution_types");
}

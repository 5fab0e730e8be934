// The syntax of vector ops that leave out a type or an attribute which follows from the rest.

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/Vector.h"

#include <string.h>

void tt_vector_shuffle_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, ",");
  state->groups[1] = tt_parse_operand(p);
  tt_ints mask = tt_parse_ints(p);
  tt_state_set_attr(p, state, "mask", tt_int_array_attr(tt_i64(tt_parser_context(p)), mask));
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *first = tt_parse_type(p);
  tt_expect(p, ",");
  tt_type *second = tt_parse_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(first));
  tt_resolve(p, state->groups[1], TT_TYPES(second));
  TT_APPEND(p, state->results, tt_type *, tt_is_vector(first) ? tt_shuffled_type(first, mask.count) : first);
}

void tt_vector_shuffle_print(tt_printer *p, tt_op *op) {
  tt_ints mask = tt_vector_shuffle_mask(op);
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  for (int i = 0; i < mask.count; i++) {
    tt_put(p, i ? ", " : " [");
    tt_put_int(p, mask.at[i]);
  }
  tt_put(p, "]");
  tt_put_attr_dict(p, op, NULL, "mask");
  tt_put(p, " : ");
  tt_put_value_types(p, tt_operands(op));
}

static void print_operands(tt_printer *p, tt_values operands) {
  tt_put(p, " ");
  tt_put_values(p, operands);
}

static void print_types(tt_printer *p, tt_values first, const char *separator, const tt_value *last) {
  tt_put(p, " : ");
  tt_put_value_types(p, first);
  if (last) {
    tt_put(p, separator);
    tt_put_type(p, last->type);
  }
}

/// Reads `count` operands between commas, each into its own group.
static void parse_singles(tt_parser *p, tt_op_state *state, int count) {
  for (int i = 0; i < count; i++) {
    if (i)
      tt_expect(p, ",");
    state->groups[i] = tt_parse_operand(p);
  }
}

/// Reads `: type, ...` for the first `count` groups, and returns the last.
static tt_type *parse_single_types(tt_parser *p, tt_op_state *state, int count) {
  tt_type *type = NULL;
  for (int i = 0; i < count; i++) {
    tt_expect(p, i ? "," : ":");
    type = tt_parse_type(p);
    tt_resolve(p, state->groups[i], TT_TYPES(type));
  }
  return type;
}

void tt_vector_strided_parse(tt_parser *p, tt_op_state *state) {
  bool inserts = state->info->kind == TT_VECTOR_INSERT_STRIDED_SLICE;
  parse_singles(p, state, 1 + inserts);
  tt_parse_attr_dict(p, state, NULL);
  parse_single_types(p, state, 1);
  tt_expect(p, inserts ? "into" : "to");
  TT_APPEND(p, state->results, tt_type *, tt_parse_type(p));
  if (inserts)
    tt_resolve(p, state->groups[1], state->results);
}

void tt_vector_strided_print(tt_printer *p, tt_op *op) {
  print_operands(p, tt_operands(op));
  for (int i = 0; i < op->info->num_props; i++) {
    tt_put(p, i ? "], " : " {");
    tt_put(p, op->info->props[i].name);
    tt_put(p, " = [");
    tt_put_ints(p, tt_attr_ints(op->props[i]));
  }
  tt_put(p, "]");
  for (int i = 0; op->attrs && i < op->attrs->count; i++) {
    tt_put(p, ", ");
    tt_put_entry(p, op->attrs->names[i]->text, op->attrs->items[i]);
  }
  tt_put(p, "}");
  print_types(p, tt_operand_group(op, 0), op->num_operands > 1 ? " into " : " to ", tt_result(op));
}

void tt_vector_outerproduct_parse(tt_parser *p, tt_op_state *state) {
  parse_singles(p, state, 2);
  if (tt_accept(p, ","))
    state->groups[2] = tt_parse_operand(p);
  tt_parse_attr_dict(p, state, NULL);
  tt_type *rhs = parse_single_types(p, state, 2);
  if (tt_parser_failed(p))
    return;
  tt_type *type = state->groups[0].at[0]->type;
  if (tt_is_vector(type) && type->rank == 1 && rhs->rank == 1)
    type = tt_with_shape(type, 2, (int64_t[]){type->shape[0], rhs->shape[0]});
  TT_APPEND(p, state->results, tt_type *, type);
  if (state->groups[2].count)
    tt_resolve(p, state->groups[2], state->results);
}

void tt_vector_outerproduct_print(tt_printer *p, tt_op *op) {
  print_operands(p, tt_operands(op));
  tt_put_attr_dict(p, op, NULL, "");
  print_types(p, (tt_values){op->operands, 2}, "", NULL);
}

void tt_vector_contract_parse(tt_parser *p, tt_op_state *state) {
  tt_parse_aliased_dict(p, state);
  parse_singles(p, state, 3);
  tt_parse_attr_dict(p, state, NULL);
  parse_single_types(p, state, 2);
  tt_expect(p, "into");
  TT_APPEND(p, state->results, tt_type *, tt_parse_type(p));
  tt_resolve(p, state->groups[2], state->results);
}

void tt_vector_contract_print(tt_printer *p, tt_op *op) {
  tt_put_attr_dict(p, op, NULL, "");
  print_operands(p, tt_operands(op));
  print_types(p, (tt_values){op->operands, 2}, " into ", tt_result(op));
}

/// NULL if the base has too few dimensions. A base of rank 0 was read through vector<1 x T> up to LLVM 14.
static tt_attr *default_map(tt_type *base, tt_type *vector) {
  int rank = vector->rank - tt_element_type(base)->rank;
  if (!base->rank && rank == 1 && vector->shape[0] == 1)
    return tt_affine_map(base->ctx, 0, 0, 1, (tt_expr *[]){tt_expr_constant(base->ctx, 0)});
  return rank >= 0 && rank <= base->rank ? tt_minor_identity_map(base->ctx, base->rank, rank) : NULL;
}

void tt_vector_transfer_parse(tt_parser *p, tt_op_state *state) {
  bool writes = state->info->kind == TT_VECTOR_TRANSFER_WRITE;
  parse_singles(p, state, 1 + writes);
  tt_expect(p, "[");
  state->groups[1 + writes] = tt_parse_operands(p);
  tt_resolve_indices(p, state->groups[1 + writes]);
  tt_expect(p, "]");
  if (!writes) {
    tt_expect(p, ",");
    state->groups[2] = tt_parse_operand(p);
  }
  if (tt_accept(p, ","))
    state->groups[3] = tt_parse_operand(p);
  tt_parse_attr_dict(p, state, NULL);
  tt_type *base = parse_single_types(p, state, 1 + writes);
  if (!writes)
    tt_expect(p, ",");
  if (!writes || tt_is_tensor(base))
    TT_APPEND(p, state->results, tt_type *, writes ? base : tt_parse_type(p));
  if (tt_parser_failed(p))
    return;
  tt_type *vector = writes ? state->groups[0].at[0]->type : state->results.at[0];
  if (!state->props[0] && !(state->props[0] = default_map(base, vector)))
    tt_parse_error(p, tt_parser_op_start(p),
                   "%s needs a permutation_map, since the vector has more dimensions than the base", state->info->name);
  else if (!state->props[1])
    state->props[1] = tt_in_bounds_attr(base->ctx, TT_MIN(state->props[0]->count, TT_MAX_DIMS), 0);
}

void tt_vector_transfer_print(tt_printer *p, tt_op *op) {
  static const char *const elided[] = {"", "permutation_map", "in_bounds", "permutation_map in_bounds"};
  bool writes = op->kind == TT_VECTOR_TRANSFER_WRITE;
  tt_vector_transfer t = tt_vector_transfer_of(op);
  print_operands(p, (tt_values){op->operands, 1 + writes});
  tt_put(p, "[");
  tt_put_values(p, t.indices);
  tt_put(p, "]");
  for (int i = 1 + writes + t.indices.count; i < op->num_operands; i++) {
    tt_put(p, ", ");
    tt_put_value(p, op->operands[i]);
  }
  bool plain = t.map == default_map(t.base->type, (writes ? op->operands[0] : tt_result(op))->type);
  tt_put_attr_dict(p, op, NULL, elided[plain + 2 * !t.in_bounds]);
  print_types(p, tt_operand_group(op, 0), ", ", writes ? t.base : tt_result(op));
}

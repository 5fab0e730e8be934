// The syntax of globals, scopes and transposes.

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/MemRef.h"

void tt_memref_global_parse(tt_parser *p, tt_op_state *state) {
  tt_context *ctx = tt_parser_context(p);
  if (*tt_parser_position(p) == '"')
    tt_state_set_attr(p, state, "sym_visibility", tt_parse_attr(p));
  if (tt_accept(p, "constant"))
    tt_state_set_attr(p, state, "constant", tt_unit_attr(ctx));
  tt_state_set_attr(p, state, "sym_name", tt_parse_symbol_name(p));
  tt_expect(p, ":");
  tt_type *type = tt_parse_type(p);
  tt_state_set_attr(p, state, "type", tt_type_attr(type));
  if (tt_accept(p, "="))
    tt_state_set_attr(p, state, "initial_value",
                      tt_accept(p, "uninitialized")
                          ? tt_unit_attr(ctx)
                          : tt_parse_elements(p, tt_is_memref(type) ? tt_tensor_like(type) : type));
  tt_parse_attr_dict(p, state, NULL);
}

void tt_memref_global_print(tt_printer *p, tt_op *op) {
  tt_attr *visibility = tt_op_attr(op, "sym_visibility"), *value = tt_memref_global_initial_value(op);
  if (visibility) {
    tt_put(p, " ");
    tt_put_attr(p, visibility);
  }
  tt_put(p, tt_memref_global_constant(op) ? " constant " : " ");
  tt_put_symbol(p, tt_symbol_name(op));
  tt_put(p, " : ");
  tt_put_type(p, tt_memref_global_type(op));
  if (value)
    tt_put(p, value->kind == TT_ATTR_UNIT ? " = uninitialized" : " = ");
  if (value && value->kind != TT_ATTR_UNIT)
    tt_put_elements(p, value);
  tt_put_attr_dict(p, op, NULL, "sym_name sym_visibility constant type initial_value");
}

void tt_memref_alloca_scope_parse(tt_parser *p, tt_op_state *state) {
  if (tt_accept(p, "->"))
    state->results = tt_parse_result_types(p);
  tt_region *body = tt_add_region(p, state);
  tt_parse_region(p, body, &(tt_arguments){0});
  tt_imply_terminator(p, body, TT_MEMREF_ALLOCA_SCOPE_RETURN);
  tt_parse_attr_dict(p, state, NULL);
}

void tt_memref_alloca_scope_print(tt_printer *p, tt_op *op) {
  tt_put(p, op->num_results ? " -> (" : "");
  tt_put_value_types(p, tt_results(op));
  tt_put(p, op->num_results ? ") " : " ");
  tt_put_region(p, &op->regions[0], TT_HIDE_ARGUMENTS | TT_HIDE_TERMINATOR);
  tt_put_attr_dict(p, op, NULL, "");
}

void tt_memref_transpose_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_state_set_attr(p, state, "permutation", tt_parse_affine_map(p));
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_resolve(p, state->groups[0], TT_TYPES(tt_parse_type(p)));
  tt_expect(p, "to");
  TT_APPEND(p, state->results, tt_type *, tt_parse_type(p));
}

void tt_memref_transpose_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put(p, " ");
  tt_put_affine_map(p, tt_memref_transpose_permutation(op));
  tt_put_attr_dict(p, op, NULL, "permutation");
  tt_put(p, " : ");
  tt_put_value_types(p, tt_operands(op));
  tt_put(p, " to ");
  tt_put_value_types(p, tt_results(op));
}

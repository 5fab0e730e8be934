// Compound ops on memrefs.

#include "Expansions.h"
#include "tt/IR/Syntax.h"

#include <string.h>

bool tt_memref_realloc_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  return tt_check_conversion(op,
                             from->rank == 1 && to->rank == 1 && !from->encoding && !to->encoding &&
                                 from->element == to->element && from->memory_space == to->memory_space,
                             "both have one dimension and no layout, and only the size changes") &&
         tt_check_count(op, "sizes", op->num_operands - 1, tt_num_dynamic_sizes(to));
}

void tt_expand_realloc(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *old = op->operands[0];
  results[0] = tt_memref_alloc(b, tt_result(op)->type, tt_operand_group(op, 1), TT_NO_VALUES);
  tt_set_attr(results[0]->op, "alignment", tt_op_attr(op, "alignment"));
  tt_mixed size = tt_dim(b, old, 0);
  tt_slice kept = tt_box(tt_mixed_repeat(1, 0), TT_MIXED(tt_mixed_min(b, size, tt_dim(b, results[0], 0))));
  tt_value *from = tt_extract_slice(b, old, &kept);
  tt_memref_copy(b, from, tt_extract_slice(b, results[0], &kept));
  tt_memref_dealloc(b, old);
}

void tt_memref_distinct_objects_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operands(p);
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  state->results = tt_parse_types(p);
  tt_resolve(p, state->groups[0], state->results);
}

void tt_memref_distinct_objects_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_values(p, tt_operands(op));
  tt_put_attr_dict(p, op, NULL, "");
  tt_put(p, " : ");
  tt_put_value_types(p, tt_operands(op));
}

bool tt_memref_distinct_objects_verify(tt_op *op) {
  return tt_check_range(op, "number of operands", op->num_operands, 1, INT32_MAX) &&
         tt_check_types(op, "results", tt_results(op), tt_types_in(op, tt_operands(op)));
}

void tt_expand_distinct_objects(tt_builder *b, tt_op *op, tt_value **results) {
  (void)b;
  memcpy(results, op->operands, sizeof(tt_value *) * (size_t)op->num_operands);
}

// memref.prefetch and affine.prefetch: `%m[...], read, locality<3>, data : type`

static tt_attr *parse_choice(tt_parser *p, const char *if_true, const char *if_false) {
  tt_expect(p, ",");
  bool is_true = tt_accept(p, if_true);
  if (!is_true)
    tt_expect(p, if_false);
  return tt_bool_attr(tt_parser_context(p), is_true);
}

void tt_prefetch_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  if (state->info->kind == TT_AFFINE_PREFETCH) {
    tt_state_set_attr(p, state, "map", tt_parse_subscripts(p, &state->groups[1]));
  } else {
    tt_expect(p, "[");
    state->groups[1] = tt_parse_operands(p);
    tt_resolve_indices(p, state->groups[1]);
    tt_expect(p, "]");
  }
  tt_state_set_attr(p, state, "isWrite", parse_choice(p, "write", "read"));
  tt_expect(p, ",");
  tt_expect(p, "locality");
  tt_expect(p, "<");
  tt_state_set_attr(p, state, "localityHint", tt_i32_attr(tt_parser_context(p), tt_parse_int(p)));
  tt_expect(p, ">");
  tt_state_set_attr(p, state, "isDataCache", parse_choice(p, "data", "instr"));
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_resolve(p, state->groups[0], TT_TYPES(tt_parse_type(p)));
}

void tt_prefetch_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, op->operands[0]);
  if (op->kind == TT_AFFINE_PREFETCH) {
    tt_put_subscripts(p, tt_affine_prefetch_map(op), tt_operand_group(op, 1));
  } else {
    tt_put(p, "[");
    tt_put_values(p, tt_operand_group(op, 1));
    tt_put(p, "]");
  }
  tt_put(p, tt_op_attr(op, "isWrite")->bits ? ", write, locality<" : ", read, locality<");
  tt_put_int(p, tt_attr_int(tt_op_attr(op, "localityHint")));
  tt_put(p, tt_op_attr(op, "isDataCache")->bits ? ">, data" : ">, instr");
  tt_put_attr_dict(p, op, NULL, "map isWrite localityHint isDataCache");
  tt_put(p, " : ");
  tt_put_type(p, op->operands[0]->type);
}

void tt_expand_prefetch(tt_builder *b, tt_op *op, tt_value **results) { (void)b, (void)op, (void)results; }

// vector.shuffle does not spell its result's type, which follows from the length of the mask.

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/Vector.h"

void tt_vector_shuffle_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_expect(p, ",");
  state->groups[1] = tt_parse_operand(p);
  tt_ints mask = {0};
  tt_expect(p, "[");
  do
    TT_APPEND(p, mask, int64_t, tt_parse_int(p));
  while (tt_accept(p, ","));
  tt_expect(p, "]");
  tt_state_set_attr(p, state, "mask", tt_int_array_attr(tt_i64(tt_parser_context(p)), mask));
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_type *first = tt_parse_type(p);
  tt_expect(p, ",");
  tt_type *second = tt_parse_type(p);
  tt_resolve(p, state->groups[0], TT_TYPES(first));
  tt_resolve(p, state->groups[1], TT_TYPES(second));
  TT_APPEND(p, state->results, tt_type *, tt_is_vector(first) ? tt_vector_type(mask.count, first->element) : first);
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

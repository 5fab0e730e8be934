// xegpu.create_nd_tdesc %source[offsets] [, [shape], [strides]] : type -> type

#include "tt/IR/Syntax.h"
#include "tt/IR/Dialect/XeGPU.h"

enum { OFFSETS = 1, SHAPE, STRIDES };

void tt_xegpu_create_nd_tdesc_parse(tt_parser *p, tt_op_state *state) {
  state->groups[0] = tt_parse_operand(p);
  tt_parse_mixed(p, state, OFFSETS, "[]");
  if (tt_accept(p, ",")) {
    tt_parse_mixed(p, state, SHAPE, "[]");
    tt_expect(p, ",");
    tt_parse_mixed(p, state, STRIDES, "[]");
  } else {
    tt_attr *none = tt_int_array_attr(tt_i64(tt_parser_context(p)), (tt_ints){0});
    tt_state_set_attr(p, state, "const_shape", none);
    tt_state_set_attr(p, state, "const_strides", none);
  }
  tt_parse_attr_dict(p, state, NULL);
  tt_expect(p, ":");
  tt_resolve(p, state->groups[0], TT_TYPES(tt_parse_type(p)));
  tt_expect(p, "->");
  TT_APPEND(p, state->results, tt_type *, tt_parse_type(p));
}

void tt_xegpu_create_nd_tdesc_print(tt_printer *p, tt_op *op) {
  tt_put(p, " ");
  tt_put_value(p, op->operands[0]);
  for (int group = OFFSETS; group <= (tt_xegpu_create_nd_tdesc_shape(op).count ? STRIDES : OFFSETS); group++) {
    tt_put(p, group == OFFSETS ? "[" : ", [");
    tt_put_mixed(p, op, group);
    tt_put(p, "]");
  }
  tt_put_attr_dict(p, op, NULL, "const_offsets const_shape const_strides");
  tt_put(p, " : ");
  tt_put_type(p, op->operands[0]->type);
  tt_put(p, " -> ");
  tt_put_type(p, tt_result(op)->type);
}

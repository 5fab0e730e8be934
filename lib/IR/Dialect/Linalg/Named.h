// What the rows of named ops in Ops.td stand for.

#ifndef TT_IR_DIALECT_LINALG_NAMED_H
#define TT_IR_DIALECT_LINALG_NAMED_H

#include "tt/IR/Dialect/Linalg.h"

/// How many operands the op takes, or -1 for any number.
int tt_named_num_operands(tt_op_info *info, tt_attr *const *props);
/// The maps that the op spells, else those that it implies.
tt_attr *tt_structured_maps(const tt_op *op);
/// The list of maps of a structured op that spells none. Its operands and attributes are valid.
tt_attr *tt_implied_maps(const tt_op *op);
/// Fills the empty body that `b` is in. False, with the body left incomplete, if the op cannot work on the types of its
/// elements.
bool tt_build_implied_body(tt_builder b, tt_op_info *info, tt_attr *const *props);
/// Likewise, with a function of as many inputs as the body has, each cast to the init's type.
bool tt_build_casting_body(tt_builder b, tt_elementwise_kind fn, bool is_unsigned);
static inline bool tt_has_implied_body(int kind) {
  return kind != TT_LINALG_GENERIC && kind != TT_LINALG_MAP && kind != TT_LINALG_REDUCE;
}
/// The type of the body's argument for an operand.
static inline tt_type *tt_structured_element(tt_type *type) {
  return tt_is_tensor_or_memref(type) ? type->element : type;
}
/// Gives a region its block, with an argument for each operand.
tt_block *tt_add_structured_body(tt_region *region, tt_values inputs, tt_values inits);
/// `{attributes} ins(...) outs(...)`.
void tt_parse_structured_operands(struct tt_parser *p, tt_op_state *state);
/// Gives an op that is being read the body that its row stands for.
void tt_imply_structured_body(struct tt_parser *p, tt_op_state *state);

#endif

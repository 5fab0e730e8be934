// What the rows of named ops in Ops.td stand for.

#ifndef TT_IR_DIALECT_LINALG_NAMED_H
#define TT_IR_DIALECT_LINALG_NAMED_H

#include "tt/IR/Dialect/Linalg.h"

/// How many operands the op takes, or -1 for any number.
int tt_named_num_operands(const tt_op *op);
/// The list of maps of a structured op that spells none. Its operands and attributes are valid.
tt_attr *tt_implied_maps(const tt_op *op);
/// Fills the empty body. False, with the body left incomplete, if the op cannot work on the types of its elements.
bool tt_build_implied_body(tt_op *op);
static inline bool tt_has_implied_body(int kind) {
  return kind != TT_LINALG_GENERIC && kind != TT_LINALG_MAP && kind != TT_LINALG_REDUCE;
}
/// Gives the op its block, with an argument for each operand.
tt_block *tt_add_structured_body(tt_op *op);

#endif

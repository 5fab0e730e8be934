// Index arithmetic, loops and accesses that affine maps describe.

#ifndef TT_IR_DIALECT_AFFINE_H
#define TT_IR_DIALECT_AFFINE_H

#include "tt/IR/Dialect/Affine/Ops.h"

/// The body has its arguments and no ops; the caller ends it with affine.yield.
tt_op *tt_affine_for(tt_builder *b, tt_attr *lower, tt_values lower_operands, tt_attr *upper, tt_values upper_operands,
                     int64_t step, tt_values inits);

/// A map or set with its operands.
typedef struct tt_applied_map {
  tt_attr *map;
  tt_values operands; // in the module's arena
} tt_applied_map;

/// Takes in the affine.apply ops and constants among the operands, and drops those that are repeated or unused.
tt_applied_map tt_affine_simplify(tt_module *module, tt_attr *map, tt_values operands);
// These build at most one op, on simplified operands, and none if the result is a number or an operand.
/// The dimensions of `e` stand for `dims`.
tt_mixed tt_affine_compute(tt_builder *b, tt_expr *e, tt_mixed_list dims);
/// `kind` is TT_AFFINE_APPLY, TT_AFFINE_MIN or TT_AFFINE_MAX.
tt_mixed tt_affine_compute_map(tt_builder *b, int kind, tt_attr *map, tt_mixed_list operands);
/// `kind` is TT_EXPR_ADD or a later one.
tt_mixed tt_mixed_binary(tt_builder *b, tt_expr_kind kind, tt_mixed x, tt_mixed y);
static inline tt_mixed tt_mixed_add(tt_builder *b, tt_mixed x, tt_mixed y) {
  return tt_mixed_binary(b, TT_EXPR_ADD, x, y);
}
static inline tt_mixed tt_mixed_mul(tt_builder *b, tt_mixed x, tt_mixed y) {
  return tt_mixed_binary(b, TT_EXPR_MUL, x, y);
}
tt_mixed tt_mixed_sub(tt_builder *b, tt_mixed x, tt_mixed y);
tt_mixed tt_mixed_min(tt_builder *b, tt_mixed x, tt_mixed y);
tt_mixed tt_mixed_max(tt_builder *b, tt_mixed x, tt_mixed y);

#endif

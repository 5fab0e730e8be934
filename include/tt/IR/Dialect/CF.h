// Branches between blocks.

#ifndef TT_IR_DIALECT_CF_H
#define TT_IR_DIALECT_CF_H

#include "tt/IR/Dialect/CF/Ops.h"

static inline bool tt_is_branch(const tt_op *op) {
  return op->kind == TT_CF_BR || op->kind == TT_CF_COND_BR || op->kind == TT_CF_SWITCH;
}
/// What a branch passes to one of its successors.
tt_values tt_cf_successor_operands(const tt_op *branch, int successor);
/// The bits of the flag that lead to a successor other than the first.
static inline uint64_t tt_cf_switch_case(const tt_op *op, int successor) {
  tt_attr *values = tt_cf_switch_case_values(op);
  return tt_dense_at(values, successor - 1);
}

#endif

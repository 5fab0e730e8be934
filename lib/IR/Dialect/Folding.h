// What the folders of several dialects share.

#ifndef TT_IR_DIALECT_FOLDING_H
#define TT_IR_DIALECT_FOLDING_H

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"

/// The other side of the first identity that matches `op`, or NULL. Without `may_build`, only an old value or a
/// constant.
tt_value *tt_apply_identities(tt_builder *b, tt_op *op, bool may_build);
/// If all elements of `tensor` are the same by construction, a tensor of `type` that is filled with them. Else NULL.
tt_value *tt_refill_tensor(tt_builder *b, tt_value *tensor, tt_type *type);

/// Erases a check of a condition that is always true.
static inline bool tt_erase_if_true(tt_op *op, tt_value *condition) {
  if (!tt_is_int(condition, 1))
    return false;
  tt_erase_op(op);
  return true;
}

#endif

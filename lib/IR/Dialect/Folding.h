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

// FoldSizes.c and FoldViews.c

/// Whether `size` is known to be that of a dimension of `shaped`.
bool tt_is_size_of(tt_mixed size, tt_value *shaped, int dim);
bool tt_can_cast(tt_type *from, tt_type *to);
/// Whether such a cast always succeeds.
bool tt_cast_forgets(tt_type *from, tt_type *to);
/// The source of a cast that only forgets part of a type, and any other value itself.
tt_value *tt_before_cast(tt_value *value);
/// Changes a result's type in place, and gives its users a cast to the old one.
void tt_retype_result(tt_value *result, tt_type *type);
/// Turns the constants of at least `least` into numbers, and returns whether there were any.
bool tt_fold_constants(tt_mixed_list *list, int64_t least);
/// False if the numbers alone show that the slice leaves `whole`, which the verifier would refuse.
bool tt_slice_may_fit(const tt_slice *slice, tt_type *whole);

/// Folds a vector.extract of a splat, or of what another op has inserted or extracted.
tt_value *tt_fold_extracted_part(tt_builder *b, tt_op *op);

/// Erases a check of a condition that is always true.
static inline bool tt_erase_if_true(tt_op *op, tt_value *condition) {
  if (!tt_is_int(condition, 1))
    return false;
  tt_erase_op(op);
  return true;
}

#endif

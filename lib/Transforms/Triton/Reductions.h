// What the patterns on reductions share.

#ifndef TT_LIB_TRANSFORMS_TRITON_REDUCTIONS_H
#define TT_LIB_TRANSFORMS_TRITON_REDUCTIONS_H

#include "tt/Analysis/Reductions.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Rewriter.h"

/// Whether a reduction of one tensor combines with just one op of this kind, which commutes.
static inline bool tt_reduces_with(const tt_op *reduce, int kind) {
  return tt_combines_commutatively(reduce) && tt_triton_reduce_combine(reduce)->first->kind == kind;
}

/// A pattern for tt.reduce. The rewriter's data is an arena.
bool tt_scale_after_maximum(tt_rewriter *rw, tt_op *op);

#endif

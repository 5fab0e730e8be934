// What the patterns on reductions share.

#ifndef TT_LIB_TRANSFORMS_TRITON_REDUCTIONS_H
#define TT_LIB_TRANSFORMS_TRITON_REDUCTIONS_H

#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Rewriter.h"

/// Whether a reduction of one tensor combines with just one op of this kind.
static inline bool tt_reduces_with(const tt_op *reduce, int kind) {
  const tt_block *body = tt_triton_reduce_combine(reduce);
  const tt_op *step = body->first;
  return reduce->num_operands == 1 && step->kind == kind && step->next == body->last &&
         body->last->operands[0] == tt_result(step) && step->operands[0] != step->operands[1] &&
         step->operands[0]->block == body && step->operands[1]->block == body;
}

/// A pattern for tt.reduce. The rewriter's data is an arena.
bool tt_scale_after_maximum(tt_rewriter *rw, tt_op *op);

#endif

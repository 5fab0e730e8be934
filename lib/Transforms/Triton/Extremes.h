// Patterns for triton-combine that find minima and maxima in arithmetic on comparisons.

#ifndef TT_LIB_TRANSFORMS_TRITON_EXTREMES_H
#define TT_LIB_TRANSFORMS_TRITON_EXTREMES_H

#include "tt/IR/Rewriter.h"

/// For arith.muli: a * (a > 0).
bool tt_product_to_extreme(tt_rewriter *rw, tt_op *op);
/// For arith.addi: a * (a >= b) + b * (b > a).
bool tt_sum_to_extreme(tt_rewriter *rw, tt_op *op);
/// For arith.select: a > c ? a : c.
bool tt_select_to_extreme(tt_rewriter *rw, tt_op *op);

#endif

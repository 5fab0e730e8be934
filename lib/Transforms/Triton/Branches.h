// Patterns on scf.if for triton-combine. Their data is an arena.

#ifndef TT_LIB_TRANSFORMS_TRITON_BRANCHES_H
#define TT_LIB_TRANSFORMS_TRITON_BRANCHES_H

#include "tt/IR/Rewriter.h"

/// torch.compile's matmuls of dynamic sizes hint at their indices only under a condition. The result has no more hints
/// than both branches, and without the branch it is seen to be a tile.
bool tt_merge_like_branches(tt_rewriter *rw, tt_op *op);
/// A loop with dots may load whole tiles in one branch, and mask them in the other. No load under a branch is made
/// ahead, so the condition joins the mask.
bool tt_merge_masked_branches(tt_rewriter *rw, tt_op *op);

#endif

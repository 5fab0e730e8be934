// The parts of linalg-fuse-elementwise-ops.

#ifndef TT_TRANSFORMS_LINALG_REWRITING_FUSION_H
#define TT_TRANSFORMS_LINALG_REWRITING_FUSION_H

#include "Draft.h"

/// The rewriter's data.
typedef struct tt_fusion {
  const tt_linalg_fuse_elementwise_ops_options *options;
  tt_op *root;
  tt_map functions; // the root's functions that have no effects that can be seen, by their symbol attribute
} tt_fusion;

/// Views an op on tensors that fusion may rewrite. Fills, copies, and named contractions, convolutions and pools keep
/// their names, which other passes go by. `op` may be NULL.
bool tt_as_fusable(const tt_op *op, tt_structured *s);
/// The only use of any result of `op`, else NULL.
tt_use *tt_only_use_of_results(const tt_op *op);

// FuseConstants.c
bool tt_inline_uniform_inputs(const tt_structured *s);
bool tt_fold_transposed_constant(tt_rewriter *rw, const tt_structured *s);

// FuseReshapes.c
bool tt_fuse_collapsed_input(tt_rewriter *rw, const tt_structured *s);
bool tt_fuse_expanded_result(tt_rewriter *rw, const tt_structured *s);

#endif

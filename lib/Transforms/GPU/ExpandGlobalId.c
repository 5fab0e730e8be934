// Rewrites gpu.global_id as block_id * block_dim + thread_id, for targets that have no global id.

#include "Kernels.h"

static bool expand_global_id(tt_rewriter *rw, tt_op *op) {
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_gpu_dimension dim = tt_gpu_global_id_dimension(op);
  tt_value *block = tt_gpu_block_id(b, dim);
  tt_value *before = tt_arith_muli(b, block, tt_gpu_block_dim(b, dim));
  tt_replace_op(rw, op, tt_arith_addi(b, tt_gpu_thread_id(b, dim), before));
  return true;
}

void tt_add_global_id_patterns(tt_patterns *patterns) { tt_patterns_add(patterns, TT_GPU_GLOBAL_ID, expand_global_id); }

bool tt_gpu_expand_global_id(tt_op *root, tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {0};
  tt_add_global_id_patterns(&patterns);
  tt_apply_patterns(root, &patterns);
  return true;
}

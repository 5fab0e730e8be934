// The flags under which MLIR's tests run these patterns, with 32 lanes and shuffles of 32 bits.

#include "Kernels.h"

bool tt_test_gpu_rewrite(tt_op *root, tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {0};
  tt_add_all_reduce_patterns(&patterns, &(tt_subgroups){32, 32, false});
  tt_add_global_id_patterns(&patterns);
  tt_add_wide_shuffle_patterns(&patterns);
  tt_apply_patterns(root, &patterns);
  return true;
}

bool tt_test_gpu_subgroup_reduce_lowering(tt_op *root, const tt_test_gpu_subgroup_reduce_lowering_options *options,
                                          tt_arena *arena) {
  (void)arena;
  tt_subgroups subgroups = {32, 32, false};
  tt_patterns patterns = {0};
  tt_add_break_down_subgroup_reduce_patterns(&patterns, &subgroups);
  if (options->expand_to_shuffles)
    tt_add_subgroup_reduce_to_shuffles_patterns(&patterns, &subgroups);
  tt_apply_patterns(root, &patterns);
  return true;
}

// Patterns that rewrite gpu ops to simpler ones. Each set is also a pass.

#ifndef TT_TRANSFORMS_GPU_PATTERNS_H
#define TT_TRANSFORMS_GPU_PATTERNS_H

#include "tt/IR/Rewriter.h"

/// What a device can do. The patterns that take one keep it as the data of their set, so all get the same.
typedef struct tt_subgroups {
  int size;            // a power of two
  int shuffle_bits;    // from 8 to 64
  bool may_be_partial; // where a kernel does not state the size of its blocks
} tt_subgroups;

/// Reports sizes that the patterns cannot take.
bool tt_check_subgroups(const tt_op *root, int64_t size, int64_t shuffle_bits);

void tt_add_global_id_patterns(tt_patterns *patterns);
void tt_add_wide_shuffle_patterns(tt_patterns *patterns);
void tt_add_all_reduce_patterns(tt_patterns *patterns, tt_subgroups *subgroups);
void tt_add_break_down_subgroup_reduce_patterns(tt_patterns *patterns, tt_subgroups *subgroups);
void tt_add_subgroup_reduce_to_shuffles_patterns(tt_patterns *patterns, tt_subgroups *subgroups);
void tt_add_decompose_memrefs_patterns(tt_patterns *patterns);

#endif

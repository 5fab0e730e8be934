// What the passes on the gpu dialect share.

#ifndef TT_TRANSFORMS_GPU_KERNELS_H
#define TT_TRANSFORMS_GPU_KERNELS_H

#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/GPU/Passes.h"
#include "tt/Transforms/GPU/Patterns.h"

/// The gpu.launch or the function whose threads run `op`.
tt_op *tt_enclosing_kernel(const tt_op *op);
/// The values from outside that the regions of `op` use, in the order of their first uses. An stb_ds array.
tt_value **tt_captured_values(tt_op *op, tt_arena *arena);

/// A thread's place, as i32 values. `width` counts the threads of its subgroup, which may be partial.
typedef struct tt_thread_place {
  tt_value *thread, *threads, *lane, *width;
} tt_thread_place;

tt_thread_place tt_build_thread_place(tt_builder *b, int subgroup_size);

#endif

// From kernels of the gpu dialect to the ops that the emitters take, and from elements to a grid.

#ifndef TT_TRANSFORMS_GPU_LOWERING_H
#define TT_TRANSFORMS_GPU_LOWERING_H

#include "tt/IR/Mixed.h"

/// Marks a function whose blocks have the shape that their launch gives. Its number of warps is the most.
#define TT_ANY_BLOCK_ATTR "gpu.any_block"
/// On a gpu.launch_func: the operands of the kernel that it may write through. Without it, all.
#define TT_WRITES_ATTR "gpu.writes"

/// Leaves only numbers, vectors and addresses in the functions of a gpu.module that records its target. A kernel then
/// takes for each memref the address of its data, its offset, its sizes and its strides, so it no longer fits its
/// gpu.launch_func, and code must be made of it at once.
bool tt_lower_kernels(tt_op *gpu_module);

/// Elements dealt out to threads, one each, in row-major order.
enum { TT_GRID_THREADS = 128 };
typedef struct tt_grid {
  tt_values sizes;
  tt_value *elements, *blocks, *threads;
} tt_grid;

tt_grid tt_plan_grid(tt_builder *b, tt_mixed_list sizes);
/// Gives the indices of a thread's element, and a builder for what runs only if that exists.
tt_builder tt_enter_grid(tt_builder *b, const tt_grid *grid, tt_value *block, tt_value *thread, tt_value **indices);

#endif

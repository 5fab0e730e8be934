// Kernels and their threads, and the host's side of a launch.

#ifndef TT_IR_DIALECT_GPU_H
#define TT_IR_DIALECT_GPU_H

#include "tt/IR/Dialect/GPU/Ops.h"

/// What gpu.launch and gpu.launch_func share. Each list of sizes has x, y and z, and `cluster` may be empty.
typedef struct tt_gpu_launch_info {
  tt_values dependencies, grid, block, cluster;
  tt_value *shared_bytes; // or NULL
  bool is_async;
} tt_gpu_launch_info;

/// Where each three arguments of the body of gpu.launch start.
enum {
  TT_GPU_BLOCK_IDS = 0,
  TT_GPU_THREAD_IDS = 3,
  TT_GPU_GRID_SIZES = 6,
  TT_GPU_BLOCK_SIZES = 9,
  TT_GPU_CLUSTER_IDS = 12,
  TT_GPU_CLUSTER_SIZES = 15
};

tt_gpu_launch_info tt_gpu_launch_info_of(const tt_op *op);
/// The body has its arguments and no ops; the caller ends it with gpu.terminator.
tt_op *tt_gpu_launch(tt_builder *b, const tt_gpu_launch_info *info);
tt_op *tt_gpu_launch_func(tt_builder *b, const tt_gpu_launch_info *info, const char *module, const char *kernel,
                          tt_values operands);
/// The symbol that a gpu.launch_func names first, or NULL. From a kernel, it is looked for beside that kernel's module.
tt_op *tt_gpu_launched_module(const tt_op *launch);
/// The function that a gpu.launch_func runs, or NULL if it lies in a gpu.binary.
tt_op *tt_gpu_launched_kernel(const tt_op *launch);

// The memrefs that gpu.func or gpu.launch gives to each block, and to each thread.
tt_values tt_gpu_workgroup_memory(const tt_op *op);
tt_values tt_gpu_private_memory(const tt_op *op);
tt_value *tt_gpu_add_workgroup_memory(tt_op *op, tt_type *type);
tt_attr *tt_gpu_workgroup_space(tt_context *ctx);
/// Whether a memref lies in that space, or in NVIDIA's and AMD's number 3.
bool tt_is_in_workgroup_space(tt_type *memref);

#endif

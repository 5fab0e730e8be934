// What the passes on whole modules share. Those that return false or NULL have reported an error.

#ifndef TT_TARGET_INTEL_MODULES_H
#define TT_TARGET_INTEL_MODULES_H

#include "tt/IR/Dialect/All.h"
#include "tt/Target/Intel/Passes.h"
#include "tt/Target/Intel/Translate.h"

/// A gpu.module's spirv.module has its name after this.
#define TT_SPIRV_PREFIX "__spv__"

/// The gpu.modules at and within `root`, as a list that ends with NULL.
tt_op **tt_gpu_modules(tt_op *root, tt_arena *arena);
bool tt_read_client_api(tt_op *root, const char *name, bool *is_vulkan);
static inline bool tt_is_gpu_kernel(const tt_op *op) { return op->kind == TT_GPU_FUNC && tt_gpu_func_kernel(op); }

/// The one within the gpu.module, or beside it. NULL, without an error, if there is none.
tt_op *tt_spirv_module_of(tt_op *gpu_module);
/// convert-gpu-to-spirv, for a gpu.module that has been through tt_lower_kernels.
bool tt_convert_lowered_kernels(tt_op *gpu_module, tt_arena *arena);
/// Adds what the types and ops of a spirv.module need.
void tt_add_spirv_needs(tt_op *spirv_module, tt_spirv_vce *vce);
/// Whether a capability is listed, or follows from one that is.
bool tt_spirv_allows(const tt_spirv_vce *vce, const char *capability);

#endif

// What a launcher must know of a gpu.module's kernels, and how a gpu.binary carries it.

#ifndef TT_TARGET_LLVM_LAUNCH_H
#define TT_TARGET_LLVM_LAUNCH_H

#include "tt/IR/Op.h"
#include "tt/Support/Binary.h"

/// Whether a caller can launch this op: a public tt.func, or a gpu.func kernel that is no variant of another.
bool tt_is_entry(const tt_op *op);
/// Fills in the kernel's name and parameters, for a function of any level.
bool tt_describe_parameters(tt_op *function, tt_arena *arena, tt_kernel *kernel);
/// Fills in the binary's kernels, with their launch functions compiled to integer programs.
bool tt_describe_kernels(tt_op *gpu_module, tt_arena *arena, tt_binary *binary);

/// `#gpu.object<HEAD"BYTES">`, where the head holds the target and ends with a comma or an equals sign.
tt_attr *tt_object_attr(tt_context *ctx, const char *head, const tt_text *bytes);
/// The binary in a gpu.binary op, or NULL after an error.
tt_binary *tt_embedded_binary(tt_op *gpu_binary, tt_arena *arena);

/// On a gpu.binary: the bytes of its tt_binary's `constants`, which are used where the reader put them, or a list of
/// pieces of them.
#define TT_CONSTANTS_ATTR "cpu.constants"

#endif

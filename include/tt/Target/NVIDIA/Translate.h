// Machine code for a gpu.module at thread level.

#ifndef TT_TARGET_NVIDIA_TRANSLATE_H
#define TT_TARGET_NVIDIA_TRANSLATE_H

#include "tt/IR/Op.h"

typedef enum tt_code_format {
  TT_CODE_LLVM,     // LLVM IR, before libraries are linked
  TT_CODE_ASSEMBLY, // PTX
  TT_CODE_OBJECT,   // a cubin, which needs ptxas
  TT_CODE_BINARY,   // a tt_binary, with a cubin if ptxas is installed
} tt_code_format;

/// Each may be NULL or empty.
typedef struct tt_nvidia_tools {
  const char *toolkit;   // the CUDA Toolkit whose ptxas and libdevice to use
  const char *libraries; // bitcode files to link before libdevice, separated by commas
  const char *options;   // for ptxas, separated by spaces
} tt_nvidia_tools;

/// Appends the code, for the target that the module records. False means that an error was reported.
bool tt_nvidia_translate(tt_op *gpu_module, tt_code_format format, const tt_nvidia_tools *tools, tt_text *code);

#endif

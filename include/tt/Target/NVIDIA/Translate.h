// NVIDIA's machine code for a gpu.module at thread level.

#ifndef TT_TARGET_NVIDIA_TRANSLATE_H
#define TT_TARGET_NVIDIA_TRANSLATE_H

#include "tt/Target/LLVM/Translate.h"

/// Appends the code, for the target that the module records. False means that an error was reported.
bool tt_nvidia_translate(tt_op *gpu_module, tt_code_format format, const tt_vendor_tools *tools, tt_text *code);

#endif

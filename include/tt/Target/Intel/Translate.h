// SPIR-V from a gpu.module at thread level, or from a spirv.module.

#ifndef TT_TARGET_INTEL_TRANSLATE_H
#define TT_TARGET_INTEL_TRANSLATE_H

#include "tt/IR/Dialect/SPIRV.h"
#include "tt/Target/LLVM/Translate.h"

/// Where serialize-spirv puts a gpu.module's words.
#define TT_SPIRV_WORDS_ATTR "gpu.binary"

/// Runs whichever of the SPIR-V passes the module has not seen yet. `tools` is not used.
bool tt_intel_translate(tt_op *gpu_module, tt_code_format format, const tt_vendor_tools *tools, tt_text *code);
/// Appends the words of a spirv.module.
bool tt_spirv_serialize(tt_op *spirv_module, tt_text *bytes);
/// Appends what spirv-as reads. False if the bytes are no SPIR-V that the grammar knows.
bool tt_spirv_disassemble(const void *bytes, size_t size, tt_text *out);

#endif

// Machine code from LLVM IR, through lib/libTTLLVM.so, which is opened at the first call.

#ifndef TT_TARGET_LLVM_COMPILE_H
#define TT_TARGET_LLVM_COMPILE_H

#include "tt/Target/LLVM/Emitter.h"

typedef struct tt_llvm_machine {
  const char *triple, *chip, *features;
  int library_count;
  const char *const *libraries; // bitcode files, each read only if an import is still missing
  const char *library_passes;   // run before their functions are inlined
  const char *library_advice;   // what to do about a library that is missing
  const char *final_passes;     // or NULL
  bool assembler_optimizes;     // so that LLVM's optional passes can stay off
  bool object;                  // make an object file, not assembly
} tt_llvm_machine;

/// Appends the code. Errors are reported at the module's ops.
bool tt_llvm_compile(const tt_llvm_module *module, const tt_llvm_machine *machine, tt_text *code);

/// The path of a file in the `lib` folder beside the running program's own.
const char *tt_installed_file(tt_arena *arena, const char *name);

#endif

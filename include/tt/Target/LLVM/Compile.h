// Machine code from LLVM IR, through a shared object that is opened at the first call: libTTLLVM.so for PTX, and
// libTTLLVMMachine.so for the targets whose final code LLVM makes.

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
  bool is_ptx;
  bool object; // make an object file, not assembly
} tt_llvm_machine;

/// Appends the code. Errors are reported at the module's ops.
bool tt_llvm_compile(const tt_llvm_module *module, const tt_llvm_machine *machine, tt_text *code);

/// The path of a file in the `lib` folder beside the running program's own.
const char *tt_installed_file(tt_arena *arena, const char *name);

#endif

// Machine code from LLVM IR, through libTTLLVM.so, which is opened at the first call.

#ifndef TT_TARGET_LLVM_COMPILE_H
#define TT_TARGET_LLVM_COMPILE_H

#include "tt/Support/Error.h"
#include "tt/Support/File.h"
#include "tt/Target/LLVM/Emitter.h"

typedef struct tt_llvm_machine {
  const char *triple, *chip, *features;
  int library_count;
  const char *const *libraries; // bitcode files, each read only if an import is still missing
  const char *library_passes;   // run before their functions are inlined
  const char *library_advice;   // what to do about a library that is missing
  const char *final_passes;     // or NULL
  bool is_ptx, is_host;
  bool object; // make an object file, not assembly
} tt_llvm_machine;

/// Appends the code. Errors are reported at the module's ops.
bool tt_llvm_compile(const tt_llvm_module *module, const tt_llvm_machine *machine, tt_text *code);

/// Fills in the triple, chip and features of this machine's processor.
bool tt_llvm_describe_host(tt_arena *arena, tt_llvm_machine *machine, tt_error *error);

#endif

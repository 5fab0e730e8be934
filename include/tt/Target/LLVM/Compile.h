// Machine code from LLVM IR, through a shared object that is opened at the first call: libTTLLVM.so for PTX,
// and libTTLLVMMachine.so for AMD's GPUs and this machine's processor.

#ifndef TT_TARGET_LLVM_COMPILE_H
#define TT_TARGET_LLVM_COMPILE_H

#include "tt/Runtime/CPU.h"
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

/// An object file for the host, linked into this process.
typedef struct tt_llvm_object tt_llvm_object;
/// The object may use the C and math libraries, and `symbols`, which ends with a NULL name.
tt_llvm_object *tt_llvm_load(const void *bytes, size_t size, const tt_cpu_symbol *symbols, tt_error *error);
void *tt_llvm_find(tt_llvm_object *object, const char *name, tt_error *error);
void tt_llvm_unload(tt_llvm_object *object);

/// The path of a file in the `lib` folder beside the running program's own.
const char *tt_installed_file(tt_arena *arena, const char *name);

#endif

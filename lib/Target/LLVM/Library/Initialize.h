#ifndef TT_TARGET_LLVM_LIBRARY_INITIALIZE_H
#define TT_TARGET_LLVM_LIBRARY_INITIALIZE_H

#include <llvm-c/ExternC.h>
#include <llvm-c/Types.h>

LLVM_C_EXTERN_C_BEGIN
/// Registers the targets and sets LLVM's options, once. Any thread may call it.
__attribute__((visibility("default"))) void tt_initialize_llvm(void);
/// Switches off most optional passes of the code generator, for a target whose assembler optimizes.
__attribute__((visibility("default"))) void tt_leave_work_to_assembler(LLVMContextRef context);
LLVM_C_EXTERN_C_END

#endif

// LLVM keeps its targets and options in globals, which are private to libTTLLVM.so, so they are set up there.

#ifndef TT_TARGET_LLVM_LIBRARY_INITIALIZE_H
#define TT_TARGET_LLVM_LIBRARY_INITIALIZE_H

#include <llvm-c/Types.h>

#ifdef __cplusplus
extern "C" {
#endif

/// Registers the targets, once. Any thread may call it.
__attribute__((visibility("default"))) void tt_initialize_llvm(void);
/// Switches off, in one context, the passes that PTX does without.
__attribute__((visibility("default"))) void tt_skip_passes_for_ptx(LLVMContextRef context);

#ifdef __cplusplus
}
#endif

#endif

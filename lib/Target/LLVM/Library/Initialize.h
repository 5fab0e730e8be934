#ifndef TT_TARGET_LLVM_LIBRARY_INITIALIZE_H
#define TT_TARGET_LLVM_LIBRARY_INITIALIZE_H

/// Registers the targets and sets LLVM's options, once. Any thread may call it.
__attribute__((visibility("default"))) void tt_initialize_llvm(void);

#endif

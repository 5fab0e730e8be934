// LLVM keeps its targets and options in globals, which are private to libTTLLVM.so, so they are set up there.

#include "Initialize.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <pthread.h>

static void initialize(void) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  const char *const options[] = {"tiletools", "-nvptx-short-ptr"};
  LLVMParseCommandLineOptions(sizeof options / sizeof *options, options, NULL);
}

void tt_initialize_llvm(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize);
}

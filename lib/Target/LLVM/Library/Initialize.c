// Our part of libTTLLVM.so, the LLVM for PTX. LLVM keeps its targets and options in globals, which are private to
// each, so they are set up there.

#include "Initialize.h"

#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <pthread.h>

static void initialize(void) {
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  // The graph has done the work of these passes, or ptxas does it again.
  const char *const options[] = {
      "tiletools", "-nvptx-short-ptr",
      "-opt-disable=separate-const-offset-from-gep,speculative-execution,slsr,early-cse,nary-reassociate,consthoist,"
      "load-store-vectorizer,mergeicmps,expand-memcmp,partially-inline-libcalls,loop-reduce,codegenprepare,"
      "early-machinelicm,machine-cse,machine-sink,peephole-opt,early-tailduplication"};
  LLVMParseCommandLineOptions(sizeof options / sizeof *options, options, NULL);
}

void tt_initialize_llvm(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize);
}

// Our part of libTTLLVM.so: its targets, and a loader for this machine's processor.

#include "Initialize.h"
#include "tt/Runtime/HostLibrary.h"

#include <llvm-c/Core.h>
#include <llvm-c/LLJIT.h>
#include <llvm-c/Support.h>
#include <llvm-c/Target.h>
#include <pthread.h>
#include <string.h>
#include <sys/mman.h>
#include <unistd.h>

static void initialize(void) {
  LLVMInitializeX86TargetInfo();
  LLVMInitializeX86Target();
  LLVMInitializeX86TargetMC();
  LLVMInitializeX86AsmPrinter();
  LLVMInitializeAArch64TargetInfo();
  LLVMInitializeAArch64Target();
  LLVMInitializeAArch64TargetMC();
  LLVMInitializeAArch64AsmPrinter();
  LLVMInitializeAMDGPUTargetInfo();
  LLVMInitializeAMDGPUTarget();
  LLVMInitializeAMDGPUTargetMC();
  LLVMInitializeAMDGPUAsmPrinter();
  LLVMInitializeNVPTXTargetInfo();
  LLVMInitializeNVPTXTarget();
  LLVMInitializeNVPTXTargetMC();
  LLVMInitializeNVPTXAsmPrinter();
  const char *const options[] = {"tiletools", "-nvptx-short-ptr"};
  LLVMParseCommandLineOptions(sizeof options / sizeof *options, options, NULL);
}

void tt_initialize_llvm(void) {
  static pthread_once_t once = PTHREAD_ONCE_INIT;
  pthread_once(&once, initialize);
}

static void *fail(LLVMErrorRef error, char **message) {
  char *text = LLVMGetErrorMessage(error);
  *message = strdup(text);
  LLVMDisposeErrorMessage(text);
  return NULL;
}

static void unload(void *loaded) { LLVMConsumeError(LLVMOrcDisposeLLJIT(loaded)); }

static void *load(const void *object, size_t size, char **message) {
  tt_initialize_llvm();
  LLVMOrcLLJITRef jit;
  LLVMErrorRef error = LLVMOrcCreateLLJIT(&jit, NULL);
  if (error)
    return fail(error, message);
  error = LLVMOrcLLJITAddObjectFile(jit, LLVMOrcLLJITGetMainJITDylib(jit),
                                    LLVMCreateMemoryBufferWithMemoryRangeCopy(object, size, ""));
  if (!error)
    return jit;
  unload(jit);
  return fail(error, message);
}

static void *define(void *loaded, const char *name, void (*address)(void), char **message) {
  LLVMOrcCSymbolMapPair pair = {LLVMOrcLLJITMangleAndIntern(loaded, name),
                                {(uintptr_t)address, {LLVMJITSymbolGenericFlagsExported, 0}}};
  LLVMErrorRef error = LLVMOrcJITDylibDefine(LLVMOrcLLJITGetMainJITDylib(loaded), LLVMOrcAbsoluteSymbols(&pair, 1));
  return error ? fail(error, message) : loaded;
}

static void *find(void *loaded, const char *name, char **message) {
  LLVMOrcExecutorAddress address;
  LLVMErrorRef error = LLVMOrcLLJITLookup(loaded, &address, name);
  return error ? fail(error, message) : (void *)(uintptr_t)address;
}

/// The linker puts all that is never written between these two.
extern const char __ehdr_start[] __attribute__((visibility("hidden"))), _etext[] __attribute__((visibility("hidden")));

static void shrink(void) {
  size_t size = (size_t)(_etext - __ehdr_start);
  madvise((void *)__ehdr_start, size - size % (size_t)getpagesize(), MADV_DONTNEED);
}

const tt_host_library tt_host = {
    LLVMGetDefaultTargetTriple, LLVMGetHostCPUName, LLVMGetHostCPUFeatures, load, define, find, unload, shrink,
    tt_initialize_llvm};

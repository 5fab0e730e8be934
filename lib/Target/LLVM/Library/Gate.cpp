// LLVM lets each context refuse optional passes, but only through its C++ API.

#include "Initialize.h"

#include <llvm/ADT/STLExtras.h>
#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/OptBisect.h>

namespace {
struct Gate final : llvm::OptPassGate {
  bool isEnabled() const override { return true; }
  bool shouldRunPass(llvm::StringRef pass, llvm::StringRef) const override {
    // The graph has done the work of these passes, or the assembler does it again.
    static constexpr llvm::StringLiteral skipped[] = {"separate-const-offset-from-gep",
                                                      "speculative-execution",
                                                      "slsr",
                                                      "early-cse",
                                                      "nary-reassociate",
                                                      "consthoist",
                                                      "load-store-vectorizer",
                                                      "mergeicmps",
                                                      "expand-memcmp",
                                                      "partially-inline-libcalls",
                                                      "loop-reduce",
                                                      "codegenprepare",
                                                      "early-machinelicm",
                                                      "machine-cse",
                                                      "machine-sink",
                                                      "peephole-opt",
                                                      "early-tailduplication"};
    return !llvm::is_contained(skipped, pass);
  }
} gate;
} // namespace

void tt_leave_work_to_assembler(LLVMContextRef context) { llvm::unwrap(context)->setOptPassGate(gate); }

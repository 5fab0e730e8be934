// The passes that PTX does without. This is C++ since the C API can switch passes off only for all targets at once.

#include "Initialize.h"

#include <llvm/IR/LLVMContext.h>
#include <llvm/IR/OptBisect.h>

static llvm::OptPassGate *make_gate() {
  // The graph has done the work of these passes, or ptxas does it again.
  auto *gate = new llvm::OptDisable;
  for (const char *pass :
       {"separate-const-offset-from-gep", "speculative-execution", "slsr", "early-cse", "nary-reassociate",
        "consthoist", "load-store-vectorizer", "mergeicmps", "expand-memcmp", "partially-inline-libcalls",
        "codegenprepare", "early-machinelicm", "machine-cse", "machine-sink", "peephole-opt", "early-tailduplication"})
    gate->setDisabled(pass);
  return gate;
}

void tt_skip_passes_for_ptx(LLVMContextRef context) {
  static llvm::OptPassGate *const gate = make_gate();
  llvm::unwrap(context)->setOptPassGate(*gate);
}

#include "../Checks.h"

bool tt_llvm_mlir_addressof_verify(tt_op *op) {
  const char *name = tt_llvm_mlir_addressof_global_name(op);
  const tt_op *symbol = tt_lookup_symbol(op, name);
  return (symbol && symbol->kind == TT_LLVM_FUNC) || tt_check_symbol(op, name, TT_LLVM_MLIR_GLOBAL);
}

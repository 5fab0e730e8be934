#include "../Folding.h"

bool tt_llvm_intr_assume_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  return tt_erase_if_true(op, tt_llvm_intr_assume_condition(op));
}

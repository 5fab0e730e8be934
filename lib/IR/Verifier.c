// Runs each op's own verifier.

#include "tt/IR/Verifier.h"

bool tt_verify(tt_op *root) {
  TT_FOR_NESTED_OPS (op, root)
    if (op->info->verify && !op->info->verify(op))
      return false;
  return true;
}

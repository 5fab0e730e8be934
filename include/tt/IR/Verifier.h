// Checks all that passes and the interpreter take for granted: what each op declares, its own rules, terminators,
// isolation, dominance and symbols.

#ifndef TT_IR_VERIFIER_H
#define TT_IR_VERIFIER_H

#include "tt/IR/Op.h"

/// Marks a tt.func whose tiles have become buffers. Its types are then those of whole programs.
#define TT_ON_BUFFERS_ATTR "tt.on_buffers"

/// Checks `root` and the ops in it. Reports the first fault and returns false.
bool tt_verify(tt_op *root);

#endif

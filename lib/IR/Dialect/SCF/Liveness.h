// Which values in a loop matter: those that an effect, a used result or a decision to go on depends on.

#ifndef TT_IR_DIALECT_SCF_LIVENESS_H
#define TT_IR_DIALECT_SCF_LIVENESS_H

#include "../Folding.h"

/// Maps each such value to itself. A carried value that only feeds its own next value is not among them.
tt_map tt_scf_live_values(tt_op *loop, tt_arena *arena);

#endif

// The parts of the verifier. Each reports the first fault and returns false.

#ifndef TT_IR_VERIFIERPARTS_H
#define TT_IR_VERIFIERPARTS_H

#include "tt/IR/Queries.h"

/// Whether a value of a declared op may have `type`.
bool tt_verify_type(const tt_op *op, tt_type *type);
/// What Ops.td says of the op's operands, results and attributes.
bool tt_verify_declaration(const tt_op *op);
/// That each operand within `root` is defined before its use. Successors are already known to be in their regions.
bool tt_verify_dominance(tt_op *root, tt_arena *arena);

#endif

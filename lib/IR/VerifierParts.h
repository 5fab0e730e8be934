// The parts of the verifier. Each reports the first fault and returns false.

#ifndef TT_IR_VERIFIERPARTS_H
#define TT_IR_VERIFIERPARTS_H

#include "tt/IR/Queries.h"

/// Whether a value of a declared op may have `type`.
/// Whether `op` is one of Triton's, or lies in a tt.func.
bool tt_has_triton_limits(const tt_op *op);
bool tt_verify_type(const tt_op *op, tt_type *type, bool in_triton);
/// What Ops.td says of the op's operands, results and attributes.
bool tt_verify_declaration(const tt_op *op);
/// That each operand within `root` is defined before its use. Successors are already known to be in their regions.
bool tt_verify_dominance(tt_op *root, tt_arena *arena);

/// Lets tt_lookup_symbol find `op` without a search, for as long as it keeps its name and place.
void tt_note_symbol(tt_op *op);

#endif

// What a GPU thread does that no other dialect says, for any vendor.

#ifndef TT_IR_DIALECT_SIMT_H
#define TT_IR_DIALECT_SIMT_H

#include "tt/IR/Dialect/MemRef.h"
#include "tt/IR/Dialect/SIMT/Ops.h"

tt_value *tt_simt_concat(tt_builder *b, tt_values parts);

/// False for a kind of memref.atomic_rmw that no GPU has an instruction for.
bool tt_instruction_for_rmw(tt_rmw_kind kind, tt_atomic_kind *instruction);

#endif

// The instructions of Intel's Ponte Vecchio as a lane sees them, and the ways between a lane's registers and the
// whole-subgroup values of XeGPU.

#ifndef TT_IR_DIALECT_XE_H
#define TT_IR_DIALECT_XE_H

#include "tt/IR/Dialect/Xe/Ops.h"

enum { TT_XE_LANES = 16, TT_DPAS_ROWS = 8, TT_XE_BLOCK_BYTES = 32 };

/// Whether `op` is compiled for a chip that has these instructions.
bool tt_has_block_loads(const tt_op *op);

#endif

// Triton IR: programs that work on whole tiles.

#ifndef TT_IR_DIALECT_TRITON_H
#define TT_IR_DIALECT_TRITON_H

#include "tt/IR/Dialect/Triton/Ops.h"

#endif

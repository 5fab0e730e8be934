// The border between tensors and buffers.

#ifndef TT_IR_DIALECT_BUFFERIZATION_H
#define TT_IR_DIALECT_BUFFERIZATION_H

#include "tt/IR/Dialect/Bufferization/Ops.h"

#endif

// Buffers, and views of them. Shapes.h has the builders that serve tensors too.

#ifndef TT_IR_DIALECT_MEMREF_H
#define TT_IR_DIALECT_MEMREF_H

#include "tt/IR/Dialect/MemRef/Ops.h"

#endif

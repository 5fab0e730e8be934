// Tensors as values. Shapes.h has the builders that serve memrefs too.

#ifndef TT_IR_DIALECT_TENSOR_H
#define TT_IR_DIALECT_TENSOR_H

#include "tt/IR/Dialect/Tensor/Ops.h"

#endif

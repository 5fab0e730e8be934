// Kernels at thread level, their ids and their binaries.

#ifndef TT_IR_DIALECT_GPU_H
#define TT_IR_DIALECT_GPU_H

#include "tt/IR/Dialect/GPU/Ops.h"

#endif

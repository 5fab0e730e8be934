// A model's global tensors.

#ifndef TT_IR_DIALECT_MLPROGRAM_H
#define TT_IR_DIALECT_MLPROGRAM_H

#include "tt/IR/Dialect/MLProgram/Ops.h"

#endif

// The LLVM ops that front ends write.

#ifndef TT_IR_DIALECT_LLVM_H
#define TT_IR_DIALECT_LLVM_H

#include "tt/IR/Dialect/LLVM/Ops.h"

#endif

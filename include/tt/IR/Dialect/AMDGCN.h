// AMD's matrix instructions.

#ifndef TT_IR_DIALECT_AMDGCN_H
#define TT_IR_DIALECT_AMDGCN_H

#include "tt/IR/Dialect/AMDGCN/Ops.h"

#endif

// Unspecified values.

#ifndef TT_IR_DIALECT_UB_H
#define TT_IR_DIALECT_UB_H

#include "tt/IR/Dialect/UB/Ops.h"

#endif

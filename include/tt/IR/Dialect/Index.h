// Arithmetic on indices. Its constants are read as arith.constant.

#ifndef TT_IR_DIALECT_INDEX_H
#define TT_IR_DIALECT_INDEX_H

#include "tt/IR/Dialect/Index/Ops.h"

#endif

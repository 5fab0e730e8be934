// Complex numbers.

#ifndef TT_IR_DIALECT_COMPLEX_H
#define TT_IR_DIALECT_COMPLEX_H

#include "tt/IR/Dialect/Complex/Ops.h"

#endif

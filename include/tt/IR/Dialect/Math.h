// Mathematical functions.

#ifndef TT_IR_DIALECT_MATH_H
#define TT_IR_DIALECT_MATH_H

#include "tt/IR/Dialect/Math/Ops.h"

#endif

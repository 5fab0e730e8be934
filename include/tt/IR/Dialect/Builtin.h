// The module op.

#ifndef TT_IR_DIALECT_BUILTIN_H
#define TT_IR_DIALECT_BUILTIN_H

#include "tt/IR/Dialect/Builtin/Ops.h"

#endif

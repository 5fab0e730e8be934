// Branches between blocks.

#ifndef TT_IR_DIALECT_CF_H
#define TT_IR_DIALECT_CF_H

#include "tt/IR/Dialect/CF/Ops.h"

#endif

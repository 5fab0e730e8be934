// Work that runs beside the rest, on the host.

#ifndef TT_IR_DIALECT_ASYNC_H
#define TT_IR_DIALECT_ASYNC_H

#include "tt/IR/Dialect/Async/Ops.h"

#endif

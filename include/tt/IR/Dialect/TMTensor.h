// torch-mlir's scans, scatters, sorts and attention.

#ifndef TT_IR_DIALECT_TMTENSOR_H
#define TT_IR_DIALECT_TMTENSOR_H

#include "tt/IR/Dialect/TMTensor/Ops.h"

#endif

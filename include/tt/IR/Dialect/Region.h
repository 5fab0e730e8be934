// IMEX's regions that say where their ops are meant to run.

#ifndef TT_IR_DIALECT_REGION_H
#define TT_IR_DIALECT_REGION_H

#include "tt/IR/Dialect/Region/Ops.h"

/// Whether the nearest region.env_region around `op` has a #region.gpu_env.
bool tt_is_in_gpu_region(const tt_op *op);

#endif

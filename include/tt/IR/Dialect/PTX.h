// NVIDIA's instructions for matrices, asynchronous copies and mbarriers.

#ifndef TT_IR_DIALECT_PTX_H
#define TT_IR_DIALECT_PTX_H

#include "tt/IR/Dialect/PTX/Ops.h"

tt_op *tt_ptx_wgmma_fence(tt_builder *b, tt_values inputs);
tt_op *tt_ptx_wgmma_wait(tt_builder *b, tt_values inputs, int64_t pendings);

#endif

// Hopper's matrix engine, TMA and mbarriers, on whole tiles.

#ifndef TT_IR_DIALECT_TRITONNVIDIAGPU_H
#define TT_IR_DIALECT_TRITONNVIDIAGPU_H

#include "tt/IR/Dialect/TritonNvidiaGPU/Ops.h"

/// Marks a ub.poison whose registers need not even be cleared.
#define TT_UNREAD_ATTR "ttng.unread"

enum { TT_TENSOR_MAP_BYTES = 128, TT_MAP_STAGING_BYTES = 256, TT_MAX_BUILT_MAPS = 8 };

tt_op *tt_ttng_warp_group_dot_wait(tt_builder *b, tt_values inputs, int64_t pendings);
bool tt_can_hand_over(tt_type *type);

#endif

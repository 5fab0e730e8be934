#include "tt/IR/Dialect/TritonNvidiaGPU.h"

tt_op *tt_ttng_warp_group_dot_wait(tt_builder *b, tt_values inputs, int64_t pendings) {
  return tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_TTNG_WARP_GROUP_DOT_WAIT),
                                    .groups = {inputs},
                                    .results = tt_value_types(b->module, inputs),
                                    .props = {tt_i32_attr(b->ctx, pendings)}});
}

// The ops that pass their operands on.

#include "tt/IR/Dialect/PTX.h"

static tt_op *pass_on(tt_builder *b, int kind, tt_values inputs, tt_attr *prop) {
  return tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, kind),
                                    .groups = {inputs},
                                    .results = tt_value_types(b->module, inputs),
                                    .props = {prop}});
}

tt_op *tt_ptx_wgmma_fence(tt_builder *b, tt_values inputs) { return pass_on(b, TT_PTX_WGMMA_FENCE, inputs, NULL); }

tt_op *tt_ptx_wgmma_wait(tt_builder *b, tt_values inputs, int64_t pendings) {
  return pass_on(b, TT_PTX_WGMMA_WAIT, inputs, tt_i32_attr(b->ctx, pendings));
}

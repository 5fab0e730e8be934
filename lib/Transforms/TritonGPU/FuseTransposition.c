// Rewrites local_alloc(trans(x)) as memdesc_trans(local_alloc(x)). The tile then reaches shared memory as it was
// loaded, so the copy can be asynchronous, and x and its transpose can share one buffer.

#include "Dots.h"

#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

/// Returns the new allocation, or NULL if `alloc` stays.
static tt_op *fuse(tt_op *alloc) {
  tt_value *buffer = tt_result(alloc);
  tt_op *trans = tt_defined_by(tt_skip_conversions(tt_ttg_local_alloc_src(alloc)), TT_TRITON_TRANS);
  if (!trans || !tt_shared_layout_of(buffer->type) || !tt_is_read_only(buffer))
    return NULL;

  tt_ints order = tt_triton_trans_order(trans);
  int inverse[TT_MAX_RANK] = {0};
  for (int i = 0; i < order.count; i++)
    inverse[order.at[i]] = i;
  tt_shared_layout layout = tt_shared_transpose(tt_shared_layout_of(buffer->type), inverse);
  tt_value *source = tt_share_tile(tt_triton_trans_src(trans), &layout);
  tt_builder b = tt_builder_before(alloc);
  tt_replace_op(NULL, alloc, tt_ttg_memdesc_trans(&b, source, order));
  return source->op;
}

bool tt_tritongpu_fuse_transposition(tt_op *function, tt_arena *arena) {
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if ((*op)->block && (*op)->kind == TT_TTG_LOCAL_ALLOC)
      for (tt_op *alloc = fuse(*op); alloc; alloc = fuse(alloc))
        changed = true;
  if (changed)
    tt_erase_dead_ops(function);
  return true;
}

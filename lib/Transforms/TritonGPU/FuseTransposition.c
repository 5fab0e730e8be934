// Rewrites local_alloc(trans(x)) as memdesc_trans(local_alloc(x)). The tile then reaches shared memory as it was
// loaded, so the copy can be asynchronous, and x and its transpose can share one buffer. A loop's tile that must still
// be turned on its way to shared memory is turned in registers, in blocks.

#include "Dots.h"

#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/LayoutPlan.h"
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

/// A thread reads four columns of as many rows as give 16 bytes, and writes each column at once. Eight lanes differ in
/// one swizzle bit of the row and two of the run, and so meet in no bank. A small tile has shorter runs, down to a
/// word, so that all threads take part.
static tt_layout block_layout(const tt_tile_shape *shape, int across, int element_bytes, const tt_op *alloc) {
  int along = 1 - across, num_warps = tt_num_warps(alloc), size[2], threads[2], warps[2];
  size[across] = 4;
  int64_t share = (INT64_C(1) << tt_tile_bits(shape)) / size[across] / tt_num_threads(alloc);
  size[along] = (int)TT_MIN(TT_MAX(share, TT_MAX(TT_BANK_BYTES / element_bytes, 1)), TT_ACCESS_BYTES / element_bytes);
  threads[across] = 8;
  threads[along] = tt_warp_size(alloc) / 8;
  warps[across] = TT_MIN(num_warps, TT_MAX((1 << shape->bits[across]) / 32, 1));
  warps[along] = num_warps / warps[across];
  tt_layout layout = tt_layout_blocked(shape, size, threads, warps, (int[]){across, along});
  const uint32_t *lane = layout.lane.bases;
  layout.lane = (tt_linear_map){layout.lane.count, {lane[0], lane[3], lane[4], lane[1], lane[2], lane[5]}};
  return layout;
}

static void turn_in_blocks(tt_op *alloc) {
  tt_value *tile = tt_ttg_local_alloc_src(alloc);
  const tt_shared_layout *shared = tt_shared_layout_of(tt_result(alloc)->type);
  tt_nvmma_form form;
  if (!tile || tile->type->rank != 2 || !tt_is_load(tile->op) || !tt_enclosing_op(alloc, TT_TRAIT_LOOP) || !shared ||
      !tt_match_nvmma(shared, 8 * tt_element_bytes(tile->type), &form) || tt_fastest_dim(tile) != form.transposed)
    return;
  // Most warps would only repeat the blocks of others. cp.async can put so few words in their places one by one.
  if (tt_element_bytes(tile->type) == TT_SMALLEST_COPY_BYTES && tt_layout_registers(tt_layout_of(tile->type)) <= 4)
    return;
  tt_layout layout = block_layout(&shared->shape, form.transposed, tt_element_bytes(tile->type), alloc);
  tt_builder b = tt_builder_before(alloc);
  tt_ttg_local_alloc_set_src(alloc, tt_convert_layout(&b, tile, tt_layout_attr(b.ctx, &layout)));
}

bool tt_tritongpu_fuse_transposition(tt_op *function, tt_arena *arena) {
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if ((*op)->block && (*op)->kind == TT_TTG_LOCAL_ALLOC)
      for (tt_op *alloc = fuse(*op); alloc; alloc = fuse(alloc))
        changed = true;
  if (changed)
    tt_erase_dead_ops(function);
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_TTG_LOCAL_ALLOC)
      turn_in_blocks(op);
  return true;
}

// Without a barrier, the warps of a long loop drift apart. Where neighbours share a line of the cache, their parts of
// it then reach memory at different times, which can halve the loop's speed. A barrier behind each iteration's loads
// keeps them together. A loop that only loads gets none, since it would keep ptxas from loading iterations ahead.

#include "Layouts/Costs.h"
#include "Layouts/Rules.h"
#include "tt/IR/Builder.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Support/LayoutPlan.h"
#include "tt/Transforms/TritonGPU/Passes.h"

static bool warps_share_lines(const tt_axis_info *axes, const tt_op *access) {
  const tt_layout *layout = tt_layout_of(access->operands[0]->type);
  tt_access_pattern pattern = tt_access_pattern_of(axes, access);
  bool aligned = tt_axis_of(axes, access->operands[0], pattern.dim).divisibility >= TT_ACCESS_BYTES;
  for (int bit = 0; !pattern.guessed && bit < layout->warp.count; bit++) {
    uint32_t step = layout->warp.bases[bit] & pattern.dense;
    int64_t bytes = (int64_t)tt_tile_coordinate(&layout->shape, step, pattern.dim) * pattern.bytes;
    if (bytes && (bytes < TT_CACHE_LINE_BYTES || !aligned))
      return true;
  }
  return false;
}

/// Dots, reductions and conversions bring barriers of their own.
static bool only_streams(const tt_op *op) {
  if (op->kind == TT_TRITON_LOAD || op->kind == TT_TRITON_STORE || tt_has_trait(op, TT_TRAIT_TERMINATOR))
    return true;
  return tt_is_pure(op) && !op->num_regions && op->kind != TT_TRITON_DOT && op->kind != TT_TTG_CONVERT_LAYOUT;
}

static void pace(const tt_axis_info *axes, tt_op *loop) {
  tt_op *last_load = NULL;
  bool shares = false, stores = false;
  for (tt_op *op = tt_scf_for_body(loop)->first; op; op = op->next) {
    if (!only_streams(op))
      return;
    shares |= tt_is_tensor_access(op) && op->operands[0]->type->rank && warps_share_lines(axes, op);
    stores |= op->kind == TT_TRITON_STORE;
    if (op->kind == TT_TRITON_LOAD && !stores)
      last_load = op;
  }
  if (shares && stores) {
    tt_builder b = last_load ? tt_builder_after(last_load) : tt_builder_before(tt_scf_for_body(loop)->first);
    tt_gpu_barrier(&b);
  }
}

bool tt_tritongpu_pace_warps(tt_op *function, tt_arena *arena) {
  if (!tt_has_layouts(function) || !tt_contains_op(function, TT_SCF_FOR))
    return true;
  const tt_axis_info *axes = tt_analyze_axes(function, arena);
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_SCF_FOR)
      pace(axes, op);
  return true;
}

// Volta has no ldmatrix, so a thread reads its fragments from shared memory itself. Its m8n8k4 takes each operand by
// rows or by columns. This pass chooses the order in which each was loaded, and then tiles the dot so that a thread's
// share of it lies in runs of 16 bytes. It leaves conversions around the dot.

#include "Dots.h"

#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Support/LayoutPlan.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum { VOLTA = 70, WARP_TILE = 16 }; // the four products of an instruction make a square of this size

/// A tile that is read from a buffer lies as the buffer does.
static bool lies_across(const tt_op *dot, tt_dot_operand operand) {
  tt_value *value = tt_skip_conversions(tt_dot_operand_of(dot, operand));
  int outer = tt_outer_dim(value->type->rank, operand);
  if (!tt_defined_by(value, TT_TTG_LOCAL_LOAD))
    return tt_fastest_dim(value) == outer;
  const tt_shared_layout *shared = tt_shared_layout_of(value->op->operands[0]->type);
  return shared->offset.bases[0] & tt_tile_mask(&shared->shape, outer);
}

/// The warps of the accumulator's layout. Those that would only compute copies move to where there is work left.
static void count_warps(const tt_layout *layout, int *warps) {
  const tt_tile_shape *shape = &layout->shape;
  int m = shape->rank - 2, n = shape->rank - 1, left = 1 << layout->warp.count;
  for (int dim = 0; dim < shape->rank; dim++) {
    int most = TT_MAX((1 << shape->bits[dim]) / (dim < m ? 1 : WARP_TILE), 1);
    int given = 1 << __builtin_popcount(tt_linear_image_bits(&layout->warp) & tt_tile_mask(shape, dim));
    left /= warps[dim] = TT_MIN(given, most);
  }
  for (; left > 1; left /= 2)
    warps[(1 << shape->bits[m]) / warps[m] > WARP_TILE ? m : n] *= 2;
}

static void update(tt_op *dot, const tt_matrix_instruction *instruction) {
  while (instruction->along_m || instruction->along_n)
    instruction--;
  bool along_m = lies_across(dot, TT_OPERAND_A), along_n = lies_across(dot, TT_OPERAND_B);
  while (instruction->along_m != along_m || instruction->along_n != along_n)
    instruction++;
  const tt_layout *old = tt_layout_of(tt_result(dot)->type);
  int warps[TT_MAX_RANK];
  count_warps(old, warps);
  int run = TT_ACCESS_BYTES / tt_element_bytes(tt_triton_dot_a(dot)->type);
  tt_dot_layouts layouts = tt_layouts_for(instruction, &old->shape, tt_dot_k(dot), warps, run);
  tt_set_dot_layouts(dot, &layouts);
}

bool tt_tritongpu_update_mma_for_volta(tt_op *function, tt_arena *arena) {
  bool changed = false;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    tt_matrix_tiling tiling;
    if ((*op)->kind == TT_TRITON_DOT && tt_dot_has_layouts(*op) && tt_find_tiling(*op, VOLTA, &tiling)) {
      update(*op, tiling.instruction);
      changed = true;
    }
  }
  if (changed)
    tt_erase_dead_ops(function);
  return true;
}

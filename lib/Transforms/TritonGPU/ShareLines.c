// Where a tile's rows are short and the next program continues them, as in a transposition, neighbouring programs
// share lines of the L2 cache.
//
// A load then has a miss fetch the whole line, since memory serves long runs faster and the neighbour is about to ask
// for the rest.
//
// Unaligned rows of a store end within a sector. If the neighbour completes that too late, the cache reads it from
// memory first. Programs drift apart less with fewer blocks on a multiprocessor, and unused shared memory keeps blocks
// out.

#include "Dots.h"
#include "Layouts/Costs.h"
#include "Layouts/Rules.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Transforms/TritonGPU/Passes.h"

enum {
  FEWEST_TILE_BYTES = 4 << 10,
  MOST_TILE_BYTES = 8 << 10,
  LEAST_PITCH_BYTES = 4 << 10,
  THINNING_BYTES = 32 << 10, // of which six fit
};

static bool shares_lines(const tt_op *access, const tt_access_pattern *pattern) {
  const tt_value *pointers = access->operands[0];
  int64_t length = pointers->type->shape[pattern->dim];
  if (length == 1 || length == pointers->type->num_elements || length * pattern->bytes > TT_CACHE_LINE_BYTES)
    return false;
  uint64_t first = (uint64_t)tt_guess_scalar(pointers, (int[3]){0});
  for (int axis = 0; axis < 3; axis++) {
    int ids[3] = {0};
    ids[axis] = 1;
    if ((uint64_t)tt_guess_scalar(pointers, ids) - first == (uint64_t)length)
      return true;
  }
  return false;
}

/// What the starts of rows are multiples of, in elements. Hints promise too little of a base, so that does not count.
static int64_t alignment_of(const tt_axis_info *axes, const tt_value *pointers, int dim) {
  int64_t alignment = INT32_MAX;
  for (const tt_op *op; (op = pointers->op) && (op->kind == TT_TRITON_ADDPTR || op->kind == TT_TRITON_BROADCAST);) {
    if (op->kind == TT_TRITON_ADDPTR)
      alignment = TT_MIN(alignment, tt_axis_of(axes, tt_triton_addptr_offset(op), dim).divisibility);
    pointers = op->operands[0];
  }
  return alignment;
}

/// Rows of floats that are known to be multiples of 4 are mostly multiples of 8 too.
static bool splits_sectors(const tt_axis_info *axes, const tt_op *store, const tt_access_pattern *pattern) {
  int64_t alignment = alignment_of(axes, store->operands[0], pattern->dim) * pattern->bytes;
  return alignment < (pattern->bytes > 2 ? TT_SECTOR_BYTES / 2 : TT_SECTOR_BYTES);
}

/// Smaller tiles need all the blocks, as reductions and loops do, and larger ones have few anyway. Rows that lie close
/// together were seen to lose.
static bool gains_from_fewer_blocks(const tt_op *store, const tt_access_pattern *pattern) {
  tt_type *tile = store->operands[0]->type;
  uint16_t distances[TT_INDEX_BITS];
  tt_guess_distances(store->operands[0], distances);
  tt_tile_shape shape = tt_tile_shape_of_type(tile);
  uint32_t across = ~tt_tile_mask(&shape, pattern->dim);
  int64_t bytes = tile->num_elements * pattern->bytes,
          pitch = (int64_t)distances[__builtin_ctz(across)] * pattern->bytes;
  return bytes >= FEWEST_TILE_BYTES && bytes <= MOST_TILE_BYTES && pitch >= LEAST_PITCH_BYTES && !pattern->repeats &&
         !tt_contains_op(tt_enclosing_op(store, TT_TRAIT_FUNCTION), TT_TRITON_REDUCE);
}

bool tt_tritongpu_share_lines(tt_op *function, tt_arena *arena) {
  if (!tt_has_layouts(function) || tt_holds_dot(function))
    return true;
  tt_context *ctx = tt_op_context(function);
  const tt_axis_info *axes = NULL;
  TT_FOR_NESTED_OPS (op, function) {
    if (!tt_is_tensor_access(op) || op->operands[0]->type->rank < 2)
      continue;
    axes = axes ? axes : tt_analyze_axes(function, arena);
    tt_access_pattern pattern = tt_access_pattern_of(axes, op);
    if (!shares_lines(op, &pattern))
      continue;
    if (op->kind == TT_TRITON_LOAD)
      tt_set_attr(op, TT_WHOLE_LINES_ATTR, tt_unit_attr(ctx));
    else if (op->kind == TT_TRITON_STORE && splits_sectors(axes, op, &pattern) && gains_from_fewer_blocks(op, &pattern))
      tt_set_attr(function, TT_LEAST_SHARED_ATTR, tt_i32_attr(ctx, THINNING_BYTES));
  }
  return true;
}

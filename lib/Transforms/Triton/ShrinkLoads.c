// Kernels for quantized weights load a packed word, or a group's scale, once for each element that it serves, as in
// `weights + k // 8`. In a loop with dots, such a load fetches each run of equal pointers once, and a broadcast repeats
// it. Its tile then takes that much less shared memory, and fewer reads of it.

#include "Samples.h"
#include "Shapes.h"
#include "Signs.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

static bool shrink(const tt_axis_info *axes, tt_op *load, int dim, int64_t run, tt_arena *arena) {
  tt_value **operands = tt_arena_copy(arena, load->operands, sizeof *operands * (size_t)load->num_operands);
  if (!tt_sample(operands, load->num_operands, dim, run, axes, arena))
    return false;
  for (int i = 0; i < load->num_operands; i++)
    tt_set_operand(load, i, operands[i]);
  tt_type *whole = tt_result(load)->type;
  tt_builder b = tt_builder_after(load);
  tt_value *tile = tt_result(tt_build_like(&b, load, tt_operands(load), TT_TYPES(tt_sampled_type(whole, dim, run))));
  if (run < whole->shape[dim]) {
    tt_type *repeated = tt_with_new_dim(tile->type, dim + 1, run);
    tile = tt_spread(&b, tt_add_dim(&b, tile, dim + 1), repeated);
    tile = tt_triton_reshape(&b, whole, tile);
  }
  tt_op_remark(load, "this load fetches each run of %d equal addresses once", (int)run);
  tt_replace_op(NULL, load, tt_spread(&b, tile, whole));
  return true;
}

static bool is_candidate(const tt_op *op) {
  const tt_op *loop = op->kind == TT_TRITON_LOAD ? tt_enclosing_op(op, TT_TRAIT_LOOP) : NULL;
  if (!loop || !tt_is_tensor(op->operands[0]->type) || op->operands[0]->type->encoding ||
      op->operands[0]->type->rank == TT_MAX_RANK || tt_effects(op) & TT_TRAIT_ORDERED)
    return false;
  return tt_contains_op(loop, TT_TRITON_DOT);
}

/// The dimension with the longest runs, and their length.
static int64_t longest_run(const tt_axis_info *axes, const tt_op *load, int *best) {
  int64_t longest = 1;
  for (int dim = 0; dim < load->operands[0]->type->rank; dim++) {
    int64_t run = load->operands[0]->type->shape[dim];
    for (int i = 0; i < load->num_operands; i++)
      run = TT_MIN(run, tt_axis_of(axes, load->operands[i], dim).constancy);
    if (run > longest)
      longest = run, *best = dim;
  }
  return longest;
}

bool tt_triton_shrink_loads(tt_op *function, tt_arena *arena) {
  if (!tt_divides_tensors(function))
    return true;
  bool changed = false;
  const tt_axis_info *axes = NULL;
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++) {
    if (!is_candidate(*op))
      continue;
    axes = axes ? axes : tt_analyze_axes(function, arena);
    int dim = 0;
    int64_t run = longest_run(axes, *op, &dim);
    changed |= run > 1 && shrink(axes, *op, dim, run, arena);
  }
  if (changed)
    tt_apply_patterns(function, &(tt_patterns){.canonicalize = true});
  return true;
}

// Turns a linalg.tiled_loop on buffers into one scf.parallel over its parallel dimensions, around an scf.for for each
// of the others. A loop that has tensors stays.

#include "Loops.h"
#include "tt/Transforms/Linalg/Passes.h"

static void add_loops(tt_loop_nest *nest, tt_op *loop, bool parallel) {
  uint32_t reductions = tt_reduction_loops(tt_linalg_tiled_loop_iterator_types(loop));
  tt_value *lower[TT_MAX_DIMS], *upper[TT_MAX_DIMS], *step[TT_MAX_DIMS], *counters[TT_MAX_DIMS];
  int count = 0, first = nest->depth;
  for (int i = 0; i < tt_linalg_tiled_loop_lower(loop).count; i++) {
    if ((reductions >> i & 1) == parallel)
      continue;
    lower[count] = tt_linalg_tiled_loop_lower(loop).at[i];
    upper[count] = tt_linalg_tiled_loop_upper(loop).at[i];
    step[count] = tt_linalg_tiled_loop_step(loop).at[i];
    counters[count++] = tt_linalg_tiled_loop_body(loop)->args[i];
  }
  tt_nest_add_loops(nest, parallel, count, lower, upper, step);
  for (int i = 0; i < count; i++)
    tt_replace_all_uses(counters[i], nest->counters[first + i]);
}

static void lower(tt_op *loop) {
  tt_loop_nest nest = {.inside = tt_builder_before(loop)};
  add_loops(&nest, loop, true);
  add_loops(&nest, loop, false);
  tt_block *body = tt_linalg_tiled_loop_body(loop);
  for (int i = nest.depth; i < body->num_args; i++)
    tt_replace_all_uses(body->args[i], loop->operands[2 * nest.depth + i]);
  tt_scf_move_ops(&nest.inside, body, TT_NO_VALUES);
  tt_erase_op(loop);
}

bool tt_convert_linalg_tiled_loops_to_scf(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_LINALG_TILED_LOOP && tt_is_on_buffers(*op))
      lower(*op);
  return true;
}

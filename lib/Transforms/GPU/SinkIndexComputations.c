// Copies cheap ops into the gpu.launch that uses their results, if the launch then takes no further value from outside.
// The kernel has fewer arguments, and its constants can be folded.

#include "Kernels.h"

enum { MAX_DEPTH = 64 };

typedef struct sinker {
  tt_map captured, refused, copies;
  tt_builder b;
} sinker;

static bool is_cheap(const tt_op *op) {
  return op && (op->kind == TT_MEMREF_DIM || op->kind == TT_ARITH_SELECT || op->kind == TT_ARITH_CMPI ||
                (op->kind == TT_ARITH_CONSTANT && !tt_is_tensor(tt_result(op)->type)));
}

/// A copy that turns out not to be needed is erased at the end.
static bool sink(sinker *s, tt_value *value, int depth) {
  if (tt_map_get(&s->copies, value))
    return true;
  bool can = is_cheap(value->op) && depth < MAX_DEPTH && !tt_map_get(&s->refused, value);
  for (int i = 0; can && i < value->op->num_operands; i++)
    can = sink(s, value->op->operands[i], depth + 1) || tt_map_get(&s->captured, value->op->operands[i]);
  if (can)
    tt_clone(&s->b, value->op, &s->copies);
  else
    tt_map_put(&s->refused, value, value);
  return can;
}

static void sink_into(tt_op *launch, tt_arena *arena) {
  sinker s = {{.arena = arena}, {.arena = arena}, {.arena = arena}, tt_builder_at_start(tt_gpu_launch_body(launch))};
  tt_value **captured = tt_captured_values(launch, arena);
  for (int i = 0; i < arrlen(captured); i++)
    tt_map_put(&s.captured, captured[i], captured[i]);
  for (int i = 0; i < arrlen(captured); i++)
    sink(&s, captured[i], 0);
  arrfree(captured);
  TT_FOR_NESTED_OPS (op, launch)
    for (int i = 0; i < op->num_operands; i++)
      tt_set_operand(op, i, tt_mapped(&s.copies, op->operands[i]));
  for (tt_op *copy = s.b.before->prev, *earlier; copy; copy = earlier) {
    earlier = copy->prev;
    if (tt_is_dead(copy))
      tt_erase_op(copy);
  }
}

bool tt_gpu_launch_sink_index_computations(tt_op *root, tt_arena *arena) {
  TT_FOR_NESTED_OPS (op, root)
    if (op->kind == TT_GPU_LAUNCH)
      sink_into(op, arena);
  return true;
}

// Turns a nest of scf.parallel loops that gpu-map-parallel-loops has marked into a gpu.launch. A dimension that is
// mapped to blocks or threads takes its counter from their ids, and a sequential one becomes an scf.for.

#include "Kernels.h"

#include <string.h>

enum { PROCESSORS = 6, SEQUENTIAL = PROCESSORS, UNKNOWN };

/// Its number is that of its id among the arguments of a launch's body.
static int processor_of(const tt_op *loop, int dim) {
  static const char *const names[] = {"block_x",  "block_y",  "block_z",   "thread_x",
                                      "thread_y", "thread_z", "sequential"};
  tt_attr *mapping = loop->kind == TT_SCF_PARALLEL ? tt_op_attr(loop, "mapping") : NULL;
  if (!mapping || mapping->kind != TT_ATTR_ARRAY || dim >= mapping->count ||
      mapping->items[dim]->kind != TT_ATTR_OPAQUE)
    return UNKNOWN;
  const char *text = mapping->items[dim]->text;
  if (!strstr(text, "map = (d0) -> (d0),") || !strstr(text, "bound = (d0) -> (d0)>"))
    return UNKNOWN;
  for (int i = 0; i < TT_COUNT(names); i++)
    if (strstr(text, names[i]))
      return i;
  return UNKNOWN;
}

static bool is_mapped(const tt_op *op) {
  for (int dim = 0; op->kind == TT_SCF_PARALLEL && dim < tt_scf_parallel_lower(op).count; dim++)
    if (processor_of(op, dim) < PROCESSORS)
      return true;
  return false;
}

static tt_op *inner_loop(const tt_op *loop) {
  TT_FOR_OPS (op, tt_scf_parallel_body(loop))
    if (is_mapped(op))
      return op;
  return NULL;
}

/// Every thread runs what stands beside an inner loop, and the host computes the bounds of all.
static bool can_launch(const tt_op *outer) {
  unsigned taken = 0;
  for (const tt_op *loop = outer; loop; loop = inner_loop(loop)) {
    for (int dim = 0; dim < tt_scf_parallel_lower(loop).count; dim++) {
      int processor = processor_of(loop, dim);
      if (processor == UNKNOWN || (processor < PROCESSORS && taken >> processor & 1))
        return false;
      taken |= 1u << processor;
    }
    for (int i = 0; i < loop->num_operands; i++)
      if (tt_is_defined_within(loop->operands[i], outer) && !tt_constant_attr(loop->operands[i]))
        return false;
    const tt_op *inner = inner_loop(loop);
    TT_FOR_OPS (op, tt_scf_parallel_body(loop))
      if (loop->num_results || (inner && op != inner && op->next && tt_effects(op)))
        return false;
  }
  return true;
}

static tt_value *outside(tt_builder *b, tt_value *value) {
  return tt_constant_attr(value) ? tt_arith_constant(b, tt_constant_attr(value)) : value;
}

static tt_value *trips(tt_builder *b, const tt_op *loop, int dim) {
  tt_value *upper = outside(b, tt_scf_parallel_upper(loop).at[dim]);
  tt_value *distance = tt_arith_subi(b, upper, outside(b, tt_scf_parallel_lower(loop).at[dim]));
  tt_value *count = tt_arith_ceildivsi(b, distance, outside(b, tt_scf_parallel_step(loop).at[dim]));
  return tt_arith_maxsi(b, count, tt_constant_index(b, 0));
}

static void dissolve(tt_op *loop, const tt_block *ids) {
  tt_builder b = tt_builder_before(loop);
  tt_value *counters[TT_MAX_DIMS];
  tt_values lower = tt_scf_parallel_lower(loop), step = tt_scf_parallel_step(loop);
  for (int dim = 0; dim < lower.count; dim++) {
    if (processor_of(loop, dim) != SEQUENTIAL) {
      counters[dim] =
          tt_arith_addi(&b, lower.at[dim], tt_arith_muli(&b, ids->args[processor_of(loop, dim)], step.at[dim]));
      continue;
    }
    tt_op *serial = tt_scf_for(&b, lower.at[dim], tt_scf_parallel_upper(loop).at[dim], step.at[dim], TT_NO_VALUES);
    counters[dim] = tt_scf_for_counter(serial);
    b = tt_builder_at_end(tt_scf_for_body(serial));
    b = tt_builder_before(tt_scf_yield(&b, TT_NO_VALUES));
  }
  tt_scf_move_ops(&b, tt_scf_parallel_body(loop), (tt_values){counters, lower.count});
  tt_erase_op(loop);
}

static void convert(tt_op *outer) {
  tt_builder b = tt_builder_before(outer);
  tt_value *one = tt_constant_index(&b, 1), *sizes[PROCESSORS] = {one, one, one, one, one, one};
  for (const tt_op *loop = outer; loop; loop = inner_loop(loop))
    for (int dim = 0; dim < tt_scf_parallel_lower(loop).count; dim++)
      if (processor_of(loop, dim) != SEQUENTIAL)
        sizes[processor_of(loop, dim)] = trips(&b, loop, dim);
  // A grid may be empty, but not a block.
  for (int i = TT_GPU_THREAD_IDS; i < PROCESSORS; i++) {
    sizes[0] = tt_arith_muli(&b, sizes[0], tt_arith_minsi(&b, sizes[i], one));
    sizes[i] = tt_arith_maxsi(&b, sizes[i], one);
  }
  tt_op *launch = tt_gpu_launch(&b, &(tt_gpu_launch_info){.grid = {sizes, 3}, .block = {sizes + 3, 3}});
  b = tt_builder_at_end(launch->regions[0].first);
  tt_move_before(outer, tt_gpu_terminator(&b));
  for (tt_op *loop = outer, *inner; loop; loop = inner) {
    inner = inner_loop(loop);
    dissolve(loop, launch->regions[0].first);
  }
}

bool tt_convert_parallel_loops_to_gpu(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    if (!(*op)->block || !is_mapped(*op) || processor_of(*op, 0) >= TT_GPU_THREAD_IDS)
      continue;
    const tt_op *owner = tt_enclosing_kernel(*op);
    if (owner && owner->kind == TT_FUNC_FUNC && tt_parent_op(owner)->kind != TT_GPU_MODULE && can_launch(*op))
      convert(*op);
  }
  return true;
}

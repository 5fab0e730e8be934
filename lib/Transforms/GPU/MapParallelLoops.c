// Marks the dimensions of each outermost scf.parallel for the blocks of a grid, and those of the loops within it for
// threads. Dimensions beyond three, and deeper loops, are marked sequential. A nest that has a mapping keeps it.

#include "Kernels.h"

#include <stdio.h>
#include <string.h>

static tt_attr *mapping_of(tt_context *ctx, int level, int axis) {
  char processor[16] = "sequential", text[128];
  if (level < 2 && axis >= 0 && axis < 3)
    snprintf(processor, sizeof processor, "%s_%c", level ? "thread" : "block", "xyz"[axis]);
  snprintf(text, sizeof text, "#gpu.loop_dim_map<processor = %s, map = (d0) -> (d0), bound = (d0) -> (d0)>", processor);
  return tt_text_attr(ctx, TT_ATTR_OPAQUE, text, strlen(text));
}

static void map_loops(tt_op *op, int level, bool from_innermost, const char *anchor) {
  if (op->kind == TT_SCF_PARALLEL && (level || !*anchor || tt_op_attr(op, anchor))) {
    if (tt_op_attr(op, "mapping"))
      return;
    tt_attr **items = NULL;
    for (int dim = 0, rank = tt_scf_parallel_lower(op).count; dim < rank; dim++)
      arrput(items, mapping_of(tt_op_context(op), level, from_innermost ? rank - 1 - dim : dim));
    tt_set_attr(op, "mapping", tt_list_attr(tt_op_context(op), TT_ATTR_ARRAY, (int)arrlen(items), items));
    arrfree(items);
    level++;
  }
  for (int r = 0; r < op->num_regions; r++)
    TT_FOR_BLOCKS (block, &op->regions[r])
      TT_FOR_OPS (inner, block)
        map_loops(inner, level, from_innermost, anchor);
}

bool tt_gpu_map_parallel_loops(tt_op *root, const tt_gpu_map_parallel_loops_options *options, tt_arena *arena) {
  (void)arena;
  bool from_innermost = !strcmp(options->mapping_policy, "innermost-first");
  if (!from_innermost && strcmp(options->mapping_policy, "outermost-first"))
    return tt_op_error(root, "mapping-policy is outermost-first or innermost-first, not '%s'", options->mapping_policy);
  map_loops(root, 0, from_innermost, options->anchor_attr);
  return true;
}

// Turns gpu.memset, and gpu.memcpy of memrefs that are not dense, into launches with a thread for each element. The
// runtime then needs to copy only runs of bytes.

#include "Kernels.h"

#include "tt/Transforms/GPU/Lowering.h"

static void expand(tt_op *op, tt_value *target, tt_value *source) {
  tt_builder b = tt_builder_before(op);
  tt_grid grid = tt_plan_grid(&b, tt_dims(&b, target));
  tt_value *one = tt_constant_index(&b, 1), *indices[TT_MAX_DIMS];
  tt_op *launch =
      tt_gpu_launch(&b, &(tt_gpu_launch_info){tt_operand_group(op, 0), TT_VALUES(grid.blocks, one, one),
                                              TT_VALUES(grid.threads, one, one), .is_async = op->num_results});
  tt_block *body = launch->regions[0].first;
  b = tt_builder_at_end(body);
  tt_builder inside = tt_enter_grid(&b, &grid, body->args[TT_GPU_BLOCK_IDS], body->args[TT_GPU_THREAD_IDS], indices);
  tt_values at = {indices, target->type->rank};
  tt_memref_store(&inside, op->kind == TT_GPU_MEMSET ? source : tt_memref_load(&inside, source, at), target, at);
  tt_gpu_terminator(&b);
  tt_replace_results(NULL, op, tt_results(launch));
}

bool tt_gpu_expand_copies(tt_op *root, tt_arena *arena) {
  for (tt_op **at = tt_collect_ops(root, arena); *at; at++) {
    tt_op *op = *at;
    if (op->kind != TT_GPU_MEMSET && op->kind != TT_GPU_MEMCPY)
      continue;
    tt_value *target = tt_operand_group(op, 1).at[0], *source = tt_operand_group(op, 2).at[0];
    if (!tt_is_memref(target->type) || (op->kind == TT_GPU_MEMCPY && !tt_is_memref(source->type)))
      return tt_op_error(op, "%s needs memrefs with a rank", op->info->name);
    if (op->kind == TT_GPU_MEMSET || target->type->encoding || source->type->encoding)
      expand(op, target, source);
  }
  return true;
}

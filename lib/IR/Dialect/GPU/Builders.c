// Launches, and the memory that kernels are given.

#include "Launch.h"
#include "tt/IR/Dialect/GPU.h"

#include <string.h>

static tt_values sizes_at(const tt_op *op, int group) {
  return (tt_values){op->operands + op->group_starts[group], op->group_starts[group + 3] - op->group_starts[group]};
}

tt_gpu_launch_info tt_gpu_launch_info_of(const tt_op *op) {
  return (tt_gpu_launch_info){tt_operand_group(op, 0),
                              sizes_at(op, GRID),
                              sizes_at(op, BLOCK),
                              sizes_at(op, CLUSTER),
                              tt_optional_operand(op, SHARED_BYTES),
                              op->num_results > 0};
}

static tt_op *build_launch(tt_builder *b, tt_op_state *state, const tt_gpu_launch_info *info) {
  state->groups[0] = info->dependencies;
  for (int i = 0; i < 3; i++) {
    state->groups[GRID + i] = (tt_values){info->grid.at + i, 1};
    state->groups[BLOCK + i] = (tt_values){info->block.at + i, 1};
    state->groups[CLUSTER + i] = info->cluster.count ? (tt_values){info->cluster.at + i, 1} : TT_NO_VALUES;
  }
  state->groups[SHARED_BYTES] = (tt_values){&info->shared_bytes, info->shared_bytes != NULL};
  tt_op *op = tt_build(b, state);
  if (info->is_async)
    tt_add_result(op, tt_gpu_token_type(b->ctx));
  return op;
}

tt_op *tt_gpu_launch(tt_builder *b, const tt_gpu_launch_info *info) {
  tt_op *op = build_launch(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_GPU_LAUNCH), .num_regions = 1}, info);
  tt_block *body = tt_add_block(&op->regions[0], TT_NO_TYPES);
  while (body->num_args < TT_GPU_CLUSTER_IDS + 2 * info->cluster.count)
    tt_add_block_arg(body, tt_index_type(b->ctx));
  return op;
}

tt_op *tt_gpu_launch_func(tt_builder *b, const tt_gpu_launch_info *info, const char *module, const char *kernel,
                          tt_values operands) {
  tt_op_state state = {.info = tt_op_info_of(b->ctx, TT_GPU_LAUNCH_FUNC),
                       .groups = {[KERNEL_OPERANDS] = operands},
                       .props = {tt_symbol_attr(b->ctx, module), tt_symbol_attr(b->ctx, kernel)}};
  return build_launch(b, &state, info);
}

tt_op *tt_gpu_launched_module(const tt_op *launch) {
  const tt_op *table = tt_enclosing_op(launch, TT_TRAIT_SYMBOL_TABLE);
  return tt_lookup_symbol(table && table->kind == TT_GPU_MODULE ? tt_parent_op(table) : table,
                          tt_gpu_launch_func_kernel_module(launch));
}

tt_op *tt_gpu_launched_kernel(const tt_op *launch) {
  const tt_op *module = tt_gpu_launched_module(launch);
  tt_op *kernel =
      module && module->kind == TT_GPU_MODULE ? tt_lookup_symbol(module, tt_gpu_launch_func_kernel(launch)) : NULL;
  return kernel && tt_parent_op(kernel) == module ? kernel : NULL;
}

static int first_memory(const tt_op *op) {
  return op->kind == TT_GPU_LAUNCH ? TT_GPU_CLUSTER_IDS + 2 * sizes_at(op, CLUSTER).count
                                   : tt_function_signature(op)->inputs.count;
}

tt_values tt_gpu_workgroup_memory(const tt_op *op) {
  int count = (int)tt_attr_int_or(tt_op_attr(op, "workgroup_attributions"), 0);
  return count ? (tt_values){op->regions[0].first->args + first_memory(op), count} : TT_NO_VALUES;
}

tt_values tt_gpu_private_memory(const tt_op *op) {
  const tt_block *body = op->regions[0].first;
  int first = first_memory(op) + tt_gpu_workgroup_memory(op).count;
  return first < body->num_args ? (tt_values){body->args + first, body->num_args - first} : TT_NO_VALUES;
}

tt_value *tt_gpu_add_workgroup_memory(tt_op *op, tt_type *type) {
  tt_block *body = op->regions[0].first;
  int count = tt_gpu_workgroup_memory(op).count, place = first_memory(op) + count;
  tt_value *memory = tt_add_block_arg(body, type);
  for (int i = body->num_args - 1; i >= place; i--) {
    body->args[i] = i > place ? body->args[i - 1] : memory;
    body->args[i]->index = i;
  }
  tt_set_attr(op, "workgroup_attributions", tt_i64_attr(type->ctx, count + 1));
  return memory;
}

tt_attr *tt_gpu_workgroup_space(tt_context *ctx) {
  static const char text[] = "#gpu.address_space<workgroup>";
  return tt_text_attr(ctx, TT_ATTR_OPAQUE, text, strlen(text));
}

bool tt_is_in_workgroup_space(tt_type *memref) {
  return tt_attr_int_or(memref->memory_space, 0) == TT_SHARED_SPACE ||
         memref->memory_space == tt_gpu_workgroup_space(memref->ctx);
}

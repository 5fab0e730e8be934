// A launch fits its kernel, and a reduction its values.

#include "../Checks.h"
#include "Memory.h"

bool tt_check_gpu_memory(const tt_op *op, tt_types *arguments) {
  const tt_block *body = op->regions[0].first;
  if (!body)
    return tt_op_error(op, "%s needs a body", op->info->name);
  int extra = TT_MAX(body->num_args - arguments->count, 0);
  if (!tt_check_range(op, "workgroup_attributions", tt_attr_int_or(tt_op_attr(op, "workgroup_attributions"), 0), 0,
                      extra))
    return false;
  if (!extra)
    return true;
  tt_type **types = TT_NEW_ARRAY(&op->module->arena, tt_type *, body->num_args);
  for (int i = 0; i < body->num_args; i++) {
    types[i] = i < arguments->count ? arguments->at[i] : body->args[i]->type;
    if (i >= arguments->count && !(tt_is_memref(types[i]) && tt_has_static_shape(types[i])))
      return tt_op_error(op, "the memory of %s is memrefs of known shapes, not %s", op->info->name,
                         tt_type_text(types[i]));
  }
  *arguments = (tt_types){types, body->num_args};
  return true;
}

static bool check_sizes(const tt_op *op) {
  tt_gpu_launch_info info = tt_gpu_launch_info_of(op);
  for (int i = 0; i < 6 + info.cluster.count; i++) // they stand together
    if (!tt_check_type(op, "size", info.grid.at[i]->type, info.grid.at[0]->type))
      return false;
  return tt_check_range(op, "number of results", op->num_results, 0, 1) &&
         (!info.cluster.count || tt_check_count(op, "cluster sizes", info.cluster.count, 3));
}

bool tt_gpu_launch_verify(tt_op *op) {
  tt_types arguments =
      tt_index_types(op, TT_GPU_CLUSTER_IDS + 2 * tt_gpu_launch_info_of(op).cluster.count, TT_NO_VALUES);
  return check_sizes(op) && tt_check_gpu_memory(op, &arguments) &&
         tt_check_region(op, 0,
                         (tt_region_rule){.arguments = arguments, .terminator = TT_GPU_TERMINATOR, .branches = true});
}

bool tt_gpu_launch_func_verify(tt_op *op) {
  const char *name = tt_gpu_launch_func_kernel_module(op);
  const tt_op *module = tt_gpu_launched_module(op);
  if (!check_sizes(op))
    return false;
  if (module && module->kind == TT_GPU_BINARY)
    return true;
  if ((!module || module->kind != TT_GPU_MODULE) && !tt_check_symbol(op, name, TT_GPU_MODULE))
    return false;
  const tt_op *kernel = tt_gpu_launched_kernel(op);
  if (!kernel || !tt_has_trait(kernel, TT_TRAIT_FUNCTION) ||
      !tt_op_attr(kernel, kernel->kind == TT_GPU_FUNC ? "kernel" : "gpu.kernel"))
    return tt_op_error(op, "@%s has no kernel @%s", name, tt_gpu_launch_func_kernel(op));
  // A lowered kernel has lowered parameters.
  return kernel->kind != TT_GPU_FUNC ||
         tt_check_types(op, "arguments", tt_gpu_launch_func_kernel_operands(op), tt_function_signature(kernel)->inputs);
}

bool tt_gpu_all_reduce_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  if (!op->props[0] == !tt_gpu_all_reduce_body(op))
    return tt_op_error(op, "%s needs either a kind, such as add, or a body", op->info->name);
  return op->props[0]
             ? tt_check_combining_kind(op, tt_gpu_all_reduce_op(op))
             : tt_check_region(op, 0, (tt_region_rule){TT_TYPES(type, type), TT_GPU_YIELD, TT_TYPES(type), true});
}

bool tt_gpu_subgroup_reduce_verify(tt_op *op) {
  bool clustered = tt_op_attr(op, "cluster_size") != NULL;
  int64_t stride = tt_gpu_subgroup_reduce_cluster_stride(op);
  if (clustered ? !tt_is_power_of_two(tt_gpu_subgroup_reduce_cluster_size(op)) || !tt_is_power_of_two(stride)
                : stride != 1)
    return tt_op_error(op, "a cluster of %s has a size and a stride that are powers of two", op->info->name);
  return tt_check_combining_kind(op, tt_gpu_subgroup_reduce_op(op));
}

bool tt_gpu_memcpy_verify(tt_op *op) {
  return tt_check_compatible(op, tt_gpu_memcpy_dst(op)->type, tt_gpu_memcpy_src(op)->type);
}

bool tt_gpu_dynamic_shared_memory_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  return (type->rank == 1 && type->shape[0] == TT_DYNAMIC && tt_is_integer_of(type, 8) &&
          tt_is_in_workgroup_space(type)) ||
         tt_op_error(op, "%s gives memref<?xi8, #gpu.address_space<workgroup>>", op->info->name);
}

// Turns each kernel into a gpu.func that one thread runs. Requires layouts on all tensors, and no calls. The rules for
// single ops are in the other files of this folder.

#include "Lowering.h"
#include "tt/Transforms/TritonGPU/Passes.h"

static const tt_lowering_rule *const rule_tables[] = {
    tt_register_rules,  tt_control_flow_rules, tt_global_memory_rules, tt_shared_memory_rules,  tt_reduce_rules,
    tt_scan_rules,      tt_debug_rules,        tt_dot_rules,           tt_warp_group_dot_rules, tt_async_copy_rules,
    tt_warp_role_rules, tt_mbarrier_rules,     tt_tma_rules,           tt_tensor_map_rules,     tt_block_load_rules,
    tt_handover_rules,
};

tt_type *tt_lower_type(tt_type *type) {
  switch (type->kind) {
  case TT_TYPE_TENSOR: return tt_vector_type(tt_layout_registers(tt_layout_of(type)), tt_lower_type(type->element));
  case TT_TYPE_POINTER: return tt_address_type(type->ctx, TT_GLOBAL_SPACE);
  case TT_TYPE_MEMDESC: return tt_shared_address_type(type->ctx);
  default: return type;
  }
}

tt_types tt_lowered_types(tt_lowering *l, tt_values old) {
  tt_type **types = TT_NEW_ARRAY(l->arena, tt_type *, old.count);
  for (int i = 0; i < old.count; i++)
    types[i] = tt_lower_type(old.at[i]->type);
  return (tt_types){types, old.count};
}

tt_values tt_lowered_values(tt_lowering *l, tt_values old) {
  tt_value **values = TT_NEW_ARRAY(l->arena, tt_value *, old.count);
  for (int i = 0; i < old.count; i++)
    values[i] = tt_lowered(l, old.at[i]);
  return (tt_values){values, old.count};
}

bool tt_set_lowered(tt_lowering *l, const tt_value *old, tt_value *value) {
  TT_AT(l->values, old->id) = value;
  return true;
}

bool tt_set_lowered_values(tt_lowering *l, tt_values old, tt_values values) {
  for (int i = 0; i < old.count; i++)
    tt_set_lowered(l, old.at[i], values.at[i]);
  return true;
}

static tt_lowering_function *find_rule(const tt_op *op) {
  for (int i = 0; i < TT_COUNT(rule_tables); i++)
    for (const tt_lowering_rule *rule = rule_tables[i]; rule->lower; rule++)
      if (rule->kind == op->kind)
        return rule->lower;
  return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) ? tt_lower_elementwise : NULL;
}

static bool lower_op(tt_lowering *l, tt_op *op) {
  tt_lowering_function *lower = find_rule(op);
  if (!lower)
    return tt_op_error(op, "%s cannot be lowered to thread level for %s", op->info->name, l->chip->name);
  tt_builder_locate(l->b, op);
  if (tt_barrier_reason(l->barriers, op))
    tt_emit_barrier(l);
  return lower(l, op);
}

bool tt_lower_body(tt_lowering *l, const tt_block *block) {
  for (tt_op *op = block->first; op != block->last; op = op->next)
    if (!lower_op(l, op))
      return false;
  return true;
}

/// Lists the blocks that can be reached, each after those that it leads to.
static void visit_blocks(tt_block *block, tt_map *seen, tt_block ***order) {
  if (tt_map_get(seen, block))
    return;
  tt_map_put(seen, block, block);
  for (int i = 0; i < block->last->num_successors; i++)
    visit_blocks(block->last->successors[i], seen, order);
  arrput(*order, block);
}

static void add_block(tt_lowering *l, const tt_block *old, tt_region *region) {
  tt_block *block = tt_add_block(region, tt_lowered_types(l, tt_block_args(old)));
  for (int i = 0; i < old->num_args; i++)
    block->args[i]->loc = old->args[i]->loc;
  tt_set_lowered_values(l, tt_block_args(old), tt_block_args(block));
  tt_map_put(l->blocks, old, block);
}

static bool lower_block(const tt_lowering *outer, const tt_block *old, tt_value **thread) {
  tt_builder b = tt_builder_at_end(tt_map_get(outer->blocks, old));
  tt_lowering l = *thread ? *outer : tt_lowering_for(outer, &b, outer->warps);
  l.b = &b;
  *thread = l.thread;
  return tt_lower_body(&l, old) && lower_op(&l, old->last);
}

/// A block is lowered after those that dominate it, whatever their order in the text.
bool tt_lower_region(tt_lowering *l, const tt_region *old, tt_region *region) {
  if (!old->first)
    return true;
  tt_map seen = {.arena = l->arena};
  tt_block **order = NULL;
  visit_blocks(old->first, &seen, &order);
  TT_FOR_BLOCKS (block, old)
    if (tt_map_get(&seen, block))
      add_block(l, block, region);
  bool ok = true;
  while (ok && arrlen(order))
    ok = lower_block(l, arrpop(order), &l->thread);
  arrfree(order);
  return ok;
}

static bool check_signature(const tt_op *function) {
  tt_type *signature = tt_function_signature(function);
  if (signature->results.count)
    return tt_op_error(function, "a kernel cannot return values; store them through a pointer");
  for (int i = 0; i < signature->inputs.count; i++) {
    tt_type *type = signature->inputs.at[i];
    if (tt_is_tensor(type) || tt_is_memdesc(type) || tt_is_descriptor(type) || tt_is_block_pointer(type))
      return tt_op_error(function, "parameter %d is neither a number nor a pointer, so a launch cannot pass it", i);
  }
  return true;
}

static tt_op *build_kernel(tt_lowering *l, const tt_op *function) {
  tt_context *ctx = l->b->ctx;
  tt_types inputs = tt_lowered_types(l, tt_block_args(tt_triton_func_body(function)));
  tt_builder_locate(l->b, function);
  tt_op *kernel = tt_gpu_func(l->b, tt_symbol_name(function), tt_function_type(ctx, inputs, TT_NO_TYPES));
  tt_gpu_func_set_kernel(kernel, true);
  tt_gpu_func_set_arg_attrs(kernel, tt_triton_func_arg_attrs(function));
  kernel->attrs = function->attrs;
  if (!tt_op_attr(kernel, TT_SIGNATURE_ATTR))
    tt_set_attr(kernel, TT_SIGNATURE_ATTR, tt_type_attr(tt_function_signature(function)));
  tt_set_attr(kernel, TT_NUM_WARPS_ATTR, tt_i32_attr(ctx, l->warps.count));
  int64_t least = TT_MIN(tt_attr_int_or(tt_op_attr(function, TT_LEAST_SHARED_ATTR), 0), l->chip->shared_bytes);
  tt_set_attr(kernel, TT_SHARED_ATTR, tt_i32_attr(ctx, TT_MAX(l->allocation->bytes, least)));
  return kernel;
}

static bool lower_kernel(tt_builder *b, tt_op *function, tt_arena *arena) {
  tt_allocation *allocation = check_signature(function) ? tt_allocate_shared(function, arena) : NULL;
  if (!allocation || !tt_check_shared_limit(allocation))
    return false;
  tt_map blocks = {.arena = arena};
  tt_lowering l = {.b = b,
                   .arena = arena,
                   .chip = allocation->chip,
                   .axes = tt_analyze_axes(function, arena),
                   .allocation = allocation,
                   .barriers = tt_analyze_barriers(function, allocation, arena),
                   .warps = tt_warps_of(function),
                   .values = tt_new_table(arena, b->module->num_values),
                   .blocks = &blocks};
  tt_op *kernel = build_kernel(&l, function);
  return tt_lower_region(&l, &function->regions[0], &kernel->regions[0]);
}

static bool is_kernel(const tt_op *function) {
  return tt_triton_func_body(function) && !tt_is_launch_function(function) &&
         (tt_function_is_public(function) || tt_op_attr(function, TT_VARIANT_OF_ATTR));
}

bool tt_convert_tritongpu_to_threads(tt_op *root, tt_arena *arena) {
  if (root->kind != TT_BUILTIN_MODULE)
    return tt_op_error(root, "convert-tritongpu-to-threads works on a whole module");
  tt_builder b = {0};
  TT_FOR_OPS_SAFE (op, root->regions[0].first) {
    if (op->kind == TT_BUILTIN_MODULE && !tt_convert_tritongpu_to_threads(op, arena))
      return false;
    if (op->kind != TT_TRITON_FUNC)
      continue;
    if (!b.block) {
      tt_op *taken = tt_lookup_symbol(root, "kernels");
      taken = taken && taken->block == op->block && taken->kind != TT_TRITON_FUNC ? taken : NULL;
      if (taken && taken->kind != TT_GPU_MODULE)
        return tt_op_error(taken, "the lowered kernels need the name @kernels; rename this %s", taken->info->name);
      tt_builder outside = tt_builder_before(op);
      b = tt_builder_at_end(taken ? tt_gpu_module_body(taken)
                                  : tt_add_block(&tt_gpu_module(&outside, "kernels")->regions[0], TT_NO_TYPES));
    }
    tt_arena own = {0};
    bool ok = !is_kernel(op) || lower_kernel(&b, op, &own);
    tt_arena_free(&own);
    if (!ok)
      return false;
    if (tt_is_launch_function(op))
      tt_insert_op(op, b.block, NULL);
    else
      tt_erase_op(op);
  }
  return true;
}

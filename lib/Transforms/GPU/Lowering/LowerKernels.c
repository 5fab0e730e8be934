// Drives the lowering of a gpu.module's own kernels, and gives their values and signatures the new types.

#include "Lowering.h"

#include "tt/IR/Printer.h"

enum { MOST_THREADS = 1024, MOST_WARPS = 32, SHARED_ALIGNMENT = 16 };

tt_type *tt_lowered_kernel_type(tt_type *type) {
  if (tt_is_memref(type))
    return tt_vector_type(2 + 2 * type->rank, tt_index_type(type->ctx));
  if (tt_is_complex(type))
    return tt_vector_type(2, type->element);
  tt_type *element = tt_element_type(type);
  return element->kind == TT_TYPE_INTEGER ? tt_with_element(type, tt_int_type(type->ctx, element->scalar.width)) : type;
}

tt_value *tt_wrap(tt_builder *b, tt_value *value, tt_type *type) {
  const tt_op *cast = tt_defined_by(value, TT_BUILTIN_UNREALIZED_CONVERSION_CAST);
  if (cast && cast->num_operands == 1 && cast->operands[0]->type == type)
    return cast->operands[0];
  return value->type == type ? value
                             : tt_result(tt_builtin_unrealized_conversion_cast(b, TT_TYPES(type), TT_VALUES(value)));
}

tt_value *tt_unwrap(tt_builder *b, tt_value *value) { return tt_wrap(b, value, tt_lowered_kernel_type(value->type)); }

static bool is_kernel(const tt_op *op) { return op->kind == TT_GPU_FUNC && tt_gpu_func_kernel(op); }

static tt_value *memref_parameter(lowering *l, tt_block *entry, tt_type *type) {
  tt_type *index = tt_index_type(type->ctx);
  view v = {.rank = type->rank, .pointer = tt_address_type(type->ctx, TT_GLOBAL_SPACE)};
  v.address = tt_simt_ptr_to_int(&l->b, tt_i64(type->ctx), tt_add_block_arg(entry, v.pointer));
  v.address = tt_cast_int(&l->b, v.address, index);
  v.offset = tt_add_block_arg(entry, index);
  for (int d = 0; d < 2 * v.rank; d++)
    *(d < v.rank ? &v.sizes[d] : &v.strides[d - v.rank]) = tt_add_block_arg(entry, index);
  return tt_memref_from(l, &v, type);
}

/// A vector passes as its elements, and a complex number as its parts.
static tt_value *number_parameter(lowering *l, tt_block *entry, tt_type *type) {
  tt_type *lowered = tt_lowered_kernel_type(type);
  tt_value **lanes = TT_NEW_ARRAY(l->arena, tt_value *, lowered->num_elements);
  for (int64_t i = 0; i < lowered->num_elements; i++)
    lanes[i] = tt_add_block_arg(entry, tt_element_type(lowered));
  return tt_wrap(&l->b, tt_from_lanes(&l->b, lowered, lanes), type);
}

static bool can_pass(tt_type *type) {
  return tt_is_memref(type) ? !tt_is_in_workgroup_space(type)
                            : (tt_is_vector(type) || tt_is_complex(type) ? type->element : type)->scalar.width;
}

static void lower_parameters(lowering *l) {
  tt_op *kernel = l->function;
  tt_block *entry = tt_gpu_func_body(kernel);
  int count = entry->num_args, parameters = tt_function_signature(kernel)->inputs.count;
  int first_private = parameters + tt_gpu_workgroup_memory(kernel).count;
  l->b = tt_builder_at_start(entry);
  for (int i = 0; i < count && !l->failed; i++) {
    tt_type *type = entry->args[i]->type;
    if (i < parameters && !can_pass(type)) {
      l->failed = !tt_op_error(kernel, "a launch cannot pass parameter %d, which is %s", i, tt_type_text(type));
      return;
    }
    if (i >= parameters && i < first_private && !tt_is_in_workgroup_space(type))
      type = tt_memref_type(type->rank, type->shape, type->element, type->encoding, tt_gpu_workgroup_space(type->ctx));
    tt_value *value = i >= parameters      ? tt_kernel_memory(l, kernel, type)
                      : tt_is_memref(type) ? memref_parameter(l, entry, type)
                                           : number_parameter(l, entry, type);
    if (value)
      tt_replace_all_uses(entry->args[i], value);
  }
  while (!l->failed && count--)
    tt_erase_block_arg(entry, 0);
  tt_gpu_func_set_arg_attrs(kernel, NULL);
  tt_set_attr(kernel, "workgroup_attributions", NULL);
}

static bool lower_complex(lowering *l, tt_op *op) {
  tt_builder *b = &l->b;
  tt_value *parts[2];
  switch (op->kind) {
  case TT_COMPLEX_RE:
  case TT_COMPLEX_IM:
    tt_replace_op(NULL, op, tt_element_at(b, tt_unwrap(b, op->operands[0]), op->kind == TT_COMPLEX_IM));
    return true;
  case TT_COMPLEX_CREATE:
  case TT_COMPLEX_CONSTANT: break;
  default: return false;
  }
  tt_type *type = tt_result(op)->type;
  for (int i = 0; i < 2; i++)
    parts[i] = op->num_operands ? op->operands[i]
                                : tt_constant_bits(b, type->element, tt_complex_constant_value(op)->items[i]->bits);
  tt_replace_op(NULL, op, tt_wrap(b, tt_from_lanes(b, tt_lowered_kernel_type(type), parts), type));
  return true;
}

static void retype(tt_values values) {
  for (int i = 0; i < values.count; i++)
    values.at[i]->type = tt_lowered_kernel_type(values.at[i]->type);
}

static void retype_function(lowering *l) {
  for (tt_op *op = l->function; op; op = tt_next_nested_op(l->function, op)) {
    retype(tt_results(op));
    for (int r = 0; r < op->num_regions; r++)
      TT_FOR_BLOCKS (block, &op->regions[r])
        retype(tt_block_args(block));
  }
  for (tt_op **at = tt_collect_ops(l->function, l->arena); *at; at++) {
    tt_op *op = *at;
    if (op->kind == TT_BUILTIN_UNREALIZED_CONVERSION_CAST && op->num_operands == 1 && op->num_results == 1 &&
        op->operands[0]->type == tt_result(op)->type)
      tt_replace_op(NULL, op, op->operands[0]);
  }
  tt_types old = tt_function_signature(l->function)->results;
  tt_type **results = TT_NEW_ARRAY(l->arena, tt_type *, old.count);
  for (int i = 0; i < old.count; i++)
    results[i] = tt_lowered_kernel_type(old.at[i]);
  tt_update_function_signature(l->function, (tt_types){results, old.count});
}

/// Dynamic shared memory follows all that is static, whose size is known only now.
static void place_dynamic_memory(lowering *l) {
  tt_value *start = tt_map_get(&l->globals, l->function);
  if (start) {
    l->b = tt_builder_before(start->op);
    l->shared_bytes = tt_align_up(l->shared_bytes, SHARED_ALIGNMENT);
    tt_replace_op(NULL, start->op, tt_constant_index(&l->b, l->shared_bytes));
  }
}

static bool lower_function(lowering *l, tt_op *function) {
  l->function = function;
  l->globals = (tt_map){.arena = l->arena};
  l->shared_bytes = 0;
  if (is_kernel(function) && tt_op_attr(function, TT_ANY_BLOCK_ATTR))
    lower_parameters(l);
  for (tt_op **at = tt_collect_ops(function, l->arena); *at && !l->failed; at++) {
    if (!(*at)->block)
      continue;
    l->b = tt_builder_before(*at);
    (void)(tt_lower_view(l, *at) || tt_lower_access(l, *at) || tt_lower_loop(l, *at) || tt_lower_vector_op(l, *at) ||
           tt_lower_thread_op(l, *at) || lower_complex(l, *at));
  }
  if (l->failed)
    return false;
  place_dynamic_memory(l);
  retype_function(l);
  if (l->shared_bytes > l->chip->shared_bytes)
    return tt_op_error(function, "@%s needs %lld bytes of workgroup memory, and a block of %s has %d",
                       tt_symbol_name(function), (long long)l->shared_bytes, l->chip->name, l->chip->shared_bytes);
  if (l->shared_bytes)
    tt_set_attr(function, TT_SHARED_ATTR, tt_i32_attr(l->b.ctx, l->shared_bytes));
  return true;
}

static int64_t threads_of(const tt_op *launch) {
  int64_t threads = 1, size;
  for (int d = 0; d < 3; d++)
    threads *= tt_match_int(tt_gpu_launch_info_of(launch).block.at[d], &size) && size > 0 && size < MOST_THREADS
                   ? size
                   : MOST_THREADS;
  return TT_MIN(threads, MOST_THREADS);
}

static void allow_threads(tt_op *function, int64_t threads) {
  int64_t warps = TT_MIN((threads + tt_warp_size(function) - 1) / tt_warp_size(function), MOST_WARPS);
  if (tt_op_attr(function, TT_ANY_BLOCK_ATTR))
    warps = TT_MAX(warps, tt_num_warps(function));
  tt_set_attr(function, TT_ANY_BLOCK_ATTR, tt_unit_attr(tt_op_context(function)));
  tt_set_attr(function, TT_NUM_WARPS_ATTR, tt_i32_attr(tt_op_context(function), warps));
}

static bool takes_memory(const tt_op *function) {
  const tt_block *entry = function->regions[0].first;
  for (int i = 0; i < entry->num_args; i++)
    if (tt_is_any_memref(entry->args[i]->type))
      return true;
  return false;
}

/// The fewer threads a kernel's launches have, the more registers each may take.
static void mark_block_shapes(tt_op *module, tt_op **functions) {
  bool any = false;
  TT_FOR_NESTED_OPS (op, tt_parent_op(module)) {
    tt_op *kernel = op->kind == TT_GPU_LAUNCH_FUNC ? tt_gpu_launched_kernel(op) : NULL;
    if (kernel && tt_parent_op(kernel) == module && !tt_op_attr(kernel, TT_SIGNATURE_ATTR))
      allow_threads(kernel, threads_of(op));
  }
  for (int i = 0; i < arrlen(functions); i++) {
    if (is_kernel(functions[i]) && takes_memory(functions[i]) && !tt_op_attr(functions[i], TT_ANY_BLOCK_ATTR))
      allow_threads(functions[i], MOST_THREADS);
    any |= tt_op_attr(functions[i], TT_ANY_BLOCK_ATTR) != NULL;
  }
  for (int i = 0; any && i < arrlen(functions); i++)
    if (!is_kernel(functions[i]))
      allow_threads(functions[i], MOST_THREADS);
}

/// Returns whether the function has memory of its own in each thread.
static bool lower_reductions(const lowering *l, tt_op *function) {
  bool has_private = is_kernel(function) && tt_gpu_private_memory(function).count, has_reductions = false;
  for (tt_op **at = tt_collect_ops(function, l->arena); *at; at++) {
    tt_op *op = *at;
    has_private |= op->kind == TT_MEMREF_ALLOCA || op->kind == TT_MEMREF_ALLOC;
    has_reductions |=
        op->kind == TT_GPU_ALL_REDUCE || op->kind == TT_GPU_SUBGROUP_REDUCE || op->kind == TT_GPU_GLOBAL_ID;
    if (op->kind == TT_GPU_ALL_REDUCE)
      tt_gpu_all_reduce_set_uniform(op, true);
    if (op->kind == TT_GPU_SUBGROUP_REDUCE && !tt_gpu_subgroup_reduce_uniform(op) &&
        (op->block != function->regions[0].first || !is_kernel(function)))
      tt_add_uniform_reduction(l->chip, op);
  }
  tt_subgroups subgroups = {l->chip->warp_size, 32, true};
  tt_patterns patterns = {0};
  tt_add_all_reduce_patterns(&patterns, &subgroups);
  tt_add_break_down_subgroup_reduce_patterns(&patterns, &subgroups);
  tt_add_subgroup_reduce_to_shuffles_patterns(&patterns, &subgroups);
  tt_add_global_id_patterns(&patterns);
  if (has_reductions)
    tt_apply_patterns(function, &patterns);
  return has_private;
}

bool tt_lower_kernels(tt_op *module) {
  tt_attr *target = tt_inherited_attr(module, TT_TARGET_ATTR);
  tt_arena arena = {0};
  lowering l = {&arena, target && target->kind == TT_ATTR_STRING ? tt_find_chip(target->text) : NULL,
                .spaces = {.arena = &arena}};
  tt_op **functions = NULL;
  TT_FOR_OPS (op, tt_gpu_module_body(module))
    if (l.chip && (op->kind == TT_GPU_FUNC || op->kind == TT_FUNC_FUNC) && op->regions[0].first &&
        !tt_op_attr(op, TT_SIGNATURE_ATTR))
      arrput(functions, op);
  if (functions)
    mark_block_shapes(module, functions);
  for (int i = 0; i < arrlen(functions); i++)
    l.has_private |= lower_reductions(&l, functions[i]);
  bool ok = true;
  for (int i = 0; ok && i < arrlen(functions); i++)
    ok = lower_function(&l, functions[i]);
  arrfree(functions);
  tt_arena_free(&arena);
  return ok;
}

// Gives a stretch of ops a copy of a buffer that the device can reach. The copy goes back only if it may have changed.

#include "Buffers.h"

tt_value *tt_staged_buffer(tt_value *view) {
  tt_value *ranked = view;
  while (tt_makes_view(view->op) && view->op->kind != TT_MEMREF_REINTERPRET_CAST &&
         view->op->kind != TT_MEMREF_EXTRACT_STRIDED_METADATA && view->op->kind != TT_MEMREF_MEMORY_SPACE_CAST) {
    view = view->op->operands[0];
    ranked = tt_is_memref(view->type) ? view : ranked;
  }
  return ranked;
}

static bool is_written(const tt_value *handle, tt_map *seen);

static bool any_is_written(tt_values values, tt_map *seen) {
  for (int i = 0; i < values.count; i++)
    if (!tt_is_number_like(values.at[i]->type) && is_written(values.at[i], seen))
      return true;
  return false;
}

/// The parameter that a launch or a call passes its operand to, or NULL.
static const tt_value *parameter_of(const tt_op *op, int operand) {
  const tt_op *callee = op->kind == TT_GPU_LAUNCH_FUNC ? tt_gpu_launched_kernel(op)
                        : op->kind == TT_FUNC_CALL     ? tt_lookup_symbol(op, tt_func_call_callee(op))
                                                       : NULL;
  tt_values passed = op->kind == TT_GPU_LAUNCH_FUNC ? tt_gpu_launch_func_kernel_operands(op) : tt_operands(op);
  ptrdiff_t index = op->operands + operand - passed.at;
  return callee && callee->regions[0].first && index >= 0 && index < passed.count
             ? callee->regions[0].first->args[index]
             : NULL;
}

/// Follows views, descriptors, and the values that control flow passes on.
static bool may_write_through(const tt_op *op, int operand, tt_map *seen) {
  const tt_value *parameter = parameter_of(op, operand);
  if (parameter)
    return is_written(parameter, seen) || any_is_written(tt_results(op), seen);
  if (tt_has_trait(op, TT_TRAIT_ON_MEM_REFS) ||
      (!op->num_regions && tt_effects(op) && !tt_has_trait(op, TT_TRAIT_VIEW)))
    return tt_writes_operand(op, operand);
  if (op->num_successors || op->kind == TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX ||
      op->kind == TT_MEMREF_GENERIC_ATOMIC_RMW)
    return true;
  op = tt_has_trait(op, TT_TRAIT_TERMINATOR) ? tt_parent_op(op) : op;
  for (int r = 0; r < op->num_regions && !tt_has_trait(op, TT_TRAIT_FUNCTION); r++)
    if (op->regions[r].first && any_is_written(tt_block_args(op->regions[r].first), seen))
      return true;
  return any_is_written(tt_results(op), seen);
}

static bool is_written(const tt_value *handle, tt_map *seen) {
  if (tt_map_get(seen, handle))
    return false;
  tt_map_put(seen, handle, handle);
  TT_FOR_USES (use, handle)
    if (may_write_through(use->op, use->index, seen))
      return true;
  return false;
}

bool tt_is_staged_densely(tt_type *type) {
  tt_strides has, dense;
  if (!tt_memref_strides(type, &has) || !tt_memref_strides(tt_with_shape(type, type->rank, type->shape), &dense))
    return false;
  bool fits = has.offset == TT_DYNAMIC || !has.offset;
  for (int d = 0; d < type->rank; d++)
    fits &= has.at[d] == TT_DYNAMIC || has.at[d] == dense.at[d];
  return fits;
}

/// The offset and the strides that a buffer's type does not know.
static tt_values layout_symbols(tt_builder *b, tt_value *buffer) {
  tt_type *type = buffer->type, *types[2 + 2 * TT_MAX_DIMS] = {tt_memref_type(0, NULL, type->element, NULL, NULL)};
  tt_strides strides;
  if (!tt_memref_strides(type, &strides))
    return TT_NO_VALUES;
  for (int i = 1; i < 2 + 2 * type->rank; i++)
    types[i] = tt_index_type(b->ctx);
  tt_op *parts = tt_memref_extract_strided_metadata(b, (tt_types){types, 2 + 2 * type->rank}, buffer);
  tt_value **symbols = TT_NEW_ARRAY(&b->module->arena, tt_value *, 1 + type->rank);
  int count = 0;
  for (int d = -1; d < type->rank; d++)
    if ((d < 0 ? strides.offset : strides.at[d]) == TT_DYNAMIC)
      symbols[count++] = parts->results[d < 0 ? 1 : 2 + type->rank + d];
  if (!count)
    tt_erase_op(parts);
  return (tt_values){symbols, count};
}

static tt_value *allocate_like(tt_builder *b, tt_value *buffer, bool on_device) {
  tt_type *type = buffer->type;
  tt_value *sizes[TT_MAX_DIMS];
  tt_values dynamic = {sizes, 0}, symbols = TT_NO_VALUES;
  for (int d = 0; d < type->rank; d++)
    if (type->shape[d] == TT_DYNAMIC)
      sizes[dynamic.count++] = tt_mixed_value(b, tt_dim(b, buffer, d));
  if (tt_is_staged_densely(type))
    type = tt_with_shape(type, type->rank, type->shape);
  else
    symbols = layout_symbols(b, buffer);
  if (!on_device)
    return tt_memref_alloc(b, type, dynamic, symbols);
  tt_op *alloc = tt_gpu_alloc(b, TT_TYPES(type), TT_NO_VALUES, dynamic, symbols);
  tt_gpu_alloc_set_host_shared(alloc, true);
  return tt_result(alloc);
}

static void erase_if_unused(tt_value *view, const tt_value *buffer) {
  for (; view != buffer && view->op->block && tt_is_dead(view->op); view = view->op->operands[0])
    tt_erase_op(view->op);
}

static bool lies_between(tt_op *op, const tt_op *first, const tt_op *last) {
  op = tt_ancestor_in_block(op, first->block);
  return op && !tt_is_before(op, first) && !tt_is_before(last, op);
}

/// As an stb_ds array.
static tt_use **uses_in(tt_op *root, const tt_value *buffer) {
  tt_use **uses = NULL;
  for (tt_op *op = root; op; op = tt_next_nested_op(root, op))
    for (int i = 0; i < op->num_operands; i++) {
      const tt_value *view = op->operands[i];
      while (view != buffer && tt_makes_view(view->op))
        view = view->op->operands[0];
      if (view == buffer)
        arrput(uses, &op->uses[i]);
    }
  return uses;
}

/// The views of the buffer stay as they are, since later ops may use them. Each op gets its own views of the copy.
void tt_stage_buffer(tt_value *buffer, tt_op *first, tt_op *last, bool on_device, tt_arena *arena) {
  tt_use **uses = first == last ? uses_in(first, buffer) : tt_uses_through_views(buffer);
  tt_builder b = tt_builder_before(first);
  tt_value *memory = allocate_like(&b, buffer, on_device), *copy = tt_cast_shaped(&b, memory, buffer->type);
  tt_memref_copy(&b, buffer, memory);
  tt_map seen = {.arena = arena};
  bool is_changed = false;
  for (ptrdiff_t i = 0; i < arrlen(uses); i++) {
    tt_op *user = uses[i]->op;
    tt_value *view = user->operands[uses[i]->index];
    if (tt_is_view_use(uses[i]) || tt_reads_shape(user) || !lies_between(user, first, last))
      continue;
    is_changed = is_changed || may_write_through(user, uses[i]->index, &seen);
    b = tt_builder_before(user);
    tt_set_operand(user, uses[i]->index, tt_same_view_of(&b, view, buffer, copy));
    erase_if_unused(view, buffer);
  }
  arrfree(uses);
  b = tt_builder_after(last);
  if (is_changed && !tt_is_constant_buffer(buffer))
    tt_memref_copy(&b, memory, buffer);
  if (on_device)
    tt_gpu_dealloc(&b, TT_NO_TYPES, TT_NO_VALUES, memory);
  else
    tt_memref_dealloc(&b, memory);
}

// Follows a buffer through its views.

#include "Buffers.h"

tt_value *tt_viewed_buffer(tt_value *buffer) {
  while (tt_makes_view(buffer->op))
    buffer = buffer->op->operands[0];
  return buffer;
}

tt_use **tt_uses_through_views(const tt_value *buffer) {
  tt_use **uses = NULL;
  TT_FOR_USES (use, buffer)
    arrput(uses, use);
  for (ptrdiff_t i = 0; i < arrlen(uses); i++)
    if (tt_is_view_use(uses[i]))
      TT_FOR_USES (use, tt_result(uses[i]->op))
        arrput(uses, use);
  return uses;
}

bool tt_may_rename(const tt_op *op) {
  for (int i = 0; i < op->num_results; i++)
    if (tt_is_any_memref(op->results[i]->type))
      return true;
  return tt_has_trait(op, TT_TRAIT_TERMINATOR | TT_TRAIT_VIEW) ||
         (op->num_regions && !tt_has_trait(op, TT_TRAIT_ON_MEM_REFS) && op->kind != TT_MEMREF_GENERIC_ATOMIC_RMW) ||
         op->kind == TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX || op->kind == TT_BUILTIN_UNREALIZED_CONVERSION_CAST ||
         (op->kind == TT_MEMREF_STORE && tt_is_any_memref(op->operands[0]->type));
}

bool tt_writes_operand(const tt_op *op, int operand) {
  if (tt_has_trait(op, TT_TRAIT_STRUCTURED))
    return operand >= op->group_starts[1];
  if (op->kind == TT_GPU_MEMCPY)
    return operand == op->group_starts[1];
  return op->kind == TT_MEMREF_COPY ? operand == 1 : (tt_effects(op) & TT_EFFECT_WRITES) != 0;
}

static tt_type *with_element(tt_type *memref, tt_type *element) {
  return tt_is_memref(memref)
             ? tt_memref_type(memref->rank, memref->shape, element, memref->encoding, memref->memory_space)
             : tt_unranked_memref_type(element, memref->memory_space);
}

tt_value *tt_same_view_of(tt_builder *b, tt_value *view, const tt_value *base, tt_value *other) {
  if (view == base)
    return other;
  tt_value *source = tt_same_view_of(b, view->op->operands[0], base, other);
  tt_op *copy = tt_build_like(b, view->op, tt_operands(view->op), tt_value_types(b->module, tt_results(view->op)));
  tt_set_operand(copy, 0, source);
  if (view->type->element == base->type->element)
    tt_result(copy)->type = with_element(view->type, other->type->element);
  return tt_result(copy);
}

bool tt_is_constant_buffer(const tt_value *buffer) {
  const tt_op *get = tt_defined_by(buffer, TT_MEMREF_GET_GLOBAL);
  return get && tt_memref_global_constant(tt_lookup_symbol(get, tt_memref_get_global_name(get)));
}

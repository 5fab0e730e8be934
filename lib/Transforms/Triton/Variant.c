// A variant and its launch function are put at the end of the kernel's module, under names that nothing else has.

#include "tt/Transforms/Triton/Variant.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"

bool tt_may_have_variants(const tt_op *op) {
  return op->kind == TT_TRITON_FUNC && op->regions[0].first && tt_function_is_public(op) &&
         !tt_op_attr(op, TT_LAUNCH_ATTR);
}

tt_op *tt_next_variant(const tt_op *kernel, const tt_op *after) {
  tt_attr *name = tt_symbol_attr(tt_op_context(kernel), tt_symbol_name(kernel));
  for (tt_op *op = after ? after->next : kernel->block->first; op; op = op->next)
    if (tt_dict_get(op->attrs, TT_VARIANT_OF_ATTR) == name && tt_launch_function_of(op))
      return op;
  return NULL;
}

bool tt_is_left_to_rare_launches(const tt_op *function) {
  const tt_op *first = tt_may_have_variants(function) ? tt_first_variant(function) : NULL;
  return first && !tt_op_attr(first, TT_SELECTIVE_ATTR);
}

tt_op *tt_unlikely_op_of(const tt_op *op) {
  tt_op *found = NULL;
  for (; op; op = tt_parent_op(op))
    found = tt_dict_get(op->attrs, TT_UNLIKELY_ATTR) ? (tt_op *)op : found;
  return found;
}

bool tt_has_unlikely_ops(const tt_op *function, int kind) {
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == kind && tt_op_attr(op, TT_UNLIKELY_ATTR))
      return true;
  return false;
}

static const char *unused_name(const tt_op *kernel, const char *stem, const char *suffix, tt_arena *arena) {
  const char *name = tt_arena_printf(arena, "%s_%s", stem, suffix);
  for (int number = 2; tt_lookup_symbol(kernel, name); number++)
    name = tt_arena_printf(arena, "%s_%s%d", stem, suffix, number);
  return name;
}

static void name_privately(tt_op *function, const char *name) {
  tt_set_attr(function, "sym_name", tt_string_attr(tt_op_context(function), name));
  tt_set_attr(function, "sym_visibility", tt_string_attr(tt_op_context(function), "private"));
}

tt_variant_builder tt_begin_variant(tt_op *kernel, const char *suffix, tt_arena *arena) {
  tt_variant_builder v = {.kernel = kernel, .copies = {.arena = arena}};
  v.name = unused_name(kernel, tt_symbol_name(kernel), suffix, arena);
  const char *launch_name = unused_name(kernel, v.name, "launch", arena);

  tt_builder b = tt_builder_at_end(kernel->block);
  tt_builder_locate(&b, kernel);
  tt_op_state state = tt_state_of(kernel);
  state.attrs = tt_dict_with(b.ctx, NULL, TT_LAUNCH_FUNCTION_ATTR, tt_unit_attr(b.ctx));
  v.launch = tt_build(&b, &state);
  name_privately(v.launch, launch_name);
  tt_set_attr(v.launch, "res_attrs", NULL);
  tt_block *body = tt_add_block(&v.launch->regions[0], tt_function_signature(kernel)->inputs);
  for (int i = 0; i < body->num_args; i++)
    body->args[i]->loc = kernel->regions[0].first->args[i]->loc;
  v.b = tt_builder_at_end(body);
  return v;
}

tt_value *tt_launch_parameter(const tt_variant_builder *v, const tt_value *parameter) {
  return v->b.block->args[parameter->index];
}

void tt_copy_kernel(tt_variant_builder *v) {
  tt_builder b = tt_builder_before(v->launch);
  v->variant = tt_clone(&b, v->kernel, &v->copies);
  for (tt_op *op = v->kernel, *copy = v->variant; op; op = tt_next_nested_op(v->kernel, op)) {
    tt_map_put(&v->copies, op, copy);
    copy = tt_next_nested_op(v->variant, copy);
  }
  name_privately(v->variant, v->name);
  if (!tt_op_attr(v->kernel, TT_VARIANT_OF_ATTR))
    tt_set_attr(v->variant, TT_VARIANT_OF_ATTR, tt_symbol_attr(b.ctx, tt_symbol_name(v->kernel)));
  tt_set_attr(v->variant, TT_LAUNCH_ATTR, tt_symbol_attr(b.ctx, tt_symbol_name(v->launch)));
}

tt_value *tt_add_variant_argument(tt_variant_builder *v, tt_value *value) {
  arrput(v->extras, value);
  return tt_add_block_arg(v->variant->regions[0].first, value->type);
}

void tt_finish_variant(tt_variant_builder *v, tt_value *applies) {
  tt_value **results = NULL;
  arrput(results, applies);
  for (tt_program_axis axis = TT_AXIS_X; axis <= TT_AXIS_Z; axis++)
    arrput(results, tt_triton_get_num_programs(&v->b, axis));
  for (int i = 0; i < arrlen(v->extras); i++)
    arrput(results, v->extras[i]);
  tt_triton_return(&v->b, tt_values_of(results));
  tt_update_function_signature(v->launch, tt_value_types(v->b.module, tt_values_of(results)));
  tt_update_function_signature(v->variant, tt_function_signature(v->kernel)->results);
  tt_erase_dead_ops(v->launch);
  arrfree(results);
  arrfree(v->extras);
}

void tt_discard_variant(tt_variant_builder *v) {
  if (v->variant)
    tt_erase_op(v->variant);
  tt_erase_op(v->launch);
  arrfree(v->extras);
}

void tt_require_at_launch(tt_op *end, tt_value *condition) {
  tt_builder b = tt_builder_before(end);
  tt_set_operand(end, TT_LAUNCH_APPLIES, tt_arith_andi(&b, end->operands[TT_LAUNCH_APPLIES], condition));
}

tt_op *tt_duplicate_variant(tt_op *variant, const char *suffix, tt_arena *arena) {
  if (!tt_launch_function_of(variant)) {
    tt_variant_builder v = tt_begin_variant(variant, suffix, arena);
    tt_copy_kernel(&v);
    tt_finish_variant(&v, tt_constant_bool(&v.b, true));
    return v.variant;
  }
  const char *name = unused_name(variant, tt_symbol_name(variant), suffix, arena);
  const char *launch_name = unused_name(variant, name, "launch", arena);
  tt_builder b = tt_builder_before(variant);
  tt_map copies = {.arena = arena};
  tt_op *copy = tt_clone(&b, variant, &copies);
  name_privately(copy, name);
  name_privately(tt_clone(&b, tt_launch_function_of(variant), &copies), launch_name);
  tt_set_attr(copy, TT_LAUNCH_ATTR, tt_symbol_attr(b.ctx, launch_name));
  return copy;
}

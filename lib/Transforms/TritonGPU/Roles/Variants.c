// Keeps a variant's extra arguments and its launch function's results in step.

#include "Roles.h"

void tt_drop_variant(tt_op *variant, const tt_op *culprit, const char *reason) {
  tt_op_remark(culprit, "this kernel does not use TMA: %s", reason);
  tt_erase_op(tt_launch_function_of(variant));
  tt_erase_op(variant);
}

static void update_signatures(tt_op *variant, tt_op *launch) {
  tt_update_function_signature(variant, TT_NO_TYPES);
  tt_update_function_signature(launch, tt_value_types(launch->module, tt_operands(tt_entry_of(launch)->last)));
}

/// The place of a variant's extra argument among its launch function's results.
static int result_index(const tt_op *launch, int argument) {
  return TT_LAUNCH_EXTRAS + argument - tt_entry_of(launch)->num_args;
}

tt_value *tt_pass_extra(tt_op *variant, tt_value *value) {
  tt_op *launch = tt_launch_function_of(variant);
  tt_add_operand(tt_entry_of(launch)->last, value);
  tt_value *argument = tt_add_block_arg(tt_entry_of(variant), value->type);
  update_signatures(variant, launch);
  return argument;
}

tt_value *tt_tensor_map_for(tt_op *variant, tt_value *descriptor, tt_ints box, int swizzle_bytes) {
  tt_op *launch = tt_launch_function_of(variant), *end = tt_entry_of(launch)->last;
  tt_op *made = end->operands[result_index(launch, descriptor->index)]->op;
  tt_values shape = tt_triton_make_tensor_descriptor_shape(made);
  int64_t sizes[TT_MAX_RANK];
  for (int dim = 0, lead = shape.count - box.count; dim < shape.count; dim++)
    sizes[dim] = dim < lead ? 1 : box.at[dim - lead];
  tt_builder b = tt_builder_before(end);
  return tt_pass_extra(variant, tt_ttng_make_tensor_map(&b, tt_triton_make_tensor_descriptor_base(made), shape,
                                                        tt_triton_make_tensor_descriptor_strides(made),
                                                        (tt_ints){sizes, shape.count}, swizzle_bytes));
}

void tt_prune_extras(tt_op *variant) {
  tt_op *launch = tt_launch_function_of(variant);
  tt_block *entry = tt_entry_of(variant);
  for (int i = entry->num_args - 1; i >= tt_entry_of(launch)->num_args; i--) {
    if (entry->args[i]->uses)
      continue;
    tt_erase_block_arg(entry, i);
    tt_erase_operand(tt_entry_of(launch)->last, result_index(launch, i));
  }
  update_signatures(variant, launch);
  tt_erase_dead_ops(launch);
}

tt_value *tt_loop_runs(tt_builder *b, const tt_op *loop, tt_value *lower, tt_value *upper) {
  return tt_arith_cmpi(b, tt_scf_for_unsigned_cmp(loop) ? TT_CMPI_ULT : TT_CMPI_SLT, lower, upper);
}

/// Copies to the launch function a few steps of integer arithmetic on the parameters, or returns NULL.
static tt_value *compute_at_launch(tt_builder *b, tt_value *value, int depth, tt_map *map) {
  tt_op *op = value->op;
  if (!op || tt_map_get(map, value))
    return tt_map_get(map, value);
  int kind = op->kind;
  if (!depth || (kind != TT_ARITH_CONSTANT && kind != TT_ARITH_ADDI && kind != TT_ARITH_SUBI && kind != TT_ARITH_MULI &&
                 kind != TT_ARITH_DIVSI && kind != TT_ARITH_EXTSI))
    return NULL;
  for (int i = 0; i < op->num_operands; i++)
    if (!compute_at_launch(b, op->operands[i], depth - 1, map))
      return NULL;
  return tt_result(tt_clone(b, op, map));
}

bool tt_require_iteration(tt_op *variant, tt_op *loop, tt_arena *arena) {
  enum { MAX_DEPTH = 8 };
  tt_block *launch = tt_entry_of(tt_launch_function_of(variant));
  tt_map map = {.arena = arena};
  for (int i = 0; i < launch->num_args; i++)
    tt_map_put(&map, tt_entry_of(variant)->args[i], launch->args[i]);
  tt_builder b = tt_builder_before(launch->last);
  tt_value *lower = compute_at_launch(&b, tt_scf_for_lower(loop), MAX_DEPTH, &map);
  tt_value *upper = compute_at_launch(&b, tt_scf_for_upper(loop), MAX_DEPTH, &map);
  if (!upper || !tt_is_int(lower, 0))
    return false;
  tt_value *runs = tt_loop_runs(&b, loop, lower, upper);
  tt_set_operand(launch->last, TT_LAUNCH_APPLIES, tt_arith_andi(&b, launch->last->operands[TT_LAUNCH_APPLIES], runs));
  return true;
}

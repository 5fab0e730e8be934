// Keeps a variant's extra arguments and its launch function's results in step.

#include "../Layouts/Costs.h"
#include "Roles.h"
#include "tt/Transforms/Triton/Variant.h"

void tt_drop_variant(tt_op *variant, const tt_op *culprit, const char *reason) {
  tt_op_remark(culprit, "this kernel gets no producer warps: %s", reason);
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

tt_value *tt_pass_number(tt_builder *b, tt_op *variant, tt_value *value) {
  int64_t number;
  return tt_match_int(value, &number) ? tt_constant_i32(b, number) : tt_pass_extra(variant, value);
}

tt_op *tt_descriptor_at_launch(const tt_op *variant, const tt_value *descriptor) {
  const tt_op *launch = tt_launch_function_of(variant);
  if (descriptor->block != tt_entry_of(variant) || descriptor->op || descriptor->index < tt_entry_of(launch)->num_args)
    return NULL;
  tt_value *passed = tt_entry_of(launch)->last->operands[result_index(launch, descriptor->index)];
  return tt_defined_by(passed, TT_TRITON_MAKE_TENSOR_DESCRIPTOR);
}

tt_value *tt_has_ragged_rows(tt_op *variant) {
  tt_builder b = tt_builder_before(tt_launch_return(variant));
  tt_value *rest = tt_constant_i64(&b, 0), *zero = rest;
  TT_FOR_NESTED_OPS (op, variant) {
    if (op->kind != TT_TRITON_DESCRIPTOR_LOAD || !tt_repeats_in_program(op) || tt_triton_descriptor_load_desc(op)->op)
      continue;
    tt_type *tile = tt_result(op)->type;
    tt_values strides =
        tt_triton_make_tensor_descriptor_strides(tt_descriptor_at_launch(variant, tt_triton_descriptor_load_desc(op)));
    int64_t line = TT_CACHE_LINE_BYTES / tt_element_bytes(tile);
    if (strides.count > 1 && tile->shape[tile->rank - 1] >= line)
      rest = tt_arith_ori(&b, rest, tt_arith_andi(&b, strides.at[strides.count - 2], tt_constant_i64(&b, line - 1)));
  }
  return tt_arith_cmpi(&b, TT_CMPI_NE, rest, zero);
}

static tt_ints whole_box(const tt_op *made, tt_ints box, int64_t sizes[TT_MAX_RANK]) {
  int rank = tt_triton_make_tensor_descriptor_shape(made).count;
  for (int dim = 0, lead = rank - box.count; dim < rank; dim++)
    sizes[dim] = dim < lead ? 1 : box.at[dim - lead];
  return (tt_ints){sizes, rank};
}

tt_value *tt_tensor_map_for(tt_op *variant, tt_value *descriptor, tt_ints box, int swizzle_bytes) {
  tt_op *end = tt_launch_return(variant);
  tt_op *made = tt_descriptor_at_launch(variant, descriptor);
  int64_t sizes[TT_MAX_RANK];
  tt_builder b = tt_builder_before(end);
  return tt_pass_extra(variant, tt_ttng_make_tensor_map(&b, tt_triton_make_tensor_descriptor_base(made),
                                                        tt_triton_make_tensor_descriptor_shape(made),
                                                        tt_triton_make_tensor_descriptor_strides(made),
                                                        whole_box(made, box, sizes), swizzle_bytes));
}

tt_value *tt_edge_map_for(tt_op *variant, tt_value *descriptor, tt_ints box, int swizzle_bytes, int back) {
  tt_value *map = tt_tensor_map_for(variant, descriptor, box, swizzle_bytes);
  const tt_op *end = tt_launch_return(variant);
  tt_op *made = end->operands[end->num_operands - 1]->op;
  tt_ttng_make_tensor_map_set_edge(made, tt_ttng_make_tensor_map_box(made).count - back);
  return map;
}

tt_value *tt_count_blocks(tt_builder *b, const tt_op *end) {
  tt_value *blocks = tt_constant_i64(b, 1);
  for (int axis = 0; axis < 3; axis++)
    blocks = tt_arith_muli(b, blocks, tt_cast_int(b, end->operands[TT_LAUNCH_BLOCKS + axis], tt_i64(b->ctx)));
  return blocks;
}

tt_value *tt_count_sharers(tt_builder *b, const tt_op *end) {
  tt_value *processors = tt_cast_int(b, tt_ttg_num_multiprocessors(b), tt_i64(b->ctx));
  return tt_arith_ceildivui(b, tt_count_blocks(b, end), processors);
}

tt_value *tt_count_programs(tt_op *variant) {
  const int64_t max_programs = INT64_C(1) << 30;
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *product = tt_count_blocks(&b, end);
  tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_ULE, product, tt_constant_i64(&b, max_programs)));
  return tt_cast_int(&b, product, tt_i32(b.ctx));
}

tt_value *tt_is_crowded(tt_op *variant, tt_value *total) {
  tt_builder b = tt_builder_before(tt_launch_return(variant));
  return tt_arith_cmpi(&b, TT_CMPI_SGT, total, tt_ttg_num_multiprocessors(&b));
}

tt_value *tt_pass_flag(tt_op *variant, tt_value *flag) {
  tt_builder b = tt_builder_before(tt_launch_return(variant));
  flag = tt_pass_extra(variant, tt_arith_extui(&b, tt_i32(b.ctx), flag));
  b = tt_builder_at_start(tt_entry_of(variant));
  return tt_arith_cmpi(&b, TT_CMPI_NE, flag, tt_constant_i32(&b, 0));
}

/// Wide accesses at `offsets % N` rest on an id's sign. An op that changes nothing carries the mark which keeps it
/// known.
void tt_replace_program_ids(tt_op **ops, tt_value *const ids[3]) {
  bool keeps_signs = tt_divides_with_signs(tt_enclosing_op(*ops, TT_TRAIT_FUNCTION));
  for (; *ops; ops++) {
    tt_op *op = *ops;
    tt_value *id = op->block && op->kind == TT_TRITON_GET_PROGRAM_ID ? ids[tt_triton_get_program_id_axis(op)] : NULL;
    if (id && keeps_signs && !tt_constant_attr(id)) {
      tt_builder b = tt_builder_before(op);
      id = tt_arith_maxsi(&b, id, tt_constant_i32(&b, 0));
      tt_set_attr(id->op, TT_PROGRAM_ID_ATTR, tt_unit_attr(b.ctx));
    }
    if (id)
      tt_replace_op(NULL, op, id);
  }
}

bool tt_stores_tiles(const tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_STORE && op->operands[0]->type->rank >= 2 && tt_vector_dim(op->operands[0]->type) < 0)
      return true;
  return false;
}

bool tt_builds_maps(const tt_op *variant) { return tt_contains_op(variant, TT_TRITON_MAKE_TENSOR_DESCRIPTOR); }

tt_value *tt_build_map_for(tt_value *descriptor, tt_ints box, int swizzle_bytes, tt_op *roles) {
  tt_op *made = descriptor->op;
  int64_t sizes[TT_MAX_RANK];
  tt_builder b = tt_builder_before(roles);
  tt_value *staging = tt_plain_bytes(&b, TT_INTS(TT_MAP_STAGING_BYTES));
  b = tt_builder_after(made);
  return tt_ttng_build_tensor_map(
      &b, tt_triton_make_tensor_descriptor_base(made), tt_triton_make_tensor_descriptor_shape(made),
      tt_triton_make_tensor_descriptor_strides(made), staging, whole_box(made, box, sizes), swizzle_bytes);
}

/// Numbers that lie together take fewer misses of the cache for constants, which delay a block's first load.
static void move_maps_last(tt_op *variant, tt_op *launch) {
  tt_block *entry = tt_entry_of(variant);
  tt_op *end = tt_entry_of(launch)->last;
  for (int i = tt_entry_of(launch)->num_args, count = entry->num_args; i < count; i++)
    if (entry->args[i]->type->kind == TT_TYPE_TENSOR_MAP)
      tt_replace_all_uses(entry->args[i], tt_pass_extra(variant, end->operands[result_index(launch, i)]));
}

void tt_prune_extras(tt_op *variant) {
  tt_op *launch = tt_launch_function_of(variant);
  tt_block *entry = tt_entry_of(variant);
  move_maps_last(variant, launch);
  for (int i = entry->num_args - 1; i >= tt_entry_of(launch)->num_args; i--) {
    if (entry->args[i]->uses)
      continue;
    tt_erase_block_arg(entry, i);
    tt_erase_operand(tt_entry_of(launch)->last, result_index(launch, i));
  }
  update_signatures(variant, launch);
  tt_erase_dead_ops(launch);
}

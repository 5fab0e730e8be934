// The rules of memref ops that tensors do not share.

#include "../Checks.h"

bool tt_memref_alloca_scope_verify(tt_op *op) {
  return tt_check_region(
      op, 0, (tt_region_rule){.terminator = TT_MEMREF_ALLOCA_SCOPE_RETURN, .yields = tt_types_in(op, tt_results(op))});
}

bool tt_check_rmw_kind(const tt_op *op, tt_rmw_kind kind) {
  bool on_floats = kind == TT_RMW_ADDF || kind == TT_RMW_MULF || kind == TT_RMW_MAXIMUMF || kind == TT_RMW_MAXNUMF ||
                   kind == TT_RMW_MINIMUMF || kind == TT_RMW_MINNUMF;
  tt_type *type = tt_result(op)->type;
  return kind == TT_RMW_ASSIGN || on_floats == tt_is_float_like(type) ||
         tt_op_error(op, "this kind of %s cannot take %s", op->info->name, tt_type_text(type));
}

bool tt_memref_atomic_rmw_verify(tt_op *op) {
  return tt_indices_verify(op) && tt_check_rmw_kind(op, tt_memref_atomic_rmw_kind(op));
}

bool tt_memref_generic_atomic_rmw_verify(tt_op *op) {
  tt_types element = tt_types_in(op, tt_results(op));
  return tt_indices_verify(op) &&
         tt_check_region(op, 0, (tt_region_rule){element, TT_MEMREF_ATOMIC_YIELD, element, false});
}

bool tt_memref_copy_verify(tt_op *op) { return tt_check_compatible(op, op->operands[0]->type, op->operands[1]->type); }

bool tt_memref_view_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  return tt_check_conversion(op,
                             source->rank == 1 && tt_is_integer_of(source, 8) && !source->encoding &&
                                 !tt_result(op)->type->encoding,
                             "the source is one dimension of i8, and both are row-major") &&
         tt_dynamic_sizes_verify(op);
}

bool tt_memref_reinterpret_cast_verify(tt_op *op) {
  tt_type *result = tt_result(op)->type;
  tt_ints offsets = tt_memref_reinterpret_cast_static_offsets(op), sizes = tt_memref_reinterpret_cast_static_sizes(op),
          given = tt_memref_reinterpret_cast_static_strides(op);
  if (!tt_check_count(op, "offsets", offsets.count, 1) || !tt_check_count(op, "sizes", sizes.count, result->rank) ||
      !tt_check_count(op, "strides", given.count, result->rank))
    return false;
  tt_strides strides = {.offset = offsets.at[0]};
  int64_t shape[TT_MAX_DIMS];
  for (int i = 0; i < result->rank; i++) {
    strides.at[i] = given.at[i];
    shape[i] = sizes.at[i] == TT_DYNAMIC || result->shape[i] == TT_DYNAMIC ? result->shape[i] : sizes.at[i];
  }
  tt_type *source = op->operands[0]->type;
  return tt_check_view_type(op, result,
                            tt_memref_type(result->rank, shape, source->element,
                                           tt_strided_attr(result->ctx, result->rank, &strides), source->memory_space));
}

bool tt_memref_transpose_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  tt_attr *map = tt_memref_transpose_permutation(op);
  if (map->count != source->rank || !tt_is_permutation_map(map))
    return tt_op_error(op, "the map of %s must permute the %d dimensions", op->info->name, source->rank);
  tt_strides from, to;
  if (!tt_memref_strides(source, &from))
    return tt_check_view_type(op, source, NULL);
  int64_t shape[TT_MAX_DIMS];
  to.offset = from.offset;
  for (int i = 0; i < source->rank; i++) {
    shape[i] = source->shape[tt_map_dim(map, i)];
    to.at[i] = from.at[tt_map_dim(map, i)];
  }
  return tt_check_view_type(
      op, tt_result(op)->type,
      tt_with_encoding(tt_with_shape(source, source->rank, shape), tt_strided_attr(source->ctx, source->rank, &to)));
}

bool tt_memref_extract_strided_metadata_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  tt_strides strides;
  if (!tt_memref_strides(source, &strides))
    return tt_check_view_type(op, source, NULL);
  return tt_check_count(op, "results", op->num_results, 2 + 2 * source->rank) &&
         tt_check_type(op, "base", tt_result(op)->type, tt_with_shape(source, 0, NULL)) &&
         tt_check_types(op, "numbers", (tt_values){op->results + 1, op->num_results - 1},
                        tt_index_types(op, op->num_results - 1, TT_NO_VALUES));
}

bool tt_memref_global_verify(tt_op *op) {
  tt_type *type = tt_memref_global_type(op);
  tt_attr *value = tt_memref_global_initial_value(op);
  if (!tt_is_memref(type) || !tt_has_static_shape(type))
    return tt_op_error(op, "%s needs a memref of a known shape, not %s", op->info->name, tt_type_text(type));
  return !value || value->kind == TT_ATTR_UNIT ||
         (value->kind == TT_ATTR_DENSE && value->type == tt_tensor_like(type)) ||
         tt_op_error(op, "the initial value of %s must be dense, of type %s", op->info->name,
                     tt_type_text(tt_tensor_like(type)));
}

bool tt_memref_get_global_verify(tt_op *op) {
  const tt_op *global = tt_check_symbol(op, tt_memref_get_global_name(op), TT_MEMREF_GLOBAL);
  return global && tt_check_type(op, "result", tt_result(op)->type, tt_memref_global_type(global));
}

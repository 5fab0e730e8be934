// Positions lie within their vectors, casts keep the bits, and accesses fit their bases.

#include "../Checks.h"

#include <string.h>

bool tt_vector_broadcast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  bool ok = (tt_is_vector(from) ? from->element : from) == to->element && from->rank <= to->rank;
  for (int i = 0; ok && i < from->rank; i++)
    ok = from->shape[i] == 1 || from->shape[i] == to->shape[to->rank - from->rank + i];
  return tt_check_conversion(op, ok, "the operand must be one element, or have the last sizes of the result or 1");
}

static bool check_position(const tt_op *op, tt_type *whole, tt_type *part) {
  tt_ints position = tt_attr_ints(op->props[0]);
  if (position.count > whole->rank)
    return tt_check_count(op, "positions", position.count, whole->rank);
  for (int i = 0; i < position.count; i++)
    if (position.at[i] != TT_DYNAMIC && !tt_check_range(op, "position", position.at[i], 0, whole->shape[i] - 1))
      return false;
  return tt_check_type(op, "part", part, tt_subvector_type(whole, position.count));
}

bool tt_vector_extract_verify(tt_op *op) { return check_position(op, op->operands[0]->type, tt_result(op)->type); }
bool tt_vector_insert_verify(tt_op *op) { return check_position(op, tt_result(op)->type, op->operands[0]->type); }

bool tt_vector_shuffle_verify(tt_op *op) {
  tt_type *v1 = tt_vector_shuffle_v1(op)->type, *v2 = tt_vector_shuffle_v2(op)->type, *result = tt_result(op)->type;
  tt_ints mask = tt_vector_shuffle_mask(op);
  int64_t count = (v1->rank ? v1->shape[0] : 1) + (v2->rank ? v2->shape[0] : 1);
  for (int i = 0; i < mask.count; i++)
    if (!tt_check_range(op, "position", mask.at[i], 0, count - 1))
      return false;
  return tt_check_conversion(op,
                             result == tt_shuffled_type(v1, mask.count) && result == tt_shuffled_type(v2, mask.count),
                             "all have one type of element, and the result has one for each position");
}

bool tt_vector_interleave_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type;
  int64_t shape[TT_MAX_DIMS] = {1};
  int rank = TT_MAX(from->rank, 1);
  memcpy(shape, from->shape, sizeof(int64_t) * (size_t)from->rank);
  shape[rank - 1] *= 2;
  return tt_check_type(op, "result", tt_result(op)->type, tt_with_shape(from, rank, shape));
}

bool tt_vector_bitcast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  bool rows =
      from->rank == to->rank && !memcmp(from->shape, to->shape, sizeof(int64_t) * (size_t)TT_MAX(to->rank - 1, 0));
  return tt_check_conversion(op,
                             rows && tt_is_number_like(from) && tt_is_number_like(to) &&
                                 from->num_elements * tt_element_bits(from) == to->num_elements * tt_element_bits(to),
                             "both are numbers, with as many bits in all, and only their last sizes differ");
}

bool tt_vector_word_dot_verify(tt_op *op) {
  tt_type *words = op->operands[0]->type, *i32 = tt_i32(words->ctx);
  tt_type *sum = tt_vector_word_dot_pieces(op) == TT_PIECES_BF16 ? tt_f32(words->ctx) : i32;
  return (!tt_is_tensor(words) && tt_element_type(words) == i32 &&
          tt_result(op)->type == tt_with_element(words, sum)) ||
         tt_op_error(op, "the words are i32 or vectors of it, and the sums are as many f32 for bf16, or i32 for bytes");
}

/// That a box of `sizes` at `offsets`, which line up at their ends, lies in `whole`.
static bool check_box(const tt_op *op, tt_type *whole, tt_ints offsets, tt_ints sizes, tt_ints strides) {
  if (!tt_check_range(op, "number of offsets", offsets.count, sizes.count, whole->rank) ||
      !tt_check_count(op, "strides", strides.count, sizes.count))
    return false;
  for (int d = 0; d < offsets.count; d++) {
    int i = d - (offsets.count - sizes.count);
    int64_t size = i < 0 ? 1 : sizes.at[i];
    if (!tt_check_range(op, "size", size, 1, whole->shape[d]) ||
        !tt_check_range(op, "offset", offsets.at[d], 0, whole->shape[d] - size) ||
        (i >= 0 && !tt_check_range(op, "stride", strides.at[i], 1, 1)))
      return false;
  }
  return true;
}

bool tt_vector_extract_strided_slice_verify(tt_op *op) {
  tt_type *whole = op->operands[0]->type;
  tt_ints offsets = tt_vector_extract_strided_slice_offsets(op), sizes = tt_vector_extract_strided_slice_sizes(op);
  if (!tt_check_count(op, "sizes", sizes.count, offsets.count) ||
      !check_box(op, whole, offsets, sizes, tt_vector_extract_strided_slice_strides(op)))
    return false;
  int64_t shape[TT_MAX_DIMS];
  for (int d = 0; d < whole->rank; d++)
    shape[d] = d < sizes.count ? sizes.at[d] : whole->shape[d];
  return tt_check_type(op, "result", tt_result(op)->type, tt_with_shape(whole, whole->rank, shape));
}

bool tt_vector_insert_strided_slice_verify(tt_op *op) {
  tt_type *part = op->operands[0]->type, *whole = tt_result(op)->type;
  tt_ints offsets = tt_vector_insert_strided_slice_offsets(op);
  return tt_check_element(op, part, whole) && tt_check_count(op, "offsets", offsets.count, whole->rank) &&
         check_box(op, whole, offsets, (tt_ints){part->shape, part->rank}, tt_vector_insert_strided_slice_strides(op));
}

bool tt_vector_shape_cast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  return tt_check_conversion(op, from->element == to->element && from->num_elements == to->num_elements,
                             "both hold the same elements");
}

bool tt_vector_transpose_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  tt_ints order = tt_vector_transpose_permutation(op);
  if (!tt_check_permutation(op, order, source->rank))
    return false;
  int64_t shape[TT_MAX_DIMS];
  for (int d = 0; d < source->rank; d++)
    shape[d] = source->shape[order.at[d]];
  return tt_check_type(op, "result", tt_result(op)->type, tt_with_shape(source, source->rank, shape));
}

bool tt_vector_step_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  return tt_check_type(op, "result", type, tt_vector_type(type->num_elements, tt_index_type(type->ctx)));
}

bool tt_vector_bounds_verify(tt_op *op) {
  tt_type *type = tt_result(op)->type;
  return tt_check_type(op, "result", type, tt_bool_like(type)) &&
         tt_check_count(op, "bounds", op->kind == TT_VECTOR_CREATE_MASK ? op->num_operands : op->props[0]->count,
                        TT_MAX(type->rank, 1));
}

// Reductions

bool tt_check_combining_kind(const tt_op *op, tt_combining_kind kind) {
  tt_type *type = tt_result(op)->type;
  bool on_floats = kind == TT_COMBINE_MINNUMF || kind == TT_COMBINE_MAXNUMF || kind >= TT_COMBINE_MAXIMUMF;
  return (kind <= TT_COMBINE_MUL ? tt_is_number_like(type)
          : on_floats            ? tt_is_float_like(type)
                                 : tt_is_integer_like(type)) ||
         tt_op_error(op, "this kind of %s cannot take %s", op->info->name, tt_type_text(tt_element_type(type)));
}

bool tt_vector_reduction_verify(tt_op *op) {
  return tt_check_range(op, "rank", op->operands[0]->type->rank, 0, 1) &&
         tt_check_combining_kind(op, tt_vector_reduction_kind(op));
}

bool tt_vector_multi_reduction_verify(tt_op *op) {
  tt_type *source = op->operands[0]->type;
  uint32_t reduced;
  if (!tt_check_dimensions(op, tt_vector_multi_reduction_reduction_dims(op), source->rank, &reduced))
    return false;
  int64_t shape[TT_MAX_DIMS];
  int rank = 0;
  for (int d = 0; d < source->rank; d++)
    if (!(reduced >> d & 1))
      shape[rank++] = source->shape[d];
  return tt_check_type(op, "result", tt_result(op)->type,
                       rank ? tt_with_shape(source, rank, shape) : source->element) &&
         tt_check_combining_kind(op, tt_vector_multi_reduction_kind(op));
}

bool tt_vector_outerproduct_verify(tt_op *op) {
  tt_type *lhs = op->operands[0]->type, *rhs = op->operands[1]->type;
  if (lhs->rank != 1 || (rhs != lhs->element && rhs != tt_vector_type(rhs->num_elements, lhs->element)))
    return tt_op_error(op, "%s takes a vector of rank 1, and another or a scalar, of one type of element",
                       op->info->name);
  tt_type *type = tt_with_shape(lhs, 1 + rhs->rank, (int64_t[]){lhs->num_elements, rhs->num_elements});
  const tt_value *acc = tt_vector_outerproduct_acc(op);
  return tt_check_type(op, "result", tt_result(op)->type, type) &&
         (!acc || tt_check_type(op, "acc", acc->type, type)) &&
         tt_check_combining_kind(op, tt_vector_outerproduct_kind(op));
}

bool tt_vector_contract_verify(tt_op *op) {
  tt_attr *maps = tt_vector_contract_indexing_maps(op), *iterators = tt_vector_contract_iterator_types(op);
  if (!tt_check_iterators(op, iterators) || !tt_check_indexing(op, maps, iterators->count, tt_operands(op)))
    return false;
  for (int i = 0; i < maps->count; i++)
    if (!tt_is_projected_permutation(maps->items[i], false) || tt_is_tensor(op->operands[i]->type) ||
        tt_is_float_like(op->operands[i]->type) != tt_is_float_like(tt_result(op)->type))
      return tt_op_error(op, "%s takes only floats or only integers, through maps that pick distinct loops",
                         op->info->name);
  return tt_check_combining_kind(op, tt_vector_contract_kind(op));
}

// Accesses

bool tt_vector_transfer_verify(tt_op *op) {
  bool writes = op->kind == TT_VECTOR_TRANSFER_WRITE;
  tt_type *vector = (writes ? op->operands[0] : tt_result(op))->type, *base = op->operands[writes]->type;
  tt_attr *map = op->props[0], *in_bounds = op->props[1];
  if (!tt_indices_verify(op) || !tt_check_element(op, vector, base->element))
    return false;
  if (map->num_dims != base->rank || map->count != vector->rank - base->element->rank ||
      !tt_is_projected_permutation(map, !writes || !base->rank))
    return tt_op_error(op, "the map of %s must pick a distinct dimension of %s%s for each of %s", op->info->name,
                       tt_type_text(base), writes ? "" : ", or 0,", tt_type_text(vector));
  bool ok = in_bounds->count == map->count;
  for (int i = 0; ok && i < in_bounds->count; i++)
    ok = in_bounds->items[i]->kind == TT_ATTR_NUMBER && in_bounds->items[i]->type == tt_i1(base->ctx);
  if (!ok)
    return tt_op_error(op, "in_bounds must list true or false for each of the %d dimensions", map->count);
  const tt_value *mask = tt_vector_transfer_of(op).mask;
  return (!mask || tt_check_type(op, "mask", mask->type, tt_transfer_mask_type(vector, map))) &&
         (writes ? tt_check_tied_results(op, tt_operand_group(op, 1))
                 : tt_check_type(op, "padding", tt_vector_transfer_read_padding(op)->type, base->element));
}

bool tt_vector_access_verify(tt_op *op) {
  bool plain_store = op->kind == TT_VECTOR_STORE;
  tt_type *base = op->operands[plain_store]->type;
  tt_type *vector = (op->num_results ? tt_result(op) : op->operands[plain_store ? 0 : op->num_operands - 1])->type;
  if (!tt_indices_verify(op) || (vector != base->element && !tt_check_element(op, vector, base)))
    return false;
  if (op->kind != TT_VECTOR_GATHER && op->kind != TT_VECTOR_SCATTER)
    return vector == base->element || vector->num_elements == 1 ||
           tt_check_range(op, "rank", vector->rank, 0, base->rank);
  tt_type *offsets = tt_operand_group(op, 2).at[0]->type;
  return (tt_is_integer_like(offsets) && tt_same_shape(offsets, vector)) ||
         tt_op_error(op, "the offsets of %s must be integers in the shape of %s", op->info->name, tt_type_text(vector));
}

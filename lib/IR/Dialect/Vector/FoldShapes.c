// Folders of the ops on vectors of any rank, and of transfers.

#include "../Folding.h"

/// A vector of `type`, or a scalar, if all elements of `source` are one value. Else NULL.
static tt_value *same_splat(tt_builder *b, tt_value *source, tt_type *type) {
  uint64_t bits;
  if (tt_match_bits(source, &bits))
    return tt_constant_bits(b, type, bits);
  tt_value *scalar = tt_defined_by(source, TT_VECTOR_BROADCAST) ? source->op->operands[0] : source;
  return tt_is_vector(scalar->type) ? NULL : tt_is_vector(type) ? tt_vector_broadcast(b, type, scalar) : scalar;
}

tt_value *tt_vector_shape_cast_fold(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  if (source->type == type)
    return source;
  if (tt_defined_by(source, TT_VECTOR_SHAPE_CAST))
    return tt_vector_shape_cast(b, type, source->op->operands[0]);
  return tt_constant_attr(source) ? tt_arith_constant(b, tt_dense_reshaped(tt_constant_attr(source), type))
                                  : same_splat(b, source, type);
}

tt_value *tt_vector_transpose_fold(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0];
  tt_ints order = tt_vector_transpose_permutation(op);
  tt_op *first = tt_defined_by(source, TT_VECTOR_TRANSPOSE);
  int64_t composed[TT_MAX_DIMS];
  bool moves = false;
  for (int i = 0; i < order.count; i++) {
    moves |= order.at[i] != i;
    composed[i] = first ? tt_vector_transpose_permutation(first).at[order.at[i]] : 0;
  }
  if (!moves)
    return source;
  if (first)
    return tt_vector_transpose(b, tt_result(op)->type, first->operands[0], (tt_ints){composed, order.count});
  return same_splat(b, source, tt_result(op)->type);
}

tt_value *tt_vector_extract_strided_slice_fold(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  tt_op *insert = tt_defined_by(source, TT_VECTOR_INSERT_STRIDED_SLICE);
  if (insert && insert->operands[0]->type == type && insert->props[0] == op->props[0])
    return insert->operands[0];
  return source->type == type ? source : same_splat(b, source, type);
}

/// Also serves vector.insert_strided_slice.
tt_value *tt_vector_insert_fold(tt_builder *b, tt_op *op) {
  (void)b;
  return op->operands[0]->type == tt_result(op)->type ? op->operands[0] : NULL;
}

static tt_value *extract_earlier(tt_builder *b, tt_value *source, tt_mixed_list position) {
  tt_op *maker = source->op;
  if (tt_defined_by(source, TT_VECTOR_EXTRACT)) {
    tt_mixed_list joined = tt_vector_extract_position(maker);
    for (int i = 0; i < position.count; i++)
      tt_mixed_push(&joined, position.at[i]);
    return tt_vector_extract_at(b, maker->operands[0], joined);
  }
  tt_value *original = source;
  for (; tt_defined_by(source, TT_VECTOR_INSERT); source = tt_vector_insert_dest(source->op)) {
    tt_mixed_list written = tt_vector_insert_position(source->op);
    bool same = written.count == position.count, apart = false;
    for (int i = 0; i < TT_MIN(written.count, position.count); i++) {
      same &= tt_mixed_equal(written.at[i], position.at[i]);
      apart |= !written.at[i].value && !position.at[i].value && written.at[i].number != position.at[i].number;
    }
    if (same)
      return tt_vector_insert_value(source->op);
    if (!apart)
      break;
  }
  return source == original ? NULL : tt_vector_extract_at(b, source, position);
}

tt_value *tt_fold_extracted_part(tt_builder *b, tt_op *op) {
  tt_value *source = tt_vector_extract_source(op), *folded;
  tt_type *type = tt_result(op)->type;
  tt_mixed_list position = tt_vector_extract_position(op);
  if (source->type == type)
    return source;
  if ((folded = same_splat(b, source, type)))
    return folded;
  if (tt_defined_by(source, TT_VECTOR_BROADCAST) && source->op->operands[0]->type == type)
    return source->op->operands[0];
  if (tt_defined_by(source, TT_VECTOR_FROM_ELEMENTS) && source->type->rank == 1 && position.at[0].number >= 0)
    return source->op->operands[position.at[0].number];
  return extract_earlier(b, source, position);
}

/// Constant positions within the vector become numbers.
bool tt_vector_position_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  int group = op->info->num_operand_groups - 1;
  tt_mixed_list position = tt_mixed_operands(op, group);
  if (!tt_fold_constants(&position, 0))
    return false;
  for (int i = 0; i < position.count; i++)
    if (position.at[i].number >= op->operands[group - 1]->type->shape[i])
      return false;
  tt_set_mixed_operands(op, group, &position);
  return true;
}

tt_value *tt_vector_create_mask_fold(tt_builder *b, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  bool all = true;
  for (int dim = 0; dim < op->num_operands; dim++) {
    int64_t bound;
    bool is_known = tt_match_int(op->operands[dim], &bound);
    if (is_known && bound <= 0)
      return tt_constant_bits(b, type, 0);
    all &= is_known && (!type->rank || bound >= type->shape[dim]);
  }
  return all ? tt_constant_bits(b, type, 1) : NULL;
}

// Transfers

static bool is_unconditional(const tt_vector_transfer *t) {
  return !t->mask && __builtin_popcount(t->in_bounds) == t->map->count;
}

static bool same_place(const tt_vector_transfer *a, const tt_vector_transfer *b) {
  bool same = a->map == b->map && is_unconditional(a) && is_unconditional(b);
  for (int i = 0; same && i < a->indices.count; i++)
    same = tt_mixed_equal(tt_dynamic(a->indices.at[i]), tt_dynamic(b->indices.at[i]));
  return same;
}

/// The transfer of `kind` that made `value`, if it moves a vector of the same type at the same place of a tensor.
static tt_op *matching_transfer(const tt_op *op, tt_value *value, int kind) {
  tt_op *other = tt_defined_by(value, kind);
  if (!other)
    return NULL;
  tt_vector_transfer a = tt_vector_transfer_of(op), b = tt_vector_transfer_of(other);
  tt_type *types[2];
  for (int i = 0; i < 2; i++) {
    const tt_op *transfer = i ? other : op;
    types[i] = (transfer->kind == TT_VECTOR_TRANSFER_READ ? tt_result(transfer) : transfer->operands[0])->type;
  }
  return tt_is_tensor(a.base->type) && types[0] == types[1] && same_place(&a, &b) ? other : NULL;
}

static bool refine_transfer(tt_op *op, tt_type *vector) {
  tt_vector_transfer t = tt_vector_transfer_of(op);
  uint32_t in_bounds = t.in_bounds;
  for (int i = 0; i < t.map->count; i++) {
    int dim = tt_map_dim(t.map, i);
    int64_t index;
    if (dim < 0 || (tt_match_int(t.indices.at[dim], &index) && index >= 0 && t.base->type->shape[dim] != TT_DYNAMIC &&
                    index <= t.base->type->shape[dim] - vector->shape[i]))
      in_bounds |= 1u << i;
  }
  if (tt_is_int(t.mask, 1))
    tt_set_operand_group(op, 3, TT_NO_VALUES);
  else if (in_bounds == t.in_bounds)
    return false;
  tt_set_attr(op, "in_bounds", tt_in_bounds_attr(tt_op_context(op), t.map->count, in_bounds));
  return true;
}

bool tt_vector_transfer_read_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_op *write = matching_transfer(op, tt_vector_transfer_read_base(op), TT_VECTOR_TRANSFER_WRITE);
  if (write)
    tt_replace_op(rw, op, tt_vector_transfer_write_value(write));
  return write || tt_absorb_casts(rw, op) || refine_transfer(op, tt_result(op)->type);
}

bool tt_vector_transfer_write_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *value = tt_vector_transfer_write_value(op), *base = tt_vector_transfer_write_base(op);
  tt_op *read = matching_transfer(op, value, TT_VECTOR_TRANSFER_READ);
  if (read && tt_vector_transfer_read_base(read) == base) {
    tt_replace_op(rw, op, base);
    return true;
  }
  tt_op *overwritten = matching_transfer(op, base, TT_VECTOR_TRANSFER_WRITE);
  if (overwritten && tt_has_one_use(base)) {
    tt_vector_transfer_write_set_base(op, tt_vector_transfer_write_base(overwritten));
    return true;
  }
  return tt_absorb_casts(rw, op) || refine_transfer(op, value->type);
}

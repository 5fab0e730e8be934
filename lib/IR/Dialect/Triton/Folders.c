// Folders and canonicalizers of Triton's shape ops and accesses. They keep layouts valid: a filled tensor may have
// any layout, and two shape ops that move no data between threads make one that moves none.

#include "../Folding.h"

tt_value *tt_refill_tensor(tt_builder *b, tt_value *tensor, tt_type *type) {
  uint64_t bits;
  if (tt_match_bits(tensor, &bits))
    return tt_constant_bits(b, type, bits);
  if (tt_defined_by(tensor, TT_UB_POISON))
    return tt_ub_poison(b, type);
  tt_op *splat = tt_defined_by(tensor, TT_TRITON_SPLAT);
  if (!splat || splat->attrs)
    return NULL;
  return tt_is_tensor(type) ? tt_triton_splat(b, type, tt_triton_splat_src(splat)) : tt_triton_splat_src(splat);
}

tt_value *tt_triton_splat_fold(tt_builder *b, tt_op *op) {
  uint64_t bits;
  return tt_match_bits(tt_triton_splat_src(op), &bits) ? tt_constant_bits(b, tt_result(op)->type, bits) : NULL;
}

tt_value *tt_triton_unsplat_fold(tt_builder *b, tt_op *op) {
  return tt_refill_tensor(b, tt_triton_unsplat_src(op), tt_result(op)->type);
}

/// For an op that leaves a tensor as it is when the type stays.
static tt_value *fold_rearrangement(tt_builder *b, tt_op *op, tt_value *src) {
  if (op->attrs)
    return NULL;
  return src->type == tt_result(op)->type ? src : tt_refill_tensor(b, src, tt_result(op)->type);
}

/// The op of `kind` that gives `op` its first operand, if neither carries hints.
static tt_op *plain_source(tt_op *op, int kind) {
  tt_op *inner = tt_defined_by(op->operands[0], kind);
  return inner && !inner->attrs && !op->attrs ? inner : NULL;
}

tt_value *tt_triton_broadcast_fold(tt_builder *b, tt_op *op) {
  tt_op *inner = plain_source(op, TT_TRITON_BROADCAST);
  if (inner && inner->operands[0]->type->rank == tt_result(op)->type->rank)
    return tt_triton_broadcast(b, tt_result(op)->type, tt_triton_broadcast_src(inner));
  return fold_rearrangement(b, op, tt_triton_broadcast_src(op));
}

tt_value *tt_triton_expand_dims_fold(tt_builder *b, tt_op *op) {
  return fold_rearrangement(b, op, tt_triton_expand_dims_src(op));
}

/// Broadcasts last, so that broadcasts meet and merge.
bool tt_triton_expand_dims_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_op *broadcast = plain_source(op, TT_TRITON_BROADCAST);
  tt_type *type = tt_result(op)->type;
  if (!broadcast || type->encoding || type->rank > TT_MAX_RANK)
    return false;
  tt_value *src = tt_triton_broadcast_src(broadcast);
  int64_t axis = tt_triton_expand_dims_axis(op), shape[TT_MAX_RANK];
  for (int d = 0; d < type->rank; d++)
    shape[d] = d == axis ? 1 : src->type->shape[d - (d > axis)];
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_value *expanded = tt_triton_expand_dims(b, tt_tensor_type(type->rank, shape, type->element, NULL), src, axis);
  tt_replace_op(rw, op, tt_triton_broadcast(b, type, expanded));
  return true;
}

tt_value *tt_triton_reshape_fold(tt_builder *b, tt_op *op) {
  tt_op *inner = plain_source(op, TT_TRITON_RESHAPE);
  if (inner && !tt_triton_reshape_allow_reorder(op) && !tt_triton_reshape_allow_reorder(inner))
    return tt_triton_reshape(b, tt_result(op)->type, tt_triton_reshape_src(inner));
  return fold_rearrangement(b, op, tt_triton_reshape_src(op));
}

tt_value *tt_triton_trans_fold(tt_builder *b, tt_op *op) {
  tt_ints order = tt_triton_trans_order(op);
  tt_op *inner = plain_source(op, TT_TRITON_TRANS);
  if (inner && order.count <= TT_MAX_RANK) {
    int64_t both[TT_MAX_RANK];
    for (int d = 0; d < order.count; d++)
      both[d] = tt_triton_trans_order(inner).at[order.at[d]];
    return tt_triton_trans(b, tt_result(op)->type, tt_triton_trans_src(inner), (tt_ints){both, order.count});
  }
  for (int d = 0; d < order.count; d++)
    if (order.at[d] != d)
      return op->attrs ? NULL : tt_refill_tensor(b, tt_triton_trans_src(op), tt_result(op)->type);
  return fold_rearrangement(b, op, tt_triton_trans_src(op));
}

tt_value *tt_triton_join_fold(tt_builder *b, tt_op *op) {
  tt_value *lhs = tt_triton_join_lhs(op), *rhs = tt_triton_join_rhs(op);
  if (lhs == rhs)
    return tt_refill_tensor(b, lhs, tt_result(op)->type);
  tt_op *split = plain_source(op, TT_TRITON_SPLIT);
  if (!split || lhs != split->results[0] || rhs != split->results[1])
    return NULL;
  return tt_triton_split_src(split)->type == tt_result(op)->type ? tt_triton_split_src(split) : NULL;
}

bool tt_triton_split_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_op *join = plain_source(op, TT_TRITON_JOIN);
  if (join && tt_triton_join_lhs(join)->type == op->results[0]->type) {
    tt_replace_results(rw, op, tt_operands(join));
    return true;
  }
  tt_value *filled = tt_refill_tensor(tt_rewriter_before(rw, op), tt_triton_split_src(op), op->results[0]->type);
  if (filled)
    tt_replace_results(rw, op, TT_VALUES(filled, filled));
  return filled != NULL;
}

/// A reduction of one element only drops the axis.
bool tt_triton_reduce_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_values srcs = tt_triton_reduce_srcs(op);
  if (srcs.at[0]->type->shape[tt_triton_reduce_axis(op)] != 1 || srcs.at[0]->type->encoding)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  for (int i = 0; i < srcs.count; i++) {
    tt_type *type = op->results[i]->type;
    tt_replace_all_uses(op->results[i],
                        tt_is_tensor(type) ? tt_triton_reshape(b, type, srcs.at[i]) : tt_triton_unsplat(b, srcs.at[i]));
  }
  tt_erase_op(op);
  return true;
}

tt_value *tt_triton_addptr_fold(tt_builder *b, tt_op *op) {
  (void)b;
  return !op->attrs && tt_is_int(tt_triton_addptr_offset(op), 0) ? tt_triton_addptr_ptr(op) : NULL;
}

tt_value *tt_triton_advance_fold(tt_builder *b, tt_op *op) {
  (void)b;
  tt_values offsets = tt_triton_advance_offsets(op);
  for (int i = 0; i < offsets.count; i++)
    if (!tt_is_int(offsets.at[i], 0))
      return NULL;
  return tt_triton_advance_ptr(op);
}

bool tt_triton_load_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *other = tt_triton_load_other(op);
  tt_type *type = tt_result(op)->type;
  if (tt_is_int(tt_triton_load_mask(op), 1)) {
    tt_triton_load_set_other(op, NULL);
    tt_triton_load_set_mask(op, NULL);
    return true;
  }
  if (!tt_is_int(tt_triton_load_mask(op), 0) || (!other && !tt_is_number_like(type)))
    return false;
  tt_replace_op(rw, op, other ? other : tt_constant_bits(tt_rewriter_before(rw, op), type, 0));
  return true;
}

bool tt_triton_store_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  int64_t mask;
  if (!tt_match_int(tt_triton_store_mask(op), &mask))
    return false;
  if (mask)
    tt_triton_store_set_mask(op, NULL);
  else
    tt_erase_op(op);
  return true;
}

bool tt_triton_assert_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  return tt_erase_if_true(op, tt_triton_assert_condition(op));
}

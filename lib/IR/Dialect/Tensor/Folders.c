// Folders of the ops on a tensor's elements, and of padding. FoldSizes.c and FoldViews.c have those shared with
// memrefs.

#include "../Folding.h"

/// The place in row-major order, or -1 unless the indices are constants within a static shape.
static int64_t flat_index(tt_type *type, tt_values indices) {
  int64_t flat = tt_has_static_shape(type) ? 0 : -1, index;
  for (int dim = 0; flat >= 0 && dim < type->rank; dim++) {
    bool is_inside = tt_match_int(indices.at[dim], &index) && index >= 0 && index < type->shape[dim];
    flat = is_inside ? flat * type->shape[dim] + index : -1;
  }
  return flat;
}

static bool same_indices(tt_values a, tt_values b) {
  for (int i = 0; i < a.count; i++)
    if (!tt_mixed_equal(tt_dynamic(a.at[i]), tt_dynamic(b.at[i])))
      return false;
  return true;
}

tt_value *tt_tensor_extract_fold(tt_builder *b, tt_op *op) {
  tt_value *source = tt_before_cast(tt_tensor_extract_tensor(op));
  tt_values indices = tt_tensor_extract_indices(op);
  tt_type *type = tt_result(op)->type;
  tt_attr *constant = tt_constant_attr(source);
  int64_t flat = flat_index(source->type, indices);
  if (constant && constant->kind == TT_ATTR_DENSE && tt_is_number_like(type) && (flat >= 0 || constant->count == 1))
    return tt_constant_bits(b, type, tt_dense_at(constant, TT_MAX(flat, 0)));
  tt_op *maker = source->op;
  switch (maker ? maker->kind : TT_UNKNOWN_OP) {
  case TT_TENSOR_FROM_ELEMENTS: return flat >= 0 ? maker->operands[flat] : NULL;
  case TT_TENSOR_SPLAT:
  case TT_LINALG_FILL: return maker->operands[0]->type == type ? maker->operands[0] : NULL;
  case TT_TENSOR_INSERT: return same_indices(indices, tt_tensor_insert_indices(maker)) ? maker->operands[0] : NULL;
  default: return NULL;
  }
}

/// Computes only the element that is asked for.
bool tt_tensor_extract_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_op *generate = tt_defined_by(tt_tensor_extract_tensor(op), TT_TENSOR_GENERATE);
  if (!generate || tt_effects(generate))
    return tt_absorb_casts(rw, op);
  tt_arena arena = {0};
  tt_map map = {.arena = &arena};
  tt_block *body = tt_tensor_generate_body(generate);
  for (int i = 0; i < body->num_args; i++)
    tt_map_put(&map, body->args[i], tt_tensor_extract_indices(op).at[i]);
  for (tt_op *inner = body->first; inner != body->last; inner = inner->next)
    tt_clone(tt_rewriter_before(rw, op), inner, &map);
  tt_replace_op(rw, op, tt_mapped(&map, body->last->operands[0]));
  tt_arena_free(&arena);
  return true;
}

tt_value *tt_from_elements_fold(tt_builder *b, tt_op *op) {
  uint64_t *numbers = NULL, bits;
  for (int i = 0; i < op->num_operands && !tt_is_shaped(op->operands[i]->type) && tt_match_bits(op->operands[i], &bits);
       i++)
    arrput(numbers, bits);
  int count = (int)arrlen(numbers);
  tt_value *constant = count && count == op->num_operands
                           ? tt_arith_constant(b, tt_dense_attr(tt_result(op)->type, count, numbers))
                           : NULL;
  arrfree(numbers);
  return constant;
}

tt_value *tt_tensor_splat_fold(tt_builder *b, tt_op *op) {
  uint64_t bits;
  bool is_constant =
      op->num_operands == 1 && !tt_is_shaped(op->operands[0]->type) && tt_match_bits(op->operands[0], &bits);
  return is_constant ? tt_constant_bits(b, tt_result(op)->type, bits) : NULL;
}

tt_value *tt_tensor_concat_fold(tt_builder *b, tt_op *op) {
  return op->num_operands == 1 ? tt_cast_shaped(b, op->operands[0], tt_result(op)->type) : NULL;
}

bool tt_tensor_pad_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *source = tt_before_cast(tt_tensor_pad_source(op));
  tt_type *type = tt_result(op)->type;
  tt_mixed_list low = tt_tensor_pad_low(op), high = tt_tensor_pad_high(op);
  bool changed = tt_fold_constants(&low, 0), adds = tt_tensor_pad_nofold(op);
  changed |= tt_fold_constants(&high, 0) || source != tt_tensor_pad_source(op);
  int64_t shape[TT_MAX_DIMS];
  for (int i = 0; i < type->rank; i++) {
    adds |= low.at[i].number || high.at[i].number;
    shape[i] = tt_size_sum(source->type->shape[i], tt_size_sum(low.at[i].number, high.at[i].number));
    shape[i] = shape[i] == TT_DYNAMIC ? type->shape[i] : shape[i];
  }
  tt_type *refined = tt_with_shape(type, type->rank, shape);
  if (!tt_can_cast(refined, type) || (adds && !changed))
    return false;
  if (!adds) {
    tt_replace_op(rw, op, tt_cast_shaped(tt_rewriter_before(rw, op), source, type));
    return true;
  }
  tt_tensor_pad_set_source(op, source);
  tt_set_mixed_operands(op, 1, &low);
  tt_set_mixed_operands(op, 2, &high);
  tt_retype_result(tt_result(op), refined);
  return true;
}

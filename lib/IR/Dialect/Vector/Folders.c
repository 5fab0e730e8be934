// Ops that only rearrange elements fold by tracing each element back to the value that first held it.

#include "../Folding.h"

typedef struct origin {
  tt_value *value; // a vector or a scalar
  int64_t index;
} origin;

/// One op further back, or the same origin if there is none.
static origin step_back(origin at) {
  tt_op *op = at.value->op;
  switch (op ? op->kind : TT_UNKNOWN_OP) {
  case TT_VECTOR_BROADCAST:
    return tt_is_vector(tt_vector_broadcast_source(op)->type) ? at : (origin){tt_vector_broadcast_source(op), 0};
  case TT_VECTOR_SHUFFLE: {
    tt_value *first = tt_vector_shuffle_v1(op);
    if (first->type->rank != 1)
      return at;
    int64_t index = tt_vector_shuffle_mask(op).at[at.index], length = first->type->num_elements;
    return index < 0        ? at
           : index < length ? (origin){first, index}
                            : (origin){tt_vector_shuffle_v2(op), index - length};
  }
  case TT_SIMT_CONCAT: {
    tt_value *const *part = tt_simt_concat_parts(op).at;
    for (; at.index >= (*part)->type->num_elements; part++)
      at.index -= (*part)->type->num_elements;
    return (origin){*part, at.index};
  }
  default: return at;
  }
}

static origin trace(origin at) {
  for (origin earlier; (earlier = step_back(at)).value != at.value;)
    at = earlier;
  return at;
}

static bool is_extracted(const tt_value *value) {
  return tt_defined_by(value, TT_VECTOR_EXTRACT) && tt_vector_extract_source(value->op)->type->rank == 1 &&
         tt_vector_extract_static_position(value->op).count == 1 &&
         tt_vector_extract_static_position(value->op).at[0] >= 0;
}

static origin extracted_from(const tt_op *extract) {
  return (origin){tt_vector_extract_source(extract), tt_vector_extract_static_position(extract).at[0]};
}

static bool constant_at(origin at, uint64_t *bits) {
  tt_attr *constant = tt_constant_attr(at.value);
  if (constant)
    *bits = constant->kind == TT_ATTR_NUMBER ? constant->bits : tt_dense_at(constant, at.index);
  return constant != NULL;
}

static tt_value *as_constant(tt_builder *b, tt_type *type, const origin *origins) {
  uint64_t *elements = NULL, bits;
  for (int i = 0; i < type->num_elements && constant_at(origins[i], &bits); i++)
    arrput(elements, bits);
  int count = (int)arrlen(elements);
  tt_value *constant = count == type->num_elements ? tt_arith_constant(b, tt_dense_attr(type, count, elements)) : NULL;
  arrfree(elements);
  return constant;
}

static tt_value *as_broadcast(tt_builder *b, tt_type *type, const origin *origins) {
  for (int i = 0; i < type->num_elements; i++)
    if (origins[i].value != origins[0].value || tt_is_vector(origins[i].value->type))
      return NULL;
  return tt_vector_broadcast(b, type, origins[0].value);
}

/// The result of `op` as one shuffle of at most two vectors, unless it is that shuffle already.
static tt_value *as_shuffle(tt_builder *b, tt_op *op, const origin *origins) {
  tt_type *type = tt_result(op)->type;
  tt_value *first = NULL, *second = NULL, *result = NULL;
  int64_t *mask = NULL;
  bool in_order = true, shortened = false;
  for (int i = 0; i < type->num_elements; i++) {
    origin at = is_extracted(origins[i].value) ? extracted_from(origins[i].value->op) : origins[i];
    if (at.value->type->rank != 1 || at.value->op == op || (second && at.value != first && at.value != second))
      break;
    first = first ? first : at.value;
    second = at.value == first ? second : at.value;
    arrput(mask, at.index + (at.value == first ? 0 : first->type->num_elements));
    in_order &= mask[i] == i;
    shortened |= at.value != step_back((origin){tt_result(op), i}).value;
  }
  if (arrlen(mask) == type->num_elements && in_order && first->type == type)
    result = first;
  else if (arrlen(mask) == type->num_elements && shortened)
    result = tt_vector_shuffle(b, first, second ? second : first, (tt_ints){mask, (int)arrlen(mask)});
  arrfree(mask);
  return result;
}

static tt_value *fold_rearrangement(tt_builder *b, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  if (type->rank != 1 || type->num_elements < 1)
    return NULL;
  origin *origins = NULL;
  for (int i = 0; i < type->num_elements; i++)
    arrput(origins, trace((origin){tt_result(op), i}));
  tt_value *folded = as_constant(b, type, origins);
  folded = folded ? folded : as_shuffle(b, op, origins);
  folded = folded ? folded : as_broadcast(b, type, origins);
  arrfree(origins);
  return folded;
}

tt_value *tt_vector_shuffle_fold(tt_builder *b, tt_op *op) { return fold_rearrangement(b, op); }

tt_value *tt_simt_concat_fold(tt_builder *b, tt_op *op) {
  tt_value *first = tt_simt_concat_parts(op).at[0];
  return first->type == tt_result(op)->type ? first : fold_rearrangement(b, op);
}

tt_value *tt_vector_broadcast_fold(tt_builder *b, tt_op *op) {
  tt_value *source = tt_vector_broadcast_source(op);
  tt_type *type = tt_result(op)->type;
  uint64_t bits;
  if (tt_match_bits(source, &bits))
    return tt_constant_bits(b, type, bits);
  if (tt_defined_by(source, TT_VECTOR_BROADCAST))
    return tt_vector_broadcast(b, type, tt_vector_broadcast_source(source->op));
  source = is_extracted(source) && type->num_elements == 1 ? tt_vector_extract_source(source->op) : source;
  return source->type == type ? source : NULL;
}

tt_value *tt_vector_extract_fold(tt_builder *b, tt_op *op) {
  tt_value *part = tt_fold_extracted_part(b, op);
  if (part || !is_extracted(tt_result(op)))
    return part;
  origin at = trace(extracted_from(op));
  uint64_t bits;
  if (!tt_is_vector(at.value->type))
    return at.value;
  if (constant_at(at, &bits))
    return tt_constant_bits(b, tt_result(op)->type, bits);
  return at.value == tt_vector_extract_source(op) ? NULL : tt_vector_extract(b, at.value, TT_INTS(at.index));
}

tt_value *tt_vector_bitcast_fold(tt_builder *b, tt_op *op) {
  tt_value *source = tt_vector_bitcast_source(op);
  tt_type *type = tt_result(op)->type;
  uint64_t bits;
  if (source->type == type)
    return source;
  if (tt_defined_by(source, TT_VECTOR_BITCAST))
    return tt_vector_bitcast(b, type, tt_vector_bitcast_source(source->op));
  bool is_zero = tt_match_bits(source, &bits) && !bits && tt_is_number_like(type);
  return is_zero ? tt_constant_bits(b, type, 0) : NULL;
}

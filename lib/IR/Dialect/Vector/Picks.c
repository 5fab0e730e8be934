// Where each element comes from, for the ops that only move elements.

#include "tt/IR/Dialect/Vector.h"
#include "tt/IR/Rewriter.h"

static int64_t flat_index(tt_type *type, const int64_t *index) {
  int64_t flat = 0;
  for (int d = 0; d < type->rank; d++)
    flat = flat * type->shape[d] + index[d];
  return flat;
}

/// The first element at the position of an extract or insert.
static int64_t first_at_position(const tt_op *op, tt_type *whole) {
  int64_t index[TT_MAX_DIMS] = {0};
  for (int d = 0; d < op->props[0]->count; d++)
    index[d] = op->props[0]->ints[d];
  return flat_index(whole, index);
}

static int64_t pick_inserted(const tt_op *op, const int64_t *index, int64_t flat) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  int64_t source[TT_MAX_DIMS];
  for (int d = 0, added = to->rank - from->rank; d < to->rank; d++) {
    int64_t inside = index[d] - tt_vector_insert_strided_slice_offsets(op).at[d];
    if (inside < 0 || inside >= (d < added ? 1 : from->shape[d - added]))
      return from->num_elements + flat;
    source[TT_MAX(d - added, 0)] = inside;
  }
  return flat_index(from, source);
}

static int64_t pick(const tt_op *op, const int64_t *index, int64_t flat) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  int64_t source[TT_MAX_DIMS];
  switch (op->kind) {
  case TT_VECTOR_SHAPE_CAST: return flat;
  case TT_VECTOR_INTERLEAVE: return flat % 2 * from->num_elements + flat / 2;
  case TT_VECTOR_EXTRACT: return first_at_position(op, from) + flat;
  case TT_VECTOR_INSERT_STRIDED_SLICE: return pick_inserted(op, index, flat);
  case TT_VECTOR_INSERT: {
    int64_t inside = flat - first_at_position(op, to);
    return inside >= 0 && inside < from->num_elements ? inside : from->num_elements + flat;
  }
  case TT_VECTOR_SHUFFLE: {
    int64_t row = to->num_elements / to->shape[0];
    return TT_MAX(tt_vector_shuffle_mask(op).at[index[0]], 0) * row + flat % row;
  }
  default: break;
  }
  tt_ints list = op->kind == TT_VECTOR_BROADCAST ? (tt_ints){0} : tt_attr_ints(op->props[0]);
  for (int d = 0; d < from->rank; d++) {
    if (op->kind == TT_VECTOR_BROADCAST)
      source[d] = from->shape[d] == 1 ? 0 : index[d + to->rank - from->rank];
    else if (op->kind == TT_VECTOR_TRANSPOSE)
      source[list.at[d]] = index[d];
    else
      source[d] = index[d] + (d < list.count ? list.at[d] : 0);
  }
  return flat_index(from, source);
}

bool tt_only_moves_elements(const tt_op *op) {
  switch (op->kind) {
  case TT_VECTOR_EXTRACT:
  case TT_VECTOR_INSERT: {
    tt_type *whole = op->operands[op->kind == TT_VECTOR_INSERT]->type;
    for (int d = 0; d < op->props[0]->count; d++)
      if (op->props[0]->ints[d] < 0 || op->props[0]->ints[d] >= whole->shape[d])
        return false;
    return true;
  }
  case TT_VECTOR_BROADCAST:
  case TT_VECTOR_EXTRACT_STRIDED_SLICE:
  case TT_VECTOR_INSERT_STRIDED_SLICE:
  case TT_VECTOR_INTERLEAVE:
  case TT_VECTOR_SHAPE_CAST:
  case TT_VECTOR_SHUFFLE:
  case TT_VECTOR_TRANSPOSE: return true;
  default: return false;
  }
}

int64_t *tt_vector_picks(const tt_op *op, tt_arena *arena) {
  tt_type *type = tt_result(op)->type;
  int64_t *picks = TT_NEW_ARRAY(arena, int64_t, type->num_elements), index[TT_MAX_DIMS] = {0};
  for (int64_t flat = 0; flat < type->num_elements; flat++) {
    picks[flat] = pick(op, index, flat);
    for (int d = type->rank - 1; d >= 0 && ++index[d] == type->shape[d]; d--)
      index[d] = 0;
  }
  return picks;
}

tt_value *tt_flatten_vector(tt_builder *b, tt_value *vector) {
  return tt_vector_shape_cast(b, tt_vector_type(vector->type->num_elements, vector->type->element), vector);
}

/// Other passes and the emitters know only the shuffle.
bool tt_vector_interleave_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_type *type = tt_result(op)->type;
  tt_value *even = tt_flatten_vector(b, op->operands[0]), *odd = tt_flatten_vector(b, op->operands[1]);
  tt_ints mask = {tt_vector_picks(op, &op->module->arena), (int)type->num_elements};
  tt_replace_op(rw, op, tt_vector_shape_cast(b, type, tt_vector_shuffle(b, even, odd, mask)));
  return true;
}

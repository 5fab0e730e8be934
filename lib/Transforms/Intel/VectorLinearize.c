// Gives vectors one dimension, in row-major order. Ops that move elements become shuffles, and loads and stores move a
// row at a time. Signatures, and ops whose meaning needs the shape (such as XeGPU's), keep theirs behind a shape_cast.

#include "Vectors.h"

#include "tt/Transforms/Intel/Passes.h"

static tt_type *flat_type(tt_type *type) {
  return tt_is_vector(type) && type->rank > 1 ? tt_vector_type(type->num_elements, type->element) : type;
}

static tt_value *reshape(tt_builder *b, tt_value *value, tt_type *type) { return tt_vector_shape_cast(b, type, value); }

static const tt_vector_form flat = {flat_type, reshape};

static bool has_matrix(const tt_op *op) {
  for (int i = 0; i < op->num_operands; i++)
    if (tt_form_changes(&flat, op->operands[i]))
      return true;
  return op->num_results && tt_form_changes(&flat, tt_result(op));
}

static tt_value *as_row(tt_builder *b, tt_value *value) {
  return tt_is_vector(value->type) ? tt_flatten_vector(b, value)
                                   : tt_vector_broadcast(b, tt_vector_type(1, value->type), value);
}

static tt_value *as_shuffle(tt_builder *b, const tt_op *op, tt_arena *arena) {
  tt_type *type = tt_result(op)->type;
  const int64_t *picks = tt_vector_picks(op, arena);
  if (op->kind == TT_VECTOR_BROADCAST && !tt_is_vector(op->operands[0]->type))
    return tt_vector_broadcast(b, flat_type(type), op->operands[0]);
  tt_value *first = as_row(b, op->operands[0]), *second = op->num_operands > 1 ? as_row(b, op->operands[1]) : first;
  if (!tt_is_vector(type))
    return tt_vector_extract(b, first, TT_INTS(*picks));
  return tt_vector_shuffle(b, first, second, (tt_ints){picks, (int)type->num_elements});
}

static tt_value *slice(tt_builder *b, tt_value *row, int64_t first, int64_t count) {
  return tt_vector_extract_strided_slice(b, tt_vector_type(count, row->type->element), row, TT_INTS(first),
                                         TT_INTS(count), TT_INTS(1));
}

/// A vector.extract or insert at a position that is known only at run time goes element by element.
static tt_value *at_dynamic_position(tt_builder *b, const tt_op *op, tt_arena *arena) {
  bool inserts = op->kind == TT_VECTOR_INSERT;
  tt_type *whole = op->operands[inserts]->type, *part = (inserts ? op->operands[0] : tt_result(op))->type;
  tt_mixed_list position = tt_mixed_operands(op, 1 + inserts);
  tt_value *first = tt_constant_index(b, 0), *row = tt_flatten_vector(b, op->operands[inserts]);
  for (int64_t d = 0, step = whole->num_elements; d < position.count; d++) {
    tt_value *index = position.at[d].value ? position.at[d].value : tt_constant_index(b, position.at[d].number);
    first = tt_arith_addi(b, first, tt_arith_muli(b, index, tt_constant_index(b, step /= whole->shape[d])));
  }
  tt_value *source = inserts ? as_row(b, op->operands[0]) : NULL;
  tt_value **elements = TT_NEW_ARRAY(arena, tt_value *, part->num_elements);
  for (int64_t i = 0; i < part->num_elements; i++) {
    tt_mixed_list at = TT_MIXED(tt_dynamic(tt_arith_addi(b, first, tt_constant_index(b, i))));
    elements[i] = inserts ? tt_vector_extract(b, source, TT_INTS(i)) : tt_vector_extract_at(b, row, at);
    row = inserts ? tt_vector_insert(b, elements[i], row, at) : row;
  }
  if (inserts || !tt_is_vector(part))
    return inserts ? row : *elements;
  return tt_vector_from_elements(b, flat_type(part), (tt_values){elements, (int)part->num_elements});
}

/// Compares each element's index in each dimension with its bound.
static tt_value *as_comparisons(tt_builder *b, const tt_op *op, tt_arena *arena) {
  tt_type *type = tt_result(op)->type, *indices = tt_vector_type(type->num_elements, tt_index_type(b->ctx));
  uint64_t *table = TT_NEW_ARRAY(arena, uint64_t, type->num_elements);
  tt_value *mask = tt_constant_int(b, flat_type(type), 1);
  for (int64_t d = 0, step = type->num_elements; d < type->rank; d++) {
    step /= type->shape[d];
    for (int64_t i = 0; i < type->num_elements; i++)
      table[i] = (uint64_t)(i / step % type->shape[d]);
    tt_value *index = tt_arith_constant(b, tt_dense_attr(indices, (int)type->num_elements, table));
    tt_value *bound = op->num_operands ? tt_vector_broadcast(b, indices, op->operands[d])
                                       : tt_constant_int(b, indices, tt_vector_constant_mask_mask_dim_sizes(op).at[d]);
    mask = tt_arith_andi(b, mask, tt_arith_cmpi(b, TT_CMPI_SLT, index, bound));
  }
  return mask;
}

/// A mask of one row stays one op: its bound is zero if that of another dimension is.
static tt_value *as_row_mask(tt_builder *b, const tt_op *op) {
  tt_value *zero = tt_constant_index(b, 0), *bound = op->operands[op->num_operands - 1];
  for (int d = 0; d < op->num_operands - 1; d++)
    bound = tt_arith_select(b, tt_arith_cmpi(b, TT_CMPI_SGT, op->operands[d], zero), bound, zero);
  return tt_vector_create_mask(b, flat_type(tt_result(op)->type), TT_VALUES(bound));
}

/// Returns what a load gives.
static tt_value *move_rows(tt_builder *b, const tt_op *op, tt_arena *arena) {
  bool stores = !op->num_results;
  tt_type *type = (stores ? op->operands[0] : tt_result(op))->type;
  tt_value *base = op->operands[stores], *indices[TT_MAX_DIMS];
  tt_values corner = tt_operand_group(op, 1 + stores);
  int64_t length = type->shape[type->rank - 1], count = type->num_elements / length;
  tt_value *stored = stores ? tt_flatten_vector(b, op->operands[0]) : NULL;
  tt_value **rows = TT_NEW_ARRAY(arena, tt_value *, count);
  for (int64_t row = 0; row < count; row++) {
    int64_t rest = row;
    for (int d = corner.count - 1, own = type->rank - 1; d >= 0; d--, own--) {
      int64_t size = own >= 0 && own < type->rank - 1 ? type->shape[own] : 1;
      indices[d] = tt_arith_addi(b, corner.at[d], tt_constant_index(b, rest % size));
      rest /= size;
    }
    tt_values place = {indices, corner.count};
    if (stores)
      tt_vector_store(b, slice(b, stored, row * length, length), base, place);
    else
      rows[row] = tt_vector_load(b, tt_vector_type(length, type->element), base, place);
  }
  return stores ? NULL : tt_join_vectors(b, rows, count, arena);
}

static bool has_rows_in_memory(const tt_op *op) {
  tt_type *base = op->operands[!op->num_results]->type;
  return !tt_is_vector(base->element) && (op->num_results ? tt_result(op) : op->operands[0])->type->rank <= base->rank;
}

/// NULL if the op stays.
static tt_value *flat_result(tt_builder *b, const tt_op *op, tt_arena *arena) {
  tt_type *type = tt_result(op)->type;
  switch (op->kind) {
  case TT_ARITH_CONSTANT: return tt_arith_constant(b, tt_dense_reshaped(op->props[0], flat_type(type)));
  case TT_VECTOR_SHAPE_CAST: return NULL;
  case TT_VECTOR_LOAD: return has_rows_in_memory(op) ? move_rows(b, op, arena) : NULL;
  case TT_VECTOR_EXTRACT:
  case TT_VECTOR_INSERT:
    return tt_only_moves_elements(op) ? as_shuffle(b, op, arena) : at_dynamic_position(b, op, arena);
  case TT_VECTOR_CREATE_MASK:
  case TT_VECTOR_CONSTANT_MASK:
    return op->num_operands && type->num_elements == type->shape[type->rank - 1] ? as_row_mask(b, op)
                                                                                 : as_comparisons(b, op, arena);
  default: return tt_only_moves_elements(op) ? as_shuffle(b, op, arena) : NULL;
  }
}

static void linearize(tt_op *op, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  if (tt_is_plain_elementwise(op) || op->kind == TT_VECTOR_BITCAST || op->kind == TT_VECTOR_FROM_ELEMENTS ||
      op->kind == TT_UB_POISON) {
    tt_compute_in_form(&flat, op);
  } else if (op->kind == TT_VECTOR_STORE && has_rows_in_memory(op)) {
    move_rows(&b, op, arena);
    tt_erase_op(op);
  } else if (op->num_results == 1) {
    tt_value *row = flat_result(&b, op, arena);
    if (row)
      tt_replace_op(NULL, op, tt_is_vector(row->type) ? reshape(&b, row, tt_result(op)->type) : row);
  }
}

bool tt_imex_vector_linearize(tt_op *function, tt_arena *arena) {
  int before = function->module->num_ops;
  tt_pass_in_form(&flat, function, arena);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    if (has_matrix(*op))
      linearize(*op, arena);
  if (function->module->num_ops != before)
    tt_apply_patterns(function, &(tt_patterns){0});
  return true;
}

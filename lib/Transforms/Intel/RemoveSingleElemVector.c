// Has arithmetic, memory accesses and control flow work on a scalar where they had a vector of one element, which
// SPIR-V lacks. Such a vector stays only where a signature or an op's meaning needs it.

#include "Vectors.h"

#include "tt/Transforms/Intel/Passes.h"

static bool is_single(tt_type *type) { return tt_is_vector(type) && type->num_elements == 1; }
static tt_type *scalar_type(tt_type *type) { return is_single(type) ? type->element : type; }

static tt_value *element_at(tt_builder *b, tt_value *value, int64_t flat) {
  if (!tt_is_vector(value->type))
    return value;
  int64_t position[TT_MAX_DIMS];
  for (int d = value->type->rank - 1; d >= 0; flat /= value->type->shape[d--])
    position[d] = flat % value->type->shape[d];
  return tt_vector_extract(b, value, (tt_ints){position, value->type->rank});
}

static tt_value *convert(tt_builder *b, tt_value *value, tt_type *type) {
  return tt_is_vector(type) ? tt_vector_broadcast(b, type, value) : element_at(b, value, 0);
}

static const tt_vector_form scalar = {scalar_type, convert};

static tt_value *picked(tt_builder *b, const tt_op *op, int64_t pick) {
  int64_t first = op->operands[0]->type->num_elements;
  return element_at(b, op->operands[pick >= first], pick >= first ? pick - first : pick);
}

/// One vector from the scalars of operands that have one each.
static tt_value *gathered(tt_builder *b, const tt_op *op, const int64_t *picks, tt_arena *arena) {
  tt_type *type = tt_result(op)->type;
  tt_value **elements = TT_NEW_ARRAY(arena, tt_value *, type->num_elements);
  for (int64_t i = 0; i < type->num_elements; i++)
    elements[i] = picked(b, op, picks[i]);
  return tt_vector_from_elements(b, type, (tt_values){elements, (int)type->num_elements});
}

/// The longer operand's elements, with the single one inserted wherever it is picked.
static tt_value *inserted(tt_builder *b, const tt_op *op, int64_t *picks) {
  tt_type *type = tt_result(op)->type;
  int single = is_single(op->operands[1]->type);
  tt_value *element = element_at(b, op->operands[single], 0), *row = tt_flatten_vector(b, op->operands[!single]);
  int64_t own = single ? row->type->num_elements : 0, *mask = NULL;
  for (int64_t i = 0; i < type->num_elements; i++)
    arrput(mask, picks[i] != own ? picks[i] - !single : i < row->type->num_elements ? i : 0);
  row = tt_vector_shuffle(b, row, row, (tt_ints){mask, (int)type->num_elements});
  arrfree(mask);
  for (int64_t i = 0; i < type->num_elements; i++)
    row = picks[i] == own ? tt_vector_insert(b, element, row, TT_MIXED(tt_static(i))) : row;
  return tt_vector_shape_cast(b, type, row);
}

static tt_value *moved(tt_builder *b, const tt_op *op, tt_arena *arena) {
  tt_type *type = tt_result(op)->type, *first = op->operands[0]->type;
  tt_type *last = op->operands[op->num_operands - 1]->type;
  if (!tt_is_vector(type) || (op->kind == TT_VECTOR_BROADCAST && !tt_is_vector(first)))
    return NULL;
  if (is_single(type) || (is_single(first) && op->num_operands == 1))
    return convert(b, picked(b, op, *tt_vector_picks(op, arena)), type);
  if (is_single(first) && is_single(last))
    return gathered(b, op, tt_vector_picks(op, arena), arena);
  return is_single(first) || is_single(last) ? inserted(b, op, tt_vector_picks(op, arena)) : NULL;
}

/// NULL if the op stays.
static tt_value *replacement(tt_builder *b, const tt_op *op, tt_arena *arena) {
  tt_type *type = tt_result(op)->type;
  if (tt_only_moves_elements(op))
    return moved(b, op, arena);
  if (op->kind == TT_VECTOR_REDUCTION && is_single(op->operands[0]->type)) {
    tt_value *element = element_at(b, op->operands[0], 0), *acc = tt_vector_reduction_acc(op);
    return acc ? tt_combine_values(b, tt_vector_reduction_kind(op), acc, element) : element;
  }
  if (!is_single(type))
    return NULL;
  if (op->kind == TT_VECTOR_FROM_ELEMENTS)
    return convert(b, op->operands[0], type);
  if (op->kind == TT_VECTOR_LOAD && op->operands[0]->type->element == type->element)
    return convert(b, tt_memref_load(b, op->operands[0], tt_vector_load_indices(op)), type);
  if (op->kind != TT_VECTOR_FMA)
    return NULL;
  tt_value *x = element_at(b, op->operands[0], 0), *y = element_at(b, op->operands[1], 0);
  return convert(b, tt_math_fma(b, x, y, element_at(b, op->operands[2], 0)), type);
}

static void remove_singles(tt_op *op, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  tt_value *value = op->num_results == 1 ? replacement(&b, op, arena) : NULL;
  if (value) {
    tt_replace_op(NULL, op, value);
  } else if (tt_is_plain_elementwise(op) && op->info->eval && is_single(tt_result(op)->type)) {
    tt_compute_in_form(&scalar, op);
  } else if (op->kind == TT_VECTOR_STORE && is_single(op->operands[0]->type) &&
             op->operands[1]->type->element == op->operands[0]->type->element) {
    tt_memref_store(&b, element_at(&b, op->operands[0], 0), op->operands[1], tt_vector_store_indices(op));
    tt_erase_op(op);
  }
}

bool tt_imex_remove_single_elem_vector(tt_op *function, tt_arena *arena) {
  int before = function->module->num_ops;
  tt_pass_in_form(&scalar, function, arena);
  for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
    remove_singles(*op, arena);
  if (function->module->num_ops != before)
    tt_apply_patterns(function, &(tt_patterns){0});
  return true;
}

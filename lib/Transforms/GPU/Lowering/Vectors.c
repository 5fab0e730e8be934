// Ops on vectors of any rank, element by element. The emitters keep each element apart, so this costs nothing.

#include "Lowering.h"

tt_value *tt_element_at(tt_builder *b, tt_value *value, int64_t index) {
  if (!tt_is_vector(value->type))
    return value;
  int64_t position[TT_MAX_DIMS];
  for (int d = value->type->rank - 1; d >= 0; index /= value->type->shape[d--])
    position[d] = index % value->type->shape[d];
  return tt_vector_extract(b, value, (tt_ints){position, value->type->rank});
}

tt_value *tt_from_lanes(tt_builder *b, tt_type *type, tt_value *const *elements) {
  return tt_is_vector(type) ? tt_vector_from_elements(b, type, (tt_values){elements, (int)type->num_elements})
                            : *elements;
}

static tt_value *picked(tt_builder *b, const tt_op *op, int64_t pick) {
  int64_t count = op->operands[0]->type->num_elements;
  return pick < count ? tt_element_at(b, op->operands[0], TT_MAX(pick, 0))
                      : tt_element_at(b, op->operands[1], pick - count);
}

/// The number of the part of `vector` that an extract or insert names.
static tt_value *part_number(tt_builder *b, tt_type *vector, tt_mixed_list position) {
  tt_value *number = tt_constant_index(b, 0);
  for (int d = 0; d < position.count; d++) {
    number = tt_arith_muli(b, number, tt_constant_index(b, vector->shape[d]));
    number = tt_arith_addi(b, number, tt_mixed_value(b, position.at[d]));
  }
  return number;
}

static tt_value *is_number(tt_builder *b, tt_value *x, int64_t number) {
  return tt_arith_cmpi(b, TT_CMPI_EQ, x, tt_constant_index(b, number));
}

static tt_value *extracted(tt_builder *b, const tt_op *op, int64_t lane) {
  tt_value *source = op->operands[0], *number = part_number(b, source->type, tt_mixed_operands(op, 1));
  tt_value *element = tt_element_at(b, source, lane);
  for (int64_t size = tt_result(op)->type->num_elements, part = 1; part * size < source->type->num_elements; part++) {
    tt_value *asked = is_number(b, number, part);
    element = tt_arith_select(b, asked, tt_element_at(b, source, part * size + lane), element);
  }
  return element;
}

static tt_value *inserted(tt_builder *b, const tt_op *op, int64_t lane) {
  int64_t size = op->operands[0]->type->num_elements;
  tt_value *asked = is_number(b, part_number(b, op->operands[1]->type, tt_mixed_operands(op, 2)), lane / size);
  tt_value *fresh = tt_element_at(b, op->operands[0], lane % size);
  return tt_arith_select(b, asked, fresh, tt_element_at(b, op->operands[1], lane));
}

static tt_value *masked(tt_builder *b, const tt_op *op, int64_t lane) {
  tt_type *type = tt_result(op)->type;
  tt_value *all = tt_constant_bool(b, true);
  for (int d = TT_MAX(type->rank, 1) - 1; d >= 0; d--) {
    int64_t size = type->rank ? type->shape[d] : 1;
    tt_value *end =
        op->num_operands ? op->operands[d] : tt_constant_index(b, tt_vector_constant_mask_mask_dim_sizes(op).at[d]);
    all = tt_arith_andi(b, all, tt_arith_cmpi(b, TT_CMPI_SGT, end, tt_constant_index(b, lane % size)));
    lane /= size;
  }
  return all;
}

static void add_term(tt_builder *b, const tt_op *op, tt_value **total, tt_value *term) {
  tt_combining_kind kind = (tt_combining_kind)tt_attr_int_or(tt_op_attr(op, "kind"), TT_COMBINE_ADD);
  *total = *total ? tt_combine_values(b, kind, *total, term) : term;
}

static void reduce(tt_builder *b, const tt_op *op, tt_value **totals) {
  tt_type *type = op->operands[0]->type;
  uint32_t reduced = op->kind == TT_VECTOR_REDUCTION;
  tt_ints dims = reduced ? (tt_ints){0} : tt_vector_multi_reduction_reduction_dims(op);
  for (int i = 0; i < dims.count; i++)
    reduced |= 1u << dims.at[i];
  for (int64_t i = 0; i < type->num_elements; i++) {
    int64_t lane = 0;
    for (int64_t d = type->rank - 1, rest = i, stride = 1; d >= 0; rest /= type->shape[d--])
      if (!(reduced >> d & 1)) {
        lane += rest % type->shape[d] * stride;
        stride *= type->shape[d];
      }
    add_term(b, op, &totals[lane], tt_element_at(b, op->operands[0], i));
  }
}

static tt_value *product(tt_builder *b, tt_value *x, tt_value *y, tt_type *type) {
  tt_value *factors[] = {x, y};
  for (int i = 0; i < 2; i++)
    if (factors[i]->type != type)
      factors[i] = tt_is_float_like(type) ? tt_arith_extf(b, type, factors[i]) : tt_cast_int(b, factors[i], type);
  return tt_combine_values(b, TT_COMBINE_MUL, factors[0], factors[1]);
}

static void contract(tt_builder *b, const tt_op *op, tt_value **totals) {
  tt_attr *const *maps = tt_vector_contract_indexing_maps(op)->items;
  int64_t sizes[TT_MAX_DIMS] = {0}, at[TT_MAX_DIMS], steps = 1, lanes[3];
  for (int i = 0; i < 2; i++)
    for (int d = 0; d < maps[i]->count; d++)
      sizes[tt_map_dim(maps[i], d)] = op->operands[i]->type->shape[d];
  for (int loop = 0; loop < maps[0]->num_dims; loop++)
    steps *= sizes[loop];
  for (int64_t step = 0; step < steps; step++) {
    for (int64_t loop = maps[0]->num_dims - 1, rest = step; loop >= 0; rest /= sizes[loop--])
      at[loop] = rest % sizes[loop];
    for (int i = 0; i < 3; i++) {
      lanes[i] = 0;
      for (int d = 0; d < maps[i]->count; d++)
        lanes[i] = lanes[i] * op->operands[i]->type->shape[d] + at[tt_map_dim(maps[i], d)];
    }
    tt_value *x = tt_element_at(b, op->operands[0], lanes[0]), *y = tt_element_at(b, op->operands[1], lanes[1]);
    add_term(b, op, &totals[lanes[2]], product(b, x, y, tt_element_type(tt_result(op)->type)));
  }
}

static tt_value *lane_of(tt_builder *b, const tt_op *op, int64_t lane, tt_value *total) {
  switch (op->kind) {
  case TT_VECTOR_EXTRACT: return extracted(b, op, lane);
  case TT_VECTOR_INSERT: return inserted(b, op, lane);
  case TT_VECTOR_STEP: return tt_constant_index(b, lane);
  case TT_VECTOR_CREATE_MASK:
  case TT_VECTOR_CONSTANT_MASK: return masked(b, op, lane);
  case TT_VECTOR_OUTERPRODUCT: {
    int64_t columns = op->operands[1]->type->num_elements;
    tt_value *x = tt_element_at(b, op->operands[0], lane / columns);
    add_term(b, op, &total, product(b, x, tt_element_at(b, op->operands[1], lane % columns), x->type));
    return total;
  }
  default: return total;
  }
}

/// The emitters take these as they are.
static bool is_native(const tt_op *op) {
  return op->kind == TT_VECTOR_SHUFFLE || op->kind == TT_VECTOR_FROM_ELEMENTS ||
         (op->kind == TT_VECTOR_EXTRACT && op->num_operands == 1);
}

bool tt_lower_vector_op(lowering *l, tt_op *op) {
  int first_total = op->num_operands;
  switch (op->kind) {
  case TT_VECTOR_REDUCTION:
  case TT_VECTOR_MULTI_REDUCTION: first_total = 1; break;
  case TT_VECTOR_OUTERPRODUCT:
  case TT_VECTOR_CONTRACT: first_total = 2; break;
  case TT_VECTOR_EXTRACT:
  case TT_VECTOR_INSERT:
  case TT_VECTOR_STEP:
  case TT_VECTOR_CREATE_MASK:
  case TT_VECTOR_CONSTANT_MASK: break;
  default:
    if (!tt_only_moves_elements(op))
      return false;
  }
  if (is_native(op))
    return false;
  tt_builder *b = &l->b;
  tt_type *type = tt_result(op)->type;
  tt_value **lanes = TT_NEW_ARRAY(l->arena, tt_value *, type->num_elements);
  const int64_t *picks = tt_only_moves_elements(op) ? tt_vector_picks(op, l->arena) : NULL;
  for (int64_t i = 0; first_total < op->num_operands && i < type->num_elements; i++)
    lanes[i] = tt_element_at(b, op->operands[first_total], i);
  if (op->kind == TT_VECTOR_REDUCTION || op->kind == TT_VECTOR_MULTI_REDUCTION)
    reduce(b, op, lanes);
  else if (op->kind == TT_VECTOR_CONTRACT)
    contract(b, op, lanes);
  for (int64_t i = 0; i < type->num_elements; i++)
    lanes[i] = picks ? picked(b, op, picks[i]) : lane_of(b, op, i, lanes[i]);
  tt_replace_op(NULL, op, tt_from_lanes(b, type, lanes));
  return true;
}

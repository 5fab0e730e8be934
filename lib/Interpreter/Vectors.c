// Vectors of any rank. An op that only moves elements is decoded to a table of where each comes from.

#include "Heap.h"

// Moving elements

static bool run_picks(actor *a, tt_op *op) {
  const int64_t *picks = a->ins->data, first = op->operands[0]->type->num_elements;
  for (int64_t i = 0; i < tt_result(op)->type->num_elements; i++)
    copy_row(a, result_at(a, 0) + i * a->lanes,
             operand_at(a, picks[i] >= first) + (picks[i] >= first ? picks[i] - first : picks[i]) * a->lanes);
  return true;
}

static bool prepare_picks(decoder *d, instruction *ins) {
  if (ins->op->kind == TT_VECTOR_BROADCAST && ins->op->operands[0]->type->num_elements == 1)
    return ins->run = tt_run_repeat, true;
  ins->data = tt_vector_picks(ins->op, &tt_decoder_machine(d)->arena);
  return true;
}

/// The first element at a position, or -1 outside the vector, where the result is poison.
static int64_t find_position(actor *a, const tt_op *op, int lane, int group) {
  tt_type *type = op->operands[group - 1]->type;
  tt_ints position = tt_attr_ints(op->props[0]);
  int64_t flat = 0;
  for (int d = 0, next = group; d < type->rank; d++) {
    int64_t index = d >= position.count            ? 0
                    : position.at[d] == TT_DYNAMIC ? (int64_t)operand_at(a, next++)[lane]
                                                   : position.at[d];
    if (index < 0 || index >= type->shape[d])
      return -1;
    flat = flat * type->shape[d] + index;
  }
  return flat;
}

/// vector.extract and vector.insert.
static bool run_at_position(actor *a, tt_op *op) {
  bool inserts = op->kind == TT_VECTOR_INSERT, is_static = op->num_operands == 1 + inserts;
  int size = (inserts ? a->ins->in : a->ins->out)->size;
  if (inserts)
    memcpy(result_at(a, 0), operand_at(a, 1), sizeof(uint64_t) * (size_t)a->ins->out->size);
  for (int lane = 0; lane < (is_static ? 1 : a->lanes); lane++) {
    int64_t first = TT_MAX(find_position(a, op, lane, 1 + inserts), 0) * a->lanes;
    uint64_t *to = result_at(a, 0) + (inserts ? first : 0), *from = operand_at(a, 0) + (inserts ? 0 : first);
    if (is_static)
      memcpy(to, from, sizeof(uint64_t) * (size_t)size);
    for (int word = lane; !is_static && word < size; word += a->lanes)
      to[word] = from[word];
  }
  return true;
}

static bool enumerate(actor *a, tt_op *op, int lane) {
  tt_type *type = tt_result(op)->type;
  int64_t index[TT_MAX_DIMS] = {0};
  for (int64_t i = 0; i < type->num_elements; i++, next_index(type->rank, type->shape, index)) {
    bool is_inside = true;
    for (int d = 0; op->kind != TT_VECTOR_STEP && d < TT_MAX(type->rank, 1); d++)
      is_inside &= index[d] < (op->num_operands ? (int64_t)operand_at(a, d)[lane]
                                                : tt_vector_constant_mask_mask_dim_sizes(op).at[d]);
    result_place(a, lane)[i * a->lanes] = op->kind == TT_VECTOR_STEP ? (uint64_t)i : is_inside;
  }
  return true;
}
PER_LANE(run_enumerate, enumerate)

// Reductions and products

/// A nest of loops that combines elements, or products of two, with those of the result.
typedef struct contraction {
  int rank, factors;
  int64_t sizes[TT_MAX_DIMS], steps[3][TT_MAX_DIMS]; // in the factors, and last in the result
  tt_value *acc;
  tt_scalar_fn widen[2], multiply, combine;
} contraction;

enum { TOTAL = 2 };

/// Dimension i of `type` runs along loop `loops[i]`.
static void follow_loops(contraction *c, int which, tt_type *type, const int *loops) {
  int64_t stride = 1;
  for (int d = type->rank - 1; d >= 0; stride *= type->shape[d--]) {
    c->sizes[loops[d]] = type->shape[d];
    c->steps[which][loops[d]] = stride;
    c->rank = TT_MAX(c->rank, loops[d] + 1);
  }
}

static void find_loops(const tt_op *op, int which, tt_type *type, int *loops) {
  for (int d = 0, loop = 0; d < type->rank; d++, loop++) {
    tt_ints reduced =
        op->kind == TT_VECTOR_MULTI_REDUCTION && which ? tt_vector_multi_reduction_reduction_dims(op) : (tt_ints){0};
    for (int i = 0; i < reduced.count; i++)
      if (reduced.at[i] == loop)
        loop++, i = -1;
    loops[d] = op->kind == TT_VECTOR_CONTRACT ? tt_map_dim(tt_vector_contract_indexing_maps(op)->items[which], d)
                                              : loop + (which == 1);
  }
}

static bool prepare_contraction(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  contraction *c = tt_decoder_alloc(d, sizeof(contraction));
  tt_scalar_type type = tt_element_type(tt_result(op)->type)->scalar;
  c->factors = op->kind == TT_VECTOR_CONTRACT || op->kind == TT_VECTOR_OUTERPRODUCT ? 2 : 1;
  c->acc = op->num_operands > c->factors ? op->operands[c->factors] : NULL;
  for (int i = 0; i <= c->factors; i++) {
    int which = i < c->factors ? i : TOTAL, loops[TT_MAX_DIMS];
    tt_type *shaped = (which == TOTAL ? tt_result(op) : op->operands[i])->type;
    find_loops(op, which, shaped, loops);
    follow_loops(c, which, shaped, loops);
    tt_scalar_type own = tt_element_type(shaped)->scalar;
    tt_scalar_op widen = own.format != TT_INTEGER    ? TT_EVAL_CONVERTF
                         : type.format != TT_INTEGER ? TT_EVAL_SITOFP
                                                     : TT_EVAL_EXTSI;
    if (which != TOTAL)
      c->widen[i] =
          (tt_scalar_fn){own.format == type.format && own.width == type.width ? TT_EVAL_NONE : widen, own, type, 0};
  }
  c->multiply = (tt_scalar_fn){tt_combining_eval(TT_COMBINE_MUL, type), type, type, 0};
  c->combine =
      (tt_scalar_fn){tt_combining_eval(tt_attr_int_or(tt_op_attr(op, "kind"), TT_COMBINE_ADD), type), type, type, 0};
  ins->data = c;
  return true;
}

static bool contract(actor *a, tt_op *op, int lane) {
  const contraction *c = a->ins->data;
  uint64_t *totals = result_place(a, lane);
  for (int word = 0; c->acc && word < a->ins->out->size; word += a->lanes)
    totals[word] = operand_at(a, c->factors)[word + lane];
  int64_t index[TT_MAX_DIMS] = {0};
  for (bool more = count_of(c->rank, c->sizes); more; more = next_index(c->rank, c->sizes, index)) {
    int64_t at[3] = {0};
    for (int d = 0; d < c->rank; d++)
      for (int which = 0; which < 3; which++)
        at[which] += index[d] * c->steps[which][d] * a->lanes;
    uint64_t term = 0, *total = totals + at[TOTAL];
    for (int i = 0; i < c->factors; i++) {
      uint64_t factor = operand_at(a, i)[at[i] + lane];
      factor = c->widen[i].op ? tt_scalar_eval(&c->widen[i], factor, 0, 0) : factor;
      term = i ? tt_scalar_eval(&c->multiply, term, factor, 0) : factor;
    }
    bool is_first = !c->acc && (op->kind == TT_VECTOR_OUTERPRODUCT || !at[0]);
    *total = is_first ? term : tt_scalar_eval(&c->combine, *total, term, 0);
  }
  return true;
}
PER_LANE(run_contract, contract)

// Printing

static const uint64_t *print_vector(const actor *a, tt_type *type, int dim, const uint64_t *words) {
  FILE *output = a->machine->output;
  tt_type *element = tt_element_type(type);
  if (!tt_is_vector(type) || dim == TT_MAX(type->rank, 1)) {
    tt_print_number(output, element->scalar, element->kind == TT_TYPE_INDEX || element->signedness == TT_UNSIGNED,
                    *words);
    return words + a->lanes;
  }
  fputs("( ", output);
  for (int64_t i = 0; i < (type->rank ? type->shape[dim] : 1); i++) {
    fputs(i ? ", " : "", output);
    words = print_vector(a, type, dim + 1, words);
  }
  fputs(" )", output);
  return words;
}

static bool print(actor *a, tt_op *op, int lane) {
  static const char *const marks[] = {"", "\n", ", ", "( ", " )"};
  const char *text = tt_vector_print_string_literal(op);
  if (op->num_operands && (is_array(op->operands[0]->type) || !tt_is_number_like(op->operands[0]->type)))
    return tt_fault(a, lane, "vector.print prints only numbers and vectors of them");
  if (op->num_operands)
    print_vector(a, op->operands[0]->type, 0, operand_at(a, 0) + lane);
  fputs(text ? text : marks[tt_vector_print_punctuation(op)], a->machine->output);
  return true;
}
PER_LANE(run_print, print)

static uint64_t add_pieces(tt_word_pieces pieces, uint64_t x, uint64_t y, uint64_t sum) {
  const tt_scalar_type f32 = {TT_F32, 32};
  for (int shift = 0; pieces == TT_PIECES_BF16 && shift < 32; shift += 16)
    sum = tt_scalar_eval(&(tt_scalar_fn){TT_EVAL_FMA, f32, f32, 0}, x << shift & 0xFFFF0000, y << shift & 0xFFFF0000,
                         sum);
  for (int shift = 0; pieces != TT_PIECES_BF16 && shift < 32; shift += 8)
    sum += (uint64_t)((pieces == TT_PIECES_U8S8 ? (uint8_t)(x >> shift) : (int8_t)(x >> shift)) * (int8_t)(y >> shift));
  return (uint32_t)sum;
}

static bool run_word_dot(actor *a, tt_op *op) {
  for (int i = 0; i < a->ins->out->size; i++)
    result_at(a, 0)[i] =
        add_pieces(tt_vector_word_dot_pieces(op), operand_at(a, 0)[i], operand_at(a, 1)[i], operand_at(a, 2)[i]);
  return true;
}

const meaning tt_vector_meanings[] = {
    {TT_VECTOR_WORD_DOT, run_word_dot, ANY_LEVEL, NULL},
    {TT_VECTOR_BROADCAST, run_picks, ANY_LEVEL, prepare_picks},
    {TT_VECTOR_SHUFFLE, run_picks, ANY_LEVEL, prepare_picks},
    {TT_VECTOR_INTERLEAVE, run_picks, ANY_LEVEL, prepare_picks},
    {TT_VECTOR_TRANSPOSE, run_picks, ANY_LEVEL, prepare_picks},
    {TT_VECTOR_EXTRACT_STRIDED_SLICE, run_picks, ANY_LEVEL, prepare_picks},
    {TT_VECTOR_INSERT_STRIDED_SLICE, run_picks, ANY_LEVEL, prepare_picks},
    {TT_VECTOR_EXTRACT, run_at_position, ANY_LEVEL, NULL},
    {TT_VECTOR_INSERT, run_at_position, ANY_LEVEL, NULL},
    {TT_VECTOR_SHAPE_CAST, tt_run_move, ANY_LEVEL, NULL},
    {TT_VECTOR_FROM_ELEMENTS, tt_run_concat, ANY_LEVEL, NULL},
    {TT_VECTOR_STEP, run_enumerate, ANY_LEVEL, NULL},
    {TT_VECTOR_CREATE_MASK, run_enumerate, ANY_LEVEL, NULL},
    {TT_VECTOR_CONSTANT_MASK, run_enumerate, ANY_LEVEL, NULL},
    {TT_VECTOR_CONTRACT, run_contract, ANY_LEVEL, prepare_contraction},
    {TT_VECTOR_OUTERPRODUCT, run_contract, ANY_LEVEL, prepare_contraction},
    {TT_VECTOR_REDUCTION, run_contract, ANY_LEVEL, prepare_contraction},
    {TT_VECTOR_MULTI_REDUCTION, run_contract, ANY_LEVEL, prepare_contraction},
    {TT_VECTOR_PRINT, run_print, ANY_LEVEL, NULL},
    {0},
};

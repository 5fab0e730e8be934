// Makes an xegpu.dpas of any size and type out of the one instruction that Ponte Vecchio's compiler offers. Matrices
// are padded with zeros and cut into its tiles, by shuffles that cost nothing once they are dealt out to lanes. Types
// that it lacks, tf32 among them, are multiplied and added one step of K at a time.

#include "Subgroups.h"

enum { ROWS = TT_DPAS_ROWS, COLUMNS = TT_XE_LANES, TILE = ROWS * COLUMNS };

/// A flat vector, in which `factor` rows are interleaved.
typedef struct matrix {
  tt_value *elements;
  int64_t rows, columns, factor;
} matrix;

typedef struct product {
  tt_builder *b;
  tt_arena *arena;
  matrix lhs, rhs, acc;
} product;

/// The type of the sums that the instruction makes of such factors, or NULL.
static tt_type *sum_type(const tt_op *op) {
  tt_type *factor = tt_xegpu_dpas_lhs(op)->type->element;
  if (factor != tt_xegpu_dpas_rhs(op)->type->element || tt_element_bits(tt_result(op)->type) > 32)
    return NULL;
  if (factor->scalar.format == TT_F16 || factor->scalar.format == TT_BF16)
    return tt_f32(factor->ctx);
  return factor == tt_i8(factor->ctx) ? tt_i32(factor->ctx) : NULL;
}

bool tt_is_one_dpas(const tt_op *op) {
  tt_type *lhs = tt_xegpu_dpas_lhs(op)->type, *type = tt_result(op)->type;
  return type->element == sum_type(op) && type->shape[0] == ROWS && type->shape[1] == COLUMNS &&
         tt_tile_bytes(lhs) == (int64_t)ROWS * TT_XE_BLOCK_BYTES;
}

static tt_value *converted(tt_builder *b, tt_value *x, tt_type *element) {
  if (x->type->element == element)
    return x;
  if (!tt_is_float_like(element))
    return tt_cast_int(b, x, element);
  bool widens = tt_element_bits(x->type) < tt_element_bits(element);
  return (widens ? tt_arith_extf : tt_arith_truncf)(b, tt_with_element(x->type, element), x);
}

/// A rectangle of a matrix, as a flat vector. A step of 0 repeats one row or column, and what lies outside is zero.
static tt_value *cut(const product *p, const matrix *m, const int64_t first[2], const int64_t step[2],
                     const int64_t size[2]) {
  int64_t count = size[0] * size[1], *picks = TT_NEW_ARRAY(p->arena, int64_t, count);
  for (int64_t i = 0; i < count; i++) {
    int64_t row = first[0] + i / size[1] * step[0], column = first[1] + i % size[1] * step[1];
    picks[i] = row < m->rows && column < m->columns
                   ? (row / m->factor * m->columns + column) * m->factor + row % m->factor
                   : m->rows * m->columns;
  }
  tt_value *zeros = tt_constant_bits(p->b, tt_vector_type(COLUMNS, m->elements->type->element), 0);
  return tt_vector_shuffle(p->b, m->elements, zeros, (tt_ints){picks, (int)count});
}

static tt_value *tile_of(const product *p, const matrix *m, int64_t top, int64_t left, int64_t rows, int64_t columns) {
  int64_t size[] = {rows, columns};
  tt_value *flat = cut(p, m, (int64_t[]){top, left}, (int64_t[]){1, 1}, size);
  return tt_vector_shape_cast(p->b, tt_with_shape(flat->type, 2, size), flat);
}

static tt_value *by_instructions(const product *p) {
  int64_t depth = TT_XE_BLOCK_BYTES / tt_element_bytes(p->lhs.elements->type);
  int64_t across = tt_align_up(p->acc.columns, COLUMNS) / COLUMNS;
  int64_t count = tt_align_up(p->acc.rows, ROWS) / ROWS * across;
  tt_value **tiles = TT_NEW_ARRAY(p->arena, tt_value *, count);
  for (int64_t t = 0; t < count; t++) {
    int64_t top = t / across * ROWS, left = t % across * COLUMNS;
    tt_value *sum = tile_of(p, &p->acc, top, left, ROWS, COLUMNS);
    for (int64_t k = 0; k < p->lhs.columns; k += depth) {
      tt_value *lhs = tile_of(p, &p->lhs, top, k, ROWS, depth), *rhs = tile_of(p, &p->rhs, k, left, depth, COLUMNS);
      sum = tt_xegpu_dpas(p->b, sum->type, lhs, rhs, sum);
    }
    tiles[t] = tt_flatten_vector(p->b, sum);
  }
  tt_value *all = tt_join_vectors(p->b, tiles, count, p->arena);
  int64_t size = p->acc.rows * p->acc.columns, *picks = TT_NEW_ARRAY(p->arena, int64_t, size);
  for (int64_t i = 0; i < size; i++) {
    int64_t row = i / p->acc.columns, column = i % p->acc.columns;
    picks[i] = (row / ROWS * across + column / COLUMNS) * TILE + row % ROWS * COLUMNS + column % COLUMNS;
  }
  return tt_vector_shuffle(p->b, all, all, (tt_ints){picks, (int)size});
}

static tt_value *by_steps(product *p) {
  tt_builder *b = p->b;
  tt_value *sum = p->acc.elements;
  p->lhs.elements = converted(b, p->lhs.elements, sum->type->element);
  p->rhs.elements = converted(b, p->rhs.elements, sum->type->element);
  int64_t size[] = {p->acc.rows, p->acc.columns};
  for (int64_t k = 0; k < p->lhs.columns; k++) {
    tt_value *x = cut(p, &p->lhs, (int64_t[]){0, k}, (int64_t[]){1, 0}, size);
    tt_value *y = cut(p, &p->rhs, (int64_t[]){k, 0}, (int64_t[]){0, 1}, size);
    sum = tt_is_float_like(sum->type) ? tt_math_fma(b, x, y, sum) : tt_arith_addi(b, sum, tt_arith_muli(b, x, y));
  }
  return sum;
}

/// Sums of floats are rounded to a narrower result only once.
static tt_type *type_of_steps(const tt_op *op) {
  tt_type *element = tt_result(op)->type->element;
  return tt_is_float_like(element) && tt_element_bits(element) < 32 ? tt_f32(element->ctx) : element;
}

bool tt_split_product(tt_op *op, tt_arena *arena) {
  for (int i = 0; i <= op->num_operands; i++)
    if ((i < op->num_operands ? op->operands[i] : tt_result(op))->type->element->signedness != TT_SIGNLESS)
      return tt_op_error(op, "only an xegpu.dpas of floats or signless integers can be compiled");
  tt_builder b = tt_builder_before(op);
  tt_value *lhs = tt_xegpu_dpas_lhs(op), *rhs = tt_xegpu_dpas_rhs(op), *acc = tt_xegpu_dpas_acc(op);
  tt_type *type = tt_result(op)->type, *sums = sum_type(op) ? sum_type(op) : type_of_steps(op);
  int64_t m = type->shape[0], n = type->shape[1], k = lhs->type->num_elements / m;
  product p = {&b, arena, .lhs = {tt_flatten_vector(&b, lhs), m, k, 1}};
  p.rhs = (matrix){tt_flatten_vector(&b, rhs), k, n, rhs->type->rank == 3 ? rhs->type->shape[2] : 1};
  acc = tt_flatten_vector(&b, acc ? acc : tt_constant_bits(&b, type, 0));
  p.acc = (matrix){converted(&b, acc, sums), m, n, 1};
  tt_value *result = converted(&b, sum_type(op) ? by_instructions(&p) : by_steps(&p), type->element);
  tt_replace_op(NULL, op, tt_vector_shape_cast(&b, type, result));
  return true;
}

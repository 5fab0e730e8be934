// A GPU divides integers in some 25 instructions. A matmul does so several times before it knows its first tile, and a
// kernel for dynamic shapes for each element. Most divisors follow from the arguments. So at thread level, a variant
// gets their reciprocals from its launch, and multiplies.
//
// This is the method of Robison, "N-Bit Unsigned Division Via N-Bit Multiply-Add". With 2^l the greatest power of two
// that is not above d, let m be 2^(32 + l) / d. Either n * m with m rounded up, or (n + 1) * m with m rounded down, is
// close enough to give n / d when shifted by 32 + l.

#include "Roles/Roles.h"
#include "tt/IR/Dialect/GPU.h"
#include "tt/IR/Dialect/Math.h"
#include "tt/IR/Dialect/Vector.h"

enum { MAX_DEPTH = 4 };

/// Extra arguments.
typedef struct reciprocal {
  tt_value *multiplier, *addend, *shift;
} reciprocal;

typedef struct inverter {
  tt_op *variant;
  tt_builder launch;
  tt_map at_launch;      // from the variant's values
  tt_map reciprocals[2]; // of the launch function's divisors, unsigned and signed
} inverter;

static bool is_signed(const tt_op *op) { return op->kind == TT_ARITH_DIVSI || op->kind == TT_ARITH_REMSI; }

/// The scalar that all elements of a vector are, else the value itself.
static tt_value *common_element(tt_value *value) {
  while (tt_defined_by(value, TT_VECTOR_BROADCAST) ||
         (tt_defined_by(value, TT_VECTOR_SHUFFLE) && value->op->operands[0] == value->op->operands[1]))
    value = value->op->operands[0];
  return value;
}

static tt_value *spread(tt_builder *b, tt_value *scalar, const tt_value *like) {
  return tt_is_vector(like->type) ? tt_vector_broadcast(b, like->type, scalar) : scalar;
}

static tt_value *floor_log2(tt_builder *b, tt_value *x) {
  tt_value *zero = tt_constant_i64(b, 0), *count = zero;
  for (int half = 16; half; half /= 2) {
    tt_value *is_longer = tt_arith_cmpi(b, TT_CMPI_UGE, x, tt_constant_i64(b, INT64_C(1) << half));
    tt_value *step = tt_arith_select(b, is_longer, tt_constant_i64(b, half), zero);
    x = tt_arith_shrui(b, x, step);
    count = tt_arith_addi(b, count, step);
  }
  return count;
}

static tt_value *pass_word(inverter *v, tt_value *number) {
  return tt_pass_extra(v->variant, tt_cast_int(&v->launch, number, tt_i32(v->launch.ctx)));
}

/// A divisor of 0 may give any quotient.
static const reciprocal *reciprocal_of(inverter *v, tt_value *divisor, bool has_sign) {
  reciprocal *r = tt_map_get(&v->reciprocals[has_sign], divisor);
  if (r)
    return r;
  r = TT_NEW(v->at_launch.arena, reciprocal);
  tt_map_put(&v->reciprocals[has_sign], divisor, r);
  tt_builder *b = &v->launch;
  tt_value *one = tt_constant_i64(b, 1), *size = has_sign ? tt_math_absi(b, divisor) : divisor;
  tt_value *d = tt_arith_maxui(b, tt_arith_extui(b, one->type, size), one);
  tt_value *l = floor_log2(b, d), *power = tt_arith_shli(b, one, l);
  tt_value *top = tt_arith_subi(b, tt_arith_shli(b, power, tt_constant_i64(b, 32)), one);
  tt_value *down = tt_arith_divui(b, top, d), *up = tt_arith_addi(b, down, one);
  // For a power of two, `up` takes 33 bits, and this wraps.
  tt_value *excess = tt_arith_subi(b, tt_arith_subi(b, tt_arith_muli(b, up, d), top), tt_constant_i64(b, 2));
  tt_value *rounds_up = tt_arith_cmpi(b, TT_CMPI_ULT, excess, power);
  r->multiplier = pass_word(v, tt_arith_select(b, rounds_up, up, down));
  r->addend = tt_pass_extra(v->variant, tt_arith_select(b, rounds_up, tt_constant_i64(b, 0), down));
  r->shift = pass_word(v, l);
  return r;
}

static tt_value *multiply(tt_builder *b, tt_value *n, const reciprocal *r) {
  tt_type *wide = tt_with_element(n->type, tt_i64(b->ctx));
  tt_value *x = tt_arith_extui(b, wide, n), *y = tt_arith_extui(b, wide, spread(b, r->multiplier, n));
  tt_value *sum = tt_arith_addi(b, tt_arith_muli(b, x, y), spread(b, r->addend, x));
  tt_value *high = tt_arith_trunci(b, n->type, tt_arith_shrui(b, sum, tt_constant_int(b, wide, 32)));
  return tt_arith_shrui(b, high, spread(b, r->shift, n));
}

static tt_value *sign_of(tt_builder *b, tt_value *x) { return tt_arith_shrsi(b, x, tt_constant_int(b, x->type, 31)); }

static tt_value *with_sign(tt_builder *b, tt_value *x, tt_value *sign) {
  return tt_arith_subi(b, tt_arith_xori(b, x, sign), sign);
}

static tt_value *quotient_of(tt_builder *b, const tt_op *op, const reciprocal *r) {
  tt_value *n = op->operands[0];
  if (!is_signed(op))
    return multiply(b, n, r);
  tt_value *sign = sign_of(b, n), *size = multiply(b, with_sign(b, n, sign), r);
  return with_sign(b, size, tt_arith_xori(b, sign, sign_of(b, op->operands[1])));
}

/// In the launch function, a number that differs from `value` by a multiple of `power`, or NULL.
static tt_value *congruent(inverter *v, tt_value *value, int64_t power, int depth) {
  const tt_op *op = value->op;
  int64_t factor;
  if (tt_defined_by(value, TT_ARITH_MULI) && tt_match_int(op->operands[1], &factor) && factor % power == 0)
    return tt_constant_i32(&v->launch, 0);
  if (depth == MAX_DEPTH || (!tt_defined_by(value, TT_ARITH_ADDI) && !tt_defined_by(value, TT_ARITH_SUBI)))
    return tt_compute_at_launch(&v->launch, value, &v->at_launch);
  tt_value *x = congruent(v, op->operands[0], power, depth + 1), *y = congruent(v, op->operands[1], power, depth + 1);
  return x && y ? (op->kind == TT_ARITH_ADDI ? tt_arith_addi : tt_arith_subi)(&v->launch, x, y) : NULL;
}

/// The height of a band, min(rows - 8 * band, 8), is either 8 or rows % 8.
static tt_value *quotient_by_height(inverter *v, tt_builder *b, const tt_op *op) {
  tt_value *n = op->operands[0], *height = op->operands[1];
  const tt_op *least = is_signed(op) || tt_is_vector(n->type) ? NULL : tt_defined_by(height, TT_ARITH_MINUI);
  int64_t full;
  if (!least || !tt_match_int(least->operands[1], &full) || full <= 0 || !tt_is_power_of_two(full))
    return NULL;
  tt_value *rows = congruent(v, least->operands[0], full, 0);
  if (!rows)
    return NULL;
  tt_value *last = tt_arith_andi(&v->launch, rows, tt_constant_i32(&v->launch, full - 1));
  tt_value *in_last = multiply(b, n, reciprocal_of(v, last, false));
  tt_value *in_full = tt_arith_shrui(b, n, tt_constant_i32(b, tt_log2(full)));
  return tt_arith_select(b, tt_arith_cmpi(b, TT_CMPI_EQ, height, least->operands[1]), in_full, in_last);
}

static void invert(inverter *v, tt_op *op) {
  if (!tt_is_division(op) || tt_element_type(tt_result(op)->type) != tt_i32(tt_op_context(op)) ||
      tt_constant_attr(op->operands[1]))
    return;
  tt_value *divisor = tt_compute_at_launch(&v->launch, common_element(op->operands[1]), &v->at_launch);
  tt_builder b = tt_builder_before(op);
  tt_value *result =
      divisor ? quotient_of(&b, op, reciprocal_of(v, divisor, is_signed(op))) : quotient_by_height(v, &b, op);
  if (!result)
    return;
  if (tt_is_remainder(op))
    result = tt_arith_subi(&b, op->operands[0], tt_arith_muli(&b, result, op->operands[1]));
  tt_replace_op(NULL, op, result);
}

bool tt_tritongpu_invert_divisors(tt_op *variant, tt_arena *arena) {
  if (variant->kind != TT_GPU_FUNC || !tt_launch_function_of(variant))
    return true;
  tt_op *end = tt_launch_return(variant);
  inverter v = {variant, tt_builder_before(end), .reciprocals = {{.arena = arena}, {.arena = arena}}};
  v.at_launch = tt_arguments_at_launch(&v.launch, variant, arena);
  tt_map_extras_at_launch(variant, &v.at_launch);
  int count = end->num_operands;
  for (tt_op **op = tt_collect_ops(variant, arena); *op; op++) {
    tt_op *grid = (*op)->kind == TT_ARITH_INDEX_CAST ? tt_defined_by((*op)->operands[0], TT_GPU_GRID_DIM) : NULL;
    if (grid && tt_result(*op)->type == tt_i32(v.launch.ctx))
      tt_map_put(&v.at_launch, tt_result(*op), end->operands[TT_LAUNCH_BLOCKS + tt_gpu_grid_dim_dimension(grid)]);
    invert(&v, *op);
  }
  if (end->num_operands > count)
    tt_prune_extras(variant);
  else
    tt_erase_dead_ops(tt_parent_op(end));
  return true;
}

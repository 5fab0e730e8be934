// A varied run uses the freedoms that the compiler has, so that a few of them show how far each result may stray.
// Variations 1 and 2 err upward and downward, so that the errors of a sum add up; 3 and 4 toward zero and away from it,
// so that those of a product do; and the others either way. The errors are larger than a target's. What every target
// computes exactly stays exact, and equal values stray equally.

#include "Engine.h"
#include "tt/IR/Dialect/Linalg.h"
#include "tt/Support/Random.h"

#include <math.h>

enum { ROUNDING_ULPS = 2, APPROXIMATION_ULPS = 4 };

/// From -1 to 1.
static double direction(machine *m, uint64_t bits, double value) {
  unsigned variation = m->options.variation;
  m->has_varied = true;
  if (variation <= 2)
    return variation == 1 ? 1 : -1;
  if (variation <= 4)
    return copysign(1, variation == 4 ? value : -value);
  uint64_t hash = tt_mix_bits(bits + tt_mix_bits(variation));
  if (variation % 4 == 3 && hash & 2) // steps of one rounding would often cancel
    return 0;
  return (hash & 1 ? 0.5 : -0.5) * (1 + (double)(hash >> 56) / 256);
}

static double epsilon(tt_number_format format) {
  return tt_float_to_double(format, tt_float_from_double(format, 1, TT_ROUND_TO_NEAREST_EVEN) + 1) - 1;
}

static uint64_t stray(machine *m, tt_number_format format, uint64_t bits, double error) {
  double value = tt_float_to_double(format, bits), way = direction(m, bits, value);
  if (!isfinite(value) || !isfinite(error) || way == 0)
    return bits;
  return tt_float_from_double(format, value + way * fmax(error, 0x1p-1074),
                              way > 0 ? TT_ROUND_UPWARD : TT_ROUND_DOWNWARD);
}

uint64_t tt_vary_float(machine *m, tt_number_format format, uint64_t bits, double ulps) {
  double value = tt_float_to_double(format, bits);
  // A narrow float is computed in f32, so it is off by one rounding at most.
  return stray(m, format, bits, fabs(value) * ulps * epsilon(format == TT_F64 ? TT_F64 : TT_F32));
}

static bool is_rounded(tt_scalar_op op, double x, double y, double result) {
  if (op == TT_EVAL_MULF)
    return fma(x, y, -result) != 0;
  y = op == TT_EVAL_SUBF ? -y : y;
  return result - x != y || result - y != x;
}

/// Whether the current op may be one step of a sum or product whose order is free.
static bool is_in_reduction(const actor *a) { return a->outer_lane >= 0 || !tt_has_trait(a->ins->op, TT_TRAIT_PURE); }

/// The one value that `value` is made from, if there is one. A structured op's body takes elements of its operands.
static tt_value *only_source(const tt_value *value) {
  tt_structured s;
  if (!tt_as_structured(value->op ? value->op : value->block->region->op, &s))
    return value->op && value->op->num_operands == 1 ? value->op->operands[0] : NULL;
  if (value->op)
    return s.inputs.count == 1 ? s.inputs.at[0] : NULL;
  return value->index < s.inputs.count ? s.inputs.at[value->index] : s.inits.at[value->index - s.inputs.count];
}

static bool is_sum(const tt_value *value) {
  for (tt_structured s; value; value = only_source(value))
    if (tt_defined_by(value, TT_TRITON_DOT) || tt_defined_by(value, TT_TRITON_DOT_SCALED) ||
        tt_defined_by(value, TT_TRITON_REDUCE) || (tt_as_structured(value->op, &s) && s.reductions))
      return true;
  return false;
}

/// What is added to a dot may become its accumulator, and is then rounded with each partial sum.
static bool may_join_sum(const tt_op *op) {
  return op->kind == TT_ARITH_ADDF && (is_sum(op->operands[0]) || is_sum(op->operands[1]));
}

static void note_sum(machine *m, double magnitude) {
  m->largest_sum = isfinite(magnitude) ? fmax(m->largest_sum, magnitude) : m->largest_sum;
}

static uint64_t vary_arithmetic(actor *a, const tt_scalar_fn *fn, double x, double y, uint64_t bits) {
  machine *m = a->machine;
  tt_number_format format = fn->result.format;
  double result = tt_float_to_double(format, bits);
  bool joins_sum = may_join_sum(a->ins->op);
  bool is_free = joins_sum || is_in_reduction(a) || m->has_varied || tt_may_fuse_floats(a->ins->op);
  if (!is_free || !isfinite(x) || !isfinite(y))
    return bits;
  if (isinf(result)) // another order, or a fused product, may not overflow
    return bits - m->options.variation % 2;
  // Only a sum of small whole numbers is exact in any order.
  bool is_whole = x == trunc(x) && y == trunc(y) && fabs(x) + fabs(y) <= 1 / epsilon(format);
  if (joins_sum && !is_whole)
    return stray(m, format, bits, (fabs(x) + fabs(y) + m->largest_sum) * epsilon(format));
  if (is_in_reduction(a) && fn->op != TT_EVAL_MULF)
    note_sum(m, fabs(x) + fabs(y));
  if (is_in_reduction(a) && fn->op != TT_EVAL_MULF && !is_whole && x != 0 && y != 0)
    return stray(m, format, bits, (fabs(x) + fabs(y)) * epsilon(format) / 2);
  return is_rounded(fn->op, x, y, result) ? tt_vary_float(m, format, bits, ROUNDING_ULPS) : bits;
}

static uint64_t vary_function(machine *m, const tt_scalar_fn *fn, double x, uint64_t bits) {
  tt_number_format format = fn->result.format;
  double result = tt_float_to_double(format, bits);
  bool is_exponential = fn->op == TT_EVAL_EXP || fn->op == TT_EVAL_EXP2;
  if (is_exponential && format != TT_F64 && result < 0x1p-126 && m->options.variation == 2)
    return 0;
  return result == 0 ? bits : tt_vary_float(m, format, bits, APPROXIMATION_ULPS + is_exponential * fabs(x));
}

static uint64_t vary_float_result(actor *a, const tt_scalar_fn *fn, uint64_t first, uint64_t second, uint64_t bits) {
  machine *m = a->machine;
  tt_number_format from = fn->operand.format, to = fn->result.format;
  double x = tt_float_to_double(from, first), result = tt_float_to_double(to, bits);
  if (isnan(result)) // of any sign and payload
    return fn->result.width < 16 ? bits : tt_truncate_bits(~UINT64_C(0), fn->result.width - m->options.variation % 2);
  switch (fn->op) {
  case TT_EVAL_ADDF:
  case TT_EVAL_SUBF:
  case TT_EVAL_MULF: return vary_arithmetic(a, fn, x, tt_float_to_double(from, second), bits);
  case TT_EVAL_MINNUMF:
  case TT_EVAL_MAXNUMF: // of +0 and -0
    return x != tt_float_to_double(from, second) ? bits : m->options.variation % 2 ? first : second;
  case TT_EVAL_CONVERTF: // an operand that strayed may be rounded the other way
    return m->has_varied && x != result && isfinite(result)
               ? tt_float_from_double(to, x, direction(m, first, x) > 0 ? TT_ROUND_UPWARD : TT_ROUND_DOWNWARD)
               : bits;
  case TT_EVAL_DIVF:
  case TT_EVAL_SQRT:
    return a->ins->op->kind == TT_TRITON_PRECISE_DIVF || a->ins->op->kind == TT_TRITON_PRECISE_SQRT
               ? bits
               : vary_function(m, fn, x, bits);
  default: return fn->op >= TT_EVAL_RSQRT && fn->op <= TT_EVAL_ERFC ? vary_function(m, fn, x, bits) : bits;
  }
}

static bool is_undefined(const tt_scalar_fn *fn, uint64_t first, uint64_t second) {
  int width = fn->result.width;
  switch (fn->op) {
  case TT_EVAL_DIVSI:
  case TT_EVAL_CEILDIVSI:
  case TT_EVAL_FLOORDIVSI:
  case TT_EVAL_REMSI: return !second || (tt_sign_extend(second, width) == -1 && first == UINT64_C(1) << (width - 1));
  case TT_EVAL_DIVUI:
  case TT_EVAL_CEILDIVUI:
  case TT_EVAL_REMUI: return !second;
  case TT_EVAL_SHLI:
  case TT_EVAL_SHRSI:
  case TT_EVAL_SHRUI: return second >= (uint64_t)width;
  case TT_EVAL_FPTOSI:
  case TT_EVAL_FPTOUI: {
    double x = trunc(tt_float_to_double(fn->operand.format, first)), limit = ldexp(1, width);
    return fn->op == TT_EVAL_FPTOSI ? !(x >= -limit / 2 && x < limit / 2) : !(x >= 0 && x < limit);
  }
  default: return false;
  }
}

uint64_t tt_vary(actor *a, const tt_scalar_fn *fn, uint64_t first, uint64_t second, uint64_t bits) {
  uint64_t variation = a->machine->options.variation;
  if (is_undefined(fn, first, second)) // a small number, which may be a loop's bound
    return tt_truncate_bits(variation % 2 ? variation : -variation / 2 | UINT64_C(1) << 63, fn->result.width);
  bool on_floats = fn->operand.format != TT_INTEGER && fn->result.format != TT_INTEGER;
  return on_floats ? vary_float_result(a, fn, first, second, bits) : bits;
}

void tt_vary_library_call(actor *a) {
  for (int r = 0; r < a->ins->num_out; r++) {
    tt_number_format format = tt_element_type(a->ins->op->results[r]->type)->scalar.format;
    for (int i = 0; format != TT_INTEGER && i < a->ins->out[r].size; i++) {
      uint64_t *bits = &result_at(a, r)[i];
      double value = tt_float_to_double(format, *bits);
      *bits = value == trunc(value) ? *bits : tt_vary_float(a->machine, format, *bits, APPROXIMATION_ULPS);
    }
  }
}

/// Some runs keep the order, or an element that strays might always make way for one that equals its exact value.
void tt_vary_order(actor *a) {
  if (a->machine->options.variation % 3 == 0)
    return;
  uint64_t *words = result_at(a, 0);
  for (int i = 0, j = a->ins->out->size - 1; a->lanes == 1 && i < j; i++, j--) {
    uint64_t word = words[i];
    words[i] = words[j];
    words[j] = word;
  }
}

static double operand_error(const tt_op *dot, tt_scalar_type type) {
  static const double errors[] = {[TT_PRECISION_TF32] = 0x1p-11,
                                  [TT_PRECISION_TF32X3] = 0x1p-20,
                                  [TT_PRECISION_BF16X3] = 0x1p-14,
                                  [TT_PRECISION_BF16X6] = 0x1p-20};
  if (type.width <= 8) // Hopper sums products of fp8 in about 14 bits
    return 0x1p-13;
  if (type.format != TT_F32)
    return 0;
  return errors[dot->kind == TT_TRITON_DOT ? tt_triton_dot_input_precision(dot) : TT_PRECISION_TF32];
}

/// bf16, the narrowest type to which an operand may be cut, holds these.
static bool is_small_integer(double x) { return x == trunc(x) && fabs(x) <= 256; }

double *tt_dot_errors(actor *a, int m, int n, int k, const uint64_t *x, const uint64_t *y, const uint64_t *sums,
                      tt_scalar_type operand_type, tt_number_format format) {
  double *errors = NULL, relative = 2 * epsilon(format) + operand_error(a->ins->op, operand_type);
  double exact_below = operand_type.width <= 8 ? fmin(0x1p13, 2 / epsilon(format)) : 2 / epsilon(format);
  for (int i = 0; i < m * n; i++) {
    double magnitude = fabs(tt_f64_of(sums[i]));
    bool is_whole = magnitude == trunc(magnitude);
    for (int j = 0; j < k; j++) {
      double left = tt_f64_of(x[i / n * k + j]), right = tt_f64_of(y[j * n + i % n]);
      magnitude += fabs(left * right);
      is_whole = is_whole && is_small_integer(left) && is_small_integer(right);
    }
    note_sum(a->machine, magnitude);
    arrput(errors, is_whole && magnitude < exact_below ? 0 : magnitude * relative);
  }
  return errors;
}

void tt_vary_sums(machine *m, uint64_t *sums, const double *errors) {
  for (int i = 0; i < arrlen(errors); i++)
    if (errors[i] != 0)
      sums[i] = stray(m, TT_F64, sums[i], errors[i]);
}

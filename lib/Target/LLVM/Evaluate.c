// Emits an elementwise op for each lane. Neighbouring 16-bit floats are computed and converted two to an instruction.
// Formats without an instruction for an op are widened to f32, which is exact, and the result is rounded back.

#include "tt/Target/LLVM/Arithmetic.h"

#include <float.h>
#include <math.h>

static const tt_scalar_type f32 = {TT_F32, 32};

tt_node *tt_ll_intrinsic(tt_graph *g, const char *name, int count, tt_node *const *operands) {
  static const char *const suffixes[] = {[-TT_LL_HALF] = "f16",    [-TT_LL_BFLOAT] = "bf16",
                                         [-TT_LL_FLOAT] = "f32",   [-TT_LL_DOUBLE] = "f64",
                                         [-TT_LL_HALF2] = "v2f16", [-TT_LL_BFLOAT2] = "v2bf16"};
  if (g->arithmetic->intrinsic)
    return g->arithmetic->intrinsic(g, name, count, operands);
  tt_ll_type type = operands[0]->type;
  const char *callee = type > 0 ? tt_arena_printf(g->arena, "@llvm.%s.i%d", name, type)
                                : tt_arena_printf(g->arena, "@llvm.%s.%s", name, suffixes[-type]);
  return tt_ll_call(g, type, TT_LL_PURE, callee, count, operands);
}

tt_node *tt_ll_call_math(tt_graph *g, const tt_scalar_fn *fn, tt_node *const *x,
                         const char *(*symbol)(tt_arena *arena, const char *name, bool is_f32)) {
  static const char *const names[] = {
      [TT_EVAL_REMF] = "fmod",   [TT_EVAL_RSQRT] = "rsqrt", [TT_EVAL_CBRT] = "cbrt",   [TT_EVAL_EXP] = "exp",
      [TT_EVAL_EXP2] = "exp2",   [TT_EVAL_EXPM1] = "expm1", [TT_EVAL_LOG] = "log",     [TT_EVAL_LOG2] = "log2",
      [TT_EVAL_LOG10] = "log10", [TT_EVAL_LOG1P] = "log1p", [TT_EVAL_POWF] = "pow",    [TT_EVAL_FPOWI] = "powi",
      [TT_EVAL_SIN] = "sin",     [TT_EVAL_COS] = "cos",     [TT_EVAL_TAN] = "tan",     [TT_EVAL_ASIN] = "asin",
      [TT_EVAL_ACOS] = "acos",   [TT_EVAL_ATAN] = "atan",   [TT_EVAL_ATAN2] = "atan2", [TT_EVAL_SINH] = "sinh",
      [TT_EVAL_COSH] = "cosh",   [TT_EVAL_TANH] = "tanh",   [TT_EVAL_ASINH] = "asinh", [TT_EVAL_ACOSH] = "acosh",
      [TT_EVAL_ATANH] = "atanh", [TT_EVAL_ERF] = "erf",     [TT_EVAL_ERFC] = "erfc"};
  tt_node *operands[] = {x[0], x[1]};
  if (fn->op == TT_EVAL_FPOWI) {
    tt_node *exponent = tt_ll_resize(g, x[1], 64, true);
    // An exponent beyond 32 bits counts only by its sign and its parity.
    tt_node *clamped =
        tt_ll_int_with(g, TT_EVAL_MINSI, tt_ll_int_with(g, TT_EVAL_MAXSI, exponent, -INT32_MAX + 1), INT32_MAX);
    tt_node *parity = tt_ll_int_with(g, TT_EVAL_ANDI, exponent, 1);
    exponent =
        fn->mode <= 32 ? exponent : tt_ll_int(g, TT_EVAL_ORI, tt_ll_int_with(g, TT_EVAL_ANDI, clamped, -2), parity);
    operands[1] = tt_ll_resize(g, exponent, 32, true);
  }
  const char *name = symbol(g->arena, names[fn->op], x[0]->type == TT_LL_FLOAT);
  return tt_ll_call_library(g, x[0]->type, TT_LL_PURE, name, x[1] ? 2 : 1, operands);
}

static tt_node *negate(tt_graph *g, tt_node *a) {
  if (tt_ll_is_constant(a) && a->type != TT_LL_HALF2 && a->type != TT_LL_BFLOAT2)
    return tt_ll_constant(g, a->type, a->bits ^ UINT64_C(1) << (tt_ll_width(a->type) - 1));
  return tt_ll_instruction(g, a->type, TT_LL_PURE, "fneg", 1, &a, NULL);
}

/// A product from outside the loop or branch stays there: fusing it would keep two registers alive in place of one.
static bool can_fuse(const tt_graph *g, const tt_node *node) {
  return g->fuse && node->op == TT_EVAL_MULF && node->scope == g->scope;
}

static tt_node *add_or_subtract(tt_graph *g, tt_scalar_op op, tt_node *a, tt_node *b) {
  bool subtracts = op == TT_EVAL_SUBF;
  if (can_fuse(g, a))
    return tt_ll_intrinsic(g, "fma", 3, (tt_node *[]){a->operands[0], a->operands[1], subtracts ? negate(g, b) : b});
  if (can_fuse(g, b))
    return tt_ll_intrinsic(g, "fma", 3,
                           (tt_node *[]){subtracts ? negate(g, b->operands[0]) : b->operands[0], b->operands[1], a});
  return tt_ll_binary(g, a->type, op, subtracts ? "fsub" : "fadd", a, b);
}

/// LLVM 22's code for AVX-512 mistreats a NaN if it knows that the other operand is none. It does not look through a
/// fence, which costs no instruction.
static tt_node *min_or_max(tt_graph *g, const char *name, tt_node *a, tt_node *b) {
  tt_node *x[] = {a, b};
  for (int i = 0; i < 2 && g->arithmetic->mixes_up_zeros; i++)
    x[i] = tt_ll_is_constant(x[i]) ? x[i] : tt_ll_intrinsic(g, "arithmetic.fence", 1, &x[i]);
  return tt_ll_intrinsic(g, name, 2, x);
}

/// The ops that LLVM has, exactly rounded, for every float of 16 bits or more and for pairs. NULL for the others.
static tt_node *basic_float_op(tt_graph *g, const tt_scalar_fn *fn, tt_node *const x[3]) {
  const char *least = g->arithmetic->mixes_up_zeros ? "minimumnum" : "minnum";
  const char *greatest = g->arithmetic->mixes_up_zeros ? "maximumnum" : "maxnum";
  switch (fn->op) {
  case TT_EVAL_ADDF:
  case TT_EVAL_SUBF: return add_or_subtract(g, fn->op, x[0], x[1]);
  case TT_EVAL_MULF: return tt_ll_binary(g, x[0]->type, fn->op, "fmul", x[0], x[1]);
  case TT_EVAL_NEGF: return negate(g, x[0]);
  case TT_EVAL_ABSF: return tt_ll_intrinsic(g, "fabs", 1, x);
  case TT_EVAL_FMA: return tt_ll_intrinsic(g, "fma", 3, x);
  case TT_EVAL_MINIMUMF: return min_or_max(g, "minimum", x[0], x[1]);
  case TT_EVAL_MAXIMUMF: return min_or_max(g, "maximum", x[0], x[1]);
  case TT_EVAL_MINNUMF: return min_or_max(g, least, x[0], x[1]);
  case TT_EVAL_MAXNUMF: return min_or_max(g, greatest, x[0], x[1]);
  case TT_EVAL_CLAMPF: {
    tt_node *raised = min_or_max(g, fn->mode ? "maximum" : greatest, x[0], x[1]);
    return min_or_max(g, fn->mode ? "minimum" : least, raised, x[2]);
  }
  default: return NULL;
  }
}

static tt_node *compare_floats(tt_graph *g, tt_float_predicate predicate, tt_node *a, tt_node *b) {
  static const char *const opcodes[] = {"fcmp false", "fcmp oeq", "fcmp ogt", "fcmp oge", "fcmp olt", "fcmp ole",
                                        "fcmp one",   "fcmp ord", "fcmp ueq", "fcmp ugt", "fcmp uge", "fcmp ult",
                                        "fcmp ule",   "fcmp une", "fcmp uno", "fcmp true"};
  return tt_ll_binary(g, 1, TT_EVAL_CMPF, opcodes[predicate], a, b);
}

static tt_node *float_constant(tt_graph *g, tt_scalar_type type, double value) {
  return tt_ll_constant(g, tt_ll_type_of(type), tt_float_from_double(type.format, value, TT_ROUND_TO_NEAREST_EVEN));
}

/// `a` has the type `wide`, and came from the format `original`.
static tt_node *classify(tt_graph *g, tt_scalar_op op, tt_number_format original, tt_scalar_type wide, tt_node *a) {
  if (op == TT_EVAL_ISNAN)
    return compare_floats(g, TT_CMPF_UNO, a, a);
  tt_node *size = tt_ll_intrinsic(g, "fabs", 1, &a);
  tt_node *result =
      compare_floats(g, op == TT_EVAL_ISINF ? TT_CMPF_OEQ : TT_CMPF_OLT, size, float_constant(g, wide, INFINITY));
  if (op != TT_EVAL_ISNORMAL)
    return result;
  uint64_t first_normal = original == TT_F8E8M0FNU ? 0 : tt_ll_binade(original);
  tt_node *smallest = float_constant(g, wide, tt_float_to_double(original, first_normal));
  return tt_ll_int(g, TT_EVAL_ANDI, result, compare_floats(g, TT_CMPF_OGE, size, smallest));
}

/// The reciprocal of a constant divisor, where multiplying by it gives the same result.
static tt_node *exact_reciprocal(tt_graph *g, tt_scalar_type type, const tt_node *divisor) {
  int exponent;
  double value = tt_ll_is_constant(divisor) ? tt_float_to_double(type.format, divisor->bits) : 0;
  return fabs(frexp(value, &exponent)) == 0.5 && exponent > -100 && exponent < 100 ? float_constant(g, type, 1 / value)
                                                                                   : NULL;
}

/// On f32 or f64.
static tt_node *wide_float_op(tt_graph *g, const tt_scalar_fn *fn, tt_node *const x[3]) {
  tt_node *reciprocal = fn->op == TT_EVAL_DIVF ? exact_reciprocal(g, fn->operand, x[1]) : NULL;
  if (reciprocal)
    return tt_ll_binary(g, x[0]->type, TT_EVAL_MULF, "fmul", x[0], reciprocal);
  tt_node *result = basic_float_op(g, fn, x);
  switch (fn->op) {
  case TT_EVAL_CMPF: return compare_floats(g, fn->mode, x[0], x[1]);
  case TT_EVAL_COPYSIGN: return tt_ll_intrinsic(g, "copysign", 2, x);
  case TT_EVAL_FLOOR: return tt_ll_intrinsic(g, "floor", 1, x);
  case TT_EVAL_CEIL: return tt_ll_intrinsic(g, "ceil", 1, x);
  case TT_EVAL_TRUNC: return tt_ll_intrinsic(g, "trunc", 1, x);
  case TT_EVAL_ROUND: return tt_ll_intrinsic(g, "round", 1, x);
  case TT_EVAL_ROUNDEVEN: return tt_ll_intrinsic(g, "roundeven", 1, x);
  case TT_EVAL_FPTOSI:
  case TT_EVAL_FPTOUI:
    result =
        tt_ll_cast(g, fn->result.width <= 32 ? 32 : 64, fn->op, fn->op == TT_EVAL_FPTOSI ? "fptosi" : "fptoui", x[0]);
    return tt_ll_resize(g, tt_ll_freeze(g, result), fn->result.width, false);
  default: return result ? result : g->arithmetic->evaluate(g, fn, x);
  }
}

/// A conversion to f8E5M2 saturates even an infinity, which arithmetic keeps. Its bits follow the largest number's.
static tt_node *round_result(tt_graph *g, tt_node *result, tt_scalar_type from, tt_scalar_type to) {
  tt_node *rounded = tt_ll_convert(g, result, from, to, TT_ROUND_TO_NEAREST_EVEN);
  if (to.format != TT_F8E5M2)
    return rounded;
  tt_node *is_infinite = classify(g, TT_EVAL_ISINF, from.format, from, result);
  return tt_ll_int(g, TT_EVAL_ADDI, rounded, tt_ll_resize(g, is_infinite, to.width, false));
}

static tt_node *float_op(tt_graph *g, const tt_scalar_fn *fn, tt_node *const operands[3]) {
  int floats = fn->op == TT_EVAL_FPOWI ? 1 : 3;
  tt_node *x[3] = {operands[0], operands[1], operands[2]};
  for (int i = 0; i < floats && x[i]; i++)
    x[i] = tt_ll_as(g, x[i], tt_ll_type_of(fn->operand));
  tt_node *result = fn->operand.width == 16 && !g->arithmetic->lacks_16_bit_floats ? basic_float_op(g, fn, x) : NULL;
  if (fn->op == TT_EVAL_CMPF && fn->operand.width == 16 && g->arithmetic->compare_halves)
    result = g->arithmetic->compare_halves(g, fn, x[0], x[1]);
  if (result)
    return result;

  tt_scalar_fn wide = *fn;
  if (fn->operand.width < 32) {
    wide.operand = f32;
    wide.result = fn->result.format == TT_INTEGER ? fn->result : f32;
    for (int i = 0; i < floats && x[i]; i++)
      x[i] = tt_ll_convert(g, x[i], fn->operand, f32, TT_ROUND_TO_NEAREST_EVEN);
  }
  if (fn->op >= TT_EVAL_ISNAN && fn->op <= TT_EVAL_ISNORMAL)
    return classify(g, fn->op, fn->operand.format, wide.operand, x[0]);
  return round_result(g, wide_float_op(g, &wide, x), wide.result, fn->result);
}

/// The integer lies within this power of two from zero.
static int magnitude_bits(const tt_node *a, bool is_signed, int depth) {
  int bits = a->ones ? tt_log2(a->ones) + 1 : 0;
  if (bits < a->type || !is_signed || !depth)
    return bits;
  if (tt_ll_is_constant(a))
    return tt_log2(tt_truncate_bits(~a->bits, a->type) | 1) + 1;
  if (a->op == TT_EVAL_ADDI || a->op == TT_EVAL_SUBI) {
    int left = magnitude_bits(a->operands[0], true, depth - 1), right = magnitude_bits(a->operands[1], true, depth - 1);
    return TT_MAX(left, right) + 1;
  }
  if (a->op == TT_EVAL_SHRSI && tt_ll_is_constant(a->operands[1]))
    return bits - (int)a->operands[1]->bits;
  return a->op == TT_EVAL_EXTSI ? a->operands[0]->type : bits;
}

/// Makes an integer fit a float of its own width, without changing what it rounds to in bf16.
static tt_node *round_to_odd(tt_graph *g, tt_node *a, bool is_signed) {
  enum { DEPTH = 3 };
  int precision = a->type == 32 ? FLT_MANT_DIG : DBL_MANT_DIG;
  if (magnitude_bits(a, is_signed, DEPTH) <= precision)
    return a;
  int64_t dropped = (1 << (a->type - precision)) - 1;
  tt_node *carry = tt_ll_int_with(g, TT_EVAL_ADDI, tt_ll_int_with(g, TT_EVAL_ANDI, a, dropped), dropped);
  tt_node *odd = tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_int(g, TT_EVAL_ORI, a, carry), ~dropped);
  tt_node *biased = tt_ll_int_with(g, TT_EVAL_ADDI, a, (int64_t)is_signed << (precision - 1));
  return tt_ll_select(g, tt_ll_compare_with(g, TT_CMPI_ULT, biased, INT64_C(1) << precision), a, odd);
}

/// Conversions from 8 and 16 bits run at an eighth of a sum's rate. So the integer, raised above zero, becomes the low
/// bits of 2^23, and both are taken off again.
static tt_node *short_integer_to_f32(tt_graph *g, const tt_scalar_fn *fn, tt_node *a) {
  uint32_t bias = 0x4B000000 | (fn->op == TT_EVAL_SITOFP ? 1u << (fn->operand.width - 1) : 0);
  a = tt_ll_gather_bytes(g, tt_ll_resize(g, a, 32, false));
  a = tt_ll_as(g, tt_ll_int_with(g, TT_EVAL_XORI, a, bias), TT_LL_FLOAT);
  return tt_ll_binary(g, TT_LL_FLOAT, TT_EVAL_SUBF, "fsub", a, tt_ll_constant(g, TT_LL_FLOAT, bias));
}

/// The same for two bytes at once, as the low bits of 2^10.
static tt_node *bytes_to_halves(tt_graph *g, const tt_scalar_fn *fn, tt_node *low, tt_node *high) {
  uint32_t bias = fn->op == TT_EVAL_SITOFP ? 0x64806480 : 0x64006400;
  tt_node *word = tt_ll_spread_bytes(g, low, high);
  tt_node *raised = tt_ll_as(g, tt_ll_int_with(g, TT_EVAL_XORI, word, bias), TT_LL_HALF2);
  tt_scalar_fn subtract = {.op = TT_EVAL_SUBF, .operand = fn->result, .result = fn->result};
  return basic_float_op(g, &subtract,
                        (tt_node *[]){raised, tt_ll_as(g, tt_ll_constant(g, 32, bias), TT_LL_HALF2), NULL});
}

static tt_node *integer_to_float(tt_graph *g, const tt_scalar_fn *fn, tt_node *a) {
  if ((fn->operand.width == 8 || fn->operand.width == 16) && fn->result.width <= 32)
    return tt_ll_convert(g, short_integer_to_f32(g, fn, a), f32, fn->result, TT_ROUND_TO_NEAREST_EVEN);
  // Rounding twice is wrong only where f32 cannot hold the integer, and by then all but bf16 have overflowed.
  bool is_signed = fn->op == TT_EVAL_SITOFP;
  tt_scalar_type type = fn->result.width >= 32 ? fn->result : f32;
  a = tt_ll_resize(g, a, fn->operand.width <= 32 ? 32 : 64, is_signed);
  if (fn->result.format == TT_BF16) {
    type = a->type == 64 ? (tt_scalar_type){TT_F64, 64} : f32;
    a = round_to_odd(g, a, is_signed);
  }
  a = tt_ll_cast(g, tt_ll_type_of(type), fn->op, is_signed ? "sitofp" : "uitofp", a);
  return tt_ll_convert(g, a, type, fn->result, TT_ROUND_TO_NEAREST_EVEN);
}

static tt_node *count_bits(tt_graph *g, const char *name, tt_node *a) {
  tt_node *never_poison = tt_ll_constant(g, 1, 0);
  return tt_ll_intrinsic(g, name, 2, (tt_node *[]){tt_ll_as_integer(g, a), never_poison});
}

static bool all_constant(tt_node *const x[3]) {
  return tt_ll_is_constant(x[0]) && (!x[1] || tt_ll_is_constant(x[1])) && (!x[2] || tt_ll_is_constant(x[2]));
}

static tt_node *evaluate_lane(tt_graph *g, const tt_scalar_fn *fn, tt_node *const x[3]) {
  if (all_constant(x))
    return tt_ll_constant(g, tt_ll_type_of(fn->result),
                          tt_scalar_eval(fn, x[0]->bits, x[1] ? x[1]->bits : 0, x[2] ? x[2]->bits : 0));
  switch (fn->op) {
  case TT_EVAL_BITCAST: return x[0];
  case TT_EVAL_SELECT: return tt_ll_select(g, x[0], tt_ll_as(g, x[1], tt_ll_type_of(fn->result)), x[2]);
  case TT_EVAL_CMPI: return tt_ll_compare(g, fn->mode, x[0], x[1]);
  case TT_EVAL_EXTSI:
  case TT_EVAL_EXTUI:
  case TT_EVAL_TRUNCI: return tt_ll_resize(g, x[0], fn->result.width, fn->op == TT_EVAL_EXTSI);
  case TT_EVAL_CONVERTF: return tt_ll_convert(g, x[0], fn->operand, fn->result, fn->mode);
  case TT_EVAL_SITOFP:
  case TT_EVAL_UITOFP: return integer_to_float(g, fn, x[0]);
  case TT_EVAL_ABSI: return count_bits(g, "abs", x[0]);
  case TT_EVAL_CTLZ: return count_bits(g, "ctlz", x[0]);
  case TT_EVAL_CTTZ: return count_bits(g, "cttz", x[0]);
  case TT_EVAL_CTPOP: return tt_ll_intrinsic(g, "ctpop", 1, (tt_node *[]){tt_ll_as_integer(g, x[0])});
  default: return fn->operand.format == TT_INTEGER ? tt_ll_int(g, fn->op, x[0], x[1]) : float_op(g, fn, x);
  }
}

static bool is_packed(const tt_node *low, const tt_node *high) {
  const tt_node *a = tt_ll_half_of(low), *b = tt_ll_half_of(high);
  return low == high || (tt_ll_is_constant(low) && tt_ll_is_constant(high)) ||
         (a && b && a->operands[0] == b->operands[0]);
}

/// Selects each half of a word by its own condition. The mask repays only selects that share it, which a `mode` of 1
/// says.
static tt_node *select_halves(tt_graph *g, tt_node *low, tt_node *high, tt_node *a, tt_node *b) {
  if (low == high)
    return tt_ll_select(g, low, a, b);
  tt_node *zero = tt_ll_constant(g, 32, 0), *mask = tt_ll_select(g, low, tt_ll_constant(g, 32, 0xFFFF), zero);
  mask = tt_ll_select(g, high, tt_ll_int_with(g, TT_EVAL_ORI, mask, 0xFFFF0000), mask);
  return tt_ll_int(g, TT_EVAL_XORI, tt_ll_int(g, TT_EVAL_ANDI, tt_ll_int(g, TT_EVAL_XORI, a, b), mask), b);
}

/// Computes two lanes in one instruction, or returns false.
static bool evaluate_pair(tt_graph *g, const tt_scalar_fn *fn, tt_node *const x[3], tt_node *const y[3],
                          tt_node **out) {
  if ((x[0] == y[0] && x[1] == y[1] && x[2] == y[2]) || all_constant(x) || all_constant(y))
    return false;
  if (fn->op == TT_EVAL_CONVERTF)
    return g->arithmetic->convert_pair(g, fn, (tt_node *[]){x[0], y[0]}, out);
  tt_node *pairs[3] = {0}, *result = NULL;
  if (fn->op == TT_EVAL_SELECT) {
    if (fn->result.width != 16 || (x[0] != y[0] && !fn->mode) || !is_packed(x[1], y[1]) || !is_packed(x[2], y[2]))
      return false;
    for (int i = 1; i < 3; i++)
      pairs[i] = tt_ll_pack(g, (tt_node *[]){x[i], y[i]}, 2);
    result = select_halves(g, x[0], y[0], pairs[1], pairs[2]);
  } else if (g->arithmetic->lacks_16_bit_floats) {
    return false;
  } else if (fn->op == TT_EVAL_SITOFP || fn->op == TT_EVAL_UITOFP) {
    if (fn->operand.width != 8 || fn->result.format != TT_F16)
      return g->arithmetic->convert_pair(g, fn, (tt_node *[]){x[0], y[0]}, out);
    result = bytes_to_halves(g, fn, x[0], y[0]);
  } else if (fn->operand.width == 16 && fn->op >= TT_EVAL_ADDF && fn->op <= TT_EVAL_ABSF) {
    for (int i = 0; i < 3 && x[i]; i++)
      pairs[i] = tt_ll_as(g, tt_ll_pack(g, (tt_node *[]){x[i], y[i]}, 2),
                          fn->operand.format == TT_F16 ? TT_LL_HALF2 : TT_LL_BFLOAT2);
    result = basic_float_op(g, fn, pairs);
  }
  if (result)
    tt_ll_unpack(g, result, out, 2);
  return result;
}

void tt_ll_evaluate(tt_graph *g, const tt_scalar_fn *fn, int count, tt_node **results,
                    tt_node *const *const operands[3]) {
  for (int lane = 0; lane < count; lane += 2) {
    bool has_two = lane + 1 < count;
    tt_node *x[3] = {0}, *y[3] = {0};
    for (int i = 0; i < 3 && operands[i]; i++) {
      x[i] = operands[i][lane];
      y[i] = operands[i][lane + has_two];
    }
    if (evaluate_pair(g, fn, x, y, results + lane))
      continue;
    results[lane] = evaluate_lane(g, fn, x);
    results[lane + has_two] = has_two ? evaluate_lane(g, fn, y) : results[lane];
  }
}

// Floats are computed in double and then rounded to their format. For + - * / and sqrt that equals rounding once, since
// double has more than twice the bits of any narrower format. Where it does not (fma, 64-bit integers), the double is
// rounded to odd first. Each rule is written once; the array loops inline it with the operation held constant.

#include "FloatFormats.h"

double tt_float_to_double(tt_number_format format, uint64_t bits) { return decode(format, bits); }

uint64_t tt_float_from_double(tt_number_format format, double value, tt_rounding rounding) {
  return encode(format, value, rounding);
}

// Integers

static uint64_t divide_signed(tt_scalar_op op, int64_t a, int64_t b) {
  if (b == 0 || b == -1)
    return op == TT_EVAL_REMSI ? 0 : (uint64_t)a * (uint64_t)b;
  int64_t quotient = a / b, remainder = a % b;
  switch (op) {
  case TT_EVAL_REMSI: return remainder;
  case TT_EVAL_CEILDIVSI: return quotient + (remainder && (a < 0) == (b < 0));
  case TT_EVAL_FLOORDIVSI: return quotient - (remainder && (a < 0) != (b < 0));
  default: return quotient;
  }
}

static uint64_t integer_power(int64_t base, int64_t exponent) {
  if (exponent < 0)
    return base == 1 || base == -1 ? (exponent & 1 ? base : 1) : 0;
  uint64_t result = 1;
  for (uint64_t square = base; exponent; exponent >>= 1, square *= square)
    result *= exponent & 1 ? square : 1;
  return result;
}

INLINE uint64_t integer_rule(tt_scalar_op op, int width, uint64_t a, uint64_t b) {
  // Flipping the sign bit turns the signed order into the unsigned one.
  uint64_t sign = UINT64_C(1) << (width - 1);
  int64_t sa = (int64_t)((a ^ sign) - sign), sb = (int64_t)((b ^ sign) - sign);
  switch (op) {
  case TT_EVAL_ADDI: return a + b;
  case TT_EVAL_SUBI: return a - b;
  case TT_EVAL_MULI: return a * b;
  case TT_EVAL_MULHIUI: return (uint64_t)((unsigned __int128)a * b >> width);
  case TT_EVAL_MULHISI: return (uint64_t)((__int128)sa * sb >> width);
  case TT_EVAL_DIVUI: return b ? a / b : 0;
  case TT_EVAL_CEILDIVUI: return b ? a / b + (a % b != 0) : 0;
  case TT_EVAL_REMUI: return b ? a % b : 0;
  case TT_EVAL_ANDI: return a & b;
  case TT_EVAL_ORI: return a | b;
  case TT_EVAL_XORI: return a ^ b;
  case TT_EVAL_SHLI: return b < (uint64_t)width ? a << b : 0;
  case TT_EVAL_SHRUI: return b < (uint64_t)width ? a >> b : 0;
  case TT_EVAL_SHRSI: return sa >> (b < 63 ? b : 63);
  case TT_EVAL_MINSI: return sa < sb ? a : b;
  case TT_EVAL_MINUI: return a < b ? a : b;
  case TT_EVAL_MAXSI: return sa > sb ? a : b;
  case TT_EVAL_MAXUI: return a > b ? a : b;
  case TT_EVAL_ABSI: return sa < 0 ? -a : a;
  case TT_EVAL_CTLZ: return a ? __builtin_clzll(a) - (64 - width) : width;
  case TT_EVAL_CTTZ: return a ? __builtin_ctzll(a) : width;
  case TT_EVAL_CTPOP: return __builtin_popcountll(a);
  case TT_EVAL_IPOWI: return integer_power(sa, sb);
  default: return divide_signed(op, sa, sb);
  }
}

INLINE uint64_t eval_integer(tt_scalar_op op, int width, uint64_t a, uint64_t b) {
  return tt_truncate_bits(integer_rule(op, width, a, b), width);
}

// Floats

INLINE uint64_t compare_floats(int predicate, double a, double b) {
  static const uint8_t ordered[] = {0,       TT_EQUAL,           TT_GREATER,           TT_GREATER | TT_EQUAL,
                                    TT_LESS, TT_LESS | TT_EQUAL, TT_LESS | TT_GREATER, 7};
  int holds = predicate <= TT_CMPF_ORD    ? ordered[predicate]
              : predicate == TT_CMPF_UNO  ? TT_UNORDERED
              : predicate == TT_CMPF_TRUE ? 15
                                          : ordered[predicate - TT_CMPF_ORD] | TT_UNORDERED;
  return (holds & (a < b ? TT_LESS : a == b ? TT_EQUAL : a > b ? TT_GREATER : TT_UNORDERED)) != 0;
}

/// Orders -0 below +0. Gives `b` if either is NaN.
INLINE double smaller(double a, double b) { return a < b || (a == b && signbit(a)) ? a : b; }
INLINE double larger(double a, double b) { return a > b || (a == b && signbit(b)) ? a : b; }
INLINE double minimum(double a, double b, bool keep_nan) { return isnan(keep_nan ? a : b) ? a : smaller(a, b); }
INLINE double maximum(double a, double b, bool keep_nan) { return isnan(keep_nan ? a : b) ? a : larger(a, b); }

/// `a + b` where that is exact, else its neighbour whose last bit is 1.
static double sum_to_odd(double a, double b) {
  double sum = a + b, b_part = sum - a, error = (a - (sum - b_part)) + (b - b_part);
  if (!isfinite(sum) || error == 0 || tt_f64_bits(sum) & 1)
    return sum;
  return nextafter(sum, copysign(INFINITY, error));
}

INLINE double fused_multiply_add(tt_number_format format, double a, double b, double c) {
  return format == TT_F64 ? fma(a, b, c) : format == TT_F32 ? fmaf(a, b, c) : sum_to_odd(a * b, c);
}

static double reciprocal_root(double x) { return 1 / sqrt(x); }

static double (*const unary_functions[])(double) = {
    [TT_EVAL_FLOOR] = floor,
    [TT_EVAL_CEIL] = ceil,
    [TT_EVAL_TRUNC] = trunc,
    [TT_EVAL_ROUND] = round,
    [TT_EVAL_ROUNDEVEN] = nearbyint,
    [TT_EVAL_SQRT] = sqrt,
    [TT_EVAL_CBRT] = cbrt,
    [TT_EVAL_EXP] = exp,
    [TT_EVAL_RSQRT] = reciprocal_root,
    [TT_EVAL_EXP2] = exp2,
    [TT_EVAL_EXPM1] = expm1,
    [TT_EVAL_LOG] = log,
    [TT_EVAL_LOG2] = log2,
    [TT_EVAL_LOG10] = log10,
    [TT_EVAL_LOG1P] = log1p,
    [TT_EVAL_SIN] = sin,
    [TT_EVAL_COS] = cos,
    [TT_EVAL_TAN] = tan,
    [TT_EVAL_ASIN] = asin,
    [TT_EVAL_ACOS] = acos,
    [TT_EVAL_ATAN] = atan,
    [TT_EVAL_SINH] = sinh,
    [TT_EVAL_COSH] = cosh,
    [TT_EVAL_TANH] = tanh,
    [TT_EVAL_ASINH] = asinh,
    [TT_EVAL_ACOSH] = acosh,
    [TT_EVAL_ATANH] = atanh,
    [TT_EVAL_ERF] = erf,
    [TT_EVAL_ERFC] = erfc,
};

INLINE double float_rule(tt_scalar_op op, tt_number_format format, int mode, double a, double b, double c) {
  switch (op) {
  case TT_EVAL_ADDF: return a + b;
  case TT_EVAL_SUBF: return a - b;
  case TT_EVAL_MULF: return a * b;
  case TT_EVAL_DIVF: return a / b;
  case TT_EVAL_REMF: return fmod(a, b);
  case TT_EVAL_MINIMUMF: return minimum(a, b, true);
  case TT_EVAL_MAXIMUMF: return maximum(a, b, true);
  case TT_EVAL_MINNUMF: return minimum(a, b, false);
  case TT_EVAL_MAXNUMF: return maximum(a, b, false);
  case TT_EVAL_CLAMPF: return minimum(maximum(a, b, mode), c, mode);
  case TT_EVAL_FMA: return fused_multiply_add(format, a, b, c);
  case TT_EVAL_POWF: return pow(a, b);
  case TT_EVAL_ATAN2: return atan2(a, b);
  default: return unary_functions[op](a);
  }
}

INLINE uint64_t eval_float(tt_scalar_op op, tt_number_format format, int mode, uint64_t a, uint64_t b, uint64_t c) {
  double result = float_rule(op, format, mode, decode(format, a), decode(format, b), decode(format, c));
  return encode(format, result, TT_ROUND_TO_NEAREST_EVEN);
}

static uint64_t with_sign(tt_number_format format, uint64_t bits, uint64_t sign_source) {
  uint64_t sign = sign_bit(format), magnitude = bits & ~sign;
  return !magnitude && has_unsigned_zero(format) ? bits : magnitude | (sign_source & sign);
}

static double float_power(double base, int64_t exponent) {
  double magnitude = pow(fabs(base), (double)exponent);
  return exponent & 1 ? copysign(magnitude, base) : magnitude;
}

// Conversions

INLINE uint64_t convert_float(tt_number_format from, tt_number_format to, tt_rounding rounding, uint64_t bits) {
  uint64_t result = encode(to, decode(from, bits), rounding);
  bool narrows_to_infinity = to == TT_F8E5M2 && from != to && (result & 0x7f) == formats[to].infinity;
  return result - narrows_to_infinity;
}

static uint64_t integer_to_float(tt_number_format format, uint64_t magnitude, bool negative) {
  if (format != TT_F64 && magnitude >> 53)
    magnitude = (magnitude & ~UINT64_C(0x7ff)) | (uint64_t)((magnitude & 0x7ff) != 0) << 11;
  return encode(format, negative ? -(double)magnitude : (double)magnitude, TT_ROUND_TO_NEAREST_EVEN);
}

/// Saturates, and takes NaN to 0.
static uint64_t float_to_integer(double value, int width, bool is_signed) {
  double limit = power_of_two(width - is_signed);
  if (value >= limit)
    return tt_truncate_bits(~UINT64_C(0), width) >> is_signed;
  if (!is_signed)
    return value > 0 ? (uint64_t)value : 0;
  return isnan(value) ? 0 : tt_truncate_bits((uint64_t)(int64_t)(value < -limit ? -limit : value), width);
}

INLINE uint64_t extend_signed(int from, int to, uint64_t bits) {
  return tt_truncate_bits((uint64_t)tt_sign_extend(bits, from), to);
}

uint64_t tt_scalar_eval(const tt_scalar_fn *fn, uint64_t a, uint64_t b, uint64_t c) {
  tt_number_format from = fn->operand.format, to = fn->result.format;
  int width = fn->operand.width;
  switch (fn->op) {
  case TT_EVAL_NONE:
  case TT_EVAL_BITCAST: return a;
  case TT_EVAL_SELECT: return a ? b : c;
  case TT_EVAL_CMPI: return tt_compare_integers(fn->mode, width, a, b);
  case TT_EVAL_CMPF: return compare_floats(fn->mode, decode(from, a), decode(from, b));
  case TT_EVAL_NEGF: return with_sign(from, a, ~a);
  case TT_EVAL_ABSF: return with_sign(from, a, 0);
  case TT_EVAL_COPYSIGN: return with_sign(from, a, b);
  case TT_EVAL_ISNAN: return isnan(decode(from, a)) != 0;
  case TT_EVAL_ISINF: return isinf(decode(from, a)) != 0;
  case TT_EVAL_ISFINITE: return isfinite(decode(from, a)) != 0;
  case TT_EVAL_ISNORMAL:
    return isfinite(decode(from, a)) && (from == TT_F8E8M0FNU || (a & ~sign_bit(from)) >> formats[from].mantissa);
  case TT_EVAL_FPOWI:
    return encode(to, float_power(decode(from, a), tt_sign_extend(b, fn->mode)), TT_ROUND_TO_NEAREST_EVEN);
  case TT_EVAL_EXTSI: return extend_signed(width, fn->result.width, a);
  case TT_EVAL_EXTUI:
  case TT_EVAL_TRUNCI: return tt_truncate_bits(a, fn->result.width);
  case TT_EVAL_CONVERTF: return convert_float(from, to, fn->mode, a);
  case TT_EVAL_SITOFP: return integer_to_float(to, eval_integer(TT_EVAL_ABSI, width, a, 0), a >> (width - 1));
  case TT_EVAL_UITOFP: return integer_to_float(to, a, false);
  case TT_EVAL_FPTOSI:
  case TT_EVAL_FPTOUI: return float_to_integer(decode(from, a), fn->result.width, fn->op == TT_EVAL_FPTOSI);
  default:
    return fn->op < TT_EVAL_CMPI ? eval_integer(fn->op, width, a, b) : eval_float(fn->op, from, fn->mode, a, b, c);
  }
}

// Arrays

#define EACH(value)                                                                                                    \
  do {                                                                                                                 \
    for (size_t i = 0; i < count; i++)                                                                                 \
      result[i] = (value);                                                                                             \
    return;                                                                                                            \
  } while (0)
// clang-format off
#define INTEGER_LOOP(op) case op: EACH(eval_integer(op, width, a[i], b[i]))
// clang-format on
#define F32_LOOP(op)                                                                                                   \
  case op:                                                                                                             \
    if (from == TT_F32)                                                                                                \
      EACH(eval_float(op, TT_F32, 0, a[i], b[i], c[i]));                                                               \
    break
#define CONVERSION_LOOP(source, target)                                                                                \
  if (from == source && to == target && mode == TT_ROUND_TO_NEAREST_EVEN)                                              \
  EACH(convert_float(source, target, TT_ROUND_TO_NEAREST_EVEN, a[i]))

TT_VECTORIZED static void eval_loops(const tt_scalar_fn *fn, size_t count, uint64_t *result, const uint64_t *a,
                                     const uint64_t *b, const uint64_t *c) {
  const tt_number_format from = fn->operand.format, to = fn->result.format;
  const int width = fn->operand.width, result_width = fn->result.width, mode = fn->mode;
  switch (fn->op) {
    INTEGER_LOOP(TT_EVAL_ADDI);
    INTEGER_LOOP(TT_EVAL_SUBI);
    INTEGER_LOOP(TT_EVAL_MULI);
    INTEGER_LOOP(TT_EVAL_ANDI);
    INTEGER_LOOP(TT_EVAL_ORI);
    INTEGER_LOOP(TT_EVAL_XORI);
    INTEGER_LOOP(TT_EVAL_SHLI);
    INTEGER_LOOP(TT_EVAL_SHRUI);
    INTEGER_LOOP(TT_EVAL_DIVSI);
    INTEGER_LOOP(TT_EVAL_REMSI);
    F32_LOOP(TT_EVAL_ADDF);
    F32_LOOP(TT_EVAL_SUBF);
    F32_LOOP(TT_EVAL_MULF);
    F32_LOOP(TT_EVAL_DIVF);
    F32_LOOP(TT_EVAL_FMA);
    F32_LOOP(TT_EVAL_MAXNUMF);
    F32_LOOP(TT_EVAL_EXP);
    F32_LOOP(TT_EVAL_EXP2);
  case TT_EVAL_BITCAST: EACH(a[i]);
  case TT_EVAL_SELECT: EACH(c[i] ^ ((b[i] ^ c[i]) & -a[i]));
  case TT_EVAL_CMPI: EACH(tt_compare_integers(mode, width, a[i], b[i]));
  case TT_EVAL_EXTSI: EACH(extend_signed(width, result_width, a[i]));
  case TT_EVAL_EXTUI:
  case TT_EVAL_TRUNCI: EACH(tt_truncate_bits(a[i], result_width));
  case TT_EVAL_CMPF:
    if (from == TT_F32)
      EACH(compare_floats(mode, decode(TT_F32, a[i]), decode(TT_F32, b[i])));
    break;
  case TT_EVAL_CONVERTF:
    CONVERSION_LOOP(TT_F16, TT_F32);
    CONVERSION_LOOP(TT_BF16, TT_F32);
    CONVERSION_LOOP(TT_F32, TT_F16);
    CONVERSION_LOOP(TT_F32, TT_BF16);
    CONVERSION_LOOP(TT_F16, TT_F64);
    CONVERSION_LOOP(TT_BF16, TT_F64);
    CONVERSION_LOOP(TT_F32, TT_F64);
    CONVERSION_LOOP(TT_F64, TT_F32);
    break;
  default: break;
  }
  EACH(tt_scalar_eval(fn, a[i], b[i], c[i]));
}

void tt_scalar_eval_array(const tt_scalar_fn *fn, size_t count, uint64_t *result, const uint64_t *a, const uint64_t *b,
                          const uint64_t *c) {
  eval_loops(fn, count, result, a, b ? b : a, c ? c : a);
}

// Converts between float formats: with the target's instruction if it has one, else with LLVM's, else on the bits.

#include "tt/Target/LLVM/Arithmetic.h"

#include <float.h>
#include <math.h>

static const tt_scalar_type f32 = {TT_F32, 32}, f64 = {TT_F64, 64};

typedef struct format {
  int mantissa;
  int64_t bias, largest, infinity, nan, sign; // `infinity` and `sign` are 0 in a format that lacks them
  bool unsigned_zero;                         // its pattern for -0 is its NaN
} format;

static int64_t encode(tt_number_format format, double value) {
  return (int64_t)tt_float_from_double(format, value, TT_ROUND_TOWARD_ZERO);
}

static format describe(tt_scalar_type type) {
  format f = {.mantissa = tt_log2(tt_ll_binade(type.format)),
              .largest = encode(type.format, DBL_MAX),
              .nan = encode(type.format, NAN),
              .sign = encode(type.format, -1) ^ encode(type.format, 1)};
  f.bias = encode(type.format, 1) >> f.mantissa;
  f.infinity = encode(type.format, INFINITY) == f.largest ? 0 : f.largest + 1;
  f.unsigned_zero = f.nan == f.sign;
  return f;
}

static tt_node *choose(tt_graph *g, tt_node *condition, int64_t constant, tt_node *otherwise) {
  return tt_ll_select(g, condition, tt_ll_constant(g, otherwise->type, (uint64_t)constant), otherwise);
}

/// From a format of 8 bits or fewer. Moved into an f32's fields, the bits are the value but for the bias.
static tt_node *widen_bits(tt_graph *g, tt_node *a, tt_scalar_type from) {
  format f = describe(from);
  tt_node *bits = tt_ll_resize(g, a, 32, false), *size = tt_ll_int_with(g, TT_EVAL_ANDI, bits, ~f.sign);
  tt_node *result = tt_ll_int_with(g, TT_EVAL_SHLI, size, 23 - f.mantissa);
  if (f.sign) {
    tt_node *scale = tt_ll_constant(g, TT_LL_FLOAT, (uint64_t)encode(TT_F32, ldexp(1, 127 - (int)f.bias)));
    result = tt_ll_binary(g, TT_LL_FLOAT, TT_EVAL_NONE, "fmul", tt_ll_as(g, result, TT_LL_FLOAT), scale);
    result = tt_ll_as_integer(g, result);
  } else {
    result = tt_ll_int_with(g, TT_EVAL_MAXUI, result, 1 << 22); // 2^-127 is a denormal f32
  }
  tt_node *is_nan = f.unsigned_zero ? tt_ll_compare_with(g, TT_CMPI_EQ, bits, f.nan)
                                    : tt_ll_compare_with(g, TT_CMPI_UGT, size, f.largest);
  result = choose(g, is_nan, encode(TT_F32, NAN), result);
  if (f.infinity)
    result = choose(g, tt_ll_compare_with(g, TT_CMPI_EQ, size, f.infinity), encode(TT_F32, INFINITY), result);
  tt_node *sign = tt_ll_int_with(g, TT_EVAL_ANDI, bits, f.sign);
  return tt_ll_int(g, TT_EVAL_ORI, result, tt_ll_int_with(g, TT_EVAL_SHLI, sign, 32 - from.width));
}

/// Whether a value that lies between two of the narrow format's may go to the one further from zero.
static tt_node *may_round_out(tt_graph *g, tt_rounding rounding, tt_node *negative) {
  switch (rounding) {
  case TT_ROUND_DOWNWARD: return negative;
  case TT_ROUND_UPWARD: return tt_ll_int_with(g, TT_EVAL_XORI, negative, 1);
  default: return tt_ll_constant(g, 1, rounding != TT_ROUND_TOWARD_ZERO);
  }
}

static tt_node *shift_and_round(tt_graph *g, tt_node *value, tt_node *shift, tt_rounding rounding, tt_node *outwards) {
  tt_node *unit = tt_ll_int(g, TT_EVAL_SHLI, tt_ll_constant(g, value->type, 1), shift);
  tt_node *bias = tt_ll_int_with(g, TT_EVAL_SHRUI, unit, 1);
  if (rounding == TT_ROUND_TO_NEAREST_EVEN) {
    tt_node *odd = tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_int(g, TT_EVAL_SHRUI, value, shift), 1);
    bias = tt_ll_int_with(g, TT_EVAL_SUBI, tt_ll_int(g, TT_EVAL_ADDI, bias, odd), 1);
  } else if (rounding != TT_ROUND_TO_NEAREST_AWAY) {
    bias = tt_ll_int_with(g, TT_EVAL_SUBI, unit, 1);
    bias = tt_ll_select(g, outwards, bias, tt_ll_constant(g, value->type, 0));
  }
  return tt_ll_int(g, TT_EVAL_SHRUI, tt_ll_int(g, TT_EVAL_ADDI, value, bias), shift);
}

/// The narrow format's bits for a magnitude, as if its exponent had no upper end.
static tt_node *round_magnitude(tt_graph *g, tt_node *size, format from, format to, tt_rounding rounding,
                                tt_node *outwards) {
  tt_node *field = tt_ll_int_with(g, TT_EVAL_MAXUI, tt_ll_int_with(g, TT_EVAL_SHRUI, size, from.mantissa), 1);
  tt_node *binades = tt_ll_int_with(g, TT_EVAL_SUBI, field, 1);
  tt_node *significand = tt_ll_int(g, TT_EVAL_SUBI, size, tt_ll_int_with(g, TT_EVAL_SHLI, binades, from.mantissa));
  // How far the exponent is above the narrow format's lowest. Each step below it drops one more bit.
  tt_node *above = tt_ll_int_with(g, TT_EVAL_ADDI, binades, to.bias - from.bias + !to.sign);
  tt_node *below = tt_ll_int_with(g, TT_EVAL_MULI, tt_ll_int_with(g, TT_EVAL_MINSI, above, 0), -1);
  tt_node *shift = tt_ll_int_with(g, TT_EVAL_ADDI, below, from.mantissa - to.mantissa);
  shift = tt_ll_int_with(g, TT_EVAL_MINUI, shift, from.mantissa + 2);
  tt_node *rounded = shift_and_round(g, significand, shift, rounding, outwards);
  tt_node *exponent = tt_ll_int_with(g, TT_EVAL_SHLI, tt_ll_int_with(g, TT_EVAL_MAXSI, above, 0), to.mantissa);
  rounded = tt_ll_int(g, TT_EVAL_ADDI, rounded, exponent);
  // The unsigned format has no zero and no denormals: its bits count from the lowest power of two.
  return to.sign ? rounded : tt_ll_int_with(g, TT_EVAL_MAXSI, tt_ll_int_with(g, TT_EVAL_SUBI, rounded, 1), 0);
}

/// From f32 or f64. Formats of 8 bits or fewer saturate.
static tt_node *narrow_bits(tt_graph *g, tt_node *a, tt_scalar_type from_type, tt_scalar_type to_type,
                            tt_rounding rounding) {
  format from = describe(from_type), to = describe(to_type);
  tt_node *size = tt_ll_int_with(g, TT_EVAL_ANDI, a, ~from.sign), *negative = tt_ll_compare_with(g, TT_CMPI_SLT, a, 0);
  tt_node *outwards = may_round_out(g, rounding, negative);
  tt_node *limit = tt_ll_constant(g, size->type, (uint64_t)to.largest);
  if (to_type.width > 8) {
    tt_node *is_infinite = tt_ll_compare_with(g, TT_CMPI_EQ, size, from.infinity);
    limit = choose(g, tt_ll_int(g, TT_EVAL_ORI, outwards, is_infinite), to.infinity, limit);
  }
  tt_node *result = tt_ll_int(g, TT_EVAL_MINUI, round_magnitude(g, size, from, to, rounding, outwards), limit);
  if (to.unsigned_zero)
    negative = tt_ll_int(g, TT_EVAL_ANDI, negative, tt_ll_compare_with(g, TT_CMPI_NE, result, 0));
  result = tt_ll_int(g, TT_EVAL_ORI, result, choose(g, negative, to.sign, tt_ll_constant(g, result->type, 0)));
  result = choose(g, tt_ll_compare_with(g, TT_CMPI_UGT, size, from.infinity), to.nan, result);
  return tt_ll_resize(g, result, to_type.width, false);
}

/// A bf16 is the high half of an f32, so one of a pair is a shift or a mask away.
static tt_node *widen_bf16(tt_graph *g, tt_node *a) {
  const tt_node *half = tt_ll_half_of(a);
  if (half && half->bits)
    return tt_ll_int_with(g, TT_EVAL_ANDI, half->operands[0], 0xffff0000);
  return tt_ll_int_with(g, TT_EVAL_SHLI, half ? half->operands[0] : tt_ll_resize(g, a, 32, false), 16);
}

/// The two formats have one exponent range, so rounding the bits rounds the value.
static tt_node *narrow_to_bf16(tt_graph *g, tt_node *a) {
  tt_node *rounded =
      shift_and_round(g, tt_ll_as_integer(g, a), tt_ll_constant(g, 32, 16), TT_ROUND_TO_NEAREST_EVEN, NULL);
  a = tt_ll_as(g, a, TT_LL_FLOAT);
  tt_node *is_nan = tt_ll_binary(g, 1, TT_EVAL_CMPF, "fcmp uno", a, a);
  return tt_ll_resize(g, choose(g, is_nan, encode(TT_BF16, NAN), rounded), 16, false);
}

/// An e5m2 is the high byte of an f16, and an e4m3 has a bias that is 8 lower.
tt_node *tt_ll_widen_fp8_pair(tt_graph *g, tt_number_format from, tt_node *high) {
  if (from == TT_F8E5M2)
    return high;
  tt_node *size = tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_int_with(g, TT_EVAL_SHRUI, high, 1), 0x3f803f80);
  // Only NaN's bits carry into the exponent's highest.
  tt_node *nan = tt_ll_int_with(g, TT_EVAL_ANDI, tt_ll_int_with(g, TT_EVAL_ADDI, size, 0x00800080), 0x40004000);
  tt_node *bits = tt_ll_int(g, TT_EVAL_ORI, size, tt_ll_int_with(g, TT_EVAL_ANDI, high, 0x80008000));
  bits = tt_ll_as(g, tt_ll_int(g, TT_EVAL_ORI, bits, nan), TT_LL_HALF2);
  return tt_ll_binary(g, TT_LL_HALF2, TT_EVAL_NONE, "fmul", bits,
                      tt_ll_as(g, tt_ll_constant(g, 32, 0x5c005c00), TT_LL_HALF2));
}

static tt_node *convert(tt_graph *g, tt_node *a, const tt_scalar_fn *fn) {
  tt_scalar_type from = fn->operand, to = fn->result;
  tt_node *pair[2];
  if (tt_ll_is_constant(a))
    return tt_ll_constant(g, to.width, tt_scalar_eval(fn, a->bits, 0, 0));
  if (TT_MIN(from.width, to.width) == 8 && g->arithmetic->convert_pair(g, fn, (tt_node *[]){a, a}, pair))
    return pair[0];
  if (from.width < 32 && to.format != TT_F32)
    return tt_ll_convert(g, tt_ll_convert(g, a, from, f32, TT_ROUND_TO_NEAREST_EVEN), f32, to, fn->mode);
  if (from.width <= 8)
    return widen_bits(g, a, from);
  if (from.format == TT_BF16)
    return widen_bf16(g, a);
  if (from.format == TT_F32 && to.format == TT_F8E8M0FNU) // whose range reaches into f32's denormals
    return tt_ll_convert(g, tt_ll_convert(g, a, from, f64, TT_ROUND_TO_NEAREST_EVEN), f64, to, fn->mode);
  bool lacks = g->arithmetic->lacks_16_bit_floats && to.width == 16 && (from.width == 64 || to.format == TT_BF16);
  if (lacks && from.format == TT_F32 && fn->mode == TT_ROUND_TO_NEAREST_EVEN)
    return narrow_to_bf16(g, a);
  if (from.width > to.width && (to.width <= 8 || lacks || fn->mode != TT_ROUND_TO_NEAREST_EVEN))
    return narrow_bits(g, a, from, to, fn->mode);
  a = tt_ll_as(g, a, tt_ll_type_of(from));
  return tt_ll_cast(g, tt_ll_type_of(to), TT_EVAL_CONVERTF, from.width < to.width ? "fpext" : "fptrunc", a);
}

tt_node *tt_ll_convert(tt_graph *g, tt_node *a, tt_scalar_type from, tt_scalar_type to, tt_rounding rounding) {
  if (from.format == to.format)
    return a;
  return tt_ll_as(g, convert(g, a, &(tt_scalar_fn){TT_EVAL_CONVERTF, from, to, rounding}), tt_ll_type_of(to));
}

// Conversions between double and each float format. They are inline so that a loop over one format is specialized.

#ifndef TT_SUPPORT_FLOATFORMATS_H
#define TT_SUPPORT_FLOATFORMATS_H

#include "tt/Support/Scalar.h"

#include <math.h>

#define INLINE static inline __attribute__((always_inline))

typedef struct float_format {
  int width, mantissa, bias;
  uint64_t largest, infinity, nan; // `infinity` is 0 in a format that has none
} float_format;

static const float_format formats[] = {
    [TT_F4E2M1FN] = {4, 1, 1, 0x7, 0, 0x7},
    [TT_F8E4M3FN] = {8, 3, 7, 0x7e, 0, 0x7f},
    [TT_F8E4M3FNUZ] = {8, 3, 8, 0x7f, 0, 0x80},
    [TT_F8E5M2] = {8, 2, 15, 0x7b, 0x7c, 0x7f},
    [TT_F8E5M2FNUZ] = {8, 2, 16, 0x7f, 0, 0x80},
    [TT_F8E8M0FNU] = {8, 0, 127, 0xfe, 0, 0xff},
    [TT_BF16] = {16, 7, 127, 0x7f7f, 0x7f80, 0x7fc0},
    [TT_F16] = {16, 10, 15, 0x7bff, 0x7c00, 0x7e00},
    [TT_F32] = {32, 23, 127, 0x7f7fffff, 0x7f800000, 0x7fc00000},
    [TT_F64] = {64, 52, 1023, 0x7fefffffffffffff, 0x7ff0000000000000, 0x7ff8000000000000},
};

INLINE double power_of_two(int exponent) { return tt_f64_of((uint64_t)(exponent + 1023) << 52); }

/// In these formats the pattern of -0 is the only NaN.
INLINE bool has_unsigned_zero(tt_number_format format) { return format == TT_F8E4M3FNUZ || format == TT_F8E5M2FNUZ; }

INLINE uint64_t sign_bit(tt_number_format format) {
  return format == TT_F8E8M0FNU ? 0 : UINT64_C(1) << (formats[format].width - 1);
}

INLINE double decode(tt_number_format format, uint64_t bits) {
  switch (format) {
  case TT_F64: return tt_f64_of(bits);
  case TT_F32: return tt_f32_of(bits);
  case TT_BF16: return tt_f32_of(bits << 16);
  case TT_F8E8M0FNU: return bits == 0xff ? NAN : power_of_two((int)bits - 127);
  default: break;
  }
  const float_format *f = &formats[format];
  int magnitude = (int)(bits & (sign_bit(format) - 1)), exponent = magnitude >> f->mantissa;
  int significand = (magnitude & ((1 << f->mantissa) - 1)) | (exponent != 0) << f->mantissa;
  double value = significand * power_of_two(exponent + !exponent - f->bias - f->mantissa);
  if (magnitude > (int)f->largest)
    value = magnitude == (int)f->infinity ? INFINITY : NAN;
  if (has_unsigned_zero(format) && bits == f->nan)
    return NAN;
  return tt_f64_of(tt_f64_bits(value) | bits >> (f->width - 1) << 63);
}

/// What to add to a magnitude so that dropping its `shift` lowest bits rounds it.
INLINE uint64_t rounding_bias(uint64_t magnitude, int shift, bool negative, tt_rounding rounding) {
  uint64_t half = UINT64_C(1) << (shift - 1);
  switch (rounding) {
  case TT_ROUND_TO_NEAREST_EVEN: return half - 1 + (magnitude >> shift & 1);
  case TT_ROUND_TO_NEAREST_AWAY: return half;
  case TT_ROUND_DOWNWARD: return negative ? 2 * half - 1 : 0;
  case TT_ROUND_UPWARD: return negative ? 0 : 2 * half - 1;
  default: return 0;
  }
}

/// The bits of a finite value's magnitude, as if the format's exponent had no upper end.
INLINE uint64_t round_magnitude(tt_number_format format, double value, tt_rounding rounding) {
  const float_format *f = &formats[format];
  uint64_t bits = tt_f64_bits(value);
  int field = (int)(bits >> 52 & 0x7ff), lowest = (format != TT_F8E8M0FNU) - f->bias;
  uint64_t significand = tt_truncate_bits(bits, 52) | (uint64_t)(field != 0) << 52;
  int above = field - 1023 - lowest, shift = 52 - f->mantissa - (above < 0 ? above : 0);
  shift = shift > 62 ? 62 : shift;
  uint64_t rounded = (significand + rounding_bias(significand, shift, bits >> 63, rounding)) >> shift;
  rounded += (uint64_t)(above < 0 ? 0 : above) << f->mantissa;
  return format == TT_F8E8M0FNU ? rounded - (rounded != 0) : rounded;
}

INLINE uint64_t encode(tt_number_format format, double value, tt_rounding rounding) {
  if (format == TT_F64)
    return tt_f64_bits(value);
  if (format == TT_F32 && rounding == TT_ROUND_TO_NEAREST_EVEN)
    return tt_f32_bits((float)value);
  const float_format *f = &formats[format];
  bool negative = signbit(value);
  if (isnan(value))
    return f->nan;
  uint64_t magnitude = round_magnitude(format, value, rounding);
  if (magnitude > f->largest) {
    bool saturates = f->width <= 8 || !rounding_bias(0, 2, negative, rounding);
    magnitude = f->infinity && (isinf(value) || !saturates) ? f->infinity : f->largest;
  }
  return negative && (magnitude || !has_unsigned_zero(format)) ? magnitude | sign_bit(format) : magnitude;
}

#endif

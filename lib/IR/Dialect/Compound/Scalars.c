// Compound arithmetic.

#include "Expansions.h"

void tt_expand_sincos(tt_builder *b, tt_op *op, tt_value **results) {
  results[0] = tt_math_sin(b, op->operands[0]);
  results[1] = tt_math_cos(b, op->operands[0]);
}

void tt_expand_sizeof(tt_builder *b, tt_op *op, tt_value **results) {
  results[0] = tt_constant_index(b, tt_element_bits(tt_result(op)->type));
}

bool tt_arith_scaling_verify(tt_op *op) {
  tt_type *in = op->operands[0]->type, *out = tt_result(op)->type;
  int gain = tt_element_bits(out) - tt_element_bits(in);
  return tt_check_conversion(op, tt_same_shape(in, op->operands[1]->type) && tt_same_shape(in, out),
                             "the scale and the result have the input's shape") &&
         (op->kind == TT_ARITH_SCALING_EXTF ? tt_check_conversion(op, gain > 0, "the result must be wider")
                                            : tt_check_conversion(op, gain < 0, "the result must be narrower"));
}

static tt_value *convert(tt_builder *b, tt_value *x, tt_number_format format) {
  tt_type *type = tt_with_element(x->type, tt_float_type(b->ctx, format));
  if (x->type != type && tt_element_bits(x->type) == tt_element_bits(type))
    x = convert(b, x, TT_F32);
  return x->type == type
             ? x
             : (tt_element_bits(type) > tt_element_bits(x->type) ? tt_arith_extf : tt_arith_truncf)(b, type, x);
}

/// Only the exponent of the scale counts.
void tt_expand_scaling(tt_builder *b, tt_op *op, tt_value **results) {
  bool widens = op->kind == TT_ARITH_SCALING_EXTF;
  tt_value *in = op->operands[0], *scale = op->operands[1];
  tt_number_format wide = tt_element_type((widens ? tt_result(op) : in)->type)->scalar.format;
  if (tt_element_type(scale->type)->scalar.format != TT_F8E8M0FNU) {
    enum { EXPONENT = 0x7f800000 };
    scale = convert(b, scale, TT_F32);
    tt_value *bits = tt_arith_bitcast(b, tt_i32_like(scale->type), scale);
    scale = tt_arith_bitcast(b, scale->type, tt_arith_andi(b, bits, tt_constant_int(b, bits->type, EXPONENT)));
  }
  scale = convert(b, scale, wide);
  if (widens) {
    results[0] = tt_arith_mulf(b, convert(b, in, wide), scale);
    return;
  }
  tt_op_state narrowing = {.info = tt_op_info_of(b->ctx, TT_ARITH_TRUNCF),
                           .groups = {TT_VALUES(tt_arith_divf(b, in, scale))},
                           .results = TT_TYPES(tt_result(op)->type),
                           .props = {op->props[0]}};
  results[0] = tt_build_value(b, &narrowing);
}

static tt_value *real_number(tt_builder *b, tt_value *x) {
  return tt_complex_create(b, tt_complex_type(x->type), x, tt_constant_float(b, x->type, 0));
}

void tt_expand_complex_powi(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *power = tt_cast_int(b, tt_complex_powi_rhs(op), tt_i64(b->ctx));
  power = tt_arith_sitofp(b, tt_result(op)->type->element, power);
  results[0] = tt_complex_pow(b, tt_complex_powi_lhs(op), real_number(b, power));
}

/// `z` times i, or times -i.
static tt_value *turned(tt_builder *b, tt_value *z, bool clockwise) {
  tt_value *re = tt_complex_re(b, z), *im = tt_complex_im(b, z);
  return tt_complex_create(b, z->type, clockwise ? im : tt_arith_negf(b, im), clockwise ? tt_arith_negf(b, re) : re);
}

/// -i log((x + i y) / sqrt(x x + y y))
void tt_expand_complex_atan2(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *y = op->operands[0], *x = op->operands[1], *xx = tt_complex_mul(b, x, x);
  tt_value *length = tt_complex_sqrt(b, tt_complex_add(b, xx, tt_complex_mul(b, y, y)));
  tt_value *unit = tt_complex_div(b, tt_complex_add(b, x, turned(b, y, false)), length);
  results[0] = turned(b, tt_complex_log(b, unit), true);
}

bool tt_complex_bitcast_verify(tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  tt_type *pair = tt_is_complex(from) ? from : to, *number = tt_is_complex(from) ? to : from;
  bool is_number = number->kind == TT_TYPE_INTEGER || number->kind == TT_TYPE_FLOAT;
  return tt_check_conversion(op,
                             tt_is_complex(pair) && tt_is_float_like(pair->element) && is_number &&
                                 number->scalar.width == 2 * pair->element->scalar.width,
                             "one side is a complex number, and the other a number of the same width");
}

static tt_value *bits_as(tt_builder *b, tt_type *type, tt_value *x) {
  return x->type == type ? x : tt_arith_bitcast(b, type, x);
}

/// The real part is the low half.
void tt_expand_complex_bitcast(tt_builder *b, tt_op *op, tt_value **results) {
  tt_value *x = op->operands[0];
  tt_type *to = tt_result(op)->type, *part = (tt_is_complex(to) ? to : x->type)->element;
  tt_type *half = tt_int_type(b->ctx, part->scalar.width), *whole = tt_int_type(b->ctx, 2 * part->scalar.width);
  tt_value *shift = tt_constant_int(b, whole, part->scalar.width);
  if (tt_is_complex(to)) {
    x = bits_as(b, whole, x);
    tt_value *re = bits_as(b, part, tt_arith_trunci(b, half, x));
    results[0] = tt_complex_create(b, to, re, bits_as(b, part, tt_arith_trunci(b, half, tt_arith_shrui(b, x, shift))));
    return;
  }
  tt_value *low = tt_arith_extui(b, whole, bits_as(b, half, tt_complex_re(b, x)));
  tt_value *high = tt_arith_extui(b, whole, bits_as(b, half, tt_complex_im(b, x)));
  results[0] = bits_as(b, to, tt_arith_ori(b, low, tt_arith_shli(b, high, shift)));
}

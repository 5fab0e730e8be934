// Dots that no matrix instruction does at once. tt.dot_scaled decodes and scales its operands to 16-bit floats. A dot
// of precision tf32x3, bf16x3 or bf16x6 cuts each f32 into narrow pieces, and sums their products from the smallest up.

#include "Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

#include <math.h>

enum { MAX_PIECES = 3 };

static tt_value *like(tt_builder *b, const tt_value *value, int64_t number) {
  return tt_constant_int(b, value->type, number);
}

static tt_value *bits_as(tt_builder *b, tt_value *value, tt_type *element) {
  return tt_triton_bitcast(b, tt_with_element(value->type, element), value);
}

static tt_value *convert(tt_builder *b, tt_value *value, tt_type *element) {
  tt_type *type = tt_with_element(value->type, element);
  int from = tt_element_bits(value->type), to = tt_element_bits(type);
  if (type == value->type)
    return value;
  if (from <= 8)
    return tt_triton_fp_to_fp(b, type, value);
  if (from == to)
    return convert(b, convert(b, value, tt_f32(b->ctx)), element);
  return from < to ? tt_arith_extf(b, type, value) : tt_arith_truncf(b, type, value);
}

// Microscaled operands

/// The low 4 bits of each i16 are an e2m1 number: 0, 0.5, and then the bf16 numbers 0x40 apart from 1 on.
static tt_value *decode_e2m1(tt_builder *b, tt_value *nibbles) {
  tt_value *size = tt_arith_andi(b, nibbles, like(b, nibbles, 7));
  tt_value *steps = tt_arith_shli(b, size, like(b, size, 6));
  tt_value *normal = tt_arith_addi(b, steps, like(b, size, 0x3f00));
  tt_value *subnormal = tt_arith_muli(b, size, like(b, size, 0x3f00));
  tt_value *is_subnormal = tt_arith_cmpi(b, TT_CMPI_ULT, size, like(b, size, 2));
  tt_value *magnitude = tt_arith_select(b, is_subnormal, subnormal, normal);
  tt_value *sign = tt_arith_andi(b, nibbles, like(b, size, 8));
  sign = tt_arith_shli(b, sign, like(b, size, 12));
  return bits_as(b, tt_arith_ori(b, magnitude, sign), tt_float_type(b->ctx, TT_BF16));
}

static tt_value *transpose(tt_builder *b, tt_value *tensor, const int64_t *order) {
  tt_type *type = tensor->type;
  int64_t shape[TT_MAX_RANK];
  for (int d = 0; d < type->rank; d++)
    shape[d] = type->shape[order[d]];
  return tt_triton_trans(b, tt_tensor_type(type->rank, shape, type->element, NULL), tensor,
                         (tt_ints){order, type->rank});
}

/// Each byte holds two neighbours along `dim`, the first in its low half.
static tt_value *unpack_e2m1(tt_builder *b, tt_value *packed, int dim) {
  tt_value *bytes = tt_arith_extui(b, tt_with_element(packed->type, tt_i16(b->ctx)), packed);
  tt_value *low = decode_e2m1(b, bytes);
  tt_value *high = decode_e2m1(b, tt_arith_shrui(b, bytes, like(b, bytes, 4)));
  int rank = packed->type->rank;
  int64_t order[TT_MAX_RANK] = {0}, shape[TT_MAX_RANK] = {0};
  for (int d = 0; d <= rank; d++)
    order[d] = d <= dim ? d : d == dim + 1 ? rank : d - 1;
  for (int d = 0; d < rank; d++)
    shape[d] = packed->type->shape[d] << (d == dim);
  return tt_reshape_to(b, transpose(b, tt_pair_up(b, low, high), order), (tt_ints){shape, rank});
}

/// An e8m0 scale is an f32's exponent, except that 0 is the subnormal 2^-127 and 255 is NaN.
static tt_value *decode_scale(tt_builder *b, tt_value *scale, bool fast_math) {
  if (tt_is_float_like(scale->type))
    return scale;
  tt_value *exponent = tt_arith_extui(b, tt_i32_like(scale->type), scale);
  tt_value *bits = tt_arith_shli(b, exponent, like(b, exponent, 23));
  tt_value *power = bits_as(b, tt_arith_maxui(b, bits, like(b, bits, 1 << 22)), tt_f32(b->ctx));
  if (fast_math)
    return power;
  tt_value *is_nan = tt_arith_cmpi(b, TT_CMPI_EQ, exponent, like(b, exponent, 255));
  return tt_arith_select(b, is_nan, tt_constant_float(b, power->type, NAN), power);
}

/// Scales have K last for both operands. `k` is its place in `values`.
static tt_value *apply_scale(tt_builder *b, tt_value *values, tt_value *scales, int k) {
  tt_type *type = values->type;
  int64_t order[TT_MAX_RANK] = {0};
  for (int d = 0; d < type->rank; d++)
    order[d] = d == k ? type->rank - 1 : d - (d > k);
  scales = transpose(b, convert(b, scales, type->element), order);
  tt_type *runs = tt_with_new_dim(scales->type, k + 1, type->shape[k] / scales->type->shape[k]);
  scales = tt_spread(b, tt_add_dim(b, scales, k + 1), runs);
  return tt_arith_mulf(b, values, tt_reshape_to(b, scales, (tt_ints){type->shape, type->rank}));
}

typedef struct scaled_operand {
  tt_value *values, *scales;
  tt_scaled_format format;
  bool packed_along_k;
} scaled_operand;

static tt_value *decode_operand(tt_builder *b, const tt_op *op, scaled_operand in, int side, tt_type *element) {
  static const tt_number_format formats[] = {[TT_SCALED_E4M3] = TT_F8E4M3FN,
                                             [TT_SCALED_E5M2] = TT_F8E5M2,
                                             [TT_SCALED_BF16] = TT_BF16,
                                             [TT_SCALED_FP16] = TT_F16};
  int rank = in.values->type->rank, k = rank - 1 - side;
  tt_value *values = in.format == TT_SCALED_E2M1 ? unpack_e2m1(b, in.values, in.packed_along_k ? k : rank - 2 + side)
                                                 : bits_as(b, in.values, tt_float_type(b->ctx, formats[in.format]));
  if (in.scales) {
    // An f16 lacks the range of a scale.
    values = convert(b, values, element->scalar.format == TT_F16 ? tt_f32(b->ctx) : element);
    values = apply_scale(b, values, decode_scale(b, in.scales, tt_triton_dot_scaled_fast_math(op)), k);
  }
  return convert(b, values, element);
}

static bool expand_scaled(tt_op *op) {
  scaled_operand in[] = {{tt_triton_dot_scaled_a(op), tt_triton_dot_scaled_a_scale(op),
                          tt_triton_dot_scaled_a_elem_type(op), tt_triton_dot_scaled_lhs_k_pack(op)},
                         {tt_triton_dot_scaled_b(op), tt_triton_dot_scaled_b_scale(op),
                          tt_triton_dot_scaled_b_elem_type(op), tt_triton_dot_scaled_rhs_k_pack(op)}};
  if (tt_result(op)->type->encoding)
    return tt_op_error(op, "cannot expand tt.dot_scaled once its tensors have layouts; compile the Triton IR instead");
  for (int side = 0; side < 2; side++)
    if (in[side].format == TT_SCALED_E2M3 || in[side].format == TT_SCALED_E3M2)
      return tt_op_error(op, "tt.dot_scaled of 6-bit floats is not supported; use e4m3, e5m2 or e2m1");
  tt_builder b = tt_builder_before(op);
  bool has_f16 = in[0].format == TT_SCALED_FP16 || in[1].format == TT_SCALED_FP16;
  tt_type *element = tt_float_type(b.ctx, has_f16 ? TT_F16 : TT_BF16);
  tt_value *lhs = decode_operand(&b, op, in[0], 0, element);
  tt_value *rhs = decode_operand(&b, op, in[1], 1, element);
  tt_replace_op(NULL, op, tt_triton_dot(&b, lhs, rhs, tt_triton_dot_scaled_c(op)));
  return true;
}

// Several dots for one

static tt_value *is_smaller_than(tt_builder *b, tt_value *x, double limit) {
  tt_value *size = tt_math_absf(b, x);
  return tt_arith_cmpf(b, TT_CMPF_OLT, size, tt_constant_float(b, x->type, limit));
}

/// Rounds to 10 bits of mantissa, except where that would overflow or change a NaN.
static tt_value *round_to_tf32(tt_builder *b, tt_value *x) {
  tt_value *bits = bits_as(b, x, tt_i32(b->ctx));
  bits = tt_arith_addi(b, bits, like(b, bits, 0x1000));
  tt_value *rounded = bits_as(b, tt_arith_andi(b, bits, like(b, bits, -0x2000)), x->type->element);
  return tt_arith_select(b, is_smaller_than(b, x, 0x1.ffep127), rounded, x);
}

static void cut(tt_builder *b, tt_value *x, bool to_tf32, int count, tt_value **pieces) {
  for (int i = 0; i < count; i++) {
    if (i)
      x = tt_arith_subf(b, x, convert(b, pieces[i - 1], x->type->element));
    pieces[i] = !to_tf32 ? convert(b, x, tt_float_type(b->ctx, TT_BF16)) : i ? x : round_to_tf32(b, x);
  }
}

static tt_value *dot_of_pieces(tt_builder *b, tt_value *lhs, tt_value *rhs, tt_value *sum) {
  tt_value *dot = tt_triton_dot(b, lhs, rhs, sum);
  tt_triton_dot_set_input_precision(dot->op, TT_PRECISION_TF32);
  return dot;
}

static void expand_precision(tt_op *op) {
  tt_input_precision precision = tt_triton_dot_input_precision(op);
  tt_builder builder = tt_builder_before(op), *b = &builder;
  if (precision == TT_PRECISION_TF32 || precision == TT_PRECISION_IEEE ||
      tt_triton_dot_a(op)->type->element != tt_f32(b->ctx) || tt_triton_dot_b(op)->type->element != tt_f32(b->ctx))
    return;
  int count = precision == TT_PRECISION_BF16X6 ? 3 : 2;
  tt_value *lhs[MAX_PIECES], *rhs[MAX_PIECES];
  cut(b, tt_triton_dot_a(op), precision == TT_PRECISION_TF32X3, count, lhs);
  cut(b, tt_triton_dot_b(op), precision == TT_PRECISION_TF32X3, count, rhs);
  tt_value *zero = tt_constant_bits(b, tt_result(op)->type, 0), *sum = zero;
  for (int order = count - 1; order > 0; order--)
    for (int i = 0; i <= order; i++)
      sum = dot_of_pieces(b, lhs[i], rhs[order - i], sum);
  // An infinite operand spoils the corrections, and shows in the main product anyway.
  sum = tt_arith_select(b, is_smaller_than(b, sum, INFINITY), sum, zero);
  tt_replace_op(NULL, op, tt_arith_addf(b, dot_of_pieces(b, lhs[0], rhs[0], sum), tt_triton_dot_c(op)));
}

bool tt_triton_expand_dots(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_TRITON_DOT)
      expand_precision(*op);
    else if ((*op)->kind == TT_TRITON_DOT_SCALED && !expand_scaled(*op))
      return false;
  return true;
}

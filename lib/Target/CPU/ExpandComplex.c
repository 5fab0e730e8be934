// Spells the complex dialect with ops on real and imaginary parts, which leaves only complex.create, re, im and
// constant. Parts narrower than f64 are widened for all but sums and products, so that no square overflows and the
// result is rounded once.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Target/CPU/Passes.h"

typedef struct pair {
  tt_value *re, *im;
} pair;

static tt_value *number(tt_builder *b, tt_value *like, double value) { return tt_constant_float(b, like->type, value); }

static pair scaled(tt_builder *b, pair z, tt_value *factor) {
  tt_value *re = tt_arith_mulf(b, z.re, factor);
  return (pair){re, tt_arith_mulf(b, z.im, factor)};
}

static pair divided(tt_builder *b, pair z, tt_value *divisor) {
  tt_value *re = tt_arith_divf(b, z.re, divisor);
  return (pair){re, tt_arith_divf(b, z.im, divisor)};
}

static pair chosen(tt_builder *b, tt_value *condition, pair x, pair y) {
  tt_value *re = tt_arith_select(b, condition, x.re, y.re);
  return (pair){re, tt_arith_select(b, condition, x.im, y.im)};
}

static pair product(tt_builder *b, pair x, pair y) {
  pair first = scaled(b, x, y.re), second = scaled(b, x, y.im);
  tt_value *re = tt_arith_subf(b, first.re, second.im);
  return (pair){re, tt_arith_addf(b, first.im, second.re)};
}

static tt_value *larger_part(tt_builder *b, pair z) {
  tt_value *re = tt_math_absf(b, z.re);
  return tt_arith_maximumf(b, re, tt_math_absf(b, z.im));
}

static tt_value *squared_size(tt_builder *b, pair z) {
  return tt_math_fma(b, z.re, z.re, tt_arith_mulf(b, z.im, z.im));
}
static tt_value *is_zero(tt_builder *b, tt_value *x) { return tt_arith_cmpf(b, TT_CMPF_OEQ, x, number(b, x, 0)); }

static tt_value *size_of(tt_builder *b, pair z) {
  tt_value *scale = larger_part(b, z);
  tt_value *size = tt_arith_mulf(b, scale, tt_math_sqrt(b, squared_size(b, divided(b, z, scale))));
  return tt_arith_select(b, tt_math_isnan(b, size), scale, size);
}

static pair quotient(tt_builder *b, pair x, pair y) {
  tt_value *scale = larger_part(b, y);
  pair unit = divided(b, y, scale), result = product(b, x, (pair){unit.re, tt_arith_negf(b, unit.im)});
  result = divided(b, divided(b, result, squared_size(b, unit)), scale);
  tt_value *by_zero = is_zero(b, scale);
  tt_value *extreme = tt_arith_ori(b, by_zero, tt_math_isinf(b, scale));
  return chosen(b, extreme, divided(b, x, scale), result);
}

static pair exponential(tt_builder *b, pair z) {
  tt_value *cosine = tt_math_cos(b, z.im), *sine = tt_math_sin(b, z.im);
  pair result = scaled(b, (pair){cosine, sine}, tt_math_exp(b, z.re));
  return (pair){result.re, tt_arith_select(b, is_zero(b, z.im), z.im, result.im)};
}

/// The real part is expm1(re) cos(im) - 2 sin(im / 2)^2.
static pair exponential_less_one(tt_builder *b, pair z) {
  tt_value *sine = tt_math_sin(b, tt_arith_mulf(b, z.im, number(b, z.im, 0.5))), *cosine = tt_math_cos(b, z.im);
  tt_value *rest = tt_arith_mulf(b, sine, tt_arith_mulf(b, sine, number(b, sine, -2)));
  tt_value *re = tt_math_fma(b, tt_math_expm1(b, z.re), cosine, rest);
  return (pair){re, exponential(b, z).im};
}

static pair logarithm(tt_builder *b, pair z) {
  tt_value *re = tt_math_log(b, size_of(b, z));
  return (pair){re, tt_math_atan2(b, z.im, z.re)};
}

/// Near 0, the real part is log1p(2 re + |z|^2) / 2.
static pair logarithm_of_one_more(tt_builder *b, pair z) {
  pair far = logarithm(b, (pair){tt_arith_addf(b, z.re, number(b, z.re, 1)), z.im});
  tt_value *half = number(b, z.re, 0.5), *twice = tt_arith_addf(b, z.re, z.re);
  tt_value *near = tt_arith_mulf(b, half, tt_math_log1p(b, tt_arith_addf(b, twice, squared_size(b, z))));
  return (pair){tt_arith_select(b, tt_arith_cmpf(b, TT_CMPF_OLT, larger_part(b, z), half), near, far.re), far.im};
}

static pair root(tt_builder *b, pair z) {
  tt_value *half = number(b, z.re, 0.5), *size = size_of(b, z);
  tt_value *large = tt_math_sqrt(b, tt_arith_mulf(b, half, tt_arith_addf(b, size, tt_math_absf(b, z.re))));
  tt_value *small = tt_arith_divf(b, tt_arith_mulf(b, half, tt_math_absf(b, z.im)), large);
  small = tt_arith_select(b, is_zero(b, size), size, small);
  pair result =
      chosen(b, tt_arith_cmpf(b, TT_CMPF_OLT, z.re, number(b, z.re, 0)), (pair){small, large}, (pair){large, small});
  return (pair){result.re, tt_math_copysign(b, result.im, z.im)};
}

static pair power(tt_builder *b, pair x, pair y) {
  pair result = exponential(b, product(b, y, logarithm(b, x)));
  tt_value *zero = number(b, x.re, 0), *one = number(b, x.re, 1), *positive = tt_arith_cmpf(b, TT_CMPF_OGT, y.re, zero);
  result = chosen(b, tt_arith_andi(b, positive, is_zero(b, larger_part(b, x))), (pair){zero, zero}, result);
  return chosen(b, is_zero(b, larger_part(b, y)), (pair){one, zero}, result);
}

static pair sine_or_cosine(tt_builder *b, pair z, bool is_sine) {
  tt_value *sine = tt_math_sin(b, z.re), *cosine = tt_math_cos(b, z.re);
  tt_value *re = tt_arith_mulf(b, is_sine ? sine : cosine, tt_math_cosh(b, z.im));
  tt_value *factor = is_sine ? cosine : tt_arith_negf(b, sine);
  return (pair){re, tt_arith_mulf(b, factor, tt_math_sinh(b, z.im))};
}

/// (tanh re + i tan im) / (1 + i tanh re tan im). The tangent is the same with the parts swapped.
static pair hyperbolic_tangent(tt_builder *b, pair z) {
  tt_value *re = tt_math_tanh(b, z.re), *im = tt_math_tan(b, z.im), *one = number(b, re, 1);
  return quotient(b, (pair){re, im}, (pair){one, tt_arith_mulf(b, re, im)});
}

static pair swapped(pair z) { return (pair){z.im, z.re}; }

static pair both(tt_builder *b, tt_value *(*apply)(tt_builder *, tt_value *, tt_value *), pair x, pair y) {
  tt_value *re = apply(b, x.re, y.re);
  return (pair){re, apply(b, x.im, y.im)};
}

static pair compare(tt_builder *b, bool equal, pair x, pair y) {
  tt_value *re = tt_arith_cmpf(b, equal ? TT_CMPF_OEQ : TT_CMPF_UNE, x.re, y.re);
  tt_value *im = tt_arith_cmpf(b, equal ? TT_CMPF_OEQ : TT_CMPF_UNE, x.im, y.im);
  return (pair){(equal ? tt_arith_andi : tt_arith_ori)(b, re, im), NULL};
}

static pair compute(tt_builder *b, int kind, pair x, pair y) {
  switch (kind) {
  case TT_COMPLEX_ADD: return both(b, tt_arith_addf, x, y);
  case TT_COMPLEX_SUB: return both(b, tt_arith_subf, x, y);
  case TT_COMPLEX_MUL: return product(b, x, y);
  case TT_COMPLEX_DIV: return quotient(b, x, y);
  case TT_COMPLEX_POW: return power(b, x, y);
  case TT_COMPLEX_EQ:
  case TT_COMPLEX_NEQ: return compare(b, kind == TT_COMPLEX_EQ, x, y);
  case TT_COMPLEX_ABS: return (pair){size_of(b, x), NULL};
  case TT_COMPLEX_ANGLE: return (pair){tt_math_atan2(b, x.im, x.re), NULL};
  case TT_COMPLEX_NEG: return scaled(b, x, number(b, x.re, -1));
  case TT_COMPLEX_CONJ: return (pair){x.re, tt_arith_negf(b, x.im)};
  case TT_COMPLEX_EXP: return exponential(b, x);
  case TT_COMPLEX_EXPM1: return exponential_less_one(b, x);
  case TT_COMPLEX_LOG: return logarithm(b, x);
  case TT_COMPLEX_LOG1P: return logarithm_of_one_more(b, x);
  case TT_COMPLEX_SQRT: return root(b, x);
  case TT_COMPLEX_SIN:
  case TT_COMPLEX_COS: return sine_or_cosine(b, x, kind == TT_COMPLEX_SIN);
  case TT_COMPLEX_TAN: return swapped(hyperbolic_tangent(b, swapped(x)));
  case TT_COMPLEX_TANH: return hyperbolic_tangent(b, x);
  case TT_COMPLEX_RSQRT:
    y.re = number(b, x.re, 1);
    y.im = number(b, x.re, 0);
    return quotient(b, y, root(b, x));
  default: y = divided(b, x, size_of(b, x)); return chosen(b, is_zero(b, larger_part(b, x)), x, y);
  }
}

static tt_value *converted(tt_builder *b, tt_value *x, tt_type *type) {
  return x->type == type ? x
                         : (x->type->scalar.width < type->scalar.width ? tt_arith_extf : tt_arith_truncf)(b, type, x);
}

static void expand(tt_op *op) {
  tt_builder b = tt_builder_before(op);
  bool is_plain = op->kind == TT_COMPLEX_ADD || op->kind == TT_COMPLEX_SUB || op->kind == TT_COMPLEX_MUL ||
                  op->kind == TT_COMPLEX_NEG || op->kind == TT_COMPLEX_CONJ;
  tt_type *type = tt_result(op)->type, *working = is_plain ? type->element : tt_float_type(b.ctx, TT_F64);
  pair x[2] = {0};
  for (int i = 0; i < op->num_operands; i++) {
    x[i].re = converted(&b, tt_complex_re(&b, op->operands[i]), working);
    x[i].im = converted(&b, tt_complex_im(&b, op->operands[i]), working);
  }
  pair z = compute(&b, op->kind, x[0], x[1]);
  tt_value *re = converted(&b, z.re, z.im ? type->element : type);
  tt_replace_op(NULL, op, z.im ? tt_complex_create(&b, type, re, converted(&b, z.im, type->element)) : re);
}

bool tt_cpu_expand_complex(tt_op *root, tt_arena *arena) {
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    int kind = (*op)->kind;
    if (kind >> 8 == TT_COMPLEX_RE >> 8 && kind != TT_COMPLEX_RE && kind != TT_COMPLEX_IM &&
        kind != TT_COMPLEX_CREATE && kind != TT_COMPLEX_CONSTANT)
      expand(*op);
  }
  return true;
}

// Complex numbers, which are two words. Sums and products round each step, as their lowering does; the other functions
// are computed in double and rounded once.

#include "Heap.h"

#include <complex.h>
#include <math.h>

static double rounded(tt_number_format format, double value) {
  return tt_float_to_double(format, tt_float_from_double(format, value, TT_ROUND_TO_NEAREST_EVEN));
}

static double complex from_parts(double re, double im) {
  return (union {
           double parts[2];
           double complex value;
         }){{re, im}}
      .value;
}

static double complex evaluate(int kind, tt_number_format f, double complex x, double complex y) {
  double re = creal(x), im = cimag(x);
  switch (kind) {
  case TT_COMPLEX_RE: return re;
  case TT_COMPLEX_IM: return im;
  case TT_COMPLEX_ABS: return cabs(x);
  case TT_COMPLEX_ANGLE: return carg(x);
  case TT_COMPLEX_ADD: return x + y;
  case TT_COMPLEX_SUB: return x - y;
  case TT_COMPLEX_MUL:
    return from_parts(rounded(f, re * creal(y)) - rounded(f, im * cimag(y)),
                      rounded(f, im * creal(y)) + rounded(f, re * cimag(y)));
  case TT_COMPLEX_DIV: return x / y;
  case TT_COMPLEX_POW: return y == 0 ? 1 : cpow(x, y);
  case TT_COMPLEX_NEG: return -x;
  case TT_COMPLEX_CONJ: return conj(x);
  case TT_COMPLEX_SIGN: return x == 0 ? x : x / cabs(x);
  case TT_COMPLEX_EXP: return cexp(x);
  case TT_COMPLEX_EXPM1: return from_parts(expm1(re) * cos(im) - 2 * sin(im / 2) * sin(im / 2), exp(re) * sin(im));
  case TT_COMPLEX_LOG: return clog(x);
  case TT_COMPLEX_LOG1P:
    return cabs(x) < 0.5 ? from_parts(log1p(re * (2 + re) + im * im) / 2, atan2(im, 1 + re)) : clog(1 + x);
  case TT_COMPLEX_SQRT: return csqrt(x);
  case TT_COMPLEX_RSQRT: return 1 / csqrt(x);
  case TT_COMPLEX_SIN: return csin(x);
  case TT_COMPLEX_COS: return ccos(x);
  case TT_COMPLEX_TAN: return ctan(x);
  default: return ctanh(x);
  }
}

static bool compute(actor *a, tt_op *op, int lane) {
  tt_number_format format = op->operands[0]->type->element->scalar.format;
  double complex x[2] = {0};
  for (int i = 0; i < op->num_operands; i++)
    x[i] = from_parts(tt_float_to_double(format, operand_at(a, i)[lane]),
                      tt_float_to_double(format, operand_at(a, i)[a->lanes + lane]));
  uint64_t *result = result_place(a, lane);
  if (op->kind == TT_COMPLEX_EQ || op->kind == TT_COMPLEX_NEQ)
    return *result = (x[0] == x[1]) == (op->kind == TT_COMPLEX_EQ), true;
  double complex value = evaluate(op->kind, format, x[0], x[1]);
  *result = tt_float_from_double(format, creal(value), TT_ROUND_TO_NEAREST_EVEN);
  if (tt_is_complex(tt_result(op)->type))
    result[a->lanes] = tt_float_from_double(format, cimag(value), TT_ROUND_TO_NEAREST_EVEN);
  return true;
}
PER_LANE(run_compute, compute)

static bool create(actor *a, tt_op *op, int lane) {
  for (int part = 0; part < 2; part++)
    result_place(a, lane)[part * a->lanes] =
        op->num_operands ? operand_at(a, part)[lane] : tt_complex_constant_value(op)->items[part]->bits;
  return true;
}
PER_LANE(run_create, create)

static bool prepare_complex(decoder *d, instruction *ins) {
  (void)d;
  tt_op *op = ins->op;
  if (op->kind == TT_COMPLEX_CREATE || op->kind == TT_COMPLEX_CONSTANT)
    ins->run = run_create;
  else if (!tt_is_float_like(op->operands[0]->type->element))
    return tt_op_error(op, "%s needs complex numbers of floats", op->info->name);
  return true;
}

const meaning tt_complex_meaning = {0, run_compute, ANY_LEVEL, prepare_complex};

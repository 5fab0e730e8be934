// What each kind of reduction computes.

#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/Vector.h"

#include <math.h>

tt_scalar_op tt_combining_eval(tt_combining_kind kind, tt_scalar_type type) {
  static const tt_scalar_op evals[] = {
      [TT_COMBINE_ADD] = TT_EVAL_ADDI,         [TT_COMBINE_MUL] = TT_EVAL_MULI,
      [TT_COMBINE_MINUI] = TT_EVAL_MINUI,      [TT_COMBINE_MINSI] = TT_EVAL_MINSI,
      [TT_COMBINE_MINNUMF] = TT_EVAL_MINNUMF,  [TT_COMBINE_MAXUI] = TT_EVAL_MAXUI,
      [TT_COMBINE_MAXSI] = TT_EVAL_MAXSI,      [TT_COMBINE_MAXNUMF] = TT_EVAL_MAXNUMF,
      [TT_COMBINE_AND] = TT_EVAL_ANDI,         [TT_COMBINE_OR] = TT_EVAL_ORI,
      [TT_COMBINE_XOR] = TT_EVAL_XORI,         [TT_COMBINE_MAXIMUMF] = TT_EVAL_MAXIMUMF,
      [TT_COMBINE_MINIMUMF] = TT_EVAL_MINIMUMF};
  if (type.format != TT_INTEGER && (kind == TT_COMBINE_ADD || kind == TT_COMBINE_MUL))
    return kind == TT_COMBINE_ADD ? TT_EVAL_ADDF : TT_EVAL_MULF;
  return evals[kind];
}

bool tt_combining_kind_of(const tt_op *op, tt_combining_kind *kind) {
  static const struct {
    int op;
    tt_combining_kind kind;
  } kinds[] = {{TT_ARITH_ADDF, TT_COMBINE_ADD},          {TT_ARITH_ADDI, TT_COMBINE_ADD},
               {TT_ARITH_MULF, TT_COMBINE_MUL},          {TT_ARITH_MULI, TT_COMBINE_MUL},
               {TT_ARITH_MINUI, TT_COMBINE_MINUI},       {TT_ARITH_MINSI, TT_COMBINE_MINSI},
               {TT_ARITH_MAXUI, TT_COMBINE_MAXUI},       {TT_ARITH_MAXSI, TT_COMBINE_MAXSI},
               {TT_ARITH_MINNUMF, TT_COMBINE_MINNUMF},   {TT_ARITH_MAXNUMF, TT_COMBINE_MAXNUMF},
               {TT_ARITH_MINIMUMF, TT_COMBINE_MINIMUMF}, {TT_ARITH_MAXIMUMF, TT_COMBINE_MAXIMUMF},
               {TT_ARITH_ANDI, TT_COMBINE_AND},          {TT_ARITH_ORI, TT_COMBINE_OR},
               {TT_ARITH_XORI, TT_COMBINE_XOR}};
  for (int i = 0; i < TT_COUNT(kinds); i++)
    if (kinds[i].op == op->kind) {
      *kind = kinds[i].kind;
      return true;
    }
  return false;
}

tt_value *tt_neutral_value(tt_builder *b, tt_combining_kind kind, tt_type *type) {
  bool floats = tt_is_float_like(type);
  uint64_t sign = UINT64_C(1) << (tt_element_bits(type) - 1);
  switch (kind) {
  case TT_COMBINE_ADD: return floats ? tt_constant_float(b, type, -0.0) : tt_constant_int(b, type, 0);
  case TT_COMBINE_MUL: return floats ? tt_constant_float(b, type, 1) : tt_constant_int(b, type, 1);
  case TT_COMBINE_AND:
  case TT_COMBINE_MINUI: return tt_constant_int(b, type, -1);
  case TT_COMBINE_MINSI: return tt_constant_bits(b, type, sign - 1);
  case TT_COMBINE_MAXSI: return tt_constant_bits(b, type, sign);
  case TT_COMBINE_MINNUMF:
  case TT_COMBINE_MAXNUMF: return tt_constant_float(b, type, NAN);
  case TT_COMBINE_MINIMUMF: return tt_constant_float(b, type, INFINITY);
  case TT_COMBINE_MAXIMUMF: return tt_constant_float(b, type, -INFINITY);
  default: return tt_constant_int(b, type, 0);
  }
}

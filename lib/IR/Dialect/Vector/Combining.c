// What each kind of reduction computes.

#include "tt/IR/Dialect/Vector.h"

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

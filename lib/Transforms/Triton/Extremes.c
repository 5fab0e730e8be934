// torch.compile writes the minimum of two indices as a * (a <= b) + b * (b < a), and their maximum likewise. That takes
// six instructions and two predicates in place of one instruction, and hides the bounds from the axis analysis.

#include "Extremes.h"
#include "tt/IR/Dialect/Arith.h"

enum { LESS = 1, EQUAL = 2, GREATER = 4 };

/// factor * (factor <=> other), for some outcomes of that comparison.
typedef struct term {
  tt_value *factor, *other;
  int outcomes; // 0 if it is no such term
} term;

static bool are_same(const tt_value *a, const tt_value *b) {
  return a == b || (tt_constant_attr(a) && tt_constant_attr(a) == tt_constant_attr(b));
}

/// A `factor` of NULL is 1.
static term term_under(tt_value *factor, const tt_value *condition, tt_type *type) {
  const tt_op *compare = tt_defined_by(condition, TT_ARITH_CMPI);
  tt_int_predicate order = compare ? tt_arith_cmpi_predicate(compare) : TT_CMPI_EQ;
  for (int side = 0; side < 2 && order >= TT_CMPI_SLT && order <= TT_CMPI_SGE; side++) {
    tt_value *own = compare->operands[side];
    if (own->type != type || !(factor ? are_same(own, factor) : tt_is_int(own, 1)))
      continue;
    int outcomes = (order <= TT_CMPI_SLE) == !side ? LESS : GREATER;
    return (term){own, compare->operands[!side], outcomes | (order == TT_CMPI_SLE || order == TT_CMPI_SGE ? EQUAL : 0)};
  }
  return (term){0};
}

static term term_of(tt_value *factor, const tt_value *flag) {
  const tt_op *widening = tt_defined_by(flag, TT_ARITH_EXTUI);
  return widening ? term_under(factor, widening->operands[0], flag->type) : (term){0};
}

static term match_term(const tt_value *value) {
  const tt_op *product = tt_defined_by(value, TT_ARITH_MULI);
  if (!product)
    return term_of(NULL, value);
  term first = term_of(product->operands[0], product->operands[1]);
  return first.outcomes ? first : term_of(product->operands[1], product->operands[0]);
}

static bool replace(tt_rewriter *rw, tt_op *op, const term *t) {
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_replace_op(rw, op, (t->outcomes & LESS ? tt_arith_minsi : tt_arith_maxsi)(b, t->factor, t->other));
  return true;
}

bool tt_product_to_extreme(tt_rewriter *rw, tt_op *op) {
  term t = match_term(tt_result(op));
  return !op->attrs && t.outcomes && tt_is_int(t.other, 0) && replace(rw, op, &t);
}

bool tt_sum_to_extreme(tt_rewriter *rw, tt_op *op) {
  term a = match_term(op->operands[0]), b = match_term(op->operands[1]);
  return !op->attrs && a.outcomes && (a.outcomes ^ b.outcomes) == EQUAL && are_same(a.factor, b.other) &&
         are_same(a.other, b.factor) && replace(rw, op, &a);
}

/// The emitter may then clamp in 32 bits. ptxas finds the other minima itself.
bool tt_select_to_extreme(tt_rewriter *rw, tt_op *op) {
  term t = term_under(tt_arith_select_true_value(op), tt_arith_select_condition(op), tt_result(op)->type);
  return !op->attrs && t.outcomes && tt_is_tensor(t.factor->type) && tt_constant_attr(t.other) &&
         tt_element_bits(t.factor->type) == 64 && are_same(t.other, tt_arith_select_false_value(op)) &&
         replace(rw, op, &t);
}

// The folder and canonicalizer of every op that the scalar evaluator knows, in any dialect. An op with attributes of
// its own, such as tt.divisibility, is only ever replaced by a constant, so that its hints survive.

#include "../Folding.h"

#include <math.h>

static uint64_t element_of(tt_attr *constant, int index) {
  return !constant ? 0 : constant->kind == TT_ATTR_NUMBER ? constant->bits : tt_dense_at(constant, index);
}

static tt_value *fold_constants(tt_builder *b, tt_op *op) {
  tt_attr *in[3] = {0};
  int count = 1;
  for (int i = 0; i < op->num_operands; i++) {
    if (!(in[i] = tt_constant_attr(op->operands[i])))
      return NULL;
    count = TT_MAX(count, in[i]->count);
  }
  tt_scalar_fn fn;
  tt_type *type = tt_result(op)->type;
  if (!tt_is_number_like(type) || !tt_scalar_fn_of(op, &fn))
    return NULL;
  uint64_t *out = NULL;
  for (int i = 0; i < count; i++)
    arrput(out, tt_scalar_eval(&fn, element_of(in[0], i), element_of(in[1], i), element_of(in[2], i)));
  tt_attr *result = tt_is_shaped(type) ? tt_dense_attr(type, count, out) : tt_number_attr(type, out[0]);
  arrfree(out);
  return tt_arith_constant(b, result);
}

// Casts

static bool extends_integer(const tt_op *op) { return op->kind == TT_ARITH_EXTSI || op->kind == TT_ARITH_EXTUI; }

/// Whether `outer` gives back the operand of `inner`, when their types allow it.
static bool undoes(const tt_op *outer, const tt_op *inner) {
  int narrow = tt_element_bits(tt_result(outer)->type), wide = tt_element_bits(tt_result(inner)->type);
  tt_scalar_op first = inner->info->eval;
  switch (outer->info->eval) {
  case TT_EVAL_BITCAST: return first == TT_EVAL_BITCAST && narrow == wide;
  case TT_EVAL_EXTSI:
  case TT_EVAL_EXTUI:
  case TT_EVAL_TRUNCI: return (first == TT_EVAL_EXTSI || first == TT_EVAL_EXTUI) && narrow <= wide;
  // Narrowing to 8 bits saturates, so an infinity would not come back.
  case TT_EVAL_CONVERTF: return first == TT_EVAL_CONVERTF && narrow < wide && narrow > 8;
  default: return false;
  }
}

static tt_value *fold_cast(tt_op *op) {
  tt_value *in = op->operands[0];
  tt_type *type = tt_result(op)->type;
  if (op->info->eval == TT_EVAL_BITCAST && in->type == type)
    return in;
  return in->op && undoes(op, in->op) && in->op->operands[0]->type == type ? in->op->operands[0] : NULL;
}

static tt_value *build_cast(tt_builder *b, int kind, tt_type *type, tt_value *in) {
  tt_op_state state = {.info = tt_op_info_of(b->ctx, kind), .groups = {{&in, 1}}, .results = TT_TYPES(type)};
  return tt_build_value(b, &state);
}

static tt_value *merge_casts(tt_builder *b, tt_op *op) {
  tt_op *inner = op->operands[0]->op;
  if (!inner || inner->num_operands != 1 || inner->attrs)
    return NULL;
  tt_type *type = tt_result(op)->type;
  tt_value *in = inner->operands[0];
  switch (op->kind) {
  case TT_ARITH_EXTSI: return extends_integer(inner) ? build_cast(b, inner->kind, type, in) : NULL;
  case TT_ARITH_TRUNCI:
    if (extends_integer(inner))
      return build_cast(b, tt_element_bits(in->type) < tt_element_bits(type) ? inner->kind : op->kind, type, in);
    // fall through
  case TT_ARITH_EXTUI:
  case TT_ARITH_EXTF:
  case TT_ARITH_BITCAST:
  case TT_TRITON_BITCAST: return inner->kind == op->kind ? build_cast(b, op->kind, type, in) : NULL;
  default: return NULL;
  }
}

// Comparisons

/// The condition by which `value` is one of two numbers, else NULL.
static tt_value *deciding_condition(tt_value *value, uint64_t *if_true, uint64_t *if_false) {
  const tt_op *select = tt_defined_by(value, TT_ARITH_SELECT);
  if (select && tt_match_bits(tt_arith_select_true_value(select), if_true) &&
      tt_match_bits(tt_arith_select_false_value(select), if_false))
    return tt_arith_select_condition(select);
  *if_true = tt_defined_by(value, TT_ARITH_EXTSI) ? tt_truncate_bits(~UINT64_C(0), tt_element_bits(value->type)) : 1;
  *if_false = 0;
  tt_value *narrow = value->op && extends_integer(value->op) ? value->op->operands[0] : value;
  return tt_is_bool_like(narrow->type) ? narrow : NULL;
}

static tt_value *fold_comparison(tt_builder *b, tt_op *op) {
  tt_value *lhs = tt_arith_cmpi_lhs(op), *rhs = tt_arith_cmpi_rhs(op);
  tt_scalar_fn fn;
  tt_scalar_fn_of(op, &fn);
  if (lhs == rhs)
    return tt_constant_bits(b, tt_result(op)->type, tt_scalar_eval(&fn, 0, 0, 0));
  uint64_t bound;
  if (!tt_match_bits(rhs, &bound))
    return NULL;
  uint64_t if_true, if_false;
  tt_value *condition = deciding_condition(lhs, &if_true, &if_false);
  if (condition && condition->type == tt_result(op)->type && tt_scalar_eval(&fn, if_true, bound, 0) &&
      !tt_scalar_eval(&fn, if_false, bound, 0))
    return condition;
  if (fn.mode == TT_CMPI_EQ || fn.mode == TT_CMPI_NE)
    return NULL;
  // An order that gives one answer for the least and the greatest value gives it for all.
  uint64_t least = (uint64_t)(fn.mode < TT_CMPI_ULT) << (fn.operand.width - 1);
  uint64_t answer = tt_scalar_eval(&fn, least, bound, 0);
  if (answer != tt_scalar_eval(&fn, tt_truncate_bits(least - 1, fn.operand.width), bound, 0))
    return NULL;
  return tt_constant_bits(b, tt_result(op)->type, answer);
}

static tt_value *move_bound_right(tt_builder *b, tt_op *op) {
  static const tt_int_predicate swapped[] = {TT_CMPI_EQ,  TT_CMPI_NE,  TT_CMPI_SGT, TT_CMPI_SGE, TT_CMPI_SLT,
                                             TT_CMPI_SLE, TT_CMPI_UGT, TT_CMPI_UGE, TT_CMPI_ULT, TT_CMPI_ULE};
  if (!tt_constant_attr(tt_arith_cmpi_lhs(op)))
    return NULL;
  return tt_arith_cmpi(b, swapped[tt_arith_cmpi_predicate(op)], tt_arith_cmpi_rhs(op), tt_arith_cmpi_lhs(op));
}

static tt_value *negate_comparison(tt_builder *b, tt_op *op) {
  static const tt_int_predicate negated[] = {TT_CMPI_NE,  TT_CMPI_EQ,  TT_CMPI_SGE, TT_CMPI_SGT, TT_CMPI_SLE,
                                             TT_CMPI_SLT, TT_CMPI_UGE, TT_CMPI_UGT, TT_CMPI_ULE, TT_CMPI_ULT};
  tt_op *compare = tt_defined_by(tt_arith_xori_lhs(op), TT_ARITH_CMPI);
  if (!compare || !tt_has_one_use(tt_result(compare)) || !tt_is_int(tt_arith_xori_rhs(op), 1))
    return NULL;
  return tt_arith_cmpi(b, negated[tt_arith_cmpi_predicate(compare)], tt_arith_cmpi_lhs(compare),
                       tt_arith_cmpi_rhs(compare));
}

/// Dividing by a power of two is multiplying by its reciprocal, where the type holds that exactly.
static tt_value *multiply_by_reciprocal(tt_builder *b, tt_op *op) {
  uint64_t bits;
  if (!tt_match_bits(op->operands[1], &bits))
    return NULL;
  tt_type *type = tt_result(op)->type;
  tt_number_format format = tt_element_type(type)->scalar.format;
  double divisor = tt_float_to_double(format, bits);
  int exponent;
  if (fabs(frexp(divisor, &exponent)) != 0.5)
    return NULL;
  uint64_t reciprocal = tt_float_from_double(format, 1 / divisor, TT_ROUND_TO_NEAREST_EVEN);
  if (tt_float_to_double(format, reciprocal) * divisor != 1)
    return NULL;
  return tt_arith_mulf(b, op->operands[0], tt_constant_bits(b, type, reciprocal));
}

/// The rules may build a constant of the result's type, which needs a known shape.
static bool has_known_shape(const tt_op *op) { return tt_has_static_shape(tt_result(op)->type); }

tt_value *tt_elementwise_fold(tt_builder *b, tt_op *op) {
  if (!has_known_shape(op))
    return NULL;
  tt_value *folded = fold_constants(b, op);
  if (folded || op->attrs)
    return folded;
  if (op->kind == TT_ARITH_CMPI)
    return fold_comparison(b, op);
  folded = op->num_operands == 1 ? fold_cast(op) : NULL;
  return folded ? folded : tt_apply_identities(b, op, false);
}

static tt_value *simplify(tt_builder *b, tt_op *op) {
  tt_value *simpler = tt_apply_identities(b, op, true);
  if (simpler)
    return simpler;
  switch (op->info->eval) {
  case TT_EVAL_CMPI: return move_bound_right(b, op);
  case TT_EVAL_XORI: return negate_comparison(b, op);
  case TT_EVAL_DIVF: return multiply_by_reciprocal(b, op);
  default: return op->num_operands == 1 ? merge_casts(b, op) : NULL;
  }
}

bool tt_elementwise_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *first = op->operands[0];
  if (tt_has_trait(op, TT_TRAIT_COMMUTATIVE) && tt_constant_attr(first) && !tt_constant_attr(op->operands[1])) {
    tt_set_operand(op, 0, op->operands[1]);
    tt_set_operand(op, 1, first);
    return true;
  }
  tt_value *simpler = op->attrs || !has_known_shape(op) ? NULL : simplify(tt_rewriter_before(rw, op), op);
  if (simpler)
    tt_replace_op(rw, op, simpler);
  return simpler != NULL;
}

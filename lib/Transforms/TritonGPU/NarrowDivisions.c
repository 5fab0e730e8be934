// A GPU divides 64-bit integers in a long subroutine, but indices seldom need the upper half: torch.compile passes
// every dynamic size as an i64. At thread level, one test of all of a thread's operands picks the 32-bit division
// instead. A remainder is computed from the quotient, so that cse can share it.

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

static tt_value *or_of_elements(tt_builder *b, tt_value *value) {
  if (!tt_is_vector(value->type))
    return value;
  tt_value *all = tt_vector_extract(b, value, TT_INTS(0));
  for (int i = 1; i < value->type->num_elements; i++)
    all = tt_arith_ori(b, all, tt_vector_extract(b, value, TT_INTS(i)));
  return all;
}

/// The i32 that a value is the sign extension of, or NULL.
static tt_value *unextended(const tt_value *value) {
  const tt_op *op = tt_defined_by(value, TT_ARITH_EXTSI);
  return op && tt_element_bits(op->operands[0]->type) == 32 ? op->operands[0] : NULL;
}

/// Two that are known to fit need no test, whose branch would hold back the loads after it. Only a divisor of -1 can
/// take their quotient beyond 32 bits.
static tt_value *divide_extended(tt_builder *b, tt_value *lhs, tt_value *x, tt_value *y) {
  tt_value *quotient = tt_arith_extsi(b, lhs->type, tt_arith_divsi(b, x, y));
  tt_value *negated = tt_arith_subi(b, tt_constant_int(b, lhs->type, 0), lhs);
  return tt_arith_select(b, tt_arith_cmpi(b, TT_CMPI_EQ, y, tt_constant_int(b, y->type, -1)), negated, quotient);
}

static tt_value *divide(tt_builder *b, tt_value *lhs, tt_value *rhs, bool is_signed) {
  if (is_signed && unextended(lhs) && unextended(rhs))
    return divide_extended(b, lhs, unextended(lhs), unextended(rhs));
  tt_value *bits = or_of_elements(b, tt_arith_ori(b, lhs, rhs));
  tt_value *fits = tt_arith_cmpi(b, TT_CMPI_ULE, bits, tt_constant_int(b, bits->type, UINT32_MAX));
  tt_op *choice = tt_scf_if(b, TT_TYPES(lhs->type), fits, true);

  tt_builder narrow = tt_builder_at_end(tt_scf_if_then(choice));
  tt_value *x = tt_cast_int(&narrow, lhs, tt_i32(b->ctx)), *y = tt_cast_int(&narrow, rhs, tt_i32(b->ctx));
  tt_scf_yield(&narrow, TT_VALUES(tt_arith_extui(&narrow, lhs->type, tt_arith_divui(&narrow, x, y))));

  tt_builder wide = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&wide, TT_VALUES((is_signed ? tt_arith_divsi : tt_arith_divui)(&wide, lhs, rhs)));
  return tt_result(choice);
}

/// A constant divisor becomes a multiplication anyway.
static void narrow(tt_op *op) {
  if (!tt_is_division(op))
    return;
  tt_value *lhs = op->operands[0], *rhs = op->operands[1];
  if (tt_element_type(lhs->type) != tt_i64(tt_op_context(op)) || tt_is_tensor(lhs->type) || lhs->type->rank > 1 ||
      tt_constant_attr(rhs))
    return;
  tt_builder b = tt_builder_before(op);
  tt_value *quotient = divide(&b, lhs, rhs, op->kind == TT_ARITH_DIVSI || op->kind == TT_ARITH_REMSI);
  tt_replace_op(NULL, op, tt_is_remainder(op) ? tt_arith_subi(&b, lhs, tt_arith_muli(&b, quotient, rhs)) : quotient);
}

bool tt_tritongpu_narrow_divisions(tt_op *function, tt_arena *arena) {
  if (function->kind == TT_GPU_FUNC)
    for (tt_op **op = tt_collect_ops(function, arena); *op; op++)
      narrow(*op);
  return true;
}

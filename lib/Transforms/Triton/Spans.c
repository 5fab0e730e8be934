#include "Spans.h"
#include "FirstElements.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

enum { MAX_SPAN = 1 << 24 };

bool tt_only_repeats(const tt_op *op) {
  return op && (op->kind == TT_TRITON_BROADCAST || op->kind == TT_TRITON_EXPAND_DIMS || op->kind == TT_TRITON_TRANS);
}

static bool find_carried_span(tt_span_search *s, tt_value *value, tt_span *out) {
  tt_op *loop = value->block->region->op;
  if (loop->kind != TT_SCF_FOR)
    return false;
  tt_op *sum = tt_defined_by(tt_scf_for_yield(loop)->operands[value->index - 1], TT_ARITH_ADDI);
  s->varies = true;
  return sum && sum->operands[0] == value && tt_find_span(s, sum->operands[1], out) && out->low == out->high &&
         tt_find_span(s, tt_scf_for_inits(loop).at[value->index - 1], out);
}

bool tt_find_span(tt_span_search *s, tt_value *value, tt_span *out) {
  const tt_op *op = value->op;
  int64_t number;
  *out = (tt_span){0, 0};
  if (++s->steps > TT_MAX_SPAN_STEPS)
    return false;
  if (!op)
    return find_carried_span(s, value, out);
  if (op->kind == TT_TRITON_SPLAT)
    s->varies |= tt_is_defined_within(op->operands[0], s->loop);
  if (op->kind == TT_TRITON_MAKE_RANGE)
    out->high = value->type->num_elements - 1;
  if (op->kind == TT_TRITON_SPLAT || op->kind == TT_TRITON_MAKE_RANGE || tt_match_int(value, &number))
    return true;
  if (tt_only_repeats(op) || (op->kind == TT_ARITH_EXTSI && tt_defined_by(op->operands[0], TT_TRITON_MAKE_RANGE)))
    return tt_find_span(s, op->operands[0], out);
  tt_span a, b;
  if ((op->kind != TT_ARITH_ADDI && op->kind != TT_ARITH_SUBI) || !tt_find_span(s, op->operands[0], &a) ||
      !tt_find_span(s, op->operands[1], &b))
    return false;
  *out =
      op->kind == TT_ARITH_ADDI ? (tt_span){a.low + b.low, a.high + b.high} : (tt_span){a.low - b.high, a.high - b.low};
  return out->high - out->low < MAX_SPAN;
}

tt_value *tt_build_ends(tt_builder *b, tt_value *value, tt_span span, tt_map *firsts, tt_value *ends[2]) {
  tt_value *first = tt_first_element(value, firsts);
  ends[0] = tt_arith_addi(b, first, tt_constant_int(b, first->type, span.low));
  ends[1] = tt_arith_addi(b, first, tt_constant_int(b, first->type, span.high));
  return tt_arith_cmpi(b, TT_CMPI_SLE, ends[0], ends[1]);
}

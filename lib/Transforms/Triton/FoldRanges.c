// Simplifies integer ops by the ranges that the axis analysis proves. The usual gain is the mask of a loop whose bound
// is a multiple of its step: the mask goes, and with it the selects that it drives.

#include "tt/Analysis/AxisInfo.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

/// An assumption proves its own condition, which must stay for later analyses.
static bool is_assumed(const tt_value *value) {
  TT_FOR_USES (use, value)
    if (use->op->kind == TT_LLVM_INTR_ASSUME)
      return true;
  return false;
}

static tt_value *simplify_binary(tt_builder *b, const tt_axis_info *axes, const tt_op *op) {
  tt_value *lhs = op->operands[0], *rhs = op->operands[1];
  tt_range x = tt_range_of(axes, lhs), y = tt_range_of(axes, rhs);
  bool natural = x.least >= 0 && y.least > 0;
  switch (op->kind) {
  case TT_ARITH_MINSI: return x.most <= y.least ? lhs : y.most <= x.least ? rhs : NULL;
  case TT_ARITH_MAXSI: return x.least >= y.most ? lhs : y.least >= x.most ? rhs : NULL;
  case TT_ARITH_REMUI: return natural && x.most < y.least ? lhs : NULL;
  case TT_ARITH_REMSI: return !natural ? NULL : x.most < y.least ? lhs : tt_arith_remui(b, lhs, rhs);
  case TT_ARITH_DIVSI:
  case TT_ARITH_FLOORDIVSI: return natural ? tt_arith_divui(b, lhs, rhs) : NULL;
  default: return NULL;
  }
}

static tt_value *simplify(tt_builder *b, const tt_axis_info *axes, const tt_op *op) {
  tt_value *result = tt_result(op);
  tt_range range = tt_range_of(axes, result);
  if (range.least == range.most)
    return is_assumed(result) ? NULL : tt_constant_int(b, result->type, range.least);
  return op->num_operands == 2 && !op->attrs && !tt_is_bool_like(result->type) ? simplify_binary(b, axes, op) : NULL;
}

bool tt_triton_fold_ranges(tt_op *function, tt_arena *arena) {
  if (tt_is_launch_function(function))
    return true;
  tt_axis_info *axes = tt_analyze_axes(function, arena);
  tt_op **ops = tt_collect_ops(function, arena);
  int count = 0;
  while (ops[count])
    count++;
  // New values have no facts, so users are judged before their operands are replaced.
  bool changed = false;
  while (count--) {
    tt_op *op = ops[count];
    if (op->info->eval == TT_EVAL_NONE || !tt_is_integer_like(tt_result(op)->type))
      continue;
    tt_builder b = tt_builder_before(op);
    tt_value *simpler = simplify(&b, axes, op);
    if (simpler)
      tt_replace_op(NULL, op, simpler);
    changed |= simpler != NULL;
  }
  if (changed)
    tt_apply_patterns(function, &(tt_patterns){.canonicalize = true});
  return true;
}

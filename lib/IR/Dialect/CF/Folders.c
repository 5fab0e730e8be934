// Branches that always go the same way. The canonicalize pass then removes and merges blocks.

#include "../Folding.h"

tt_values tt_cf_successor_operands(const tt_op *branch, int successor) {
  if (branch->kind == TT_CF_BR)
    return tt_cf_br_args(branch);
  if (branch->kind == TT_CF_COND_BR)
    return successor ? tt_cf_cond_br_false_args(branch) : tt_cf_cond_br_true_args(branch);
  if (!successor)
    return tt_cf_switch_default_args(branch);
  tt_ints segments = tt_cf_switch_case_operand_segments(branch);
  tt_value *const *first = tt_cf_switch_case_args(branch).at;
  for (int i = 0; i < successor - 1; i++)
    first += segments.at[i];
  return (tt_values){first, (int)segments.at[successor - 1]};
}

static bool always_take(tt_rewriter *rw, tt_op *op, int successor) {
  tt_cf_br(tt_rewriter_before(rw, op), tt_cf_successor_operands(op, successor), op->successors[successor]);
  tt_erase_op(op);
  return true;
}

bool tt_cf_cond_br_canonicalize(tt_rewriter *rw, tt_op *op) {
  int64_t condition;
  if (tt_match_int(tt_cf_cond_br_condition(op), &condition))
    return always_take(rw, op, !condition);
  tt_block *dest = tt_cf_cond_br_true_dest(op);
  return dest == tt_cf_cond_br_false_dest(op) && !dest->num_args && always_take(rw, op, 0);
}

bool tt_cf_switch_canonicalize(tt_rewriter *rw, tt_op *op) {
  uint64_t flag = 0;
  if (op->num_successors > 1 && !tt_match_bits(tt_cf_switch_flag(op), &flag))
    return false;
  for (int i = 1; i < op->num_successors; i++)
    if (tt_cf_switch_case(op, i) == flag)
      return always_take(rw, op, i);
  return always_take(rw, op, 0);
}

bool tt_cf_assert_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  return tt_erase_if_true(op, tt_cf_assert_condition(op));
}

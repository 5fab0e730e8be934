// A branch passes what its destinations take.

#include "../Checks.h"

static bool check_destination(const tt_op *op, int successor, tt_values operands) {
  return tt_check_types(op, "values for a block", operands, tt_types_in(op, tt_block_args(op->successors[successor])));
}

bool tt_cf_br_verify(tt_op *op) { return check_destination(op, 0, tt_cf_br_args(op)); }

bool tt_cf_cond_br_verify(tt_op *op) {
  return check_destination(op, 0, tt_cf_cond_br_true_args(op)) &&
         check_destination(op, 1, tt_cf_cond_br_false_args(op));
}

bool tt_cf_switch_verify(tt_op *op) {
  tt_ints segments = tt_cf_switch_case_operand_segments(op);
  tt_attr *cases = tt_cf_switch_case_values(op);
  if (!tt_check_count(op, "successors", op->num_successors, segments.count + 1) ||
      !check_destination(op, 0, tt_cf_switch_default_args(op)))
    return false;
  tt_type *expected = tt_vector_type(segments.count, tt_cf_switch_flag(op)->type);
  if (cases ? cases->kind != TT_ATTR_DENSE || cases->type != expected : segments.count > 0)
    return tt_op_error(op, "the case_values of cf.switch must be a dense %s", tt_type_text(expected));
  tt_values rest = tt_cf_switch_case_args(op);
  for (int i = 0; i < segments.count; i++) {
    int count = (int)segments.at[i];
    if (!tt_check_range(op, "segment", count, 0, rest.count) ||
        !check_destination(op, i + 1, (tt_values){rest.at, count}))
      return false;
    rest = (tt_values){rest.at + count, rest.count - count};
  }
  return tt_check_count(op, "operands left over", rest.count, 0);
}

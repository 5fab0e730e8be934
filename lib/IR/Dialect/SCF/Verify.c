// The regions of loops and conditions take and yield what their ops carry.

#include "../Checks.h"

static tt_region_rule yields_results(const tt_op *op) {
  return (tt_region_rule){.terminator = TT_SCF_YIELD, .yields = tt_types_in(op, tt_results(op))};
}

bool tt_scf_for_verify(tt_op *op) {
  tt_region_rule rule = yields_results(op);
  // The step has the counter's type, and stands just before the inits.
  int step = TT_SCF_FOR_FIRST_INIT - 1;
  rule.arguments = tt_types_in(op, (tt_values){op->operands + step, op->num_operands - step});
  return tt_check_types(op, "initial values", tt_scf_for_inits(op), rule.yields) && tt_check_region(op, 0, rule);
}

bool tt_scf_if_verify(tt_op *op) {
  if (op->num_results && !tt_scf_if_else(op))
    return tt_op_error(op, "an scf.if with results needs an else region");
  return tt_check_region(op, 0, yields_results(op)) &&
         (!tt_scf_if_else(op) || tt_check_region(op, 1, yields_results(op)));
}

bool tt_scf_while_verify(tt_op *op) {
  tt_types inits = tt_types_in(op, tt_operands(op)), results = tt_types_in(op, tt_results(op));
  return tt_check_region(op, 0, (tt_region_rule){inits, TT_SCF_CONDITION, results, false}) &&
         tt_check_region(op, 1, (tt_region_rule){results, TT_SCF_YIELD, inits, false});
}

bool tt_scf_execute_region_verify(tt_op *op) {
  tt_region_rule rule = yields_results(op);
  rule.branches = true;
  return tt_check_region(op, 0, rule);
}

bool tt_scf_index_switch_verify(tt_op *op) {
  bool ok = tt_check_count(op, "regions", op->num_regions, tt_scf_index_switch_cases(op).count + 1);
  for (int r = 0; ok && r < op->num_regions; r++)
    ok = tt_check_region(op, r, yields_results(op));
  return ok;
}

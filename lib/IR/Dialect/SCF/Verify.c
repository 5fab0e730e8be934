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

bool tt_scf_parallel_verify(tt_op *op) {
  int rank = tt_scf_parallel_lower(op).count;
  tt_types results = tt_types_in(op, tt_results(op));
  return tt_check_range(op, "number of loops", rank, 1, TT_MAX_DIMS) &&
         tt_check_count(op, "upper bounds", tt_scf_parallel_upper(op).count, rank) &&
         tt_check_count(op, "steps", tt_scf_parallel_step(op).count, rank) &&
         tt_check_types(op, "initial values", tt_scf_parallel_inits(op), results) &&
         tt_check_region(op, 0,
                         (tt_region_rule){tt_index_types(op, rank, TT_NO_VALUES), TT_SCF_REDUCE, results, false});
}

bool tt_scf_reduce_verify(tt_op *op) {
  bool ok = tt_check_count(op, "regions", op->num_regions, op->num_operands);
  for (int r = 0; ok && r < op->num_regions; r++) {
    tt_type *type = op->operands[r]->type;
    ok = tt_check_region(op, r, (tt_region_rule){TT_TYPES(type, type), TT_SCF_REDUCE_RETURN, TT_TYPES(type), false});
  }
  return ok;
}

bool tt_scf_forall_verify(tt_op *op) {
  int rank = tt_scf_forall_static_upper_bound(op).count;
  return tt_check_count(op, "lower bounds", tt_scf_forall_static_lower_bound(op).count, rank) &&
         tt_check_count(op, "steps", tt_scf_forall_static_step(op).count, rank) &&
         tt_check_tied_results(op, tt_scf_forall_outputs(op)) &&
         tt_check_region(op, 0,
                         (tt_region_rule){.arguments = tt_index_types(op, rank, tt_results(op)),
                                          .terminator = TT_SCF_FORALL_IN_PARALLEL});
}

bool tt_scf_forall_in_parallel_verify(tt_op *op) {
  const tt_block *body = tt_scf_forall_in_parallel_body(op);
  if (!body || body->next || body->num_args)
    return tt_op_error(op, "%s holds one block, without arguments", op->info->name);
  TT_FOR_OPS (inner, body)
    if (inner->kind != TT_TENSOR_PARALLEL_INSERT_SLICE || tt_sliced_value(inner)->block != op->block)
      return tt_op_error(inner, "%s holds only tensor.parallel_insert_slice into the loop's shared_outs",
                         op->info->name);
  return true;
}

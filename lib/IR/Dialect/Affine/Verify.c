// Maps have their operands, and regions yield their op's results.

#include "../Checks.h"

static bool check_applied(const tt_op *op, tt_attr *map, tt_values operands, int least, int most) {
  return tt_check_count(op, "operands for its map", operands.count, map->num_dims + map->num_symbols) &&
         tt_check_range(op, "number of expressions", map->count, least, most);
}

bool tt_affine_applied_verify(tt_op *op) {
  return check_applied(op, op->props[0], tt_operands(op), 1, op->kind == TT_AFFINE_APPLY ? 1 : TT_MAX_DIMS);
}

bool tt_affine_access_verify(tt_op *op) {
  tt_values indices = tt_operand_group(op, op->info->num_operand_groups - 1);
  int rank = indices.at[-1]->type->rank;
  return check_applied(op, op->props[0], indices, rank, rank);
}

bool tt_affine_for_verify(tt_op *op) {
  tt_types results = tt_types_in(op, tt_results(op));
  return check_applied(op, tt_affine_for_lower_bound_map(op), tt_affine_for_lower_bound_operands(op), 1, TT_MAX_DIMS) &&
         check_applied(op, tt_affine_for_upper_bound_map(op), tt_affine_for_upper_bound_operands(op), 1, TT_MAX_DIMS) &&
         tt_check_range(op, "step", tt_affine_for_step(op), 1, INT64_MAX) &&
         tt_check_types(op, "initial values", tt_affine_for_inits(op), results) &&
         tt_check_region(op, 0,
                         (tt_region_rule){tt_index_types(op, 1, tt_results(op)), TT_AFFINE_YIELD, results, false});
}

bool tt_affine_if_verify(tt_op *op) {
  tt_region_rule rule = {.terminator = TT_AFFINE_YIELD, .yields = tt_types_in(op, tt_results(op))};
  return check_applied(op, tt_affine_if_condition(op), tt_operands(op), 0, INT32_MAX) && tt_check_region(op, 0, rule) &&
         ((!op->num_results && !tt_affine_if_else(op)) || tt_check_region(op, 1, rule));
}

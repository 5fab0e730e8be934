// Affine maps become arithmetic, and affine and parallel loops become scf.for.

#include "Lowering.h"

static tt_value *expand(tt_builder *b, const tt_expr *e, tt_values operands, int num_dims) {
  if (e->kind <= TT_EXPR_CONSTANT)
    return e->kind == TT_EXPR_CONSTANT ? tt_constant_index(b, e->value)
                                       : operands.at[e->value + (e->kind == TT_EXPR_SYMBOL ? num_dims : 0)];
  tt_value *x = expand(b, e->lhs, operands, num_dims), *y = expand(b, e->rhs, operands, num_dims);
  switch (e->kind) {
  case TT_EXPR_ADD: return tt_arith_addi(b, x, y);
  case TT_EXPR_MUL: return tt_arith_muli(b, x, y);
  case TT_EXPR_FLOORDIV: return tt_arith_floordivsi(b, x, y);
  case TT_EXPR_CEILDIV: return tt_arith_ceildivsi(b, x, y);
  default: return tt_arith_subi(b, x, tt_arith_muli(b, tt_arith_floordivsi(b, x, y), y));
  }
}

tt_values tt_expand_map(lowering *l, tt_attr *map, tt_values operands) {
  tt_value **results = TT_NEW_ARRAY(l->arena, tt_value *, map->count);
  for (int i = 0; i < map->count; i++)
    results[i] = expand(&l->b, map->exprs[i], operands, map->num_dims);
  return (tt_values){results, map->count};
}

static tt_value *bound(lowering *l, tt_attr *map, tt_values operands, bool is_least) {
  tt_values all = tt_expand_map(l, map, operands);
  tt_value *result = all.at[0];
  for (int i = 1; i < all.count; i++)
    result = (is_least ? tt_arith_minsi : tt_arith_maxsi)(&l->b, result, all.at[i]);
  return result;
}

static void move_body(tt_block *from, tt_block *to) {
  tt_builder b = tt_builder_at_end(to);
  tt_scf_move_ops(&b, from, tt_block_args(to));
  tt_scf_yield(&b, tt_operands(from->last));
}

static tt_op *lower_for(lowering *l, const tt_op *op) {
  tt_value *lower = bound(l, tt_affine_for_lower_bound_map(op), tt_affine_for_lower_bound_operands(op), false);
  tt_value *upper = bound(l, tt_affine_for_upper_bound_map(op), tt_affine_for_upper_bound_operands(op), true);
  tt_op *loop =
      tt_scf_for(&l->b, lower, upper, tt_constant_index(&l->b, tt_affine_for_step(op)), tt_affine_for_inits(op));
  move_body(tt_affine_for_body(op), tt_scf_for_body(loop));
  return loop;
}

static tt_op *lower_if(lowering *l, const tt_op *op) {
  tt_builder *b = &l->b;
  tt_attr *set = tt_affine_if_condition(op);
  tt_values terms = tt_expand_map(l, set, tt_operands(op));
  tt_value *zero = tt_constant_index(b, 0), *holds = tt_constant_bool(b, true);
  for (int i = 0; i < terms.count; i++)
    holds = tt_arith_andi(b, holds, tt_arith_cmpi(b, set->bits >> i & 1 ? TT_CMPI_EQ : TT_CMPI_SGE, terms.at[i], zero));
  tt_op *choice = tt_scf_if(b, tt_value_types(b->module, tt_results(op)), holds, op->regions[1].first);
  for (int r = 0; r < 2 && op->regions[r].first; r++)
    move_body(op->regions[r].first, choice->regions[r].first);
  return choice;
}

tt_value *tt_enter_counted_loop(tt_builder *b, tt_value *lower, tt_value *upper, tt_value *step) {
  tt_op *loop = tt_scf_for(b, lower, upper, step, TT_NO_VALUES);
  tt_builder end = tt_builder_at_end(tt_scf_for_body(loop));
  *b = tt_builder_before(tt_scf_yield(&end, TT_NO_VALUES));
  return tt_scf_for_counter(loop);
}

/// Builds the loops from dimension `dim` on, which carry the totals of the op's reductions.
static tt_values lower_parallel(tt_builder *b, tt_op *op, const tt_values range[3], int dim, tt_values totals) {
  tt_block *body = op->regions[0].first;
  if (dim < body->num_args) {
    tt_op *loop = tt_scf_for(b, range[0].at[dim], range[1].at[dim], range[2].at[dim], totals);
    tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop));
    tt_replace_all_uses(body->args[dim], tt_scf_for_counter(loop));
    tt_scf_yield(&inside, lower_parallel(&inside, op, range, dim + 1, tt_scf_for_carried(loop)));
    return tt_results(loop);
  }
  tt_scf_move_ops(b, body, TT_NO_VALUES);
  tt_value **next = TT_NEW_ARRAY(&b->module->arena, tt_value *, totals.count);
  for (int i = 0; i < totals.count; i++) {
    tt_block *combiner = body->last->regions[i].first;
    tt_scf_move_ops(b, combiner, TT_VALUES(totals.at[i], body->last->operands[i]));
    next[i] = combiner->last->operands[0];
  }
  return (tt_values){next, totals.count};
}

bool tt_lower_loop(lowering *l, tt_op *op) {
  tt_values range[3];
  tt_op *scope;
  switch (op->kind) {
  case TT_AFFINE_APPLY:
  case TT_AFFINE_MIN:
  case TT_AFFINE_MAX:
    tt_replace_op(NULL, op, bound(l, tt_op_attr(op, "map"), tt_operands(op), op->kind == TT_AFFINE_MIN));
    return true;
  case TT_AFFINE_FOR: tt_replace_results(NULL, op, tt_results(lower_for(l, op))); return true;
  case TT_AFFINE_IF: tt_replace_results(NULL, op, tt_results(lower_if(l, op))); return true;
  case TT_MEMREF_ALLOCA_SCOPE:
    scope = tt_scf_execute_region(&l->b, tt_value_types(op->module, tt_results(op)));
    move_body(op->regions[0].first, tt_add_block(scope->regions, TT_NO_TYPES));
    tt_replace_results(NULL, op, tt_results(scope));
    return true;
  case TT_SCF_PARALLEL:
  case TT_SCF_FORALL:
    for (int i = 0; i < 3; i++)
      range[i] =
          op->kind == TT_SCF_FORALL ? tt_mixed_to_values(&l->b, tt_mixed_operands(op, i)) : tt_operand_group(op, i);
    if (op->kind == TT_SCF_FORALL && op->num_results)
      return false;
    tt_replace_results(NULL, op, lower_parallel(&l->b, op, range, 0, tt_operand_group(op, 3)));
    return true;
  default: return false;
  }
}

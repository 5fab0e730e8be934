// Composes affine maps with the ops that made their operands, and drops the results of a min or max that never win.

#include "../Folding.h"

static bool same_application(tt_applied_map a, tt_attr *map, tt_values operands) {
  bool same = a.map == map;
  for (int i = 0; same && i < operands.count; i++)
    same = a.operands.at[i] == operands.at[i];
  return same;
}

tt_value *tt_affine_applied_fold(tt_builder *b, tt_op *op) {
  tt_attr *map = op->props[0];
  if (map->count == 1 && (map->exprs[0]->kind == TT_EXPR_DIM || map->exprs[0]->kind == TT_EXPR_SYMBOL))
    return op->operands[map->exprs[0]->value + (map->exprs[0]->kind == TT_EXPR_SYMBOL ? map->num_dims : 0)];
  int64_t operands[TT_MAX_DIMS], best = 0;
  for (int i = 0; i < op->num_operands; i++)
    if (i == TT_MAX_DIMS || !tt_match_int(op->operands[i], &operands[i]))
      return NULL;
  for (int i = 0; i < map->count; i++) {
    int64_t value = tt_expr_eval(map->exprs[i], operands, operands + map->num_dims);
    best = !i || (value < best) == (op->kind == TT_AFFINE_MIN) ? value : best;
  }
  return tt_constant_index(b, best);
}

/// The first and last value of a loop's counter, if its bounds are constants.
static bool counter_range(const tt_value *value, int64_t *first, int64_t *last) {
  const tt_op *loop = value->block ? value->block->region->op : NULL;
  tt_mixed lower, upper, step;
  if (loop && loop->kind == TT_SCF_FOR && !value->index && !tt_scf_for_unsigned_cmp(loop)) {
    lower = tt_mixed_of(tt_scf_for_lower(loop)), upper = tt_mixed_of(tt_scf_for_upper(loop));
    step = tt_mixed_of(tt_scf_for_step(loop));
  } else if (loop && (loop->kind == TT_SCF_PARALLEL || loop->kind == TT_LINALG_TILED_LOOP) &&
             value->index < tt_operand_group(loop, 0).count) {
    lower = tt_mixed_of(tt_operand_group(loop, 0).at[value->index]);
    upper = tt_mixed_of(tt_operand_group(loop, 1).at[value->index]);
    step = tt_mixed_of(tt_operand_group(loop, 2).at[value->index]);
  } else if (loop && loop->kind == TT_SCF_FORALL && value->index < tt_scf_forall_lower(loop).count) {
    lower = tt_mixed_folded(tt_scf_forall_lower(loop).at[value->index]);
    upper = tt_mixed_folded(tt_scf_forall_upper(loop).at[value->index]);
    step = tt_mixed_folded(tt_scf_forall_step(loop).at[value->index]);
  } else {
    return false;
  }
  int64_t length;
  if (lower.value || upper.value || step.value || step.number < 1 ||
      __builtin_sub_overflow(upper.number, lower.number, &length) || length < 1)
    return false;
  *first = lower.number;
  *last = lower.number + (length - 1) / step.number * step.number;
  return true;
}

/// `e` has a dimension for each operand.
static bool is_never_negative(tt_expr *e, tt_values operands) {
  int64_t factors[TT_MAX_DIMS], least, first, last, term;
  if (!tt_expr_as_linear(e, operands.count, factors, &least))
    return false;
  for (int i = 0; i < operands.count; i++)
    if (factors[i] && (!counter_range(operands.at[i], &first, &last) ||
                       __builtin_mul_overflow(factors[i], factors[i] > 0 ? first : last, &term) ||
                       __builtin_add_overflow(least, term, &least)))
      return false;
  return least >= 0;
}

static tt_attr *drop_losers(tt_context *ctx, tt_applied_map a, bool least) {
  if (a.map->count > TT_MAX_DIMS)
    return a.map;
  tt_expr *symbols[TT_MAX_DIMS], *kept[TT_MAX_DIMS];
  for (int i = 0; i < a.map->num_symbols; i++)
    symbols[i] = tt_expr_dim(ctx, a.map->num_dims + i);
  uint32_t dropped = 0;
  int count = 0;
  for (int i = 0; i < a.map->count; i++) {
    for (int k = 0; k < a.map->count && !(dropped >> i & 1); k++) {
      tt_expr *lead = tt_expr_scale(tt_expr_sub(a.map->exprs[i], a.map->exprs[k]), least ? 1 : -1);
      if (k != i && !(dropped >> k & 1) && is_never_negative(tt_expr_replace(lead, NULL, symbols), a.operands))
        dropped |= 1u << i;
    }
    if (!(dropped >> i & 1))
      kept[count++] = a.map->exprs[i];
  }
  return tt_affine_map(ctx, a.map->num_dims, a.map->num_symbols, count, kept);
}

bool tt_affine_applied_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_applied_map a = tt_affine_simplify(op->module, op->props[0], tt_operands(op));
  if (a.map->count > 1 && a.operands.count <= TT_MAX_DIMS)
    a.map = drop_losers(tt_op_context(op), a, op->kind == TT_AFFINE_MIN);
  if (a.map->count == 1 && op->kind != TT_AFFINE_APPLY) {
    tt_replace_op(rw, op, tt_affine_apply(tt_rewriter_before(rw, op), a.map, a.operands));
    return true;
  }
  if (same_application(a, op->props[0], tt_operands(op)))
    return false;
  op->props[0] = a.map;
  tt_set_operand_group(op, 0, a.operands);
  return true;
}

static bool simplify_in_place(tt_op *op, int prop, int group) {
  tt_applied_map a = tt_affine_simplify(op->module, op->props[prop], tt_operand_group(op, group));
  if (same_application(a, op->props[prop], tt_operand_group(op, group)))
    return false;
  op->props[prop] = a.map;
  tt_set_operand_group(op, group, a.operands);
  return true;
}

bool tt_affine_access_canonicalize(tt_rewriter *rw, tt_op *op) {
  return simplify_in_place(op, 0, op->info->num_operand_groups - 1) || tt_absorb_casts(rw, op);
}

bool tt_affine_for_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  return simplify_in_place(op, 0, 0) || simplify_in_place(op, 1, 1);
}

bool tt_affine_if_canonicalize(tt_rewriter *rw, tt_op *op) {
  if (op->num_operands)
    return simplify_in_place(op, 0, 0);
  tt_block *taken = tt_set_contains(tt_affine_if_condition(op), NULL) ? tt_affine_if_then(op) : tt_affine_if_else(op);
  if (taken)
    tt_scf_move_ops(tt_rewriter_before(rw, op), taken, TT_NO_VALUES);
  tt_replace_results(rw, op, taken ? tt_operands(taken->last) : TT_NO_VALUES);
  return true;
}

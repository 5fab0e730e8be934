// Canonicalizers of loops and conditions: regions that run never or once, and values that need not be passed on.

#include "Liveness.h"

void tt_scf_move_ops(tt_builder *b, tt_block *block, tt_values args) {
  for (int i = 0; i < args.count; i++)
    tt_replace_all_uses(block->args[i], args.at[i]);
  while (block->first != block->last)
    tt_insert_op(block->first, b->block, b->before);
}

/// `block` runs once, and ends in a terminator whose last operands are the results.
static bool replace_with_block(tt_rewriter *rw, tt_op *op, tt_block *block, tt_values args) {
  tt_scf_move_ops(tt_rewriter_before(rw, op), block, args);
  const tt_op *end = block->last;
  tt_replace_results(rw, op, (tt_values){end->operands + end->num_operands - op->num_results, op->num_results});
  return true;
}

static bool replace_if_used(tt_value *old, tt_value *replacement) {
  bool used = old->uses != NULL;
  tt_replace_all_uses(old, replacement);
  return used;
}

/// Passes the init again in place of each next value that does not matter, which breaks its cycle.
static bool cut_dead_cycles(tt_op *loop, tt_values inits, tt_values carried, tt_op *yield) {
  bool all_used = loop->kind == TT_SCF_FOR, changed = false;
  for (int i = 0; i < loop->num_results; i++)
    all_used &= loop->results[i]->uses != NULL;
  if (all_used)
    return false;
  tt_arena arena = {0};
  tt_map live = tt_scf_live_values(loop, &arena);
  for (int i = 0; i < carried.count; i++)
    if (!tt_map_get(&live, carried.at[i]) && yield->operands[i] != inits.at[i]) {
      tt_set_operand(yield, i, inits.at[i]);
      changed = true;
    }
  tt_arena_free(&arena);
  return changed;
}

// scf.for

bool tt_scf_for_trips(const tt_op *loop, uint64_t *trips) {
  uint64_t lower, upper, step;
  *trips = 0;
  if (tt_scf_for_lower(loop) == tt_scf_for_upper(loop))
    return true;
  if (!tt_match_bits(tt_scf_for_lower(loop), &lower) || !tt_match_bits(tt_scf_for_upper(loop), &upper))
    return false;
  uint64_t sign = (uint64_t)!tt_scf_for_unsigned_cmp(loop) << (tt_element_bits(tt_scf_for_lower(loop)->type) - 1);
  if ((lower ^ sign) >= (upper ^ sign))
    return true;
  if (!tt_match_bits(tt_scf_for_step(loop), &step) || !step || step & sign)
    return false;
  *trips = ((upper ^ sign) - (lower ^ sign) - 1) / step + 1;
  return true;
}

/// What carried value `index` always equals: its init, or an earlier carried value. Else NULL.
static tt_value *equal_of_carried(const tt_op *loop, int index) {
  tt_values inits = tt_scf_for_inits(loop), carried = tt_scf_for_carried(loop);
  tt_value *const *next = tt_scf_for_yield(loop)->operands;
  if (next[index] == carried.at[index] || next[index] == inits.at[index])
    return inits.at[index];
  for (int i = 0; i < index && !tt_has_one_use(next[index]); i++)
    if (inits.at[i] == inits.at[index] && next[i] == next[index])
      return carried.at[i];
  return NULL;
}

bool tt_scf_for_canonicalize(tt_rewriter *rw, tt_op *op) {
  uint64_t trips;
  if (tt_scf_for_trips(op, &trips) && trips <= 1) {
    if (!trips) {
      tt_replace_results(rw, op, tt_scf_for_inits(op));
      return true;
    }
    for (int i = 0; i < op->num_results; i++)
      tt_replace_all_uses(tt_scf_for_carried(op).at[i], tt_scf_for_inits(op).at[i]);
    return replace_with_block(rw, op, tt_scf_for_body(op), TT_VALUES(tt_scf_for_lower(op)));
  }
  bool changed = false;
  for (int i = op->num_results - 1; i >= 0; i--) {
    tt_value *equal = equal_of_carried(op, i);
    if (!equal)
      continue;
    tt_replace_all_uses(tt_scf_for_carried(op).at[i], equal);
    tt_replace_all_uses(op->results[i], equal->block == tt_scf_for_body(op) ? op->results[equal->index - 1] : equal);
    tt_scf_for_erase_carried(op, i);
    changed = true;
  }
  return changed || cut_dead_cycles(op, tt_scf_for_inits(op), tt_scf_for_carried(op), tt_scf_for_yield(op));
}

// scf.while

static bool drop_while_inits(tt_op *op) {
  tt_block *before = tt_scf_while_before(op), *after = tt_scf_while_after(op);
  bool changed = false;
  for (int i = before->num_args - 1; i >= 0; i--) {
    tt_value *init = tt_scf_while_inits(op).at[i], *next = after->last->operands[i];
    if (next->block == after)
      next = tt_scf_condition_args(before->last).at[next->index];
    if (next != init && next != before->args[i] && before->args[i]->uses)
      continue;
    tt_replace_all_uses(before->args[i], init);
    tt_erase_operand(after->last, i);
    tt_erase_operand(op, i);
    tt_erase_block_arg(before, i);
    changed = true;
  }
  return changed;
}

static bool drop_while_results(tt_op *op) {
  tt_block *after = tt_scf_while_after(op);
  tt_op *condition = tt_scf_while_before(op)->last;
  bool changed = false;
  for (int i = op->num_results - 1; i >= 0; i--) {
    tt_value *passed = tt_scf_condition_args(condition).at[i];
    if (tt_is_defined_within(passed, op) && (after->args[i]->uses || op->results[i]->uses))
      continue;
    tt_replace_all_uses(after->args[i], passed);
    tt_replace_all_uses(op->results[i], passed);
    tt_erase_operand(condition, 1 + i);
    tt_erase_block_arg(after, i);
    tt_erase_result(op, i);
    changed = true;
  }
  return changed;
}

bool tt_scf_while_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_block *before = tt_scf_while_before(op);
  if (tt_is_int(tt_scf_condition_condition(before->last), 0))
    return replace_with_block(rw, op, before, tt_scf_while_inits(op));
  return drop_while_inits(op) || drop_while_results(op) ||
         cut_dead_cycles(op, tt_scf_while_inits(op), tt_block_args(before), tt_scf_while_after(op)->last);
}

// Conditions

static bool drop_unused_results(tt_op *op) {
  int count = op->num_results;
  for (int i = count - 1; i >= 0; i--) {
    if (op->results[i]->uses)
      continue;
    for (int r = 0; r < op->num_regions; r++)
      tt_erase_operand(op->regions[r].first->last, i);
    tt_erase_result(op, i);
  }
  return op->num_results < count;
}

static bool is_made_outside(const tt_value *value, const tt_op *op) {
  return tt_constant_attr(value) || tt_defined_by(value, TT_UB_POISON) || !tt_is_defined_within(value, op);
}

/// A result that neither branch computes is a select.
static bool select_result(tt_rewriter *rw, tt_op *op, int index) {
  tt_value *result = op->results[index];
  tt_value *given[] = {tt_scf_if_then(op)->last->operands[index], tt_scf_if_else(op)->last->operands[index]};
  if (given[0] == given[1])
    return replace_if_used(result, given[0]);
  bool selectable = tt_is_number_like(result->type) || tt_is_address_like(result->type) ||
                    (tt_is_pointer_like(result->type) && !tt_is_block_pointer(result->type));
  if (!selectable || tt_is_memdesc(result->type) || !is_made_outside(given[0], op) || !is_made_outside(given[1], op))
    return false;
  for (int i = 0; i < 2; i++)
    if (tt_is_defined_within(given[i], op))
      tt_move_before(given[i]->op, op);
  tt_replace_all_uses(result, tt_arith_select(tt_rewriter_before(rw, op), tt_scf_if_condition(op), given[0], given[1]));
  return true;
}

static bool is_empty(const tt_block *block) { return block->first == block->last; }

static bool drop_empty_branch(tt_rewriter *rw, tt_op *op) {
  tt_block *then = tt_scf_if_then(op), *otherwise = tt_scf_if_else(op);
  if (op->num_results || !otherwise || (!is_empty(then) && !is_empty(otherwise)))
    return false;
  if (is_empty(otherwise)) {
    tt_erase_block(otherwise);
    return true;
  }
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_scf_if_set_condition(op, tt_arith_xori(b, tt_scf_if_condition(op), tt_constant_bool(b, true)));
  tt_erase_block(then);
  tt_insert_block(otherwise, &op->regions[0], NULL);
  return true;
}

bool tt_scf_if_canonicalize(tt_rewriter *rw, tt_op *op) {
  int64_t condition;
  if (tt_match_int(tt_scf_if_condition(op), &condition)) {
    tt_block *taken = condition ? tt_scf_if_then(op) : tt_scf_if_else(op);
    if (taken)
      return replace_with_block(rw, op, taken, TT_NO_VALUES);
    tt_erase_op(op);
    return true;
  }
  if (drop_unused_results(op))
    return true;
  bool changed = false;
  for (int i = 0; i < op->num_results; i++)
    changed |= select_result(rw, op, i);
  return changed || drop_empty_branch(rw, op);
}

bool tt_scf_index_switch_canonicalize(tt_rewriter *rw, tt_op *op) {
  int64_t index;
  if (!tt_match_int(tt_scf_index_switch_index(op), &index))
    return drop_unused_results(op);
  tt_ints cases = tt_scf_index_switch_cases(op);
  int region = cases.count;
  while (region && cases.at[region - 1] != index)
    region--;
  return replace_with_block(rw, op, op->regions[region].first, TT_NO_VALUES);
}

bool tt_scf_execute_region_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_block *body = tt_scf_execute_region_body(op);
  if (body->next || body->last->kind != TT_SCF_YIELD || tt_scf_execute_region_no_inline(op))
    return false;
  return replace_with_block(rw, op, body, TT_NO_VALUES);
}

// Nests

/// 0 or 1 if the bounds say so, else 2.
static int few_trips(tt_value *lower, tt_value *upper, tt_value *step) {
  int64_t first, end, stride;
  if (!tt_match_int(lower, &first) || !tt_match_int(upper, &end))
    return lower == upper ? 0 : 2;
  return end <= first                                                                                       ? 0
         : tt_match_int(step, &stride) && stride > 0 && (uint64_t)end - (uint64_t)first <= (uint64_t)stride ? 1
                                                                                                            : 2;
}

/// Runs the body and each reduction once.
static bool inline_parallel(tt_rewriter *rw, tt_op *op) {
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_op *reduce = tt_scf_parallel_body(op)->last;
  tt_scf_move_ops(b, tt_scf_parallel_body(op), tt_scf_parallel_lower(op));
  for (int i = 0; i < op->num_results; i++) {
    tt_block *combine = reduce->regions[i].first;
    tt_scf_move_ops(b, combine, TT_VALUES(tt_scf_parallel_inits(op).at[i], reduce->operands[i]));
    tt_replace_all_uses(op->results[i], combine->last->operands[0]);
  }
  tt_erase_op(op);
  return true;
}

/// The dimensions of a loop that is mapped to processors stay as they are.
bool tt_scf_parallel_canonicalize(tt_rewriter *rw, tt_op *op) {
  int rank = tt_scf_parallel_lower(op).count;
  for (int dim = 0; dim < rank; dim++) {
    int trips = few_trips(op->operands[dim], op->operands[rank + dim], op->operands[2 * rank + dim]);
    if (!trips) {
      tt_replace_results(rw, op, tt_scf_parallel_inits(op));
      return true;
    }
    if (trips > 1 || tt_op_attr(op, "mapping"))
      continue;
    if (rank == 1)
      return inline_parallel(rw, op);
    tt_replace_all_uses(tt_scf_parallel_body(op)->args[dim], op->operands[dim]);
    tt_erase_block_arg(tt_scf_parallel_body(op), dim);
    for (int group = 2; group >= 0; group--)
      tt_erase_operand(op, group * rank + dim);
    return true;
  }
  return false;
}

bool tt_scf_forall_canonicalize(tt_rewriter *rw, tt_op *op) {
  (void)rw;
  bool changed = false;
  for (int group = 0; group < 3; group++) {
    tt_mixed_list bounds = tt_mixed_operands(op, group);
    if (tt_fold_constants(&bounds, group == 2)) {
      tt_set_mixed_operands(op, group, &bounds);
      changed = true;
    }
  }
  return changed;
}

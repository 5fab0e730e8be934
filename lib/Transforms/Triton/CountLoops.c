// Persistent and grouped matmuls often step through their tiles with `while tile < end`. Pipelining, the tile-access
// analysis and warp roles know only scf.for, so such a loop becomes one. Its counter is taken not to overflow.

#include "tt/Analysis/AxisInfo.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

enum { MAX_CONDITIONS = 8 };

typedef struct count {
  tt_op *loop;
  tt_value *counter, *step; // the counter is an argument of the loop's first region
  tt_value *bound;
  bool inclusive;
  int conditions; // the bound's, and those that cannot fail once they have held
} count;

static bool is_invariant(const count *c, const tt_value *value) { return !tt_is_defined_within(value, c->loop); }

static bool find_step(count *c) {
  tt_block *after = tt_scf_while_after(c->loop);
  tt_values passed = tt_scf_condition_args(tt_scf_while_before(c->loop)->last);
  const tt_op *sum = tt_defined_by(after->last->operands[c->counter->index], TT_ARITH_ADDI);
  for (int i = 0; sum && i < 2; i++) {
    const tt_value *old = sum->operands[i];
    c->step = sum->operands[1 - i];
    if (!old->op && old->block == after && passed.at[old->index] == c->counter && is_invariant(c, c->step))
      return true;
  }
  return false;
}

static bool read_condition(count *c, const tt_value *condition) {
  const tt_op *op = condition->op;
  if (!is_invariant(c, condition) && tt_defined_by(condition, TT_ARITH_ANDI) && c->conditions < MAX_CONDITIONS) {
    c->conditions++;
    return read_condition(c, op->operands[0]) && read_condition(c, op->operands[1]);
  }
  if (is_invariant(c, condition))
    return true;
  if (!tt_defined_by(condition, TT_ARITH_CMPI))
    return false;
  tt_int_predicate predicate = tt_arith_cmpi_predicate(op);
  bool less = predicate == TT_CMPI_SLT || predicate == TT_CMPI_SLE;
  if (!less && predicate != TT_CMPI_SGT && predicate != TT_CMPI_SGE)
    return false;
  tt_value *small = op->operands[!less], *large = op->operands[less];
  if (large == c->counter)
    return is_invariant(c, small);
  if (small != c->counter || !is_invariant(c, large) || c->bound)
    return false;
  c->bound = large;
  c->inclusive = predicate == TT_CMPI_SLE || predicate == TT_CMPI_SGE;
  return true;
}

static bool find_count(tt_op *loop, count *c) {
  tt_block *before = tt_scf_while_before(loop);
  TT_FOR_OPS (op, before)
    if (op != before->last && !tt_is_pure(op))
      return false;
  for (int i = 0; i < before->num_args; i++) {
    *c = (count){.loop = loop, .counter = before->args[i], .conditions = 1};
    if (find_step(c) && read_condition(c, tt_scf_condition_condition(before->last)) && c->bound)
      return true;
  }
  return false;
}

/// Copies the first region for `values`, and returns its scf.condition, which the caller erases.
static tt_op *test(tt_builder *b, const count *c, tt_values values, tt_arena *arena) {
  tt_block *before = tt_scf_while_before(c->loop);
  tt_map copies = {.arena = arena};
  for (int i = 0; i < values.count; i++)
    tt_map_put(&copies, before->args[i], values.at[i]);
  tt_op *copy = NULL;
  TT_FOR_OPS (op, before)
    copy = tt_clone(b, op, &copies);
  return copy;
}

static tt_value *upper_bound(tt_builder *b, const count *c, tt_arena *arena) {
  tt_value *bound = tt_arith_addi(b, c->bound, tt_constant_int(b, c->bound->type, c->inclusive));
  if (c->conditions == 1)
    return bound;
  tt_values inits = tt_scf_while_inits(c->loop);
  tt_op *first = test(b, c, inits, arena);
  bound = tt_arith_select(b, tt_scf_condition_condition(first), bound, inits.at[c->counter->index]);
  tt_erase_op(first);
  return bound;
}

static void rewrite(const count *c, tt_arena *arena) {
  tt_builder b = tt_builder_before(c->loop);
  tt_values inits = tt_scf_while_inits(c->loop);
  tt_op *counted = tt_scf_for(&b, inits.at[c->counter->index], upper_bound(&b, c, arena), c->step, inits);

  tt_builder body = tt_builder_at_end(tt_scf_for_body(counted));
  tt_op *trip = test(&body, c, tt_scf_for_carried(counted), arena);
  tt_block *after = tt_scf_while_after(c->loop);
  tt_scf_move_ops(&body, after, tt_scf_condition_args(trip));
  tt_erase_op(trip);
  tt_scf_yield(&body, tt_operands(after->last));
  tt_replace_all_uses(tt_scf_for_carried(counted).at[c->counter->index], tt_scf_for_counter(counted));

  tt_op *last = test(&b, c, tt_results(counted), arena);
  for (int i = 0; i < c->loop->num_results; i++)
    tt_replace_all_uses(c->loop->results[i], tt_scf_condition_args(last).at[i]);
  tt_erase_op(last);
  tt_erase_op(c->loop);
}

bool tt_triton_count_loops(tt_op *function, tt_arena *arena) {
  // New values have no facts, so all loops are judged before any is rewritten.
  const tt_axis_info *axes = NULL;
  tt_op **loops = NULL;
  count c;
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind != TT_SCF_WHILE || !tt_contains_op(op, TT_TRITON_DOT) || !find_count(op, &c))
      continue;
    axes = axes ? axes : tt_analyze_axes(function, arena);
    if (tt_range_of(axes, c.step).least > 0)
      arrput(loops, op);
    else
      tt_op_remark(op, "this loop's tiles are not loaded ahead: its step may not be positive; see tl.assume");
  }
  for (int i = 0; i < arrlen(loops); i++)
    if (find_count(loops[i], &c))
      rewrite(&c, arena);
  if (loops)
    tt_apply_patterns(function, &(tt_patterns){.canonicalize = true});
  arrfree(loops);
  return true;
}

// Decides where a warp group waits for its wgmmas. Until then it may not touch their accumulators, and nothing may
// overwrite their operands.

#include "Pipeline.h"

#include "tt/IR/Rewriter.h"

static bool is_waiting_dot(const tt_op *op) {
  return op->kind == TT_TTNG_WARP_GROUP_DOT && !tt_ttng_warp_group_dot_is_async(op) && !tt_imprecise_span(op);
}

static bool outlives_iteration(const tt_value *operand, const tt_pipeline_plan *plan) {
  while (operand->op && tt_has_trait(operand->op, TT_TRAIT_VIEW))
    operand = operand->op->operands[0];
  return tt_is_memdesc(operand->type) &&
         (!tt_is_defined_within(operand, plan->loop) || (operand->op && tt_plan_replaces(plan, operand->op)));
}

static bool only_accumulates(const tt_value *value, const tt_op *loop) {
  tt_op *user = tt_only_user(value);
  return user && user->kind == TT_TTNG_WARP_GROUP_DOT && tt_parent_op(user) == loop &&
         tt_ttng_warp_group_dot_c(user) == value;
}

/// Whether an A in registers is small, and is converted only after the wait for an earlier dot of its iteration. That
/// wait also covers the dots of the iteration before, which still read those registers.
static bool is_written_after_wait(const tt_op *dot) {
  enum { MOST_REGISTERS = 32 };
  tt_value *a = tt_ttng_warp_group_dot_a(dot);
  const tt_op *writer = tt_skip_conversions(a)->op;
  if (!tt_is_tensor(a->type) || tt_registers_of(a->type) > MOST_REGISTERS || !writer || writer->block != dot->block ||
      writer->info->eval != TT_EVAL_CONVERTF)
    return false;
  for (const tt_op *op = writer; op; op = op->prev)
    for (int i = 0; tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && i < op->num_operands; i++)
      if (tt_defined_by(op->operands[i], TT_TTNG_WARP_GROUP_DOT) && op->operands[i]->op->block == dot->block)
        return true;
  return false;
}

static bool can_stay_in_flight(const tt_op *dot, const tt_pipeline_plan *plan) {
  const tt_op *loop = plan->loop;
  const tt_value *sum = tt_result(dot);
  if (tt_only_user(sum) == tt_scf_for_yield(loop))
    sum = tt_scf_for_carried(loop).at[sum->uses->index];
  return is_waiting_dot(dot) && tt_parent_op(dot) == loop && only_accumulates(sum, loop) &&
         (outlives_iteration(tt_ttng_warp_group_dot_a(dot), plan) || is_written_after_wait(dot)) &&
         outlives_iteration(tt_ttng_warp_group_dot_b(dot), plan);
}

tt_op *tt_first_dot_in_flight(const tt_pipeline_plan *plan, bool lags) {
  tt_op *first = NULL;
  TT_FOR_NESTED_OPS (op, plan->loop) {
    if (op->kind != TT_TTNG_WARP_GROUP_DOT)
      continue;
    bool stays = can_stay_in_flight(op, plan);
    if (!stays && !lags)
      return NULL;
    first = !stays ? NULL : first ? first : op;
  }
  return first;
}

/// Waits for all dots, and has the users of the tensors in `sums` read them through the wait.
static tt_op *wait_for(tt_builder *b, tt_values sums) {
  tt_op *wait = tt_ttng_warp_group_dot_wait(b, sums, 0);
  for (int i = 0; i < sums.count; i++)
    if (tt_is_tensor(sums.at[i]->type))
      TT_FOR_USES (use, sums.at[i])
        if (use->op != wait)
          tt_set_operand(use->op, use->index, wait->results[i]);
  return wait;
}

int tt_dots_left_running(const tt_op *first) {
  int count = 0;
  for (const tt_op *op = first; op; op = op->next) {
    if (op->kind != TT_TTNG_WARP_GROUP_DOT)
      continue;
    const tt_value *a = tt_ttng_warp_group_dot_a(op);
    if (tt_is_tensor(a->type) && tt_is_defined_within(a, tt_parent_op(op)))
      return 1;
    count++;
  }
  return count;
}

tt_op *tt_leave_dots_in_flight(tt_op *first) {
  tt_op *loop = tt_parent_op(first);
  tt_value **sums = NULL;
  for (tt_op *op = first; op; op = op->next) {
    if (op->kind != TT_TTNG_WARP_GROUP_DOT)
      continue;
    tt_ttng_warp_group_dot_set_is_async(op, true);
    if (tt_only_user(tt_result(op)) == tt_scf_for_yield(loop))
      arrput(sums, loop->results[tt_result(op)->uses->index]);
  }
  tt_builder inside = tt_builder_before(tt_scf_for_yield(loop)), after = tt_builder_after(loop);
  tt_ttng_warp_group_dot_wait(&inside, TT_NO_VALUES, tt_dots_left_running(first));
  tt_op *wait = wait_for(&after, tt_values_of(sums));
  arrfree(sums);
  return wait;
}

/// Ops that neither write shared memory nor meet at a barrier.
static bool is_harmless(const tt_op *op) {
  switch (op->kind) {
  case TT_SCF_IF:
    TT_FOR_NESTED_OPS (inner, op)
      if (inner->kind != TT_SCF_YIELD && (inner->num_regions || !is_harmless(inner)))
        return false;
    return true;
  case TT_TRITON_LOAD:
  case TT_TRITON_SPLAT:
  case TT_TRITON_BROADCAST:
  case TT_TRITON_EXPAND_DIMS:
  case TT_TRITON_MAKE_RANGE:
  case TT_TTG_ASYNC_COMMIT_GROUP: return true;
  default: return tt_has_trait(op, TT_TRAIT_ELEMENTWISE | TT_TRAIT_CONSTANT | TT_TRAIT_VIEW) && tt_is_pure(op);
  }
}

/// A dot in flight, with the releases of stages that came after it.
typedef struct flight {
  tt_op *dot;
  tt_op **releases;
  bool continued; // its result is a later dot's accumulator
} flight;

/// How many of the oldest dots must finish before `op`.
static int dots_needed(const tt_op *op, const flight *flights, const tt_map *passable) {
  if (!is_waiting_dot(op) && !is_harmless(op) && !tt_map_get(passable, op))
    return (int)arrlen(flights);
  int count = (int)arrlen(flights);
  for (; count; count--)
    TT_FOR_USES (use, tt_result(flights[count - 1].dot))
      if (tt_ancestor_in_block(use->op, op->block) == op &&
          !only_accumulates(use->op->operands[use->index], tt_parent_op(op)))
        return count;
  return 0;
}

/// The wait lists the operands' buffers, so that they stay reserved.
static void finish_oldest(flight **flights, int count, tt_op *before) {
  tt_value **listed = NULL;
  for (const flight *f = *flights; f < *flights + count; f++) {
    if (!f->continued)
      arrput(listed, tt_result(f->dot));
    for (int i = 0; i < f->dot->num_operands; i++)
      if (tt_is_memdesc(f->dot->operands[i]->type))
        arrput(listed, f->dot->operands[i]);
  }
  tt_builder b = tt_builder_before(before);
  tt_ttng_warp_group_dot_wait_set_pendings(wait_for(&b, tt_values_of(listed)), arrlen(*flights) - count);
  arrfree(listed);
  for (flight *f = *flights; f < *flights + count; f++) {
    for (int i = 0; i < arrlen(f->releases); i++)
      tt_move_before(f->releases[i], before);
    arrfree(f->releases);
  }
  arrdeln(*flights, 0, (size_t)count);
}

void tt_delay_dot_waits(tt_block *block, const tt_map *passable) {
  flight *flights = NULL;
  TT_FOR_OPS (op, block) {
    int needed = dots_needed(op, flights, passable);
    if (needed)
      finish_oldest(&flights, needed, op);
    if (op->kind == TT_TTNG_ARRIVE_BARRIER && arrlen(flights))
      arrput(arrlast(flights).releases, op);
    if (!is_waiting_dot(op))
      continue;
    tt_ttng_warp_group_dot_set_is_async(op, true);
    for (int i = 0; i < arrlen(flights); i++)
      flights[i].continued |= tt_result(flights[i].dot) == tt_ttng_warp_group_dot_c(op);
    arrput(flights, (flight){.dot = op});
  }
  arrfree(flights);
}

// Keeps the matrix engine busy in the consumers' loops, by leaving dots in flight.
//
// Where a loop's dots only accumulate, each iteration waits for the dots of the one before, and releases their stage.
//
// Where the first of two dots feeds the second, as in attention, Rotate.c puts the second off by an iteration.
//
// Any other dot is issued as early as registers allow, and waited for as late as can be. Where dots and other work
// alternate, warp groups also take turns.

#include "../Dots.h"
#include "../Pipeline/Pipeline.h"
#include "Overlap.h"
#include "tt/IR/Dialect/UB.h"

/// Whether the loop never fills the operand's memory itself.
static bool is_stable(tt_value *operand, tt_op *loop) {
  while (operand->op && tt_has_trait(operand->op, TT_TRAIT_VIEW))
    operand = operand->op->operands[0];
  return !tt_is_defined_within(operand, loop);
}

bool tt_has_stable_buffers(tt_op *dot, tt_op *loop) {
  tt_value *a = tt_ttng_warp_group_dot_a(dot);
  return (!tt_is_memdesc(a->type) || is_stable(a, loop)) && is_stable(tt_ttng_warp_group_dot_b(dot), loop);
}

int tt_yielded_index(tt_op *dot, tt_op *loop) {
  return tt_only_user(tt_result(dot)) == tt_scf_for_yield(loop) ? tt_result(dot)->uses->index : -1;
}

tt_op *tt_wait_for_dots(tt_builder *b, tt_values values, int pendings) {
  tt_op *wait = tt_ttng_warp_group_dot_wait(b, values, pendings);
  TT_FOR_USES (use, values.at[0])
    if (use->op != wait)
      tt_set_operand(use->op, use->index, tt_result(wait));
  return wait;
}

tt_map tt_peel_first_iteration(tt_op *loop, const tt_dot_step *omitted, tt_arena *arena) {
  tt_op *yield = tt_scf_for_yield(loop);
  tt_builder b = tt_builder_before(loop);
  tt_map map = {.arena = arena};
  tt_map_put(&map, tt_scf_for_counter(loop), tt_scf_for_lower(loop));
  for (int i = 0; i < loop->num_results; i++)
    tt_map_put(&map, tt_scf_for_carried(loop).at[i], tt_scf_for_inits(loop).at[i]);
  for (tt_op *op = yield->block->first; op != yield; op = op->next)
    if (omitted && op == omitted->first)
      op = omitted->last;
    else
      tt_clone(&b, op, &map);
  tt_scf_for_set_lower(loop, tt_arith_addi(&b, tt_scf_for_lower(loop), tt_scf_for_step(loop)));
  for (int i = 0; i < loop->num_results; i++)
    if (!omitted || !tt_is_made_in(omitted, yield->operands[i]))
      tt_set_operand(loop, TT_SCF_FOR_FIRST_INIT + i, tt_mapped(&map, yield->operands[i]));
  return map;
}

static bool only_accumulates(tt_op *dot, tt_op *loop) {
  tt_value *c = tt_ttng_warp_group_dot_c(dot);
  if (!tt_is_memdesc(tt_ttng_warp_group_dot_a(dot)->type) || !tt_has_stable_buffers(dot, loop) || !tt_has_one_use(c))
    return false;
  int index = tt_yielded_index(dot, loop);
  return index >= 0 && c == tt_scf_for_carried(loop).at[index];
}

/// Moves a release to `inside`, for the iteration before, and to `after` the loop for the last iteration.
static void release_later(tt_op *release, tt_op *loop, tt_builder *inside, tt_builder *after) {
  tt_op *view = tt_ttng_arrive_barrier_barrier(release)->op;
  tt_builder before = tt_builder_before(loop);
  tt_value *none = tt_constant_i32(&before, -1), *zero = tt_constant_i32(&before, 0);
  tt_value *previous = tt_scf_for_add_carried(loop, none);
  tt_set_operand(tt_scf_for_yield(loop), loop->num_results - 1, tt_ttg_memdesc_index_index(view));
  for (int last = 0; last < 2; last++) {
    tt_builder *b = last ? after : inside;
    tt_value *stage = last ? loop->results[loop->num_results - 1] : previous;
    tt_value *held = tt_arith_cmpi(b, TT_CMPI_NE, stage, none);
    tt_value *barrier = tt_ttg_memdesc_index(b, tt_ttg_memdesc_index_src(view), tt_arith_maxsi(b, stage, zero));
    tt_op *moved = tt_ttng_arrive_barrier(b, barrier, held);
    tt_ttng_arrive_barrier_set_cluster(moved, tt_ttng_arrive_barrier_cluster(release));
    tt_ttng_arrive_barrier_set_fence(moved, tt_ttng_arrive_barrier_fence(release));
    tt_ttng_arrive_barrier_set_threads(moved, tt_ttng_arrive_barrier_threads(release));
  }
  tt_erase_op(release);
}

/// Whether pointers to whole tiles follow a loop. They need the registers that its sums free.
static bool ends_with_pointers(const tt_op *loop) {
  for (const tt_op *later = loop->next; later; later = later->next)
    for (const tt_op *op = later; op; op = tt_next_nested_op(later, op))
      if (op->kind == TT_TRITON_ADDPTR && tt_vector_dim(tt_result(op)->type) < 0 && tt_is_tensor(tt_result(op)->type))
        return true;
  return false;
}

static bool is_zero(const tt_value *sums) {
  uint64_t bits;
  return tt_match_bits(sums, &bits) && !bits;
}

/// The branch in which a leg of a relayed program takes its sums over, or NULL.
static tt_op *choice_of(const tt_value *init) {
  return tt_defined_by(init, TT_SCF_IF) && tt_op_attr(init->op, TT_LEG_ATTR) ? init->op : NULL;
}

/// Has a first dot ignore its sums unless they were taken over. To ptxas they then stay live from program to program.
static void ignore_unless_taken(tt_op *dot) {
  tt_value *init = tt_ttng_warp_group_dot_c(dot);
  tt_op *choice = choice_of(init), *yield = choice ? tt_scf_if_else(choice)->last : NULL;
  if (!choice || !tt_has_one_use(init) || !is_zero(yield->operands[init->index]) || tt_imprecise_span(dot))
    return;
  tt_builder b = tt_builder_before(yield);
  tt_set_operand(yield, init->index, tt_ub_poison(&b, init->type));
  tt_set_attr(yield->operands[init->index]->op, TT_UNREAD_ATTR, tt_unit_attr(b.ctx));
  tt_ttng_warp_group_dot_set_use_c(dot, tt_scf_if_condition(choice));
}

static void keep_in_flight(tt_op *loop, tt_op **dots, tt_arena *arena) {
  tt_value *init = tt_scf_for_inits(loop).at[tt_yielded_index(dots[0], loop)];
  int count = (int)arrlen(dots);
  tt_op **releases = NULL;
  TT_FOR_OPS (op, tt_scf_for_body(loop))
    if (op->kind == TT_TTNG_ARRIVE_BARRIER)
      arrput(releases, op);
  tt_builder inside = tt_builder_before(tt_scf_for_yield(loop)), after = tt_builder_after(loop);
  for (int i = 0; i < count; i++) {
    tt_value *sum = loop->results[tt_yielded_index(dots[i], loop)];
    tt_ttng_warp_group_dot_set_is_async(dots[i], true);
    tt_wait_for_dots(&inside, TT_VALUES(tt_result(dots[i])), count);
    tt_wait_for_dots(&after, TT_VALUES(sum), 0);
  }
  for (int i = 0; i < arrlen(releases); i++)
    release_later(releases[i], loop, &inside, &after);
  arrfree(releases);
  tt_op_remark(dots[0], "this dot stays in flight while the next iteration starts");
  // A first dot that ignores its accumulator spares the clearing of all those registers.
  if ((!is_zero(init) && !choice_of(init)) ||
      !tt_require_iteration(tt_enclosing_op(loop, TT_TRAIT_FUNCTION), loop, arena))
    return;
  tt_map first = tt_peel_first_iteration(loop, NULL, arena);
  for (int i = 0; i < count && !ends_with_pointers(loop); i++)
    ignore_unless_taken(tt_mapped(&first, tt_result(dots[i]))->op);
}

/// Whether a wait passes on nothing but ring stages, and sums that the next iteration only adds to.
static bool only_ends_sums(const tt_op *wait, tt_op *loop) {
  for (int i = 0; i < wait->num_results; i++) {
    tt_value *result = wait->results[i];
    if (tt_is_memdesc(result->type) && is_stable(wait->operands[i], loop))
      continue;
    tt_value *carried =
        tt_only_user(result) == tt_scf_for_yield(loop) ? tt_scf_for_carried(loop).at[result->uses->index] : NULL;
    tt_op *user = carried ? tt_only_user(carried) : NULL;
    if (!user || user->kind != TT_TTNG_WARP_GROUP_DOT || tt_ttng_warp_group_dot_c(user) != carried)
      return false;
  }
  return true;
}

static bool is_made_after(const tt_value *value, const tt_op *op) {
  return value->op && value->op->block == op->block && tt_is_before(op, value->op);
}

/// Leaves an iteration's last dots in flight until the next one's first wait, which covers all older dots.
static void finish_in_next_iteration(tt_op *loop, int registers, tt_arena *arena) {
  tt_op *first = NULL, *last = NULL;
  int64_t operands = 0;
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    if (op->kind == TT_TTNG_WARP_GROUP_DOT && tt_is_defined_within(op->operands[0], loop))
      operands += tt_registers_of(op->operands[0]->type);
    last = op->kind == TT_TTNG_WARP_GROUP_DOT_WAIT ? op : last;
    first = first ? first : last;
  }
  if (first == last || !only_ends_sums(last, loop) ||
      tt_most_live(first->block->first, first, arena) + operands + TT_OVERLAP_SPARE_REGISTERS > registers)
    return;
  // Until that wait, nothing may write the registers that those dots read.
  tt_op *yield = tt_scf_for_yield(loop);
  for (tt_op *op = first; op != last; op = op->next)
    if (op->kind == TT_TTNG_WARP_GROUP_DOT && tt_is_tensor(op->operands[0]->type) &&
        !is_made_after(tt_skip_conversions(op->operands[0]), first))
      return;
  for (tt_op *op = last->next; op != yield; op = op->next)
    if (op->kind != TT_TTNG_ARRIVE_BARRIER)
      return;
  tt_ttng_warp_group_dot_wait_set_pendings(last, tt_dots_left_running(yield->block->first));
  tt_builder inside = tt_builder_after(first), after = tt_builder_after(loop);
  for (int i = 0; i < last->num_results; i++)
    if (tt_is_tensor(last->results[i]->type))
      tt_wait_for_dots(&after, TT_VALUES(loop->results[last->results[i]->uses->index]), 0);
  while (last->next != yield)
    release_later(last->next, loop, &inside, &after);
}

/// A stage that is released late holds up only the next iteration's loads, so a dot can fly past the rings' ops.
static void wait_late(tt_op *loop, int registers, const tt_tritongpu_overlap_dots_options *options, tt_arena *arena) {
  tt_block *body = tt_scf_for_body(loop);
  if (options->early)
    tt_issue_dots_early(body, registers, arena);
  tt_map passable = {.arena = arena};
  TT_FOR_OPS (op, body)
    if (op->kind == TT_TTNG_WAIT_BARRIER || op->kind == TT_TTNG_ARRIVE_BARRIER ||
        op->kind == TT_TTNG_FENCE_ASYNC_SHARED || (op->kind == TT_TTG_LOCAL_LOAD && is_stable(op->operands[0], loop)))
      tt_map_put(&passable, op, op);
  tt_delay_dot_waits(body, &passable);
  if (options->carry)
    finish_in_next_iteration(loop, registers, arena);
}

/// Returns whether the loop takes turns.
static bool overlap_loop(tt_op *loop, int registers, const tt_tritongpu_overlap_dots_options *options,
                         tt_arena *arena) {
  tt_op **dots = NULL;
  bool accumulating = true, nested = false, alternates = false;
  TT_FOR_NESTED_OPS (op, loop)
    if (op->kind == TT_TTNG_WARP_GROUP_DOT) {
      arrput(dots, op);
      nested |= tt_parent_op(op) != loop || tt_ttng_warp_group_dot_is_async(op);
      accumulating &= only_accumulates(op, loop);
    }
  if (dots && !nested) {
    tt_load_early(loop, dots[0]);
    if (accumulating) {
      keep_in_flight(loop, dots, arena);
    } else if (arrlen(dots) == 2 && options->rotate &&
               tt_rotate_loop(loop, dots[0], dots[1], registers, options->ahead, arena)) {
      alternates = true;
    } else {
      wait_late(loop, registers, options, arena);
      alternates = arrlen(dots) > 2;
    }
  }
  arrfree(dots);
  return alternates && options->turns && tt_take_turns(loop, arena);
}

bool tt_tritongpu_overlap_dots(tt_op *function, const tt_tritongpu_overlap_dots_options *options, tt_arena *arena) {
  tt_op *roles = tt_entry_of(function)->last->prev;
  if (!roles || roles->kind != TT_TTG_WARP_ROLES || !tt_occupancy_of(function))
    return true;
  int registers = tt_variant_registers(function, (int)tt_ttg_warp_roles_warps(roles).at[0]).consumer;
  bool turns = false;
  for (tt_op **op = tt_collect_ops(roles, arena); *op; op++)
    if ((*op)->block && (*op)->kind == TT_SCF_FOR)
      turns |= overlap_loop(*op, registers, options, arena);
  if (turns) {
    tt_builder b = tt_builder_at_start(roles->regions[0].first);
    tt_ttng_pass_turn_set_first(tt_ttng_pass_turn(&b), true);
  }
  tt_erase_dead_ops(roles);
  return true;
}

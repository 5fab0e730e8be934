// Keeps the matrix engine busy in the consumers' loops, by leaving dots in flight.
//
// Where a loop's dots only accumulate, each iteration waits for the dots of the one before, and releases their stage.
//
// Where the first of two dots feeds the second, as in attention, the second is put off by an iteration: it is issued
// right after the next first dot, and runs while that one's result is worked on.
//
// Any other dot is issued as early as registers allow, and waited for as late as can be. Where dots and other work
// alternate, warp groups also take turns.

#include "../Dots.h"
#include "../Pipeline/Pipeline.h"
#include "Roles.h"
#include "tt/IR/Dialect/UB.h"

enum { SPARE_REGISTERS = 32 };

typedef tt_dot_step step;

/// Whether the loop never fills the operand's memory itself.
static bool is_stable(tt_value *operand, tt_op *loop) {
  while (operand->op && tt_has_trait(operand->op, TT_TRAIT_VIEW))
    operand = operand->op->operands[0];
  return !tt_is_defined_within(operand, loop);
}

static bool has_stable_buffers(tt_op *dot, tt_op *loop) {
  tt_value *a = tt_ttng_warp_group_dot_a(dot);
  return (!tt_is_memdesc(a->type) || is_stable(a, loop)) && is_stable(tt_ttng_warp_group_dot_b(dot), loop);
}

/// The place in the yield of a dot whose result has no other use, else -1.
static int yielded_index(tt_op *dot, tt_op *loop) {
  return tt_only_user(tt_result(dot)) == tt_scf_for_yield(loop) ? tt_result(dot)->uses->index : -1;
}

/// Waits for all but `pendings` dots, and has the users of `values[0]` read it after the wait.
static tt_op *wait_for(tt_builder *b, tt_values values, int pendings) {
  tt_op *wait = tt_ttng_warp_group_dot_wait(b, values, pendings);
  TT_FOR_USES (use, values.at[0])
    if (use->op != wait)
      tt_set_operand(use->op, use->index, tt_result(wait));
  return wait;
}

/// Moves the first iteration, but for the step `omitted` if given, before the loop. Returns its values.
static tt_map peel_first_iteration(tt_op *loop, const step *omitted, tt_arena *arena) {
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
    if (!omitted || yield->operands[i] != tt_result(omitted->dot))
      tt_set_operand(loop, TT_SCF_FOR_FIRST_INIT + i, tt_mapped(&map, yield->operands[i]));
  return map;
}

static bool require_iteration(tt_op *loop, tt_arena *arena) {
  return tt_require_iteration(tt_enclosing_op(loop, TT_TRAIT_FUNCTION), loop, arena);
}

static bool only_accumulates(tt_op *dot, tt_op *loop) {
  tt_value *c = tt_ttng_warp_group_dot_c(dot);
  if (!tt_is_memdesc(tt_ttng_warp_group_dot_a(dot)->type) || !has_stable_buffers(dot, loop) || !tt_has_one_use(c))
    return false;
  int index = yielded_index(dot, loop);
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
  tt_value *init = tt_scf_for_inits(loop).at[yielded_index(dots[0], loop)];
  int count = (int)arrlen(dots);
  tt_op **releases = NULL;
  TT_FOR_OPS (op, tt_scf_for_body(loop))
    if (op->kind == TT_TTNG_ARRIVE_BARRIER)
      arrput(releases, op);
  tt_builder inside = tt_builder_before(tt_scf_for_yield(loop)), after = tt_builder_after(loop);
  for (int i = 0; i < count; i++) {
    tt_value *sum = loop->results[yielded_index(dots[i], loop)];
    tt_ttng_warp_group_dot_set_is_async(dots[i], true);
    wait_for(&inside, TT_VALUES(tt_result(dots[i])), count);
    wait_for(&after, TT_VALUES(sum), 0);
  }
  for (int i = 0; i < arrlen(releases); i++)
    release_later(releases[i], loop, &inside, &after);
  arrfree(releases);
  tt_op_remark(dots[0], "this dot stays in flight while the next iteration starts");
  // A first dot that ignores its accumulator spares the clearing of all those registers.
  if ((!is_zero(init) && !choice_of(init)) || !require_iteration(loop, arena))
    return;
  tt_map first = peel_first_iteration(loop, NULL, arena);
  for (int i = 0; i < count && !ends_with_pointers(loop); i++)
    ignore_unless_taken(tt_mapped(&first, tt_result(dots[i]))->op);
}

typedef struct rotation {
  tt_op *loop;
  step early, late;
  tt_op *rescale;  // of the late dot's accumulator, if that belongs to the late step
  int index;       // of the late dot's accumulator among the carried values
  tt_value **kept; // the values of an iteration that its late step needs
  tt_arena *arena;
} rotation;

static bool is_short(tt_op *loop) {
  tt_op *sum = tt_defined_by(tt_scf_for_upper(loop), TT_ARITH_ADDI);
  int64_t length, stride;
  return sum && sum->operands[0] == tt_scf_for_lower(loop) && tt_match_int(sum->operands[1], &length) &&
         tt_match_int(tt_scf_for_step(loop), &stride) && length / 2 <= stride;
}

/// Whether an instruction of its own writes the operand, which can then follow the wait for the dot before. A copy will
/// not do: before 13.3, ptxas removes it, and so overwrites registers that a wgmma still reads.
static bool is_freshly_converted(tt_value *a, const tt_op *loop) {
  while (tt_defined_by(a, TT_TTG_CONVERT_LAYOUT) && tt_has_one_use(a))
    a = a->op->operands[0];
  return a->op && tt_parent_op(a->op) == loop && a->op->info->eval == TT_EVAL_CONVERTF && tt_has_one_use(a);
}

static bool can_rotate(const rotation *r, int registers) {
  tt_op *loop = r->loop, *late = r->late.dot;
  if (tt_is_tensor(late->operands[0]->type) && !is_freshly_converted(late->operands[0], loop))
    return false;
  if (r->index < 0 || is_short(loop) || !has_stable_buffers(r->early.dot, loop) || !has_stable_buffers(late, loop))
    return false;
  for (tt_op *op = r->late.last->next; op; op = op->next)
    if (tt_effects(op) & ~(unsigned)TT_TRAIT_READS_GLOBAL)
      return false;
  TT_FOR_USES (use, tt_scf_for_carried(loop).at[r->index])
    if (!tt_is_before(r->early.last, tt_ancestor_in_block(use->op, late->block)))
      return false;
  int64_t needed = tt_registers_of(tt_result(r->early.dot)->type) + tt_registers_of(r->early.dot->operands[0]->type) +
                   tt_registers_of(tt_result(late)->type) + tt_registers_of(late->operands[0]->type);
  return needed + SPARE_REGISTERS <= registers;
}

/// A large accumulator is better rescaled while the next first dot runs, than between the two steps.
static void rescale_late(rotation *r) {
  tt_value *c = tt_ttng_warp_group_dot_c(r->late.dot);
  tt_op *product = tt_defined_by(c, TT_ARITH_MULF);
  if (!product || !tt_has_one_use(c) || product->block != r->late.dot->block || r->late.first == r->late.dot ||
      c->type->num_elements <= tt_result(r->early.dot)->type->num_elements)
    return;
  for (int i = 0; i < 2; i++)
    if (product->operands[i] == tt_scf_for_carried(r->loop).at[r->index] &&
        tt_defined_by(product->operands[!i], TT_TRITON_BROADCAST))
      r->rescale = product;
  if (r->rescale)
    tt_move_before(product, r->late.dot);
}

static bool is_from_before_late_step(const rotation *r, const tt_value *value) {
  return tt_is_defined_within(value, r->loop) && (!r->rescale || value->op != r->rescale);
}

static void keep(rotation *r, tt_value *value) {
  if (!is_from_before_late_step(r, value))
    return;
  if (value->op && (tt_has_trait(value->op, TT_TRAIT_VIEW) || value->op->kind == TT_TRITON_BROADCAST)) {
    for (int i = 0; i < value->op->num_operands; i++)
      keep(r, value->op->operands[i]);
    return;
  }
  for (int i = 0; i < arrlen(r->kept); i++)
    if (r->kept[i] == value)
      return;
  arrput(r->kept, value);
}

static void copy_views(tt_builder *b, const rotation *r, const tt_op *user, tt_map *map) {
  for (int i = 0; i < user->num_operands; i++) {
    tt_value *operand = user->operands[i];
    if (is_from_before_late_step(r, operand) && !tt_map_get(map, operand)) {
      copy_views(b, r, operand->op, map);
      tt_clone(b, operand->op, map);
    }
  }
}

/// Copies the late step, for the iteration whose kept values are `values`.
static step copy_late_step(tt_builder *b, const rotation *r, tt_value *const *values) {
  tt_map map = {.arena = r->arena};
  for (int i = 0; i < arrlen(r->kept); i++)
    tt_map_put(&map, r->kept[i], values[i]);
  for (tt_op *op = r->late.first; op != r->late.last->next; op = op->next)
    copy_views(b, r, op, &map);
  step copy = {0};
  for (tt_op *op = r->late.first; op != r->late.last->next; op = op->next) {
    copy.last = tt_clone(b, op, &map);
    copy.first = copy.first ? copy.first : copy.last;
    copy.dot = op == r->late.dot ? copy.last : copy.dot;
  }
  return copy;
}

/// Puts the loop under a test for a first iteration, and returns the test, whose `then` block lacks its yield.
static tt_op *guard_loop(tt_op *loop, tt_arena *arena) {
  tt_builder b = tt_builder_before(loop);
  tt_value *runs = require_iteration(loop, arena)
                       ? tt_constant_bool(&b, true)
                       : tt_arith_cmpi(&b, tt_scf_for_below(loop), tt_scf_for_lower(loop), tt_scf_for_upper(loop));
  tt_op *test = tt_scf_if(&b, tt_value_types(b.module, tt_results(loop)), runs, true);
  for (int i = 0; i < loop->num_results; i++)
    tt_replace_all_uses(loop->results[i], test->results[i]);
  b = tt_builder_at_end(tt_scf_if_else(test));
  tt_scf_yield(&b, tt_scf_for_inits(loop));
  tt_insert_op(loop, tt_scf_if_then(test), NULL);
  return test;
}

/// Runs the first iteration, without its late step, before the loop, which then carries the kept values too.
static void start_rotation(const rotation *r) {
  tt_op *loop = r->loop, *yield = tt_scf_for_yield(loop);
  tt_map map = peel_first_iteration(loop, &r->late, r->arena);
  for (int i = 0; i < arrlen(r->kept); i++) {
    tt_scf_for_add_carried(loop, tt_mapped(&map, r->kept[i]));
    tt_set_operand(yield, yield->num_operands - 1, r->kept[i]);
  }
}

static void move_releases(const step *s, tt_op *wait) {
  while (s->dot->next->kind == TT_TTNG_ARRIVE_BARRIER)
    tt_move_after(s->dot->next, wait);
}

/// Moves down to `end` the casts and conversions that make `value`, and returns what they start from.
static tt_value *sink_conversions(tt_value *value, tt_op **end) {
  for (tt_op *op; (op = value->op) && op->block == (*end)->block && tt_has_one_use(value) && op->num_operands == 1 &&
                  tt_is_pure(op) && (op->kind == TT_TTG_CONVERT_LAYOUT || op->info->eval == TT_EVAL_CONVERTF);
       value = op->operands[0]) {
    tt_move_before(op, *end);
    *end = op;
  }
  return value;
}

/// Waits for the late dot as far down as can be: before its result is read, or its operand's registers are refilled.
static void finish_late_dot(const rotation *r, const step *late, tt_value *next_a, tt_value *next_c) {
  tt_op *end = tt_scf_for_yield(r->loop);
  tt_value *sum = tt_result(late->dot), *a = tt_ttng_warp_group_dot_a(late->dot);
  if (!r->rescale && next_c->op && next_c->op == tt_only_user(sum) && tt_is_pure(next_c->op) &&
      tt_has_one_use(next_c)) {
    tt_move_before(next_c->op, end);
    end = next_c->op;
  }
  tt_value *source = tt_is_tensor(a->type) ? sink_conversions(next_a, &end) : NULL;
  TT_FOR_USES (use, sum) {
    tt_op *user = tt_ancestor_in_block(use->op, end->block);
    end = tt_is_before(user, end) ? user : end;
  }
  // Passing the next operand's source through the wait keeps the work on it above the wait.
  bool pinned = source && source->op && source->op->block == end->block && tt_is_before(source->op, end);
  tt_builder b = tt_builder_before(end);
  tt_op *wait = wait_for(&b, (tt_values){(tt_value *[]){sum, a, source}, source ? 2 + pinned : 1}, 0);
  if (pinned)
    TT_FOR_USES (use, source)
      if (tt_is_before(wait, tt_ancestor_in_block(use->op, end->block)))
        tt_set_operand(use->op, use->index, wait->results[2]);
  move_releases(late, wait);
}

static void overlap_in_body(rotation *r) {
  tt_op *loop = r->loop;
  tt_value *old_sum = tt_scf_for_carried(loop).at[r->index];
  tt_value *next_a = tt_ttng_warp_group_dot_a(r->late.dot), *next_c = tt_ttng_warp_group_dot_c(r->late.dot);
  tt_builder b = tt_builder_after(r->early.dot);
  step late = copy_late_step(&b, r, tt_scf_for_carried(loop).at + loop->num_results - arrlen(r->kept));
  // Views are made before the turn is taken, so that nothing stands between the two dots.
  while (r->early.dot->next != late.first)
    tt_move_before(r->early.dot->next, r->early.first);
  tt_set_operand(tt_scf_for_yield(loop), r->index, tt_scf_for_inits(loop).at[r->index]);
  for (tt_op *op = r->late.last, *stop = r->late.first->prev, *prev; op != stop; op = prev) {
    prev = op->prev;
    tt_erase_op(op);
  }
  tt_replace_all_uses(old_sum, tt_result(late.dot));
  tt_ttng_warp_group_dot_set_is_async(r->early.dot, true);
  tt_ttng_warp_group_dot_set_is_async(late.dot, true);

  b = tt_builder_after(late.last);
  wait_for(&b, TT_VALUES(tt_result(r->early.dot)), 1);
  finish_late_dot(r, &late, next_a, next_c);
  tt_scf_for_erase_carried(loop, r->index);
}

static void rotate(rotation *r) {
  tt_op *loop = r->loop;
  tt_op_remark(r->late.dot, "this dot overlaps the work between the next iteration's dots");
  rescale_late(r);
  for (tt_op *op = r->late.first; op != r->late.last->next; op = op->next)
    for (int i = 0; i < op->num_operands; i++)
      keep(r, op->operands[i]);
  int count = loop->num_results;
  tt_op *test = guard_loop(loop, r->arena);
  start_rotation(r);

  tt_builder b = tt_builder_at_end(tt_scf_if_then(test));
  step last = copy_late_step(&b, r, loop->results + count);
  tt_set_operand(tt_scf_yield(&b, (tt_values){loop->results, count}), r->index, tt_result(last.dot));
  overlap_in_body(r);
  arrfree(r->kept);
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
      tt_most_live(first->block->first, first, arena) + operands + SPARE_REGISTERS > registers)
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
      wait_for(&after, TT_VALUES(loop->results[last->results[i]->uses->index]), 0);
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
    tt_op *last = arrlast(dots);
    rotation r = {loop, tt_step_of(dots[0]), tt_step_of(last), NULL, yielded_index(last, loop), NULL, arena};
    if (accumulating) {
      keep_in_flight(loop, dots, arena);
    } else if (arrlen(dots) == 2 && options->rotate && can_rotate(&r, registers)) {
      rotate(&r);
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

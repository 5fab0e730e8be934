// Overlaps the two dots of a loop like attention's with the work between them. The end of each iteration, its late
// step, moves into the next one, right behind that one's early dot. There are two places to cut:
//
//   before the late dot       early(i + 1), late(i), maximum(i + 1), exp(i + 1)
//   before a slow function    early(i + 1), exp(i), late(i), maximum(i + 1)
//
// After the first cut, a warp has nothing to do while the early dot runs. After the second, each dot has work beside
// it, but the function's operand takes a second tile of registers.

#include "../Dots.h"
#include "../Layouts/Costs.h"
#include "Overlap.h"

typedef tt_dot_step step;

typedef struct rotation {
  tt_op *loop;
  step early, late;
  tt_op *slow;     // the function that belongs to the late step, if any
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

static int64_t tile_registers(const rotation *r) {
  return tt_registers_of(tt_result(r->early.dot)->type) + tt_registers_of(r->early.dot->operands[0]->type) +
         tt_registers_of(tt_result(r->late.dot)->type) + tt_registers_of(r->late.dot->operands[0]->type);
}

static bool can_rotate(const rotation *r, int registers) {
  tt_op *loop = r->loop, *late = r->late.dot;
  if (tt_is_tensor(late->operands[0]->type) && !is_freshly_converted(late->operands[0], loop))
    return false;
  int index = tt_yielded_index(late, loop);
  if (index < 0 || is_short(loop) || !tt_has_stable_buffers(r->early.dot, loop) || !tt_has_stable_buffers(late, loop))
    return false;
  for (tt_op *op = r->late.last->next; op; op = op->next)
    if (tt_effects(op) & ~(unsigned)TT_TRAIT_READS_GLOBAL)
      return false;
  TT_FOR_USES (use, tt_scf_for_carried(loop).at[index])
    if (!tt_is_before(r->early.last, tt_ancestor_in_block(use->op, late->block)))
      return false;
  return tile_registers(r) + TT_OVERLAP_SPARE_REGISTERS <= registers;
}

/// A large accumulator is better rescaled while the next first dot runs, than between the two steps.
static void rescale_late(rotation *r) {
  tt_value *c = tt_ttng_warp_group_dot_c(r->late.dot);
  tt_op *product = tt_defined_by(c, TT_ARITH_MULF);
  if (!product || !tt_has_one_use(c) || product->block != r->late.dot->block || r->late.first == r->late.dot ||
      c->type->num_elements <= tt_result(r->early.dot)->type->num_elements)
    return;
  tt_value *sums = tt_scf_for_carried(r->loop).at[tt_yielded_index(r->late.dot, r->loop)];
  for (int i = 0; i < 2; i++)
    if (product->operands[i] == sums && tt_defined_by(product->operands[!i], TT_TRITON_BROADCAST))
      tt_move_before(product, r->late.dot);
}

static bool is_tile(const rotation *r, const tt_value *value) {
  return tt_is_tensor(value->type) && value->type->num_elements >= tt_result(r->early.dot)->type->num_elements;
}

static tt_op *find_slow_function(const rotation *r) {
  for (tt_op *op = r->late.first; op != r->early.last; op = op->prev)
    if (op->num_operands == 1 && op->num_results == 1 && is_tile(r, tt_result(op)) &&
        tt_element_cost(op) >= TT_SLOW_FUNCTION_COST)
      return op;
  return NULL;
}

/// The op that makes a value in this iteration or, for a carried one, in the one before.
static tt_op *maker_of(const tt_value *value, const tt_op *yield) {
  return !value->op && value->block == yield->block && value->index ? yield->operands[value->index - 1]->op : value->op;
}

/// The set of the body's ops that need the slow function or the late dot, of their own iteration or the one before,
/// and of that dot's releases.
static tt_map find_followers(const rotation *r, tt_op *slow) {
  tt_map followers = {.arena = r->arena};
  tt_op *yield = tt_scf_for_yield(r->loop);
  tt_map_put(&followers, slow, slow);
  for (tt_op *op = r->late.dot; op != r->late.last->next; op = op->next)
    tt_map_put(&followers, op, op);
  for (bool changed = true; changed;) {
    changed = false;
    TT_FOR_NESTED_OPS (op, r->loop)
      for (int i = 0; op != yield && i < op->num_operands; i++) {
        tt_op *maker = maker_of(op->operands[i], yield), *user = tt_ancestor_in_block(op, yield->block);
        if (maker && tt_map_get(&followers, maker) && !tt_map_get(&followers, user)) {
          tt_map_put(&followers, user, user);
          changed = true;
        }
      }
  }
  return followers;
}

/// Only an op's own operands can be kept for the next iteration.
static bool captures_from_body(const tt_op *op) {
  TT_FOR_NESTED_OPS (inner, op)
    for (int i = 0; i < inner->num_operands; i++)
      if (tt_value_block(inner->operands[i]) == op->block)
        return true;
  return false;
}

/// The early dot overwrites its result, so what waits in the place of that must come from an instruction of its own.
static bool can_wait(const tt_value *tile, const tt_op *loop, const tt_map *followers) {
  const tt_op *op = tile->op;
  return op && tt_parent_op(op) == loop && tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_operands > 1 &&
         !tt_map_get(followers, op);
}

/// No tile but the slow function's operand may have to wait.
static bool can_put_off(const rotation *r, tt_op *op, const tt_op *slow, const tt_map *followers) {
  tt_op *yield = tt_scf_for_yield(r->loop);
  bool is_step = !tt_is_before(op, r->late.dot) && !tt_is_before(r->late.last, op);
  if (!is_step && (!tt_is_pure(op) || captures_from_body(op)))
    return false;
  if (op == slow)
    return can_wait(op->operands[0], r->loop, followers);
  for (int i = 0; i < op->num_operands; i++) {
    tt_value *value = op->operands[i];
    const tt_op *maker = maker_of(value, yield);
    bool waits = tt_is_defined_within(value, r->loop) && !(maker && tt_map_get(followers, maker));
    if (waits && is_tile(r, value) && !tt_defined_by(value, TT_TRITON_BROADCAST) && !tt_constant_attr(value))
      return false;
  }
  return true;
}

static bool cut_before_slow_function(rotation *r, int registers) {
  enum { FEWEST_SPARE_REGISTERS = 16 };
  tt_op *slow = find_slow_function(r), *yield = tt_scf_for_yield(r->loop);
  if (!slow || tile_registers(r) + tt_registers_of(tt_result(r->early.dot)->type) + FEWEST_SPARE_REGISTERS > registers)
    return false;
  tt_map followers = find_followers(r, slow);
  TT_FOR_OPS (op, yield->block)
    if (tt_map_get(&followers, op) && !can_put_off(r, op, slow, &followers))
      return false;
  r->slow = slow;
  r->late.first = NULL;
  for (tt_op *op = yield->block->first, *next; op != yield && op != r->late.first; op = next) {
    next = op->next;
    if (!tt_map_get(&followers, op))
      continue;
    tt_move_before(op, yield);
    r->late.first = r->late.first ? r->late.first : op;
  }
  r->late.last = yield->prev;
  return true;
}

static bool is_from_before_late_step(const rotation *r, const tt_value *value) {
  return tt_is_defined_within(value, r->loop) && !tt_is_made_in(&r->late, value);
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
static step copy_late_step(tt_builder *b, const rotation *r, tt_value *const *values, tt_map *map) {
  for (int i = 0; i < arrlen(r->kept); i++)
    tt_map_put(map, r->kept[i], values[i]);
  for (tt_op *op = r->late.first; op != r->late.last->next; op = op->next)
    copy_views(b, r, op, map);
  step copy = {0};
  for (tt_op *op = r->late.first; op != r->late.last->next; op = op->next) {
    copy.last = tt_clone(b, op, map);
    copy.first = copy.first ? copy.first : copy.last;
    copy.dot = op == r->late.dot ? copy.last : copy.dot;
  }
  return copy;
}

/// Puts the loop under a test for a first iteration, and returns the test, whose `then` block lacks its yield.
static tt_op *guard_loop(tt_op *loop, tt_arena *arena) {
  tt_builder b = tt_builder_before(loop);
  tt_value *runs = tt_require_iteration(tt_enclosing_op(loop, TT_TRAIT_FUNCTION), loop, arena)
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
  tt_map map = tt_peel_first_iteration(loop, &r->late, r->arena);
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
  if (next_c && next_c->op && next_c->op == tt_only_user(sum) && tt_is_pure(next_c->op) && tt_has_one_use(next_c)) {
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
  tt_op *wait = tt_wait_for_dots(&b, (tt_values){(tt_value *[]){sum, a, source}, source ? 2 + pinned : 1}, 0);
  if (pinned)
    TT_FOR_USES (use, source)
      if (tt_is_before(wait, tt_ancestor_in_block(use->op, end->block)))
        tt_set_operand(use->op, use->index, wait->results[2]);
  move_releases(late, wait);
}

/// Waits for the late dot at the end of the body. ptxas raises that wait to the top of its basic block, which starts
/// with the wait for the next one's stage. Left in flight into the next iteration, the dot would be serialized wherever
/// its first sums are copies.
static void finish_late_dot_last(const rotation *r, const step *late, tt_value *next_operand) {
  tt_op *yield = tt_scf_for_yield(r->loop);
  tt_builder b = tt_builder_before(yield);
  tt_op *wait = tt_wait_for_dots(&b, TT_VALUES(tt_result(late->dot), late->dot->operands[0], next_operand), 0);
  for (int i = 0; i < yield->num_operands; i++)
    if (yield->operands[i] == next_operand)
      tt_set_operand(yield, i, wait->results[2]);
  move_releases(late, wait);
}

/// Moves the late step behind the early dot. What it left to the next iteration, that now takes from the copy.
static step move_late_step(const rotation *r, int count) {
  tt_op *loop = r->loop, *yield = tt_scf_for_yield(loop);
  tt_builder b = tt_builder_after(r->early.dot);
  tt_map copies = {.arena = r->arena};
  step late = copy_late_step(&b, r, tt_scf_for_carried(loop).at + count, &copies);
  // Views are made before the turn is taken, so that they do not hold up the late dot.
  while (r->early.dot->next != late.first)
    tt_move_before(r->early.dot->next, r->early.first);
  for (int i = count; i--;)
    if (tt_is_made_in(&r->late, yield->operands[i])) {
      tt_replace_all_uses(tt_scf_for_carried(loop).at[i], tt_mapped(&copies, yield->operands[i]));
      tt_scf_for_erase_carried(loop, i);
    }
  for (tt_op *op = r->late.last, *stop = r->late.first->prev, *prev; op != stop; op = prev) {
    prev = op->prev;
    tt_erase_op(op);
  }
  return late;
}

static void overlap_in_body(const rotation *r, int count) {
  tt_value *next_c = tt_ttng_warp_group_dot_c(r->late.dot);
  tt_value *next_operand = (r->slow ? r->slow : r->late.dot)->operands[0];
  next_c = tt_is_made_in(&r->late, next_c) ? NULL : next_c;
  step late = move_late_step(r, count);
  tt_ttng_warp_group_dot_set_is_async(r->early.dot, true);
  tt_ttng_warp_group_dot_set_is_async(late.dot, true);
  tt_builder b = tt_builder_after(late.last);
  tt_wait_for_dots(&b, TT_VALUES(tt_result(r->early.dot)), 1);
  if (r->slow)
    finish_late_dot_last(r, &late, next_operand);
  else
    finish_late_dot(r, &late, next_operand, next_c);
}

/// Runs the last iteration's late step after the loop, and gives `test` its results.
static void end_rotation(const rotation *r, tt_op *test) {
  tt_builder b = tt_builder_at_end(tt_scf_if_then(test));
  tt_map copies = {.arena = r->arena};
  copy_late_step(&b, r, r->loop->results + test->num_results, &copies);
  tt_op *end = tt_scf_yield(&b, (tt_values){r->loop->results, test->num_results}), *yield = tt_scf_for_yield(r->loop);
  for (int i = 0; i < test->num_results; i++)
    if (tt_is_made_in(&r->late, yield->operands[i]))
      tt_set_operand(end, i, tt_mapped(&copies, yield->operands[i]));
}

bool tt_rotate_loop(tt_op *loop, tt_op *early, tt_op *late, int registers, bool ahead, tt_arena *arena) {
  rotation r = {loop, tt_step_of(early), tt_step_of(late), .arena = arena};
  if (!can_rotate(&r, registers))
    return false;
  tt_op_remark(late, "this dot overlaps the work between the next iteration's dots");
  if (ahead && cut_before_slow_function(&r, registers))
    tt_op_remark(r.slow, "this function runs beside the next iteration's first dot");
  else
    rescale_late(&r);
  for (tt_op *op = r.late.first; op != r.late.last->next; op = op->next)
    for (int i = 0; i < op->num_operands; i++)
      keep(&r, op->operands[i]);
  tt_op *test = guard_loop(loop, arena);
  start_rotation(&r);
  end_rotation(&r, test);
  overlap_in_body(&r, test->num_results);
  arrfree(r.kept);
  return true;
}

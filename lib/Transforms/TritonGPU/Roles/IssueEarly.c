// Moves a loop's dots and small loads up within its body, where other work then hides their latency.

#include "../Dots.h"
#include "Roles.h"
#include "tt/IR/Dialect/GPU.h"

tt_dot_step tt_step_of(tt_op *dot) {
  tt_dot_step s = {dot, dot, dot};
  while (s.first->prev &&
         (s.first->prev->kind == TT_TTNG_WAIT_BARRIER || s.first->prev->kind == TT_TTNG_FENCE_ASYNC_SHARED))
    s.first = s.first->prev;
  while (s.last->next->kind == TT_TTNG_ARRIVE_BARRIER)
    s.last = s.last->next;
  return s;
}

/// Whether `op` follows from what is known before `limit` in a few steps that are pure or only read. With `move`, they
/// are put there.
static bool lift(tt_op *op, tt_op *limit, int depth, bool move) {
  if (!op || op->block != limit->block || tt_is_before(op, limit))
    return true;
  if (!depth || op->num_regions || tt_effects(op) & ~(unsigned)TT_TRAIT_READS_GLOBAL)
    return false;
  for (int i = 0; i < op->num_operands; i++)
    if (!lift(op->operands[i]->op, limit, depth - 1, move))
      return false;
  if (move)
    tt_move_before(op, limit);
  return true;
}

void tt_load_early(tt_op *loop, tt_op *dot) {
  enum { MAX_DEPTH = 8, MAX_REGISTERS = 4 };
  TT_FOR_NESTED_OPS (op, loop)
    if (tt_has_trait(op, TT_TRAIT_WRITES_GLOBAL) || op->kind == TT_GPU_BARRIER || op->kind == TT_TRITON_ASSERT ||
        op->kind == TT_TRITON_ELEMENTWISE_INLINE_ASM || (op->kind == TT_TRITON_LOAD && tt_triton_load_is_volatile(op)))
      return;
  tt_op *limit = tt_step_of(dot).first;
  TT_FOR_OPS_SAFE (op, dot->block)
    if (op->kind == TT_TRITON_LOAD && tt_registers_of(tt_result(op)->type) <= MAX_REGISTERS &&
        lift(op, limit, MAX_DEPTH, false))
      lift(op, limit, MAX_DEPTH, true);
}

/// Only floats are counted. Indices and masks are mostly computed as they are needed.
static int held_registers(const tt_value *value) {
  bool repeats = value->op && (tt_has_trait(value->op, TT_TRAIT_CONSTANT) || value->op->kind == TT_TRITON_SPLAT ||
                               value->op->kind == TT_TRITON_BROADCAST);
  return repeats || !tt_is_float_like(value->type) ? 0 : (int)tt_registers_of(value->type);
}

int tt_most_live(const tt_op *first, const tt_op *end, tt_arena *arena) {
  tt_map seen = {.arena = arena};
  int live = 0, most = 0;
  bool within = false;
  TT_FOR_OPS (op, first->block)
    for (int i = 0; i < op->num_operands; i++)
      if (tt_value_block(op->operands[i]) != first->block && !tt_map_get(&seen, op->operands[i])) {
        live += held_registers(op->operands[i]);
        tt_map_put(&seen, op->operands[i], op);
      }
  for (tt_op *op = first->block->last; op != first->prev; op = op->prev) {
    for (int i = 0; i < op->num_results; i++)
      live -= tt_map_get(&seen, op->results[i]) ? held_registers(op->results[i]) : 0;
    for (int i = 0; i < op->num_operands; i++) {
      live += tt_map_get(&seen, op->operands[i]) ? 0 : held_registers(op->operands[i]);
      tt_map_put(&seen, op->operands[i], op);
    }
    within |= op == end;
    most = within ? TT_MAX(most, live) : most;
  }
  return most;
}

static bool keeps_shared_memory(const tt_op *op) {
  return tt_is_pure(op) || op->kind == TT_TRITON_LOAD || op->kind == TT_TTG_LOCAL_LOAD ||
         op->kind == TT_TTNG_WARP_GROUP_DOT || op->kind == TT_TTNG_ARRIVE_BARRIER;
}

static bool is_ring_wait(const tt_op *op) {
  return op->kind == TT_TTNG_WAIT_BARRIER || op->kind == TT_TTNG_FENCE_ASYNC_SHARED;
}

/// Puts a dot, whose operands are already at hand, right behind an earlier one. The waits for stages between
/// them go first, since one of them may be for those operands.
static bool issue_behind(tt_op *dot, tt_op *earlier, int registers, tt_arena *arena) {
  enum { MAX_DEPTH = 12, SPARE_REGISTERS = 24 };
  tt_builder b = tt_builder_after(tt_step_of(earlier).last);
  tt_op *limit = tt_constant_bool(&b, true)->op; // marks the place
  tt_value *a = tt_ttng_warp_group_dot_a(dot);
  bool fresh = tt_constant_attr(tt_ttng_warp_group_dot_c(dot));
  if (!fresh || (tt_is_tensor(a->type) && tt_value_block(a) == dot->block) ||
      tt_most_live(limit, dot, arena) + tt_registers_of(tt_result(dot)->type) + SPARE_REGISTERS > registers)
    return false;
  for (int move = 0; move < 2; move++)
    for (tt_op *op = limit, *next, *end = dot->next; op != end; op = next) {
      next = op->next;
      bool moves = op == dot || is_ring_wait(op);
      for (int i = 0; moves && i < op->num_operands; i++)
        if (!lift(op->operands[i]->op, limit, MAX_DEPTH, move))
          return false;
      if (!moves && !keeps_shared_memory(op))
        return false;
      if (moves && move)
        tt_move_before(op, limit);
    }
  return true;
}

void tt_issue_dots_early(tt_block *body, int registers, tt_arena *arena) {
  tt_op *earlier = NULL;
  TT_FOR_OPS_SAFE (op, body)
    if (op->kind == TT_TTNG_WARP_GROUP_DOT && (!earlier || issue_behind(op, earlier, registers, arena)))
      earlier = op;
}

// Dots become linalg.matmul, in place where the sums are not needed afterwards.
//
// A GPU's loop over K takes thin slices, and a register tile would load and store its sums for each. So where a loop
// only accumulates, its operands are collected side by side in panels, and one product covers many iterations. That
// asks nothing of how the operands are made: they may be masked, gathered or dequantized. Plain loads of a whole
// tile do better still, in Contractions.c.

#include "Kernel.h"

enum { PANEL_DEPTH = 256 };

typedef struct panels {
  tt_value *whole[2], *slots[2]; // the latter are this iteration's
  tt_mixed filled;               // along K, with this iteration
  tt_value *is_due;              // whether they are full, or the loop ends
} panels;

/// Whether a dot may build its result in the buffer of `value`, which may be NULL.
static bool may_take_over(kernel *k, const tt_op *dot, const tt_value *value) {
  tt_value *buffer = value ? tile_of(k, value)->buffer : NULL, *owner = buffer ? tt_map_get(&k->owners, buffer) : NULL;
  if (!owner || tile_of(k, value)->home || tt_value_block(owner) != dot->block || tt_value_block(value) != dot->block)
    return false;
  const tt_op *last = tile_of(k, owner)->last;
  return (!last || !tt_is_before(dot, last)) && !tt_reads_buffer(k, dot->operands[0], buffer, true) &&
         !tt_reads_buffer(k, dot->operands[1], buffer, true) && !tt_reads_buffer(k, dot->operands[2], buffer, false);
}

/// The argument that a value becomes in the loop's next iteration, else NULL.
static tt_value *carried_as(const tt_value *value) {
  TT_FOR_USES (use, value)
    if (use->op->kind == TT_SCF_YIELD && tt_parent_op(use->op)->kind == TT_SCF_FOR)
      return tt_scf_for_carried(tt_parent_op(use->op)).at[use->index];
  return NULL;
}

static tt_value *with_unit_dims(kernel *k, tt_builder *b, const tt_value *value) {
  tt_value *buffer = tile_of(k, value)->buffer;
  return tt_view_buffer(b, buffer, tt_with_shape(buffer->type, value->type->rank, value->type->shape));
}

/// The part of a panel from `first` on along the dimension that the product sums over.
static tt_value *slice_of(tt_builder *b, tt_value *panel, int operand, tt_mixed first, tt_mixed size) {
  tt_slice slice = tt_whole_slice(b, panel);
  slice.offsets.at[!operand] = first;
  slice.sizes.at[!operand] = size;
  return tt_extract_slice(b, panel, &slice);
}

tt_op *tt_accumulating_dot(const tt_value *carried) {
  tt_op *dot = tt_only_user(carried);
  if (!dot || dot->kind != TT_TRITON_DOT)
    return NULL;
  const tt_value *result = tt_result(dot);
  bool accumulates = dot->block == carried->block && tt_triton_dot_c(dot) == carried && tt_has_one_use(result) &&
                     carried_as(result) == carried && result->type->rank == 2 && result->type->shape[0] > 1 &&
                     result->type->shape[1] > 1 && dot->operands[0]->type->shape[1] > 1;
  return accumulates ? dot : NULL;
}

/// How many iterations' operands the panels hold.
static int64_t count_slots(const tt_op *loop, const tt_op *dot) {
  uint64_t trips;
  int64_t slots = PANEL_DEPTH / dot->operands[0]->type->shape[1];
  return tt_scf_for_trips(loop, &trips) && trips < (uint64_t)slots ? (int64_t)trips : slots;
}

static void plan_panels(kernel *k, tt_op *loop, tt_op *dot, int64_t slots) {
  tt_builder b = tt_builder_at_start(dot->block);
  int64_t depth = dot->operands[0]->type->shape[1];
  tt_value *counter = tt_scf_for_counter(loop), *step = tt_scf_for_step(loop);
  tt_value *trip = tt_arith_divui(&b, tt_arith_subi(&b, counter, tt_scf_for_lower(loop)), step);
  trip = trip->type == tt_index_type(b.ctx) ? trip : tt_arith_index_castui(&b, tt_index_type(b.ctx), trip);
  tt_value *slot = tt_arith_remui(&b, trip, tt_constant_index(&b, slots));
  tt_mixed first = tt_mixed_mul(&b, tt_dynamic(slot), tt_static(depth));
  panels *p = tile_of(k, tt_result(dot))->panels = TT_NEW(k->arena, panels);
  p->filled = tt_mixed_min(&b, tt_mixed_add(&b, first, tt_static(depth)), tt_static(slots * depth));
  tt_value *is_last = tt_arith_cmpi(&b, TT_CMPI_ULE, tt_arith_subi(&b, tt_scf_for_upper(loop), counter), step);
  p->is_due = tt_arith_ori(&b, is_last, tt_arith_cmpi(&b, TT_CMPI_EQ, slot, tt_constant_index(&b, slots - 1)));
  for (int i = 0; i < 2; i++) {
    tt_value *operand = dot->operands[i];
    int64_t shape[2] = {operand->type->shape[0], operand->type->shape[1]};
    shape[!i] *= slots;
    p->whole[i] = tt_new_buffer(k, tt_with_shape(operand->type, 2, shape));
    p->slots[i] = slice_of(&b, p->whole[i], i, first, tt_static(depth));
    if (tt_has_one_use(operand) && operand->op && operand->op->block == dot->block &&
        (tt_is_elemental(k, operand->op) || operand->op->kind == TT_TRITON_TRANS))
      tile_of(k, operand)->home = p->slots[i];
  }
}

void tt_plan_panels(kernel *k, tt_op *loop) {
  for (int i = 0; i < loop->num_results; i++) {
    tt_op *dot = tt_accumulating_dot(tt_scf_for_carried(loop).at[i]);
    if (dot && count_slots(loop, dot) > 1)
      plan_panels(k, loop, dot, count_slots(loop, dot));
  }
}

static void multiply_panels(kernel *k, tt_op *op, const panels *p) {
  for (int i = 0; i < 2; i++)
    tt_write_tile(k, op, op->operands[i], p->slots[i]);
  tt_value *sums = tt_hold(k, tt_result(op), tile_of(k, tt_triton_dot_c(op))->buffer), *filled[2];
  tt_builder b = tt_builder_before(op);
  b = tt_builder_at_end(tt_scf_if_then(tt_scf_if(&b, TT_NO_TYPES, p->is_due, false)));
  for (int i = 0; i < 2; i++)
    filled[i] = slice_of(&b, p->whole[i], i, tt_static(0), p->filled);
  tt_linalg_named(&b, TT_LINALG_MATMUL, (tt_values){filled, 2}, TT_VALUES(sums), NULL);
  tt_scf_yield(&b, TT_NO_VALUES);
}

void tt_convert_dot(kernel *k, tt_op *op) {
  if (tile_of(k, tt_result(op))->panels) {
    multiply_panels(k, op, tile_of(k, tt_result(op))->panels);
    return;
  }
  tt_value *result = tt_result(op), *start = tt_triton_dot_c(op), *carried = carried_as(result);
  tt_value *heir = may_take_over(k, op, carried) ? carried : may_take_over(k, op, start) ? start : NULL;
  tt_write_tile(k, op, start, heir ? tt_hold(k, result, tile_of(k, heir)->buffer) : tt_give_buffer(k, result));
  tt_builder b = tt_builder_before(op);
  tt_value *operands[3];
  for (int i = 0; i < 3; i++)
    operands[i] = with_unit_dims(k, &b, i < 2 ? op->operands[i] : result);
  tt_linalg_named(&b, result->type->rank == 2 ? TT_LINALG_MATMUL : TT_LINALG_BATCH_MATMUL, (tt_values){operands, 2},
                  (tt_values){operands + 2, 1}, NULL);
}

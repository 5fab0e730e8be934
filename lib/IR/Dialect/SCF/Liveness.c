// Marks backward from the effects. The values of scf.for, scf.while and scf.if are followed one by one, and any other
// op is live as a whole.

#include "Liveness.h"

typedef struct liveness {
  tt_op *root;
  tt_map live; // values and ops
  tt_value **pending;
} liveness;

static void mark_value(liveness *l, tt_value *value) {
  if (tt_map_get(&l->live, value))
    return;
  tt_map_put(&l->live, value, value);
  arrput(l->pending, value);
}

static void mark_operands(liveness *l, const tt_op *op, int count) {
  for (int i = 0; i < count; i++)
    mark_value(l, op->operands[i]);
}

static void mark_op(liveness *l, tt_op *op) {
  if (tt_map_get(&l->live, op))
    return;
  tt_map_put(&l->live, op, op);
  switch (op->kind) {
  case TT_SCF_FOR: mark_operands(l, op, TT_SCF_FOR_FIRST_INIT); break;
  case TT_SCF_WHILE: mark_value(l, tt_scf_condition_condition(tt_scf_while_before(op)->last)); break;
  case TT_SCF_IF: mark_value(l, tt_scf_if_condition(op)); break;
  default:
    mark_operands(l, op, op->num_operands);
    TT_FOR_NESTED_OPS (inner, op)
      mark_operands(l, inner, inner->num_operands);
  }
  if (op != l->root)
    mark_op(l, tt_parent_op(op));
}

static void mark_sources(liveness *l, tt_value *value) {
  tt_op *op = value->op ? value->op : value->block->region->op;
  if (!tt_is_within(op, l->root))
    return;
  mark_op(l, op);
  int index = value->index - (op->kind == TT_SCF_FOR && !value->op);
  if (op->kind == TT_SCF_FOR && index >= 0) {
    mark_value(l, tt_scf_for_carried(op).at[index]);
    mark_value(l, tt_scf_for_inits(op).at[index]);
    mark_value(l, tt_scf_for_yield(op)->operands[index]);
  } else if (op->kind == TT_SCF_IF) {
    mark_value(l, tt_scf_if_then(op)->last->operands[index]);
    mark_value(l, tt_scf_if_else(op)->last->operands[index]);
  } else if (op->kind == TT_SCF_WHILE && value->block == tt_scf_while_before(op)) {
    mark_value(l, tt_scf_while_inits(op).at[index]);
    mark_value(l, tt_scf_while_after(op)->last->operands[index]);
  } else if (op->kind == TT_SCF_WHILE) {
    mark_value(l, tt_scf_condition_args(tt_scf_while_before(op)->last).at[index]);
  }
}

tt_map tt_scf_live_values(tt_op *loop, tt_arena *arena) {
  liveness l = {.root = loop, .live = {.arena = arena}};
  mark_op(&l, loop);
  for (int i = 0; i < loop->num_results; i++)
    if (loop->results[i]->uses)
      mark_value(&l, loop->results[i]);
  TT_FOR_NESTED_OPS (op, loop)
    if (tt_effects(op) & (TT_EFFECT_WRITES | TT_TRAIT_ORDERED))
      mark_op(&l, op);
  while (arrlen(l.pending))
    mark_sources(&l, arrpop(l.pending));
  arrfree(l.pending);
  return l.live;
}

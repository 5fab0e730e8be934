// The edges along which the ops of scf and cf pass values.

#include "tt/Analysis/ControlFlow.h"

#include "tt/IR/Dialect/CF.h"
#include "tt/IR/Dialect/SCF.h"

static tt_flow into_loop(const tt_op *loop, int index) {
  if (loop->kind == TT_SCF_FOR)
    return (tt_flow){2, {tt_scf_for_carried(loop).at[index], loop->results[index]}};
  return (tt_flow){1, {loop->regions[0].first->args[index]}};
}

/// The operands from `first` on are the arguments of each successor in turn.
static tt_flow into_successor(const tt_op *op, int first, int operand) {
  for (int i = 0, index = operand - first; index >= 0 && i < op->num_successors; i++) {
    if (index < op->successors[i]->num_args)
      return (tt_flow){1, {op->successors[i]->args[index]}};
    index -= op->successors[i]->num_args;
  }
  return (tt_flow){0};
}

tt_flow tt_flow_of(const tt_op *op, int operand) {
  const tt_op *parent = tt_parent_op(op);
  switch (op->kind) {
  case TT_SCF_FOR:
    return operand < TT_SCF_FOR_FIRST_INIT ? (tt_flow){0} : into_loop(op, operand - TT_SCF_FOR_FIRST_INIT);
  case TT_SCF_WHILE: return into_loop(op, operand);
  case TT_SCF_YIELD:
    if (parent->kind == TT_SCF_FOR || parent->kind == TT_SCF_WHILE)
      return into_loop(parent, operand);
    return parent->kind == TT_UNKNOWN_OP ? (tt_flow){0} : (tt_flow){1, {parent->results[operand]}};
  case TT_SCF_CONDITION:
    if (!operand)
      return (tt_flow){0};
    return (tt_flow){2, {parent->regions[1].first->args[operand - 1], parent->results[operand - 1]}};
  case TT_CF_BR: return into_successor(op, 0, operand);
  case TT_CF_COND_BR:
  case TT_CF_SWITCH: return into_successor(op, 1, operand);
  default: return (tt_flow){0};
  }
}

static int number_from(tt_op_places *places, tt_op *op, int place) {
  TT_AT(places->first, op->id) = place;
  for (int i = 0; i < op->num_regions; i++)
    TT_FOR_BLOCKS (block, &op->regions[i])
      TT_FOR_OPS (inner, block)
        place = number_from(places, inner, place + 1);
  return TT_AT(places->last, op->id) = place;
}

tt_op_places tt_number_ops(tt_op *function, tt_arena *arena) {
  tt_op_places places = {tt_new_table(arena, function->module->num_ops),
                         tt_new_table(arena, function->module->num_ops)};
  number_from(&places, function, 0);
  return places;
}

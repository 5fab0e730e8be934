// Each scalar stands right after the op whose first element it is, so that it serves all of that op's users.

#include "FirstElements.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"

static tt_value *carry_first(tt_op *loop, int index, bool after_loop, tt_map *firsts) {
  tt_value *carried = tt_scf_for_carried(loop).at[index];
  tt_value *first = tt_scf_for_add_carried(loop, tt_first_element(tt_scf_for_inits(loop).at[index], firsts));
  int added = loop->num_results - 1;
  tt_map_put(firsts, carried, first);
  tt_map_put(firsts, loop->results[index], loop->results[added]);
  tt_set_operand(tt_scf_for_yield(loop), added, tt_first_element(tt_scf_for_yield(loop)->operands[index], firsts));
  return after_loop ? loop->results[added] : first;
}

static tt_value *compute_first(tt_value *value, tt_map *firsts) {
  tt_op *op = value->op ? value->op : value->block->region->op;
  if (op->kind == TT_SCF_FOR)
    return carry_first(op, value->index - !value->op, value->op != NULL, firsts);
  tt_builder b = tt_builder_after_value(value);
  if (!value->op || op->kind == TT_TRITON_INT_TO_PTR || op->kind == TT_TRITON_LOAD)
    return tt_constant_i64(&b, 0);
  tt_type *element = tt_element_type(value->type);
  int64_t number;
  if (tt_match_int(value, &number))
    return tt_constant_int(&b, element, number);
  if (op->kind == TT_TRITON_MAKE_RANGE)
    return tt_constant_i32(&b, tt_triton_make_range_start(op));
  tt_value *operands[3];
  for (int i = 0; i < op->num_operands; i++)
    operands[i] = tt_first_element(op->operands[i], firsts);
  b = tt_builder_after(op);
  if (op->kind == TT_TRITON_ADDPTR)
    return tt_arith_addi(&b, operands[0], tt_cast_int(&b, operands[1], operands[0]->type));
  if (op->info->eval == TT_EVAL_NONE && op->kind != TT_ARITH_SELECT)
    return operands[0];
  tt_op *copy = tt_build_like(&b, op, (tt_values){operands, op->num_operands}, TT_TYPES(element));
  copy->attrs = NULL;
  return tt_result(copy);
}

tt_value *tt_first_element(tt_value *value, tt_map *firsts) {
  if (tt_is_scalar_integer(value->type))
    return value;
  if (!tt_map_get(firsts, value))
    tt_map_put(firsts, value, compute_first(value, firsts));
  return tt_map_get(firsts, value);
}

// Loops and conditions, with their blocks.

#include "tt/IR/Dialect/SCF.h"

tt_op *tt_scf_for(tt_builder *b, tt_value *lower, tt_value *upper, tt_value *step, tt_values inits) {
  tt_op *loop = tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SCF_FOR),
                                           .groups = {{&lower, 1}, {&upper, 1}, {&step, 1}, inits},
                                           .results = tt_value_types(b->module, inits),
                                           .num_regions = 1});
  tt_block *body = tt_add_block(&loop->regions[0], TT_TYPES(lower->type));
  for (int i = 0; i < inits.count; i++)
    tt_add_block_arg(body, inits.at[i]->type);
  return loop;
}

tt_op *tt_scf_if(tt_builder *b, tt_types results, tt_value *condition, bool with_else) {
  tt_op *op = tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SCF_IF),
                                         .groups = {{&condition, 1}},
                                         .results = results,
                                         .num_regions = 2});
  tt_add_block(&op->regions[0], TT_NO_TYPES);
  if (with_else)
    tt_add_block(&op->regions[1], TT_NO_TYPES);
  return op;
}

static tt_block *add_counted_body(tt_op *loop, int num_counters) {
  tt_block *body = tt_add_block(&loop->regions[0], TT_NO_TYPES);
  for (int i = 0; i < num_counters; i++)
    tt_add_block_arg(body, tt_index_type(tt_op_context(loop)));
  return body;
}

tt_op *tt_scf_parallel(tt_builder *b, tt_values lower, tt_values upper, tt_values step, tt_values inits) {
  tt_op *loop = tt_build(b, &(tt_op_state){.info = tt_op_info_of(b->ctx, TT_SCF_PARALLEL),
                                           .groups = {lower, upper, step, inits},
                                           .results = tt_value_types(b->module, inits),
                                           .num_regions = 1});
  add_counted_body(loop, lower.count);
  return loop;
}

tt_op *tt_scf_forall(tt_builder *b, tt_mixed_list lower, tt_mixed_list upper, tt_mixed_list step, tt_values outputs) {
  tt_op_state state = {.info = tt_op_info_of(b->ctx, TT_SCF_FORALL),
                       .groups = {[3] = outputs},
                       .results = tt_value_types(b->module, outputs),
                       .num_regions = 1};
  tt_state_set_mixed(b->module, &state, 0, &lower);
  tt_state_set_mixed(b->module, &state, 1, &upper);
  tt_state_set_mixed(b->module, &state, 2, &step);
  tt_op *loop = tt_build(b, &state);
  tt_builder inside = tt_builder_at_end(add_counted_body(loop, lower.count));
  for (int i = 0; i < outputs.count; i++)
    tt_add_block_arg(inside.block, outputs.at[i]->type);
  tt_add_block(&tt_scf_forall_in_parallel(&inside)->regions[0], TT_NO_TYPES);
  return loop;
}

tt_value *tt_scf_for_add_carried(tt_op *loop, tt_value *init) {
  tt_value *arg = tt_add_block_arg(tt_scf_for_body(loop), init->type);
  tt_add_operand(loop, init);
  tt_add_operand(tt_scf_for_yield(loop), arg);
  tt_add_result(loop, init->type);
  return arg;
}

void tt_scf_for_erase_carried(tt_op *loop, int index) {
  tt_erase_operand(tt_scf_for_yield(loop), index);
  tt_erase_operand(loop, TT_SCF_FOR_FIRST_INIT + index);
  tt_erase_block_arg(tt_scf_for_body(loop), 1 + index);
  tt_erase_result(loop, index);
}

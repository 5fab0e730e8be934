// Branches and loops keep their form; only the types of their values change. Conditions are scalars, which all threads
// compute alike, so a block's threads stay together.

#include "Lowering.h"

bool tt_lower_unchanged(tt_lowering *l, tt_op *op) {
  tt_op_state state = tt_state_of(op);
  for (int i = 0; i < op->info->num_operand_groups; i++)
    state.groups[i] = tt_lowered_values(l, state.groups[i]);
  state.results = tt_lowered_types(l, tt_results(op));
  tt_block **successors = TT_NEW_ARRAY(l->arena, tt_block *, op->num_successors);
  for (int i = 0; i < op->num_successors; i++)
    successors[i] = tt_map_get(l->blocks, op->successors[i]);
  state.successors = successors;

  tt_op *built = tt_build(l->b, &state);
  for (int i = 0; i < op->num_regions; i++)
    if (!tt_lower_region(l, &op->regions[i], &built->regions[i]))
      return false;
  return tt_set_lowered_values(l, tt_results(op), tt_results(built));
}

static bool lower_return(tt_lowering *l, tt_op *op) {
  (void)op;
  tt_gpu_return(l->b, TT_NO_VALUES);
  return true;
}

/// The region of a reduction or scan is lowered into an scf.execute_region if it has several blocks.
static bool lower_combine_return(tt_lowering *l, tt_op *op) {
  tt_scf_yield(l->b, tt_lowered_values(l, tt_operands(op)));
  return true;
}

static bool lower_call(tt_lowering *l, tt_op *op) {
  (void)l;
  return tt_op_error(op,
                     "the call of @%s was not inlined: a kernel can call only functions that have a body and are "
                     "not recursive",
                     tt_triton_call_callee(op));
}

static bool lower_barrier(tt_lowering *l, tt_op *op) {
  (void)op;
  tt_emit_barrier(l);
  return true;
}

static bool lower_program_id(tt_lowering *l, tt_op *op) {
  tt_value *id = tt_gpu_block_id(l->b, (tt_gpu_dimension)tt_triton_get_program_id_axis(op));
  return tt_set_lowered(l, tt_result(op), tt_cast_int(l->b, id, tt_i32(l->b->ctx)));
}

static bool lower_num_programs(tt_lowering *l, tt_op *op) {
  tt_value *size = tt_gpu_grid_dim(l->b, (tt_gpu_dimension)tt_triton_get_num_programs_axis(op));
  return tt_set_lowered(l, tt_result(op), tt_cast_int(l->b, size, tt_i32(l->b->ctx)));
}

const tt_lowering_rule tt_control_flow_rules[] = {
    {TT_SCF_FOR, tt_lower_unchanged},
    {TT_SCF_IF, tt_lower_unchanged},
    {TT_SCF_WHILE, tt_lower_unchanged},
    {TT_SCF_EXECUTE_REGION, tt_lower_unchanged},
    {TT_SCF_INDEX_SWITCH, tt_lower_unchanged},
    {TT_SCF_CONDITION, tt_lower_unchanged},
    {TT_SCF_YIELD, tt_lower_unchanged},
    {TT_CF_BR, tt_lower_unchanged},
    {TT_CF_COND_BR, tt_lower_unchanged},
    {TT_CF_SWITCH, tt_lower_unchanged},
    {TT_LLVM_INTR_ASSUME, tt_lower_unchanged},
    {TT_TRITON_RETURN, lower_return},
    {TT_TRITON_REDUCE_RETURN, lower_combine_return},
    {TT_TRITON_SCAN_RETURN, lower_combine_return},
    {TT_TRITON_CALL, lower_call},
    {TT_GPU_BARRIER, lower_barrier},
    {TT_TRITON_GET_PROGRAM_ID, lower_program_id},
    {TT_TRITON_GET_NUM_PROGRAMS, lower_num_programs},
    {0},
};

// Rewrites on tensors that come before the walk: they leave fewer kinds of ops, and let more writes be in place.

#include "Bufferize.h"
#include "tt/Transforms/Common/Passes.h"

/// A branch between blocks in a function that has tensors, if there is one.
static tt_op *find_branch(tt_op *function) {
  TT_FOR_NESTED_OPS (op, function)
    if (op->block->region->first != op->block->region->last && tt_touches_tensors(op))
      return op->block->region->first->last;
  return NULL;
}

static bool has_branches(tt_op *function) {
  TT_FOR_NESTED_OPS (op, function)
    if (op->block->next)
      return true;
  return false;
}

/// A tensor that a loop only passes on is not its to write.
static void drop_unchanged(tt_op *loop) {
  for (int i = loop->num_results - 1; i >= 0; i--) {
    tt_value *arg = tt_scf_for_carried(loop).at[i], *init = tt_scf_for_inits(loop).at[i];
    if (!tt_holds_tensor(arg) || tt_scf_for_yield(loop)->operands[i] != arg)
      continue;
    tt_replace_all_uses(arg, init);
    tt_replace_all_uses(loop->results[i], init);
    tt_scf_for_erase_carried(loop, i);
  }
}

static bool is_insertion(const tt_op *op) {
  return op->kind == TT_TENSOR_INSERT_SLICE || op->kind == TT_TENSOR_PARALLEL_INSERT_SLICE;
}

/// Makes a tensor that starts empty and ends in a slice start as that slice.
static void eliminate_empty(bufferizer *z, tt_op *insert) {
  origin from = tt_tensor_of(z, insert->operands[0])->origin;
  const tt_op *end = insert->num_results ? insert : tt_parent_op(insert);
  if (!tt_defined_by(from.value, TT_TENSOR_EMPTY) || !from.user || from.user->block != end->block ||
      from.user->operands[from.operand] != from.value)
    return;
  for (int i = 1; i < insert->num_operands; i++) {
    const tt_op *definition = insert->operands[i]->op;
    if (definition && definition->block == end->block &&
        tt_facts_of(z, definition)->begin >= tt_facts_of(z, from.user)->begin)
      return;
  }
  tt_builder b = tt_builder_before(from.user);
  tt_slice slice = tt_slice_of(insert);
  tt_value *part = tt_extract_slice(&b, tt_sliced_value(insert), &slice);
  tt_set_operand(from.user, from.operand, tt_cast_shaped(&b, part, from.value->type));
}

/// A slice that is taken, changed and put back needs at most one copy: of the whole, before the slice is taken. A cast
/// marks the place.
static void mark_round_trip(bufferizer *z, tt_op *insert) {
  tt_value *whole = tt_sliced_value(insert);
  tt_op *extract = tt_defined_by(tt_tensor_of(z, insert->operands[0])->origin.value, TT_TENSOR_EXTRACT_SLICE);
  if (!extract || extract->block != insert->block || tt_sliced_value(extract) != whole)
    return;
  tt_slice taken = tt_slice_of(extract), put = tt_slice_of(insert);
  if (!tt_same_slice(&taken, &put) || tt_result(extract) == insert->operands[0] || tt_fuzzer_says(z))
    return;
  tt_builder b = tt_builder_before(extract);
  tt_op *mark = tt_build(&b, &(tt_op_state){.info = tt_op_info_of(b.ctx, TT_TENSOR_CAST),
                                            .groups = {{&whole, 1}},
                                            .results = TT_TYPES(whole->type)});
  tt_facts_of(z, mark)->round_trip = insert;
  tt_set_operand(extract, 0, tt_result(mark));
  tt_set_operand(insert, 1, tt_result(mark));
}

bool tt_remove_branches(bufferizer *z) {
  if (!has_branches(z->function))
    return true;
  tt_lift_cf_to_scf(z->function, z->arena);
  const tt_op *branch = find_branch(z->function);
  return !branch ||
         tt_op_error(branch, "cannot bufferize tensors among branches that do not form nested loops and conditions");
}

void tt_prepare_tensors(bufferizer *z) {
  for (tt_op **op = tt_collect_ops(z->function, z->arena); *op; op++)
    if ((*op)->kind == TT_SCF_FOR)
      drop_unchanged(*op);
  if (!z->options->test_analysis_only)
    tt_erase_dead_ops(z->function);

  if (z->options->init_tensor_elimination) {
    tt_find_origins(z);
    TT_FOR_NESTED_OPS (op, z->function)
      if (is_insertion(op))
        eliminate_empty(z, op);
  }
  tt_find_origins(z);
  TT_FOR_NESTED_OPS (op, z->function)
    if (op->kind == TT_TENSOR_INSERT_SLICE)
      mark_round_trip(z, op);
  tt_find_origins(z);
  tt_find_reads(z);

  z->writes_memrefs = false;
  TT_FOR_BLOCKS (block, &z->function->regions[0])
    TT_FOR_OPS (op, block)
      z->writes_memrefs |= (tt_effects(op) & TT_EFFECT_WRITES) != 0;
}

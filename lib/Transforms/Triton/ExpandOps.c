// Spells rare ops with those that the lowering knows. Branches in the region of a reduction or scan become selects, so
// that all lanes of a warp stay together.

#include "Shapes.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/Triton/Passes.h"

static void expand_carry(tt_builder *b, tt_op *op) {
  tt_value *lhs = tt_arith_addui_extended_lhs(op), *sum = tt_arith_addi(b, lhs, tt_arith_addui_extended_rhs(op));
  tt_replace_results(NULL, op, TT_VALUES(sum, tt_arith_cmpi(b, TT_CMPI_ULT, sum, lhs)));
}

/// Read as unsigned, a negative factor is 2^width too large, which adds the other factor to the high half.
static void expand_product(tt_builder *b, tt_op *op) {
  tt_value *const *factors = op->operands;
  tt_value *low = tt_arith_muli(b, factors[0], factors[1]), *high = tt_triton_mulhiui(b, factors[0], factors[1]);
  for (int i = 0; i < 2 && op->kind == TT_ARITH_MULSI_EXTENDED; i++) {
    tt_value *sign = tt_arith_shrsi(b, factors[i], tt_constant_int(b, low->type, tt_element_bits(low->type) - 1));
    high = tt_arith_subi(b, high, tt_arith_andi(b, sign, factors[!i]));
  }
  tt_replace_results(NULL, op, TT_VALUES(low, high));
}

/// One scf.if after another, each of which passes on the results so far unless its case is the one.
static void expand_switch(tt_builder *b, tt_op *op, tt_arena *arena) {
  tt_value *index = tt_scf_index_switch_index(op), *unmatched = tt_constant_bool(b, true);
  tt_value **poisons = TT_NEW_ARRAY(arena, tt_value *, op->num_results);
  for (int i = 0; i < op->num_results; i++)
    poisons[i] = tt_ub_poison(b, op->results[i]->type);
  tt_values results = {poisons, op->num_results};
  for (int r = op->num_regions - 1; r >= 0; r--) {
    tt_value *taken = unmatched;
    if (r) {
      tt_value *label = tt_constant_int(b, index->type, tt_scf_index_switch_cases(op).at[r - 1]);
      taken = tt_arith_cmpi(b, TT_CMPI_EQ, index, label);
      unmatched = tt_arith_andi(b, unmatched, tt_arith_cmpi(b, TT_CMPI_NE, index, label));
    }
    tt_op *branch = tt_scf_if(b, tt_value_types(b->module, results), taken, true);
    tt_erase_block(tt_scf_if_then(branch));
    tt_move_blocks(&op->regions[r], &branch->regions[0]);
    tt_builder otherwise = tt_builder_at_end(tt_scf_if_else(branch));
    tt_scf_yield(&otherwise, results);
    results = tt_results(branch);
  }
  tt_replace_results(NULL, op, results);
}

/// The blocks join those of the function, and a new block after them takes the results.
static void splice_blocks(tt_builder *b, tt_op *op) {
  tt_region *function = op->block->region;
  tt_block *rest = tt_add_block(function, tt_value_types(b->module, tt_results(op)));
  tt_insert_block(rest, function, op->block->next != rest ? op->block->next : NULL);
  while (op->next)
    tt_insert_op(op->next, rest, NULL);
  tt_cf_br(b, TT_NO_VALUES, tt_scf_execute_region_body(op));
  for (tt_block *block; (block = tt_scf_execute_region_body(op));) {
    tt_op *end = block->last;
    tt_insert_block(block, function, rest);
    if (end->kind != TT_SCF_YIELD)
      continue;
    tt_builder at_end = tt_builder_before(end);
    tt_cf_br(&at_end, tt_operands(end), rest);
    tt_erase_op(end);
  }
  tt_replace_results(NULL, op, tt_block_args(rest));
}

static bool expand_region(tt_builder *b, tt_op *op) {
  tt_block *body = tt_scf_execute_region_body(op);
  if (!body->next) {
    tt_scf_move_ops(b, body, TT_NO_VALUES);
    tt_replace_results(NULL, op, tt_operands(body->last));
    return true;
  }
  if (!tt_has_trait(tt_parent_op(op), TT_TRAIT_FUNCTION))
    return tt_op_error(op, "cannot compile branches that do not form ifs and single-entry loops within %s",
                       tt_parent_op(op)->info->name);
  splice_blocks(b, op);
  return true;
}

static bool can_compute_both_sides(const tt_op *op) {
  int parent = tt_parent_op(op)->kind;
  if ((parent != TT_TRITON_REDUCE && parent != TT_TRITON_SCAN) || !op->num_results || !tt_is_pure(op))
    return false;
  TT_FOR_NESTED_OPS (inner, op)
    if (tt_has_trait(inner, TT_TRAIT_LOOP))
      return false;
  return true;
}

static void compute_both_sides(tt_builder *b, tt_op *op) {
  tt_block *then = tt_scf_if_then(op), *otherwise = tt_scf_if_else(op);
  tt_scf_move_ops(b, then, TT_NO_VALUES);
  tt_scf_move_ops(b, otherwise, TT_NO_VALUES);
  for (int i = 0; i < op->num_results; i++)
    tt_replace_all_uses(op->results[i], tt_arith_select(b, tt_scf_if_condition(op), then->last->operands[i],
                                                        otherwise->last->operands[i]));
  tt_erase_op(op);
}

bool tt_triton_expand_ops(tt_op *root, tt_arena *arena) {
  for (tt_op **next = tt_collect_ops(root, arena), *op; (op = *next); next++) {
    if (!op->block)
      continue;
    tt_builder b = tt_builder_before(op);
    if (op->kind == TT_ARITH_ADDUI_EXTENDED)
      expand_carry(&b, op);
    else if (op->kind == TT_ARITH_MULSI_EXTENDED || op->kind == TT_ARITH_MULUI_EXTENDED)
      expand_product(&b, op);
    else if (op->kind == TT_SCF_INDEX_SWITCH)
      expand_switch(&b, op, arena);
    else if (op->kind == TT_SCF_IF && can_compute_both_sides(op))
      compute_both_sides(&b, op);
    else if (op->kind == TT_SCF_EXECUTE_REGION && !expand_region(&b, op))
      return false;
  }
  return true;
}

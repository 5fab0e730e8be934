// Removes each input of a generic op on tensors whose map is constant. The body reads that one element itself.

#include "Draft.h"

static bool picks_one_element(tt_attr *map) {
  for (int dim = 0; dim < map->count; dim++)
    if (map->exprs[dim]->kind != TT_EXPR_CONSTANT)
      return false;
  return true;
}

/// The element is read within the body, since a tensor may be empty if the loops are.
static void inline_input(const tt_structured *s, int input) {
  tt_value *value = s->inputs.at[input], *indices[TT_MAX_DIMS];
  if (tt_is_tensor(value->type) && tt_body_reads(s, input)) {
    tt_builder outside = tt_builder_before(s->op), inside = tt_builder_at_start(s->body);
    for (int dim = 0; dim < value->type->rank; dim++)
      indices[dim] = tt_constant_index(&outside, s->maps[input]->exprs[dim]->value);
    value = tt_tensor_extract(&inside, value, (tt_values){indices, value->type->rank});
  }
  tt_replace_all_uses(s->body->args[input], value);
}

static void inline_inputs(const tt_structured *s) {
  tt_draft draft = {.op = s->op, .reductions = s->reductions};
  for (int i = 0; i < s->op->num_operands; i++)
    if (i < s->inputs.count && picks_one_element(s->maps[i]))
      inline_input(s, i);
    else
      arrput(draft.operands, tt_access_of(s, i));
  if (arrlen(draft.operands) < s->op->num_operands)
    tt_replace_by_draft(NULL, &draft);
  arrfree(draft.operands);
}

bool tt_linalg_inline_scalar_operands(tt_op *root, tt_arena *arena) {
  tt_structured s;
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->kind == TT_LINALG_GENERIC && (*op)->num_results && tt_is_on_tensors(*op) && tt_as_structured(*op, &s))
      inline_inputs(&s);
  return true;
}

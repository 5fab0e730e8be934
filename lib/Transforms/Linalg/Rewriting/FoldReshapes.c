// Folds reshapes into a generic op by linearization: the op keeps its loops, and reads the source of an expansion, or
// writes the result of a collapse, at a sum such as d0 * 7 + d1. That needs static sizes in all but the first dimension
// of a group, and other operands that give the ranges of the loops.

#include "Draft.h"

/// The map into the collapsed side that picks what `map` picks on the expanded side, or NULL.
static tt_attr *linearized(tt_attr *map, tt_type *expanded, const tt_op *reshape) {
  tt_reassociation groups = tt_reassociation_of(reshape);
  tt_expr *sums[TT_MAX_DIMS];
  for (int i = 0; i < groups.count; i++) {
    sums[i] = tt_expr_constant(expanded->ctx, 0);
    for (int dim = groups.starts[i]; dim < groups.starts[i + 1]; dim++) {
      int64_t size = expanded->shape[dim];
      if (size == 1 && groups.starts[i + 1] - groups.starts[i] > 1)
        continue;
      if (size == 0 || (size == TT_DYNAMIC && sums[i]->dims))
        return NULL;
      sums[i] = tt_expr_add(tt_expr_scale(sums[i], size == TT_DYNAMIC ? 0 : size), map->exprs[dim]);
    }
  }
  return tt_affine_map(expanded->ctx, map->num_dims, 0, groups.count, sums);
}

/// Drafts the op with `collapsed` as an operand, and returns whether that is sound. Else it frees the draft.
static bool draft_folded(tt_draft *draft, const tt_structured *s, int operand, const tt_op *reshape,
                         tt_value *collapsed) {
  tt_attr *map = linearized(s->maps[operand], s->op->operands[operand]->type, reshape);
  if (!map)
    return false;
  *draft = tt_draft_of(s);
  draft->operands[operand].value = collapsed;
  draft->operands[operand].map = map;
  if (!tt_loops_without_range(draft) && tt_sizes_fit(draft))
    return true;
  arrfree(draft->operands);
  return false;
}

static bool fold_inputs(tt_rewriter *rw, tt_op *op) {
  const tt_linalg_fold_reshape_ops_by_linearization_options *options = tt_rewriter_data(rw);
  tt_structured s;
  if (!tt_as_structured(op, &s) || !tt_is_on_plain_tensors(op))
    return false;
  for (int i = 0; i < s.inputs.count; i++) {
    tt_op *expand = tt_defined_by(s.inputs.at[i], TT_TENSOR_EXPAND_SHAPE);
    tt_draft draft;
    if (!expand ||
        !(tt_is_permutation_map(s.maps[i]) ||
          (options->allow_folding_unit_dim_reshapes && tt_is_unit_reshape(expand))) ||
        !draft_folded(&draft, &s, i, expand, expand->operands[0]))
      continue;
    tt_replace_by_draft(rw, &draft);
    return true;
  }
  return false;
}

static bool fold_collapse(tt_rewriter *rw, tt_op *collapse) {
  tt_value *result = tt_tensor_collapse_shape_source(collapse);
  tt_op *op = tt_defined_by(result, TT_LINALG_GENERIC);
  tt_structured s;
  if (!tt_has_one_use(result) || !tt_as_structured(op, &s) || !tt_is_on_plain_tensors(op))
    return false;
  int operand = s.inputs.count + result->index;
  tt_draft draft;
  if (!tt_is_permutation_map(s.maps[operand]) || !draft_folded(&draft, &s, operand, collapse, tt_result(collapse)))
    return false;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_reassociation groups = tt_reassociation_of(collapse);
  tt_value *init = tt_collapse_shape(b, op->operands[operand], &groups);
  draft.operands[operand].value = tt_cast_shaped(b, init, tt_result(collapse)->type);
  tt_op *generic = tt_build_draft(b, &draft);
  tt_replace_op(rw, collapse, generic->results[result->index]);
  tt_replace_results(rw, op, tt_results(generic));
  return true;
}

bool tt_linalg_fold_reshape_ops_by_linearization(tt_op *root,
                                                 const tt_linalg_fold_reshape_ops_by_linearization_options *options,
                                                 tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {.data = (void *)options};
  tt_patterns_add(&patterns, TT_LINALG_GENERIC, fold_inputs);
  tt_patterns_add(&patterns, TT_TENSOR_COLLAPSE_SHAPE, fold_collapse);
  tt_apply_patterns(root, &patterns);
  return true;
}

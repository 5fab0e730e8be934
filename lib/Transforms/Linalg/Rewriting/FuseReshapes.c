// Fuses a reshape with an elementwise op by splitting the op's loops, so that it works on the expanded side. Collapses
// thus sink and expansions rise, until they meet and cancel. Each step adds loops, so there are few steps for an op.

#include "Fusion.h"

/// Old loop i becomes the new loops of group i. Only the loops of larger groups have their sizes here.
typedef struct split {
  tt_reassociation loops;
  tt_mixed_list sizes;
} split;

static int group_size(const tt_reassociation *groups, int i) { return groups->starts[i + 1] - groups->starts[i]; }

static bool may_split(const tt_fusion *fusion, const tt_structured *s, const tt_op *reshape) {
  tt_reassociation groups = tt_reassociation_of(reshape);
  int added = groups.starts[groups.count] - groups.count;
  if (s->reductions || !added || s->num_loops + added > TT_MAX_DIMS || !tt_is_on_plain_tensors(reshape) ||
      tt_result(reshape)->type->encoding ||
      (tt_is_unit_reshape(reshape) && !fusion->options->allow_folding_unit_dim_reshapes))
    return false;
  for (int i = 0; i < s->op->num_operands; i++)
    if (!tt_is_projected_permutation(s->maps[i], false))
      return false;
  return true;
}

/// `map` is that of the operand on the collapsed side, and `sizes` are those of the expanded side.
static split split_loops(tt_attr *map, const tt_op *reshape, const tt_mixed_list *sizes) {
  tt_reassociation groups = tt_reassociation_of(reshape);
  split result = {.loops = {.count = map->num_dims}};
  for (int loop = 0; loop < map->num_dims; loop++) {
    int dim = tt_map_result_of(map, loop);
    if (dim < 0)
      tt_mixed_push(&result.sizes, tt_static(TT_DYNAMIC));
    for (int i = 0; dim >= 0 && i < group_size(&groups, dim); i++)
      tt_mixed_push(&result.sizes, sizes->at[groups.starts[dim] + i]);
    result.loops.starts[loop + 1] = result.sizes.count;
  }
  return result;
}

static tt_reassociation operand_groups(const split *split, tt_attr *map) {
  tt_reassociation groups = {.count = map->count};
  for (int dim = 0; dim < map->count; dim++)
    groups.starts[dim + 1] = groups.starts[dim] + group_size(&split->loops, tt_map_dim(map, dim));
  return groups;
}

static void expand_access(tt_builder *b, const split *split, tt_access *access) {
  tt_mixed_list sizes = {0}, own = access->map->count ? tt_typed_dims(b, access->value) : sizes;
  int64_t loops[TT_MAX_DIMS];
  for (int dim = 0; dim < access->map->count; dim++) {
    int old = tt_map_dim(access->map, dim);
    for (int loop = split->loops.starts[old]; loop < split->loops.starts[old + 1]; loop++) {
      loops[sizes.count] = loop;
      tt_mixed_push(&sizes, group_size(&split->loops, old) == 1 ? own.at[dim] : split->sizes.at[loop]);
    }
  }
  tt_reassociation groups = operand_groups(split, access->map);
  if (sizes.count > groups.count)
    access->value = tt_expand_shape(b, access->value, &groups, sizes);
  access->map = tt_projection_map(b->ctx, split->sizes.count, (tt_ints){loops, sizes.count});
}

static void join_indices(tt_op *op, const split *split) {
  tt_op **indices = tt_index_ops(op);
  for (int i = 0; i < arrlen(indices); i++) {
    tt_builder b = tt_builder_before(indices[i]);
    const int *starts = &split->loops.starts[tt_linalg_index_dim(indices[i])];
    tt_mixed index = tt_dynamic(tt_linalg_index(&b, starts[0]));
    for (int loop = starts[0] + 1; loop < starts[1]; loop++) {
      index = tt_mixed_mul(&b, index, split->sizes.at[loop]);
      index = tt_mixed_add(&b, index, tt_dynamic(tt_linalg_index(&b, loop)));
    }
    tt_replace_op(NULL, indices[i], tt_mixed_value(&b, index));
  }
  arrfree(indices);
}

/// Replaces the op by one with the split loops, at `b`, and by collapses of its results. `reshape` is next to
/// `operand`.
static void expand_op(tt_rewriter *rw, tt_builder *b, const tt_structured *s, int operand, tt_op *reshape) {
  bool is_input = operand < s->inputs.count;
  tt_value *expanded = is_input ? reshape->operands[0] : tt_result(reshape);
  tt_mixed_list sizes = is_input ? tt_typed_dims(b, expanded) : tt_tensor_expand_shape_output_shape(reshape);
  split split = split_loops(s->maps[operand], reshape, &sizes);
  tt_draft draft = tt_draft_of(s);
  for (int i = 0; i < s->op->num_operands; i++)
    expand_access(b, &split, &draft.operands[i]);
  if (is_input)
    draft.operands[operand].value = expanded;
  join_indices(s->op, &split);
  tt_op *generic = tt_build_draft(b, &draft);
  for (int i = 0; i < generic->num_results; i++) {
    tt_reassociation groups = operand_groups(&split, s->maps[s->inputs.count + i]);
    tt_value *collapsed = tt_collapse_shape(b, generic->results[i], &groups);
    tt_replace_all_uses(s->op->results[i], tt_cast_shaped(b, collapsed, s->op->results[i]->type));
  }
  if (!is_input)
    tt_replace_op(rw, reshape, tt_cast_shaped(b, generic->results[operand - s->inputs.count], expanded->type));
  tt_erase_op(s->op);
}

bool tt_fuse_collapsed_input(tt_rewriter *rw, const tt_structured *s) {
  for (int i = 0; i < s->inputs.count; i++) {
    tt_op *collapse = tt_defined_by(s->inputs.at[i], TT_TENSOR_COLLAPSE_SHAPE);
    if (!collapse || !may_split(tt_rewriter_data(rw), s, collapse))
      continue;
    expand_op(rw, tt_rewriter_before(rw, s->op), s, i, collapse);
    return true;
  }
  return false;
}

static bool follows_reduction(const tt_structured *s) {
  tt_structured producer;
  for (int i = 0; i < s->op->num_operands; i++)
    if (tt_as_structured(s->op->operands[i]->op, &producer) && producer.reductions)
      return true;
  return false;
}

/// The op moves down to the expansion, whose sizes may not be known before.
bool tt_fuse_expanded_result(tt_rewriter *rw, const tt_structured *s) {
  const tt_fusion *fusion = tt_rewriter_data(rw);
  tt_use *use = tt_only_use_of_results(s->op);
  if (!use || use->op->kind != TT_TENSOR_EXPAND_SHAPE || use->op->block != s->op->block ||
      !may_split(fusion, s, use->op) || tt_effects(s->op) || (fusion->options->only_profitable && follows_reduction(s)))
    return false;
  expand_op(rw, tt_rewriter_before(rw, use->op), s, s->inputs.count + use->op->operands[0]->index, use->op);
  return true;
}

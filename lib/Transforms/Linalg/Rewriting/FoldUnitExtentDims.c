// Removes the loops of a generic op that run once, and then the dimensions of size 1 that its maps no longer move
// along. Slices and padding lose theirs too, so that the reshapes between all these ops cancel.

#include "Draft.h"

typedef tt_linalg_fold_unit_extent_dims_options options;

// Loops

/// A dimension that a sum of loops picks from may be longer than they reach. If one loop is left of the sum, the
/// operand is cut to that loop's range, which it would otherwise contradict.
static tt_value *cut_to_loops(tt_builder *b, const tt_structured *s, int operand, tt_attr *map, tt_attr *new_loops,
                              bool *possible) {
  tt_value *value = s->op->operands[operand];
  int64_t ranges[TT_MAX_DIMS];
  tt_static_loop_ranges(s, ranges);
  for (int dim = 0; dim < map->count; dim++) {
    if (tt_map_dim(map, dim) < 0 || tt_map_dim(s->maps[operand], dim) >= 0)
      continue;
    int loop = tt_map_dim(new_loops, tt_map_dim(map, dim));
    if (ranges[loop] != TT_DYNAMIC && ranges[loop] == value->type->shape[dim])
      continue;
    tt_strides strides;
    *possible &= operand < s->inputs.count &&
                 (tt_is_memref(value->type) ? tt_memref_strides(value->type, &strides) : !value->type->encoding);
    if (!b)
      continue;
    tt_slice slice = tt_whole_slice(b, value);
    slice.sizes.at[dim] = tt_loop_ranges(b, s).at[loop];
    value = tt_extract_slice(b, value, &slice);
  }
  return value;
}

static bool drop_unit_loops(tt_rewriter *rw, tt_op *op) {
  tt_context *ctx = tt_op_context(op);
  tt_structured s;
  tt_as_structured(op, &s);
  int64_t ranges[TT_MAX_DIMS], kept[TT_MAX_DIMS];
  tt_static_loop_ranges(&s, ranges);
  tt_expr *counters[TT_MAX_DIMS];
  uint32_t reductions = 0;
  int count = 0;
  for (int loop = 0; loop < s.num_loops; loop++) {
    counters[loop] = ranges[loop] == 1 ? tt_expr_constant(ctx, 0) : tt_expr_dim(ctx, count);
    if (ranges[loop] == 1)
      continue;
    reductions |= (uint32_t)tt_is_reduction_loop(&s, loop) << count;
    kept[count++] = loop;
  }
  if (count == s.num_loops)
    return false;
  tt_attr *old_loops = tt_affine_map(ctx, count, 0, s.num_loops, counters);
  tt_attr *new_loops = tt_projection_map(ctx, s.num_loops, (tt_ints){kept, count});
  bool possible = true;
  for (int i = 0; i < op->num_operands; i++)
    cut_to_loops(NULL, &s, i, tt_compose_maps(ctx, s.maps[i], old_loops), new_loops, &possible);
  if (!possible)
    return false;

  tt_draft draft = tt_draft_of(&s);
  draft.reductions = reductions;
  for (int i = 0; i < op->num_operands; i++) {
    tt_access *access = &draft.operands[i];
    access->map = tt_compose_maps(ctx, access->map, old_loops);
    access->value = cut_to_loops(tt_rewriter_before(rw, op), &s, i, access->map, new_loops, &possible);
  }
  tt_remap_indices(op, old_loops);
  tt_replace_by_draft(rw, &draft);
  return true;
}

// Dimensions. A set of them is a bit mask.

static uint32_t unit_dims(tt_type *type) {
  uint32_t dims = 0;
  for (int dim = 0; dim < type->rank; dim++)
    dims |= (uint32_t)(type->shape[dim] == 1) << dim;
  return dims;
}

/// A dropped dimension joins the one before it, or the first that is kept.
static tt_reassociation groups_without(int rank, uint32_t dropped) {
  tt_reassociation groups = {0};
  for (int dim = 0; dim < rank; dim++)
    if (!(dropped >> dim & 1) && groups.count++)
      groups.starts[groups.count - 1] = dim;
  groups.starts[groups.count] = groups.count ? rank : 0;
  return groups;
}

static tt_slice slice_without(tt_builder *b, tt_value *whole, uint32_t dropped) {
  tt_slice slice = tt_box(tt_mixed_repeat(whole->type->rank, 0), tt_typed_dims(b, whole));
  slice.dropped = dropped;
  return slice;
}

static tt_value *drop_dims(const options *o, tt_builder *b, tt_value *value, uint32_t dropped) {
  if (o->use_rank_reducing_slices) {
    tt_slice slice = slice_without(b, value, dropped);
    return tt_extract_slice(b, value, &slice);
  }
  tt_reassociation groups = groups_without(value->type->rank, dropped);
  return tt_collapse_shape(b, value, &groups);
}

/// Gives `value` the shape of `like` again. With slices, it is written into `like`.
static tt_value *restore_dims(const options *o, tt_builder *b, tt_value *value, tt_value *like, uint32_t dropped) {
  if (o->use_rank_reducing_slices) {
    tt_slice slice = slice_without(b, like, dropped);
    return tt_insert_slice(b, value, like, &slice);
  }
  tt_reassociation groups = groups_without(like->type->rank, dropped);
  return tt_expand_shape(b, value, &groups, tt_typed_dims(b, like));
}

/// A memref with a layout can only be sliced.
static uint32_t droppable_dims(const options *o, const tt_structured *s, int operand) {
  tt_type *type = s->op->operands[operand]->type;
  tt_strides strides;
  if (!tt_is_tensor_or_memref(type) ||
      (type->encoding && !(o->use_rank_reducing_slices && tt_is_memref(type) && tt_memref_strides(type, &strides))))
    return 0;
  uint32_t fixed = 0;
  for (int dim = 0; dim < type->rank; dim++)
    fixed |= (uint32_t)(s->maps[operand]->exprs[dim] == tt_expr_constant(type->ctx, 0)) << dim;
  return fixed & unit_dims(type);
}

static tt_attr *map_without(tt_context *ctx, tt_attr *map, uint32_t dropped) {
  tt_expr *kept[TT_MAX_DIMS];
  int count = 0;
  for (int dim = 0; dim < map->count; dim++)
    if (!(dropped >> dim & 1))
      kept[count++] = map->exprs[dim];
  return tt_affine_map(ctx, map->num_dims, map->num_symbols, count, kept);
}

static bool drop_operand_dims(tt_rewriter *rw, tt_op *op) {
  const options *o = tt_rewriter_data(rw);
  tt_structured s;
  tt_as_structured(op, &s);
  uint32_t any = 0;
  for (int i = 0; i < op->num_operands; i++)
    any |= droppable_dims(o, &s, i);
  if (!any)
    return false;

  tt_builder *b = tt_rewriter_before(rw, op);
  tt_draft draft = tt_draft_of(&s);
  for (int i = 0; i < op->num_operands; i++) {
    uint32_t dropped = droppable_dims(o, &s, i);
    if (dropped)
      draft.operands[i].value = drop_dims(o, b, op->operands[i], dropped);
    draft.operands[i].map = map_without(b->ctx, s.maps[i], dropped);
  }
  tt_op *generic = tt_build_draft(b, &draft);
  for (int i = s.inputs.count, result = 0; i < op->num_operands; i++) {
    if (!tt_is_tensor(op->operands[i]->type))
      continue;
    uint32_t dropped = droppable_dims(o, &s, i);
    tt_value *value = generic->results[result];
    tt_replace_all_uses(op->results[result++], dropped ? restore_dims(o, b, value, op->operands[i], dropped) : value);
  }
  tt_erase_op(op);
  return true;
}

static bool drop_pad_dims(tt_rewriter *rw, tt_op *op) {
  const options *o = tt_rewriter_data(rw);
  tt_value *source = tt_tensor_pad_source(op), *padding = tt_padding_value(op), *result = tt_result(op);
  tt_mixed_list low = tt_tensor_pad_low(op), high = tt_tensor_pad_high(op), new_low = {0}, new_high = {0};
  uint32_t dropped = unit_dims(source->type) & unit_dims(result->type);
  int64_t shape[TT_MAX_DIMS];
  for (int dim = 0; dim < low.count; dim++) {
    if (dropped >> dim & 1 && tt_mixed_is(low.at[dim], 0) && tt_mixed_is(high.at[dim], 0))
      continue;
    dropped &= ~(UINT32_C(1) << dim);
    shape[new_low.count] = result->type->shape[dim];
    tt_mixed_push(&new_low, low.at[dim]);
    tt_mixed_push(&new_high, high.at[dim]);
  }
  if (!dropped || !new_low.count || !padding || tt_effects(op) || source->type->encoding || result->type->encoding)
    return false;
  if (tt_is_defined_within(padding, op))
    tt_move_before(padding->op, op);
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_op *pad = tt_pad(b, tt_with_shape(result->type, new_low.count, shape), drop_dims(o, b, source, dropped), new_low,
                      new_high, padding);
  tt_tensor_pad_set_nofold(pad, tt_tensor_pad_nofold(op));
  tt_value *like = tt_empty_tensor(b, tt_typed_dims(b, result), result->type->element);
  tt_replace_op(rw, op, restore_dims(o, b, tt_result(pad), like, dropped));
  return true;
}

static bool reduce_extracted_rank(tt_rewriter *rw, tt_op *op) {
  tt_value *result = tt_result(op);
  uint32_t dropped = unit_dims(result->type);
  if (!dropped || result->type->encoding)
    return false;
  tt_slice slice = tt_slice_of(op);
  for (int dim = 0; dim < slice.sizes.count; dim++)
    slice.dropped |= (uint32_t)(slice.sizes.at[dim].number == 1) << dim;
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_replace_op(rw, op,
                restore_dims(tt_rewriter_data(rw), b, tt_extract_slice(b, op->operands[0], &slice), result, dropped));
  return true;
}

/// An scf.forall.in_parallel holds nothing but insertions.
static bool reduce_inserted_rank(tt_rewriter *rw, tt_op *op) {
  tt_value *source = op->operands[0];
  if (!unit_dims(source->type) || source->type->encoding)
    return false;
  tt_builder *b = tt_rewriter_before(rw, op->kind == TT_TENSOR_INSERT_SLICE ? op : tt_parent_op(op));
  tt_set_operand(op, 0, drop_dims(tt_rewriter_data(rw), b, source, unit_dims(source->type)));
  return true;
}

bool tt_linalg_fold_unit_extent_dims(tt_op *root, const options *o, tt_arena *arena) {
  (void)arena;
  tt_patterns patterns = {.data = (void *)o};
  tt_patterns_add(&patterns, TT_LINALG_GENERIC, drop_unit_loops);
  if (!o->fold_one_trip_loops_only) {
    tt_patterns_add(&patterns, TT_LINALG_GENERIC, drop_operand_dims);
    tt_patterns_add(&patterns, TT_TENSOR_PAD, drop_pad_dims);
    tt_patterns_add(&patterns, TT_ANY_OP, tt_tidy_shapes);
  }
  if (!o->fold_one_trip_loops_only && !o->use_rank_reducing_slices) {
    tt_patterns_add(&patterns, TT_TENSOR_EXTRACT_SLICE, reduce_extracted_rank);
    tt_patterns_add(&patterns, TT_TENSOR_INSERT_SLICE, reduce_inserted_rank);
    tt_patterns_add(&patterns, TT_TENSOR_PARALLEL_INSERT_SLICE, reduce_inserted_rank);
  }
  tt_apply_patterns(root, &patterns);
  return true;
}

// Folders of slices and reshapes, for tensors and memrefs alike.

#include "Folding.h"

/// A tensor in the shape of `like` with the contents of `source`, if that is empty or filled with one constant. Else
/// NULL.
static tt_value *same_filling(tt_builder *b, tt_value *source, tt_value *like) {
  uint64_t bits;
  tt_type *type = like->type;
  if (tt_match_bits(source, &bits) && tt_has_static_shape(type))
    return tt_constant_bits(b, type, bits);
  if (!tt_defined_by(source, TT_TENSOR_EMPTY) || type->encoding)
    return NULL;
  return tt_cast_shaped(b, tt_empty_tensor(b, tt_dims(b, like), type->element), type);
}

// Slices

bool tt_slice_may_fit(const tt_slice *slice, tt_type *whole) {
  for (int i = 0; i < whole->rank; i++) {
    int64_t first = slice->offsets.at[i].number, size = slice->sizes.at[i].number, length = whole->shape[i];
    if (length == TT_DYNAMIC || first == TT_DYNAMIC)
      continue;
    int64_t last = size < 1 ? TT_DYNAMIC : tt_size_sum(first, tt_size_product(size - 1, slice->strides.at[i].number));
    if (first >= length || (last != TT_DYNAMIC && (last < 0 || last >= length)))
      return false;
  }
  return true;
}

static bool is_whole(const tt_slice *slice, tt_value *shaped) {
  for (int i = 0; i < slice->sizes.count; i++)
    if (!tt_mixed_is(slice->offsets.at[i], 0) || !tt_mixed_is(slice->strides.at[i], 1) ||
        !tt_is_size_of(slice->sizes.at[i], shaped, i))
      return false;
  return true;
}

static bool takes_slice(const tt_value *value, int kind, const tt_slice *slice) {
  if (!tt_defined_by(value, kind))
    return false;
  tt_slice other = tt_slice_of(value->op);
  return tt_same_slice(slice, &other);
}

tt_value *tt_extract_slice_fold(tt_builder *b, tt_op *op) {
  (void)b;
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  tt_slice slice = tt_slice_of(op);
  if (source->type == type && is_whole(&slice, source))
    return source;
  bool undoes = takes_slice(source, TT_TENSOR_INSERT_SLICE, &slice) && source->op->operands[0]->type == type;
  return undoes ? source->op->operands[0] : NULL;
}

tt_value *tt_tensor_insert_slice_fold(tt_builder *b, tt_op *op) {
  (void)b;
  tt_value *source = tt_tensor_insert_slice_source(op), *dest = tt_tensor_insert_slice_dest(op);
  tt_slice slice = tt_slice_of(op);
  if (source->type == dest->type && tt_has_static_shape(dest->type) && is_whole(&slice, dest))
    return source;
  return takes_slice(source, TT_TENSOR_EXTRACT_SLICE, &slice) && source->op->operands[0] == dest ? dest : NULL;
}

static bool fold_slice_constants(tt_slice *slice) {
  bool changed = tt_fold_constants(&slice->offsets, 0);
  changed |= tt_fold_constants(&slice->sizes, 0);
  return tt_fold_constants(&slice->strides, 1) || changed;
}

bool tt_extract_slice_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *source = tt_before_cast(op->operands[0]), *result = tt_result(op);
  tt_value *filled = same_filling(tt_rewriter_before(rw, op), source, result);
  if (filled) {
    tt_replace_op(rw, op, filled);
    return true;
  }
  tt_slice slice = tt_slice_of(op);
  if (source->type->rank == result->type->rank && is_whole(&slice, source) && tt_can_cast(source->type, result->type)) {
    tt_replace_op(rw, op, tt_cast_shaped(tt_rewriter_before(rw, op), source, result->type));
    return true;
  }
  if (!(fold_slice_constants(&slice) || source != op->operands[0]) || !tt_slice_may_fit(&slice, source->type))
    return false;
  tt_type *type = tt_slice_type(source->type, &slice);
  if (!type || !tt_can_cast(type, result->type))
    return false;
  tt_set_operand(op, 0, source);
  tt_set_slice(op, &slice);
  tt_retype_result(result, type);
  return true;
}

bool tt_insert_slice_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_value *source = tt_before_cast(op->operands[0]), *dest = tt_before_cast(op->operands[1]);
  tt_slice slice = tt_slice_of(op);
  if (op->num_results && takes_slice(dest, TT_TENSOR_INSERT_SLICE, &slice) && dest == op->operands[1])
    dest = tt_tensor_insert_slice_dest(dest->op);
  bool changed = fold_slice_constants(&slice) || source != op->operands[0] || dest != op->operands[1];
  for (int i = 0, dim = 0; i < slice.sizes.count; dim += !(slice.dropped >> i++ & 1))
    if (!(slice.dropped >> i & 1) && slice.sizes.at[i].value && source->type->shape[dim] != TT_DYNAMIC)
      slice.sizes.at[i] = tt_static(source->type->shape[dim]);
  tt_type *small = tt_slice_type(dest->type, &slice);
  if (!changed || !tt_slice_may_fit(&slice, dest->type) || !tt_can_cast(source->type, small))
    return false;
  tt_set_operand(op, 0, tt_cast_shaped(tt_rewriter_before(rw, op), source, small));
  tt_set_operand(op, 1, dest);
  tt_set_slice(op, &slice);
  if (op->num_results)
    tt_retype_result(tt_result(op), dest->type);
  return true;
}

// Reshapes

static bool expands(const tt_op *op) {
  return op->kind == TT_TENSOR_EXPAND_SHAPE || op->kind == TT_MEMREF_EXPAND_SHAPE;
}
static bool is_reshape(const tt_op *op) { return op && op->info->fold == tt_reassociation_fold; }

/// Whether a collapse and then an expansion by the same groups must give the old sizes back.
static bool restores_sizes(const tt_op *expand, tt_value *original) {
  tt_reassociation groups = tt_reassociation_of(expand);
  tt_mixed_list sizes = tt_mixed_operands(expand, 1);
  for (int i = 0; i < groups.count; i++) {
    int unknown = 0;
    for (int d = groups.starts[i]; d < groups.starts[i + 1]; d++)
      unknown += !tt_is_size_of(sizes.at[d], original, d);
    if (unknown > 1)
      return false;
  }
  return true;
}

tt_value *tt_reassociation_fold(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  tt_attr *constant = tt_constant_attr(source);
  if (source->type == type)
    return source;
  if (constant && constant->kind == TT_ATTR_DENSE && tt_has_static_shape(type))
    return tt_arith_constant(b, tt_dense_reshaped(constant, type));
  tt_value *original = is_reshape(source->op) ? source->op->operands[0] : NULL;
  if (!original || original->type != type)
    return NULL;
  bool is_inverse = source->op->props[0] == op->props[0] && (!expands(op) || restores_sizes(op, original));
  return tt_has_static_shape(type) || is_inverse ? original : NULL;
}

/// Groups the groups of `fine` as `coarse` does, where both divide the same dimensions.
static bool regroup(const tt_reassociation *fine, const tt_reassociation *coarse, tt_reassociation *groups) {
  *groups = (tt_reassociation){.count = coarse->count};
  for (int i = 1, next = 0; i <= coarse->count; groups->starts[i++] = next) {
    while (next < fine->count && fine->starts[next] < coarse->starts[i])
      next++;
    if (fine->starts[next] != coarse->starts[i])
      return false;
  }
  return true;
}

/// Groups the dimensions of one static shape into those of another.
static bool match_shapes(tt_type *fine, tt_type *coarse, tt_reassociation *groups) {
  *groups = (tt_reassociation){.count = coarse->rank};
  for (int i = 0, next = 0; i < coarse->rank; groups->starts[++i] = next) {
    int64_t size = 1;
    while (next < fine->rank && (next == groups->starts[i] || size < coarse->shape[i] || i == coarse->rank - 1))
      size *= fine->shape[next++];
    if (next == groups->starts[i] || size != coarse->shape[i])
      return false;
  }
  return true;
}

/// The groups of one reshape that does the work of `first` and `second`.
static bool compose_groups(const tt_op *first, const tt_op *second, tt_reassociation *groups) {
  tt_type *from = first->operands[0]->type, *to = tt_result(second)->type;
  tt_reassociation a = tt_reassociation_of(first), b = tt_reassociation_of(second);
  if (expands(first) == expands(second)) {
    const tt_reassociation *inner = expands(first) ? &b : &a;
    *groups = expands(first) ? a : b;
    for (int i = 0; i <= groups->count; i++)
      groups->starts[i] = inner->starts[groups->starts[i]];
    return true;
  }
  if (expands(first) && (from->rank > to->rank ? regroup(&a, &b, groups) : regroup(&b, &a, groups)))
    return true;
  return tt_has_static_shape(from) && tt_has_static_shape(to) && from->num_elements &&
         (from->rank > to->rank ? match_shapes(from, to, groups) : match_shapes(to, from, groups));
}

static tt_value *compose_reshapes(tt_builder *b, tt_op *first, tt_op *second) {
  tt_value *source = first->operands[0], *result = tt_result(second);
  tt_type *from = source->type, *to = result->type;
  tt_reassociation groups;
  if (from->rank == to->rank || !compose_groups(first, second, &groups))
    return NULL;
  tt_type *type = from->rank > to->rank ? tt_collapsed_type(from, &groups)
                                        : tt_expanded_type(from, &groups, (tt_ints){to->shape, to->rank});
  tt_type *collapsed = from->rank > to->rank ? from : tt_collapsed_type(to, &groups);
  if (type != to || !collapsed || !tt_same_shape(collapsed, from))
    return NULL;
  return from->rank > to->rank ? tt_collapse_shape(b, source, &groups)
                               : tt_expand_shape(b, source, &groups, tt_dims(b, result));
}

/// A fill of the reshaped init.
static tt_value *reshape_fill(tt_builder *b, tt_op *fill, tt_op *reshape) {
  tt_op *init = tt_clone(b, reshape, &(tt_map){.arena = &b->module->arena});
  tt_set_operand(init, 0, fill->operands[1]);
  return tt_result(tt_linalg_fill(b, fill->operands[0], tt_result(init)));
}

static tt_value *with_static_sizes(tt_builder *b, tt_op *op) {
  tt_value *source = op->operands[0], *known = tt_before_cast(source);
  tt_reassociation groups = tt_reassociation_of(op);
  tt_type *type = tt_result(op)->type;
  if (!expands(op)) {
    tt_type *collapsed = known == source ? NULL : tt_collapsed_type(known->type, &groups);
    return collapsed && tt_can_cast(collapsed, type) ? tt_cast_shaped(b, tt_collapse_shape(b, known, &groups), type)
                                                     : NULL;
  }
  tt_mixed_list sizes = tt_mixed_operands(op, 1);
  if (!tt_is_tensor(type) || type->encoding || !tt_fold_constants(&sizes, 0))
    return NULL;
  tt_type *expanded = tt_with_shape(type, type->rank, tt_static_part(b->module, &sizes).at);
  if (!tt_can_cast(known->type, tt_collapsed_type(expanded, &groups)))
    return NULL;
  return tt_cast_shaped(b, tt_expand_shape(b, source, &groups, sizes), type);
}

bool tt_reassociation_canonicalize(tt_rewriter *rw, tt_op *op) {
  tt_builder *b = tt_rewriter_before(rw, op);
  tt_value *source = op->operands[0], *simpler = same_filling(b, source, tt_result(op));
  if (!simpler && is_reshape(source->op))
    simpler = compose_reshapes(b, source->op, op);
  if (!simpler && tt_defined_by(source, TT_LINALG_FILL))
    simpler = reshape_fill(b, source->op, op);
  if (!simpler && tt_defined_by(source, TT_TENSOR_FROM_ELEMENTS) && tt_has_static_shape(tt_result(op)->type))
    simpler = tt_tensor_from_elements(b, tt_result(op)->type, tt_operands(source->op));
  simpler = simpler ? simpler : with_static_sizes(b, op);
  if (simpler)
    tt_replace_op(rw, op, simpler);
  return simpler;
}

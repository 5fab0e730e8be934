// Sizes, slices, padding and reshapes of tensors and memrefs.

#include "tt/IR/Dialect/Shapes.h"

tt_value *tt_mixed_value(tt_builder *b, tt_mixed m) { return m.value ? m.value : tt_constant_index(b, m.number); }

tt_values tt_mixed_to_values(tt_builder *b, tt_mixed_list list) {
  tt_value **values = TT_NEW_ARRAY(&b->module->arena, tt_value *, list.count);
  for (int i = 0; i < list.count; i++)
    values[i] = tt_mixed_value(b, list.at[i]);
  return (tt_values){values, list.count};
}

tt_mixed tt_dim(tt_builder *b, tt_value *shaped, int dim) {
  if (dim < shaped->type->rank && shaped->type->shape[dim] != TT_DYNAMIC)
    return tt_static(shaped->type->shape[dim]);
  return tt_mixed_of(
      (tt_is_any_memref(shaped->type) ? tt_memref_dim : tt_tensor_dim)(b, shaped, tt_constant_index(b, dim)));
}

tt_mixed_list tt_dims(tt_builder *b, tt_value *shaped) {
  tt_mixed_list sizes = {0};
  for (int i = 0; i < shaped->type->rank; i++)
    tt_mixed_push(&sizes, tt_dim(b, shaped, i));
  return sizes;
}

tt_value *tt_empty_tensor(tt_builder *b, tt_mixed_list sizes, tt_type *element) {
  tt_type *type = tt_tensor_type(sizes.count, tt_static_part(b->module, &sizes).at, element, NULL);
  return tt_tensor_empty(b, type, tt_dynamic_part(b->module, &sizes));
}

tt_value *tt_alloc_buffer(tt_builder *b, tt_mixed_list sizes, tt_type *element) {
  tt_type *type = tt_memref_type(sizes.count, tt_static_part(b->module, &sizes).at, element, NULL, NULL);
  return tt_memref_alloc(b, type, tt_dynamic_part(b->module, &sizes), TT_NO_VALUES);
}

tt_value *tt_cast_shaped(tt_builder *b, tt_value *value, tt_type *type) {
  return value->type == type ? value : (tt_is_any_memref(type) ? tt_memref_cast : tt_tensor_cast)(b, type, value);
}

// Slices

/// Where several dimensions of size 1 could be the dropped one, a memref's strides may tell.
static uint32_t dropped_dims(const tt_slice *slice, tt_type *whole, tt_type *small) {
  tt_strides outer, inner;
  bool strided = tt_is_memref(whole) && tt_memref_strides(whole, &outer) && tt_memref_strides(small, &inner);
  uint32_t dropped = 0;
  for (int i = 0, kept = 0, count = slice->sizes.count; i < count; i++) {
    if (slice->sizes.at[i].number == 1 && count - i > small->rank - kept) {
      bool matches = kept < small->rank && small->shape[kept] == 1;
      if (matches && strided && i + 1 < count && slice->sizes.at[i + 1].number == 1)
        matches = inner.at[kept] == tt_size_product(outer.at[i], slice->strides.at[i].number);
      dropped |= (uint32_t)!matches << i;
    }
    kept += !(dropped >> i & 1);
  }
  return dropped;
}

tt_slice tt_slice_of(const tt_op *op) {
  int first = op->info->num_operand_groups - 3;
  tt_slice slice = {tt_mixed_operands(op, first), tt_mixed_operands(op, first + 1), tt_mixed_operands(op, first + 2),
                    0};
  tt_type *small = (first == 1 ? tt_result(op) : op->operands[0])->type;
  if (small->rank < slice.sizes.count)
    slice.dropped = dropped_dims(&slice, tt_sliced_value(op)->type, small);
  return slice;
}

void tt_set_slice(tt_op *op, const tt_slice *slice) {
  int first = op->info->num_operand_groups - 3;
  tt_set_mixed_operands(op, first, &slice->offsets);
  tt_set_mixed_operands(op, first + 1, &slice->sizes);
  tt_set_mixed_operands(op, first + 2, &slice->strides);
}

bool tt_same_slice(const tt_slice *a, const tt_slice *b) {
  bool same = a->sizes.count == b->sizes.count;
  for (int i = 0; same && i < a->sizes.count; i++)
    same = tt_mixed_equal(a->offsets.at[i], b->offsets.at[i]) && tt_mixed_equal(a->sizes.at[i], b->sizes.at[i]) &&
           tt_mixed_equal(a->strides.at[i], b->strides.at[i]);
  return same;
}

tt_slice tt_box(tt_mixed_list offsets, tt_mixed_list sizes) {
  return (tt_slice){offsets, sizes, tt_mixed_repeat(sizes.count, 1), 0};
}

tt_slice tt_whole_slice(tt_builder *b, tt_value *shaped) {
  return tt_box(tt_mixed_repeat(shaped->type->rank, 0), tt_dims(b, shaped));
}

/// Gives a memref strides, unless `plain`.
static tt_type *with_strides(tt_type *type, const tt_strides *strides, bool plain) {
  return plain ? type : tt_with_encoding(type, tt_strided_attr(type->ctx, type->rank, strides));
}

tt_type *tt_slice_type(tt_type *whole, const tt_slice *slice) {
  tt_strides outer = {0}, inner;
  if (tt_is_memref(whole) && !tt_memref_strides(whole, &outer))
    return NULL;
  int64_t shape[TT_MAX_DIMS];
  int rank = 0;
  inner.offset = outer.offset;
  for (int i = 0; i < whole->rank; i++) {
    inner.offset = tt_size_sum(inner.offset, tt_size_product(outer.at[i], slice->offsets.at[i].number));
    if (slice->dropped >> i & 1)
      continue;
    inner.at[rank] = tt_size_product(outer.at[i], slice->strides.at[i].number);
    shape[rank++] = slice->sizes.at[i].number;
  }
  return with_strides(tt_with_shape(whole, rank, shape), &inner, !tt_is_memref(whole));
}

tt_value *tt_extract_slice(tt_builder *b, tt_value *source, const tt_slice *slice) {
  return (tt_is_memref(source->type) ? tt_memref_subview : tt_tensor_extract_slice)(
      b, tt_slice_type(source->type, slice), source, slice->offsets, slice->sizes, slice->strides);
}

tt_value *tt_insert_slice(tt_builder *b, tt_value *source, tt_value *dest, const tt_slice *slice) {
  tt_type *small = tt_slice_type(dest->type, slice);
  if (small->rank == source->type->rank)
    source = tt_cast_shaped(b, source, small);
  return tt_tensor_insert_slice(b, source, dest, slice->offsets, slice->sizes, slice->strides);
}

// Padding

tt_op *tt_pad(tt_builder *b, tt_type *type, tt_value *source, tt_mixed_list low, tt_mixed_list high, tt_value *value) {
  int64_t shape[TT_MAX_DIMS];
  for (int i = 0; i < low.count; i++)
    shape[i] = tt_size_sum(source->type->shape[i], tt_size_sum(low.at[i].number, high.at[i].number));
  tt_op_state state = {.info = tt_op_info_of(b->ctx, TT_TENSOR_PAD),
                       .groups = {{&source, 1}},
                       .results = TT_TYPES(type ? type : tt_with_shape(source->type, low.count, shape)),
                       .num_regions = 1};
  tt_state_set_mixed(b->module, &state, 1, &low);
  tt_state_set_mixed(b->module, &state, 2, &high);
  tt_op *pad = tt_build(b, &state);
  tt_builder inside = tt_builder_at_end(tt_add_block(&pad->regions[0], TT_NO_TYPES));
  for (int i = 0; i < low.count; i++)
    tt_add_block_arg(inside.block, tt_index_type(b->ctx));
  tt_tensor_yield(&inside, value);
  return pad;
}

tt_value *tt_padding_value(const tt_op *pad) {
  tt_value *value = tt_tensor_yield_value(tt_tensor_pad_body(pad)->last);
  return tt_constant_attr(value) || !tt_is_defined_within(value, pad) ? value : NULL;
}

// Reshapes

tt_reassociation tt_reassociation_of(const tt_op *op) {
  tt_attr *lists = op->props[0];
  tt_reassociation groups = {.count = lists->count};
  for (int i = 0; i < lists->count; i++)
    groups.starts[i + 1] = groups.starts[i] + lists->items[i]->count;
  return groups;
}

tt_attr *tt_reassociation_attr(tt_context *ctx, const tt_reassociation *groups) {
  tt_attr *dims[TT_MAX_DIMS], *lists[TT_MAX_DIMS];
  for (int i = 0; i < groups->count; i++) {
    for (int d = groups->starts[i]; d < groups->starts[i + 1]; d++)
      dims[d] = tt_i64_attr(ctx, d);
    lists[i] = tt_list_attr(ctx, TT_ATTR_ARRAY, groups->starts[i + 1] - groups->starts[i], dims + groups->starts[i]);
  }
  return tt_list_attr(ctx, TT_ATTR_ARRAY, groups->count, lists);
}

/// The stride of the dimensions from `first` to `last` taken as one. Those of size 1 have no say.
static bool merge_strides(tt_type *type, const tt_strides *strides, int first, int last, int64_t *merged) {
  while (last > first && type->shape[last] == 1)
    last--;
  *merged = last > first && type->shape[last] == TT_DYNAMIC ? TT_DYNAMIC : strides->at[last];
  int64_t expected = strides->at[last];
  for (int d = last - 1; d >= first; d--) {
    expected = tt_size_product(expected, type->shape[d + 1]);
    if (type->shape[d] != 1 && expected != TT_DYNAMIC && strides->at[d] != TT_DYNAMIC && strides->at[d] != expected)
      return false;
  }
  return true;
}

tt_type *tt_collapsed_type(tt_type *source, const tt_reassociation *groups) {
  bool plain = !tt_is_memref(source) || !source->encoding;
  tt_strides outer = {0}, inner;
  if (!plain && !tt_memref_strides(source, &outer))
    return NULL;
  inner.offset = outer.offset;
  int64_t shape[TT_MAX_DIMS] = {0};
  for (int i = 0; i < groups->count; i++) {
    bool dynamic = false;
    shape[i] = 1;
    for (int d = groups->starts[i]; d < groups->starts[i + 1]; d++) {
      dynamic |= source->shape[d] == TT_DYNAMIC;
      shape[i] = dynamic ? TT_DYNAMIC : tt_size_product(shape[i], source->shape[d]);
    }
    if (!plain && !merge_strides(source, &outer, groups->starts[i], groups->starts[i + 1] - 1, &inner.at[i]))
      return NULL;
  }
  return with_strides(tt_with_shape(source, groups->count, shape), &inner, plain);
}

tt_type *tt_expanded_type(tt_type *source, const tt_reassociation *groups, tt_ints shape) {
  bool plain = !tt_is_memref(source) || !source->encoding;
  tt_strides outer = {0}, inner;
  if (!plain && !tt_memref_strides(source, &outer))
    return NULL;
  inner.offset = outer.offset;
  for (int d = 0; d < shape.count; d++)
    inner.at[d] = 1;
  for (int i = 0; i < groups->count; i++)
    for (int d = groups->starts[i + 1] - 1; d >= groups->starts[i]; d--) {
      inner.at[d] = outer.at[i];
      outer.at[i] = tt_size_product(outer.at[i], shape.at[d]);
    }
  return with_strides(tt_with_shape(source, shape.count, shape.at), &inner, plain);
}

tt_value *tt_collapse_shape(tt_builder *b, tt_value *source, const tt_reassociation *groups) {
  if (groups->count == source->type->rank)
    return source;
  return (tt_is_memref(source->type) ? tt_memref_collapse_shape : tt_tensor_collapse_shape)(
      b, tt_collapsed_type(source->type, groups), source, tt_reassociation_attr(b->ctx, groups));
}

tt_value *tt_expand_shape(tt_builder *b, tt_value *source, const tt_reassociation *groups, tt_mixed_list sizes) {
  tt_type *type = tt_expanded_type(source->type, groups, tt_static_part(b->module, &sizes));
  if (sizes.count == source->type->rank)
    return tt_cast_shaped(b, source, type);
  if (tt_is_tensor(type))
    source = tt_cast_shaped(b, source, tt_collapsed_type(type, groups));
  return (tt_is_memref(type) ? tt_memref_expand_shape
                             : tt_tensor_expand_shape)(b, type, source, tt_reassociation_attr(b->ctx, groups), sizes);
}

tt_mixed_list tt_expanded_sizes(tt_builder *b, tt_value *source, const tt_reassociation *groups, tt_ints shape) {
  tt_mixed_list sizes = tt_mixed_repeat(shape.count, 1);
  for (int i = 0; i < groups->count; i++) {
    int64_t known = 1;
    int unknown = -1;
    for (int d = groups->starts[i]; d < groups->starts[i + 1]; d++) {
      sizes.at[d] = tt_static(shape.at[d]);
      unknown = shape.at[d] == TT_DYNAMIC ? d : unknown;
      known = shape.at[d] == TT_DYNAMIC ? known : tt_size_product(known, shape.at[d]);
    }
    if (unknown >= 0)
      sizes.at[unknown] = tt_mixed_binary(b, TT_EXPR_FLOORDIV, tt_dim(b, source, i), tt_static(TT_MAX(known, 1)));
  }
  return sizes;
}

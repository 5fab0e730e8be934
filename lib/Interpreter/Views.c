// The ops that tensors and memrefs have in common: sizes, elements, casts, slices and reshapes. On a memref most of
// them make a view, and on a tensor a dense array with the elements of that view.

#include "Heap.h"

void tt_begin_view(view *v, const array *x) {
  v->array = *x;
  v->array.sizes = memcpy(v->sizes, x->sizes, sizeof(int64_t) * (size_t)x->rank);
  v->array.strides = memcpy(v->strides, x->strides, sizeof(int64_t) * (size_t)x->rank);
}

/// Without a layout, a memref has the strides of row-major order even where a size is 1.
static bool give_view(actor *a, tt_op *op, int lane, view *v) {
  tt_type *type = tt_result(op)->type;
  if (!tt_check_array_type(a, lane, &v->array, type))
    return false;
  if (tt_is_memref(type) && !type->encoding)
    tt_dense_strides(v->array.rank, v->sizes, v->strides);
  return tt_new_view(a, result_place(a, lane), &v->array);
}

// Sizes and elements

static bool dim(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  int64_t index = op->num_operands > 1 ? index_operand(a, lane, op->operands[1]) : 0;
  if (op->num_operands > 1 && (index < 0 || index >= x->rank))
    return tt_fault(a, lane, "out of bounds: a shape of rank %d has no dimension %" PRId64, x->rank, index);
  *result_place(a, lane) = op->num_operands > 1 ? x->sizes[index] : x->rank;
  return true;
}
PER_LANE(run_dim, dim)

const int64_t *tt_map_operands(actor *a, int lane, tt_values operands) {
  int64_t *values = (int64_t *)tt_scratch(a, (size_t)operands.count);
  for (int i = 0; i < operands.count; i++)
    values[i] = index_operand(a, lane, operands.at[i]);
  return values;
}

int64_t tt_extreme_of_map(actor *a, int lane, tt_attr *map, tt_values operands, bool least) {
  const int64_t *values = tt_map_operands(a, lane, operands);
  int64_t best = least ? INT64_MAX : INT64_MIN;
  for (int i = 0; i < map->count; i++) {
    int64_t value = tt_expr_eval(map->exprs[i], values, values + map->num_dims);
    best = (value < best) == least ? value : best;
  }
  return best;
}

static bool apply(actor *a, tt_op *op, int lane) {
  *result_place(a, lane) = tt_extreme_of_map(a, lane, op->props[0], tt_operands(op), op->kind == TT_AFFINE_MIN);
  return true;
}
PER_LANE(run_apply, apply)

const array *tt_find_element(actor *a, int lane, int64_t *offset) {
  const tt_op *op = a->ins->op;
  int first = op->group_starts[op->info->num_operand_groups - 1];
  const array *x = tt_open_array(a, lane, operand_at(a, first - 1)[lane]);
  if (!x)
    return NULL;
  int64_t index[TT_MAX_DIMS];
  if (op->kind == TT_AFFINE_LOAD || op->kind == TT_AFFINE_STORE)
    tt_eval_map(op->props[0], tt_map_operands(a, lane, (tt_values){op->operands + first, op->num_operands - first}),
                index);
  else
    for (int i = 0; i < x->rank; i++)
      index[i] = (int64_t)operand_at(a, first + i)[lane];
  *offset = offset_at(x, index);
  return tt_check_index(a, lane, x, index) ? x : NULL;
}

static bool load(actor *a, tt_op *op, int lane) {
  (void)op;
  int64_t offset;
  const array *x = tt_find_element(a, lane, &offset);
  return x && read_element(a, lane, x, offset, result_place(a, lane), a->lanes);
}
PER_LANE(run_load, load)

static bool store(actor *a, tt_op *op, int lane) {
  int64_t offset;
  const array *x = tt_find_element(a, lane, &offset);
  if (x && op->num_results)
    x = tt_new_version(a, lane, result_place(a, lane), x, 1);
  a->machine->idle_polls = 0;
  return x && write_element(a, lane, x, offset, operand_at(a, 0) + lane, a->lanes);
}
PER_LANE(run_store, store)

static bool cast(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (x && op->kind == TT_MEMREF_CAST) {
    view v;
    tt_begin_view(&v, x);
    return give_view(a, op, lane, &v);
  }
  *result_place(a, lane) = operand_at(a, 0)[lane];
  return x && tt_check_array_type(a, lane, x, tt_result(op)->type);
}
PER_LANE(run_cast, cast)

// Slices

bool tt_narrow_view(actor *a, int lane, view *v, int dim, int64_t offset, int64_t size, int64_t stride) {
  __int128 last = offset + ((__int128)size - 1) * stride;
  if (size < 0 || (size && (offset < 0 || offset >= v->sizes[dim] || last < 0 || last >= v->sizes[dim])))
    return tt_fault(a, lane,
                    "out of bounds: %s takes %" PRId64 " elements from index %" PRId64 " in steps of %" PRId64
                    " along dimension %d, whose size is %" PRId64,
                    a->ins->op->info->name, size, offset, stride, dim, v->sizes[dim]);
  v->array.offset = add_product(v->array.offset, offset, v->strides[dim]);
  v->sizes[dim] = size;
  v->strides[dim] = add_product(0, v->strides[dim], stride);
  return true;
}

static bool take_slice(actor *a, int lane, const array *whole, view *v) {
  const tt_slice *slice = a->ins->data;
  tt_begin_view(v, whole);
  v->array.rank = 0;
  for (int i = 0; i < whole->rank; i++) {
    if (!tt_narrow_view(a, lane, v, i, mixed_operand(a, lane, slice->offsets.at[i]),
                        mixed_operand(a, lane, slice->sizes.at[i]), mixed_operand(a, lane, slice->strides.at[i])))
      return false;
    if (slice->dropped >> i & 1)
      continue;
    v->sizes[v->array.rank] = v->sizes[i];
    v->strides[v->array.rank++] = v->strides[i];
  }
  return true;
}

static bool prepare_slice(decoder *d, instruction *ins) {
  tt_slice *slice = tt_decoder_alloc(d, sizeof(tt_slice));
  *slice = tt_slice_of(ins->op);
  ins->data = slice;
  return true;
}

static bool extract_slice(actor *a, tt_op *op, int lane) {
  bool copies = op->kind == TT_TENSOR_EXTRACT_SLICE;
  const array *whole = shape_operand(a, lane, op->operands[0]);
  view v;
  if (!whole || !take_slice(a, lane, whole, &v))
    return false;
  return copies ? tt_copy_array(a, lane, result_place(a, lane), TENSOR_STORAGE, &v.array) != NULL
                : give_view(a, op, lane, &v);
}
PER_LANE(run_extract_slice, extract_slice)

/// tensor.parallel_insert_slice updates the loop's argument.
static bool insert_slice(actor *a, tt_op *op, int lane) {
  const array *source = array_operand(a, lane, op->operands[0]);
  const array *dest = source ? array_operand(a, lane, op->operands[1]) : NULL;
  uint64_t *place = op->num_results ? result_place(a, lane) : operand_at(a, 1) + lane;
  view v;
  return dest && (dest = tt_new_version(a, lane, place, dest, count_of(source->rank, source->sizes))) &&
         take_slice(a, lane, dest, &v) && tt_copy_elements(a, lane, &v.array, source);
}
PER_LANE(run_insert_slice, insert_slice)

// Reshapes

static bool give_reshaped(actor *a, tt_op *op, int lane, view *v) {
  if (!tt_result(op)->type->encoding || tt_is_any_tensor(tt_result(op)->type))
    tt_dense_strides(v->array.rank, v->sizes, v->strides);
  return give_view(a, op, lane, v);
}

static bool collapse(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  tt_reassociation groups = tt_reassociation_of(op);
  view v;
  tt_begin_view(&v, x);
  v.array.rank = groups.count;
  for (int i = 0; i < groups.count; i++) {
    v.sizes[i] = 1;
    v.strides[i] = x->strides[groups.starts[i + 1] - 1];
    for (int d = groups.starts[i + 1] - 1; d >= groups.starts[i]; d--) {
      if (x->sizes[d] != 1 && v.sizes[i] == 1)
        v.strides[i] = x->strides[d];
      if (x->sizes[d] != 1 && count_of(x->rank, x->sizes) && x->strides[d] != add_product(0, v.strides[i], v.sizes[i]))
        return tt_fault(a, lane, "wrong layout: dimension %d is not contiguous with the next, so they cannot be merged",
                        d);
      v.sizes[i] = add_product(0, v.sizes[i], x->sizes[d]);
    }
  }
  return give_reshaped(a, op, lane, &v);
}
PER_LANE(run_collapse, collapse)

static bool check_count(actor *a, int lane, int rank, const int64_t *sizes, int64_t count) {
  int64_t product = 1;
  for (int i = 0; i < rank && product >= 0; i++)
    if (sizes[i] < 0 || __builtin_mul_overflow(product, sizes[i], &product))
      product = -1;
  return product == count || tt_fault(a, lane, "wrong shape: the sizes of this %s do not multiply to %" PRId64,
                                      a->ins->op->info->name, count);
}

static bool expand(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  tt_reassociation groups = tt_reassociation_of(op);
  tt_mixed_list sizes = tt_mixed_operands(op, 1);
  view v;
  tt_begin_view(&v, x);
  v.array.rank = sizes.count;
  for (int d = 0; d < sizes.count; d++) {
    v.sizes[d] = mixed_operand(a, lane, sizes.at[d]);
    v.strides[d] = 1;
  }
  for (int i = 0; i < groups.count; i++) {
    int first = groups.starts[i], end = groups.starts[i + 1];
    if (!check_count(a, lane, end - first, v.sizes + first, x->sizes[i]))
      return false;
    for (int d = end - 1; d >= first; d--)
      v.strides[d] = d == end - 1 ? x->strides[i] : add_product(0, v.strides[d + 1], v.sizes[d + 1]);
  }
  return give_reshaped(a, op, lane, &v);
}
PER_LANE(run_expand, expand)

static bool reshape(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  const array *shape = x ? array_operand(a, lane, op->operands[1]) : NULL;
  if (!shape)
    return false;
  if (*shape->sizes > TT_MAX_DIMS)
    return tt_fault(a, lane, "a shape has at most %d dimensions", TT_MAX_DIMS);
  view v;
  tt_begin_view(&v, x);
  v.array.rank = (int)*shape->sizes;
  for (int64_t d = 0; d < v.array.rank; d++) {
    uint64_t bits = 0;
    if (!read_element(a, lane, shape, offset_at(shape, &d), &bits, 1))
      return false;
    v.sizes[d] = tt_sign_extend(bits, shape->element.type.width);
  }
  return check_count(a, lane, v.array.rank, v.sizes, count_of(x->rank, x->sizes)) && give_reshaped(a, op, lane, &v);
}
PER_LANE(run_reshape, reshape)

// Other views

static bool bitcast(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  view v;
  tt_begin_view(&v, x);
  v.array.element = tt_element_format(tt_result(op)->type->element);
  return give_view(a, op, lane, &v);
}
PER_LANE(run_bitcast, bitcast)

static bool transpose(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  view v;
  tt_begin_view(&v, x);
  for (int d = 0; d < x->rank; d++) {
    v.sizes[d] = x->sizes[tt_map_dim(tt_memref_transpose_permutation(op), d)];
    v.strides[d] = x->strides[tt_map_dim(tt_memref_transpose_permutation(op), d)];
  }
  return give_view(a, op, lane, &v);
}
PER_LANE(run_transpose, transpose)

static bool reinterpret(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  tt_mixed_list sizes = tt_memref_reinterpret_cast_sizes(op), strides = tt_memref_reinterpret_cast_strides(op);
  view v;
  tt_begin_view(&v, x);
  v.array.rank = sizes.count;
  v.array.offset = mixed_operand(a, lane, tt_memref_reinterpret_cast_offsets(op).at[0]);
  for (int d = 0; d < sizes.count; d++) {
    v.strides[d] = mixed_operand(a, lane, strides.at[d]);
    if ((v.sizes[d] = mixed_operand(a, lane, sizes.at[d])) < 0)
      return tt_fault(a, lane, "dimension %d cannot have the size %" PRId64, d, v.sizes[d]);
  }
  return give_view(a, op, lane, &v);
}
PER_LANE(run_reinterpret, reinterpret)

void tt_sizes_of(actor *a, int lane, tt_type *type, tt_values dynamic, int64_t *sizes) {
  for (int d = 0, next = 0; d < type->rank; d++)
    sizes[d] = type->shape[d] == TT_DYNAMIC ? index_operand(a, lane, dynamic.at[next++]) : type->shape[d];
}

static bool view_bytes(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  tt_type *type = tt_result(op)->type;
  int64_t shift = index_operand(a, lane, tt_memref_view_byte_shift(op));
  view v;
  tt_begin_view(&v, x);
  v.array.rank = type->rank;
  v.array.element = tt_element_format(type->element);
  v.array.start = add_product(add_product(x->start, x->offset, 1), shift, 1);
  v.array.offset = 0;
  tt_sizes_of(a, lane, type, tt_memref_view_dynamic_sizes(op), v.sizes);
  int64_t bytes = (int64_t)v.array.element.words * v.array.element.bytes;
  for (int d = 0; d < type->rank && bytes >= 0; d++)
    if (v.sizes[d] < 0 || __builtin_mul_overflow(bytes, v.sizes[d], &bytes))
      bytes = -1;
  if (bytes < 0 || shift < 0 || shift > *x->sizes - bytes)
    return tt_fault(a, lane, "out of bounds: this view does not fit in its %" PRId64 " bytes", *x->sizes);
  return give_reshaped(a, op, lane, &v);
}
PER_LANE(run_view_bytes, view_bytes)

static bool metadata(actor *a, tt_op *op, int lane) {
  const array *x = shape_operand(a, lane, op->operands[0]);
  if (!x)
    return false;
  if (op->kind == TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX)
    return *result_place(a, lane) = (x->storage->serial << 40) + (uint64_t)x->start, true;
  result_at(a, 1)[lane] = x->offset;
  for (int d = 0; d < x->rank; d++) {
    result_at(a, 2 + d)[lane] = x->sizes[d];
    result_at(a, 2 + x->rank + d)[lane] = x->strides[d];
  }
  return tt_new_view(a, result_place(a, lane),
                     &(array){.storage = x->storage, .element = x->element, .start = x->start});
}
PER_LANE(run_metadata, metadata)

/// Its storage is the pointer's whole buffer. A pointer into none gets an empty one, so only an access faults.
static bool view_pointee(actor *a, tt_op *op, int lane) {
  const tt_interpreter_launch *launch = a->machine->launch;
  uint64_t address = operand_at(a, 0)[lane], apart = tt_interpreter_address(0);
  uint64_t index = (address + apart / 2) / apart - 1;
  tt_interpreter_buffer buffer =
      index < (uint64_t)launch->buffer_count ? launch->buffers[index] : (tt_interpreter_buffer){0};
  array *x = tt_borrow_array(a, result_place(a, lane), LASTING_STORAGE, tt_result(op)->type->element,
                             &(tt_host_value){.data = buffer.data});
  x->storage->size = (int64_t)buffer.size;
  x->start = (int64_t)(address - (index + 1) * apart);
  return true;
}
PER_LANE(run_view_pointee, view_pointee)

const meaning tt_view_meanings[] = {
    {TT_TRITON_PTR_TO_MEMREF, run_view_pointee, ARRAY_LEVEL, NULL},
    {TT_AFFINE_APPLY, run_apply, ANY_LEVEL, NULL},
    {TT_AFFINE_MIN, run_apply, ANY_LEVEL, NULL},
    {TT_AFFINE_MAX, run_apply, ANY_LEVEL, NULL},
    {TT_TENSOR_DIM, run_dim, ARRAY_LEVEL, NULL},
    {TT_MEMREF_DIM, run_dim, ARRAY_LEVEL, NULL},
    {TT_TENSOR_RANK, run_dim, ARRAY_LEVEL, NULL},
    {TT_MEMREF_RANK, run_dim, ARRAY_LEVEL, NULL},
    {TT_TENSOR_EXTRACT, run_load, ARRAY_LEVEL, NULL},
    {TT_MEMREF_LOAD, run_load, ARRAY_LEVEL, NULL},
    {TT_AFFINE_LOAD, run_load, ARRAY_LEVEL, NULL},
    {TT_TENSOR_INSERT, run_store, ARRAY_LEVEL, NULL},
    {TT_MEMREF_STORE, run_store, ARRAY_LEVEL, NULL},
    {TT_AFFINE_STORE, run_store, ARRAY_LEVEL, NULL},
    {TT_TENSOR_CAST, run_cast, ARRAY_LEVEL, NULL},
    {TT_MEMREF_CAST, run_cast, ARRAY_LEVEL, NULL},
    {TT_MEMREF_MEMORY_SPACE_CAST, tt_run_move, ARRAY_LEVEL, NULL},
    {TT_MEMREF_ASSUME_ALIGNMENT, tt_run_move, ARRAY_LEVEL, NULL},
    {TT_TENSOR_EXTRACT_SLICE, run_extract_slice, ARRAY_LEVEL, prepare_slice},
    {TT_MEMREF_SUBVIEW, run_extract_slice, ARRAY_LEVEL, prepare_slice},
    {TT_TENSOR_INSERT_SLICE, run_insert_slice, ARRAY_LEVEL, prepare_slice},
    {TT_TENSOR_PARALLEL_INSERT_SLICE, run_insert_slice, ARRAY_LEVEL, prepare_slice},
    {TT_TENSOR_COLLAPSE_SHAPE, run_collapse, ARRAY_LEVEL, NULL},
    {TT_MEMREF_COLLAPSE_SHAPE, run_collapse, ARRAY_LEVEL, NULL},
    {TT_TENSOR_EXPAND_SHAPE, run_expand, ARRAY_LEVEL, NULL},
    {TT_MEMREF_EXPAND_SHAPE, run_expand, ARRAY_LEVEL, NULL},
    {TT_TENSOR_RESHAPE, run_reshape, ARRAY_LEVEL, NULL},
    {TT_MEMREF_RESHAPE, run_reshape, ARRAY_LEVEL, NULL},
    {TT_TENSOR_BITCAST, run_bitcast, ARRAY_LEVEL, NULL},
    {TT_MEMREF_TRANSPOSE, run_transpose, ARRAY_LEVEL, NULL},
    {TT_MEMREF_REINTERPRET_CAST, run_reinterpret, ARRAY_LEVEL, NULL},
    {TT_MEMREF_VIEW, run_view_bytes, ARRAY_LEVEL, NULL},
    {TT_MEMREF_EXTRACT_STRIDED_METADATA, run_metadata, ARRAY_LEVEL, NULL},
    {TT_MEMREF_EXTRACT_ALIGNED_POINTER_AS_INDEX, run_metadata, ARRAY_LEVEL, NULL},
    {0},
};

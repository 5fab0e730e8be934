// Rewrites ops on vectors as ops on their rows, which run along the last dimension. LLVM keeps a vector in registers
// only if its length is a power of two, so a last dimension of 48 makes three rows of 16. Each result is put together
// again for users that stay as they are, and that code is erased if there are none.

#include "Vectors.h"

#include <string.h>

enum { MAX_ROWS = 1 << 12, SHORTEST_PIECE = 2, LEAST_COLUMN = 4 };

typedef struct splitter {
  tt_builder b;
  tt_map rows;
  tt_arena *arena;
} splitter;

static int64_t last_size(tt_type *type) { return type->rank ? type->shape[type->rank - 1] : 1; }

static int64_t row_length(tt_type *type) {
  int64_t size = last_size(type), piece = size & -size;
  return piece >= SHORTEST_PIECE ? piece : size;
}

static bool is_cut(tt_type *type) { return row_length(type) != last_size(type); }
static bool has_rows(tt_type *type) { return tt_is_vector(type) && (type->rank > 1 || is_cut(type)); }
static int num_rows(tt_type *type) { return has_rows(type) ? (int)(type->num_elements / row_length(type)) : 1; }

static tt_type *row_type(tt_type *type) {
  return has_rows(type) ? tt_vector_type(row_length(type), type->element) : type;
}

/// The type that has the same rows, one after the other.
static tt_type *matrix_type(tt_type *type) {
  return tt_with_shape(type, 2, (int64_t[]){num_rows(type), row_length(type)});
}

/// The position of a row's first element.
static void locate_row(tt_type *type, int64_t row, int64_t *position) {
  tt_delinearize(row * row_length(type), type->rank, type->shape, position);
}

static tt_value *extract_row(tt_builder *b, tt_value *vector, int64_t row) {
  return tt_vector_extract(b, tt_reshape_vector(b, vector, matrix_type(vector->type)), (tt_ints){&row, 1});
}

static tt_value **new_rows(splitter *s, tt_type *type) { return TT_NEW_ARRAY(s->arena, tt_value *, num_rows(type)); }

static tt_value *constant_row(splitter *s, tt_builder *b, tt_attr *dense, int row) {
  int length = tt_dense_is_splat(dense) ? 1 : (int)row_length(dense->type);
  uint64_t *numbers = TT_NEW_ARRAY(s->arena, uint64_t, length);
  for (int i = 0; i < length; i++)
    numbers[i] = tt_dense_at(dense, (int64_t)row * length + i);
  return tt_arith_constant(b, tt_dense_attr(row_type(dense->type), length, numbers));
}

/// A scalar or a vector of one dimension is its own row.
static tt_value *row_of(splitter *s, tt_value *value, int64_t row) {
  if (!has_rows(value->type))
    return value;
  tt_value **rows = tt_map_get(&s->rows, value);
  if (!rows)
    tt_map_put(&s->rows, value, rows = new_rows(s, value->type));
  if (!rows[row]) {

    tt_builder b = tt_builder_after_value(value);
    rows[row] =
        tt_constant_attr(value) ? constant_row(s, &b, tt_constant_attr(value), (int)row) : extract_row(&b, value, row);
  }
  return rows[row];
}

static tt_value *element_of(splitter *s, tt_value *vector, int64_t index) {
  if (!tt_is_vector(vector->type))
    return vector;
  int64_t length = row_length(vector->type), lane = index % length;
  return tt_vector_extract(&s->b, row_of(s, vector, index / length), (tt_ints){&lane, !!vector->type->rank});
}

static void replace_by_rows(splitter *s, tt_value *old, tt_value **rows) {
  tt_type *type = old->type;
  if (!has_rows(type)) {
    tt_replace_all_uses(old, rows[0]);
    return;
  }
  int first_id = s->b.module->num_values;
  tt_value *whole = tt_ub_poison(&s->b, matrix_type(type));
  for (int row = 0; row < num_rows(type); row++)
    whole = tt_vector_insert(&s->b, rows[row], whole, TT_MIXED(tt_static(row)));
  whole = tt_reshape_vector(&s->b, whole, type);
  // A folder may give an older value, some of whose users these rows do not reach.
  if (whole->id >= first_id)
    tt_map_put(&s->rows, whole, rows);
  tt_replace_all_uses(old, whole);
}

static bool finish(splitter *s, tt_op *op, tt_value **rows) {
  replace_by_rows(s, tt_result(op), rows);
  tt_erase_op(op);
  return true;
}

static bool split_elementwise(splitter *s, tt_op *op) {
  tt_value **operands = TT_NEW_ARRAY(s->arena, tt_value *, op->num_operands);
  tt_value ***rows = TT_NEW_ARRAY(s->arena, tt_value **, op->num_results);
  tt_type **types = TT_NEW_ARRAY(s->arena, tt_type *, op->num_results);
  for (int i = 0; i < op->num_results; i++) {
    types[i] = row_type(op->results[i]->type);
    rows[i] = new_rows(s, op->results[i]->type);
  }
  for (int row = 0; row < num_rows(tt_result(op)->type); row++) {
    for (int i = 0; i < op->num_operands; i++)
      operands[i] = row_of(s, op->operands[i], row);
    tt_op *part = tt_build_like(&s->b, op, (tt_values){operands, op->num_operands}, (tt_types){types, op->num_results});
    for (int i = 0; i < op->num_results; i++)
      rows[i][row] = part->results[i];
  }
  for (int i = 0; i < op->num_results; i++)
    replace_by_rows(s, op->results[i], rows[i]);
  tt_erase_op(op);
  return true;
}

static bool split_broadcast(splitter *s, tt_op *op) {
  tt_value *source = op->operands[0];
  tt_type *from = source->type, *to = tt_result(op)->type;
  tt_value **rows = new_rows(s, to), **stretched = new_rows(s, from);
  for (int row = 0; row < num_rows(to); row++) {
    int64_t position[TT_MAX_DIMS], index = 0;
    locate_row(to, row, position);
    for (int d = 0; d < from->rank; d++)
      index = index * from->shape[d] + position[d + to->rank - from->rank] % from->shape[d];
    index /= row_length(from);
    if (!stretched[index])
      stretched[index] = tt_broadcast_to(
          &s->b, last_size(from) == 1 ? element_of(s, source, index) : row_of(s, source, index), row_type(to));
    rows[row] = stretched[index];
  }
  return finish(s, op, rows);
}

/// Interleaving the two halves of a matrix moves the top bit of each element's index to the bottom. Once for each bit
/// of the row's number, that is the transposition. `count` is a power of two that divides the rows' length.
static tt_value **transpose_by_shuffles(splitter *s, tt_value **rows, int count) {
  int length = (int)rows[0]->type->num_elements;
  int64_t *mask = TT_NEW_ARRAY(s->arena, int64_t, length);
  for (int stage = 1; stage < count; stage *= 2) {
    tt_value **next = TT_NEW_ARRAY(s->arena, tt_value *, count);
    for (int row = 0; row < count; row++) {
      for (int i = 0; i < length; i++)
        mask[i] = (row % 2 * length + i) / 2 + i % 2 * length;
      next[row] = tt_vector_shuffle(&s->b, rows[row / 2], rows[row / 2 + count / 2], (tt_ints){mask, length});
    }
    rows = next;
  }
  tt_value **columns = TT_NEW_ARRAY(s->arena, tt_value *, length);
  for (int column = 0; column < length; column++) {
    tt_value *row = rows[column * count / length];
    for (int i = 0; i < count; i++)
      mask[i] = column * count % length + i;
    columns[column] = count == length ? row : tt_vector_shuffle(&s->b, row, row, (tt_ints){mask, count});
  }
  return columns;
}

static bool transposes_by_shuffles(int64_t rows, int64_t length) {
  return rows > 1 && tt_is_power_of_two(rows) && tt_is_power_of_two(length) && length >= rows;
}

/// Element i of the result is element sources[i] of the operand.
static bool split_permutation(splitter *s, tt_op *op, const int64_t *sources) {
  tt_value *source = op->operands[0];
  tt_type *type = tt_result(op)->type;
  int64_t length = row_length(type), old_length = row_length(source->type);
  tt_value **rows = new_rows(s, type), **elements = TT_NEW_ARRAY(s->arena, tt_value *, length);
  for (int row = 0; row < num_rows(type); row++) {
    const int64_t *from = sources + row * length;
    bool whole = length == old_length && type->rank && source->type->rank && from[0] % length == 0;
    for (int i = 0; i < length; i++)
      whole &= from[i] == from[0] + i;
    for (int i = 0; !whole && i < length; i++)
      elements[i] = element_of(s, source, from[i]);
    rows[row] = whole ? row_of(s, source, from[0] / length)
                      : tt_vector_from_elements(&s->b, row_type(type), (tt_values){elements, (int)length});
  }
  return finish(s, op, rows);
}

static bool split_reordering(splitter *s, tt_op *op) {
  tt_type *from = op->operands[0]->type, *to = tt_result(op)->type;
  tt_ints order = op->kind == TT_VECTOR_TRANSPOSE ? tt_vector_transpose_permutation(op) : (tt_ints){NULL, 0};
  if (order.count == 2 && order.at[0] == 1 && transposes_by_shuffles(from->shape[0], from->shape[1])) {
    tt_value **rows = new_rows(s, from);
    for (int row = 0; row < num_rows(from); row++)
      rows[row] = row_of(s, op->operands[0], row);
    return finish(s, op, transpose_by_shuffles(s, rows, num_rows(from)));
  }
  int64_t *sources = TT_NEW_ARRAY(s->arena, int64_t, to->num_elements), position[TT_MAX_DIMS], old[TT_MAX_DIMS];
  for (int64_t i = 0; i < to->num_elements; i++) {
    tt_delinearize(i, to->rank, to->shape, position);
    for (int d = 0; d < order.count; d++)
      old[order.at[d]] = position[d];
    sources[i] = order.count ? tt_linearize(from->rank, from->shape, old) : i;
  }
  return split_permutation(s, op, sources);
}

/// The index of the first element at a position, or -1 if that is not static.
static int64_t first_element(tt_type *type, tt_mixed_list position) {
  int64_t numbers[TT_MAX_DIMS] = {0};
  for (int d = 0; d < position.count; d++)
    if ((numbers[d] = position.at[d].number) < 0)
      return -1;
  return tt_linearize(type->rank, type->shape, numbers);
}

static bool split_extract(splitter *s, tt_op *op) {
  tt_value *source = tt_vector_extract_source(op);
  tt_type *type = tt_result(op)->type;
  int64_t first = first_element(source->type, tt_vector_extract_position(op));
  if (first < 0 || (tt_is_vector(type) && !type->rank))
    return false;
  tt_value **rows = new_rows(s, type);
  for (int row = 0; row < num_rows(type); row++)
    rows[row] = tt_is_vector(type) ? row_of(s, source, first / row_length(type) + row) : element_of(s, source, first);
  return finish(s, op, rows);
}

static bool split_insert(splitter *s, tt_op *op) {
  tt_value *value = tt_vector_insert_value(op), *dest = tt_vector_insert_dest(op), **rows = new_rows(s, dest->type);
  int64_t first = first_element(dest->type, tt_vector_insert_position(op)), length = row_length(dest->type);
  if (first < 0)
    return false;
  for (int row = 0; row < num_rows(dest->type); row++) {
    int64_t part = row - first / length;
    if (part < 0 || part >= num_rows(value->type))
      rows[row] = row_of(s, dest, row);
    else if (value->type->rank)
      rows[row] = row_of(s, value, part);
    else
      rows[row] = tt_vector_insert(&s->b, value, row_of(s, dest, row), TT_MIXED(tt_static(first % length)));
  }
  return finish(s, op, rows);
}

static bool split_mask(splitter *s, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_value **rows = new_rows(s, type);
  for (int row = 0; row < num_rows(type); row++) {
    int64_t position[TT_MAX_DIMS];
    locate_row(type, row, position);
    tt_value *zero = tt_constant_index(&s->b, 0), *start = tt_constant_index(&s->b, position[type->rank - 1]);
    tt_value *end = tt_arith_subi(&s->b, op->operands[type->rank - 1], start);
    for (int d = 0; d < type->rank - 1; d++) {
      tt_value *inside = tt_arith_cmpi(&s->b, TT_CMPI_SGT, op->operands[d], tt_constant_index(&s->b, position[d]));
      end = tt_arith_select(&s->b, inside, end, zero);
    }
    rows[row] = tt_vector_create_mask(&s->b, row_type(type), TT_VALUES(end));
  }
  return finish(s, op, rows);
}

static bool split_outer_product(splitter *s, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_value *lhs = tt_vector_outerproduct_lhs(op), *rhs = tt_vector_outerproduct_rhs(op), **rows = new_rows(s, type);
  tt_value *acc = tt_vector_outerproduct_acc(op);
  for (int row = 0; row < num_rows(type); row++) {
    int pieces = (int)(last_size(type) / row_length(type));
    tt_value *factor = tt_broadcast_to(&s->b, type->rank > 1 ? element_of(s, lhs, row / pieces) : rhs, row_type(type));
    tt_value *other = row_of(s, type->rank > 1 ? rhs : lhs, row % pieces);
    rows[row] =
        tt_combine_product(&s->b, tt_vector_outerproduct_kind(op), factor, other, acc ? row_of(s, acc, row) : NULL);
  }
  return finish(s, op, rows);
}

/// Combines whole rows first, and then the lanes of each if the last dimension is reduced.
static bool split_reduction(splitter *s, tt_op *op) {
  tt_value *source = tt_vector_multi_reduction_source(op), *acc = tt_vector_multi_reduction_acc(op);
  tt_type *from = source->type;
  tt_combining_kind kind = tt_vector_multi_reduction_kind(op);
  tt_ints dims = tt_vector_multi_reduction_reduction_dims(op);
  if (!from->rank || (tt_is_vector(acc->type) && !acc->type->rank))
    return false;
  int64_t kept[TT_MAX_DIMS], position[TT_MAX_DIMS];
  memcpy(kept, from->shape, sizeof(int64_t) * (size_t)from->rank);
  bool reduces_lanes = false;
  for (int i = 0; i < dims.count; i++) {
    kept[dims.at[i]] = 1;
    reduces_lanes |= dims.at[i] == from->rank - 1;
  }
  tt_value **sums = new_rows(s, from), **rows = new_rows(s, acc->type);
  for (int row = 0; row < num_rows(from); row++) {
    locate_row(from, row, position);
    for (int d = 0; d < from->rank; d++)
      position[d] %= kept[d];
    int64_t first = tt_linearize(from->rank, kept, position);
    tt_value **sum = &sums[reduces_lanes ? first : first / row_length(from)], *next = row_of(s, source, row);
    *sum = *sum ? tt_combine_values(&s->b, kind, *sum, next) : next;
  }
  for (int i = 0; reduces_lanes && i < acc->type->num_elements; i++)
    sums[i] = tt_vector_reduction(&s->b, kind, sums[i], element_of(s, acc, i));
  int length = (int)row_length(acc->type);
  for (int row = 0; row < num_rows(acc->type); row++)
    rows[row] = !reduces_lanes ? tt_combine_values(&s->b, kind, row_of(s, acc, row), sums[row])
                : acc->type->rank
                    ? tt_vector_from_elements(&s->b, row_type(acc->type), (tt_values){sums + row * length, length})
                    : sums[0];
  return finish(s, op, rows);
}

// Transfers

/// The transfer of one row, and whether that row lies within the base. A row that repeats an element has no map.
static tt_value *row_transfer(splitter *s, tt_vector_transfer *t, tt_type *type, int row) {
  tt_builder *b = &s->b;
  int64_t position[TT_MAX_DIMS];
  locate_row(type, row, position);
  tt_value **indices = tt_arena_copy(s->arena, t->indices.at, sizeof(tt_value *) * (size_t)t->indices.count);
  tt_value *inside = tt_constant_bool(b, true);
  for (int d = 0; d < type->rank; d++) {
    int dim = tt_map_dim(t->map, d);
    if (dim < 0)
      continue;
    indices[dim] = tt_arith_addi(b, indices[dim], tt_constant_index(b, position[d]));
    if (t->in_bounds >> d & 1 || d == type->rank - 1)
      continue;
    tt_value *size = tt_mixed_value(b, tt_dim(b, t->base, dim));
    inside = tt_arith_andi(b, inside, tt_arith_cmpi(b, TT_CMPI_SLT, indices[dim], size));
  }
  t->indices.at = indices;
  t->in_bounds >>= type->rank - 1;
  t->mask = t->mask ? row_of(s, t->mask, row) : NULL;
  t->map = tt_map_dim(t->map, type->rank - 1) < 0
               ? NULL
               : tt_affine_map(b->ctx, t->map->num_dims, 0, 1, &t->map->exprs[type->rank - 1]);
  return inside;
}

/// Builds an scf.if unless `condition` is true, and returns it. Its `otherwise` may be NULL.
static tt_op *begin_guard(tt_builder *b, tt_value *condition, tt_value *otherwise) {
  if (tt_is_int(condition, 1))
    return NULL;
  tt_op *guard = tt_scf_if(b, otherwise ? TT_TYPES(otherwise->type) : TT_NO_TYPES, condition, otherwise);
  if (otherwise) {
    *b = tt_builder_at_end(tt_scf_if_else(guard));
    tt_scf_yield(b, TT_VALUES(otherwise));
  }
  *b = tt_builder_at_end(tt_scf_if_then(guard));
  return guard;
}

static tt_value *end_guard(tt_builder *b, tt_op *guard, tt_value *value) {
  if (!guard)
    return value;
  tt_scf_yield(b, (tt_values){&value, value != NULL});
  return value ? tt_result(guard) : NULL;
}

static tt_value *read_row(splitter *s, tt_vector_transfer t, tt_type *type, int row, tt_value *padding) {
  tt_value *inside = row_transfer(s, &t, type, row);
  tt_builder b = s->b;
  tt_op *guard = begin_guard(&b, inside, t.map ? tt_broadcast_to(&b, padding, row_type(type)) : padding);
  tt_value *value = t.map ? tt_vector_transfer_read(&b, row_type(type), &t, padding)
                          : (tt_is_tensor(t.base->type) ? tt_tensor_extract : tt_memref_load)(&b, t.base, t.indices);
  return tt_broadcast_to(&s->b, end_guard(&b, guard, value), row_type(type));
}

/// A mask has the dimensions in the base's order, which must be that of the rows.
static bool can_split_transfer(const tt_vector_transfer *t) {
  for (int d = 0; t->mask && d < t->map->count; d++)
    if (tt_map_dim(t->map, d) < 0 || (d && tt_map_dim(t->map, d) < tt_map_dim(t->map, d - 1)))
      return false;
  return !tt_is_vector(t->base->type->element);
}

/// vector.load and vector.store, whose dimensions are the last ones of the memref.
static bool split_access(splitter *s, tt_op *op) {
  bool stores = !op->num_results;
  tt_value *base = op->operands[stores], *vector = stores ? op->operands[0] : tt_result(op), *indices[TT_MAX_DIMS];
  tt_values corner = tt_operand_group(op, 1 + stores);
  int outer = corner.count - vector->type->rank;
  if (vector->type->rank < 2 || outer < 0 || tt_is_vector(base->type->element))
    return false;
  tt_value **rows = new_rows(s, vector->type);
  for (int row = 0; row < num_rows(vector->type); row++) {
    int64_t position[TT_MAX_DIMS] = {0};
    locate_row(vector->type, row, position + outer);
    for (int d = 0; d < corner.count; d++)
      indices[d] = tt_arith_addi(&s->b, corner.at[d], tt_constant_index(&s->b, position[d]));
    if (stores)
      tt_vector_store(&s->b, row_of(s, vector, row), base, (tt_values){indices, corner.count});
    else
      rows[row] = tt_vector_load(&s->b, row_type(vector->type), base, (tt_values){indices, corner.count});
  }
  if (!stores)
    replace_by_rows(s, vector, rows);
  tt_erase_op(op);
  return true;
}

/// Whether the elements of a matrix's columns are neighbours in the base, and those of its rows are not.
static bool runs_along_columns(const tt_vector_transfer *t) {
  if (t->map->count != 2 || tt_map_dim(t->map, 0) < 0 || tt_map_dim(t->map, 1) < 0)
    return false;
  tt_strides strides;
  if (tt_is_memref(t->base->type) && tt_memref_strides(t->base->type, &strides))
    return strides.at[tt_map_dim(t->map, 0)] == 1 && strides.at[tt_map_dim(t->map, 1)] != 1;
  return tt_map_dim(t->map, 0) == t->map->num_dims - 1;
}

static void swap_dimensions(splitter *s, tt_vector_transfer *t) {
  t->map = tt_affine_map(s->b.ctx, t->map->num_dims, 0, 2, (tt_expr *[]){t->map->exprs[1], t->map->exprs[0]});
  t->in_bounds = t->in_bounds >> 1 | (t->in_bounds & 1) << 1;
}

static bool split_read(splitter *s, tt_op *op) {
  tt_vector_transfer t = tt_vector_transfer_of(op);
  tt_type *type = tt_result(op)->type;
  if (!can_split_transfer(&t))
    return false;
  bool transposes = runs_along_columns(&t) && !t.mask && transposes_by_shuffles(type->shape[1], type->shape[0]);
  if (transposes) {
    type = tt_with_shape(type, 2, (int64_t[]){type->shape[1], type->shape[0]});
    swap_dimensions(s, &t);
  }
  tt_value **rows = new_rows(s, type);
  for (int row = 0; row < num_rows(type); row++) {
    int64_t position[TT_MAX_DIMS];
    locate_row(type, row, position);
    for (int d = 0; d < type->rank; d++)
      position[d] *= tt_map_dim(t.map, d) >= 0;
    tt_value *same = rows[tt_linearize(type->rank, type->shape, position) / row_length(type)];
    rows[row] = same ? same : read_row(s, t, type, row, tt_vector_transfer_read_padding(op));
  }
  return finish(s, op, transposes ? transpose_by_shuffles(s, rows, num_rows(type)) : rows);
}

/// The columns of a matrix, by way of `height` rows, which is a power of two. Those that it lacks repeat its last.
static tt_value **columns_of(splitter *s, tt_value *matrix, int height) {
  tt_type *type = matrix->type;
  int64_t count = type->shape[0], length = row_length(type), pieces = type->shape[1] / length;
  tt_value **columns = TT_NEW_ARRAY(s->arena, tt_value *, type->shape[1]),
           **rows = TT_NEW_ARRAY(s->arena, tt_value *, height);
  int64_t *kept = TT_NEW_ARRAY(s->arena, int64_t, count);
  for (int64_t i = 0; i < count; i++)
    kept[i] = i;
  for (int64_t piece = 0; piece < pieces; piece++) {
    for (int row = 0; row < height; row++)
      rows[row] = row_of(s, matrix, TT_MIN(row, count - 1) * pieces + piece);
    tt_value **turned = transpose_by_shuffles(s, rows, height);
    for (int64_t i = 0; i < length; i++)
      columns[piece * length + i] = tt_vector_shuffle(&s->b, turned[i], turned[i], (tt_ints){kept, (int)count});
  }
  return columns;
}

static bool split_write(splitter *s, tt_op *op) {
  tt_vector_transfer whole = tt_vector_transfer_of(op);
  tt_value *value = tt_vector_transfer_write_value(op);
  if (!can_split_transfer(&whole))
    return false;
  tt_type *type = value->type;
  tt_value **columns = NULL;
  // A row would be scattered, with a store for each element.
  if (runs_along_columns(&whole) && !whole.mask && type->shape[0] >= LEAST_COLUMN &&
      (whole.in_bounds == 3 || tt_has_static_shape(whole.base->type))) {
    int height = 1 << (tt_log2((uint64_t)type->shape[0] - 1) + 1);
    if (transposes_by_shuffles(height, row_length(type))) {
      columns = columns_of(s, value, height);
      type = tt_with_shape(type, 2, (int64_t[]){type->shape[1], height});
      swap_dimensions(s, &whole);
    }
  }
  for (int row = 0; row < num_rows(type); row++) {
    tt_vector_transfer t = whole;
    tt_value *inside = row_transfer(s, &t, type, row), *part = columns ? columns[row] : row_of(s, value, row);
    tt_builder b = s->b;
    tt_op *guard = begin_guard(&b, inside, op->num_results ? t.base : NULL);
    tt_op *write = tt_vector_transfer_write(&b, part, &t);
    tt_value *written = end_guard(&b, guard, op->num_results ? tt_result(write) : NULL);
    whole.base = written ? written : whole.base;
  }
  tt_replace_results(NULL, op, (tt_values){&whole.base, op->num_results});
  return true;
}

// Loops

static bool is_split(tt_type *type) {
  return has_rows(type) && type->num_elements > 0 && type->num_elements / row_length(type) <= MAX_ROWS;
}

/// Carries the rows of each vector. The yield takes them from the whole vector until its own turn comes.
static void split_loop(splitter *s, tt_op *loop) {
  for (int i = loop->num_results - 1; i >= 0; i--) {
    tt_type *type = loop->results[i]->type;
    if (!is_split(type))
      continue;
    tt_value **carried = new_rows(s, type), **results = new_rows(s, type);
    tt_builder end = tt_builder_before(tt_scf_for_yield(loop));
    tt_value *last = tt_reshape_vector(&end, tt_scf_for_yield(loop)->operands[i], matrix_type(type));
    for (int row = 0; row < num_rows(type); row++) {
      carried[row] = tt_scf_for_add_carried(loop, row_of(s, tt_scf_for_inits(loop).at[i], row));
      results[row] = loop->results[loop->num_results - 1];
      tt_value *next = extract_row(&end, last, row);
      tt_set_operand(tt_scf_for_yield(loop), loop->num_results - 1, next);
    }
    s->b = tt_builder_at_start(tt_scf_for_body(loop));
    replace_by_rows(s, tt_scf_for_carried(loop).at[i], carried);
    s->b = tt_builder_after(loop);
    replace_by_rows(s, loop->results[i], results);
    tt_scf_for_erase_carried(loop, i);
  }
}

static bool split(splitter *s, tt_op *op) {
  bool any = op->kind == TT_VECTOR_MULTI_REDUCTION || op->kind == TT_VECTOR_OUTERPRODUCT;
  for (int i = 0; i < op->num_operands + op->num_results; i++) {
    tt_type *type = (i < op->num_operands ? op->operands[i] : op->results[i - op->num_operands])->type;
    if (has_rows(type) && !is_split(type))
      return false;
    any |= has_rows(type);
  }
  if (!any)
    return false;
  s->b = tt_builder_before(op);
  switch (op->kind) {
  case TT_VECTOR_BROADCAST: return split_broadcast(s, op);
  case TT_VECTOR_TRANSPOSE:
  case TT_VECTOR_SHAPE_CAST: return split_reordering(s, op);
  case TT_VECTOR_EXTRACT: return split_extract(s, op);
  case TT_VECTOR_INSERT: return split_insert(s, op);
  case TT_VECTOR_CREATE_MASK: return split_mask(s, op);
  case TT_VECTOR_OUTERPRODUCT: return split_outer_product(s, op);
  case TT_VECTOR_MULTI_REDUCTION: return split_reduction(s, op);
  case TT_VECTOR_LOAD:
  case TT_VECTOR_STORE: return split_access(s, op);
  case TT_VECTOR_TRANSFER_READ: return has_rows(tt_result(op)->type) && split_read(s, op);
  case TT_VECTOR_TRANSFER_WRITE: return has_rows(op->operands[0]->type) && split_write(s, op);
  default:
    return tt_has_trait(op, TT_TRAIT_ELEMENTWISE) && op->num_results && !op->num_regions && split_elementwise(s, op);
  }
}

static void split_regions(splitter *s, tt_op *parent) {
  for (int r = 0; r < parent->num_regions; r++)
    TT_FOR_BLOCKS (block, &parent->regions[r]) {
      tt_op **ops = NULL;
      TT_FOR_OPS (op, block)
        arrput(ops, op);
      for (ptrdiff_t i = 0; i < arrlen(ops); i++) {
        if (ops[i]->kind == TT_SCF_FOR)
          split_loop(s, ops[i]);
        if (!split(s, ops[i]))
          split_regions(s, ops[i]);
      }
      arrfree(ops);
    }
}

void tt_split_into_rows(tt_op *root, tt_arena *arena) {
  split_regions(&(splitter){.rows = {.arena = arena}, .arena = arena}, root);
  tt_erase_dead_ops(root);
}

// An access through a view, as kernels write it by hand: the pointers are base + rows[:, None] * stride + ..., and the
// mask is 0 <= i < size along each checked dimension.

#include "TensorViews.h"
#include "tt/IR/Rewriter.h"

#include <math.h>

typedef struct access {
  tt_value *pointers, *mask; // the mask may be NULL
} access;

/// The consecutive coordinates from `first`.
static tt_value *coordinates_from(tt_builder *b, tt_value *first, int64_t count) {
  tt_value *range = tt_triton_make_range(b, tt_tensor_type(1, &count, tt_i32(b->ctx), NULL), 0, count);
  range = tt_cast_int(b, range, first->type);
  return tt_arith_addi(b, tt_spread(b, first, range->type), range);
}

static tt_value *lay_along(tt_builder *b, tt_value *vector, int dim, int rank) {
  for (int d = 0; d < rank; d++)
    vector = d == dim ? vector : tt_add_dim(b, vector, d);
  return vector;
}

static tt_value *lies_inside(tt_builder *b, tt_value *at, tt_value *size) {
  tt_value *from_start = tt_arith_cmpi(b, TT_CMPI_SGE, at, tt_constant_int(b, at->type, 0));
  tt_value *before_end = tt_arith_cmpi(b, TT_CMPI_SLT, at, tt_spread(b, size, at->type));
  return tt_arith_andi(b, from_start, before_end);
}

/// `coordinates` has a vector for each dimension, and `checked` a bit.
static access locate(tt_builder *b, const tt_view *view, tt_value *const *coordinates, uint32_t checked) {
  int64_t shape[TT_MAX_RANK];
  for (int d = 0; d < view->rank; d++)
    shape[d] = coordinates[d]->type->num_elements;
  tt_type *tile = tt_tensor_type(view->rank, shape, tt_i64(b->ctx), NULL);
  access a = {view->parts[0], NULL};
  for (int d = 0; d < view->rank; d++) {
    tt_value *at = lay_along(b, coordinates[d], d, view->rank), *wide = tt_cast_int(b, at, tile->element);
    tt_value *offsets = tt_arith_muli(b, wide, tt_spread(b, tt_view_strides(view)[d], wide->type));
    tt_type *like = d ? tile : offsets->type;
    a.pointers = tt_spread(b, a.pointers, like);
    a.pointers = tt_triton_addptr(b, a.pointers, tt_spread(b, offsets, like));
    if (checked >> d & 1)
      a.mask = tt_narrow_mask(b, a.mask, tt_spread(b, lies_inside(b, at, tt_view_sizes(view)[d]), tile));
  }
  return a;
}

static access locate_tile(tt_builder *b, const tt_view *view, tt_value *const *firsts, uint32_t checked) {
  tt_value *coordinates[TT_MAX_RANK] = {0};
  for (int d = 0; d < view->rank; d++)
    coordinates[d] = coordinates_from(b, firsts[d], view->type->element->shape[d]);
  return locate(b, view, coordinates, checked);
}

static access locate_block(tt_builder *b, const tt_view *view, tt_ints checked_dims) {
  uint32_t checked = 0;
  for (int i = 0; i < checked_dims.count; i++)
    checked |= UINT32_C(1) << (checked_dims.at[i] & 31);
  return locate_tile(b, view, tt_view_extras(view), checked);
}

static access locate_rows(tt_builder *b, const tt_view *view, tt_value *rows, tt_value *column) {
  tt_value *coordinates[TT_MAX_RANK] = {tt_cast_int(b, rows, tt_i32(b->ctx))};
  coordinates[1] = coordinates_from(b, column, view->type->element->shape[1]);
  return locate(b, view, coordinates, ~UINT32_C(0));
}

/// A descriptor's tile may lack leading dimensions of size 1, and `pads_with_nan` is an i1.
static tt_op *replace_with_load(tt_builder *b, tt_op *op, access a, tt_value *pads_with_nan) {
  tt_type *type = tt_pointee_like(a.pointers->type), *wanted = tt_result(op)->type;
  tt_value *other = NULL;
  if (a.mask && tt_is_float_like(type) && !tt_is_int(pads_with_nan, 0)) {
    tt_value *nan = tt_constant_float(b, type->element, NAN);
    other = tt_spread(b, tt_arith_select(b, pads_with_nan, nan, tt_constant_bits(b, type->element, 0)), type);
  }
  tt_value *loaded = tt_triton_load(b, a.pointers, a.mask, other);
  tt_op *load = loaded->op;
  static const char *const kept[] = {"cache", "evict", "isVolatile"};
  for (int i = 0; i < TT_COUNT(kept); i++)
    tt_set_attr(load, kept[i], tt_op_attr(op, kept[i]));
  loaded = tt_reshape_to(b, loaded, (tt_ints){wanted->shape, wanted->rank});
  tt_replace_op(NULL, op, tt_triton_bitcast(b, wanted, loaded));
  return load;
}

static tt_value *fit_to(tt_builder *b, tt_value *tile, access a) {
  tt_type *type = tt_pointee_like(a.pointers->type);
  return tt_triton_bitcast(b, type, tt_reshape_to(b, tile, (tt_ints){type->shape, type->rank}));
}

static tt_op *replace_with_store(tt_builder *b, tt_op *op, access a, tt_value *tile) {
  tt_op *store = tt_triton_store(b, a.pointers, fit_to(b, tile, a), a.mask);
  tt_set_attr(store, "cache", tt_op_attr(op, "cache"));
  tt_set_attr(store, "evict", tt_op_attr(op, "evict"));
  tt_erase_op(op);
  return store;
}

static tt_op *replace_with_atomic(tt_builder *b, tt_op *op, const tt_view *view) {
  // By signed, unsigned and float elements.
  static const tt_atomic_kind kinds[][3] = {
      [TT_REDUCE_ADD] = {TT_ATOMIC_ADD, TT_ATOMIC_ADD, TT_ATOMIC_FADD},
      [TT_REDUCE_MIN] = {TT_ATOMIC_MIN, TT_ATOMIC_UMIN},
      [TT_REDUCE_MAX] = {TT_ATOMIC_MAX, TT_ATOMIC_UMAX},
      [TT_REDUCE_AND] = {TT_ATOMIC_AND, TT_ATOMIC_AND},
      [TT_REDUCE_OR] = {TT_ATOMIC_OR, TT_ATOMIC_OR},
      [TT_REDUCE_XOR] = {TT_ATOMIC_XOR, TT_ATOMIC_XOR},
  };
  tt_type *element = view->type->element->element;
  tt_atomic_kind kind =
      kinds[tt_triton_descriptor_reduce_kind(op)][tt_is_float_like(element) ? 2 : element->signedness == TT_UNSIGNED];
  if (!kind)
    return tt_op_error(op, "this kind of tt.descriptor_reduce has no atomic operation for its element type"), NULL;
  access a = locate_tile(b, view, tt_triton_descriptor_reduce_indices(op).at, ~UINT32_C(0));
  tt_value *tile = fit_to(b, tt_triton_descriptor_reduce_src(op), a);
  tt_value *old = tt_triton_atomic_rmw(b, kind, a.pointers, tile, a.mask, TT_SEMANTIC_RELAXED, TT_SCOPE_GPU);
  tt_erase_op(op);
  return old->op;
}

static bool has_layout(tt_values values) {
  for (int i = 0; i < values.count; i++)
    if (values.at[i]->type->encoding)
      return true;
  return false;
}

tt_op *tt_rewrite_view_access(tt_op *op, const tt_view *view) {
  if (has_layout(tt_operands(op)) || has_layout(tt_results(op)))
    return tt_op_error(op, "cannot rewrite %s once its tensors have layouts; compile the Triton IR instead",
                       op->info->name),
           NULL;
  tt_builder builder = tt_builder_before(op), *b = &builder;
  access a;
  switch (op->kind) {
  case TT_TRITON_LOAD:
    a = locate_block(b, view, tt_triton_load_boundary_check(op));
    return replace_with_load(b, op, a, tt_constant_bool(b, tt_triton_load_padding(op) == TT_PAD_NAN));
  case TT_TRITON_STORE:
    a = locate_block(b, view, tt_triton_store_boundary_check(op));
    return replace_with_store(b, op, a, tt_triton_store_value(op));
  case TT_TRITON_DESCRIPTOR_LOAD:
    a = locate_tile(b, view, tt_triton_descriptor_load_indices(op).at, ~UINT32_C(0));
    return replace_with_load(b, op, a, *tt_view_extras(view));
  case TT_TRITON_DESCRIPTOR_STORE:
    a = locate_tile(b, view, tt_triton_descriptor_store_indices(op).at, ~UINT32_C(0));
    return replace_with_store(b, op, a, tt_triton_descriptor_store_src(op));
  case TT_TRITON_DESCRIPTOR_GATHER:
    a = locate_rows(b, view, tt_triton_descriptor_gather_x_offsets(op), tt_triton_descriptor_gather_y_offset(op));
    return replace_with_load(b, op, a, *tt_view_extras(view));
  case TT_TRITON_DESCRIPTOR_SCATTER:
    a = locate_rows(b, view, tt_triton_descriptor_scatter_x_offsets(op), tt_triton_descriptor_scatter_y_offset(op));
    return replace_with_store(b, op, a, tt_triton_descriptor_scatter_src(op));
  case TT_TRITON_DESCRIPTOR_REDUCE: return replace_with_atomic(b, op, view);
  default: return tt_op_error(op, "%s cannot take a block pointer or descriptor", op->info->name), NULL;
  }
}

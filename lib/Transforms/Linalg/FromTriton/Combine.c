// Reductions, scans and histograms.

#include "Kernel.h"

#include <math.h>

// A reduction of the innermost dimension keeps this many running results. A long one keeps more, to hide latency.
enum { RUNNING = 16, RUNNING_IF_LONG = 64, LONG = 512 };

static tt_value **new_values(kernel *k, int count) { return TT_NEW_ARRAY(k->arena, tt_value *, count); }

/// Builds a copy of the op's region, and puts what it gives in place of `second`.
static void combine(kernel *k, tt_builder *b, const tt_op *op, tt_value *const *first, tt_value **second) {
  const tt_block *body = op->regions[0].first;
  tt_map map = {.arena = k->arena};
  for (int i = 0; i < body->num_args; i++)
    tt_map_put(&map, body->args[i], i < op->num_operands ? first[i] : second[i - op->num_operands]);
  for (const tt_op *inner = body->first; inner != body->last; inner = inner->next)
    tt_clone(b, inner, &map);
  for (int i = 0; i < op->num_operands; i++)
    second[i] = tt_mapped(&map, body->last->operands[i]);
}

static void fill(kernel *k, tt_op *before, tt_type *type, tt_value *scalar, tt_value *buffer) {
  nest n;
  place p = tt_begin_nest_over(&n, k, before, type);
  tt_nest_write(&n, buffer, type, &p, scalar);
  tt_end_nest(&n);
}

/// The type of an operand with the axis cut to `size`.
static tt_type *cut(const tt_op *op, int operand, int64_t size) {
  tt_type *type = op->operands[operand]->type;
  int64_t shape[TT_MAX_DIMS];
  for (int dim = 0; dim < type->rank; dim++)
    shape[dim] = dim == tt_triton_reduce_axis(op) ? size : type->shape[dim];
  return tt_tensor_type(type->rank, shape, type->element, NULL);
}

/// The identity of a region that is one common op on floats, else NULL.
static tt_value *identity_of(tt_builder *b, const tt_op *op) {
  const tt_block *body = op->regions[0].first;
  const tt_op *only = body->first;
  if (op->num_operands != 1 || only->next != body->last || only->num_operands != 2 ||
      only->operands[0] == only->operands[1] || only->operands[0]->block != body || only->operands[1]->block != body ||
      body->last->operands[0]->op != only || tt_element_bits(tt_result(only)->type) < 16)
    return NULL;
  switch (only->kind) {
  case TT_ARITH_ADDF: return tt_constant_float(b, tt_result(only)->type, -0.0);
  case TT_ARITH_MAXNUMF:
  case TT_ARITH_MINNUMF: return tt_constant_float(b, tt_result(only)->type, NAN);
  default: return NULL;
  }
}

/// Fills `buffers` with `width` running results along the axis. Without an identity, they start as the first elements.
static void accumulate(kernel *k, tt_op *op, int64_t width, tt_value **buffers) {
  tt_type *type = op->operands[0]->type;
  int axis = (int)tt_triton_reduce_axis(op), count = op->num_operands;
  for (int i = 0; i < count; i++)
    buffers[i] = tt_new_buffer(k, cut(op, i, width));
  tt_builder b = tt_builder_before(op);
  tt_value *identity = type->shape[axis] > width ? identity_of(&b, op) : NULL;
  if (identity)
    fill(k, op, cut(op, 0, width), identity, buffers[0]);
  nest n;
  tt_begin_nest(&n, k, op);
  place from, to;
  tt_expr *round = NULL;
  for (int dim = 0; dim < type->rank; dim++) {
    round = dim == axis ? tt_add_loop(&n, type->shape[dim] / width, true) : round;
    to.at[dim] = tt_add_loop(&n, dim == axis ? width : type->shape[dim], false);
    from.at[dim] = dim == axis ? tt_expr_add(tt_expr_scale(round, width), to.at[dim]) : to.at[dim];
  }
  tt_value **old = new_values(k, count), **fresh = new_values(k, count), **combined = new_values(k, count);
  for (int i = 0; i < count; i++) {
    combined[i] = fresh[i] = tt_element(&n, op->operands[i], &from);
    old[i] = tt_nest_read(&n, buffers[i], cut(op, i, width), &to);
  }
  tt_value *number = tt_index_as_i32(&n, round);
  tt_value *is_first = identity ? tt_constant_bool(&n.inside, false)
                                : tt_arith_cmpi(&n.inside, TT_CMPI_EQ, number, tt_constant_i32(&n.inside, 0));
  if (!tt_is_int(is_first, 1))
    combine(k, &n.inside, op, old, combined);
  for (int i = 0; i < count; i++)
    tt_nest_write(&n, buffers[i], cut(op, i, width), &to, tt_arith_select(&n.inside, is_first, fresh[i], combined[i]));
  tt_end_nest(&n);
}

/// Combines the two halves of the running results, which lie along the last dimension of their buffers.
static void halve(kernel *k, tt_op *op, int64_t half, tt_value **buffers) {
  int count = op->num_operands;
  int64_t rows = buffers[0]->type->num_elements / (2 * half);
  nest n;
  place row =
      tt_begin_nest_over(&n, k, op, tt_tensor_type(3, (int64_t[]){rows, 1, half}, buffers[0]->type->element, NULL));
  place other = row;
  other.at[1] = tt_expr_plus(row.at[1], 1);
  tt_value **first = new_values(k, count), **second = new_values(k, count);
  for (int i = 0; i < count; i++) {
    tt_type *both = tt_tensor_type(3, (int64_t[]){rows, 2, half}, op->operands[i]->type->element, NULL);
    tt_value *view = tt_view_buffer(&n.outside, buffers[i], both);
    first[i] = tt_nest_read(&n, view, both, &row);
    second[i] = tt_nest_read(&n, view, both, &other);
  }
  combine(k, &n.inside, op, first, second);
  for (int i = 0; i < count; i++) {
    tt_type *one = tt_tensor_type(3, (int64_t[]){rows, 1, half}, second[i]->type, NULL);
    buffers[i] = tt_new_buffer(k, cut(op, i, half));
    tt_nest_write(&n, tt_view_buffer(&n.outside, buffers[i], one), one, &row, second[i]);
  }
  tt_end_nest(&n);
}

void tt_convert_reduce(kernel *k, tt_op *op) {
  int axis = (int)tt_triton_reduce_axis(op);
  int64_t size = op->operands[0]->type->shape[axis];
  int64_t width = axis == tt_innermost_dim(op->operands[0]->type)
                      ? TT_MIN(size & -size, size < LONG ? RUNNING : RUNNING_IF_LONG)
                      : 1;
  tt_value **buffers = new_values(k, op->num_operands);
  accumulate(k, op, width, buffers);
  for (; width > 1; width /= 2)
    halve(k, op, width / 2, buffers);
  tt_builder b = tt_builder_before(op);
  for (int i = 0; i < op->num_results; i++)
    if (tt_is_tensor(op->results[i]->type))
      tile_of(k, op->results[i])->buffer = buffers[i];
    else
      tt_replace_all_uses(op->results[i],
                          tt_from_held(&b, tt_memref_load(&b, buffers[i], TT_NO_VALUES), op->results[i]->type));
}

/// Leaves `b` in the body, before a yield of the values that came in.
static tt_op *enter_loop(tt_builder *b, int64_t first, int64_t end, tt_values inits) {
  tt_value *lower = tt_constant_index(b, first), *upper = tt_constant_index(b, end);
  tt_op *loop = tt_scf_for(b, lower, upper, tt_constant_index(b, 1), inits);
  *b = tt_builder_at_end(tt_scf_for_body(loop));
  b->before = tt_scf_yield(b, tt_scf_for_carried(loop));
  return loop;
}

static tt_value **load_each(kernel *k, tt_builder *b, const tt_op *op, tt_value *const *buffers, tt_values at) {
  tt_value **elements = new_values(k, op->num_operands);
  for (int i = 0; i < op->num_operands; i++)
    elements[i] = tt_from_held(b, tt_memref_load(b, buffers[i], at), op->operands[i]->type->element);
  return elements;
}

/// Works in place, on each buffer seen as what lies before the axis, the axis, and what lies after it.
void tt_convert_scan(kernel *k, tt_op *op) {
  tt_type *type = op->operands[0]->type;
  int axis = (int)tt_triton_scan_axis(op), count = op->num_operands;
  int64_t shape[3] = {1, 1, 1};
  for (int dim = 0; dim < type->rank; dim++)
    shape[(dim >= axis) + (dim > axis)] *= type->shape[dim];
  tt_builder b = tt_builder_before(op);
  tt_value **views = new_values(k, count), *at[3];
  for (int i = 0; i < count; i++) {
    tt_value *buffer = tile_of(k, op->results[i])->buffer = tt_new_buffer(k, op->results[i]->type);
    tt_write_tile(k, op, op->operands[i], buffer);
    views[i] = tt_view_buffer(&b, buffer, tt_with_shape(buffer->type, 3, shape));
  }
  bool reverses = tt_triton_scan_reverse(op);
  at[0] = tt_scf_for_counter(enter_loop(&b, 0, shape[0], TT_NO_VALUES));
  at[2] = tt_scf_for_counter(enter_loop(&b, 0, shape[2], TT_NO_VALUES));
  at[1] = tt_constant_index(&b, reverses ? shape[1] - 1 : 0);
  tt_op *loop = enter_loop(&b, 1, shape[1], (tt_values){load_each(k, &b, op, views, (tt_values){at, 3}), count});
  at[1] = (reverses ? tt_arith_subi : tt_arith_addi)(&b, at[1], tt_scf_for_counter(loop));
  tt_value **totals = load_each(k, &b, op, views, (tt_values){at, 3});
  combine(k, &b, op, tt_scf_for_carried(loop).at, totals);
  for (int i = 0; i < count; i++) {
    tt_memref_store(&b, tt_to_held(&b, totals[i]), views[i], (tt_values){at, 3});
    tt_set_operand(b.before, i, totals[i]);
  }
}

/// An element that is masked off or has no bin adds 0 to the first.
void tt_convert_histogram(kernel *k, tt_op *op) {
  tt_type *type = tt_result(op)->type;
  tt_value *buffer = tile_of(k, tt_result(op))->buffer = tt_new_buffer(k, type);
  tt_builder outside = tt_builder_before(op);
  fill(k, op, type, tt_constant_int(&outside, type->element, 0), buffer);
  nest n;
  tt_builder *b = &n.inside;
  place p = tt_begin_nest_over(&n, k, op, op->operands[0]->type);
  n.reductions = (uint32_t)((UINT64_C(1) << n.num_loops) - 1);
  tt_value *bins = tt_view_buffer(&n.outside, buffer, tt_with_shape(buffer->type, 1, &type->num_elements));
  tt_value *bin = tt_arith_index_castui(b, tt_index_type(b->ctx), tt_element(&n, tt_triton_histogram_src(op), &p));
  tt_value *counts = tt_arith_cmpi(b, TT_CMPI_ULT, bin, tt_constant_index(b, type->num_elements));
  if (tt_triton_histogram_mask(op))
    counts = tt_arith_andi(b, counts, tt_element(&n, tt_triton_histogram_mask(op), &p));
  bin = tt_arith_select(b, counts, bin, tt_constant_index(b, 0));
  tt_value *one = tt_arith_extui(b, type->element, counts);
  tt_memref_store(b, tt_arith_addi(b, tt_memref_load(b, bins, TT_VALUES(bin)), one), bins, TT_VALUES(bin));
  tt_end_nest(&n);
}

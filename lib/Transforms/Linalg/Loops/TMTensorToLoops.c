// Loops for torch-mlir's scan, scatter and sort on buffers.

#include "Loops.h"

/// Builds a copy of the op's body on `args`, and returns what it yields.
static tt_value *apply_body(tt_builder *b, const tt_op *op, tt_values args, tt_arena *arena) {
  const tt_block *body = op->regions[0].first;
  tt_map map = {.arena = arena};
  for (int i = 0; i < args.count; i++)
    tt_map_put(&map, body->args[i], args.at[i]);
  for (const tt_op *inner = body->first; inner != body->last; inner = inner->next)
    tt_clone(b, inner, &map);
  return tt_mapped(&map, body->last->operands[0]);
}

static tt_mixed_list lines_along(tt_builder *b, tt_value *buffer, int dim) {
  tt_mixed_list ranges = {0};
  for (int d = 0; d < buffer->type->rank; d++)
    if (d != dim)
      tt_mixed_push(&ranges, tt_dim(b, buffer, d));
  return ranges;
}

static tt_loop_nest for_each_line(tt_builder *b, tt_loop_form form, tt_value *buffer, int dim) {
  return tt_build_loop_nest(b, form, lines_along(b, buffer, dim), 0);
}

static tt_value *line_of(tt_loop_nest *nest, tt_value *buffer, int dim) {
  int rank = buffer->type->rank;
  tt_slice slice = tt_box(tt_mixed_repeat(rank, 0), tt_mixed_repeat(rank, 1));
  slice.sizes.at[dim] = tt_dim(&nest->inside, buffer, dim);
  for (int i = 0; i < nest->depth; i++) {
    slice.offsets.at[i + (i >= dim)] = tt_dynamic(nest->counters[i]);
    slice.dropped |= UINT32_C(1) << (i + (i >= dim));
  }
  return tt_extract_slice(&nest->inside, buffer, &slice);
}

static tt_value *length_of(tt_builder *b, tt_value *line) { return tt_mixed_value(b, tt_dim(b, line, 0)); }

static void lower_scan(tt_op *op, tt_loop_form form, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  int dim = (int)tt_tm_tensor_scan_dimension(op);
  bool inclusive = tt_tm_tensor_scan_inclusive(op);
  tt_values inits = tt_tm_tensor_scan_inits(op);
  tt_value *zero = tt_constant_index(&b, 0), *one = tt_constant_index(&b, 1);
  tt_loop_nest nest = for_each_line(&b, form, inits.at[0], dim);
  tt_value *in = line_of(&nest, tt_tm_tensor_scan_inputs(op).at[0], dim), *out = line_of(&nest, inits.at[0], dim);
  tt_value *length = length_of(&nest.inside, out);

  tt_value *any = tt_arith_cmpi(&nest.inside, TT_CMPI_SGT, length, zero);
  b = tt_builder_at_end(tt_scf_if_then(tt_scf_if(&nest.inside, TT_NO_TYPES, any, false)));
  tt_value *first =
      inclusive ? tt_memref_load(&b, in, TT_VALUES(zero)) : tt_memref_load(&b, inits.at[1], tt_nest_counters(&nest));
  tt_memref_store(&b, first, out, TT_VALUES(zero));
  tt_op *loop = tt_scf_for(&b, one, length, one, TT_VALUES(first));
  tt_memref_store(&b, tt_result(loop), inits.at[1], tt_nest_counters(&nest));
  tt_scf_yield(&b, TT_NO_VALUES);

  b = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *i = tt_scf_for_counter(loop), *from = inclusive ? i : tt_arith_subi(&b, i, one);
  tt_value *element = tt_memref_load(&b, in, TT_VALUES(from));
  tt_value *total = apply_body(&b, op, TT_VALUES(tt_scf_for_carried(loop).at[0], element), arena);
  tt_memref_store(&b, total, out, TT_VALUES(i));
  tt_scf_yield(&b, TT_VALUES(total));
}

/// Only one of an update's own elements reaches each place, unless its indices move it along them.
static uint32_t serial_in_scatter(const tt_op *op) {
  if (tt_tm_tensor_scatter_unique_indices(op))
    return 0;
  int first_within = op->operands[2]->type->rank - op->operands[0]->type->rank + 1;
  tt_ints map = tt_tm_tensor_scatter_dimension_map(op);
  uint32_t serial = 1;
  for (int i = 0; i < op->operands[1]->type->shape[1]; i++) {
    int64_t dim = map.count ? map.at[i] : i;
    serial |= dim >= first_within ? 1u << (dim - first_within + 1) : 0;
  }
  return serial;
}

static void lower_scatter(tt_op *op, tt_loop_form form, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  tt_value *updates = op->operands[0], *indices = op->operands[1], *out = op->operands[2];
  tt_mixed_list ranges = tt_dims(&b, updates), at = tt_mixed_repeat(out->type->rank, 0);
  tt_loop_nest nest =
      tt_build_loop_nest(&b, form == TT_GRID_LOOPS ? form : TT_SERIAL_LOOPS, ranges, serial_in_scatter(op));
  b = nest.inside;
  for (int i = 1; i < nest.depth; i++)
    at.at[at.count - nest.depth + i] = tt_dynamic(nest.counters[i]);
  tt_ints map = tt_tm_tensor_scatter_dimension_map(op);
  for (int i = 0; i < indices->type->shape[1]; i++) {
    tt_value *offset = tt_memref_load(&b, indices, TT_VALUES(nest.counters[0], tt_constant_index(&b, i)));
    tt_mixed *sum = &at.at[map.count ? map.at[i] : i];
    *sum = tt_mixed_add(&b, *sum, tt_dynamic(tt_cast_int(&b, offset, tt_index_type(b.ctx))));
  }
  tt_values position = tt_mixed_to_values(&b, at);
  tt_value *update = tt_memref_load(&b, updates, tt_nest_counters(&nest)), *old = tt_memref_load(&b, out, position);
  tt_memref_store(&b, apply_body(&b, op, TT_VALUES(update, old), arena), out, position);
}

typedef struct sorter {
  tt_op *op;
  tt_arena *arena;
  int count;
  tt_value **lines, **spares; // for each init
  tt_value *length, *zero, *one;
} sorter;

static tt_value *in_order(const sorter *s, tt_builder *b, tt_value *first, tt_value *second) {
  tt_value **args = TT_NEW_ARRAY(s->arena, tt_value *, 2 * s->count);
  for (int i = 0; i < 2 * s->count; i++)
    args[i] = tt_memref_load(b, s->spares[i / 2], TT_VALUES(i % 2 ? second : first));
  return apply_body(b, s->op, (tt_values){args, 2 * s->count}, s->arena);
}

/// Merges the sorted runs from `start` to `middle` and from there to `end`. The left run wins a tie, whether the body
/// compares strictly or not, so the sort is stable.
static void merge_runs(const sorter *s, tt_builder *outside, tt_value *start, tt_value *middle, tt_value *end) {
  tt_op *loop = tt_scf_for(outside, start, end, s->one, TT_VALUES(start, middle));
  tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop)), *b = &inside;
  tt_value *left = tt_scf_for_carried(loop).at[0], *right = tt_scf_for_carried(loop).at[1];
  tt_value *has_left = tt_arith_cmpi(b, TT_CMPI_SLT, left, middle),
           *has_right = tt_arith_cmpi(b, TT_CMPI_SLT, right, end);
  tt_value *l = tt_arith_select(b, has_left, left, start), *r = tt_arith_select(b, has_right, right, start);
  tt_value *stays = in_order(s, b, l, r), *overtakes = in_order(s, b, r, l), *no = tt_constant_bool(b, false);
  tt_value *right_first = tt_arith_andi(b, has_right, tt_arith_select(b, stays, no, overtakes));
  tt_value *take_right = tt_arith_select(b, has_left, right_first, has_right);
  tt_value *from = tt_arith_select(b, take_right, right, left), *next = tt_arith_addi(b, from, s->one);
  for (int i = 0; i < s->count; i++)
    tt_memref_store(b, tt_memref_load(b, s->spares[i], TT_VALUES(from)), s->lines[i],
                    TT_VALUES(tt_scf_for_counter(loop)));
  left = tt_arith_select(b, take_right, left, next);
  tt_scf_yield(b, TT_VALUES(left, tt_arith_select(b, take_right, next, right)));
}

static void merge_pair(const sorter *s, tt_builder *b, tt_value *start, tt_value *width) {
  tt_value *middle = tt_arith_minsi(b, tt_arith_addi(b, start, width), s->length);
  merge_runs(s, b, start, middle, tt_arith_minsi(b, tt_arith_addi(b, middle, width), s->length));
}

/// Moves the builder into a loop that doubles the width of the runs, which it returns.
static tt_value *for_each_width(const sorter *s, tt_builder *b) {
  tt_types index = TT_TYPES(s->one->type);
  tt_op *loop = tt_scf_while(b, index, TT_VALUES(s->one));
  *b = tt_builder_at_end(tt_add_block(&loop->regions[0], index));
  tt_scf_condition(b, tt_arith_cmpi(b, TT_CMPI_SLT, b->block->args[0], s->length), tt_block_args(b->block));
  *b = tt_builder_at_end(tt_add_block(&loop->regions[1], index));
  tt_value *width = b->block->args[0];
  *b = tt_builder_before(tt_scf_yield(b, TT_VALUES(tt_arith_addi(b, width, width))));
  return width;
}

static void sort_lines(sorter *s, tt_builder *b, tt_loop_form form, tt_values inits, int dim) {
  tt_loop_nest nest = for_each_line(b, form, inits.at[0], dim);
  for (int i = 0; i < s->count; i++) {
    s->lines[i] = line_of(&nest, inits.at[i], dim);
    s->spares[i] = tt_alloc_buffer(&nest.inside, tt_dims(&nest.inside, s->lines[i]), s->lines[i]->type->element);
  }
  tt_builder inside = nest.inside;
  tt_value *width = for_each_width(s, &inside);
  for (int i = 0; i < s->count; i++)
    tt_memref_copy(&inside, s->lines[i], s->spares[i]);
  tt_op *loop = tt_scf_for(&inside, s->zero, s->length, tt_arith_addi(&inside, width, width), TT_NO_VALUES);
  inside = tt_builder_at_end(tt_scf_for_body(loop));
  merge_pair(s, &inside, tt_scf_for_counter(loop), width);
  tt_scf_yield(&inside, TT_NO_VALUES);
  for (int i = 0; i < s->count; i++)
    tt_memref_dealloc(&nest.inside, s->spares[i]);
}

/// The host doubles the width, and a thread merges one pair of runs.
static void sort_on_grids(sorter *s, tt_builder *b, tt_values inits, int dim) {
  tt_value **copies = TT_NEW_ARRAY(s->arena, tt_value *, s->count);
  for (int i = 0; i < s->count; i++)
    copies[i] = tt_alloc_buffer(b, tt_dims(b, inits.at[i]), inits.at[i]->type->element);
  tt_builder inside = *b;
  tt_value *width = for_each_width(s, &inside), *twice = tt_arith_addi(&inside, width, width);
  for (int i = 0; i < s->count; i++)
    tt_lower_to_loops(tt_linalg_copy(&inside, inits.at[i], copies[i]), TT_GRID_LOOPS, s->arena);
  tt_mixed_list ranges = lines_along(&inside, inits.at[0], dim);
  tt_mixed_push(&ranges, tt_dynamic(tt_arith_ceildivsi(&inside, s->length, twice)));
  tt_loop_nest nest = tt_build_grid_nest(&inside, ranges, 0);
  tt_value *start = tt_arith_muli(&nest.inside, nest.counters[--nest.depth], twice);
  for (int i = 0; i < s->count; i++) {
    s->lines[i] = line_of(&nest, inits.at[i], dim);
    s->spares[i] = line_of(&nest, copies[i], dim);
    tt_memref_dealloc(b, copies[i]);
  }
  merge_pair(s, &nest.inside, start, width);
}

static void lower_sort(tt_op *op, tt_loop_form form, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  tt_values inits = tt_tm_tensor_sort_inits(op);
  int dim = (int)tt_tm_tensor_sort_dimension(op);
  sorter s = {.op = op, .arena = arena, .count = inits.count, .zero = tt_constant_index(&b, 0)};
  s.one = tt_constant_index(&b, 1);
  s.lines = TT_NEW_ARRAY(arena, tt_value *, 2 * s.count);
  s.spares = s.lines + s.count;
  s.length = tt_mixed_value(&b, tt_dim(&b, inits.at[0], dim));
  if (form == TT_GRID_LOOPS)
    sort_on_grids(&s, &b, inits, dim);
  else
    sort_lines(&s, &b, form, inits, dim);
}

void tt_lower_tm_tensor_op(tt_op *op, tt_loop_form form, tt_arena *arena) {
  switch (op->kind) {
  case TT_TM_TENSOR_SCAN: lower_scan(op, form, arena); break;
  case TT_TM_TENSOR_SCATTER: lower_scatter(op, form, arena); break;
  case TT_TM_TENSOR_SORT: lower_sort(op, form, arena); break;
  default: return;
  }
  tt_erase_op(op);
}

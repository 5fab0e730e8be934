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

/// Loops over the lines of `buffer` that run along `dim`.
static tt_loop_nest for_each_line(tt_builder *b, tt_loop_form form, tt_value *buffer, int dim) {
  tt_mixed_list ranges = {0};
  for (int d = 0; d < buffer->type->rank; d++)
    if (d != dim)
      tt_mixed_push(&ranges, tt_dim(b, buffer, d));
  return tt_build_loop_nest(b, form, ranges, 0);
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

static void lower_scatter(tt_op *op, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  tt_value *updates = op->operands[0], *indices = op->operands[1], *out = op->operands[2];
  tt_mixed_list ranges = tt_dims(&b, updates), at = tt_mixed_repeat(out->type->rank, 0);
  tt_loop_nest nest = tt_build_loop_nest(&b, TT_SERIAL_LOOPS, ranges, 0);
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

/// Merges each pair of runs of `width` elements, and returns the new width.
static tt_value *merge_all_runs(const sorter *s, tt_builder *b, tt_value *width) {
  for (int i = 0; i < s->count; i++)
    tt_memref_copy(b, s->lines[i], s->spares[i]);
  tt_value *twice = tt_arith_addi(b, width, width);
  tt_op *loop = tt_scf_for(b, s->zero, s->length, twice, TT_NO_VALUES);
  tt_builder inside = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *start = tt_scf_for_counter(loop);
  tt_value *middle = tt_arith_minsi(&inside, tt_arith_addi(&inside, start, width), s->length);
  merge_runs(s, &inside, start, middle, tt_arith_minsi(&inside, tt_arith_addi(&inside, start, twice), s->length));
  tt_scf_yield(&inside, TT_NO_VALUES);
  return twice;
}

static void lower_sort(tt_op *op, tt_loop_form form, tt_arena *arena) {
  tt_builder b = tt_builder_before(op);
  tt_values inits = tt_tm_tensor_sort_inits(op);
  int dim = (int)tt_tm_tensor_sort_dimension(op);
  sorter s = {.op = op, .arena = arena, .count = inits.count, .zero = tt_constant_index(&b, 0)};
  s.one = tt_constant_index(&b, 1);
  s.lines = TT_NEW_ARRAY(arena, tt_value *, 2 * s.count);
  s.spares = s.lines + s.count;
  tt_loop_nest nest = for_each_line(&b, form, inits.at[0], dim);
  for (int i = 0; i < s.count; i++) {
    s.lines[i] = line_of(&nest, inits.at[i], dim);
    s.spares[i] = tt_alloc_buffer(&nest.inside, tt_dims(&nest.inside, s.lines[i]), s.lines[i]->type->element);
  }
  s.length = length_of(&nest.inside, s.lines[0]);

  tt_types index = TT_TYPES(s.one->type);
  tt_op *loop = tt_scf_while(&nest.inside, index, TT_VALUES(s.one));
  b = tt_builder_at_end(tt_add_block(&loop->regions[0], index));
  tt_scf_condition(&b, tt_arith_cmpi(&b, TT_CMPI_SLT, b.block->args[0], s.length), tt_block_args(b.block));
  b = tt_builder_at_end(tt_add_block(&loop->regions[1], index));
  tt_scf_yield(&b, TT_VALUES(merge_all_runs(&s, &b, b.block->args[0])));
  for (int i = 0; i < s.count; i++)
    tt_memref_dealloc(&nest.inside, s.spares[i]);
}

void tt_lower_tm_tensor_op(tt_op *op, tt_loop_form form, tt_arena *arena) {
  switch (op->kind) {
  case TT_TM_TENSOR_SCAN: lower_scan(op, form, arena); break;
  case TT_TM_TENSOR_SCATTER: lower_scatter(op, arena); break;
  case TT_TM_TENSOR_SORT: lower_sort(op, form, arena); break;
  default: return;
  }
  tt_erase_op(op);
}

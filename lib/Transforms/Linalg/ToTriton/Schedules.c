// Deals a kernel's loops out to programs, tiles and a serial loop. A sum of products becomes tt.dot, a reduction whose
// order is free keeps a tile of partial totals, and any other runs in its own order, for many results at once.

#include "Kernel.h"

#include "tt/Support/Chip.h"

#include <math.h>

enum {
  ELEMENTS = 1024, // of a tile without dots
  GROUP_ROWS = 8,  // of tiles that run together, and so share their operands in the L2 cache
  SHORT_REDUCTION = 16,
  DYNAMIC_ROW_TILE = 256,
  SMALLEST_SIDE = 16, // of a matrix instruction
};

static axis axis_of(kernel *k, uint32_t loops) {
  axis a = {loops, tt_static(1), .tile = 1};
  for (int loop = 0; loop < k->sizes.count; loop++)
    if (loops >> loop & 1)
      a.size = tt_mixed_mul(&k->host, a.size, k->sizes.at[loop]);
  a.likely_size = a.size.value ? k->assumed_size : TT_MAX(a.size.number, 1);
  return a;
}

static int64_t likely_tiles(const axis *a) { return (a->likely_size + a->tile - 1) / a->tile; }

static void set_tile(axis *a, int64_t least, int64_t most) {
  a->tile = least;
  while (a->tile < most && a->tile < a->likely_size)
    a->tile *= 2;
}

static void enter_frame(kernel *k, int count, const axis *axes) {
  k->frame = (frame){count, .known = TT_NEW(k->arena, tt_map)};
  k->frame.known->arena = k->arena;
  for (int i = 0; i < count; i++)
    k->frame.axes[i] = axes[i];
}

static tt_mixed tiles_along(kernel *k, const axis *a) {
  return tt_mixed_binary(&k->host, TT_EXPR_CEILDIV, a->size, tt_static(a->tile));
}

static tt_value *count_tiles(kernel *k, const axis *a) {
  tt_mixed count = tiles_along(k, a);
  return tt_kernel_mixed(k, count.number ? count : tt_static(1), tt_i32(k->b.ctx));
}

static void place_tile(kernel *k, axis *a, tt_value *number, int dim) {
  tt_type *type = tt_counter_type(k, a->size.number);
  number = tt_cast_int(&k->b, number, type);
  tt_place_axis(k, a, tt_arith_muli(&k->b, number, tt_constant_int(&k->b, type, a->tile)), dim);
}

static tt_mixed place_programs(kernel *k, axis *rows, axis *columns) {
  tt_value *program = tt_triton_get_program_id(&k->b, TT_AXIS_X), *across = count_tiles(k, columns);
  place_tile(k, rows, tt_arith_divui(&k->b, program, across), 0);
  place_tile(k, columns, rows->loops ? tt_arith_remui(&k->b, program, across) : program, 1);
  tt_mixed down = tiles_along(k, rows);
  return tt_mixed_mul(&k->host, down, tiles_along(k, columns));
}

static tt_type *tile_type(int64_t rows, int64_t columns, tt_type *element) {
  return tt_tensor_type(2, (int64_t[]){rows, columns}, element, NULL);
}

/// Moves the builder into a loop over the tiles of an axis.
static tt_op *enter_loop(kernel *k, const axis *a, int count, tt_value *const *inits) {
  tt_type *type = tt_counter_type(k, a->size.number);
  tt_value *zero = tt_constant_int(&k->b, type, 0), *end = tt_kernel_mixed(k, a->size, type);
  tt_op *loop = tt_scf_for(&k->b, zero, end, tt_constant_int(&k->b, type, a->tile), (tt_values){inits, count});
  k->b = tt_builder_at_end(tt_scf_for_body(loop));
  return loop;
}

static void leave_loop(kernel *k, tt_op *loop, tt_value **totals) {
  tt_scf_yield(&k->b, (tt_values){totals, loop->num_results});
  k->b = tt_builder_after(loop);
  for (int i = 0; i < loop->num_results; i++)
    totals[i] = loop->results[i];
}

// Reductions in any order

tt_type *tt_total_type(const tt_op *combiner) {
  tt_type *type = tt_kernel_type(tt_result(combiner)->type);
  bool rounds = combiner->kind == TT_ARITH_ADDF || combiner->kind == TT_ARITH_MULF;
  return rounds && tt_element_bits(type) < 32 ? tt_f32(type->ctx) : type;
}

static tt_value *converted(kernel *k, tt_value *value, tt_type *element) {
  tt_type *type = tt_with_element(value->type, element);
  if (type == value->type)
    return value;
  return tt_element_bits(type) > tt_element_bits(value->type) ? tt_arith_extf(&k->b, type, value)
                                                              : tt_arith_truncf(&k->b, type, value);
}

static tt_value *combined(kernel *k, const tt_op *combiner, tt_value *x, tt_value *y) {
  tt_value *values[] = {x, y};
  tt_spread_all(k, 2, values);
  tt_op_state state = {combiner->info, {{values, 1}, {values + 1, 1}}, .results = TT_TYPES(values[0]->type)};
  return tt_build_value(&k->b, &state);
}

/// What one step adds to a result, which is neutral beyond the end of `steps`.
static tt_value *term_of(kernel *k, const tt_structured *s, int result, const tt_map *values, const axis *steps) {
  const tt_op *combiner = tt_combiner_of(s, result);
  tt_value *term = combiner->operands[combiner->operands[0] == s->body->args[s->inputs.count + result]];
  term = converted(k, tt_body_value(k, values, term), tt_total_type(combiner));
  return tt_tile_select(k, steps->mask, term, tt_neutral_element(&k->b, combiner, tt_total_type(combiner)));
}

static tt_value *reduce_columns(kernel *k, const tt_op *combiner, tt_value *tile) {
  tt_type *element = tile->type->element;
  tt_op *reduce =
      tt_triton_reduce(&k->b, TT_TYPES(tt_tensor_type(1, tile->type->shape, element, NULL)), TT_VALUES(tile), 1);
  tt_block *block = tt_add_block(&reduce->regions[0], TT_TYPES(element, element));
  k->b = tt_builder_at_end(block);
  tt_triton_reduce_return(&k->b, TT_VALUES(combined(k, combiner, block->args[0], block->args[1])));
  k->b = tt_builder_after(reduce);
  return tt_triton_expand_dims(&k->b, tile_type(tile->type->shape[0], 1, element), tt_result(reduce), 1);
}

static tt_value *with_init(kernel *k, const tt_structured *s, int result, const position *p, tt_value *total) {
  const tt_op *combiner = tt_combiner_of(s, result);
  tt_value *init = tt_element_of(k, s->inits.at[result], p);
  tt_type *type = tt_element_type(init->type);
  total = combined(k, combiner, total, converted(k, init, tt_total_type(combiner)));
  return converted(k, total, type);
}

void tt_reduce_rows(kernel *k, const tt_structured *s, const position *p, tt_value **results) {
  const axis *rows = &k->frame.axes[0], *columns = &k->frame.axes[1];
  position loops = tt_loops_at(s, p, k->origin.at[last_loop(k->parallel)]);
  tt_map values = tt_run_body(k, s, &loops, NULL);
  for (int i = 0; i < s->inits.count; i++) {
    tt_value *terms = term_of(k, s, i, &values, columns);
    terms = tt_spread(k, terms, tile_type(rows->tile, columns->tile, tt_element_type(terms->type)));
    results[i] = with_init(k, s, i, p, reduce_columns(k, tt_combiner_of(s, i), terms));
  }
}

static bool is_contiguous_along_steps(const kernel *k, const tt_structured *s) {
  position p = s->inputs.count ? tt_operand_at(s, 0, &k->anchor_loops) : (position){0};
  while (p.rank && !p.at[p.rank - 1]->dims)
    p.rank--;
  return !p.rank || p.at[p.rank - 1]->dims & k->reductions;
}

static void start_totals(kernel *k, const tt_structured *s, const axis *rows, const axis *steps, tt_value **totals) {
  for (int i = 0; i < s->inits.count; i++) {
    const tt_op *combiner = tt_combiner_of(s, i);
    totals[i] = tt_neutral_element(&k->b, combiner, tile_type(rows->tile, steps->tile, tt_total_type(combiner)));
  }
}

/// Is the body of `loop`, whose steps are the frame's second axis.
static void add_to_totals(kernel *k, const tt_structured *s, const position *loops, tt_op *loop, tt_value **totals) {
  tt_map values = tt_run_body(k, s, loops, NULL);
  for (int i = 0; i < s->inits.count; i++)
    totals[i] =
        combined(k, tt_combiner_of(s, i), tt_scf_for_carried(loop).at[i], term_of(k, s, i, &values, &k->frame.axes[1]));
  leave_loop(k, loop, totals);
}

static tt_mixed schedule_tree(kernel *k, const tt_structured *s, tt_value **totals) {
  axis rows = axis_of(k, k->parallel), steps = axis_of(k, k->reductions), none = axis_of(k, 0);
  set_tile(&rows, 1, is_contiguous_along_steps(k, s) ? 1 : 16);
  set_tile(&steps, 2, (likely_tiles(&rows) < ENOUGH_PROGRAMS ? 8 : 1) * ELEMENTS / rows.tile);
  set_tile(&rows, rows.tile, ELEMENTS / steps.tile);
  tt_mixed programs = place_programs(k, &rows, &none);
  start_totals(k, s, &rows, &steps, totals);
  tt_op *loop = enter_loop(k, &steps, s->inits.count, totals);
  tt_place_axis(k, &steps, tt_scf_for_counter(loop), 1);
  enter_frame(k, 2, (axis[]){rows, steps});
  add_to_totals(k, s, &k->anchor_loops, loop, totals);
  enter_frame(k, 1, &rows);
  for (int i = 0; i < s->inits.count; i++)
    totals[i] = with_init(k, s, i, &k->anchor_at, reduce_columns(k, tt_combiner_of(s, i), totals[i]));
  return programs;
}

// Reductions in their own order

static tt_mixed schedule_serial(kernel *k, const tt_structured *s, tt_value **totals) {
  axis columns = axis_of(k, k->parallel), steps = axis_of(k, k->reductions), none = axis_of(k, 0);
  set_tile(&columns, 1, ELEMENTS / 2);
  tt_mixed programs = place_programs(k, &none, &columns);
  tt_type *shape = tile_type(1, columns.tile, tt_i1(k->b.ctx));
  enter_frame(k, 1, &columns);
  for (int i = 0; i < s->inits.count; i++)
    totals[i] = tt_spread(k, tt_element_of(k, s->inits.at[i], &k->anchor_at), shape);
  tt_op *loop = enter_loop(k, &steps, s->inits.count, totals);
  tt_place_axis(k, &steps, tt_scf_for_counter(loop), 0);
  enter_frame(k, 2, (axis[]){columns, steps});
  tt_map values = tt_run_body(k, s, &k->anchor_loops, tt_scf_for_carried(loop).at);
  for (int i = 0; i < s->inits.count; i++)
    totals[i] = tt_spread(k, tt_body_value(k, &values, s->body->last->operands[i]), shape);
  leave_loop(k, loop, totals);
  enter_frame(k, 1, &columns);
  return programs;
}

// Dots

/// True without a target.
static bool has_warp_roles(const kernel *k) {
  tt_attr *target = tt_inherited_attr(k->root, TT_TARGET_ATTR);
  const tt_chip *chip = target && target->kind == TT_ATTR_STRING ? tt_find_chip(target->text) : NULL;
  return !chip || chip->warp_roles;
}

/// Multiply-adds are nearly as fast on small tiles as on large ones, so it matters more that no multiprocessor idles.
/// Each thread should keep 16 to 64 sums.
static void choose_f32_tiles(kernel *k, const axis *batch, axis *rows, axis *columns, axis *steps) {
  enum { LARGEST = 128, SMALLEST = 32 };
  k->needs_even_waves = true;
  for (int side = LARGEST; side >= SMALLEST; side /= 2) {
    set_tile(rows, SMALLEST_SIDE, side);
    set_tile(columns, SMALLEST_SIDE, side);
    int64_t programs = batch->likely_size * likely_tiles(rows) * likely_tiles(columns);
    if (programs / ((programs + WAVE_PROGRAMS - 1) / WAVE_PROGRAMS) >= FULL_WAVE)
      break;
  }
  set_tile(steps, SMALLEST_SIDE, TT_MAX(rows->tile, columns->tile) == LARGEST ? SMALLEST_SIDE : SMALLEST);
  int64_t sums = rows->tile * columns->tile;
  if (sums <= SMALLEST * SMALLEST || sums == LARGEST * LARGEST)
    tt_set_attr(k->function, TT_NUM_WARPS_ATTR, tt_i32_attr(k->b.ctx, sums == LARGEST * LARGEST ? 8 : 2));
}

/// The largest tiles that still occupy the GPU. Only warp roles leave the registers for the first.
static void choose_dot_tiles(kernel *k, int bytes, const axis *batch, axis *rows, axis *columns, axis *steps) {
  static const int64_t shapes[][2] = {{128, 256}, {128, 128}, {64, 128}, {64, 64}};
  if (bytes > 2) {
    choose_f32_tiles(k, batch, rows, columns, steps);
    return;
  }
  bool is_wide = has_warp_roles(k);
  for (int i = !is_wide; i < TT_COUNT(shapes); i++) {
    set_tile(rows, SMALLEST_SIDE, shapes[i][0]);
    set_tile(columns, SMALLEST_SIDE, shapes[i][1]);
    if (batch->likely_size * likely_tiles(rows) * likely_tiles(columns) >= ENOUGH_PROGRAMS)
      break;
  }
  set_tile(steps, bytes == 1 ? 2 * SMALLEST_SIDE : SMALLEST_SIDE, (is_wide ? 128 : 64) / bytes);
}

static tt_mixed place_grouped(kernel *k, axis *batch, axis *rows, axis *columns) {
  tt_builder *b = &k->b;
  tt_value *program = tt_triton_get_program_id(b, TT_AXIS_X), *height = tt_constant_i32(b, GROUP_ROWS);
  tt_value *down = count_tiles(k, rows), *across = count_tiles(k, columns), *matrix = tt_arith_muli(b, down, across);
  place_tile(k, batch, tt_arith_divsi(b, program, matrix), 0);
  program = batch->loops ? tt_arith_remsi(b, program, matrix) : program;
  tt_value *group = tt_arith_muli(b, height, across), *within = tt_arith_remsi(b, program, group);
  tt_value *first = tt_arith_muli(b, tt_arith_divsi(b, program, group), height);
  if (!columns->size.value && tiles_along(k, columns).number == 1) {
    place_tile(k, rows, program, 0);
    place_tile(k, columns, tt_constant_i32(b, 0), 1);
    return tt_mixed_mul(&k->host, batch->size, tiles_along(k, rows));
  }
  if (rows->size.value || tiles_along(k, rows).number % GROUP_ROWS)
    height = tt_arith_minsi(b, tt_arith_subi(b, down, first), height);
  place_tile(k, rows, tt_arith_addi(b, first, tt_arith_remsi(b, within, height)), 0);
  place_tile(k, columns, tt_arith_divsi(b, within, height), 1);
  tt_mixed programs = tt_mixed_mul(&k->host, batch->size, tiles_along(k, rows));
  return tt_mixed_mul(&k->host, programs, tiles_along(k, columns));
}

/// The tile of an input, with the steps along `dim`.
static tt_value *dot_operand(kernel *k, const tt_structured *s, const position *loops, int operand, const axis *batch,
                             const axis *side, axis steps, tt_value *counter, int dim) {
  // Where no tile straddles the last reduction, as with a convolution's channels, the others are scalars.
  axis outer = axis_of(k, 0), inner = axis_of(k, last_loop_bit(steps.loops));
  outer.index = counter;
  if (inner.loops != steps.loops && inner.size.number > 0 && inner.size.number % steps.tile == 0) {
    tt_value *length = tt_kernel_mixed(k, inner.size, counter->type);
    outer.loops = steps.loops & ~inner.loops;
    outer.index = tt_arith_divui(&k->b, counter, length);
    counter = tt_arith_remui(&k->b, counter, length);
    inner.tile = steps.tile;
    steps = inner;
  }
  tt_place_axis(k, &steps, counter, dim);
  tt_value *exists = steps.mask;
  steps.mask = NULL;
  enter_frame(k, 4, (axis[]){*batch, outer, dim ? *side : steps, dim ? steps : *side});
  k->frame.guard = exists; // so even a load that does not vary with the steps gives zeros beyond them
  position p = tt_operand_at(s, operand, loops);
  tt_value *tile = tt_element_of(k, s->inputs.at[operand], &p);
  tt_type *element = tt_element_type(tile->type);
  if (!tt_defined_by(tt_defined_by(tile, TT_ARITH_EXTF) ? tile->op->operands[0] : tile, TT_TRITON_LOAD))
    tile = tt_tile_select(k, exists, tile, tt_constant_bits(&k->b, element, 0));
  return tt_spread(k, tile,
                   dim ? tile_type(side->tile, steps.tile, element) : tile_type(steps.tile, side->tile, element));
}

/// A sum that starts at +0 is never -0, so adding +0 again changes nothing.
static tt_value *finish_dot(kernel *k, const tt_structured *s, const position *p, tt_value *total) {
  uint64_t bits;
  tt_value *init = tt_element_of(k, s->inits.at[0], p);
  return tt_match_bits(init, &bits) && !bits ? converted(k, total, tt_element_type(init->type))
                                             : with_init(k, s, 0, p, total);
}

static tt_mixed schedule_dot(kernel *k, const tt_structured *s, const uint32_t sides[2], tt_value **total) {
  int left = (sides[0] & last_loop_bit(k->parallel)) != 0; // so that the results are stored along their rows
  axis rows = axis_of(k, sides[left]), columns = axis_of(k, sides[!left]), steps = axis_of(k, k->reductions);
  axis batch = axis_of(k, k->parallel & ~sides[0] & ~sides[1]);
  choose_dot_tiles(k, tt_element_bytes(s->body->args[0]->type), &batch, &rows, &columns, &steps);
  k->tile_elements = rows.tile * columns.tile;
  tt_mixed programs = place_grouped(k, &batch, &rows, &columns);
  *total = tt_constant_bits(&k->b, tile_type(rows.tile, columns.tile, tt_total_type(tt_combiner_of(s, 0))), 0);
  tt_op *loop = enter_loop(k, &steps, 1, total);
  tt_value *x = dot_operand(k, s, &k->anchor_loops, left, &batch, &rows, steps, tt_scf_for_counter(loop), 1);
  tt_value *y = dot_operand(k, s, &k->anchor_loops, !left, &batch, &columns, steps, tt_scf_for_counter(loop), 0);
  *total = tt_triton_dot(&k->b, x, y, tt_scf_for_carried(loop).at[0]);
  leave_loop(k, loop, total);
  enter_frame(k, 3, (axis[]){batch, rows, columns});
  *total = finish_dot(k, s, &k->anchor_at, *total);
  return programs;
}

// Attention

enum { OUTPUT, GREATEST, SUM, ATTENTION_TOTALS };
enum { MOST_SCALE = 1 << 16 };

/// If the scores are the products times a positive constant, gives that, and else 0. The roundings on the way are left
/// out.
static double scale_of(tt_value *scores, const tt_value *products) {
  double scale = 1;
  for (; scores != products; scores = scores->op->operands[0]) {
    const tt_op *op = scores->op;
    if (op && (op->kind == TT_ARITH_EXTF || op->kind == TT_ARITH_TRUNCF))
      continue;
    if (!op || (op->kind != TT_ARITH_MULF && op->kind != TT_ARITH_DIVF))
      return 0;
    double factor = tt_float_or_nan(op->operands[1]); // a NaN fails the test below
    scale *= op->kind == TT_ARITH_MULF ? factor : 1 / factor;
  }
  return scale > 0 && scale <= MOST_SCALE ? scale : 0;
}

/// Takes a tile of scores into the totals, which are all relative to the greatest score so far, and returns its
/// weights.
static tt_value *update_softmax(kernel *k, const attention *a, tt_value *scores,
                                tt_value *(*power)(tt_builder *, tt_value *), tt_value **totals) {
  tt_builder *b = &k->b;
  tt_value *greatest = combined(k, a->greatest, totals[GREATEST], reduce_columns(k, a->greatest, scores));
  // A row that is masked so far must not turn into NaN.
  tt_value *is_masked = tt_arith_cmpf(b, TT_CMPF_OEQ, greatest, tt_constant_float(b, greatest->type, -INFINITY));
  tt_value *shift = tt_arith_select(b, is_masked, tt_constant_float(b, greatest->type, 0), greatest);
  tt_value *weights = power(b, tt_tile_binary(k, tt_arith_subf, scores, shift));
  tt_value *decay = power(b, tt_arith_subf(b, totals[GREATEST], shift));
  tt_value *sum = reduce_columns(k, a->sum, weights);
  totals[SUM] = tt_arith_addf(b, tt_arith_mulf(b, totals[SUM], decay), sum);
  totals[OUTPUT] = tt_tile_binary(k, tt_arith_mulf, totals[OUTPUT], decay);
  totals[GREATEST] = greatest;
  return weights;
}

static tt_mixed schedule_attention(kernel *k, const tt_structured *s, const uint32_t sides[2], const attention *a,
                                   tt_value **total) {
  tt_structured first;
  tt_as_structured(a->products, &first);
  tt_mixed_push(&k->sizes, tt_static(a->depth));
  axis rows = axis_of(k, sides[0]), columns = axis_of(k, sides[1]), keys = axis_of(k, k->reductions);
  axis batch = axis_of(k, k->parallel & ~sides[0] & ~sides[1]), depth = axis_of(k, 1u << (k->sizes.count - 1));
  set_tile(&columns, SMALLEST_SIDE, INT64_MAX);
  set_tile(&depth, SMALLEST_SIDE, INT64_MAX);
  bool is_roomy = has_warp_roles(k) && TT_MAX(columns.tile, depth.tile) <= 128;
  set_tile(&rows, SMALLEST_SIDE, is_roomy ? 128 : 64);
  set_tile(&keys, SMALLEST_SIDE, is_roomy ? 128 : 32);
  tt_mixed programs = place_grouped(k, &batch, &rows, &columns);

  tt_type *f32 = tt_f32(k->b.ctx), *square = tile_type(rows.tile, keys.tile, f32);
  tt_value *zero = tt_constant_i32(&k->b, 0), *totals[ATTENTION_TOTALS];
  tt_value *queries = dot_operand(k, &first, &a->loops, a->queries, &batch, &rows, depth, zero, 1);
  totals[OUTPUT] = tt_constant_float(&k->b, tile_type(rows.tile, columns.tile, f32), 0);
  totals[GREATEST] = tt_constant_float(&k->b, tile_type(rows.tile, 1, f32), -INFINITY);
  totals[SUM] = tt_constant_float(&k->b, tile_type(rows.tile, 1, f32), 0);
  tt_op *loop = enter_loop(k, &keys, ATTENTION_TOTALS, totals);
  for (int i = 0; i < ATTENTION_TOTALS; i++)
    totals[i] = tt_scf_for_carried(loop).at[i];
  tt_place_axis(k, &keys, tt_scf_for_counter(loop), 1);
  tt_value *right = dot_operand(k, &first, &a->loops, !a->queries, &batch, &keys, depth, zero, 0);
  tt_value *scores = tt_triton_dot(&k->b, queries, right, tt_constant_float(&k->b, square, 0));
  enter_frame(k, 3, (axis[]){batch, rows, keys});
  tt_remember_element(k, tt_result(first.op), &a->products_at, finish_dot(k, &first, &a->products_at, scores));
  tt_value *products = scores;
  scores = converted(k, tt_element_of(k, a->scores, &a->scores_at), f32);
  double scale = scale_of(scores, products);
  if (scale)
    scores = tt_arith_mulf(&k->b, products, tt_constant_float(&k->b, square, scale * M_LOG2E));
  scores = tt_tile_select(k, keys.mask, scores, tt_constant_float(&k->b, f32, -INFINITY));
  tt_value *weights =
      converted(k, update_softmax(k, a, scores, scale ? tt_math_exp2 : tt_math_exp, totals), s->body->args[0]->type);
  right = dot_operand(k, s, &k->anchor_loops, 1, &batch, &columns, keys, tt_scf_for_counter(loop), 0);
  totals[OUTPUT] = tt_triton_dot(&k->b, weights, right, totals[OUTPUT]);
  leave_loop(k, loop, totals);

  enter_frame(k, 3, (axis[]){batch, rows, columns});
  if (a->zeroes_masked_rows) {
    tt_value *none = tt_arith_cmpf(&k->b, TT_CMPF_OEQ, totals[SUM], tt_constant_float(&k->b, totals[SUM]->type, 0));
    totals[SUM] = tt_tile_select(k, none, tt_constant_float(&k->b, f32, 1), totals[SUM]);
  } else if (keys.size.value) {
    tt_value *count = tt_kernel_scalar(k, keys.size.value);
    tt_value *any = tt_arith_cmpi(&k->b, TT_CMPI_SGT, count, tt_constant_i64(&k->b, 0));
    totals[SUM] = tt_tile_select(k, any, totals[SUM], tt_constant_float(&k->b, f32, 1));
  }
  *total = finish_dot(k, s, &k->anchor_at, tt_tile_binary(k, tt_arith_divf, totals[OUTPUT], totals[SUM]));
  return programs;
}

// No anchor

/// The last loops, as far as their sizes are static and no input crosses them.
static uint32_t column_loops(const kernel *k) {
  uint32_t loops = last_loop_bit(k->parallel);
  for (int loop = last_loop(k->parallel); !k->reduces_rows && loop > k->crossing && !k->sizes.at[loop].value; loop--)
    loops |= k->parallel & 1u << loop;
  return loops;
}

/// Tells the frame the results of the reductions that are `done`.
static void recall_rows(kernel *k, tt_value *const *results, int done) {
  for (int i = 0; i < done; i++) {
    const row_reduction *r = &k->row_reductions[arrlen(k->row_reductions) - 1 - i];
    for (int j = 0; j < r->op->num_results; j++)
      tt_remember_element(k, r->op->results[j], &r->at, *results++);
  }
}

static tt_op *enter_rows(kernel *k, const axis *rows, axis columns, tt_value *const *results, int done, int count,
                         tt_value *const *inits) {
  tt_op *loop = enter_loop(k, &columns, count, inits);
  tt_place_axis(k, &columns, tt_scf_for_counter(loop), 1);
  enter_frame(k, 2, (axis[]){*rows, columns});
  recall_rows(k, results, done);
  return loop;
}

/// Each reduction walks its own range, and computes on the way the members that it needs.
static tt_mixed schedule_walks(kernel *k) {
  axis columns = axis_of(k, last_loop_bit(k->parallel)), rows = axis_of(k, k->parallel & ~columns.loops);
  axis none = axis_of(k, 0);
  set_tile(&columns, 1, columns.size.value ? DYNAMIC_ROW_TILE : 8 * ELEMENTS);
  set_tile(&rows, 1, ELEMENTS / columns.tile);
  tt_mixed programs = place_programs(k, &rows, &none);
  tt_value **results = NULL;
  int count = (int)arrlen(k->row_reductions);
  for (int done = 0; done < count; done++) {
    const row_reduction *r = &k->row_reductions[count - 1 - done];
    tt_structured s;
    tt_as_structured(r->op, &s);
    axis steps = columns;
    steps.size = tt_mixed_folded(tt_loop_ranges(&k->host, &s).at[last_loop(tt_combined_loops(&s))]);
    tt_value **totals = TT_NEW_ARRAY(k->arena, tt_value *, s.inits.count);
    start_totals(k, &s, &rows, &steps, totals);
    tt_op *loop = enter_rows(k, &rows, steps, results, done, s.inits.count, totals);
    position loops = tt_loops_at(&s, &r->at, k->origin.at[last_loop(k->parallel)]);
    add_to_totals(k, &s, &loops, loop, totals);
    enter_frame(k, 1, &rows);
    recall_rows(k, results, done);
    for (int i = 0; i < s.inits.count; i++)
      arrput(results, with_init(k, &s, i, &r->at, reduce_columns(k, tt_combiner_of(&s, i), totals[i])));
  }
  k->walk = enter_rows(k, &rows, columns, results, count, 0, NULL);
  arrfree(results);
  return programs;
}

static tt_value *scan_columns(kernel *k, const tt_op *combiner, tt_value *tile) {
  tt_type *element = tile->type->element;
  tt_op *scan = tt_triton_scan(&k->b, TT_TYPES(tile->type), TT_VALUES(tile), 1, false);
  tt_block *block = tt_add_block(&scan->regions[0], TT_TYPES(element, element));
  k->b = tt_builder_at_end(block);
  tt_triton_scan_return(&k->b, TT_VALUES(combined(k, combiner, block->args[0], block->args[1])));
  k->b = tt_builder_after(scan);
  return tt_result(scan);
}

/// Walks along the rows, and carries the total of the tiles so far.
static tt_mixed schedule_scan(kernel *k, const tt_op *combiner) {
  axis columns = axis_of(k, last_loop_bit(k->parallel)), rows = axis_of(k, k->parallel & ~columns.loops);
  axis none = axis_of(k, 0);
  set_tile(&columns, 2, (columns.size.value ? 1 : 4) * ELEMENTS);
  set_tile(&rows, 1, ELEMENTS / columns.tile);
  tt_mixed programs = place_programs(k, &rows, &none);
  tt_type *type = tt_total_type(combiner);
  tt_value *start = tt_neutral_element(&k->b, combiner, tile_type(rows.tile, 1, type));
  k->walk = enter_rows(k, &rows, columns, NULL, 0, 1, &start);
  tt_value *terms = converted(k, tt_element_of(k, k->root->operands[0], &k->origin), type);
  terms = tt_spread(k, terms, tile_type(rows.tile, columns.tile, type));
  tt_value *before = tt_scf_for_carried(k->walk).at[0];
  k->carried = combined(k, combiner, before, reduce_columns(k, combiner, terms));
  tt_value *totals = combined(k, combiner, before, scan_columns(k, combiner, terms));
  tt_remember_element(k, tt_result(k->root), &k->origin,
                      converted(k, totals, tt_kernel_type(tt_result(k->root)->type->element)));
  return programs;
}

static tt_mixed schedule_elements(kernel *k) {
  axis columns = axis_of(k, column_loops(k)), rows = axis_of(k, k->parallel & ~columns.loops);
  bool is_narrow = rows.loops && (k->crossing >= 0 || columns.size.value);
  set_tile(&columns, 1, k->reduces_rows ? INT64_MAX : is_narrow ? 64 : ELEMENTS);
  set_tile(&rows, 1, (k->crossing >= 0 ? 2 : 1) * ELEMENTS / columns.tile);
  tt_mixed programs = place_programs(k, &rows, &columns);
  enter_frame(k, 2, (axis[]){rows, columns});
  return programs;
}

tt_mixed tt_schedule_kernel(kernel *k) {
  if (k->root->kind == TT_TM_TENSOR_SCAN)
    return schedule_scan(k, tt_row_scan_combiner(k->root));
  tt_structured s;
  if (!tt_as_structured(k->anchor, &s))
    return k->walks_rows ? schedule_walks(k) : schedule_elements(k);
  tt_value **totals = TT_NEW_ARRAY(k->arena, tt_value *, s.inits.count);
  uint32_t sides[2];
  axis steps = axis_of(k, k->reductions);
  bool is_long = steps.likely_size > SHORT_REDUCTION;
  attention a;
  bool is_dot = tt_plan_dot(k, sides);
  tt_mixed programs = is_dot && tt_match_attention(k, &s, sides, &a) ? schedule_attention(k, &s, sides, &a, totals)
                      : is_dot                                       ? schedule_dot(k, &s, sides, totals)
                      : is_long && tt_has_combiners(&s)              ? schedule_tree(k, &s, totals)
                                                                     : schedule_serial(k, &s, totals);
  for (int i = 0; i < s.inits.count; i++)
    tt_remember_element(k, s.op->results[i], &k->anchor_at, totals[i]);
  return programs;
}

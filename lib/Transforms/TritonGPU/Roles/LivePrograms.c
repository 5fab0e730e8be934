// Deals out only the programs that do not return at once. Dealing out all would give the blocks unequal numbers of live
// ones, and let them drift apart, so that they no longer find each other's tiles in the L2 cache.
//
// Each block goes through the groups, counts their live programs, and takes every n-th of them all. Within a group it
// walks strips of 4 tiles, across the side on which neighbours share the larger operand. With no more programs than
// multiprocessors, nothing is counted, and each program runs in the block of its own number.

#include "Exits.h"
#include "Roles.h"

enum { STRIP = 4, SAFE_OFFSET = 1 << 30 };

typedef struct group {
  const tt_live_programs *live;
  tt_value **ids;
  tt_map copies;
  tt_value *extents[2], *count; // of its live programs
  tt_value *period;
} group;

static tt_value *compute(tt_builder *b, group *g, tt_value *value) {
  const tt_op *op = value->op;
  if (!op || tt_map_get(&g->copies, value))
    return tt_mapped(&g->copies, value);
  for (int i = 0; i < op->num_operands; i++)
    compute(b, g, op->operands[i]);
  tt_value *copy = op->kind == TT_TRITON_GET_PROGRAM_ID     ? g->ids[tt_triton_get_program_id_axis(op)]
                   : op->kind == TT_TRITON_GET_NUM_PROGRAMS ? g->live->sizes[tt_triton_get_num_programs_axis(op)]
                                                            : tt_result(tt_clone(b, op, &g->copies));
  tt_map_put(&g->copies, value, copy);
  return copy;
}

/// Lowers a digit's extent to those that pass, and returns whether any does. Where the sum could wrap, all are kept.
static tt_value *apply(tt_builder *b, group *g, const tt_exit_test *test) {
  tt_value *limit = compute(b, g, test->limit);
  if (test->digit < 0)
    return limit;
  tt_type *type = limit->type;
  tt_value *offset = test->offset ? tt_cast_int(b, compute(b, g, test->offset), type) : tt_constant_int(b, type, 0);
  tt_value *is_safe = tt_arith_cmpi(b, TT_CMPI_ULT, offset, tt_constant_int(b, type, SAFE_OFFSET));
  tt_value *none = tt_arith_cmpi(b, test->is_inclusive ? TT_CMPI_SGT : TT_CMPI_SGE, offset, limit);
  tt_value *room = tt_arith_subi(b, tt_arith_subi(b, limit, offset), tt_constant_int(b, type, !test->is_inclusive));
  tt_value *last = tt_arith_divui(b, room, tt_constant_int(b, type, test->scale));
  tt_value **extent = &g->extents[test->digit], *passing = tt_arith_addi(b, last, tt_constant_int(b, type, 1));
  passing = tt_cast_int(b, tt_arith_minui(b, passing, tt_cast_int(b, *extent, type)), (*extent)->type);
  *extent = tt_arith_select(b, tt_arith_andi(b, g->live->is_crowded, is_safe), passing, *extent);
  return tt_arith_xori(b, tt_arith_andi(b, none, is_safe), tt_constant_bool(b, true));
}

static void count_programs(tt_builder *b, group *g) {
  const tt_exits *e = g->live->exits;
  tt_value *const *sizes = g->live->sizes, *any = tt_constant_bool(b, true);
  g->period = e->period ? compute(b, g, e->period) : NULL;
  g->extents[0] = e->tests_digits ? g->period : sizes[0];
  g->extents[1] = e->tests_digits      ? tt_arith_divui(b, sizes[0], g->period)
                  : e->inner_axes == 2 ? sizes[1]
                                       : tt_constant_i32(b, 1);
  for (int i = 0; i < e->num_tests; i++)
    any = tt_arith_andi(b, any, apply(b, g, &e->tests[i]));
  g->count = tt_arith_select(b, any, tt_arith_muli(b, g->extents[0], g->extents[1]), tt_constant_i32(b, 0));
}

/// A period that no test has bounded gives the digits only if it divides the count.
static void split_count(tt_builder *b, group *g) {
  tt_value *period = tt_arith_maxsi(b, g->period, tt_constant_i32(b, 1)), *lines = tt_arith_divui(b, g->count, period);
  tt_value *divides = tt_arith_cmpi(b, TT_CMPI_EQ, tt_arith_muli(b, lines, period), g->count);
  g->extents[0] = g->period = tt_arith_select(b, divides, period, g->count);
  g->extents[1] = tt_arith_select(b, divides, lines, tt_constant_i32(b, 1));
}

/// Sets x, and in a plane y, to those of the group's live program at `place`.
static void find_program(tt_builder *b, const group *g, tt_value *place) {
  const tt_exits *e = g->live->exits;
  int fast = TT_MAX(e->fast_digit, 0);
  tt_value *start = tt_constant_i32(b, 0), *width = g->extents[0], *digits[2];
  if (e->inner_axes == 1 && !g->period) {
    g->ids[0] = place;
    return;
  }
  if (e->fast_digit >= 0) {
    tt_value *strip = tt_arith_minui(b, g->extents[fast], tt_constant_i32(b, STRIP));
    width = tt_arith_select(b, g->live->is_crowded, strip, fast ? tt_constant_i32(b, 1) : width);
    start = tt_arith_muli(b, tt_arith_divui(b, place, tt_arith_muli(b, width, g->extents[!fast])), width);
    place = tt_arith_subi(b, place, tt_arith_muli(b, start, g->extents[!fast]));
    width = tt_arith_minui(b, width, tt_arith_subi(b, g->extents[fast], start));
  }
  digits[!fast] = tt_arith_divui(b, place, width);
  digits[fast] = tt_arith_addi(b, start, tt_arith_subi(b, place, tt_arith_muli(b, digits[!fast], width)));
  g->ids[0] = g->period ? tt_arith_addi(b, tt_arith_muli(b, digits[1], g->period), digits[0]) : digits[0];
  g->ids[1] = g->period ? g->ids[1] : digits[1];
}

/// Makes the group's ids seem to change with each program. ptxas would otherwise keep all addresses that follow from
/// them in registers, also those of a loop's plain copy.
static void hide_group(tt_builder *b, const group *g, tt_value *place) {
  tt_value *negative = tt_arith_subi(b, place, g->count);
  for (int axis = g->live->exits->inner_axes; axis < 3; axis++)
    g->ids[axis] = tt_arith_maxsi(b, g->ids[axis], negative);
}

/// Returns the block's first place beyond the group's. `body` is left before the inner loop's end.
static tt_value *run_group(tt_builder *b, group *g, tt_value *first, tt_builder *body, tt_value **exists) {
  tt_value *blocks = tt_triton_get_num_programs(b, TT_AXIS_X);
  tt_op *any = tt_scf_if(b, TT_TYPES(first->type), tt_arith_cmpi(b, TT_CMPI_SLT, first, g->count), true);
  tt_builder then = tt_builder_at_end(tt_scf_if_then(any)), otherwise = tt_builder_at_end(tt_scf_if_else(any));
  tt_scf_yield(&otherwise, TT_VALUES(first));
  if (g->period && !g->live->exits->tests_digits)
    split_count(&then, g);
  tt_op *loop = tt_scf_for(&then, first, g->count, blocks, TT_VALUES(first));
  tt_set_attr(loop, TT_PROGRAMS_ATTR, tt_unit_attr(b->ctx));
  tt_scf_yield(&then, tt_results(loop));

  *body = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *place = tt_scf_for_counter(loop);
  *body = tt_builder_before(tt_scf_yield(body, TT_VALUES(tt_arith_addi(body, place, blocks))));
  hide_group(body, g, place);
  if (g->live->paired) {
    tt_value *rank = tt_arith_andi(body, tt_triton_get_program_id(body, TT_AXIS_X), tt_constant_i32(body, 1));
    tt_value *wanted = tt_arith_addi(body, place, rank);
    *exists = tt_arith_cmpi(body, TT_CMPI_SLT, wanted, g->count);
    place = tt_arith_select(body, *exists, wanted, place);
  }
  find_program(body, g, place);
  return tt_result(any);
}

tt_op *tt_loop_over_live_programs(tt_builder *b, const tt_live_programs *live, tt_value *ids[3], tt_value **exists,
                                  tt_arena *arena) {
  bool are_planes = live->exits->inner_axes == 2;
  tt_value *const *sizes = live->sizes, *zero = tt_constant_i32(b, 0), *one = tt_constant_i32(b, 1);
  tt_value *size = are_planes ? tt_arith_muli(b, sizes[0], sizes[1]) : sizes[0];
  tt_value *groups = are_planes ? sizes[2] : tt_arith_muli(b, sizes[1], sizes[2]);
  tt_value *block = tt_triton_get_program_id(b, TT_AXIS_X);
  block = live->paired ? tt_arith_shli(b, tt_arith_shrui(b, block, one), one) : block;
  tt_value *first = tt_arith_select(b, live->is_crowded, zero, tt_arith_divui(b, block, size));
  tt_value *end = tt_arith_select(b, live->is_crowded, groups, tt_arith_addi(b, first, one));
  tt_op *loop = tt_scf_for(b, first, end, one, TT_VALUES(tt_arith_subi(b, block, tt_arith_muli(b, first, size))));

  tt_builder inner = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *number = tt_scf_for_counter(loop);
  ids[2] = are_planes ? number : tt_is_int(sizes[2], 1) ? zero : tt_arith_divui(&inner, number, sizes[1]);
  ids[1] = tt_arith_subi(&inner, number, tt_arith_muli(&inner, ids[2], sizes[1]));
  group g = {live, ids, .copies = {.arena = arena}};
  count_programs(&inner, &g);
  tt_value *next = run_group(&inner, &g, tt_scf_for_carried(loop).at[0], b, exists);
  tt_value *odd = live->paired ? tt_arith_andi(&inner, g.count, one) : zero;
  tt_scf_yield(&inner, TT_VALUES(tt_arith_subi(&inner, next, tt_arith_addi(&inner, g.count, odd))));
  return loop;
}

bool tt_require_digits(tt_op *variant, const tt_exits *exits, tt_arena *arena) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value **blocks = end->operands + TT_LAUNCH_BLOCKS;
  if (exits->tests_digits) {
    tt_map map = tt_arguments_at_launch(&b, variant, arena);
    tt_value *period = tt_compute_at_launch(&b, exits->period, &map), *zero = tt_constant_i32(&b, 0);
    if (!period)
      return false;
    tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_SGT, period, zero));
    period = tt_arith_maxsi(&b, period, tt_constant_i32(&b, 1));
    tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_EQ, tt_arith_remui(&b, blocks[0], period), zero));
  }
  for (int axis = 0; axis < exits->inner_axes; axis++)
    tt_require_at_launch(
        end, tt_arith_cmpi(&b, TT_CMPI_ULE, blocks[axis], tt_constant_i32(&b, SAFE_OFFSET / TT_MAX_EXIT_SCALE)));
  return true;
}

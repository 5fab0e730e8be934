// Deals out only the programs that do not return at once. Dealing out all would give the blocks unequal numbers of live
// ones, and let them drift apart, so that they no longer find each other's tiles in the L2 cache.
//
// Each warp counts the live programs of 32 groups at a time, and its block takes every n-th of them all. Within a group
// it walks strips of 4 tiles, across the side on which neighbours share the larger operand. With no more programs than
// multiprocessors, nothing is counted, and each program runs in the block of its own number.

#include "Exits.h"
#include "Roles.h"

enum { STRIP = 4, LANES = 32, SAFE_OFFSET = 1 << 30 };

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

static void enter_group(tt_builder *b, group *g, tt_value *number) {
  tt_value *const *sizes = g->live->sizes;
  g->ids[2] = g->live->exits->inner_axes == 2 ? number
              : tt_is_int(sizes[2], 1)        ? tt_constant_i32(b, 0)
                                              : tt_arith_divui(b, number, sizes[1]);
  g->ids[1] = tt_arith_subi(b, number, tt_arith_muli(b, g->ids[2], sizes[1]));
  g->copies = (tt_map){.arena = g->copies.arena};
  count_programs(b, g);
}

/// A pair takes two places of one group.
static tt_value *count_places(tt_builder *b, const group *g) {
  return g->live->paired ? tt_arith_addi(b, g->count, tt_arith_andi(b, g->count, tt_constant_i32(b, 1))) : g->count;
}

static tt_value *in_lanes(tt_builder *b, tt_value *value, tt_type *lanes) {
  return tt_is_tensor(value->type) ? value : tt_triton_splat(b, tt_with_element(lanes, value->type), value);
}

/// Has the scalar ops that follow from a tensor work on tensors too.
static void widen_users(tt_value *tensor) {
  for (tt_op *op = tensor->op->next; op; op = op->next) {
    bool is_wide = false;
    for (int i = 0; i < op->num_operands; i++)
      is_wide |= tt_is_tensor(op->operands[i]->type);
    if (!is_wide)
      continue;
    tt_builder b = tt_builder_before(op);
    for (int i = 0; i < op->num_operands; i++)
      tt_set_operand(op, i, in_lanes(&b, op->operands[i], tensor->type));
    tt_result(op)->type = tt_with_element(tensor->type, tt_result(op)->type);
  }
}

typedef tt_value *binary_builder(tt_builder *, tt_value *, tt_value *);

static tt_value *combined_by(tt_op *op, binary_builder *combine) {
  tt_type *element = op->operands[0]->type->element;
  tt_builder b = tt_builder_at_end(tt_add_block(&op->regions[0], TT_TYPES(element, element)));
  tt_value *both = combine(&b, b.block->args[0], b.block->args[1]);
  (op->kind == TT_TRITON_SCAN ? tt_triton_scan_return : tt_triton_reduce_return)(&b, TT_VALUES(both));
  return tt_result(op);
}

static tt_value *reduce_lanes(tt_builder *b, tt_value *tensor, binary_builder *combine) {
  return combined_by(tt_triton_reduce(b, TT_TYPES(tensor->type->element), TT_VALUES(tensor), 0), combine);
}

/// Where the places of each group from `first` on end, with a group in each lane. Those from `end` on are empty.
static tt_value *find_ends(tt_builder *b, group *g, tt_value *first, tt_value *end) {
  tt_value *lane = tt_triton_get_program_id(b, TT_AXIS_Y); // stands in while the ops are built on scalars
  tt_value *number = tt_arith_addi(b, first, lane), *is_group = tt_arith_cmpi(b, TT_CMPI_ULT, number, end);
  enter_group(b, g, tt_arith_select(b, is_group, number, first));
  tt_value *places = count_places(b, g);
  places = tt_arith_select(b, is_group, places, tt_constant_i32(b, 0));

  tt_type *lanes = tt_tensor_type(1, (int64_t[]){LANES}, number->type, NULL);
  tt_tile_shape shape = tt_tile_shape_of_type(lanes);
  tt_layout layout = tt_layout_coalesced(&shape, (int[]){0}, 1, LANES, tt_num_warps(lane->op));
  tt_builder start = tt_builder_before(lane->op);
  tt_value *range = tt_triton_make_range(&start, tt_with_layout(lanes, &layout), 0, LANES);
  tt_replace_op(NULL, lane->op, range);
  widen_users(range);
  places = in_lanes(b, places, range->type);
  return combined_by(tt_triton_scan(b, TT_TYPES(range->type), TT_VALUES(places), 0, false), tt_arith_addi);
}

/// Enters the group that `place` lies in, and returns the place within that.
static tt_value *enter_group_at(tt_builder *b, group *g, tt_value *first, tt_value *ends, tt_value *place) {
  tt_value *is_past = tt_arith_cmpi(b, TT_CMPI_ULE, ends, in_lanes(b, place, ends->type));
  tt_value *passed = reduce_lanes(b, tt_arith_extui(b, ends->type, is_past), tt_arith_addi);
  tt_value *start =
      reduce_lanes(b, tt_arith_select(b, is_past, ends, tt_constant_int(b, ends->type, 0)), tt_arith_maxui);
  enter_group(b, g, tt_arith_addi(b, first, passed));
  return tt_arith_subi(b, place, start);
}

/// Runs the block's programs in the groups of one trip of `groups`, and has that carry the block's next place. Leaves
/// `body` before the end of the loop over programs.
static void run_groups(tt_op *groups, group *g, bool is_lone, tt_builder *body, tt_value **exists) {
  tt_builder b = tt_builder_at_end(tt_scf_for_body(groups));
  tt_value *first = tt_scf_for_counter(groups), *start = tt_scf_for_carried(groups).at[0];
  tt_value *ends = is_lone ? NULL : find_ends(&b, g, first, tt_scf_for_upper(groups));
  if (is_lone)
    enter_group(&b, g, first);
  tt_value *total = is_lone ? count_places(&b, g) : reduce_lanes(&b, ends, tt_arith_maxui);
  tt_value *blocks = tt_triton_get_num_programs(&b, TT_AXIS_X);
  tt_op *loop = tt_scf_for(&b, start, total, blocks, TT_VALUES(start));
  tt_set_attr(loop, TT_PROGRAMS_ATTR, tt_unit_attr(b.ctx));
  tt_scf_yield(&b, TT_VALUES(tt_arith_subi(&b, tt_result(loop), total)));

  *body = tt_builder_at_end(tt_scf_for_body(loop));
  tt_value *place = tt_scf_for_counter(loop);
  *body = tt_builder_before(tt_scf_yield(body, TT_VALUES(tt_arith_addi(body, place, blocks))));
  place = is_lone ? place : enter_group_at(body, g, first, ends, place);
  if (g->period && !g->live->exits->tests_digits)
    split_count(body, g);
  if (g->live->paired) {
    tt_value *rank = tt_arith_andi(body, tt_triton_get_program_id(body, TT_AXIS_X), tt_constant_i32(body, 1));
    tt_value *wanted = tt_arith_addi(body, place, rank);
    *exists = tt_arith_cmpi(body, TT_CMPI_SLT, wanted, g->count);
    place = tt_arith_select(body, *exists, wanted, place);
  }
  find_program(body, g, place);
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
  tt_value *place = tt_arith_subi(b, block, tt_arith_muli(b, first, size));
  tt_op *loop = tt_scf_for(b, first, end, tt_constant_i32(b, LANES), TT_VALUES(place));
  run_groups(loop, &(group){live, ids, .copies = {.arena = arena}}, tt_is_int(groups, 1), b, exists);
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

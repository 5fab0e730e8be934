// Deals out programs whose length rises or falls along one axis of the grid, as in causal attention, so that all blocks
// finish together. A row is the programs along that axis.
//
// The longest of a row pairs with the shortest, and so on inward; of an odd number, the very shortest stays single. A
// block takes one pair in two rounds, which keeps few rows in the L2 cache. That would leave blocks idle at the end. So
// the last two to four rounds take what is left in the order of falling lengths, and go back and forth over the blocks.
// That reads their rows' keys from memory again and again, which only a steep slope repays.

#include "../Guesses.h"
#include "Roles.h"

static double guess_trips(const tt_op *variant, const int ids[3]) {
  double trips = 0;
  TT_FOR_NESTED_OPS (op, variant) {
    double bounds[TT_SCF_FOR_FIRST_INIT];
    for (int i = 0; op->kind == TT_SCF_FOR && i < TT_SCF_FOR_FIRST_INIT; i++)
      bounds[i] = (double)tt_guess_scalar(op->operands[i], ids);
    if (op->kind == TT_SCF_FOR && bounds[2] > 0 && bounds[1] > bounds[0])
      trips += (bounds[1] - bounds[0]) / bounds[2];
  }
  return trips;
}

tt_slope tt_find_slope(const tt_op *variant) {
  double base = guess_trips(variant, (int[]){1, 1, 1});
  for (int axis = 0; axis < 3; axis++) {
    int ids[] = {1, 1, 1};
    ids[axis] = 2;
    double next = guess_trips(variant, ids);
    if (next != base)
      return (tt_slope){axis, next > base ? 1 : -1};
  }
  return (tt_slope){0};
}

/// The trips of the program at `place` along an axis and first along the others, in the launch function. Or NULL.
static tt_value *count_trips(tt_builder *b, const tt_grid *grid, int axis, tt_value *place, tt_arena *arena) {
  tt_map map = tt_arguments_at_launch(b, grid->variant, arena);
  tt_value *first = tt_constant_i32(b, 0), *ids[] = {first, first, first};
  ids[axis] = place;
  tt_map_ids_at_launch(grid->variant, ids, &map);
  tt_map_grid_at_launch(b, grid->variant, &map);
  tt_value *zero = tt_constant_i64(b, 0), *trips = zero;
  TT_FOR_NESTED_OPS (op, grid->variant) {
    if (op->kind != TT_SCF_FOR)
      continue;
    tt_value *bounds[TT_SCF_FOR_FIRST_INIT];
    for (int i = 0; i < TT_SCF_FOR_FIRST_INIT; i++) {
      if (!(bounds[i] = tt_compute_at_launch(b, op->operands[i], &map)))
        return NULL;
      bounds[i] = tt_cast_int(b, bounds[i], zero->type);
    }
    tt_value *span = tt_arith_maxsi(b, tt_arith_subi(b, bounds[1], bounds[0]), zero);
    trips = tt_arith_addi(b, trips, tt_arith_divui(b, span, tt_arith_maxsi(b, bounds[2], tt_constant_i64(b, 1))));
  }
  return trips;
}

tt_value *tt_is_steep(tt_slope slope, const tt_grid *grid, tt_arena *arena) {
  tt_builder b = tt_builder_before(tt_launch_return(grid->variant));
  tt_value *ends[] = {tt_constant_i32(&b, 0), tt_arith_subi(&b, grid->at_launch[slope.axis], tt_constant_i32(&b, 1))};
  tt_value *shortest = count_trips(&b, grid, slope.axis, ends[slope.sign < 0], arena);
  tt_value *longest = count_trips(&b, grid, slope.axis, ends[slope.sign > 0], arena);
  if (!shortest)
    return tt_constant_bool(&b, true);
  tt_value *fraction = tt_arith_shrui(&b, longest, tt_constant_i64(&b, 2));
  return tt_arith_cmpi(&b, TT_CMPI_ULT, tt_arith_addi(&b, shortest, fraction), longest);
}

/// What the launch works out. The sorted pairs are those of the last rows. They may start within a row, and then its
/// outer pairs are missing.
typedef struct deal {
  tt_value *width, *rows, *row_pairs;
  tt_value *paired_rounds, *paired_programs, *sorted_pairs;
  tt_value *whole_rows, *missing; // among the sorted pairs
} deal;

/// Short rows take too few trips to hide reading their keys again. So all their pairs stay together, but for a last
/// turn that is at least half full. Long rows do so if it is nearly full.
static tt_value *count_paired_turns(tt_builder *b, tt_value *pairs, tt_value *blocks, tt_value *width) {
  enum { SHORT_ROW = 16 };
  tt_value *one = tt_constant_i32(b, 1),
           *is_short = tt_arith_cmpi(b, TT_CMPI_ULE, width, tt_constant_i32(b, SHORT_ROW));
  tt_value *idle = tt_arith_shrui(b, blocks, tt_arith_select(b, is_short, one, tt_constant_i32(b, 3)));
  tt_value *turns = tt_arith_divui(b, tt_arith_addi(b, pairs, idle), blocks);
  return tt_arith_subi(b, tt_arith_maxui(b, turns, one), one);
}

static deal plan_deal(tt_op *variant, int axis, tt_value *const grid[3]) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *one = tt_constant_i32(&b, 1), *blocks = tt_arith_maxui(&b, end->operands[TT_LAUNCH_BLOCKS], one);
  tt_value *rows = tt_arith_muli(&b, grid[(axis + 1) % 3], grid[(axis + 2) % 3]);
  tt_value *row_pairs = tt_arith_shrui(&b, grid[axis], one), *pairs = tt_arith_muli(&b, row_pairs, rows);
  row_pairs = tt_arith_maxui(&b, row_pairs, one);
  tt_value *turns = count_paired_turns(&b, pairs, blocks, grid[axis]);
  tt_value *dealt = tt_arith_muli(&b, turns, blocks), *done = tt_arith_divui(&b, dealt, row_pairs);
  deal d = {.rows = tt_pass_extra(variant, rows)};
  d.row_pairs = tt_pass_extra(variant, row_pairs);
  d.paired_rounds = tt_pass_extra(variant, tt_arith_shli(&b, turns, one));
  d.paired_programs = tt_pass_extra(variant, tt_arith_shli(&b, dealt, one));
  d.sorted_pairs = tt_pass_extra(variant, tt_arith_subi(&b, pairs, dealt));
  d.whole_rows = tt_pass_extra(variant, tt_arith_subi(&b, tt_arith_subi(&b, rows, done), one));
  d.missing = tt_pass_extra(variant, tt_arith_subi(&b, dealt, tt_arith_muli(&b, done, row_pairs)));
  return d;
}

/// The row of a block's program, and its rank there, counted from the shortest. Both cases share one division.
static void find_program(tt_builder *b, const deal *d, const tt_turn *turn, tt_value **row, tt_value **rank) {
  tt_value *zero = tt_constant_i32(b, 0), *one = tt_constant_i32(b, 1);
  tt_value *is_paired = tt_arith_cmpi(b, TT_CMPI_ULT, turn->round, d->paired_rounds);
  tt_value *pair = tt_arith_muli(b, tt_arith_shrui(b, turn->round, one), turn->blocks);
  pair = tt_arith_addi(b, pair, turn->block);

  tt_value *sorted = tt_arith_subi(b, turn->place, d->paired_programs), *twice = tt_arith_shli(b, d->sorted_pairs, one);
  tt_value *is_short = tt_arith_cmpi(b, TT_CMPI_UGE, sorted, d->sorted_pairs);
  tt_value *at = tt_arith_select(b, is_short, tt_arith_subi(b, tt_arith_subi(b, twice, one), sorted), sorted);
  tt_value *is_outer = tt_arith_cmpi(b, TT_CMPI_ULT, at, tt_arith_muli(b, d->missing, d->whole_rows));
  at = tt_arith_select(b, is_outer, at, tt_arith_addi(b, at, d->missing));
  tt_value *height = tt_arith_select(b, is_outer, d->whole_rows, tt_arith_addi(b, d->whole_rows, one));

  tt_value *number = tt_arith_select(b, is_paired, pair, at);
  tt_value *divisor = tt_arith_select(b, is_paired, d->row_pairs, height), *whole = tt_arith_divui(b, number, divisor);
  tt_value *rest = tt_arith_subi(b, number, tt_arith_muli(b, whole, divisor));
  tt_value *inward = tt_arith_select(b, is_paired, rest, whole);
  *row = tt_arith_select(b, is_paired, whole, tt_arith_subi(b, tt_arith_subi(b, d->rows, one), rest));
  is_short = tt_arith_select(b, is_paired, tt_arith_trunci(b, tt_i1(b->ctx), turn->round), is_short);
  tt_value *low = tt_arith_addi(b, inward, tt_arith_andi(b, d->width, one));
  *rank = tt_arith_select(b, is_short, low, tt_arith_subi(b, tt_arith_subi(b, d->width, one), inward));

  tt_value *single = tt_arith_subi(b, sorted, twice), *is_single = tt_arith_cmpi(b, TT_CMPI_SGE, single, zero);
  *row = tt_arith_select(b, is_single, single, *row);
  *rank = tt_arith_select(b, is_single, zero, *rank);
}

void tt_balance_programs(tt_builder *b, tt_slope slope, const tt_grid *grid, const tt_turn *turn, tt_value *ids[3]) {
  deal d = plan_deal(grid->variant, slope.axis, grid->at_launch);
  d.width = grid->sizes[slope.axis];
  tt_value *row, *rank;
  find_program(b, &d, turn, &row, &rank);
  ids[slope.axis] = slope.sign > 0 ? rank : tt_arith_subi(b, tt_arith_subi(b, d.width, tt_constant_i32(b, 1)), rank);
  int inner = slope.axis ? 0 : 1, outer = 3 - slope.axis - inner;
  ids[outer] = tt_arith_divui(b, row, grid->sizes[inner]);
  ids[inner] = tt_arith_subi(b, row, tt_arith_muli(b, ids[outer], grid->sizes[inner]));
}

// Orders the programs of a grid that is left to the hardware. The grid should end on short programs, so x goes from
// the longest to the shortest, through a band of rows at a time.

#include "Roles.h"

/// A band has about as many programs as the device runs in two rounds. More would crowd the L2 cache.
static void find_place_in_bands(tt_builder b, const tt_grid *grid, bool fall, tt_value *ids[3]) {
  enum { BAND_PROGRAMS = 256 };
  int64_t band_programs = (int64_t)BAND_PROGRAMS * tt_occupancy_of(grid->variant);
  tt_value *const *sizes = grid->sizes, *one = tt_constant_i32(&b, 1);
  tt_value *row = tt_arith_addi(&b, tt_arith_muli(&b, ids[2], sizes[1]), ids[1]);
  tt_value *height = tt_arith_ceildivui(&b, tt_constant_i32(&b, band_programs), sizes[0]);
  // Bands are cut from the end, so that the last is whole.
  tt_value *rows = tt_arith_muli(&b, sizes[1], sizes[2]);
  tt_value *below = tt_arith_remui(&b, tt_arith_subi(&b, tt_arith_subi(&b, rows, one), row), height);
  tt_value *end = tt_arith_addi(&b, tt_arith_addi(&b, row, below), one);
  height = tt_arith_minui(&b, height, end);
  tt_value *top = tt_arith_subi(&b, end, height), *above = tt_arith_subi(&b, row, top);
  tt_value *place = tt_arith_addi(&b, tt_arith_muli(&b, above, sizes[0]), ids[0]);
  tt_value *column = tt_arith_divui(&b, place, height);
  row = tt_arith_addi(&b, top, tt_arith_subi(&b, place, tt_arith_muli(&b, column, height)));
  ids[0] = fall ? column : tt_arith_subi(&b, tt_arith_subi(&b, sizes[0], one), column);
  ids[2] = tt_arith_divui(&b, row, sizes[1]);
  ids[1] = tt_arith_subi(&b, row, tt_arith_muli(&b, ids[2], sizes[1]));
}

void tt_order_in_bands(tt_builder *b, const tt_grid *grid, bool fall, tt_value *applies, tt_value *ids[3]) {
  tt_op *choice = tt_scf_if(b, tt_value_types(b->module, (tt_values){ids, 3}), applies, true);
  tt_builder banded = tt_builder_at_end(tt_scf_if_then(choice)), plain = tt_builder_at_end(tt_scf_if_else(choice));
  tt_scf_yield(&plain, (tt_values){ids, 3});
  find_place_in_bands(banded, grid, fall, ids);
  tt_scf_yield(&banded, (tt_values){ids, 3});
  for (int axis = 0; axis < 3; axis++)
    ids[axis] = choice->results[axis];
}

/// Short rows have no long programs to start early, and the divisions would delay each of theirs.
void tt_count_down_in_bands(tt_op *variant, tt_arena *arena) {
  enum { LONG_ROW = 8 };
  tt_op **ops = tt_collect_ops(variant, arena), *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *is_long = tt_arith_cmpi(&b, TT_CMPI_SGE, end->operands[TT_LAUNCH_BLOCKS], tt_constant_i32(&b, LONG_ROW));
  tt_value *total = tt_count_programs(variant), *ids[3];
  b = tt_builder_before(tt_entry_of(variant)->first);
  tt_builder launch = tt_builder_before(end);
  tt_value *applies = tt_pass_flag(
      variant, tt_is_crowded(variant, tt_arith_select(&launch, is_long, total, tt_constant_i32(&launch, 0))));
  tt_grid grid = {.variant = variant};
  for (tt_program_axis axis = TT_AXIS_X; axis <= TT_AXIS_Z; axis++) {
    ids[axis] = tt_triton_get_program_id(&b, axis);
    grid.sizes[axis] = tt_triton_get_num_programs(&b, axis);
  }
  tt_order_in_bands(&b, &grid, false, applies, ids);
  tt_replace_program_ids(ops, ids);
}

// With small stages, sharing tiles between two blocks pays only where the L2 cache is the limit. So those launches get
// a variant of their own; a test within one variant would slow the others by up to a tenth. The cache is the limit:
//
// - where rows straddle its lines, which takes TMA twice as long, and many programs read them;
// - where programs are long and many, so that blocks drift apart and no longer ask for a tile at the same time;
// - in grouped matmuls, whose tiles are more often new to it.
//
// A grouped matmul without pairs leaves such launches to the general kernel.

#include "../Dots.h"
#include "../Hints.h"
#include "Demand.h"

enum {
  MIN_STAGE_BYTES = 12 * 1024, // the halves of smaller tiles are too many boxes for TMA
  LONG_BYTES = 768 * 1024,     // that a program loads
  MANY_PROGRAMS = 8,           // for a multiprocessor
  MANY_READS = 8,              // of each element; with fewer, memory is the limit
  FEW_TRIPS = 8,               // below which a producer gains more by starting the next program early
  FEW_TILES = 4,               // along a side of a group's plane; with fewer, memory is the limit
  FEW_SUMS = 64 * 64,          // for which pairs do not make up for the general kernel's many blocks
};

/// A value of the launch function.
static tt_value *pairs_pay(tt_op *variant, const tt_demand *d, const tt_exits *exits, tt_arena *arena) {
  tt_op *end = tt_launch_return(variant);
  tt_builder b = tt_builder_before(end);
  tt_value *sharers = tt_count_sharers(&b, end);
  tt_value *is_crowded = tt_arith_cmpi(&b, TT_CMPI_UGT, sharers, tt_constant_i64(&b, 1));
  for (int axis = 0; exits->is_counted && exits->inner_axes == 2 && axis < 2; axis++) {
    tt_value *tiles = end->operands[TT_LAUNCH_BLOCKS + axis];
    is_crowded = tt_arith_andi(&b, is_crowded, tt_arith_cmpi(&b, TT_CMPI_UGE, tiles, tt_constant_i32(&b, FEW_TILES)));
  }
  if (exits->is_counted)
    return tt_arith_andi(&b, is_crowded, tt_has_long_loop(variant, FEW_TRIPS, true, arena));
  tt_value *are_many = tt_sums_of_lone_dots(variant) // two dots of one tile need less of the cache
                           ? tt_arith_cmpi(&b, TT_CMPI_UGE, sharers, tt_constant_i64(&b, MANY_PROGRAMS))
                           : tt_constant_bool(&b, false);
  tt_value *drifts = tt_arith_andi(&b, are_many, tt_has_long_loop(variant, LONG_BYTES / d->ring_bytes, false, arena));
  tt_value *straddles = tt_arith_andi(&b, is_crowded, tt_has_ragged_rows(variant));
  if (!tt_is_int(straddles, 0))
    straddles = tt_arith_andi(&b, straddles, tt_reads_often(variant, MANY_READS, arena));
  return tt_arith_ori(&b, straddles, drifts);
}

static void do_without(tt_op *kernel, tt_op *variant, const tt_demand *d, const tt_exits *exits, tt_arena *arena) {
  int each = tt_occupancy_of(variant);
  bool is_narrow = d->sums / d->rows <= TT_WGMMA_M && !d->has_plain_copy; // which the general kernel needs too
  if (!tt_has_fair_hints(kernel, d->rows))
    return;
  if (exits->branch && !exits->is_counted && tt_count_axes(variant) > 1) {
    tt_limit_grid(variant, each, NULL, "it is not clear how many of a group's programs return at once");
  } else if (is_narrow && (!exits->branch || d->rows == TT_WGMMA_M)) {
    tt_limit_grid(variant, each, tt_has_long_loop(variant, FEW_TRIPS, true, arena),
                  "its loop is long, and its tiles narrow");
  }
}

void tt_plan_pairs(tt_op *kernel, tt_op *variant, tt_arena *arena) {
  tt_demand d = tt_demand_of(variant);
  if (tt_op_attr(variant, TT_PAIRS_ATTR) || tt_steady_occupancy_of(variant) > 2 || d.rows < TT_WGMMA_M ||
      d.ring_bytes < MIN_STAGE_BYTES || tt_gathers_tiles(variant) || d.computes || d.is_scalar || !d.is_long ||
      tt_may_wait(variant))
    return;
  tt_slice slice = tt_slice_loads(variant, arena);
  const tt_exits *exits = &slice.exits;
  if (slice.lengths != TT_EQUAL_LENGTHS || d.gathers ||
      (exits->branch && (!tt_has_exact_count(exits) || d.sums <= FEW_SUMS))) {
    if (exits->is_counted || slice.lengths == TT_LOADED_LENGTHS)
      do_without(kernel, variant, &d, exits, arena);
    return;
  }
  if (tt_is_int(pairs_pay(variant, &d, exits, arena), 0))
    return;
  tt_op *paired = tt_duplicate_variant(variant, "pairs", arena);
  tt_require_at_launch(tt_launch_return(paired), pairs_pay(paired, &d, exits, arena));
  tt_set_attr(paired, TT_OCCUPANCY_ATTR, tt_i32_attr(tt_op_context(paired), tt_steady_occupancy_of(variant)));
  tt_set_attr(paired, TT_STEADY_ATTR, NULL);
  tt_set_attr(paired, TT_PAIRS_ATTR, tt_unit_attr(tt_op_context(paired)));
  tt_op_remark(paired, "the blocks of a large grid share tiles in pairs%s",
               exits->is_counted ? "" : " where rows are not aligned to 128 bytes, or programs are long");
}

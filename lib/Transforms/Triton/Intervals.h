// Interval arithmetic in a launch function: bounds on a kernel's integers over all programs and loop trips.

#ifndef TT_LIB_TRANSFORMS_TRITON_INTERVALS_H
#define TT_LIB_TRANSFORMS_TRITON_INTERVALS_H

#include "Guard.h"
#include "tt/Analysis/TileAccess.h"
#include "tt/Transforms/Triton/Variant.h"

/// Numbers of the guard. Both ends are included.
typedef struct tt_interval {
  tt_value *low, *high;
} tt_interval;

typedef struct tt_intervals {
  tt_guard *guard;
  tt_tile_analysis *analysis;
  tt_map copies; // from the kernel's uniform values to the launch function's
  tt_op *place;
  tt_map known;
  tt_value *grid[3];
  int depth;
} tt_intervals;

tt_intervals tt_intervals_create(tt_guard *guard, tt_tile_analysis *analysis, const tt_variant_builder *v);
/// From now on, intervals hold whenever `place` runs. Call this again after the guard is rolled back.
void tt_intervals_move_to(tt_intervals *all, tt_op *place);

/// Of an integer, or of all the elements of a tile.
tt_interval tt_value_interval(tt_intervals *all, tt_value *value);
/// The number that a uniform polynomial comes to.
tt_value *tt_uniform_number(tt_intervals *all, tt_poly *a);
/// `indices` has the interval of each tile index that `a` uses.
tt_interval tt_interval_of(tt_intervals *all, tt_poly *a, const tt_interval *indices);
/// Requires every value of `a`, which has no tile index, to be a multiple of a power of two.
void tt_require_poly_multiple(tt_intervals *all, tt_poly *a, int64_t divisor);

#endif

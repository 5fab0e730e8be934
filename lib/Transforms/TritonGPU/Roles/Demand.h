// The cost model of tritongpu-plan-roles.

#ifndef TT_TRANSFORMS_TRITONGPU_DEMAND_H
#define TT_TRANSFORMS_TRITONGPU_DEMAND_H

#include "Roles.h"

/// What a variant's heaviest loop needs.
typedef struct tt_demand {
  int64_t rows;       // the fewest of any dot
  int64_t words;      // of 32 bits, in the accumulators and the operands that stay in registers
  int64_t sums;       // elements of the largest accumulator
  int64_t ring_bytes; // loaded in one iteration
  int64_t once_bytes; // loaded outside loops, to shared memory
  bool gathers;
  bool has_plain_copy; // of a loop, for the programs that fail a test
  bool chained;        // a later dot's operand is computed, as in attention
  bool computes;       // any is
  bool is_long;        // a loop may have many trips
  bool is_scalar;      // a dot becomes multiply-adds, whose operands take more registers than its sums
  bool swaps;          // a dot of few rows reaches wgmma with its operands swapped
  bool ends_slowly;    // a slow function follows the loops, or the consumers load a matrix there
} tt_demand;

/// Whether it is known to make too few trips to fill its rings.
bool tt_is_short_loop(const tt_op *loop);
tt_demand tt_demand_of(tt_op *variant);
/// With what the variant holds outside its loops.
tt_demand tt_whole_demand_of(tt_op *variant, tt_arena *arena);

int tt_choose_consumer_warps(const tt_demand *d);
int tt_choose_occupancy(const tt_demand *d, int warps);
/// What `occupancy` may rise to, for a grid that then takes one round.
int tt_one_round_occupancy(const tt_demand *d, int warps, int occupancy);
/// What is left of it in a grid of several rounds.
int tt_steady_occupancy(const tt_demand *d, int occupancy);
int tt_choose_gather_registers(const tt_demand *d, int warps, int occupancy);
/// Whether the consumers keep enough registers beside a producer that gathers vectors.
bool tt_has_room_for_vectors(const tt_demand *d, int warps, int occupancy);

#endif

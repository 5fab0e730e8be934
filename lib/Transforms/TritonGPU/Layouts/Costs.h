// Estimates of what an op costs in a layout, for one warp. The unit is one issued instruction, a quarter of a
// multiprocessor's cycle.

#ifndef TT_LAYOUTS_COSTS_H
#define TT_LAYOUTS_COSTS_H

#include "../Guesses.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/Support/LayoutPlan.h"

/// How a load, store or atomic on a tensor of pointers meets memory.
typedef struct tt_access_pattern {
  int dim;      // along which addresses are, or are most likely to be, neighbours
  int width;    // the most elements of one instruction
  int bytes;    // of an element
  bool guessed; // nothing is known to be contiguous
  bool writes, is_atomic, repeats;
  bool bounds_speed;                 // its kernel has no dots that would hide its traffic
  uint32_t same;                     // the index bits that leave the address as it is
  uint32_t dense;                    // those that count along `dim` within a run
  uint32_t measured;                 // those whose distance is known or guessed; any other steps far
  uint16_t distances[TT_INDEX_BITS]; // in elements
} tt_access_pattern;

/// The cost that remains if a thread computes only one of the registers that differ in the index bits `same`.
static inline int64_t tt_without_repeats(int64_t cost, const tt_layout *layout, uint32_t same) {
  return cost >> __builtin_popcount(tt_linear_image_bits(&layout->reg) & same);
}

bool tt_is_tensor_access(const tt_op *op);
tt_access_pattern tt_access_pattern_of(const tt_axis_info *axes, const tt_op *access);
/// The layout with the widest accesses that keep all threads busy, and neighbouring lanes on neighbouring addresses.
tt_attr *tt_coalesced_layout(tt_type *type, const tt_access_pattern *pattern);
int64_t tt_access_cost(const tt_access_pattern *pattern, const tt_layout *layout);
/// A load of a matrix in a loop with a dot, or of a vector that a producer gathers beside tiles. It is copied to shared
/// memory, so it stays coalesced.
bool tt_is_staged_load(const tt_op *op, tt_map *loops_seen);

/// Instructions for each element.
int tt_element_cost(const tt_op *op);
enum { TT_SLOW_FUNCTION_COST = 12 }; // such as exp or a division of floats
/// For any op but an access, in its main layout.
int64_t tt_compute_cost(const tt_op *op, const tt_layout *layout);
int64_t tt_conversion_cost(const tt_layout *from, const tt_layout *to, int element_bytes);
/// About how often a block runs.
int64_t tt_block_frequency(const tt_block *block);
/// Of reading a tile that lies in shared memory along `dim`.
int64_t tt_shared_read_cost(const tt_layout *layout, int element_bytes, int dim);

#endif

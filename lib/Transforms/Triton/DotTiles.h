// Finds the loads and stores of a kernel that have to do with its dots, and so may gain from descriptors.

#ifndef TT_LIB_TRANSFORMS_TRITON_DOTTILES_H
#define TT_LIB_TRANSFORMS_TRITON_DOTTILES_H

#include "tt/IR/Builder.h"

/// Along K. tritongpu-merge-trips grows shorter tiles to this.
enum { TT_LONG_ROW_BYTES = 128 };

typedef struct tt_dot_tiles {
  tt_map required, operands, products; // sets of values: multiplied in loops, reaching dots, and coming from dots
  tt_map dot_blocks;
  int64_t required_bytes, largest_bytes; // of all required tiles, and of one once trips are merged
  bool chains;                           // a dot multiplies what comes from another
} tt_dot_tiles;

tt_dot_tiles tt_find_dot_tiles(tt_op *kernel, tt_arena *arena);
bool tt_loads_operand(const tt_dot_tiles *tiles, const tt_op *load);
bool tt_stores_product(const tt_dot_tiles *tiles, const tt_op *store);
/// Whether it loads a residual for which a producer has room.
bool tt_loads_residual(const tt_dot_tiles *tiles, const tt_op *load);
/// Whether it loads one whose own ring would leave the operands too few stages.
bool tt_needs_pieces(const tt_dot_tiles *tiles, const tt_op *load);

#endif

// Which of Ponte Vecchio's 2D block loads fill a tile's registers as they are.

#ifndef TT_TRANSFORMS_TRITONGPU_BLOCKS_H
#define TT_TRANSFORMS_TRITONGPU_BLOCKS_H

#include "tt/IR/Dialect/Xe.h"

/// One block. Its rows and columns are the last two dimensions of the tile.
typedef struct tt_block_plan {
  tt_xe_block_form form;
  int64_t rows, columns, count; // of the blocks that lie side by side
  int unit;                     // elements that a lane takes at a time
  tt_linear_map registers;      // the index bits that vary in a lane's share
} tt_block_plan;

/// Whether `op` is a tt.descriptor_load that block loads may serve.
bool tt_may_load_blocks(const tt_op *op);
/// False if no block fits the layout.
bool tt_plan_blocks(const tt_layout *layout, int element_bytes, tt_block_plan *plan);

#endif

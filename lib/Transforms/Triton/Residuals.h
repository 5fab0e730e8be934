// A residual is a matrix that meets a matmul's sums after its loop. It may be the one that the result replaces.

#ifndef TT_LIB_TRANSFORMS_TRITON_RESIDUALS_H
#define TT_LIB_TRANSFORMS_TRITON_RESIDUALS_H

#include "tt/IR/Builder.h"

/// If `access` is the load or the store of a tile whose elements each follow from their own old value, the other of
/// the two. The data keeps those in order.
tt_op *tt_other_half_of_update(const tt_op *access);

/// The widest run of a tile's columns that fits in `bytes`, but no narrower than TMA is fast with.
tt_type *tt_piece_of(tt_type *tile, int64_t bytes);
/// Loads `count` tiles that lie side by side, as one matrix. Each may pass through a stage of the matmul's own ring.
tt_value *tt_load_pieces(tt_builder *b, tt_value *descriptor, tt_type *piece, tt_values indices, int64_t count);

#endif

// The part of padding and promotion that lays an input out in the order in which an op's loops read it.

#ifndef TT_TRANSFORMS_LINALG_PACK_H
#define TT_TRANSFORMS_LINALG_PACK_H

#include "tt/Transforms/Linalg/Tiling.h"

bool tt_can_arrange(const tt_op *op, int operand);
/// The rest take a linalg.generic. Puts `sizes`, which has the input's dimensions, in the copy's order, and returns the
/// type of its elements.
tt_type *tt_arranged_shape(const tt_op *op, int operand, tt_mixed_list *sizes);
/// Copies the input to `place`, a tensor or a buffer, and has the op read that. Returns the op that copies.
tt_op *tt_arrange_input(tt_op *op, int operand, tt_value *place, const tt_arrangement *arrangement);
/// Has the op read a panel of a packed constant, if its input is a tile of a constant that lies at the start of one.
bool tt_read_from_panels(tt_op *op, int operand, int64_t width, tt_map *known);

#endif

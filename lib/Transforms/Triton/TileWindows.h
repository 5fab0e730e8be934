// Describes a tile whose place or bounds are known only while the kernel runs, with one descriptor for all places.

#ifndef TT_LIB_TRANSFORMS_TRITON_TILEWINDOWS_H
#define TT_LIB_TRANSFORMS_TRITON_TILEWINDOWS_H

#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/TileAccess.h"

/// The window of `op` as a tensor of the tile's size, behind two leading dimensions that move it anywhere in memory.
const tt_tile_access *tt_movable_window(const tt_op *op, const tt_tile_access *window, const tt_axis_info *axes,
                                        tt_arena *arena);
/// Whether a dimension of a window is the long one of a strip.
static inline bool tt_walks_along(const tt_tile_dim *dim) { return dim->start->count; }
/// Computes the coordinates of a movable window before `op`, which is the access's copy in a variant. `firsts` starts
/// empty, and serves all the variant's windows.
void tt_place_window(tt_op *op, const tt_tile_access *window, const tt_map *copies, tt_map *firsts, tt_value **starts);

/// Whether only the kernel knows its base or a stride, and must build its tensor map.
bool tt_is_device_window(const tt_tile_access *window);
/// Whether those stay the same throughout a loop.
bool tt_window_is_steady(const tt_tile_access *window, const tt_op *loop);
/// Makes the descriptor before the loop around `load`, the variant's copy of the access. A plain copy of the loop runs
/// where a stride is not positive, or so large that offsets could wrap; `choices` is as in PlainLoops.h.
tt_value *tt_make_device_window(tt_op *load, const tt_tile_access *window, tt_type *tile, const tt_map *copies,
                                tt_map *choices);

#endif

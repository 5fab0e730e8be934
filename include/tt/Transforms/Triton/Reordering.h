// Which of a kernel's accesses a copy engine may make early or finish late, without the program seeing it.

#ifndef TT_TRANSFORMS_TRITON_REORDERING_H
#define TT_TRANSFORMS_TRITON_REORDERING_H

#include "tt/IR/Op.h"

/// An op that the load or store `access`, which goes through the pointer `base`, must not pass. NULL if it has none.
/// The access is of `kernel` or of a variant of it. `apart` may hold the accesses that are known to touch other
/// elements.
tt_op *tt_find_ordering_obstacle(tt_op *kernel, const tt_op *access, tt_value *base, const tt_map *apart,
                                 tt_arena *arena);

/// Marks a tt.descriptor_store that stands beside others to the same tensor.
#define TT_BESIDE_ATTR "ttg.beside"

/// Whether `op` is an atomic whose result is unused. The program learns nothing from it, so to a later load it is only
/// a store.
bool tt_only_sends(const tt_op *op);

/// Whether a program may wait for another.
bool tt_may_wait(const tt_op *kernel);

/// The two instructions of a dependent launch, as Triton's gdc_wait and gdc_launch_dependents write them.
typedef enum tt_grid_control { TT_NO_GRID_CONTROL, TT_GRID_WAIT, TT_GRID_LAUNCH_DEPENDENTS } tt_grid_control;
tt_grid_control tt_grid_control_of(const tt_op *op);

#endif

// Which of a kernel's accesses a copy engine may make early or finish late, without the program seeing it.

#ifndef TT_TRANSFORMS_TRITON_REORDERING_H
#define TT_TRANSFORMS_TRITON_REORDERING_H

#include "tt/IR/Op.h"

/// An op that the load or store `access`, which goes through the parameter `base`, must not pass. NULL if it has none.
tt_op *tt_find_ordering_obstacle(tt_op *kernel, const tt_op *access, tt_value *base, tt_arena *arena);

#endif

// Repeats the arithmetic of a tensor of indices on scalars, for its first element alone.

#ifndef TT_LIB_TRANSFORMS_TRITON_FIRSTELEMENTS_H
#define TT_LIB_TRANSFORMS_TRITON_FIRSTELEMENTS_H

#include "tt/IR/Builder.h"

/// `value` is made of scalars, ranges, elementwise ops, changes of shape and what an scf.for carries. A pointer's first
/// element is its distance from the parameter that it comes from, as an i64. `firsts` holds those made so far.
tt_value *tt_first_element(tt_value *value, tt_map *firsts);

#endif

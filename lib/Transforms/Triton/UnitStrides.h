// Triton makes a constant of an argument that is 1, but not if its type is annotated or the kernel is compiled ahead of
// time. A matrix then has no contiguous dimension, and a variant can assume one.

#ifndef TT_LIB_TRANSFORMS_TRITON_UNITSTRIDES_H
#define TT_LIB_TRANSFORMS_TRITON_UNITSTRIDES_H

#include "Guard.h"
#include "tt/Transforms/Triton/Variant.h"

/// An argument, and the constant that stands in its place.
typedef struct tt_unit_stride {
  tt_value *argument, *one;
} tt_unit_stride;

/// Puts 1 in the place of the arguments that make such matrices contiguous, for the variant to copy, and has the guard
/// check them.
tt_unit_stride *tt_assume_unit_strides(const tt_variant_builder *v, tt_guard *guard);
/// Puts the arguments back, and frees the array.
void tt_forget_unit_strides(tt_unit_stride *strides);

#endif

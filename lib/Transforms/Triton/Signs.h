// Signs that a variant's guard can prove. `offsets % N` has runs only if the offsets are not negative, and a division
// without signs is shorter.

#ifndef TT_LIB_TRANSFORMS_TRITON_SIGNS_H
#define TT_LIB_TRANSFORMS_TRITON_SIGNS_H

#include "Intervals.h"

/// Without that, no index makes runs of equal values from runs that count up.
bool tt_divides_tensors(const tt_op *function);
/// Has the guard prove what it can of the dividends' signs. Returns the assumptions that it put in the kernel, for the
/// variant to copy.
tt_op **tt_assume_signs(const tt_variant_builder *v, tt_guard *guard, tt_arena *arena);
/// Takes them out of the kernel again, and frees the array.
void tt_forget_signs(tt_op *kernel, tt_op **assumptions);

/// Where programs take their tiles in bands, the last of which is lower, the variant's copy of the kernel divides
/// without signs wherever the guard already allows it. The guard gains no condition.
void tt_unsign_band_divisions(const tt_variant_builder *v, tt_intervals *all);

#endif

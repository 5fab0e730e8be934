// Computes every nth element of a tensor, by repeating its index arithmetic on fewer elements.

#ifndef TT_TRANSFORMS_TRITON_SAMPLES_H
#define TT_TRANSFORMS_TRITON_SAMPLES_H

#include "tt/Analysis/AxisInfo.h"

tt_type *tt_sampled_type(tt_type *type, int dim, int64_t run);
/// Replaces each of `count` values by the first of each of its runs along `dim`. False if it cannot, and then nothing
/// has changed. `axes` may be NULL.
bool tt_sample(tt_value **values, int count, int dim, int64_t run, const tt_axis_info *axes, tt_arena *arena);

#endif

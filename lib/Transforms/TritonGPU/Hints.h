// The user's hints for warps and stages, less those that are known to be bad on Hopper. A hint of 0 is none.

#ifndef TT_TRANSFORMS_TRITONGPU_HINTS_H
#define TT_TRANSFORMS_TRITONGPU_HINTS_H

#include "tt/IR/Op.h"

bool tt_is_for_hopper(const tt_op *op);
int tt_warps_hint(tt_op *kernel);
/// The kernel's hint, as it holds for one of its loops with dots.
int64_t tt_stages_hint(const tt_op *loop);
/// Whether those leave the general kernel stages and fitting warps, if its dots have so many rows.
bool tt_has_fair_hints(tt_op *kernel, int64_t rows);

#endif

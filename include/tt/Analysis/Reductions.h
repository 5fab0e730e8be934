// How the lanes of a warp combine their parts of a tt.reduce.

#ifndef TT_ANALYSIS_REDUCTIONS_H
#define TT_ANALYSIS_REDUCTIONS_H

#include "tt/IR/Dialect/Vector.h"
#include "tt/Support/Chip.h"
#include "tt/Support/LinearLayout.h"

/// Whether the region of a reduction or scan is one commutative op on its two arguments.
bool tt_combines_commutatively(const tt_op *op);
/// Whether the region is one op of a known kind.
bool tt_combines_by_kind(const tt_op *op, tt_combining_kind *kind);
/// Whether one instruction of the chip does the work of all shuffles, for operands in `layout`.
bool tt_reduces_lanes_at_once(const tt_op *reduce, const tt_layout *layout, const tt_chip *chip);

/// The layout of each warp's results. Lanes along the axis hold copies, or else rows that the reduction has dealt out
/// to them: the highest of them takes the highest register bit, and so on. With `regathers`, the lanes must get all
/// their rows back afterwards, so dealing pays later.
tt_layout tt_layout_of_warp_results(const tt_op *reduce, const tt_layout *layout, const tt_chip *chip, bool regathers);

#endif

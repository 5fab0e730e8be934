// Chooses the loads that a producer issues with cp.async.

#ifndef TT_TRANSFORMS_TRITONGPU_GATHERS_H
#define TT_TRANSFORMS_TRITONGPU_GATHERS_H

#include "Roles.h"

/// Marks the loads to gather, and returns an op that the producer would need and cannot run early, if there is one.
/// `original` is the function that shows all of the variant's accesses as loads and stores.
const tt_op *tt_choose_gathers(tt_op *variant, tt_op *original, bool all_or_none, tt_arena *arena);
/// Whether it is a matmul of which TMA loads only some operands.
bool tt_gathers_operand(const tt_op *variant);
/// Has the producer also gather the scales, sums and biases that each iteration loads. The consumers would stall on
/// them for longer than a dot takes. One that gathers tiles spreads a vector over all its threads, without runs.
void tt_gather_vectors(tt_op *variant, tt_op *kernel, tt_arena *arena);
/// cp.async fills with zeros, so the consumers put in any other number.
void tt_select_fills(tt_op *variant);
/// Of the tiles that the consumers load themselves in a trip. Each element takes a register while it is on its way.
int64_t tt_count_stalling_elements(tt_op *variant, tt_arena *arena);
/// Of the large loads in all long loops with wgmma, in one trip of each.
int64_t tt_count_wgmma_bytes(tt_op *variant, tt_arena *arena);

#endif

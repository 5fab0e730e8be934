// Finds the ops that must wait at a barrier, because other threads' earlier accesses conflict with theirs.
//
// In shared memory, two accesses conflict if their buffers overlap and one writes. An asynchronous access is checked
// where it starts, and counts for later ops from its wait. What mbarriers order is left alone.
// In global memory, they conflict if their pointers have a common root and one writes. Also, an atomic that releases
// waits for all earlier accesses, and all later ones wait for an atomic that acquires.

#ifndef TT_ANALYSIS_BARRIERS_H
#define TT_ANALYSIS_BARRIERS_H

#include "tt/Analysis/Allocation.h"

typedef struct tt_barrier_info tt_barrier_info;

tt_barrier_info *tt_analyze_barriers(tt_op *function, const tt_allocation *allocation, tt_arena *arena);
/// If a barrier must come before `op`, an earlier op whose access is the reason. Else NULL.
tt_op *tt_barrier_reason(const tt_barrier_info *info, const tt_op *op);

#endif

// How an op moves data between threads, and the shared memory that it needs for that. Every op with scratch memory
// first writes it, meets at a barrier, and last reads it.

#ifndef TT_ANALYSIS_SCRATCH_H
#define TT_ANALYSIS_SCRATCH_H

#include "tt/Analysis/Reductions.h"
#include "tt/IR/Op.h"
#include "tt/Support/Chip.h"
#include "tt/Support/LayoutPlan.h"

/// The scratch memory that a conversion takes at most. It takes less, in more rounds, if the kernel would not fit.
enum { TT_SCRATCH_BYTES = 32 * 1024 };

/// A move from one layout to another:
/// - ttg.convert_layout moves its operand;
/// - a reduction or scan across warps gives every warp the partial results of all;
/// - an atomic gives its results to the warps that hold copies.
/// All operands share the plan, and each has `plan.exchange.bytes` of memory.
typedef struct tt_transfer {
  tt_layout from, to;
  tt_conversion_plan plan;
} tt_transfer;

typedef struct tt_scratch {
  int64_t bytes;
  const tt_transfer *transfer; // or NULL
} tt_scratch;

tt_scratch tt_scratch_of(const tt_op *op, const tt_chip *chip, int limit, tt_arena *arena);

/// The chip that the nearest ttg.target names, and sm_90a if there is none. Reports an unknown one and returns NULL.
const tt_chip *tt_chip_of(const tt_op *op);
/// The layout of a value that `op` uses or gives. Every thread holds a copy of a scalar.
tt_layout tt_layout_at(const tt_op *op, tt_type *type, const tt_chip *chip);

#endif

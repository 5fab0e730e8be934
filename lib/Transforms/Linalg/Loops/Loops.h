// What the lowerings of ops on buffers to loops share.

#ifndef TT_TRANSFORMS_LINALG_LOOPS_H
#define TT_TRANSFORMS_LINALG_LOOPS_H

#include "tt/IR/Dialect/All.h"

typedef enum tt_loop_form { TT_SERIAL_LOOPS, TT_PARALLEL_LOOPS, TT_AFFINE_LOOPS, TT_GRID_LOOPS } tt_loop_form;

typedef struct tt_loop_nest {
  tt_builder inside; // before the terminator of the innermost loop
  int depth;
  tt_value *counters[TT_MAX_DIMS];
} tt_loop_nest;

static inline tt_values tt_nest_counters(const tt_loop_nest *nest) { return (tt_values){nest->counters, nest->depth}; }

/// Adds one scf.parallel of `count` dimensions, or as many scf.for, at the nest's inside.
void tt_nest_add_loops(tt_loop_nest *nest, bool parallel, int count, tt_value *const *lower, tt_value *const *upper,
                       tt_value *const *step);
/// Loops from 0 to each range. Those with a bit in `serial` are never parallel.
tt_loop_nest tt_build_loop_nest(tt_builder *b, tt_loop_form form, tt_mixed_list ranges, uint32_t serial);

/// The same in the form TT_GRID_LOOPS.
tt_loop_nest tt_build_grid_nest(tt_builder *b, tt_mixed_list ranges, uint32_t serial);

/// For a structured op, or one of tm_tensor, on buffers.
void tt_lower_to_loops(tt_op *op, tt_loop_form form, tt_arena *arena);
/// Lowers a scan, scatter or sort of tm_tensor on buffers, and leaves any other op alone.
void tt_lower_tm_tensor_op(tt_op *op, tt_loop_form form, tt_arena *arena);

#endif

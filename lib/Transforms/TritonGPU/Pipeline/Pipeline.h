// The parts of tritongpu-pipeline: choosing the loads, running them ahead, and overlapping wgmma with other work.

#ifndef TT_TRANSFORMS_TRITONGPU_PIPELINE_PIPELINE_H
#define TT_TRANSFORMS_TRITONGPU_PIPELINE_PIPELINE_H

#include "../Dots.h"

#include "tt/Analysis/Alias.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/TritonGPU.h"

/// The stages of a loop without dots, all of whose loads are to run ahead.
#define TT_AHEAD_ATTR "ttg.ahead"

enum { TT_MOST_FETCHED_INDICES = 16 }; // of a thread

/// A load whose tiles will arrive in a ring of buffers or, on a chip without asynchronous copies, in registers.
typedef struct tt_stream {
  tt_op *load;
  tt_value *tile;  // the load's result, or a reshape of it
  tt_type *buffer; // of one stage
  int contiguity;
  bool by_elements; // as ttg.async_copy_global_to_local has it
  bool fills;       // masked elements are not zeros, so they are replaced after reading
  bool needs_ring;  // a dot reads the tile from shared memory, so the ring takes the place of another buffer
  tt_value *ring;
} tt_stream;

/// What the plans of one function share.
typedef struct tt_pipeliner {
  const tt_chip *chip;
  const tt_axis_info *axes;
  const tt_alias_info *aliases;
  tt_arena *arena;
  bool may_lag;
  bool without_dots;
  tt_map bytes_around; // a loop -> the int64_t bytes of the buffers outside it that are in use while it runs
} tt_pipeliner;

/// Fills in what the plans need to know of the function.
void tt_analyze_for_pipelines(tt_pipeliner *pipeliner, tt_op *function);

typedef struct tt_pipeline_plan {
  tt_op *loop;
  tt_stream *streams; // an stb_ds array
  int stages;
  bool lags; // an iteration refills the stage before the last one, which its dots in flight no longer read
} tt_pipeline_plan;

/// Without `hint`, it chooses the stages. False if the loop is best left as it is.
bool tt_plan_pipeline(const tt_pipeliner *pipeliner, tt_pipeline_plan *plan, int64_t hint);
/// The hint for a loop with dots: its own, else `option` unless that is 0, else the kernel's.
int64_t tt_stages_wanted(const tt_op *loop, int64_t option);
/// Stages beyond the number of iterations would stay empty.
int64_t tt_useful_stages(const tt_op *loop);
/// What fits of `hint`, or of the usual number if that is 0.
int tt_count_stages(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan, int64_t hint);
/// Decides whether a plan whose dots stay in flight lags.
void tt_plan_lag(const tt_pipeliner *pipeliner, tt_pipeline_plan *plan);
/// Whether a loop on Hopper reduces between dots of 16 rows, as in decoding. Its four or more warps spend most of a
/// trip waiting for each other, so only further blocks keep memory busy.
bool tt_is_bound_by_latency(const tt_op *loop);
/// The most registers of a thread that a loop's tiles need.
int tt_most_live_in_loop(const tt_op *loop, tt_arena *arena);
/// How many warps with so many `live` a multiprocessor holds, if ptxas is told to be frugal.
int tt_most_resident_warps(int live);
/// The stages that are left of a plan in a grid that fills the device.
int tt_stages_for_crowds(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan);
/// How many blocks with its rings a multiprocessor's shared memory holds.
int64_t tt_count_planned_blocks(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan);
/// Whether `user` is an allocation that a stage of the ring replaces.
bool tt_stream_replaces(const tt_stream *stream, const tt_op *user);

/// Whether any of the streams does.
bool tt_plan_replaces(const tt_pipeline_plan *plan, const tt_op *user);

/// The ops whose operands are those of `op`: itself, then all within it.
#define TT_FOR_OP_AND_NESTED(inner, op) for (tt_op *inner = (op); inner; inner = tt_next_nested_op(op, inner))

/// The wgmma from which on all of the loop's only accumulate, from operands that outlive an iteration. Or NULL.
/// Unless the producer `lags`, they need a second barrier, which pays only if no dot comes before them.
tt_op *tt_first_dot_in_flight(const tt_pipeline_plan *plan, bool lags);
/// How many of a loop's dots from `first` on may outlast their iteration. Only one may if any reads registers that the
/// loop writes, or ptxas may serialize them all.
int tt_dots_left_running(const tt_op *first);
/// Leaves the dots from `first` on in flight, and waits for all after the loop. Returns that wait.
tt_op *tt_leave_dots_in_flight(tt_op *first);
/// Makes the other wgmmas in `block` asynchronous, and waits as late as is safe. Ops in `passable` need no wait;
/// those of them that release a stage are put off until the dots before them have finished.
void tt_delay_dot_waits(tt_block *block, const tt_map *passable);

#endif

// What the passes that turn a variant into a producer and its consumers share.

#ifndef TT_TRANSFORMS_TRITONGPU_ROLES_H
#define TT_TRANSFORMS_TRITONGPU_ROLES_H

#include "Exits.h"
#include "GatherMarks.h"
#include "tt/Analysis/AxisInfo.h"
#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/SCF.h"
#include "tt/IR/Dialect/Triton.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Dialect/TritonNvidiaGPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Support/Binary.h"
#include "tt/Support/FragmentLayout.h"
#include "tt/Transforms/Triton/Reordering.h"
#include "tt/Transforms/Triton/Variant.h"
#include "tt/Transforms/TritonGPU/Passes.h"

/// How many blocks of a variant are meant to share a multiprocessor. Its presence marks the variant for these passes.
#define TT_OCCUPANCY_ATTR "ttg.occupancy"
/// A lower number of blocks for grids that take several rounds even at that occupancy.
#define TT_STEADY_ATTR "ttg.steady_occupancy"
/// Asks tritongpu-make-persistent for clusters of two blocks.
#define TT_PAIRS_ATTR "ttg.pairs"
/// Marks a kernel that gets what a selective variant leaves, and so counts on other blocks beside its own.
#define TT_CROWDS_ATTR "ttg.crowds"
/// Marks a loop whose trips were merged. It counts as long, however few are left.
#define TT_MERGED_ATTR "ttg.merged"
/// Marks the loop in which a persistent block runs its programs.
#define TT_PROGRAMS_ATTR "ttg.programs"
/// Marks such a loop that takes equally long programs round by round.
#define TT_ROUNDS_ATTR "ttg.rounds"
/// Marks a select or an scf.if that gives a loop other bounds or inits if it runs only a leg of a program.
#define TT_LEG_ATTR "ttg.leg"

// Hopper's limits, from the CUDA programming guide's table of compute capabilities and the tensor map's documentation.
enum {
  TT_SM_SHARED_BYTES = 228 * 1024,
  TT_BLOCK_RESERVED_BYTES = 1024,
  TT_SM_REGISTERS = 64 * 1024,
  TT_MAX_BOX_SIZE = 256,
  TT_MAX_SWIZZLE_BYTES = 128,
  TT_TILE_ALIGNMENT = 1024,
  TT_USUAL_OCCUPANCY = 3,
  TT_MAX_OCCUPANCY = 5,
  TT_FLYING_STAGES = 3, // a dot in flight holds one, so two would leave none to load ahead
  TT_MAX_STAGES = 8,
  TT_MAX_SHORT_TRIPS = 4, // of a loop that is too short to fill its rings
  TT_MAX_VECTOR = 256,    // the elements of a vector that one warp gathers or computes
  TT_VECTOR_RUN = 4,      // the neighbouring elements that each of its threads holds
};

/// 0 unless it is a planned variant.
static inline int tt_occupancy_of(const tt_op *kernel) {
  int64_t blocks = tt_attr_int_or(tt_op_attr(kernel, TT_OCCUPANCY_ATTR), 0);
  return blocks > 0 && tt_op_attr(kernel, TT_LAUNCH_ATTR) ? (int)TT_MIN(blocks, TT_MAX_OCCUPANCY) : 0;
}
static inline int tt_steady_occupancy_of(const tt_op *variant) {
  int64_t steady = tt_attr_int_or(tt_op_attr(variant, TT_STEADY_ATTR), 0);
  return steady > 0 && steady < tt_occupancy_of(variant) ? (int)steady : tt_occupancy_of(variant);
}
static inline bool tt_is_produced(const tt_op *op) { return op->kind == TT_TRITON_DESCRIPTOR_LOAD || tt_gathers(op); }
static inline bool tt_is_piece(const tt_op *op) { return tt_dict_get(op->attrs, TT_PIECE_ATTR) != NULL; }
static inline tt_block *tt_entry_of(const tt_op *function) { return function->regions[0].first; }
static inline tt_op *tt_launch_return(const tt_op *variant) {
  return tt_entry_of(tt_launch_function_of(variant))->last;
}

/// Whether an op runs many times in a program. A persistent grid's loop does not count.
static inline bool tt_repeats_in_program(const tt_op *op) {
  tt_op *loop = tt_enclosing_op(op, TT_TRAIT_LOOP);
  return loop && !tt_op_attr(loop, TT_PROGRAMS_ATTR);
}

/// A buffer of bytes that are not swizzled.
static inline tt_value *tt_plain_bytes(tt_builder *b, tt_ints sizes) {
  tt_type *bytes = tt_tensor_type(sizes.count, sizes.at, tt_i8(b->ctx), NULL);
  tt_tile_shape shape = tt_tile_shape_of_type(bytes);
  tt_shared_layout layout = tt_shared_nvmma(&shape, 0, 8, false);
  return tt_ttg_local_alloc(b, tt_buffer_type(bytes, &layout, 0), NULL);
}

/// The dimension of a tensor's only size above 1, else -1.
static inline int tt_vector_dim(tt_type *type) {
  for (int dim = 0; dim < type->rank; dim++)
    if (type->shape[dim] == type->num_elements)
      return dim;
  return -1;
}

/// The most registers of a thread with which a multiprocessor holds so many warps.
int tt_registers_for_warps(int warps);

/// The registers of a thread at the launch, and in each role once the producer has given up its own.
typedef struct tt_register_plan {
  int warps, producer_warps;
  int launch, consumer, producer;
} tt_register_plan;
tt_register_plan tt_plan_registers(int consumer_warps, int occupancy, int gather_registers);
/// The plan of a variant with that many consumer warps.
tt_register_plan tt_variant_registers(const tt_op *variant, int consumer_warps);

/// What decides how often a program runs its loads.
typedef enum tt_lengths { TT_EQUAL_LENGTHS, TT_COMPUTED_LENGTHS, TT_LOADED_LENGTHS } tt_lengths;

// Variants.c

/// Erases a variant and its launch function, with a remark at `culprit`. Its kernel remains.
void tt_drop_variant(tt_op *variant, const tt_op *culprit, const char *reason);
/// Adds an extra argument, whose value in the launch function is `value`.
tt_value *tt_pass_extra(tt_op *variant, tt_value *value);
/// The same for an i32, but a constant is built at `b` instead.
tt_value *tt_pass_number(tt_builder *b, tt_op *variant, tt_value *value);
/// The op of the launch function that makes a descriptor, or NULL if the variant makes it.
tt_op *tt_descriptor_at_launch(const tt_op *variant, const tt_value *descriptor);
/// A value of the launch function: whether a loop loads tiles whose rows straddle lines of the cache.
tt_value *tt_has_ragged_rows(tt_op *variant);
/// An extra argument that is a tensor map of what the descriptor parameter describes. `box` is for the last dimensions.
tt_value *tt_tensor_map_for(tt_op *variant, tt_value *descriptor, tt_ints box, int swizzle_bytes);
/// The same with an `edge`, along the dimension that is `back` from the end; 1 is the last.
tt_value *tt_edge_map_for(tt_op *variant, tt_value *descriptor, tt_ints box, int swizzle_bytes, int back);
/// The size of the grid that a launch function returns at `end`, as an i64.
tt_value *tt_count_blocks(tt_builder *b, const tt_op *end);
/// How many of that grid's blocks the busiest multiprocessor gets, as an i64.
tt_value *tt_count_sharers(tt_builder *b, const tt_op *end);
/// Has the variant apply only where there is room to count past the last program. Returns their number in the launch.
tt_value *tt_count_programs(tt_op *variant);
/// A value of the launch function: whether there are more programs than multiprocessors. If not, their order is of no
/// account, and each runs in the block of its own number. An interpreter that runs only chosen programs relies on that.
tt_value *tt_is_crowded(tt_op *variant, tt_value *total);
/// A boolean of the launch function, at the variant's start.
tt_value *tt_pass_flag(tt_op *variant, tt_value *flag);
/// Replaces the ids among `ops`, which end with NULL. An axis whose new id is NULL stays.
void tt_replace_program_ids(tt_op **ops, tt_value *const ids[3]);
/// Whether it stores matrices without TMA.
bool tt_stores_tiles(const tt_op *variant);
/// Whether it makes descriptors itself, whose maps its producer must build.
bool tt_builds_maps(const tt_op *variant);
/// The map of such a descriptor. Its staging buffer is allocated before `roles`.
tt_value *tt_build_map_for(tt_value *descriptor, tt_ints box, int swizzle_bytes, tt_op *roles);
/// Removes the extra arguments that nothing uses.
void tt_prune_extras(tt_op *variant);

// AtLaunch.c

/// From the caller's arguments in a kernel or variant, to those of the launch function that `b` is in.
tt_map tt_arguments_at_launch(const tt_builder *b, const tt_op *kernel, tt_arena *arena);
/// Adds the variant's extra arguments to such a map.
void tt_map_extras_at_launch(const tt_op *variant, tt_map *map);
/// Adds the sizes of the caller's grid.
void tt_map_grid_at_launch(tt_builder *b, const tt_op *variant, tt_map *map);
/// Adds the ids of one program.
void tt_map_ids_at_launch(const tt_op *variant, tt_value *const ids[3], tt_map *map);
/// Copies to a launch function a few steps of integer arithmetic on the values that `map` has there, or returns NULL.
tt_value *tt_compute_at_launch(tt_builder *b, tt_value *value, tt_map *map);
/// Whether a loop has at least `trips`, by the values that `at_launch` has. Where those do not tell, it is `otherwise`.
tt_value *tt_has_trips(tt_builder *b, const tt_op *loop, int64_t trips, bool otherwise, tt_map *at_launch);
/// The same for any of a variant's loops with dots, as a value of its launch function.
tt_value *tt_has_long_loop(tt_op *variant, int64_t trips, bool otherwise, tt_arena *arena);
/// Has the variant apply only if the loop runs at least once. False if the parameters alone do not decide that.
bool tt_require_iteration(tt_op *variant, tt_op *loop, tt_arena *arena);

// Balance.c

/// The caller's grid, in a persistent variant and in its launch function.
typedef struct tt_grid {
  tt_op *variant;
  tt_value *sizes[3], *at_launch[3];
} tt_grid;

/// One program of a persistent block. `place` counts the programs of all blocks, and runs backward in odd rounds.
typedef struct tt_turn {
  tt_value *round, *place, *block, *blocks;
} tt_turn;

/// The axis along which programs seem to get longer, with a `sign` of 1, or shorter. A `sign` of 0 means none.
typedef struct tt_slope {
  int axis, sign;
} tt_slope;

tt_slope tt_find_slope(const tt_op *variant);
/// A value of the launch function: whether the shortest program may have under three quarters of the longest's trips.
tt_value *tt_is_steep(tt_slope slope, const tt_grid *grid, tt_arena *arena);
/// Sets the ids of a turn's program. Every program gets one turn, whether or not the slope is right.
void tt_balance_programs(tt_builder *b, tt_slope slope, const tt_grid *grid, const tt_turn *turn, tt_value *ids[3]);

// Depths.c

/// The bytes of one stage of all rings: those that a loop fills, and those filled once a program.
typedef struct tt_ring_demand {
  int64_t loop_bytes, once_bytes;
  int64_t other_bytes; // of all else
  int most_stages;
  bool needs_cache; // the L1 cache gets what shared memory leaves
  bool is_matmul;
  bool is_skinny, is_narrow; // its dots have few rows, or few columns, and so memory bounds it
} tt_ring_demand;

typedef struct tt_ring_depths {
  int occupancy, once;
  int loop[TT_MAX_OCCUPANCY + 1]; // by the blocks that share a multiprocessor, from 1 to `occupancy`
  int streaming;                  // fewer, for a block that is alone, or 0
  tt_value *streams;              // in the launch function: whether it takes those. NULL if never
} tt_ring_depths;

/// Lowers the occupancy if it must. False if even one block does not fit.
bool tt_choose_depths(const tt_ring_demand *demand, int occupancy, tt_ring_depths *depths);
/// Sets `streams`, before the variant is split.
void tt_plan_streaming(tt_op *variant, tt_ring_depths *depths, tt_arena *arena);
/// An extra i32 argument: the stages of the loops' rings in this launch, which spares `stage_bytes` for each other one.
tt_value *tt_pass_depth(tt_op *variant, const tt_ring_depths *depths, int64_t stage_bytes);

// Reuse.c

/// A value of the launch function: whether its loops read their tensors `count` times on average, or may.
tt_value *tt_reads_often(tt_op *variant, int64_t count, tt_arena *arena);
/// An extra i32 argument: nonzero if a descriptor load makes so little use of a tensor of one to six times
/// `cache_bytes` that memory bounds it. NULL if the parameters do not tell how often it runs.
tt_value *tt_pass_streams(tt_op *variant, tt_op *load, int64_t cache_bytes, tt_arena *arena);

// Bands.c

/// Where `applies` holds, turns the ids of a block into those of its program. Lengths rise with x, or else they `fall`.
void tt_order_in_bands(tt_builder *b, const tt_grid *grid, bool fall, tt_value *applies, tt_value *ids[3]);
/// Does so for a variant with a block for each program, whose lengths are taken to rise.
void tt_count_down_in_bands(tt_op *variant, tt_arena *arena);

// Pairs.c

/// Adds a copy of a planned variant whose blocks work in pairs, for the launches that gain from that.
void tt_plan_pairs(tt_op *kernel, tt_op *variant, tt_arena *arena);

// SmallGrids.c

/// Has a variant apply only where `gains` holds, which is a value of its launch function. Its mark then gets the other
/// launches a kernel with wide loads and room for many blocks.
void tt_keep_to_gains(tt_op *variant, tt_value *gains);
/// Has a variant apply only to grids of up to `each` programs for a multiprocessor. Unless `where` is NULL, that
/// holds only in launches in which it is true.
void tt_keep_to_sharers(tt_op *variant, int64_t each, tt_value *where);
/// The same, with a remark on why larger grids get no producer.
void tt_limit_grid(tt_op *variant, int each, tt_value *where, const char *reason);
/// Has a planned variant with descriptors apply only to small grids, if it would lose in others. Its dots may be
/// `chained`, as in attention. Returns whether it does.
bool tt_keep_to_small_grids(tt_op *kernel, tt_op *variant, bool chained, tt_lengths lengths);
/// Leaves to the general kernel the brief launches of a matmul that first has to load where its tiles lie.
void tt_leave_brief_launches(tt_op *kernel, tt_op *variant, tt_arena *arena);
/// The same for the huge grids of a matmul with swapped dots, where its rows are not aligned.
void tt_leave_straddling_crowds(tt_op *kernel, tt_op *variant, tt_arena *arena);

// Stages.c

/// A load whose users read a stage of shared memory instead.
typedef struct tt_staged_load {
  tt_op *op;
  tt_op *placeholder; // whose result stands for the stage until the rings exist
  int swizzle_bytes;  // for TMA
  int contiguity;     // for cp.async
} tt_staged_load;

static inline tt_type *tt_stage_type(const tt_staged_load *l) { return tt_result(l->placeholder)->type; }

/// The widest run of elements that cp.async could copy for a tt.load, or 0 if none is wide enough.
int tt_gather_width(tt_op *load, const tt_axis_info *axes);
tt_staged_load tt_stage_load(tt_op *load, const tt_axis_info *axes);
/// Deals the tensors of a role, whose layouts have more warps than it has, to its own.
void tt_fit_layouts(tt_block *block, int warps);

// IssueEarly.c

/// A dot, with the waits for its stages before it and their releases after it.
typedef struct tt_dot_step {
  tt_op *first, *dot, *last;
} tt_dot_step;

tt_dot_step tt_step_of(tt_op *dot);

/// The most registers that are live between two ops of a loop's body, from `first` up to `end`.
int tt_most_live(const tt_op *first, const tt_op *end, tt_arena *arena);
/// Starts the consumers' own small loads before the loop's first dot, which then hides their latency.
void tt_load_early(tt_op *loop, tt_op *dot);
/// Issues each dot that needs no other right behind the first, if a thread's `registers` hold its result meanwhile.
void tt_issue_dots_early(tt_block *body, int registers, tt_arena *arena);

// Turns.c

/// Needs a loop whose dots are in flight and have their waits. Returns whether it takes turns; its role must then pass
/// the first.
bool tt_take_turns(tt_op *loop, tt_arena *arena);

// Slice.c

/// The ops and control flow that lead to the loads of a kernel's producer. Only one that gathers tiles may hold
/// more than vectors.
typedef struct tt_slice {
  tt_map live;     // ops and values
  tt_map varying;  // values that differ between programs, or in a persistent grid between the blocks of a pair
  tt_op **loads;   // in order, ending with NULL
  tt_op *obstacle; // an op that a producer would need and cannot run, or NULL
  tt_lengths lengths;
  tt_exits exits;
  bool has_tensors;
} tt_slice;

tt_slice tt_slice_loads(tt_op *variant, tt_arena *arena);
/// Copies the slice of `block`, and records the copies of values and loads in `own`. Unless `peer` is NULL, it also
/// computes the values that the other block of the cluster has.
void tt_clone_slice(tt_builder *b, const tt_slice *slice, tt_block *block, tt_map *own, tt_map *peer);

#endif

// Decides which loads a producer issues, how many warps consume them, how many blocks share a multiprocessor, and
// whether blocks work in pairs. It runs before layouts are given, and overrules the user's hint for warps.
//
// The producer takes a variant's descriptor loads, and gathers the other large tiles of its loops with cp.async. A
// kernel with wgmma loops and no descriptors gets a variant that only gathers. A variant whose loads cannot run ahead
// is erased.

#include "../Dots.h"
#include "../Layouts/Costs.h"
#include "Roles.h"
#include "tt/Analysis/Alias.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Reordering.h"
#include "tt/Transforms/Triton/Variant.h"

enum {
  SPARE_REGISTERS = 40, // for addresses, counters and temporaries
  FEWEST_SPARE_REGISTERS = 32,
  BRIEF_SPARE_REGISTERS = 24, // where trips are so brief that a second block gains more than it costs
  BRIEFEST_SPARE_REGISTERS = 16,
  BRIEF_STAGE_BYTES = 8 * 1024,
  SCALAR_SPARE_REGISTERS = 80, // multiply-adds also hold some steps along K of both operands
  MIN_STAGES = 2,
  FLYING_STAGES = 3, // a dot in flight holds one, so two would leave none to load ahead
  AMPLE_STAGES = 4,
  STEADY_OCCUPANCY = 2,
  USUAL_OCCUPANCY = 3,
  FEW_PROGRAMS = 2,             // on a multiprocessor, which cannot hide each other's loads
  MIN_PAIR_BYTES = 48 * 1024,   // of a stage; smaller ones pass too quickly for two blocks to keep in step
  MIN_RAGGED_BYTES = 12 * 1024, // of a stage; the halves of smaller tiles are too many boxes for TMA
  MIN_GATHER_BYTES = 12 * 1024, // of a trip; with fewer, the general kernel's many blocks are faster
  MIN_GATHER_SIDE = 8,
  MIN_GATHER_REGISTERS = 56,
};

#define CANNOT_RUN_AHEAD "this operation cannot run ahead of the rest"
#define FEW_WARPS_FIT "its dots are small, and more programs fit on the fewer warps that it asks for"

tt_register_plan tt_plan_registers(int consumer_warps, int occupancy, int gather_registers) {
  // A multiprocessor's four schedulers each own a quarter of its registers, and warps are dealt out evenly.
  enum { MAX_REGISTERS = 255, MAX_RAISED = 240, STEP = 8 };
  int per_thread = TT_SM_REGISTERS / (TT_WARP_GROUP * 32);
  int producers = gather_registers > TT_VECTOR_REGISTERS ? TT_MIN(TT_WARP_GROUP, consumer_warps) : 1,
      warps = consumer_warps + producers;
  int plain = per_thread / ((occupancy * warps + TT_WARP_GROUP - 1) / TT_WARP_GROUP) / STEP * STEP;
  if (plain >= MAX_RAISED || consumer_warps % TT_WARP_GROUP) {
    plain = TT_MIN(plain, MAX_REGISTERS);
    return (tt_register_plan){warps, producers, plain, plain, plain};
  }
  int groups = consumer_warps / TT_WARP_GROUP, launch = per_thread / occupancy / (groups + 1) / STEP * STEP;
  // Issuing TMA takes only a few scalars.
  int producer = gather_registers ? TT_MIN(launch, gather_registers) : groups == 2 && occupancy == 1 ? 40 : 24;
  int consumer = TT_MIN((launch * (groups + 1) - producer) / groups / STEP * STEP, MAX_RAISED);
  return (tt_register_plan){consumer_warps + TT_WARP_GROUP, producers, launch, consumer, producer};
}

tt_register_plan tt_variant_registers(const tt_op *variant, int consumer_warps) {
  int gather_registers = (int)tt_attr_int_or(tt_op_attr(variant, TT_GATHER_ATTR), 0);
  return tt_plan_registers(consumer_warps, tt_occupancy_of(variant), gather_registers);
}

/// What a variant's heaviest loop needs.
typedef struct demand {
  int64_t rows;       // the fewest of any dot
  int64_t words;      // of 32 bits, in the accumulators and the operands that stay in registers
  int64_t sums;       // elements of the largest accumulator
  int64_t ring_bytes; // loaded in one iteration
  int64_t once_bytes; // loaded outside loops
  bool gathers;
  bool chained;   // a later dot's operand is computed, as in attention
  bool computes;  // any is
  bool is_long;   // a loop may have many trips
  bool is_scalar; // a dot becomes multiply-adds, whose operands take more registers than its sums
  bool swaps;     // a dot of few rows reaches wgmma with its operands swapped
  bool activates; // a slow function follows the loops
} demand;

static bool is_loaded(tt_value *operand) {
  while (tt_defined_by(operand, TT_TRITON_TRANS) || tt_defined_by(operand, TT_TRITON_RESHAPE))
    operand = operand->op->operands[0];
  return !operand->op || operand->op->kind == TT_TRITON_DESCRIPTOR_LOAD || operand->op->kind == TT_TRITON_LOAD;
}

static bool is_short(const tt_op *loop) {
  uint64_t trips;
  return tt_scf_for_trips(loop, &trips) && trips <= TT_MAX_SHORT_TRIPS && !tt_op_attr(loop, TT_MERGED_ATTR);
}

static void add_loop(demand *d, tt_op *loop) {
  int64_t words = 0, bytes = 0;
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    if (tt_is_produced(op))
      bytes += tt_tile_bytes(tt_result(op)->type);
    if (op->kind != TT_TRITON_DOT)
      continue;
    tt_type *result = tt_result(op)->type;
    tt_value *a = tt_triton_dot_a(op);
    bool computed = !is_loaded(a) && tt_is_defined_within(a, loop);
    d->rows = TT_MIN(d->rows, result->shape[result->rank - 2]);
    d->sums = TT_MAX(d->sums, result->num_elements);
    d->is_scalar |= !tt_wgmma_has_types(op);
    d->swaps |= result->rank == 2 && result->shape[0] < TT_WGMMA_M && result->shape[1] >= TT_WGMMA_M &&
                tt_element_bits(a->type) == 16;
    d->chained |= computed && words;
    d->computes |= computed || (!is_loaded(tt_triton_dot_b(op)) && tt_is_defined_within(tt_triton_dot_b(op), loop));
    words += (tt_tile_bytes(result) + (computed ? tt_tile_bytes(a->type) : 0)) / 4;
  }
  d->is_long |= !is_short(loop);
  d->words = TT_MAX(d->words, words);
  d->ring_bytes = TT_MAX(d->ring_bytes, bytes);
}

static demand demand_of(tt_op *variant) {
  demand d = {.rows = TT_MAX_TENSOR_ELEMENTS, .gathers = tt_gathers(variant)};
  TT_FOR_NESTED_OPS (op, variant) {
    if (op->kind == TT_SCF_FOR)
      add_loop(&d, op);
    if (tt_is_load(op) && !tt_enclosing_op(op, TT_TRAIT_LOOP))
      d.once_bytes += tt_tile_bytes(tt_result(op)->type);
    d.activates |= tt_element_cost(op) >= TT_SLOW_FUNCTION_COST && d.sums && op->num_results &&
                   tt_result(op)->type->num_elements >= d.sums;
  }
  return d;
}

/// With what the variant holds outside its loops. Random numbers follow from indices, but take a tile's registers.
static demand whole_demand_of(tt_op *variant, tt_arena *arena) {
  demand d = demand_of(variant);
  d.words = TT_MAX(d.words, tt_most_live_bytes(variant, arena) / 4);
  d.words += tt_contains_op(variant, TT_TRITON_MULHIUI) ? d.sums : 0;
  return d;
}

static int64_t spare_registers(const demand *d, int warps, int occupancy, int gather_registers) {
  return tt_plan_registers(warps, occupancy, gather_registers).consumer - d->words / (warps * INT64_C(32));
}

static bool registers_fit(const demand *d, int warps, int occupancy) {
  int fewest = d->ring_bytes <= BRIEF_STAGE_BYTES / 2 ? BRIEFEST_SPARE_REGISTERS
               : d->ring_bytes <= BRIEF_STAGE_BYTES   ? BRIEF_SPARE_REGISTERS
                                                      : FEWEST_SPARE_REGISTERS;
  int needed = warps > TT_WARP_GROUP && occupancy > 1 ? fewest : SPARE_REGISTERS;
  needed = d->is_scalar && occupancy > 1 ? SCALAR_SPARE_REGISTERS : needed;
  return spare_registers(d, warps, occupancy, d->gathers ? MIN_GATHER_REGISTERS : 0) >= needed;
}

/// Gathering may take a pointer for each access, so the producer gets what the consumers can well do without.
static int choose_gather_registers(const demand *d, int warps, int occupancy) {
  enum { STEP = 8, MOST = 128, AMPLE_SPARE = 56 };
  int registers = MIN_GATHER_REGISTERS;
  while (registers < MOST && spare_registers(d, warps, occupancy, registers + STEP) >= AMPLE_SPARE)
    registers += STEP;
  return registers;
}

static bool only_multiplies(const demand *d) { return d->is_long && !d->computes; }
static bool streams_swapped(const demand *d) { return only_multiplies(d) && d->swaps; }

/// A lone warp group leaves the matrix engine idle whenever it computes, so other blocks should fill the gaps. A long
/// loop that only multiplies gains more from deep rings in two blocks, unless a slow function follows it, or its dots
/// are skinny: their grids fit in one round of more blocks.
static int choose_occupancy(const demand *d, int warps) {
  enum { STAGING_BYTES = 4096 };
  bool streams = only_multiplies(d) && d->rows >= TT_WGMMA_M;
  int stages = streams && !d->activates ? AMPLE_STAGES : streams || streams_swapped(d) ? FLYING_STAGES : MIN_STAGES;
  int most = d->is_scalar ? (d->sums <= TT_WGMMA_M * TT_WGMMA_M / 2 ? 4 : 2)
             : streams    ? STEADY_OCCUPANCY + d->activates
                          : TT_MAX_OCCUPANCY;
  int64_t bytes = d->once_bytes + stages * d->ring_bytes + (int64_t)warps * STAGING_BYTES + TT_BLOCK_RESERVED_BYTES;
  bool are_modest = d->sums > INT64_C(2) * TT_WGMMA_M * TT_MMA_M && d->sums <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M;
  bool two_pay = warps == 2 * TT_WARP_GROUP && (d->chained || are_modest);
  int occupancy = warps <= TT_WARP_GROUP ? most : two_pay ? 2 : 1;
  while (occupancy > 1 && (occupancy * bytes >= TT_SM_SHARED_BYTES || !registers_fit(d, warps, occupancy)))
    occupancy--;
  return occupancy;
}

/// Small chained dots are bound by latency, which two blocks of one warp group hide better than one block of two, and
/// two blocks of two better still.
static int choose_warps(const demand *d) {
  bool alone = d->rows < INT64_C(2) * TT_WGMMA_M ||
               (d->is_scalar && d->words <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M) ||
               (d->chained && d->sums <= INT64_C(2) * TT_WGMMA_M * TT_WGMMA_M &&
                choose_occupancy(d, TT_WARP_GROUP) > 1 && choose_occupancy(d, 2 * TT_WARP_GROUP) == 1);
  int warps = alone ? TT_WARP_GROUP : 2 * TT_WARP_GROUP;
  while (warps < 4 * TT_WARP_GROUP && !registers_fit(d, warps, 1))
    warps *= 2;
  return registers_fit(d, warps, 1) ? warps : 2 * TT_WARP_GROUP;
}

static bool has_dots(const tt_op *loop, bool on_wgmma) {
  if (tt_op_attr(loop, TT_UNLIKELY_ATTR))
    return false;
  TT_FOR_OPS (op, tt_scf_for_body(loop)) {
    tt_type *result = op->kind == TT_TRITON_DOT ? tt_result(op)->type : NULL;
    if (result && (!on_wgmma || (result->rank == 2 && result->shape[0] >= TT_WGMMA_M && tt_wgmma_has_types(op))))
      return true;
  }
  return false;
}

/// The set of the function's scf.for loops for which has_dots holds.
static tt_map find_dot_loops(const tt_op *function, bool on_wgmma, tt_arena *arena) {
  tt_map loops = {.arena = arena};
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_SCF_FOR && has_dots(op, on_wgmma))
      tt_map_put(&loops, op, op);
  return loops;
}

static bool is_large_load_by_dots(const tt_op *op, const tt_map *dot_loops) {
  if (op->kind != TT_TRITON_LOAD || !tt_map_get(dot_loops, tt_enclosing_op(op, TT_TRAIT_LOOP)))
    return false;
  tt_type *tile = tt_result(op)->type;
  return tile->rank >= 2 && tt_is_number_like(tile) &&
         TT_MIN(tile->shape[tile->rank - 1], tile->shape[tile->rank - 2]) >= MIN_GATHER_SIDE;
}

/// What stops a load from being made early. `kernel` holds it, or is the kernel of its variant.
static const tt_op *ordering_obstacle(tt_op *kernel, const tt_op *load, const tt_alias_info *aliases, tt_arena *arena) {
  tt_values roots = tt_roots_of(aliases, tt_triton_load_ptr(load));
  const tt_op *obstacle = NULL;
  for (int i = 0; i < roots.count && !obstacle; i++) {
    tt_value *base = roots.at[i]->op ? NULL : tt_entry_of(kernel)->args[roots.at[i]->index];
    obstacle = base ? tt_find_ordering_obstacle(kernel, load, base, NULL, arena) : load;
  }
  return obstacle;
}

static bool can_gather(tt_op *kernel, const tt_op *load, const tt_alias_info *aliases, tt_arena *arena) {
  uint64_t bits = 0;
  bool zeros = !tt_triton_load_other(load) || (tt_match_bits(tt_triton_load_other(load), &bits) && !bits);
  return zeros && tt_element_bits(tt_result(load)->type) % 8 == 0 && !ordering_obstacle(kernel, load, aliases, arena);
}

static const tt_op *slice_obstacle(tt_op *variant, const tt_slice *slice, tt_op *kernel, const tt_alias_info *aliases,
                                   tt_arena *arena) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_LOAD && !tt_gathers(op) && tt_map_get(&slice->live, op) &&
        ordering_obstacle(kernel, op, aliases, arena))
      return op;
  return slice->obstacle;
}

/// Marks the loads to gather, and returns an op that the producer would need and cannot run early, if there is one.
/// `original` is the function that shows all of the variant's accesses as loads and stores.
static const tt_op *choose_gathers(tt_op *variant, tt_op *original, bool all_or_none, tt_arena *arena) {
  enum { MAX_GATHERS = 64 }; // each walks the kernel, and looks for a ring among all others
  const tt_alias_info *aliases = tt_analyze_aliases(variant, arena);
  tt_attr *mark = tt_unit_attr(tt_op_context(variant));
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  int tries = 0;
  TT_FOR_NESTED_OPS (op, variant) {
    if (!is_large_load_by_dots(op, &dot_loops))
      continue;
    if (++tries <= MAX_GATHERS && can_gather(original, op, aliases, arena)) {
      tt_set_attr(op, TT_GATHER_ATTR, mark);
      tt_set_attr(variant, TT_GATHER_ATTR, mark);
    } else if (all_or_none) {
      return op;
    }
  }
  tt_slice slice = tt_slice_loads(variant, arena);
  return slice_obstacle(variant, &slice, original, aliases, arena);
}

static bool has_only_vectors(tt_op *variant, const tt_slice *slice) {
  TT_FOR_NESTED_OPS (op, variant)
    for (int i = 0; i < op->num_results && !tt_is_produced(op); i++)
      if (tt_is_tensor(op->results[i]->type) && tt_map_get(&slice->live, op->results[i]) &&
          tt_vector_dim(op->results[i]->type) < 0)
        return false;
  return true;
}

static bool is_vector_by_dots(const tt_op *op, const tt_map *dot_loops) {
  enum { MIN_ELEMENTS = 4, MAX_ELEMENTS = 256 };
  if (op->kind != TT_TRITON_LOAD || !tt_map_get(dot_loops, tt_parent_op(op)))
    return false;
  tt_type *type = tt_result(op)->type;
  return tt_is_tensor(type) && tt_is_number_like(type) && tt_vector_dim(type) >= 0 &&
         type->num_elements >= MIN_ELEMENTS && type->num_elements <= MAX_ELEMENTS;
}

/// Has the producer also gather the scales, sums and biases that each iteration loads. The consumers would stall on
/// them for longer than a dot takes. One that gathers tiles keeps the vectors' layouts, which may have no runs.
static void gather_vectors(tt_op *variant, tt_op *kernel, tt_arena *arena) {
  enum { MAX_TRIES = 8 };
  const tt_alias_info *aliases = NULL;
  const tt_axis_info *axes = NULL;
  tt_context *ctx = tt_op_context(variant);
  bool alone = !tt_gathers(variant);
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  int tries = 0, chosen = 0;
  TT_FOR_NESTED_OPS (op, variant) {
    if (!is_vector_by_dots(op, &dot_loops) || tries++ >= MAX_TRIES)
      continue;
    aliases = aliases ? aliases : tt_analyze_aliases(variant, arena);
    axes = axes ? axes : tt_analyze_axes(variant, arena);
    if (!can_gather(kernel, op, aliases, arena) || !tt_gather_width(op, axes) ||
        (!alone && tt_element_bytes(tt_result(op)->type) < TT_SMALLEST_COPY_BYTES))
      continue;
    tt_set_attr(op, TT_GATHER_ATTR, tt_unit_attr(ctx));
    if (alone)
      tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, TT_VECTOR_REGISTERS));
    tt_slice slice = tt_slice_loads(variant, arena);
    if (slice_obstacle(variant, &slice, kernel, aliases, arena) || (alone && !has_only_vectors(variant, &slice)))
      tt_set_attr(op, TT_GATHER_ATTR, NULL);
    chosen += tt_gathers(op);
  }
  if (alone && !chosen)
    tt_set_attr(variant, TT_GATHER_ATTR, NULL);
}

static void plan(tt_op *variant, tt_op *original, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  demand d = whole_demand_of(variant, arena);
  int warps = options->warps ? (int)options->warps : choose_warps(&d);
  int occupancy = options->occupancy ? (int)options->occupancy : choose_occupancy(&d, warps);
  if (!options->occupancy && tt_op_attr(original, TT_CROWDS_ATTR))
    occupancy = TT_MIN(occupancy, FEW_PROGRAMS);
  tt_context *ctx = tt_op_context(variant);
  tt_set_attr(variant, TT_NUM_WARPS_ATTR, tt_i32_attr(ctx, warps));
  if (d.gathers)
    tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, choose_gather_registers(&d, warps, occupancy)));
  if (options->pairs && d.rows >= INT64_C(2) * TT_WGMMA_M && d.ring_bytes >= MIN_PAIR_BYTES && occupancy == 1 &&
      !d.gathers && !tt_builds_maps(variant))
    tt_set_attr(variant, TT_PAIRS_ATTR, tt_unit_attr(ctx));
  if (options->vectors)
    gather_vectors(variant, original, arena);
  while (!options->occupancy && occupancy > USUAL_OCCUPANCY && tt_gathers(variant) &&
         spare_registers(&d, warps, occupancy, TT_VECTOR_REGISTERS) < SPARE_REGISTERS)
    occupancy--;
  tt_set_attr(variant, TT_OCCUPANCY_ATTR, tt_i32_attr(ctx, occupancy));
  if (!options->occupancy && occupancy > STEADY_OCCUPANCY && streams_swapped(&d))
    tt_set_attr(variant, TT_STEADY_ATTR, tt_i32_attr(ctx, STEADY_OCCUPANCY));
}

static bool uses_descriptors(const tt_op *variant) {
  tt_types inputs = tt_function_signature(variant)->inputs;
  for (int i = 0; i < inputs.count; i++)
    if (tt_is_descriptor(inputs.at[i]))
      return true;
  return tt_builds_maps(variant);
}

static bool asks_for_few_warps(const tt_op *variant) {
  int64_t hint = tt_attr_int_or(tt_inherited_attr(variant, TT_NUM_WARPS_ATTR), 0);
  return hint > 0 && hint < TT_WARP_GROUP;
}

static bool is_too_small(tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_DOT && tt_result(op)->type->num_elements >= TT_WGMMA_M * TT_WGMMA_M)
      return false;
  return asks_for_few_warps(variant);
}

/// Whether a large grid is faster on the few warps that the kernel asks for. Programs of loaded lengths each start a
/// producer, which few rows do not repay.
static bool prefers_crowds(tt_op *variant, const demand *d, tt_lengths lengths) {
  if (!d->computes && d->is_long && !d->is_scalar)
    return false;
  return is_too_small(variant) || (asks_for_few_warps(variant) && d->rows < TT_WGMMA_M && lengths == TT_LOADED_LENGTHS);
}

/// Short loops leave most of the time to the consumers' own latencies. Only other blocks can hide those.
static bool is_too_brief(tt_op *variant, tt_arena *arena) {
  demand d = whole_demand_of(variant, arena);
  return !d.is_long && (d.rows < TT_WGMMA_M / 2 ||
                        (d.rows <= TT_WGMMA_M && choose_occupancy(&d, choose_warps(&d)) < USUAL_OCCUPANCY));
}

/// Returns whether the variant stays.
static bool plan_tma(tt_op *kernel, tt_op *variant, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  demand d = demand_of(variant);
  if (d.is_scalar && d.sums <= TT_WGMMA_M * TT_WGMMA_M / 4 && d.rows >= TT_WGMMA_M / 2) {
    tt_drop_variant(variant, variant, "its dots are small and slow, and more programs fit without a producer");
    return false;
  }
  tt_slice slice = tt_slice_loads(variant, arena);
  bool crowds = prefers_crowds(variant, &d, slice.lengths);
  if (crowds && (!d.is_long || d.is_scalar || tt_builds_maps(variant))) {
    tt_drop_variant(variant, variant, FEW_WARPS_FIT);
    return false;
  }
  if (is_too_brief(variant, arena)) {
    tt_drop_variant(variant, variant, "its loops are short, and more programs fit without a producer");
    return false;
  }
  bool loads = slice.loads[0] != NULL;
  const tt_op *obstacle = loads ? choose_gathers(variant, kernel, false, arena) : variant;
  if (obstacle) {
    tt_drop_variant(variant, obstacle, loads ? CANNOT_RUN_AHEAD : "nothing uses the tiles that it loads");
    return false;
  }
  if (crowds) {
    tt_limit_grid(variant, FEW_PROGRAMS, FEW_WARPS_FIT);
    tt_set_attr(kernel, TT_CROWDS_ATTR, tt_unit_attr(tt_op_context(kernel)));
  }
  bool may_lose = !crowds && !tt_gathers(variant) && !d.is_scalar;
  plan(variant, kernel, options, arena);
  if (may_lose)
    tt_keep_to_small_grids(kernel, variant, d.chained, slice.lengths);
  return true;
}

/// A row that straddles two lines of the cache takes TMA twice as long. Sharing tiles then pays even where stages are
/// small, so such launches get a variant of their own. A test within one variant would slow the others by up to a
/// tenth.
static void pair_if_ragged(tt_op *variant, tt_arena *arena) {
  demand d = demand_of(variant);
  if (tt_op_attr(variant, TT_PAIRS_ATTR) || tt_op_attr(variant, TT_SMALL_GRIDS_ATTR) || tt_builds_maps(variant) ||
      tt_occupancy_of(variant) > 2 || d.rows < TT_WGMMA_M || d.ring_bytes < MIN_RAGGED_BYTES || d.gathers ||
      d.computes || d.is_scalar || !d.is_long || tt_may_wait(variant) ||
      tt_slice_loads(variant, arena).lengths != TT_EQUAL_LENGTHS)
    return;
  tt_op *end = tt_launch_return(variant);
  tt_value *is_ragged = tt_has_ragged_rows(variant), *applies = end->operands[TT_LAUNCH_APPLIES];
  if (tt_is_int(is_ragged, 0))
    return;
  tt_builder b = tt_builder_before(end);
  tt_value *sharers = tt_count_sharers(&b, end);
  tt_require_at_launch(end, is_ragged);
  tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_UGT, sharers, tt_constant_i64(&b, 1)));
  tt_op *paired = tt_duplicate_variant(variant, "pairs", arena);
  tt_set_operand(end, TT_LAUNCH_APPLIES, applies);
  tt_set_attr(paired, TT_PAIRS_ATTR, tt_unit_attr(b.ctx));
  tt_op_remark(paired, "where rows are not aligned to 128 bytes, the blocks of a large grid share tiles in pairs");
}

/// A kernel gets no variant with stronger hints while it has one for TMA in all grids.
static void align_instead(tt_op *kernel, tt_arena *arena) {
  tt_triton_specialize_alignment(kernel, arena);
  for (tt_op *variant = tt_first_variant(kernel); variant; variant = tt_next_variant(kernel, variant))
    if (!tt_occupancy_of(variant))
      tt_triton_fold_ranges(variant, arena);
}

/// Plans the kernel's variant with stronger hints, or else a new one that always applies.
static void plan_gathers(tt_op *kernel, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  tt_op *hinted = tt_first_variant(kernel), *variant = hinted ? hinted : kernel;
  tt_map dot_loops = find_dot_loops(variant, true, arena);
  int64_t bytes = 0;
  TT_FOR_NESTED_OPS (op, variant)
    if (is_large_load_by_dots(op, &dot_loops) && !is_short(tt_enclosing_op(op, TT_TRAIT_LOOP)))
      bytes += tt_tile_bytes(tt_result(op)->type);
  // One warp group cannot gather as fast as two multiply, unless they also compute between their dots.
  demand d = demand_of(variant);
  bool wanted = bytes >= MIN_GATHER_BYTES || (bytes && (d.chained || !tt_has_fair_hints(variant, d.rows)));
  if (!wanted || (!d.chained && d.rows > TT_WGMMA_M) || is_too_small(variant))
    return;
  if (!hinted) {
    tt_variant_builder v = tt_begin_variant(kernel, "roles", arena);
    tt_copy_kernel(&v);
    tt_finish_variant(&v, tt_constant_bool(&v.b, true));
    variant = v.variant;
  }
  const tt_op *obstacle = choose_gathers(variant, variant, true, arena);
  if (!obstacle)
    plan(variant, variant, options, arena);
  else if (!hinted)
    tt_drop_variant(variant, obstacle, CANNOT_RUN_AHEAD);
  else
    for (tt_op *op = variant; op; op = tt_next_nested_op(variant, op))
      tt_set_attr(op, TT_GATHER_ATTR, NULL);
}

bool tt_tritongpu_plan_roles(tt_op *root, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  if (options->warps < 0 || options->warps > 16 || (options->warps && !tt_is_power_of_two(options->warps)) ||
      options->occupancy < 0 || options->occupancy > TT_MAX_OCCUPANCY)
    return tt_op_error(root, "tritongpu-plan-roles takes a power of two up to 16 for warps, and up to 5 for occupancy");
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++) {
    if (!(*op)->block || !tt_may_have_variants(*op))
      continue;
    bool had_tma = false, has_tma = false;
    for (tt_op *variant = tt_first_variant(*op), *next; variant && uses_descriptors(variant); variant = next) {
      next = tt_next_variant(*op, variant);
      had_tma = true;
      has_tma |= plan_tma(*op, variant, options, arena);
    }
    if (has_tma && options->pairs)
      pair_if_ragged(tt_first_variant(*op), arena);
    if (had_tma && (!has_tma || tt_op_attr(tt_first_variant(*op), TT_SMALL_GRIDS_ATTR)))
      align_instead(*op, arena);
    if (!has_tma && options->gather)
      plan_gathers(*op, options, arena);
  }
  return true;
}

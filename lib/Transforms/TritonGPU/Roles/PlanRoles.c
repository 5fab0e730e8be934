// Decides which loads a producer issues, how many warps consume them, how many blocks share a multiprocessor, and
// whether blocks work in pairs. It runs before layouts are given, and overrules the user's hint for warps.
//
// The producer takes a variant's descriptor loads, and gathers the other large tiles of its loops with cp.async. A
// kernel with wgmma loops and no descriptors gets a variant that only gathers. A variant whose loads cannot run ahead
// is erased.

#include "../Dots.h"
#include "../Hints.h"
#include "Demand.h"
#include "Gathers.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Variant.h"

enum {
  FEW_PROGRAMS = 2,           // on a multiprocessor, which cannot hide each other's loads
  MIN_PAIR_BYTES = 48 * 1024, // of a stage; smaller ones pass too quickly for two blocks to keep in step
};

#define CANNOT_RUN_AHEAD "this operation cannot run ahead of the rest"
#define FEW_WARPS_FIT "its dots are small, and more programs fit on the fewer warps that it asks for"

static bool runs_plain_rounds(tt_op *variant, tt_arena *arena) {
  if (tt_gathers(variant) || tt_may_wait(variant))
    return false;
  tt_slice slice = tt_slice_loads(variant, arena);
  return slice.lengths == TT_EQUAL_LENGTHS && !slice.exits.branch;
}

static void plan(tt_op *variant, tt_op *original, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  tt_select_fills(variant);
  tt_demand d = tt_whole_demand_of(variant, arena);
  d.words += tt_count_stalling_elements(variant, arena);
  int warps = options->warps ? (int)options->warps : tt_choose_consumer_warps(&d);
  int occupancy = options->occupancy ? (int)options->occupancy : tt_choose_occupancy(&d, warps);
  if (!options->occupancy && tt_op_attr(original, TT_CROWDS_ATTR))
    occupancy = TT_MIN(occupancy, FEW_PROGRAMS);
  tt_context *ctx = tt_op_context(variant);
  tt_set_attr(variant, TT_NUM_WARPS_ATTR, tt_i32_attr(ctx, warps));
  if (d.gathers)
    tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, tt_choose_gather_registers(&d, warps, occupancy)));
  if (options->pairs && d.rows >= INT64_C(2) * TT_WGMMA_M && d.ring_bytes >= MIN_PAIR_BYTES && occupancy == 1 &&
      !d.gathers && !tt_builds_maps(variant) && !tt_find_exits(variant).branch)
    tt_set_attr(variant, TT_PAIRS_ATTR, tt_unit_attr(ctx));
  if (options->vectors)
    tt_gather_vectors(variant, original, arena);
  tt_select_fills(variant);
  if (!tt_gathers(variant) && tt_slice_loads(variant, arena).has_tensors)
    tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, TT_VECTOR_REGISTERS));
  while (!options->occupancy && tt_gathers(variant) && !tt_has_room_for_vectors(&d, warps, occupancy))
    occupancy--;
  int steady = options->occupancy ? occupancy : tt_steady_occupancy(&d, occupancy);
  if (!options->occupancy && !tt_op_attr(original, TT_CROWDS_ATTR) && runs_plain_rounds(variant, arena))
    occupancy = tt_one_round_occupancy(&d, warps, occupancy);
  tt_set_attr(variant, TT_OCCUPANCY_ATTR, tt_i32_attr(ctx, occupancy));
  if (steady < occupancy)
    tt_set_attr(variant, TT_STEADY_ATTR, tt_i32_attr(ctx, steady));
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
static bool prefers_crowds(tt_op *variant, const tt_demand *d, tt_lengths lengths) {
  if (!d->computes && d->is_long && !d->is_scalar)
    return false;
  return is_too_small(variant) || (asks_for_few_warps(variant) && d->rows < TT_WGMMA_M && lengths == TT_LOADED_LENGTHS);
}

/// Short loops leave most of the time to the consumers' own latencies. Only other blocks can hide those.
static bool is_too_brief(tt_op *variant, tt_arena *arena) {
  tt_demand d = tt_whole_demand_of(variant, arena);
  return !d.is_long &&
         (d.rows < TT_WGMMA_M / 2 ||
          (d.rows <= TT_WGMMA_M && tt_choose_occupancy(&d, tt_choose_consumer_warps(&d)) < TT_USUAL_OCCUPANCY));
}

/// Returns whether the variant stays.
static bool plan_tma(tt_op *kernel, tt_op *variant, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  tt_demand d = tt_demand_of(variant);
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
  const tt_op *obstacle = loads ? tt_choose_gathers(variant, kernel, false, arena) : variant;
  if (obstacle) {
    tt_drop_variant(variant, obstacle, loads ? CANNOT_RUN_AHEAD : "nothing uses the tiles that it loads");
    return false;
  }
  if (crowds) {
    tt_limit_grid(variant, FEW_PROGRAMS, NULL, FEW_WARPS_FIT);
    tt_set_attr(kernel, TT_CROWDS_ATTR, tt_unit_attr(tt_op_context(kernel)));
  }
  bool may_lose = !crowds && !tt_gathers(variant) && !d.is_scalar;
  plan(variant, kernel, options, arena);
  if (tt_builds_maps(variant))
    return true;
  bool takes_large_grids = may_lose ? !tt_keep_to_small_grids(kernel, variant, d.chained, slice.lengths) : !crowds;
  if ((may_lose && slice.exits.branch) || tt_gathers_operand(variant))
    tt_leave_brief_launches(kernel, variant, arena);
  else if (may_lose && d.swaps && !d.computes)
    tt_leave_straddling_crowds(kernel, variant, arena);
  if (options->pairs && takes_large_grids && variant == tt_first_variant(kernel))
    tt_plan_pairs(kernel, variant, arena);
  return true;
}

/// A kernel gets no variant with stronger hints while it has one for TMA in all grids.
static void align_instead(tt_op *kernel, tt_arena *arena) {
  tt_triton_specialize_alignment(kernel, arena);
  tt_op *general = kernel;
  for (tt_op *variant = tt_first_variant(kernel); variant; variant = tt_next_variant(kernel, variant))
    general = tt_occupancy_of(variant) ? general : variant;
  tt_triton_test_signs(general, arena);
  tt_triton_fold_ranges(general, arena);
}

/// Plans the kernel's variant with stronger hints, or else a new one that always applies.
static void plan_gathers(tt_op *kernel, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  tt_op *hinted = tt_first_variant(kernel), *variant = hinted ? hinted : kernel;
  int64_t bytes = tt_count_wgmma_bytes(variant, arena);
  // One warp group cannot gather as fast as two multiply, unless they also compute between their dots.
  tt_demand d = tt_demand_of(variant);
  bool wanted = bytes >= TT_MIN_GATHER_BYTES || (bytes && (d.chained || !tt_has_fair_hints(variant, d.rows)));
  if (!wanted || (!d.chained && d.rows > TT_WGMMA_M) || is_too_small(variant))
    return;
  variant = hinted ? hinted : tt_duplicate_variant(kernel, "roles", arena);
  const tt_op *obstacle = tt_choose_gathers(variant, variant, true, arena);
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
    bool leaves_launches = has_tma && !tt_is_left_to_rare_launches(*op);
    if (leaves_launches)
      tt_set_attr(*op, TT_CROWDS_ATTR, tt_unit_attr(tt_op_context(*op)));
    if (leaves_launches || (had_tma && !has_tma))
      align_instead(*op, arena);
    if (!has_tma && options->gather)
      plan_gathers(*op, options, arena);
  }
  return true;
}

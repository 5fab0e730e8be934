// Decides which loads a producer issues, how many warps consume them, how many blocks share a multiprocessor, and
// whether blocks work in pairs. It runs before layouts are given, and overrules the user's hint for warps.
//
// The producer takes a variant's descriptor loads, and gathers the other large tiles of its loops with cp.async. A
// kernel with wgmma loops and no descriptors gets a variant that only gathers. A variant whose loads cannot run ahead
// is erased.

#include "../Dots.h"
#include "Demand.h"
#include "tt/Analysis/Alias.h"
#include "tt/Transforms/Triton/Passes.h"
#include "tt/Transforms/Triton/Reordering.h"
#include "tt/Transforms/Triton/Variant.h"

enum {
  FEW_PROGRAMS = 2,             // on a multiprocessor, which cannot hide each other's loads
  MIN_PAIR_BYTES = 48 * 1024,   // of a stage; smaller ones pass too quickly for two blocks to keep in step
  MIN_RAGGED_BYTES = 12 * 1024, // of a stage; the halves of smaller tiles are too many boxes for TMA
  MIN_GATHER_BYTES = 12 * 1024, // of a trip; with fewer, the general kernel's many blocks are faster
  MIN_GATHER_SIDE = 8,
};

#define CANNOT_RUN_AHEAD "this operation cannot run ahead of the rest"
#define FEW_WARPS_FIT "its dots are small, and more programs fit on the fewer warps that it asks for"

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
  if (op->kind != TT_TRITON_LOAD || !tt_map_get(dot_loops, tt_enclosing_op(op, TT_TRAIT_LOOP)) || tt_unlikely_op_of(op))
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
  const tt_value *other = tt_triton_load_other(load);
  return (!other || tt_match_bits(other, &(uint64_t){0})) && tt_element_bits(tt_result(load)->type) % 8 == 0 &&
         !ordering_obstacle(kernel, load, aliases, arena);
}

/// cp.async fills with zeros, so the consumers put in any other number.
static void select_fills(tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant) {
    uint64_t bits = 0;
    tt_value *other = tt_gathers(op) ? tt_triton_load_other(op) : NULL;
    if (!other || (tt_match_bits(other, &bits) && !bits))
      continue;
    tt_builder b = tt_builder_after(op);
    tt_value *filled = tt_arith_select(&b, tt_triton_load_mask(op), tt_result(op), other);
    tt_triton_load_set_other(op, NULL);
    TT_FOR_USES (use, tt_result(op))
      if (use->op != filled->op)
        tt_set_operand(use->op, use->index, filled);
  }
}

static const tt_op *slice_obstacle(tt_op *variant, const tt_slice *slice, tt_op *kernel, const tt_alias_info *aliases,
                                   tt_arena *arena) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_TRITON_LOAD && !tt_gathers(op) && tt_map_get(&slice->live, op) &&
        ordering_obstacle(kernel, op, aliases, arena))
      return op;
  return slice->obstacle;
}

static bool has_runs(const tt_op *load, const tt_axis_info *axes) {
  tt_type *tile = tt_result(load)->type;
  return tt_widest_access(axes, tt_triton_load_ptr(load), tt_triton_load_mask(load)) * tt_element_bytes(tile) >=
         TT_SMALLEST_COPY_BYTES;
}

/// Marks the loads to gather, and returns an op that the producer would need and cannot run early, if there is one.
/// `original` is the function that shows all of the variant's accesses as loads and stores.
static const tt_op *choose_gathers(tt_op *variant, tt_op *original, bool all_or_none, tt_arena *arena) {
  enum { MAX_GATHERS = 64 }; // each walks the kernel, and looks for a ring among all others
  const tt_alias_info *aliases = tt_analyze_aliases(variant, arena);
  tt_attr *mark = tt_unit_attr(tt_op_context(variant));
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  const tt_axis_info *axes = NULL;
  int tries = 0;
  TT_FOR_NESTED_OPS (op, variant) {
    if (!is_large_load_by_dots(op, &dot_loops))
      continue;
    axes = axes ? axes : tt_analyze_axes(variant, arena);
    if (!all_or_none && !has_runs(op, axes))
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

static bool is_vector_by_dots(const tt_op *op, const tt_map *dot_loops) {
  enum { MIN_ELEMENTS = 4 };
  if (op->kind != TT_TRITON_LOAD || !tt_map_get(dot_loops, tt_parent_op(op)))
    return false;
  tt_type *type = tt_result(op)->type;
  return tt_is_tensor(type) && tt_is_number_like(type) && tt_vector_dim(type) >= 0 &&
         type->num_elements >= MIN_ELEMENTS && type->num_elements <= TT_MAX_VECTOR;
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
    if (slice_obstacle(variant, &slice, kernel, aliases, arena))
      tt_set_attr(op, TT_GATHER_ATTR, NULL);
    chosen += tt_gathers(op);
  }
  if (alone && !chosen)
    tt_set_attr(variant, TT_GATHER_ATTR, NULL);
}

/// Of the tiles that the consumers load themselves in a trip. Each element takes a register while it is on its way.
static int64_t count_stalling_elements(tt_op *variant, tt_arena *arena) {
  tt_map dot_loops = find_dot_loops(variant, false, arena);
  int64_t most = 0;
  TT_FOR_NESTED_OPS (op, variant)
    if (is_large_load_by_dots(op, &dot_loops) && !tt_gathers(op))
      most = TT_MAX(most, tt_result(op)->type->num_elements);
  return most;
}

static void plan(tt_op *variant, tt_op *original, const tt_tritongpu_plan_roles_options *options, tt_arena *arena) {
  select_fills(variant);
  tt_demand d = tt_whole_demand_of(variant, arena);
  d.words += count_stalling_elements(variant, arena);
  int warps = options->warps ? (int)options->warps : tt_choose_consumer_warps(&d);
  int occupancy = options->occupancy ? (int)options->occupancy : tt_choose_occupancy(&d, warps);
  if (!options->occupancy && tt_op_attr(original, TT_CROWDS_ATTR))
    occupancy = TT_MIN(occupancy, FEW_PROGRAMS);
  tt_context *ctx = tt_op_context(variant);
  tt_set_attr(variant, TT_NUM_WARPS_ATTR, tt_i32_attr(ctx, warps));
  if (d.gathers)
    tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, tt_choose_gather_registers(&d, warps, occupancy)));
  if (options->pairs && d.rows >= INT64_C(2) * TT_WGMMA_M && d.ring_bytes >= MIN_PAIR_BYTES && occupancy == 1 &&
      !d.gathers && !tt_builds_maps(variant))
    tt_set_attr(variant, TT_PAIRS_ATTR, tt_unit_attr(ctx));
  if (options->vectors)
    gather_vectors(variant, original, arena);
  select_fills(variant);
  if (!tt_gathers(variant) && tt_slice_loads(variant, arena).has_tensors)
    tt_set_attr(variant, TT_GATHER_ATTR, tt_i32_attr(ctx, TT_VECTOR_REGISTERS));
  while (!options->occupancy && tt_gathers(variant) &&
         !tt_has_room_for_vectors(&d, warps, occupancy))
    occupancy--;
  tt_set_attr(variant, TT_OCCUPANCY_ATTR, tt_i32_attr(ctx, occupancy));
  if (!options->occupancy && tt_steady_occupancy(&d, occupancy) < occupancy)
    tt_set_attr(variant, TT_STEADY_ATTR, tt_i32_attr(ctx, tt_steady_occupancy(&d, occupancy)));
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
  tt_demand d = tt_demand_of(variant);
  if (tt_op_attr(variant, TT_PAIRS_ATTR) || tt_op_attr(variant, TT_SMALL_GRIDS_ATTR) || tt_builds_maps(variant) ||
      tt_occupancy_of(variant) > 2 || d.rows < TT_WGMMA_M || d.ring_bytes < MIN_RAGGED_BYTES || d.gathers ||
      d.computes || d.is_scalar || !d.is_long || tt_may_wait(variant) ||
      tt_slice_loads(variant, arena).lengths != TT_EQUAL_LENGTHS)
    return;
  if (tt_is_int(tt_has_ragged_rows(variant), 0))
    return;
  tt_op *paired = tt_duplicate_variant(variant, "pairs", arena), *end = tt_launch_return(paired);
  tt_require_at_launch(end, tt_has_ragged_rows(paired));
  tt_builder b = tt_builder_before(end);
  tt_value *sharers = tt_count_sharers(&b, end);
  tt_require_at_launch(end, tt_arith_cmpi(&b, TT_CMPI_UGT, sharers, tt_constant_i64(&b, 1)));
  tt_set_attr(paired, TT_PAIRS_ATTR, tt_unit_attr(b.ctx));
  tt_op_remark(paired, "where rows are not aligned to 128 bytes, the blocks of a large grid share tiles in pairs");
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
  tt_map dot_loops = find_dot_loops(variant, true, arena);
  int64_t bytes = 0;
  TT_FOR_NESTED_OPS (op, variant)
    if (is_large_load_by_dots(op, &dot_loops) && !tt_is_short_loop(tt_enclosing_op(op, TT_TRAIT_LOOP)))
      bytes += tt_tile_bytes(tt_result(op)->type);
  // One warp group cannot gather as fast as two multiply, unless they also compute between their dots.
  tt_demand d = tt_demand_of(variant);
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

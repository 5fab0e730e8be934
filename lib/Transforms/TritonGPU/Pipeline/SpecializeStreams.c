// A loop without dots waits for memory once in each trip. Many blocks on a multiprocessor hide that from each other,
// but a small grid leaves too few. So a kernel with such loops gets a variant for small grids, in which
// tritongpu-pipeline copies their tiles several trips ahead. On a full device its rings would only cost time and
// blocks, unless its tiles are tiny, or it reads its rows twice: the rows of fewer blocks are then still in the L2
// cache.
//
// It runs after layouts are given, so the variant computes just what the kernel does: the grid's size changes no bit
// of a program's results.

#include "../Layouts/Rules.h"
#include "../Roles/Roles.h"
#include "Pipeline.h"
#include "tt/Transforms/Triton/Variant.h"

enum {
  FEWEST_TRIPS = 8, // ptxas unrolls a shorter loop, and a second pass finds its tiles in the L1 cache
  FEWEST_STAGES = 4,
  MOST_STAGES = 16,
  RING_BYTES = 64 * 1024,         // of a block, unless the fewest stages need more
  REREAD_RING_BYTES = 100 * 1024, // so that few blocks fit, and their rows stay in the cache
  OTHER_BYTES = 2 * 1024,         // that a block takes beside its rings, as a rule
  BUSY_THREADS = 512,             // on a multiprocessor; more hide the latency themselves
  BUSY_BYTES = 40 * 1024,         // and so do more bytes that its blocks load in one trip each
  CACHED_BYTES = 160 * 1024, // a multiprocessor's share of the L2 cache that outlasts the stores passing through it
  RESIDENT_THREADS = 2048,
  RESIDENT_BLOCKS = 32,
  SPARE_REGISTERS = 20, // of a thread, beside its tiles
};

typedef struct streaming_loop {
  tt_op *loop;
  int stages;
  int64_t sharers;        // the most blocks on a multiprocessor that gain
  int64_t reread_bytes;   // of a trip: the program's own, that a later loop loads again
  bool is_cached;         // it asks the cache to keep its tiles, so they are likely to come from there
  bool gains_in_any_grid; // its tiles leave even a full multiprocessor waiting, and their rings keep no block out
} streaming_loop;

static bool may_be_long(const tt_op *op) {
  uint64_t trips;
  return op->kind == TT_SCF_FOR && !tt_contains_op(op, TT_SCF_FOR) &&
         (!tt_scf_for_trips(op, &trips) || trips >= FEWEST_TRIPS) &&
         tt_attr_int_or(tt_op_attr(op, "tt.num_stages"), 2) > 1;
}

static bool asks_for_stages(const tt_op *loop) { return tt_op_attr(loop, "tt.num_stages") != NULL; }

static int64_t resident_blocks(const tt_op *loop) {
  return TT_MIN(RESIDENT_THREADS / tt_num_threads(loop), RESIDENT_BLOCKS);
}

/// Leaves `stages` 0 if the loop cannot load ahead.
static void fit_rings(const tt_pipeliner *pipeliner, streaming_loop *l) {
  tt_pipeline_plan plan = {.loop = l->loop};
  int64_t room = pipeliner->chip->shared_bytes, bytes = 0;
  if (tt_plan_pipeline(pipeliner, &plan, FEWEST_STAGES))
    for (int i = 0; i < arrlen(plan.streams); i++) {
      bytes += tt_tile_bytes(plan.streams[i].buffer);
      l->is_cached |= tt_triton_load_evict(plan.streams[i].load) == TT_EVICT_LAST;
    }
  arrfree(plan.streams);
  if (!bytes || plan.stages < FEWEST_STAGES)
    return;
  int64_t sharers = TT_MAX(TT_MIN(BUSY_THREADS / tt_num_threads(l->loop), BUSY_BYTES / bytes), 1);
  int64_t ring = l->reread_bytes ? REREAD_RING_BYTES : TT_MIN(room / sharers - OTHER_BYTES, RING_BYTES);
  int64_t resident = resident_blocks(l->loop), free_ring = room / resident - OTHER_BYTES;
  bool has_small_tiles = !l->reread_bytes && resident * bytes <= BUSY_BYTES;
  if (has_small_tiles && asks_for_stages(l->loop))
    ring = free_ring;
  l->stages = (int)TT_MIN(TT_MAX(ring / bytes, plan.stages), MOST_STAGES);
  l->sharers = TT_MAX(TT_MIN(sharers, room / (l->stages * bytes + OTHER_BYTES)), 1);
  // ptxas overlaps the trips of a loop that only loads, but moves no load above a store.
  l->gains_in_any_grid = has_small_tiles && l->stages * bytes <= free_ring &&
                         (asks_for_stages(l->loop) || tt_contains_op(l->loop, TT_TRITON_STORE));
}

/// The set of ops whose results, or whose regions' arguments, follow from a program's id.
static tt_map find_own_ops(const tt_op *kernel, tt_arena *arena) {
  tt_map own = {.arena = arena};
  TT_FOR_NESTED_OPS (op, kernel) {
    bool is_own = op->kind == TT_TRITON_GET_PROGRAM_ID;
    for (int i = 0; i < op->num_operands && !is_own; i++)
      is_own = tt_map_get(&own, op->operands[i]->op ? op->operands[i]->op : op->operands[i]->block->region->op);
    if (is_own)
      tt_map_put(&own, op, op);
  }
  return own;
}

static void find_rereads(const tt_pipeliner *pipeliner, const tt_op *kernel, streaming_loop *loops) {
  tt_map own = find_own_ops(kernel, pipeliner->arena);
  tt_map later = {.arena = pipeliner->arena}; // a pointer parameter -> the last loop that loads through it
  for (ptrdiff_t i = arrlen(loops); i-- > 0;)
    TT_FOR_OPS (op, tt_scf_for_body(loops[i].loop)) {
      streaming_loop *l = &loops[i];
      tt_values roots = op->kind == TT_TRITON_LOAD ? tt_roots_of(pipeliner->aliases, op->operands[0]) : TT_NO_VALUES;
      if (roots.count != 1 || !tt_is_tensor(tt_result(op)->type))
        continue;
      const tt_op *last = tt_map_get(&later, roots.at[0]);
      if (!last)
        tt_map_put(&later, roots.at[0], l->loop);
      else if (last != l->loop && tt_map_get(&own, op))
        l->reread_bytes += tt_tile_bytes(tt_result(op)->type);
    }
}

/// Whether the blocks that a full multiprocessor holds of the kernel itself load more than the cache keeps for them.
static tt_value *overflows_cache(tt_builder *b, const streaming_loop *l, tt_map *at_launch) {
  if (!l->reread_bytes)
    return tt_constant_bool(b, false);
  int64_t trips = CACHED_BYTES / (resident_blocks(l->loop) * l->reread_bytes);
  return tt_has_trips(b, l->loop, TT_MAX(trips, FEWEST_TRIPS), false, at_launch);
}

/// About how many blocks of the kernel a multiprocessor's registers hold.
static int64_t blocks_in_registers(tt_op *kernel, tt_arena *arena) {
  return TT_SM_REGISTERS / (tt_most_live_bytes(kernel, arena) / 4 + SPARE_REGISTERS * tt_num_threads(kernel));
}

static bool all_gain_in_any_grid(const streaming_loop *loops) {
  for (int i = 0; i < arrlen(loops); i++)
    if (!loops[i].gains_in_any_grid)
      return false;
  return true;
}

static void require_gain(tt_op *variant, tt_op *source, const streaming_loop *loops, int64_t sharers, tt_arena *arena) {
  tt_op *end = tt_launch_return(variant);
  tt_builder before = tt_builder_before(end), *b = &before;
  tt_map at_launch = tt_arguments_at_launch(b, source, arena);
  tt_value *first = tt_constant_i32(b, 0);
  tt_map_ids_at_launch(source, (tt_value *[]){first, first, first}, &at_launch);
  tt_map_grid_at_launch(b, source, &at_launch);
  tt_value *any_is_long = tt_constant_bool(b, false), *gains_anyway = any_is_long;
  int64_t trips = FEWEST_TRIPS;
  for (int i = 0; i < arrlen(loops); i++)
    trips = loops[i].is_cached ? 2 * FEWEST_TRIPS : trips;
  for (int i = 0; i < arrlen(loops); i++) {
    any_is_long = tt_arith_ori(b, any_is_long, tt_has_trips(b, loops[i].loop, trips, true, &at_launch));
    tt_value *gains = all_gain_in_any_grid(loops)
                          ? tt_has_trips(b, loops[i].loop, trips, asks_for_stages(loops[i].loop), &at_launch)
                          : overflows_cache(b, &loops[i], &at_launch);
    gains_anyway = tt_arith_ori(b, gains_anyway, gains);
  }
  tt_value *most = tt_constant_i64(b, sharers);
  tt_value *are_few = blocks_in_registers(source, arena) <= sharers
                          ? tt_constant_bool(b, true)
                          : tt_arith_cmpi(b, TT_CMPI_ULE, tt_count_sharers(b, end), most);
  tt_require_at_launch(end, tt_arith_ori(b, tt_arith_andi(b, any_is_long, are_few), gains_anyway));
}

static void make_variant(tt_op *source, const streaming_loop *loops, tt_arena *arena) {
  int64_t sharers = BUSY_THREADS;
  for (int i = 0; i < arrlen(loops); i++) {
    sharers = TT_MIN(sharers, loops[i].sharers);
    tt_set_attr(loops[i].loop, TT_AHEAD_ATTR, tt_i32_attr(tt_op_context(source), loops[i].stages));
  }
  tt_op *variant = tt_duplicate_variant(source, "ahead", arena);
  for (int i = 0; i < arrlen(loops); i++) {
    tt_set_attr(loops[i].loop, TT_AHEAD_ATTR, NULL);
    if (all_gain_in_any_grid(loops))
      tt_op_remark(loops[i].loop, "this loop loads through %d stages in any grid, if it is long", loops[i].stages);
    else
      tt_op_remark(loops[i].loop, "this loop loads through %d stages where a multiprocessor gets up to %d program%s%s",
                   loops[i].stages, (int)sharers, sharers == 1 ? "" : "s",
                   loops[i].reread_bytes ? ", or its rows would crowd the cache" : "");
  }
  require_gain(variant, source, loops, sharers, arena);
  tt_erase_dead_ops(tt_launch_function_of(variant));
}

static bool has_streaming_loops(const tt_op *kernel) {
  bool any = false;
  TT_FOR_NESTED_OPS (op, kernel) {
    if (tt_is_dot(op))
      return false;
    any |= may_be_long(op);
  }
  return any;
}

static bool loads_ahead(const tt_op *variant) {
  TT_FOR_NESTED_OPS (op, variant)
    if (op->kind == TT_SCF_FOR && tt_op_attr(op, TT_AHEAD_ATTR))
      return true;
  return false;
}

bool tt_tritongpu_specialize_streams(tt_op *kernel, tt_arena *arena) {
  // Programs that wait for each other may count on as many blocks fitting as do of the kernel itself.
  if (!tt_may_have_variants(kernel) || !has_streaming_loops(kernel) || tt_may_wait(kernel) || !tt_has_layouts(kernel))
    return true;
  tt_op *hinted = tt_first_variant(kernel), *source = hinted ? hinted : kernel;
  if (hinted && (loads_ahead(hinted) || tt_entry_of(hinted)->num_args != tt_entry_of(kernel)->num_args))
    return true;
  tt_pipeliner pipeliner = {tt_chip_of(kernel), .arena = arena, .without_dots = true};
  if (!pipeliner.chip || !pipeliner.chip->async_copies)
    return pipeliner.chip != NULL;
  tt_analyze_for_pipelines(&pipeliner, source);
  streaming_loop *candidates = NULL, *loops = NULL;
  TT_FOR_NESTED_OPS (op, source)
    if (may_be_long(op))
      arrput(candidates, (streaming_loop){.loop = op});
  find_rereads(&pipeliner, source, candidates);
  for (int i = 0; i < arrlen(candidates); i++) {
    fit_rings(&pipeliner, &candidates[i]);
    if (candidates[i].stages)
      arrput(loops, candidates[i]);
  }
  if (loops)
    make_variant(source, loops, arena);
  arrfree(candidates);
  arrfree(loops);
  return true;
}

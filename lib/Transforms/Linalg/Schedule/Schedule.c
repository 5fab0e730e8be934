// Applies the steps of the strategies to each structured op, with the sizes of its plan. An op with reductions takes
// along the elementwise ops just before and after it. Together they are cut into tasks for the threads, then into
// blocks that pack their inputs, and last into register tiles, which become vector ops.

#include "Plan.h"

#include "tt/IR/Dialect/All.h"
#include "tt/IR/Rewriter.h"

#include <string.h>

/// An op, and the elementwise op that takes its result, if they are scheduled together. The loops of both are in one
/// order: the epilogue has the core's independent ones.
typedef struct group {
  tt_op *core, *epilogue;
} group;

typedef struct scheduler {
  const tt_processor *processor;
  tt_op **pending; // ops to schedule, the last first
  int first_id;    // of the ops that this pass made
  tt_map panels;
} scheduler;

/// What one tiling of a group makes.
typedef struct cut {
  group from, *tiles;
  tt_op **others; // that compute inits
} cut;

static bool fuses(const tt_op *consumer, int operand, void *data) {
  const cut *c = data;
  const tt_op *producer = consumer->operands[operand]->op;
  if (operand < tt_operand_group(consumer, 0).count)
    return consumer == c->from.epilogue && producer == c->from.core;
  return tt_is_plain_map(producer) && (tt_is_cheap_map(producer) || (tt_only_element_use(tt_result(producer)) &&
                                                                     producer->block == consumer->block));
}

static void note_tile(tt_op *tile, const tt_op *original, void *data) {
  cut *c = data;
  if (original == c->from.core)
    arrput(c->tiles, ((group){tile, NULL}));
  else if (original == c->from.epilogue)
    arrlast(c->tiles).epilogue = tile;
  else
    arrput(c->others, tile);
}

/// `sizes` has the core's loops, of which those in `loops` are cut. If none is, the group is its own tile.
static cut cut_group(group g, const int64_t *sizes, uint32_t loops, tt_tiling tiling) {
  tt_structured s;
  tt_as_structured(g.core, &s);
  uint32_t independent = tt_independent_loops(&s);
  int64_t own[TT_MAX_DIMS];
  tt_value *steps[TT_MAX_DIMS];
  int count = 0;
  for (int loop = 0; loop < s.num_loops; loop++)
    if (!g.epilogue || independent >> loop & 1) {
      steps[count] = tiling.steps ? tiling.steps[loop] : NULL;
      own[count++] = loops >> loop & 1 ? sizes[loop] : 0;
    }
  cut c = {.from = g};
  tiling.steps = steps;
  tiling.sizes = (tt_ints){own, count};
  tiling.peel = true;
  tiling.fuses = fuses;
  tiling.made = note_tile;
  tiling.data = &c;
  if (!tt_tile(g.epilogue ? g.epilogue : g.core, &tiling))
    arrput(c.tiles, g);
  return c;
}

/// What is left of the ops that compute inits gets a schedule of its own.
static void end_cut(scheduler *sc, cut *c) {
  for (ptrdiff_t i = 0; i < arrlen(c->others); i++)
    arrput(sc->pending, c->others[i]);
  arrfree(c->tiles);
  arrfree(c->others);
}

/// Orders the loops of an elementwise op as those of its neighbour, whose map `theirs` is for the op's `operand`.
static tt_op *align_loops(tt_op *op, int operand, tt_attr *theirs) {
  tt_structured s;
  tt_as_structured(op, &s);
  int64_t order[TT_MAX_DIMS];
  int count = 0;
  for (int loop = 0; loop < theirs->num_dims; loop++)
    if (tt_map_result_of(theirs, loop) >= 0)
      order[count++] = tt_map_dim(s.maps[operand], tt_map_result_of(theirs, loop));
  return tt_interchange(op, (tt_ints){order, count});
}

/// Vectorizes the ops that compute the inits of a register tile, in the tile's shape, so that their values meet.
static void vectorize_inits(tt_op *op, const cut *c, int lanes) {
  tt_structured s;
  tt_as_structured(op, &s);
  for (int i = s.inputs.count; i < op->num_operands; i++) {
    tt_op *producer = op->operands[i]->op;
    if (!producer || !fuses(op, i, (void *)c) || !tt_only_element_use(tt_result(producer)) ||
        !tt_is_projected_permutation(s.maps[i], false))
      continue;
    producer = align_loops(producer, producer->num_operands - 1, s.maps[i]);
    vectorize_inits(producer, c, lanes);
    tt_vectorize(producer, lanes);
  }
}

static uint32_t independent_loops(const tt_op *op) {
  tt_structured s;
  tt_as_structured(op, &s);
  return tt_independent_loops(&s);
}

static cut cut_cases(group g, int loop, tt_ints cases) {
  int64_t sizes[TT_MAX_DIMS] = {0};
  sizes[loop] = 1;
  return cut_group(g, sizes, UINT32_MAX, (tt_tiling){.cases = cases});
}

static bool is_dynamic(const tt_op *op, int loop) {
  tt_structured s;
  int64_t ranges[TT_MAX_DIMS];
  tt_as_structured(op, &s);
  tt_static_loop_ranges(&s, ranges);
  return ranges[loop] == TT_DYNAMIC;
}

static int64_t bound_of_loop(const tt_op *op, int loop) {
  tt_structured s;
  int64_t bounds[TT_MAX_DIMS];
  tt_as_structured(op, &s);
  tt_loop_bounds(&s, bounds);
  return bounds[loop] == TT_DYNAMIC ? INT64_MAX : bounds[loop];
}

static void make_register_tiles(scheduler *sc, group g, const tt_plan *plan);

/// Guarded rows would cost their time even if they are not there. So each number of rows that may be left gets a tile.
/// Where that would be much code for little use, they go two or four at a time, and then one.
static void make_last_rows(scheduler *sc, group g, const tt_plan *plan, bool is_peeled) {
  static const int64_t counts[] = {0, 1, 2, 3, 4, 5};
  int64_t rows = plan->tile[plan->row_loop];
  if (is_peeled && rows <= TT_COUNT(counts) && !is_dynamic(g.core, plan->lane_loop)) {
    cut c = cut_cases(g, plan->row_loop, (tt_ints){counts, (int)rows});
    for (ptrdiff_t i = 0; i < arrlen(c.tiles); i++)
      make_register_tiles(sc, c.tiles[i], plan);
    end_cut(sc, &c);
    return;
  }
  tt_plan fewer = *plan;
  fewer.tile[plan->row_loop] = rows > TT_COUNT(counts)                                     ? 4
                               : rows > 2 && plan->tile[plan->lane_loop] > 2 * plan->lanes ? 2
                                                                                           : 1;
  make_register_tiles(sc, g, &fewer);
}

static void make_register_tiles(scheduler *sc, group g, const tt_plan *plan) {
  uint32_t independent = independent_loops(g.core);
  bool peels_rows = plan->is_outer_product &&
                    bound_of_loop(g.epilogue ? g.epilogue : g.core, plan->row_loop) > plan->tile[plan->row_loop];
  cut outer = cut_group(g, plan->tile, independent, (tt_tiling){0});
  for (ptrdiff_t i = 0; i < arrlen(outer.tiles); i++) {
    group tile = outer.tiles[i];
    if (plan->is_outer_product && plan->tile[plan->row_loop] > 1 && is_dynamic(tile.core, plan->row_loop)) {
      make_last_rows(sc, tile, plan, peels_rows);
      continue;
    }
    if (independent >> plan->lane_loop & 1)
      vectorize_inits(tile.core, &outer, plan->lanes);
    cut steps = cut_group((group){tile.core, NULL}, plan->tile, ~independent, (tt_tiling){0});
    for (ptrdiff_t k = 0; k < arrlen(steps.tiles); k++)
      tt_vectorize(steps.tiles[k].core, plan->lanes);
    end_cut(sc, &steps);
    if (tile.epilogue && !tt_vectorize(tile.epilogue, plan->lanes))
      arrput(sc->pending, tile.epilogue);
  }
  end_cut(sc, &outer);
}

/// All rows use a piece of a streamed input before the next is read, so that memory is never idle for long.
static void make_columns(scheduler *sc, group g, const tt_plan *plan) {
  cut c = cut_group(g, plan->tile, UINT32_C(1) << plan->lane_loop, (tt_tiling){0});
  for (ptrdiff_t i = 0; i < arrlen(c.tiles); i++)
    make_register_tiles(sc, c.tiles[i], plan);
  end_cut(sc, &c);
}

/// Tensors are packed by the step that pads, and buffers by the one that promotes. With a `panel_width`, a constant is
/// packed at compile time.
static tt_op *pack_inputs(scheduler *sc, tt_op *op, const bool *packs, int64_t panel_width) {
  if (!packs[0] && !packs[1])
    return op;
  tt_arrangement arrangement = {.follows_loops = true, .copies = &sc->pending};
  tt_op *packed =
      op->num_results
          ? tt_pad_operands(op, &(tt_operand_padding){TT_INTS(packs[0], packs[1]), .packs_only = true,
                                                      .arrangement = arrangement, .panel_width = panel_width,
                                                      .panels = &sc->panels})
          : tt_promote(op, &(tt_promotion){TT_INTS(!packs[0], packs[1]), .dynamic = true, .arrangement = arrangement});
  return packed ? packed : op;
}

/// The steps of the loops that are not to be peeled.
static void fill_steps(const tt_plan *plan, const int64_t *sizes, tt_op *op, tt_value **steps) {
  tt_builder b = tt_builder_before(op);
  for (int loop = 0; loop < TT_MAX_DIMS; loop++)
    steps[loop] = plan->unpeeled >> loop & 1 && sizes[loop] ? tt_constant_index(&b, sizes[loop]) : NULL;
}

static void make_blocks(scheduler *sc, group g, const tt_plan *plan) {
  tt_value *steps[TT_MAX_DIMS];
  fill_steps(plan, plan->block, g.core, steps);
  // Most dynamic reductions have one block. Outside a loop, its register tiles compute their own inits.
  cut blocks = cut_group((group){g.core, NULL}, plan->block, UINT32_MAX,
                         (tt_tiling){.peel_first = plan->is_deep, .steps = steps});
  bool is_whole = arrlen(blocks.tiles) == 1 && blocks.tiles[0].core == g.core;
  if (g.epilogue && !is_whole)
    arrput(sc->pending, g.epilogue);
  for (ptrdiff_t i = 0; i < arrlen(blocks.tiles); i++) {
    tt_op *core =
        pack_inputs(sc, blocks.tiles[i].core, plan->packs, plan->packs_constant ? plan->tile[plan->lane_loop] : 0);
    (plan->is_streamed ? make_columns : make_register_tiles)(sc, (group){core, is_whole ? g.epilogue : NULL}, plan);
  }
  end_cut(sc, &blocks);
}

/// A panel of dynamic width gets code for each number of vectors, and for the full width, which needs no mask.
static void make_widths(scheduler *sc, group g, const tt_plan *plan) {
  int64_t width = plan->tile[plan->lane_loop], bounds[TT_MOST_VECTORS + 2];
  int count = 0;
  for (; count * plan->lanes < width; count++)
    bounds[count] = count * plan->lanes;
  if (plan->lanes > 1)
    bounds[count++] = width - 1;
  bounds[count++] = width;
  cut c = cut_cases(g, plan->lane_loop, (tt_ints){bounds, count});
  for (ptrdiff_t i = 0; i < arrlen(c.tiles); i++) {
    tt_plan narrow = *plan;
    narrow.tile[plan->lane_loop] = tt_align_up(bounds[i + 1], plan->lanes);
    narrow.tile[plan->row_loop] = plan->rows_by_width[(bounds[i + 1] - 1) / plan->lanes];
    make_blocks(sc, c.tiles[i], &narrow);
  }
  end_cut(sc, &c);
}

/// The size of the shared loop's tasks, in whole register tiles. The threads get equal numbers of them.
static tt_value *compute_share(tt_op *op, const tt_plan *plan) {
  tt_structured s;
  tt_as_structured(op, &s);
  tt_builder builder = tt_builder_before(op), *b = &builder;
  tt_mixed_list ranges = tt_loop_ranges(b, &s);
  const tt_share *share = &plan->share;
  tt_mixed one = tt_static(1), others = one, range = ranges.at[share->loop], unit = tt_static(plan->tile[share->loop]);
  for (int loop = 0; loop < s.num_loops; loop++)
    if (loop != share->loop && plan->task[loop])
      others =
          tt_mixed_mul(b, others, tt_mixed_binary(b, TT_EXPR_CEILDIV, ranges.at[loop], tt_static(plan->task[loop])));
  others = tt_mixed_max(b, others, one);
  tt_mixed least = tt_mixed_binary(b, TT_EXPR_CEILDIV, tt_static(share->threads), others);
  tt_mixed most = tt_mixed_binary(b, TT_EXPR_CEILDIV, tt_static(share->most_tasks), others);
  tt_mixed parts = tt_mixed_min(b, tt_mixed_binary(b, TT_EXPR_FLOORDIV, range, tt_static(share->preferred)), most);
  parts = tt_mixed_mul(b, tt_mixed_max(b, tt_mixed_binary(b, TT_EXPR_FLOORDIV, parts, least), one), least);
  tt_mixed units = tt_mixed_binary(b, TT_EXPR_CEILDIV, range, tt_mixed_mul(b, parts, unit));
  return tt_mixed_value(b, tt_mixed_mul(b, tt_mixed_max(b, units, one), unit));
}

/// Puts the loops in the order in which they nest and in which inputs are packed: the independent ones, the rows, the
/// reductions, and last the lanes.
static group order_loops(group g, tt_plan *plan) {
  tt_structured s;
  tt_as_structured(g.core, &s);
  uint32_t independent = tt_independent_loops(&s);
  int64_t order[TT_MAX_DIMS];
  int count = 0;
  tt_plan old = *plan;
  plan->unpeeled = 0;
  for (int rank = 0; rank < 4; rank++)
    for (int loop = 0; loop < s.num_loops; loop++) {
      if (rank != (loop == old.lane_loop ? 3 : !(independent >> loop & 1) ? 2 : loop == old.row_loop))
        continue;
      plan->task[count] = old.task[loop];
      plan->block[count] = old.block[loop];
      plan->tile[count] = old.tile[loop];
      plan->skinny[count] = old.skinny[loop];
      plan->row_loop = loop == old.row_loop ? count : plan->row_loop;
      plan->share.loop = loop == old.share.loop ? count : plan->share.loop;
      plan->unpeeled |= (old.unpeeled >> loop & 1) << count;
      order[count++] = loop;
    }
  plan->lane_loop = count - 1;
  g.core = tt_interchange(g.core, (tt_ints){order, count});
  tt_as_structured(g.core, &s);
  if (g.epilogue)
    g.epilogue = align_loops(g.epilogue, tt_only_element_use(tt_result(g.core))->index, s.maps[s.inputs.count]);
  return g;
}

static bool is_in_parallel_code(const tt_op *op) {
  for (; op; op = tt_parent_op(op))
    if (op->kind == TT_SCF_PARALLEL || op->kind == TT_SCF_FORALL || op->kind == TT_LINALG_TILED_LOOP ||
        op->kind == TT_TRITON_FUNC)
      return true;
  return false;
}

static tt_plan plan_for(const scheduler *sc, const tt_op *op, const tt_op *at) {
  tt_structured s;
  tt_as_structured(op, &s);
  return tt_plan_for(&s, sc->processor, is_in_parallel_code(at) ? 1 : sc->processor->threads);
}

/// The op with reductions whose register tiles `op` can finish, else NULL. The latter's plan is put in `plan`.
static tt_op *find_core(const scheduler *sc, tt_op *op, tt_plan *plan) {
  tt_structured s, core;
  tt_as_structured(op, &s);
  for (int i = 0; tt_is_plain_map(op) && i < s.inputs.count; i++) {
    if (!tt_as_structured(s.inputs.at[i]->op, &core) || !core.reductions || core.inits.count != 1 ||
        core.op->block != op->block || tt_effects(core.op) || !tt_only_element_use(s.inputs.at[i]) ||
        !tt_is_permutation_map(s.maps[i]) || s.maps[i] != s.maps[s.inputs.count])
      continue;
    tt_attr *result = core.maps[core.inputs.count];
    uint32_t independent = tt_independent_loops(&core);
    if (!tt_is_projected_permutation(result, false) || tt_map_used_dims(result) != independent ||
        !tt_can_vectorize(&s, (uint32_t)tt_map_used_dims(s.maps[i])))
      continue;
    *plan = plan_for(sc, core.op, op);
    if (plan->lane_loop >= 0 && independent >> plan->lane_loop & 1)
      return core.op;
  }
  return NULL;
}

/// Without its old elements, an init that the op overwrites needs neither their computation nor a copy.
static void renew_inits(tt_op *op) {
  tt_structured s;
  tt_as_structured(op, &s);
  tt_builder b = tt_builder_before(op);
  for (int i = s.inputs.count; i < op->num_operands; i++) {
    tt_value *init = op->operands[i];
    if (tt_is_tensor(init->type) && init->op && tt_has_trait(init->op, TT_TRAIT_STRUCTURED) && !tt_body_reads(&s, i) &&
        tt_is_permutation_map(s.maps[i]))
      tt_set_operand(op, i,
                     tt_cast_shaped(&b, tt_empty_tensor(&b, tt_dims(&b, init), init->type->element), init->type));
  }
}

static void schedule(scheduler *sc, tt_op *op, bool may_recur);

/// Whether one thread would run a tile for more than a sixteenth of the time that all take for the whole.
static bool is_large_part(const scheduler *sc, const tt_op *tile, tt_type *whole) {
  tt_type *part = tile->operands[tile->num_operands - 1]->type;
  return !tt_has_static_shape(part) ||
         16.0 * (double)part->num_elements * (double)sc->processor->threads > (double)whole->num_elements;
}

static void schedule_again(scheduler *sc, group g) {
  if (g.epilogue)
    schedule(sc, g.epilogue, false);
  if (g.core->block)
    schedule(sc, g.core, false);
}

/// Gives the op a copy for each loop in `loops` that may turn out to be short, and schedules all by their own bounds.
static void schedule_variants(scheduler *sc, group g, const int64_t *skinny, uint32_t loops) {
  while (loops && !skinny[__builtin_ctz(loops)])
    loops &= loops - 1;
  if (!loops) {
    schedule_again(sc, g);
    return;
  }
  cut c = cut_cases(g, __builtin_ctz(loops), TT_INTS(0, skinny[__builtin_ctz(loops)], TT_DYNAMIC));
  schedule_again(sc, c.tiles[0]);
  if (arrlen(c.tiles) > 1)
    schedule_variants(sc, c.tiles[1], skinny, loops & (loops - 1));
  end_cut(sc, &c);
}

static bool has_variants(const tt_plan *plan) {
  return plan->row_loop >= 0 && (plan->skinny[plan->row_loop] || plan->skinny[plan->lane_loop]);
}

static void schedule(scheduler *sc, tt_op *op, bool may_recur) {
  if (op->id < sc->first_id)
    renew_inits(op);
  tt_plan plan;
  tt_op *core = find_core(sc, op, &plan);
  group g = core ? (group){core, op} : (group){op, NULL};
  if (!core)
    plan = plan_for(sc, op, op);
  if (plan.lane_loop >= 0)
    g = order_loops(g, &plan);
  else if (tt_operand_group(op, 1).count && op->operands[op->num_operands - 1]->type->num_elements != 1)
    tt_op_remark(op, "runs an element at a time: vectors need linear subscripts and a body of elementwise arithmetic");
  if (may_recur && has_variants(&plan)) {
    schedule_variants(sc, g, plan.skinny, independent_loops(g.core));
    return;
  }
  g.core = pack_inputs(sc, g.core, plan.copies, 0);
  tt_type *all = g.core->operands[g.core->num_operands - 1]->type;
  tt_loop_type parallel = g.core->num_results ? TT_TILED_LOOP : TT_PARALLEL_LOOPS;
  tt_value *steps[TT_MAX_DIMS];
  fill_steps(&plan, plan.task, g.core, steps);
  if (plan.share.loop >= 0)
    steps[plan.share.loop] = compute_share(g.core, &plan);
  cut tasks = cut_group(g, plan.task, independent_loops(g.core),
                        (tt_tiling){.loop_type = plan.is_parallel ? parallel : TT_FOR_LOOPS, .steps = steps});
  for (ptrdiff_t i = 0; plan.lane_loop >= 0 && i < arrlen(tasks.tiles); i++) {
    group task = tasks.tiles[i];
    // A partial task that has no loop to itself is an op of its own, which the threads may share.
    if (may_recur && plan.is_parallel && !plan.packs_constant && task.core != g.core &&
        !is_in_parallel_code(task.core) && is_large_part(sc, task.core, all))
      schedule_again(sc, task);
    else
      (plan.rows_by_width[0] ? make_widths : make_blocks)(sc, task, &plan);
  }
  end_cut(sc, &tasks);
}

/// The loops of one op's tiles rely, as its tiling does, on its inputs not overlapping its inits.
static bool was_made(const tt_op *loop, void *data) { return loop->id >= ((const scheduler *)data)->first_id; }

bool tt_linalg_schedule(tt_op *root, const tt_linalg_schedule_options *options, tt_arena *arena) {
  enum { MOST = 1 << 30, MOST_VECTOR_BYTES = 256 };
  if (!tt_is_power_of_two(options->vector_bytes) || options->vector_bytes > MOST_VECTOR_BYTES ||
      options->registers < 4 || options->cache_bytes < 1024 || options->threads < 1 ||
      TT_MAX(options->threads, options->registers) > MOST)
    return tt_op_error(root,
                       "a processor has at least 1 thread, 1024 bytes of cache and 4 registers, whose bytes are a "
                       "power of two up to %d",
                       MOST_VECTOR_BYTES);
  const char *bytes = options->byte_dots ? options->byte_dots : "";
  if (*bytes && strcmp(bytes, "u8s8") != 0 && strcmp(bytes, "s8s8") != 0)
    return tt_op_error(root, "byte-dots is u8s8 or s8s8, not '%s'", bytes);
  tt_prepare_for_schedule(root, options, arena);
  scheduler sc = {options, NULL, root->module->num_ops, {.arena = arena}};
  TT_FOR_NESTED_OPS (op, root)
    if (tt_has_trait(op, TT_TRAIT_STRUCTURED) && !tt_enclosing_op(op, TT_TRAIT_STRUCTURED))
      arrput(sc.pending, op);
  bool any = arrlen(sc.pending);
  while (arrlen(sc.pending)) {
    tt_op *op = arrpop(sc.pending);
    if (op->block && tt_is_dead(op))
      tt_erase_op(op);
    else if (op->block)
      schedule(&sc, op, true);
  }
  arrfree(sc.pending);
  if (any)
    tt_hoist_transfers(root, was_made, &sc, arena);
  return true;
}

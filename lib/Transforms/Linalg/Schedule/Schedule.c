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

static bool is_elementwise(const tt_op *op) {
  tt_structured s;
  return tt_as_structured(op, &s) && s.inits.count == 1 && !tt_effects(op) &&
         tt_independent_loops(&s) + UINT64_C(1) == UINT64_C(1) << s.num_loops &&
         tt_is_permutation_map(s.maps[s.inputs.count]);
}

/// Whether running `op` once for each of its users costs less than storing its result.
static bool is_cheap(const tt_op *op) {
  tt_structured s;
  tt_as_structured(op, &s);
  for (int i = 0; i < s.inputs.count; i++)
    if (s.maps[i]->count >= s.num_loops)
      return false;
  return !s.body->first->next;
}

/// Asking for a size is no use of the elements.
static tt_use *only_use(const tt_value *tensor) {
  tt_use *only = NULL;
  TT_FOR_USES (use, tensor) {
    if (use->op->kind == TT_TENSOR_DIM)
      continue;
    if (only)
      return NULL;
    only = use;
  }
  return only;
}

static bool fuses(const tt_op *consumer, int operand, void *data) {
  const cut *c = data;
  const tt_op *producer = consumer->operands[operand]->op;
  if (operand < tt_operand_group(consumer, 0).count)
    return consumer == c->from.epilogue && producer == c->from.core;
  return is_elementwise(producer) &&
         (is_cheap(producer) || (only_use(tt_result(producer)) && producer->block == consumer->block));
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
  int count = 0;
  for (int loop = 0; loop < s.num_loops; loop++)
    if (!g.epilogue || independent >> loop & 1)
      own[count++] = loops >> loop & 1 ? sizes[loop] : 0;
  cut c = {.from = g};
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
    if (!producer || !fuses(op, i, (void *)c) || !only_use(tt_result(producer)) ||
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

/// Otherwise each row would be guarded in the innermost loop, and cost its time even if it is not there.
static bool wants_fewer_rows(const tt_op *tile, const tt_plan *plan) {
  tt_structured s;
  int64_t ranges[TT_MAX_DIMS];
  tt_as_structured(tile, &s);
  tt_static_loop_ranges(&s, ranges);
  return plan->halves_rows && plan->tile[plan->row_loop] > 1 && ranges[plan->row_loop] == TT_DYNAMIC;
}

static void make_register_tiles(scheduler *sc, group g, const tt_plan *plan) {
  uint32_t independent = independent_loops(g.core);
  cut outer = cut_group(g, plan->tile, independent, (tt_tiling){0});
  for (ptrdiff_t i = 0; i < arrlen(outer.tiles); i++) {
    group tile = outer.tiles[i];
    if (wants_fewer_rows(tile.core, plan)) {
      tt_plan fewer = *plan;
      fewer.tile[plan->row_loop] = plan->tile[plan->row_loop] > 2 ? 2 : 1;
      make_register_tiles(sc, tile, &fewer);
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

static void make_blocks(scheduler *sc, group g, const tt_plan *plan) {
  // Most dynamic reductions have one block. Outside a loop, its register tiles compute their own inits.
  cut blocks = cut_group((group){g.core, NULL}, plan->block, UINT32_MAX, (tt_tiling){.peel_first = plan->is_deep});
  bool is_whole = arrlen(blocks.tiles) == 1 && blocks.tiles[0].core == g.core;
  if (g.epilogue && !is_whole)
    arrput(sc->pending, g.epilogue);
  for (ptrdiff_t i = 0; i < arrlen(blocks.tiles); i++) {
    tt_op *core =
        pack_inputs(sc, blocks.tiles[i].core, plan->packs, plan->packs_constant ? plan->tile[plan->lane_loop] : 0);
    make_register_tiles(sc, (group){core, is_whole ? g.epilogue : NULL}, plan);
  }
  end_cut(sc, &blocks);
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
  for (int rank = 0; rank < 4; rank++)
    for (int loop = 0; loop < s.num_loops; loop++) {
      if (rank != (loop == old.lane_loop ? 3 : !(independent >> loop & 1) ? 2 : loop == old.row_loop))
        continue;
      plan->task[count] = old.task[loop];
      plan->block[count] = old.block[loop];
      plan->tile[count] = old.tile[loop];
      plan->skinny[count] = old.skinny[loop];
      plan->row_loop = loop == old.row_loop ? count : plan->row_loop;
      order[count++] = loop;
    }
  plan->lane_loop = count - 1;
  g.core = tt_interchange(g.core, (tt_ints){order, count});
  tt_as_structured(g.core, &s);
  if (g.epilogue)
    g.epilogue = align_loops(g.epilogue, only_use(tt_result(g.core))->index, s.maps[s.inputs.count]);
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
  for (int i = 0; is_elementwise(op) && i < s.inputs.count; i++) {
    if (!tt_as_structured(s.inputs.at[i]->op, &core) || !core.reductions || core.inits.count != 1 ||
        core.op->block != op->block || tt_effects(core.op) || !only_use(s.inputs.at[i]) ||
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
  cut c = cut_group(g, skinny, loops & -loops, (tt_tiling){.if_single = true});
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
  cut tasks = cut_group(g, plan.task, independent_loops(g.core),
                        (tt_tiling){.loop_type = plan.is_parallel ? parallel : TT_FOR_LOOPS});
  for (ptrdiff_t i = 0; plan.lane_loop >= 0 && i < arrlen(tasks.tiles); i++) {
    group task = tasks.tiles[i];
    // A partial task that has no loop to itself is an op of its own, which the threads may share.
    if (may_recur && plan.is_parallel && !plan.packs_constant && task.core != g.core &&
        !is_in_parallel_code(task.core) && is_large_part(sc, task.core, all))
      schedule_again(sc, task);
    else
      make_blocks(sc, task, &plan);
  }
  end_cut(sc, &tasks);
}

/// Whether the rows of an op's result, such as those of a small image, are too short to fill the vectors.
static bool has_short_rows(const tt_op *op, const tt_processor *processor) {
  enum { LONG_ROW = 16 }; // vectors
  tt_structured s;
  if (!tt_as_structured(op, &s) || !op->num_results || !tt_can_merge_inner_loops(&s))
    return false;
  tt_type *type = tt_result(op)->type;
  int64_t bytes = type->shape[type->rank - 1] * tt_storage_bytes(type->element);
  return bytes % processor->vector_bytes && bytes < LONG_ROW * processor->vector_bytes;
}

/// An elementwise op keeps the shape of the op with reductions that it may be scheduled with.
static bool is_beside_reduction(const tt_op *op, const tt_processor *processor) {
  tt_structured s;
  for (int i = 0; i < op->num_operands; i++)
    if (tt_as_structured(op->operands[i]->op, &s) && s.reductions && only_use(op->operands[i]))
      return true;
  const tt_use *use = only_use(tt_result(op));
  return is_cheap(op) ||
         (use && tt_as_structured(use->op, &s) && use->index >= s.inputs.count && !has_short_rows(use->op, processor));
}

/// A cheap init may have users of either shape, so this one gets a copy of it.
static void merge_with_init(tt_op *op) {
  int last = op->num_operands - 1;
  const tt_op *init = op->operands[last]->op;
  if (is_elementwise(init) && is_cheap(init)) {
    tt_builder b = tt_builder_before(op);
    tt_op *copy = tt_clone_structured(&b, init, tt_operands(init));
    tt_set_operand(op, last, tt_result(copy));
    tt_merge_inner_loops(copy);
  }
  tt_merge_inner_loops(op);
}

/// A convolution with windows of one position is a product, whose inputs can be packed.
static void drop_single_windows(tt_op *root, tt_arena *arena) {
  for (tt_op **at = tt_collect_ops(root, arena); *at; at++) {
    tt_structured s;
    if (!tt_as_structured(*at, &s) || !s.reductions)
      continue;
    for (tt_op *op = (*at)->kind == TT_LINALG_GENERIC ? *at : tt_interchange(*at, (tt_ints){NULL, 0}); op;)
      op = tt_decompose(op);
  }
}

static void merge_short_rows(tt_op *root, const tt_processor *processor, tt_arena *arena) {
  bool changed = false;
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if (has_short_rows(*op, processor) && !(is_elementwise(*op) && is_beside_reduction(*op, processor))) {
      merge_with_init(*op);
      changed = true;
    }
  if (changed)
    tt_apply_patterns(root, &(tt_patterns){.canonicalize = true});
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
  merge_short_rows(root, options, arena);
  drop_single_windows(root, arena);
  for (tt_op **op = tt_collect_ops(root, arena); *op; op++)
    if ((*op)->block)
      tt_use_word_dots(*op, options);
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

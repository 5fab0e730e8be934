// Runs the loads that feed a loop's dots ahead of it, as cp.async into rings of S stages.
//
// The ops that compute the loads' addresses are copied into a producer, which has its own counter and its own copies
// of the carried values that it needs. It runs S - 1 times before the loop and once in each iteration, and does
// nothing once it has passed the loop's end:
//
//   wait for stage i; barrier; start the first wgmma; produce stage i - 1; the rest of the body
//
// One barrier publishes stage i and shows that every warp is done with stage i - 1. Dots that stay in flight still read
// stage i - 1 there, so the producer lags, and fills stage i - 2. With too few stages for that it comes last,
// behind a wait for them and a second barrier. So it does with a single stage.
//
// A producer would stall on the loads that give it addresses. So those first get a producer of their own, which keeps
// their results one iteration ahead in registers, and which the other then copies like any address arithmetic.
//
// On a chip without asynchronous copies, the tiles themselves are kept one iteration ahead in that way.
//
// A loop without dots that tritongpu-specialize-streams has marked has all its loads run ahead.

#include "Pipeline.h"

#include "tt/IR/Dialect/Arith.h"
#include "tt/IR/Dialect/GPU.h"
#include "tt/IR/Rewriter.h"
#include "tt/Transforms/TritonGPU/Passes.h"

/// The values that the producer carries. Those that it fetched come last.
enum { STATE_RUNNING, STATE_COUNTER, STATE_CARRIED };

typedef struct producer {
  tt_op *loop;
  tt_arena *arena;
  const tt_stream *streams; // what it copies to shared memory
  tt_value **fetched;       // what it loads to registers
  tt_map needed;            // ops of the body, and its arguments
  tt_op **ops;              // the needed ones, in order
  int *carried;             // the positions of the needed carried values
} producer;

static void need(producer *p, tt_value *value, tt_value ***work) {
  if (value && tt_value_block(value) == tt_scf_for_body(p->loop))
    arrput(*work, value);
}

static void find_needed_ops(producer *p) {
  tt_op *loop = p->loop;
  tt_value **work = NULL;
  for (int i = 0; i < arrlen(p->streams); i++) {
    need(p, tt_triton_load_ptr(p->streams[i].load), &work);
    need(p, tt_triton_load_mask(p->streams[i].load), &work);
  }
  for (int i = 0; i < arrlen(p->fetched); i++)
    need(p, p->fetched[i], &work);
  while (arrlen(work)) {
    tt_value *value = arrpop(work);
    const void *key = value->op ? (const void *)value->op : value;
    if (value == tt_scf_for_counter(loop) || tt_map_get(&p->needed, key))
      continue;
    tt_map_put(&p->needed, key, key);
    if (!value->op) {
      arrput(p->carried, value->index - 1);
      need(p, tt_scf_for_yield(loop)->operands[value->index - 1], &work);
    }
    TT_FOR_OP_AND_NESTED (inner, value->op)
      for (int i = 0; i < inner->num_operands; i++)
        need(p, inner->operands[i], &work);
  }
  arrfree(work);
  TT_FOR_OPS (op, tt_scf_for_body(loop))
    if (tt_map_get(&p->needed, op))
      arrput(p->ops, op);
}

static producer make_producer(tt_op *loop, const tt_stream *streams, tt_value **fetched, tt_arena *arena) {
  producer p = {.loop = loop, .arena = arena, .streams = streams, .fetched = fetched, .needed = {.arena = arena}};
  find_needed_ops(&p);
  return p;
}

static void free_producer(producer *p) {
  arrfree(p->fetched);
  arrfree(p->ops);
  arrfree(p->carried);
}

static int first_fetched(const producer *p) { return STATE_CARRIED + (int)arrlen(p->carried); }

static tt_values new_state(const producer *p, tt_value ***values) {
  int count = first_fetched(p) + (int)arrlen(p->fetched);
  *values = TT_NEW_ARRAY(p->arena, tt_value *, count);
  return (tt_values){*values, count};
}

static tt_values first_state(const producer *p, tt_builder *b) {
  tt_op *loop = p->loop;
  tt_value **values;
  tt_values state = new_state(p, &values);
  values[STATE_RUNNING] = tt_arith_cmpi(b, tt_scf_for_below(loop), tt_scf_for_lower(loop), tt_scf_for_upper(loop));
  values[STATE_COUNTER] = tt_scf_for_lower(loop);
  for (int i = 0; i < arrlen(p->carried); i++)
    values[STATE_CARRIED + i] = tt_scf_for_inits(loop).at[p->carried[i]];
  for (int i = 0; i < arrlen(p->fetched); i++)
    values[first_fetched(p) + i] = tt_constant_int(b, p->fetched[i]->type, 0);
  return state;
}

/// A load's pointers or mask, for the producer's iteration and in the shape of the stream's tile.
static tt_value *copy_operand(tt_builder *b, const tt_stream *stream, tt_value *operand, const tt_map *map) {
  if (!operand)
    return NULL;
  operand = tt_mapped(map, operand);
  tt_type *type = tt_with_element(stream->tile->type, operand->type->element);
  return type == operand->type ? operand : tt_triton_reshape(b, type, operand);
}

static void start_copy(tt_builder *b, const tt_stream *stream, tt_value *stage, const tt_map *map) {
  tt_builder_locate(b, stream->load);
  tt_value *pointers = copy_operand(b, stream, tt_triton_load_ptr(stream->load), map);
  tt_value *mask = copy_operand(b, stream, tt_triton_load_mask(stream->load), map);
  tt_value *buffer = tt_ttg_memdesc_index(b, stream->ring, stage);
  tt_op *copy = tt_ttg_async_copy_global_to_local(b, pointers, buffer, mask, stream->contiguity);
  tt_ttg_async_copy_global_to_local_set_by_elements(copy, stream->by_elements);
  if (tt_triton_load_cache(stream->load) != TT_CACHE_NONE)
    tt_ttg_async_copy_global_to_local_set_cache(copy, tt_triton_load_cache(stream->load));
}

static tt_values run_iteration(const producer *p, tt_builder *b, tt_values state, tt_value *stage) {
  tt_op *loop = p->loop;
  tt_map map = {.arena = p->arena};
  tt_value *counter = state.at[STATE_COUNTER], **values;
  tt_map_put(&map, tt_scf_for_counter(loop), counter);
  for (int i = 0; i < arrlen(p->carried); i++)
    tt_map_put(&map, tt_scf_for_carried(loop).at[p->carried[i]], state.at[STATE_CARRIED + i]);
  for (int i = 0; i < arrlen(p->ops); i++)
    tt_clone(b, p->ops[i], &map);
  for (int i = 0; i < arrlen(p->streams); i++)
    start_copy(b, &p->streams[i], stage, &map);

  // The distance to the end cannot overflow, though the next counter may.
  tt_values next = new_state(p, &values);
  tt_value *left = tt_arith_subi(b, tt_scf_for_upper(loop), counter);
  values[STATE_RUNNING] = tt_arith_cmpi(b, TT_CMPI_UGT, left, tt_scf_for_step(loop));
  values[STATE_COUNTER] = tt_arith_addi(b, counter, tt_scf_for_step(loop));
  for (int i = 0; i < arrlen(p->carried); i++)
    values[STATE_CARRIED + i] = tt_mapped(&map, tt_scf_for_yield(loop)->operands[p->carried[i]]);
  for (int i = 0; i < arrlen(p->fetched); i++)
    values[first_fetched(p) + i] = tt_mapped(&map, p->fetched[i]);
  return next;
}

/// Fills `stage`, unless that is NULL, as one group of copies. The results of the returned branch are the next state.
static tt_op *produce(const producer *p, tt_builder *b, tt_values state, tt_value *stage) {
  tt_op *branch = tt_scf_if(b, tt_value_types(b->module, state), state.at[STATE_RUNNING], true);
  tt_builder then = tt_builder_at_end(tt_scf_if_then(branch)), otherwise = tt_builder_at_end(tt_scf_if_else(branch));
  tt_scf_yield(&then, run_iteration(p, &then, state, stage));
  tt_scf_yield(&otherwise, state);
  if (stage)
    tt_ttg_async_commit_group(b);
  return branch;
}

/// How many the producer fills before the loop.
static int stages_ahead(const tt_pipeline_plan *plan) { return TT_MAX(plan->stages - 1 - plan->lags, 1); }

static tt_values build_prologue(const producer *p, tt_builder *b, int stages) {
  tt_values state = first_state(p, b);
  tt_value *zero = tt_constant_i32(b, 0), *one = tt_constant_i32(b, 1);
  tt_op *loop = tt_scf_for(b, zero, tt_constant_i32(b, stages), one, state);
  tt_builder body = tt_builder_at_end(tt_scf_for_body(loop));
  tt_scf_yield(&body, tt_results(produce(p, &body, tt_scf_for_carried(loop), tt_scf_for_counter(loop))));
  return tt_results(loop);
}

static void carry_on(tt_op *loop, const tt_value *carried, tt_value *next) {
  tt_set_operand(tt_scf_for_yield(loop), carried->index - 1, next);
}

/// Has the loop carry the producer's state, from `primed`, and run it at `b`. Returns its branch.
static tt_op *produce_in_loop(const producer *p, tt_builder *b, tt_values primed, tt_value *stage) {
  tt_value **values;
  tt_values state = new_state(p, &values);
  for (int i = 0; i < state.count; i++)
    values[i] = tt_scf_for_add_carried(p->loop, primed.at[i]);
  tt_op *branch = produce(p, b, state, stage);
  for (int i = 0; i < state.count; i++)
    carry_on(p->loop, state.at[i], branch->results[i]);
  for (int i = 0; i < arrlen(p->fetched); i++)
    tt_replace_op(NULL, p->fetched[i]->op, state.at[first_fetched(p) + i]);
  return branch;
}

static bool is_plain_load(const tt_pipeline_plan *plan, const tt_op *op) {
  for (int i = 0; i < arrlen(plan->streams); i++)
    if (plan->streams[i].load == op)
      return false;
  return op->kind == TT_TRITON_LOAD;
}

static bool is_index_load(const tt_pipeline_plan *plan, const tt_op *op) {
  if (!is_plain_load(plan, op) || !tt_is_integer_like(tt_result(op)->type))
    return false;
  const tt_layout *layout = tt_layout_of(tt_result(op)->type);
  return !layout || tt_layout_registers(layout) <= TT_MOST_FETCHED_INDICES;
}

/// Keeps the results of loads one iteration ahead, with a producer that runs before `place`. Frees `loaded`.
static void fetch(tt_op *loop, tt_value **loaded, tt_op *place, tt_arena *arena) {
  if (!loaded)
    return;
  producer p = make_producer(loop, NULL, loaded, arena);
  tt_builder before = tt_builder_before(loop), inside = tt_builder_before(place);
  tt_op *first = produce(&p, &before, first_state(&p, &before), NULL);
  produce_in_loop(&p, &inside, tt_results(first), NULL);
  free_producer(&p);
}

static void fetch_indices(const tt_pipeline_plan *plan, tt_arena *arena) {
  producer copier = make_producer(plan->loop, plan->streams, NULL, arena);
  tt_value **indices = NULL;
  for (int i = 0; i < arrlen(copier.ops); i++)
    if (is_index_load(plan, copier.ops[i]))
      arrput(indices, tt_result(copier.ops[i]));
  free_producer(&copier);
  fetch(plan->loop, indices, tt_scf_for_yield(plan->loop), arena);
}

static void fetch_other_loads(const tt_pipeline_plan *plan, tt_arena *arena) {
  tt_value **loaded = NULL;
  TT_FOR_OPS (op, tt_scf_for_body(plan->loop))
    if (is_plain_load(plan, op))
      arrput(loaded, tt_result(op));
  fetch(plan->loop, loaded, tt_scf_for_body(plan->loop)->first, arena);
}

/// The next tiles are fetched once these have left their registers for shared memory, and arrive during the dots.
static void fetch_tiles(const tt_pipeline_plan *plan, tt_arena *arena) {
  for (int i = 0, count; i < arrlen(plan->streams); i += count) {
    // Loads with no dot between them share a producer.
    tt_op *next = plan->streams[i].load;
    tt_value **tiles = NULL;
    for (count = 0; next->next && !tt_holds_dot(next); next = next->next)
      if (i + count < arrlen(plan->streams) && next == plan->streams[i + count].load)
        arrput(tiles, plan->streams[i + count++].tile);
    while (next->prev->kind == TT_TTG_LOCAL_LOAD)
      next = next->prev;
    fetch(plan->loop, tiles, next, arena);
  }
}

/// Returns the stage that an iteration reads. `previous` is the one that it fills.
static tt_value *carry_stages(const tt_pipeline_plan *plan, tt_value **previous) {
  tt_builder before = tt_builder_before(plan->loop), b = tt_builder_before(tt_scf_for_yield(plan->loop));
  tt_value *zero = tt_constant_i32(&before, 0), *one = tt_constant_i32(&before, 1);
  tt_value *last = tt_constant_i32(&before, plan->stages - 1);
  tt_value *stage = tt_scf_for_add_carried(plan->loop, zero);
  *previous = tt_scf_for_add_carried(plan->loop, last);
  tt_value *wraps = tt_arith_cmpi(&b, TT_CMPI_EQ, stage, last);
  carry_on(plan->loop, stage, tt_arith_select(&b, wraps, zero, tt_arith_addi(&b, stage, one)));
  carry_on(plan->loop, *previous, stage);
  if (plan->lags) {
    tt_value *older = tt_scf_for_add_carried(plan->loop, tt_constant_i32(&before, plan->stages - 2));
    carry_on(plan->loop, older, *previous);
    *previous = older;
  }
  return stage;
}

/// Has the load's users read the ring instead.
static void read_ring(const tt_stream *stream, tt_value *stage) {
  tt_builder b = tt_builder_before(stream->load);
  tt_value *buffer = tt_ttg_memdesc_index(&b, stream->ring, stage);
  TT_FOR_USES (use, stream->tile)
    if (tt_stream_replaces(stream, use->op)) {
      tt_replace_op(NULL, use->op, buffer);
    } else if (use->op->kind == TT_TTG_CONVERT_LAYOUT && !stream->fills) {
      tt_builder here = tt_builder_before(use->op);
      tt_replace_op(NULL, use->op, tt_ttg_local_load(&here, tt_result(use->op)->type, buffer));
    }
  if (!stream->tile->uses)
    return;
  tt_value *tile = tt_ttg_local_load(&b, stream->tile->type, buffer);
  if (stream->fills)
    tile = tt_arith_select(&b, tt_triton_load_mask(stream->load), tile, tt_triton_load_other(stream->load));
  tt_replace_all_uses(stream->tile, tile);
}

static tt_op *synchronize(tt_builder *b, const tt_pipeline_plan *plan) {
  tt_ttg_async_wait(b, stages_ahead(plan) - 1);
  return tt_gpu_barrier(b);
}

/// The producer hides behind the first wgmma that follows the barrier, or between the first two of other dots.
static tt_op *hiding_place(tt_op *barrier, const tt_chip *chip) {
  tt_op *first = NULL;
  for (tt_op *op = barrier; op; op = op->next) {
    if (op->kind == TT_TTNG_WARP_GROUP_DOT)
      return op;
    if (op->kind == TT_TRITON_DOT && !chip->warp_roles && first)
      return first;
    first = op->kind == TT_TRITON_DOT ? op : first;
  }
  return barrier;
}

/// A warp issues mma.sync itself, so a branch would stop its dots. Without one, the assembler spreads the producer
/// among them. Past the loop's end, the copies then write zeros to stages that are no longer read.
static bool remove_branch(tt_op *branch) {
  tt_block *body = tt_scf_if_then(branch);
  TT_FOR_OPS (op, body)
    if (op->num_regions || (tt_effects(op) && op->kind != TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL))
      return false;
  tt_value *running = tt_scf_if_condition(branch);
  TT_FOR_OPS (op, body) {
    if (op->kind != TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL)
      continue;
    tt_builder b = tt_builder_before(op);
    tt_value *mask = tt_ttg_async_copy_global_to_local_mask(op);
    tt_value *all = tt_triton_splat(&b, tt_bool_like(tt_ttg_async_copy_global_to_local_src(op)->type), running);
    tt_ttg_async_copy_global_to_local_set_mask(op, mask ? tt_arith_andi(&b, mask, all) : all);
  }
  tt_builder b = tt_builder_before(branch);
  tt_scf_move_ops(&b, body, TT_NO_VALUES);
  tt_set_operand(body->last, STATE_RUNNING, tt_arith_andi(&b, running, body->last->operands[STATE_RUNNING]));
  tt_replace_results(NULL, branch, tt_operands(body->last));
  return true;
}

/// Moves the producer's branch and its commit.
static void move_producer(tt_op *branch, tt_op *after) {
  tt_op *commit = branch->next;
  tt_move_after(branch, after);
  tt_move_after(commit, branch);
}

static void pipeline(const tt_pipeline_plan *plan, const tt_chip *chip, tt_map *passable, tt_arena *arena) {
  tt_op *loop = plan->loop;
  producer p = make_producer(loop, plan->streams, NULL, arena);
  tt_builder b = tt_builder_before(loop);
  for (tt_stream *stream = plan->streams; stream < plan->streams + arrlen(plan->streams); stream++) {
    tt_type *type = tt_buffer_type(stream->tile->type, tt_shared_layout_of(stream->buffer), plan->stages);
    stream->ring = tt_ttg_local_alloc(&b, type, NULL);
  }

  tt_values primed = build_prologue(&p, &b, stages_ahead(plan));
  tt_value *previous, *stage = carry_stages(plan, &previous);
  b = tt_builder_before(plan->streams[0].load);
  tt_op *barrier = synchronize(&b, plan), *branch = produce_in_loop(&p, &b, primed, previous);
  for (int i = 0; i < arrlen(plan->streams); i++)
    read_ring(&plan->streams[i], stage);

  tt_op *end = loop, *place = hiding_place(barrier, chip);
  tt_op *in_flight = tt_first_dot_in_flight(plan, plan->lags);
  end = in_flight ? tt_leave_dots_in_flight(in_flight) : end;
  if ((in_flight && !plan->lags) || plan->stages == 1) {
    b = tt_builder_before(tt_scf_for_yield(loop));
    move_producer(branch, tt_gpu_barrier(&b));
  } else {
    move_producer(branch, place);
    tt_map_put(passable, branch, branch);
  }

  // A producer that stops at the loop's end leaves no copy to wait for.
  b = tt_builder_after(end);
  if (!chip->warp_roles && place == barrier && remove_branch(branch))
    tt_ttg_async_wait(&b, 0);
  for (int i = 0; i < arrlen(plan->streams); i++)
    tt_ttg_local_dealloc(&b, plan->streams[i].ring);
  free_producer(&p);
}

static int64_t stages_hint(const tt_op *loop, bool without_dots, const tt_tritongpu_pipeline_options *options) {
  return without_dots ? tt_attr_int_or(tt_op_attr(loop, TT_AHEAD_ATTR), 1)
                      : tt_stages_wanted(loop, options->num_stages);
}

static bool applies_to(const tt_op *function) {
  bool has_work = false;
  TT_FOR_NESTED_OPS (op, function) {
    if (op->kind == TT_TTG_WARP_ROLES)
      return false;
    for (int i = 0; i < op->num_operands; i++)
      if (tt_is_tensor(op->operands[i]->type) && !tt_layout_of(op->operands[i]->type))
        return false;
    has_work |= tt_is_dot(op) || (op->kind == TT_SCF_FOR && tt_op_attr(op, TT_AHEAD_ATTR));
  }
  return has_work;
}

bool tt_tritongpu_pipeline(tt_op *function, const tt_tritongpu_pipeline_options *options, tt_arena *arena) {
  if (!applies_to(function))
    return true;
  tt_pipeliner pipeliner = {.may_lag = options->lag, .chip = tt_chip_of(function), .arena = arena};
  if (!pipeliner.chip)
    return false;
  pipeliner.without_dots = pipeliner.chip->async_copies && !tt_holds_dot(function);
  tt_op **loops = NULL;
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_SCF_FOR)
      arrput(loops, op);
  if (loops)
    tt_analyze_for_pipelines(&pipeliner, function);

  tt_map passable = {.arena = arena};
  while (arrlen(loops)) { // inner loops first
    tt_pipeline_plan plan = {.loop = arrpop(loops)};
    if (tt_plan_pipeline(&pipeliner, &plan, stages_hint(plan.loop, pipeliner.without_dots, options))) {
      fetch_indices(&plan, arena);
      if (pipeliner.without_dots)
        fetch_other_loads(&plan, arena);
      if (pipeliner.chip->async_copies)
        pipeline(&plan, pipeliner.chip, &passable, arena);
      else
        fetch_tiles(&plan, arena);
    }
    arrfree(plan.streams);
  }
  arrfree(loops);
  tt_erase_dead_ops(function);
  TT_FOR_OP_AND_NESTED (holder, function)
    for (int r = 0; r < holder->num_regions; r++)
      TT_FOR_BLOCKS (block, &holder->regions[r])
        tt_delay_dot_waits(block, &passable);
  return true;
}

// Chooses a kernel's variant and schedules its grid. Clusters start in the order of their ids, and each runs to its
// end unless it keeps polling global memory; only then does the next start beside it. Within a cluster, each actor
// runs until it must wait.

#include "Debugger.h"
#include "Heap.h"
#include "tt/IR/Dialect/Compound.h"
#include "tt/Support/Binary.h"

enum { DEFAULT_MULTIPROCESSORS = 4, AMPLE_MULTIPROCESSORS = 1 << 24 };
enum { POLLS_PER_TURN = 1024, MAX_IDLE_POLLS = 1 << 21, MAX_RESIDENT = 2048 };

/// One function, run over the machine's grid.
typedef struct grid_run {
  machine *machine;
  tt_op *function;
  const code *code;
  actor_setup *setup;
  void *data;
  const uint64_t *arguments; // the words of all parameters in one lane, in order
  uint64_t *const *results;
  cluster **resident;
  uint64_t **spare_frames;
  int64_t next_block;
  tt_ints chosen; // the blocks whose clusters run, or empty for all
} grid_run;

static actor *add_actor(cluster *c, const actor *model, uint64_t *frame) {
  actor *a = tt_arena_copy(&c->arena, model, sizeof(actor));
  a->frame = frame ? frame : tt_new_frame(a->machine, a->code->frame_size);
  a->agent = (int)arrlen(c->actors);
  a->knows = TT_NEW(&c->arena, vector_clock);
  memset(a->queues, 0, sizeof(a->queues));
  a->block->running++;
  c->running++;
  arrput(c->actors, a);
  return a;
}

actor *tt_fork_actor(actor *parent) {
  actor *a = add_actor(parent->cluster, parent, NULL);
  memcpy(a->frame, parent->frame, sizeof(uint64_t) * (size_t)a->code->frame_size);
  *a->knows = *parent->knows;
  return a;
}

static bool pass_arguments(actor *a, void *data) {
  const grid_run *run = data;
  const uint64_t *next = run->arguments;
  for (int i = 0; i < tt_function_signature(run->function)->inputs.count; i++) {
    slot s = run->code->arguments[i];
    for (int word = 0; word < s.size; word++)
      words_at(a, s)[word] = next[word / a->lanes];
    next += s.size / a->lanes;
  }
  return run->function->kind != TT_GPU_FUNC || tt_give_kernel_memory(a, run->function);
}

static bool start_cluster(grid_run *run) {
  machine *m = run->machine;
  tt_arena arena = {0};
  cluster *c = TT_NEW(&arena, cluster);
  *c = (cluster){.arena = arena, .now = 1, .agents = m->cluster_size * (TT_MAX(m->warps, MAX_WARPS) + 1)};
  arrput(run->resident, c);
  bool on_threads = run->code->level == THREAD_LEVEL;
  int lanes = run->code->lanes, threads = on_threads ? (int)count_of(3, m->block_size) : 1;
  for (thread_block *block = c->blocks; block < c->blocks + m->cluster_size; block++) {
    int64_t id = run->next_block++;
    if (m->options.variation % 2 && m->cluster_size == 1 && !run->chosen.count) // atomics come in another order
      id = count_of(3, m->grid) - 1 - id;
    *block = (thread_block){.id = {id % m->grid[0], id / m->grid[0] % m->grid[1], id / m->grid[0] / m->grid[1]}};
    block->serial = ++m->blocks_started;
    block->warps = TT_NEW_ARRAY(&c->arena, actor *, MAX_SUBGROUPS);
    for (int warp = 0; warp * lanes < threads; warp++) {
      actor model = {.code = run->code, .machine = m, .cluster = c, .block = block, .role = -1, .outer_lane = -1};
      model.warp = on_threads ? warp : -1;
      actor *a = add_actor(c, &model, arrlen(run->spare_frames) ? arrpop(run->spare_frames) : NULL);
      block->warps[warp] = a;
      a->first_thread = warp * lanes;
      tt_start_actor(a, TT_MIN(threads - a->first_thread, lanes));
      if (!run->setup(a, run->data))
        return false;
    }
  }
  return true;
}

static void free_cluster(grid_run *run, cluster *c) {
  for (int i = 0; i < arrlen(c->actors); i++) {
    if (c->actors[i]->role < 0)
      arrput(run->spare_frames, c->actors[i]->frame);
    else
      tt_free_frame(c->actors[i]->frame);
    for (int kind = 0; kind < QUEUE_KINDS; kind++)
      tt_free_queue(&c->actors[i]->queues[kind]);
  }
  for (int i = 0; i < MAX_CLUSTER; i++) {
    while (arrlen(c->blocks[i].memories))
      tt_free_frame(arrpop(c->blocks[i].memories).root);
    arrfree(c->blocks[i].memories);
    arrfree(c->blocks[i].mbarriers);
    free(c->blocks[i].shadow);
  }
  arrfree(c->actors);
  tt_arena arena = c->arena;
  tt_arena_free(&arena);
}

static void copy_results(grid_run *run, actor *a) {
  for (int i = 0; run->results && i < tt_function_signature(run->function)->results.count; i++)
    for (int word = 0; word < run->code->results[i].size; word += a->lanes)
      run->results[i][word / a->lanes] = words_at(a, run->code->results[i])[word];
}

/// Reports each op at which actors wait, once.
static bool report_deadlock(cluster *c, actor_state state, const char *why) {
  for (int i = 0; i < arrlen(c->actors); i++) {
    actor *a = c->actors[i];
    bool is_new = a->state == state;
    for (int j = 0; j < i; j++)
      is_new &= c->actors[j]->state != FAILED || c->actors[j]->ins != a->ins;
    if (is_new)
      tt_fault(a, ALL_LANES, "deadlock: this %s %s", a->ins->op->info->name, why);
  }
  return false;
}

/// Runs a cluster to its end, or until it has polled for a while.
static bool take_turn(grid_run *run, cluster *c) {
  // Arriving at a barrier is no step, so it takes two rounds without one to know that nothing can move.
  for (int polls = 0, idle_rounds = 0; c->running && polls < POLLS_PER_TURN; idle_rounds++) {
    if (idle_rounds > 2)
      return report_deadlock(c, BLOCKED, "waits for arrivals or bytes that never come");
    for (int i = 0; i < arrlen(c->actors); i++) {
      actor *a = c->actors[i];
      if (a->state == EXITED)
        continue;
      int64_t steps = a->steps;
      tt_resume_actor(a);
      if (a->state == FAILED)
        return false;
      idle_rounds = a->steps == steps ? idle_rounds : 0;
      polls += a->state == POLLING;
      if (a->state == EXITED) {
        a->block->running--, c->running--;
        copy_results(run, a);
      }
    }
  }
  return true;
}

static void skip_to_chosen(grid_run *run, int64_t blocks) {
  int64_t next = blocks;
  for (int i = 0; i < run->chosen.count; i++) {
    int64_t first = run->chosen.at[i] - run->chosen.at[i] % run->machine->cluster_size;
    next = first >= run->next_block ? TT_MIN(next, first) : next;
  }
  run->next_block = run->chosen.count ? next : run->next_block;
}

static bool run_clusters(grid_run *run) {
  machine *m = run->machine;
  int64_t blocks = m->grid[0] * m->grid[1] * m->grid[2];
  while (run->next_block < blocks || arrlen(run->resident)) {
    skip_to_chosen(run, blocks);
    if (run->next_block < blocks && arrlen(run->resident) < MAX_RESIDENT) {
      if (!start_cluster(run))
        return false;
      m->idle_polls = 0;
    }
    for (int i = 0; i < arrlen(run->resident); i++) {
      cluster *c = run->resident[i];
      if (!take_turn(run, c))
        return false;
      if (c->running && m->idle_polls > MAX_IDLE_POLLS + POLLS_PER_TURN * arrlen(run->resident))
        return report_deadlock(c, POLLING, "polls memory that no program changes");
      if (!c->running) {
        free_cluster(run, c);
        arrdel(run->resident, i);
        i--;
      }
    }
  }
  return true;
}

static int64_t setting(tt_op *function, const char *name, int64_t otherwise) {
  return tt_is_launch_function(function) ? otherwise : tt_attr_int_or(tt_inherited_attr(function, name), otherwise);
}

/// Programs that share a block would hide their races from each other.
static void pack_programs(machine *m, const tt_op *kernel) {
  int most = m->options.checks_races ? 1 : (int)tt_most_packed(kernel);
  int programs = tt_programs_to_pack(m->grid, most, m->multiprocessors);
  m->grid[0] /= programs;
  m->block_size[1] = programs;
  m->warps *= programs;
  m->shared_size *= programs;
}

static bool configure(machine *m, tt_op *function) {
  int64_t warps = setting(function, TT_NUM_WARPS_ATTR, 4), size = setting(function, TT_CLUSTER_ATTR, 1), blocks = 1;
  m->shared_size = setting(function, TT_SHARED_ATTR, 0);
  if (warps < 1 || warps > MAX_WARPS)
    return tt_op_error(function, "a block has from 1 to %d warps, not %" PRId64, MAX_WARPS, warps);
  if (m->shared_size < 0 || m->shared_size > MAX_SHARED_BYTES)
    return tt_op_error(function, "a block cannot have %" PRId64 " bytes of shared memory", m->shared_size);
  m->shared_size = TT_MAX(m->shared_size - m->spare_shared_size, 0);
  for (int i = 0; i < 3; i++)
    if (m->grid[i] < 0 || m->grid[i] > INT32_MAX || __builtin_mul_overflow(blocks, m->grid[i], &blocks))
      return tt_op_error(function, "a grid cannot have %" PRId64 " programs along %c", m->grid[i], "xyz"[i]);
  if (size < 1 || size > MAX_CLUSTER || m->grid[0] % size)
    return tt_op_error(function, "%" PRId64 " blocks along x cannot form clusters of %" PRId64, m->grid[0], size);
  m->warps = (int)warps;
  memcpy(m->block_size, (int64_t[]){warps * tt_warp_size(function), 1, 1}, sizeof(m->block_size));
  m->cluster_shape[0] = m->cluster_size = (int)size;
  pack_programs(m, function);
  return true;
}

static bool run_and_free(grid_run *run) {
  run->machine->first_block = run->machine->blocks_started + 1;
  bool ok = run_clusters(run);
  while (arrlen(run->resident))
    free_cluster(run, arrpop(run->resident));
  while (arrlen(run->spare_frames))
    tt_free_frame(arrpop(run->spare_frames));
  arrfree(run->resident);
  arrfree(run->spare_frames);
  return ok;
}

bool tt_run_blocks(machine *m, const code *kernel, actor_setup *setup, void *data) {
  return run_and_free(&(grid_run){.machine = m, .code = kernel, .setup = setup, .data = data});
}

static bool run_grid(machine *m, tt_op *function, const int64_t grid[3], const uint64_t *arguments,
                     uint64_t *const *results) {
  memcpy(m->grid, grid, sizeof(m->grid));
  grid_run run = {.machine = m, .function = function, .arguments = arguments, .results = results};
  run.setup = pass_arguments;
  run.data = &run;
  run.chosen = tt_is_launch_function(function) ? run.chosen : m->options.programs;
  return configure(m, function) && (run.code = tt_decode_function(m, function)) && run_and_free(&run);
}

// Arguments and variants

static bool append_descriptor(tt_op *function, const uint64_t *arguments, int index, int count, uint64_t **words) {
  tt_types types = tt_function_signature(function)->inputs;
  int rank = types.at[index]->element->rank;
  if (index + 2 * rank >= count)
    return tt_op_error(function, "descriptor parameter %d is not followed by its sizes and strides", index);
  arrput(*words, arguments[index]);
  arrput(*words, TT_PAD_ZERO);
  for (int dim = 0; dim < rank; dim++) {
    arrput(*words, arguments[index + 1 + dim]);
    arrput(*words, arguments[index + 1 + rank + dim]);
    arrput(*words, 0);
  }
  return true;
}

/// The words of the caller's arguments as `function` takes them, followed by those that `extras` has for its others.
static bool run_with_arguments(machine *m, tt_op *function, const int64_t grid[3], uint64_t *const *extras,
                               uint64_t *const *results) {
  tt_types types = tt_function_signature(function)->inputs;
  int given = m->launch->argument_count;
  uint64_t *words = NULL;
  bool ok = true;
  for (int i = 0; ok && i < types.count; i++) {
    tt_type *type = types.at[i];
    if (i >= given)
      for (int word = 0; word < tt_words_of(type); word++)
        arrput(words, extras[i - given][word]);
    else if (tt_is_descriptor(type))
      ok = append_descriptor(function, m->launch->arguments, i, given, &words);
    else if (tt_is_shaped(type) || tt_is_block_pointer(type) || !type->scalar.width)
      ok = tt_op_error(function, "parameter %d is no number, pointer or descriptor, so a launch cannot pass it", i);
    else
      arrput(words, tt_truncate_bits(m->launch->arguments[i], type->scalar.width));
  }
  ok = ok && run_grid(m, function, grid, words, results);
  arrfree(words);
  return ok;
}

static bool fits_launch_function(tt_op *kernel, tt_op *launcher, int given) {
  tt_types parameters = tt_function_signature(kernel)->inputs;
  tt_type *signature = tt_function_signature(launcher);
  if (signature->inputs.count != given || signature->results.count < TT_LAUNCH_EXTRAS ||
      signature->results.count - TT_LAUNCH_EXTRAS != parameters.count - given)
    return false;
  for (int i = 0; i < signature->results.count; i++) {
    int64_t words = i < TT_LAUNCH_EXTRAS ? 1 : tt_words_of(parameters.at[given + i - TT_LAUNCH_EXTRAS]);
    if (tt_is_shaped(signature->results.at[i]) || tt_words_of(signature->results.at[i]) != words)
      return false;
  }
  return true;
}

/// Runs `kernel` if its launch function says that it applies.
static bool try_kernel(machine *m, tt_op *kernel, bool *applies) {
  const tt_interpreter_launch *launch = m->launch;
  tt_op *launcher = tt_launch_function_of(kernel);
  int parameters = tt_function_signature(kernel)->inputs.count;
  *applies = !launcher;
  m->spare_shared_size = 0;
  if (!launcher && parameters != launch->argument_count)
    return tt_op_error(kernel, "@%s takes %d arguments, not %d", tt_symbol_name(kernel), parameters,
                       launch->argument_count);
  if (!launcher)
    return run_with_arguments(m, kernel, launch->grid, NULL, launch->results);
  if (!tt_has_trait(launcher, TT_TRAIT_FUNCTION) || !fits_launch_function(kernel, launcher, launch->argument_count))
    return tt_op_error(kernel, "@%s and its launch function do not fit each other and the %d arguments",
                       tt_symbol_name(kernel), launch->argument_count);

  tt_types types = tt_function_signature(launcher)->results;
  uint64_t **answers = TT_NEW_ARRAY(&m->arena, uint64_t *, types.count);
  for (int i = 0; i < types.count; i++)
    answers[i] = TT_NEW_ARRAY(&m->arena, uint64_t, tt_words_of(types.at[i]));
  arrfree(m->maps);
  if (!run_with_arguments(m, launcher, (int64_t[]){1, 1, 1}, NULL, answers))
    return false;
  if (!(*applies = *answers[TT_LAUNCH_APPLIES]))
    return true;
  int64_t grid[3];
  for (int i = 0; i < 3; i++)
    grid[i] = (int64_t)*answers[TT_LAUNCH_BLOCKS + i];
  return tt_check_tensor_maps(m) && run_with_arguments(m, kernel, grid, answers + TT_LAUNCH_EXTRAS, launch->results) &&
         tt_check_workspace(m, kernel);
}

static bool launch_first_that_applies(machine *m, tt_op *entry) {
  bool applies = false;
  TT_FOR_OPS (op, entry->block) {
    tt_attr *original = tt_has_trait(op, TT_TRAIT_FUNCTION) ? tt_op_attr(op, TT_VARIANT_OF_ATTR) : NULL;
    if (!original || original->kind != TT_ATTR_SYMBOL || strcmp(original->text, tt_symbol_name(entry)))
      continue;
    if (!try_kernel(m, op, &applies))
      return false;
    if (applies)
      return true;
  }
  return try_kernel(m, entry, &applies) &&
         (applies || tt_op_error(entry, "no variant of @%s applies to these arguments", tt_symbol_name(entry)));
}

void tt_start_machine(machine *m, const tt_interpreter_launch *launch) {
  *m = (machine){.launch = launch, .output = launch->output ? launch->output : stdout, .functions.arena = &m->arena};
  m->options = launch->options;
  m->options.checks_races |= m->options.checks_values; // which visits every access
  m->multiprocessors = launch->multiprocessors ? launch->multiprocessors : DEFAULT_MULTIPROCESSORS;
  if (m->options.programs.count) // so that each program runs in the block of its number
    m->multiprocessors = AMPLE_MULTIPROCESSORS;
  m->runner.output = m->output;
  m->heap = TT_NEW(&m->arena, heap);
  m->heap->globals.arena = &m->arena;
}

void tt_free_machine(machine *m) {
  tt_free_global_history(m);
  tt_free_heap(m->heap);
  arrfree(m->maps);
  arrfree(m->scratch);
  tt_arena_free(&m->arena);
}

bool tt_interpret(tt_op *entry, const tt_interpreter_launch *launch) {
  if (launch->options.checks_values && !tt_check_parameter_claims(entry, launch->arguments, launch->argument_count))
    return false;
  machine m;
  entry = tt_expanded_twin(entry);
  tt_start_machine(&m, launch);
  bool ok = !launch->grid[0] || !launch->grid[1] || !launch->grid[2] || launch_first_that_applies(&m, entry);
  tt_free_machine(&m);
  return ok;
}

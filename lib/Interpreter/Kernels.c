// The host's side of the gpu and async dialects. Work that has a token runs at once, but stays a pending task until it
// is waited for, and a buffer that it has touched may be used only by what depends on it.

#include "Decoder.h"
#include "Heap.h"

// Tasks

/// Stamps the tasks that `tokens` stand for, and those that they depend on.
static void reach_tasks(actor *a, tt_values tokens, bool finishes) {
  heap *h = a->machine->heap;
  uint64_t *pending = NULL;
  h->stamp++;
  for (int i = 0; i < tokens.count; i++)
    arrput(pending, *operand(a, tokens.at[i]));
  while (arrlen(pending)) {
    uint64_t token = arrpop(pending);
    task *t = token - 1 < arrlenu(h->tasks) ? &h->tasks[token - 1] : NULL;
    if (!t || t->is_done || t->stamp == h->stamp)
      continue;
    t->stamp = h->stamp;
    t->is_done = finishes;
    for (int i = 0; i < t->count; i++)
      arrput(pending, t->dependencies[i]);
  }
  arrfree(pending);
}

/// An op without a token waits for its dependencies; a gpu.wait without any waits for all.
static void begin_task(actor *a, tt_op *op) {
  heap *h = a->machine->heap;
  tt_values tokens = tt_operand_group(op, 0);
  bool is_async = op->num_results > (op->kind == TT_GPU_ALLOC);
  reach_tasks(a, tokens, !is_async);
  for (; op->kind == TT_GPU_WAIT && !is_async && !tokens.count && h->settled < arrlen(h->tasks); h->settled++)
    h->tasks[h->settled].is_done = true;
  if (!is_async)
    return;
  uint64_t *dependencies = TT_NEW_ARRAY(&a->machine->arena, uint64_t, tokens.count);
  for (int i = 0; i < tokens.count; i++)
    dependencies[i] = *operand(a, tokens.at[i]);
  arrput(h->tasks, ((task){.op = op, .dependencies = dependencies, .count = tokens.count, .stamp = h->stamp}));
  h->task = *result_at(a, op->num_results - 1) = arrlenu(h->tasks);
}

static bool end_task(actor *a, bool ok) {
  a->machine->heap->task = 0;
  return ok;
}

bool tt_order_access(actor *a, int lane, storage *s, access_kind kind) {
  heap *h = a->machine->heap;
  for (int i = 0; i <= (kind != READ); i++) {
    uint64_t token = i ? s->reading_task : s->writing_task;
    const task *t = token ? &h->tasks[token - 1] : NULL;
    if (t && !t->is_done && !(h->task && t->stamp == h->stamp))
      return tt_fault(
          a, lane, "race: %s uses the buffer from line %d, which %s at line %d may still be %s; wait for its token",
          a->ins->op->info->name, s->made_by->line, t->op->info->name, t->op->line, i ? "reading" : "writing");
  }
  if (h->task)
    *(kind == READ ? &s->reading_task : &s->writing_task) = h->task;
  return true;
}

static const array *ordered_operand(actor *a, tt_value *value, access_kind kind) {
  const array *x = array_operand(a, 0, value);
  return x && tt_order_access(a, 0, x->storage, kind) ? x : NULL;
}

static bool on_memory(actor *a, tt_op *op) {
  const array *x, *source;
  switch (op->kind) {
  case TT_GPU_ALLOC:
    return tt_allocate(a, 0, result_at(a, 0), DEVICE_STORAGE, tt_result(op)->type, tt_gpu_alloc_dynamic_sizes(op),
                       tt_gpu_alloc_symbol_operands(op));
  case TT_GPU_DEALLOC: return tt_free_array(a, 0, *operand(a, tt_gpu_dealloc_memref(op)), DEVICE_STORAGE);
  case TT_GPU_MEMCPY:
    return (source = ordered_operand(a, tt_gpu_memcpy_src(op), READ)) &&
           (x = ordered_operand(a, tt_gpu_memcpy_dst(op), WRITE)) && tt_copy_elements(a, 0, x, source);
  case TT_GPU_MEMSET:
    return (x = ordered_operand(a, tt_gpu_memset_dst(op), WRITE)) &&
           tt_fill_array(a, 0, x, operand(a, tt_gpu_memset_value(op)), 1);
  default: return true;
  }
}

static bool run_task(actor *a, tt_op *op) {
  begin_task(a, op);
  return end_task(a, on_memory(a, op));
}

bool tt_decode_async(decoder *d, tt_op *op) {
  region_exit exit = {slots_of(d, ((tt_values){op->results + 1, op->num_results - 1})), new_label(d), NULL};
  bool ok = tt_decode_region(d, op, op->regions, tt_async_execute_body_operands(op), exit);
  place(d, exit.label);
  return ok;
}

// Memory

bool tt_block_array(actor *a, int lane, const void *key, tt_type *type, const int64_t *sizes, uint64_t *place) {
  thread_block *block = a->block;
  for (int i = 0; i < arrlen(block->memories); i++)
    if (block->memories[i].key == key)
      return *place = *block->memories[i].root, true;
  block_memory memory = {key, tt_new_frame(a->machine, 1)};
  arrput(block->memories, memory);
  bool ok = sizes ? tt_new_array(a, lane, memory.root, WORKGROUP_STORAGE, type->element, type->rank, sizes)
                  : tt_allocate(a, lane, memory.root, WORKGROUP_STORAGE, type, TT_NO_VALUES, TT_NO_VALUES);
  *place = *memory.root;
  return ok;
}

bool tt_give_kernel_memory(actor *a, const tt_op *kernel) {
  tt_values shared = tt_gpu_workgroup_memory(kernel), own = tt_gpu_private_memory(kernel);
  const instruction *ins = a->ins, start = {.op = (tt_op *)kernel};
  a->ins = &start;
  bool ok = true;
  FOR_ACTIVE_LANES (lane, a) {
    for (int i = 0; ok && i < shared.count; i++)
      ok =
          tt_block_array(a, (int)lane, shared.at[i], shared.at[i]->type, NULL, argument(a, shared.at[i]->index) + lane);
    for (int i = 0; ok && i < own.count; i++)
      ok = tt_allocate(a, (int)lane, argument(a, own.at[i]->index) + lane, STACK_STORAGE, own.at[i]->type, TT_NO_VALUES,
                       TT_NO_VALUES);
  }
  a->ins = ins;
  return ok;
}

// Launches

static void pass_words(actor *a, slot to, const uint64_t *from) {
  for (int word = 0; word < to.size; word++)
    words_at(a, to)[word] = from[word / a->lanes];
}

static bool start_threads(actor *a, void *data) {
  static const int ids[] = {TT_GPU_BLOCK_ID,  TT_GPU_THREAD_ID,  TT_GPU_GRID_DIM,
                            TT_GPU_BLOCK_DIM, TT_GPU_CLUSTER_ID, TT_GPU_CLUSTER_DIM_BLOCKS};
  const actor *host = data;
  const tt_op *op = host->ins->op;
  if (op->kind == TT_GPU_LAUNCH_FUNC) {
    tt_values operands = tt_gpu_launch_func_kernel_operands(op);
    for (int i = 0; i < operands.count; i++)
      pass_words(a, a->code->arguments[i], operand(host, operands.at[i]));
    return tt_give_kernel_memory(a, host->ins->data);
  }
  for (int i = 0; i < a->code->num_captures; i++)
    pass_words(a, a->code->captures[i].inner, words_at(host, a->code->captures[i].outer));
  for (int i = 0, count = TT_GPU_CLUSTER_IDS + 2 * tt_gpu_launch_info_of(op).cluster.count; i < count; i++)
    for (int lane = 0; lane < a->lanes; lane++)
      argument(a, i)[lane] = tt_thread_index(a, ids[i / 3], i % 3, lane);
  return tt_give_kernel_memory(a, op);
}

static bool configure(actor *a, tt_op *op) {
  machine *m = a->machine;
  tt_gpu_launch_info info = tt_gpu_launch_info_of(op);
  const char *name = op->kind == TT_GPU_LAUNCH_FUNC ? tt_gpu_launch_func_kernel(op) : "this kernel";
  int64_t threads = 1, blocks = 1;
  for (int i = 0; i < 3; i++) {
    m->grid[i] = index_operand(a, 0, info.grid.at[i]);
    m->block_size[i] = index_operand(a, 0, info.block.at[i]);
    m->cluster_shape[i] = info.cluster.count ? index_operand(a, 0, info.cluster.at[i]) : 1;
    if (m->grid[i] < 0 || m->grid[i] > INT32_MAX || __builtin_mul_overflow(blocks, m->grid[i], &blocks))
      return tt_fault(a, 0, "the grid of %s cannot have %" PRId64 " blocks along %c", name, m->grid[i], "xyz"[i]);
    if (m->block_size[i] < 1 || m->block_size[i] > MAX_THREADS || (threads *= m->block_size[i]) > MAX_THREADS)
      return tt_fault(a, 0, "a block of %s must have from 1 to %d threads", name, MAX_THREADS);
    if (m->cluster_shape[i] < 1 || m->grid[i] % m->cluster_shape[i])
      return tt_fault(a, 0, "the %" PRId64 " blocks of %s along %c cannot form clusters of %" PRId64, m->grid[i], name,
                      "xyz"[i], m -> cluster_shape[i]);
  }
  m->cluster_size = 1;
  m->dynamic_shared_size = info.shared_bytes ? index_operand(a, 0, info.shared_bytes) : 0;
  return (m->dynamic_shared_size >= 0 && m->dynamic_shared_size <= MAX_SHARED_BYTES) ||
         tt_fault(a, 0, "a block of %s cannot have %" PRId64 " bytes of shared memory", name, m->dynamic_shared_size);
}

static bool run_launch(actor *a, tt_op *op) {
  machine *m = a->machine;
  tt_op *function = op->kind == TT_GPU_LAUNCH_FUNC ? (tt_op *)a->ins->data : NULL;
  const code *kernel = function ? tt_decode_callee(m, function, THREAD_LEVEL, tt_kernel_lanes(function)) : a->ins->data;
  if (!kernel || !configure(a, op))
    return stop(a, FAILED);
  m->warps = (int)((count_of(3, m->block_size) + kernel->lanes - 1) / kernel->lanes);
  if (m->warps > MAX_SUBGROUPS)
    return tt_fault(a, 0, "a block has at most %d subgroups, not %d", MAX_SUBGROUPS, m->warps);
  begin_task(a, op);
  return end_task(a, tt_run_blocks(m, kernel, start_threads, a)) || stop(a, FAILED);
}

static bool prepare_launch(decoder *d, instruction *ins) {
  tt_op *op = ins->op;
  if (op->kind == TT_GPU_LAUNCH)
    return (ins->data = tt_decode_kernel(d, op));
  tt_op *kernel = tt_gpu_launched_kernel(op);
  ins->data = kernel;
  return (kernel && kernel->kind == TT_GPU_FUNC) ||
         tt_op_error(op, "the interpreter runs IR, and @%s is no gpu.func", tt_gpu_launch_func_kernel(op));
}

const meaning tt_kernel_meanings[] = {
    {TT_GPU_LAUNCH, run_launch, HOST_LEVEL, prepare_launch},
    {TT_GPU_LAUNCH_FUNC, run_launch, HOST_LEVEL, prepare_launch},
    {TT_GPU_WAIT, run_task, HOST_LEVEL, NULL},
    {TT_GPU_ALLOC, run_task, HOST_LEVEL, NULL},
    {TT_GPU_DEALLOC, run_task, HOST_LEVEL, NULL},
    {TT_GPU_MEMCPY, run_task, HOST_LEVEL, NULL},
    {TT_GPU_MEMSET, run_task, HOST_LEVEL, NULL},
    {TT_GPU_HOST_REGISTER, NULL, HOST_LEVEL, NULL},
    {TT_GPU_HOST_UNREGISTER, NULL, HOST_LEVEL, NULL},
    {TT_GPU_SET_DEFAULT_DEVICE, NULL, HOST_LEVEL, NULL},
    {TT_ASYNC_AWAIT, tt_run_move, HOST_LEVEL, NULL},
    {0},
};

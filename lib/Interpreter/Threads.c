// The gpu dialect within a kernel: ids, shuffles and reductions. A subgroup is a warp, of consecutive threads with x
// fastest. The last one of a block may be partial.

#include "Decoder.h"
#include "Heap.h"

uint64_t tt_thread_index(const actor *a, int kind, int dim, int lane) {
  const machine *m = a->machine;
  int64_t block = a->block->id[dim], cluster = TT_MAX(m->cluster_shape[dim], 1);
  int64_t thread = thread_of(a, lane) / count_of(dim, m->block_size) % m->block_size[dim];
  switch (kind) {
  case TT_GPU_THREAD_ID: return thread;
  case TT_GPU_BLOCK_ID: return block;
  case TT_GPU_BLOCK_DIM: return m->block_size[dim];
  case TT_GPU_GRID_DIM: return m->grid[dim];
  case TT_GPU_GLOBAL_ID: return block * m->block_size[dim] + thread;
  case TT_GPU_CLUSTER_ID: return block / cluster;
  case TT_GPU_CLUSTER_DIM: return m->grid[dim] / cluster;
  case TT_GPU_CLUSTER_BLOCK_ID: return block % cluster;
  case TT_GPU_CLUSTER_DIM_BLOCKS: return cluster;
  case TT_GPU_LANE_ID: return thread_of(a, lane) - a->first_thread;
  case TT_GPU_SUBGROUP_ID: return a->warp;
  case TT_GPU_NUM_SUBGROUPS: return m->warps;
  default: return a->block->warps[0]->lanes;
  }
}

static bool run_id(actor *a, tt_op *op) {
  if (a->is_host)
    return tt_fault(a, 0, "%s can run only in a kernel", op->info->name);
  int dim = op->info->props->enumeration ? (int)op->props[0]->bits : 0;
  for (int lane = 0; lane < a->lanes; lane++)
    *result_place(a, lane) = tt_thread_index(a, op->kind, dim, lane);
  return true;
}

static bool dynamic_memory(actor *a, tt_op *op, int lane) {
  const int64_t *size = &a->machine->dynamic_shared_size;
  return tt_block_array(a, lane, size, tt_result(op)->type, size, result_place(a, lane));
}
PER_LANE(run_dynamic_memory, dynamic_memory)

static bool shuffle(actor *a, tt_op *op, int lane) {
  int64_t offset = index_operand(a, lane, tt_gpu_shuffle_offset(op)),
          width = index_operand(a, lane, tt_gpu_shuffle_width(op));
  const int64_t sources[] = {[TT_GPU_SHUFFLE_XOR] = lane ^ offset,
                             [TT_GPU_SHUFFLE_DOWN] = lane + offset,
                             [TT_GPU_SHUFFLE_UP] = lane - offset,
                             [TT_GPU_SHUFFLE_IDX] = offset};
  int64_t source = sources[tt_gpu_shuffle_mode(op)];
  bool is_valid = source >= 0 && source < TT_MIN(width, a->lanes);
  result_at(a, 1)[lane] = is_valid;
  if (is_valid && !is_active(a, source))
    return tt_fault(a, lane, "only lanes 0x%08" PRIx64 " of the warp reach this gpu.shuffle, which reads lane %" PRId64,
                    a->active, source);
  for (int row = 0; row < a->ins->out->size; row += a->lanes)
    result_at(a, 0)[row + lane] = operand_at(a, 0)[row + (is_valid ? source : lane)];
  return true;
}
PER_LANE(run_shuffle, shuffle)

// Reductions combine the values in the order of their threads.

static tt_scalar_fn combining_fn(const tt_op *op) {
  tt_scalar_type type = tt_element_type(tt_result(op)->type)->scalar;
  return (tt_scalar_fn){tt_combining_eval(tt_attr_int(tt_op_attr(op, "op")), type), type, type, 0};
}

static bool subgroup_reduce(actor *a, tt_op *op, int lane) {
  int64_t size = tt_attr_int_or(tt_op_attr(op, "cluster_size"), a->lanes),
          stride = tt_gpu_subgroup_reduce_cluster_stride(op);
  if (size * stride > a->lanes)
    return tt_fault(a, lane, "a cluster of %" PRId64 " lanes in steps of %" PRId64 " does not fit a subgroup of %d",
                    size, stride, a->lanes);
  if (tt_gpu_subgroup_reduce_uniform(op) && !tt_require_convergence(a))
    return false;
  tt_scalar_fn fn = combining_fn(op);
  for (int row = 0; row < a->ins->out->size; row += a->lanes) {
    uint64_t *total = result_at(a, 0) + row + lane;
    for (int64_t i = 0, other = lane & ~((size - 1) * stride), seen = 0; i < size; i++, other += stride)
      if (is_active(a, other))
        *total = seen++ ? tt_scalar_eval(&fn, *total, operand_at(a, 0)[row + other], 0) : operand_at(a, 0)[row + other];
  }
  return true;
}
PER_LANE(run_subgroup_reduce, subgroup_reduce)

/// Combines one thread's value, whose words lie a row apart, into the body's first argument or else into `totals`.
static bool accumulate(actor *a, actor *body, const uint64_t *value, uint64_t *totals, bool is_first) {
  int words = a->ins->out->size / a->lanes;
  tt_scalar_fn fn = body->code ? (tt_scalar_fn){0} : combining_fn(a->ins->op);
  for (int i = 0; body->code && !is_first && i < words; i++) {
    argument(body, 0)[i * WARP] = totals[i * a->lanes];
    argument(body, 1)[i * WARP] = value[i * a->lanes];
  }
  if (body->code && !is_first && !tt_run_combiner(body, 1))
    return false;
  for (int i = 0; i < words; i++)
    totals[i * a->lanes] = is_first     ? value[i * a->lanes]
                           : body->code ? returned(body, 0)[i * WARP]
                                        : tt_scalar_eval(&fn, totals[i * a->lanes], value[i * a->lanes], 0);
  return true;
}

/// Runs between two meetings of the block, while the operand lies in every warp's frame.
static bool run_all_reduce(actor *a, tt_op *op) {
  actor body = a->ins->data ? tt_start_combiner(a, a->ins->data, first_lane(a)) : (actor){.code = NULL};
  uint64_t *totals = result_at(a, 0);
  bool ok = true;
  for (int warp = 0, seen = 0; ok && warp < a->machine->warps; warp++) {
    const actor *other = a->block->warps[warp];
    if (other->state != EXITED && other->ins->op != op)
      ok = tt_fault(a, ALL_LANES, "only lanes of some warps reach this gpu.all_reduce, which needs all");
    FOR_ACTIVE_LANES (lane, other)
      ok = ok && (other->state == EXITED || accumulate(a, &body, words_at(other, *a->ins->in) + lane, totals, !seen++));
  }
  for (int word = 0; word < a->ins->out->size; word++)
    totals[word] = totals[word - word % a->lanes];
  return body.code ? tt_finish_combiner(a, &body) : ok;
}

static bool prepare_all_reduce(decoder *d, instruction *ins) {
  if (tt_gpu_all_reduce_body(ins->op) && !tt_prepare_combiner(d, ins))
    return false;
  emit(d, tt_run_rendezvous, ins->op);
  arrput(d->instructions, *ins);
  *ins = (instruction){.run = tt_run_rendezvous, .op = ins->op};
  return true;
}

const meaning tt_thread_meanings[] = {
    {TT_GPU_THREAD_ID, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_BLOCK_ID, run_id, ANY_LEVEL, NULL},
    {TT_GPU_BLOCK_DIM, run_id, ANY_LEVEL, NULL},
    {TT_GPU_GRID_DIM, run_id, ANY_LEVEL, NULL},
    {TT_GPU_GLOBAL_ID, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_CLUSTER_ID, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_CLUSTER_DIM, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_CLUSTER_BLOCK_ID, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_CLUSTER_DIM_BLOCKS, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_LANE_ID, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_SUBGROUP_ID, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_NUM_SUBGROUPS, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_SUBGROUP_SIZE, run_id, ARRAY_LEVEL, NULL},
    {TT_GPU_DYNAMIC_SHARED_MEMORY, run_dynamic_memory, THREAD_LEVEL, NULL},
    {TT_GPU_SHUFFLE, run_shuffle, THREAD_LEVEL, NULL},
    {TT_GPU_SUBGROUP_REDUCE, run_subgroup_reduce, THREAD_LEVEL, NULL},
    {TT_GPU_ALL_REDUCE, run_all_reduce, THREAD_LEVEL, prepare_all_reduce},
    {0},
};

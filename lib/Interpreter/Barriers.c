// Barriers of warps, blocks and clusters, mbarriers, and warp roles. An arrival adds the actor's clock to the
// barrier's; when a phase ends, those who wait learn all that the arrivals knew.

#include "Debugger.h"

#include <inttypes.h>

static void join(const cluster *c, vector_clock *into, const vector_clock *from) {
  for (int i = 0; i < c->agents; i++)
    into->of[i] = TT_MAX(into->of[i], from->of[i]);
}

static void arrive(actor *a, barrier *b, int count) {
  join(a->cluster, &b->gathered, a->knows);
  b->gathered.of[a->agent] = a->cluster->now++;
  b->arrived += count;
}

static void end_phase(cluster *c, barrier *b) {
  join(c, &b->released, &b->gathered);
  b->arrived = 0;
  b->phase++;
}

// Barriers

/// Runs again each time the blocked actor is resumed, since `expected` falls as warps exit.
static bool meet(actor *a, barrier **place, int expected, bool waits) {
  barrier *b = *place = *place ? *place : TT_NEW(&a->cluster->arena, barrier);
  if (!a->awaited) {
    if (!tt_require_convergence(a))
      return false;
    arrive(a, b, 1);
    a->awaited = b->phase + 1;
  }
  if (b->arrived >= expected)
    end_phase(a->cluster, b);
  if (waits && b->phase < a->awaited)
    return stop(a, BLOCKED);
  if (waits)
    join(a->cluster, a->knows, &b->released);
  a->awaited = 0;
  return true;
}

/// A program or a role is one actor, so at those levels there is none to wait for.
static bool run_barrier(actor *a, tt_op *op) {
  (void)op;
  tt_note_barrier(a);
  return a->warp < 0 || meet(a, &a->block->named[0], a->block->running, true);
}

bool tt_run_rendezvous(actor *a, tt_op *op) {
  (void)op;
  return meet(a, &a->block->named[1], a->block->running, true);
}

static bool run_cluster_barrier(actor *a, tt_op *op) {
  cluster *c = a->cluster;
  bool only_arrives = tt_ptx_cluster_barrier_arrive(op), only_waits = tt_ptx_cluster_barrier_wait(op);
  if (!a->awaited && only_waits != (a->deferred != 0))
    return tt_fault(a, ALL_LANES, "at the cluster's barrier, a warp must arrive and wait in turn");
  if (!a->awaited)
    a->awaited = a->deferred;
  a->deferred = !only_arrives ? 0 : c->barrier ? c->barrier->phase + 1 : 1;
  return meet(a, &c->barrier, c->running, !only_arrives);
}

static bool run_named_barrier(actor *a, tt_op *op) {
  int64_t id = signed_operand(a, tt_simt_named_barrier_id(op), first_lane(a));
  int64_t threads = tt_simt_named_barrier_threads(op);
  if (id < 1 || id >= NAMED_BARRIERS)
    return tt_fault(a, ALL_LANES, "there is no named barrier %" PRId64, id);
  barrier **place = &a->block->named[id];
  if (*place && (*place)->arrived && !a->awaited && (*place)->expected != threads)
    return tt_fault(a, ALL_LANES, "barrier %" PRId64 " is in use by %d threads, not %" PRId64, id, (*place)->expected,
                    threads);
  bool is_arrival = !a->awaited, goes_on = meet(a, place, (int)threads / a->lanes, !tt_simt_named_barrier_arrive(op));
  if (is_arrival)
    (*place)->expected = (int)threads;
  return goes_on;
}

static bool run_warp_barrier(actor *a, tt_op *op) {
  (void)op;
  a->knows->of[a->agent] = a->cluster->now++;
  return tt_require_convergence(a);
}

static bool run_proxy_fence(actor *a, tt_op *op) {
  (void)op;
  a->fenced = ++a->cluster->now;
  return true;
}

bool tt_run_warp_roles(actor *a, tt_op *op) {
  if (a->role >= 0 || op->num_regions > MAX_WARPS)
    return tt_fault(a, ALL_LANES, "a block has one set of at most %d warp roles", MAX_WARPS);
  if (!meet(a, &a->cluster->barrier, a->machine->cluster_size, true))
    return false;
  for (int i = 0; i < op->num_regions; i++) {
    actor *role = tt_fork_actor(a);
    role->role = i;
    role->pc = a->code->labels[a->ins->label + i];
  }
  return stop(a, EXITED);
}

// XeGPU's named barriers. The value of one has its id in the low byte, and above that the number of its subgroups.

static bool run_init_nbarrier(actor *a, tt_op *op) {
  (void)op;
  uint64_t id = *operand_at(a, 0), count = *operand_at(a, 1);
  *result_at(a, 0) = id | count << 8;
  if (a->lanes > 1)
    return tt_fault(a, ALL_LANES, "named barriers need a kernel of which each thread is a subgroup");
  return (id < TT_XEGPU_BARRIERS && count && count <= (uint64_t)a->machine->warps) ||
         tt_fault(a, 0, "a block of %d has no named barrier %" PRIu64 " for %" PRIu64 " subgroups", a->machine->warps,
                  id, count);
}

static bool run_nbarrier(actor *a, tt_op *op) {
  int id = (int)(*operand_at(a, 0) % TT_XEGPU_BARRIERS), count = (int)(*operand_at(a, 0) >> 8);
  if (!a->block->nbarriers)
    a->block->nbarriers = TT_NEW_ARRAY(&a->cluster->arena, barrier, TT_XEGPU_BARRIERS);
  if (!a->arrivals)
    a->arrivals = TT_NEW_ARRAY(&a->cluster->arena, uint32_t, TT_XEGPU_BARRIERS);
  barrier *b = &a->block->nbarriers[id];
  if (op->kind == TT_XEGPU_NBARRIER_ARRIVE) {
    if (b->phase < a->arrivals[id])
      return tt_fault(a, 0, "this subgroup arrives twice in one phase of named barrier %d", id);
    a->arrivals[id] = b->phase + 1;
    arrive(a, b, 1);
    if (b->arrived >= count)
      end_phase(a->cluster, b);
    return true;
  }
  if (!a->arrivals[id])
    return tt_fault(a, 0, "this subgroup waits at named barrier %d without having arrived", id);
  if (b->phase < a->arrivals[id])
    return stop(a, BLOCKED);
  join(a->cluster, a->knows, &b->released);
  a->arrivals[id] = 0;
  return true;
}

// mbarriers

thread_block *tt_cluster_block(actor *a, uint64_t rank, int lane) {
  if (rank >= (uint64_t)a->machine->cluster_size)
    tt_fault(a, lane, "a cluster of %d has no block %" PRIu64, a->machine->cluster_size, rank);
  else if (a->warp >= 0 && !a->cluster->blocks[rank].running)
    tt_fault(a, lane, "block %" PRIu64 " of the cluster has exited, and its shared memory is gone", rank);
  else
    return &a->cluster->blocks[rank];
  return NULL;
}

static barrier *mbarrier_at(const thread_block *block, uint64_t address) {
  for (int i = 0; i < arrlen(block->mbarriers); i++)
    if (block->mbarriers[i]->address == address)
      return block->mbarriers[i];
  return NULL;
}

/// Each use counts as a read of the word that its initialisation wrote.
barrier *tt_find_mbarrier(actor *a, thread_block *block, uint64_t address, int lane) {
  barrier *b = mbarrier_at(block, address);
  if (!b) {
    tt_fault(a, lane, "uninitialised: %s uses an mbarrier that has not been initialised", a->ins->op->info->name);
    return NULL;
  }
  const uint8_t *word = tt_read_shared(a, (shared_access){block, address, 8, lane, 0, NULL});
  if (word && load_element(word, 8) != ~address)
    tt_fault(a, lane, "%s uses an mbarrier that has been overwritten", a->ins->op->info->name);
  return a->state == FAILED ? NULL : b;
}

static bool initialise(actor *a, uint64_t address, int64_t count, int lane) {
  uint8_t mark[8];
  store_element(mark, 8, ~address);
  if (!tt_write_shared(a, (shared_access){NULL, address, 8, lane, 0, NULL}, mark))
    return false;
  barrier *b = mbarrier_at(a->block, address);
  if (!b && a->cluster->agents == MAX_AGENTS)
    return tt_fault(a, lane, "the interpreter has no room for more mbarriers in this cluster");
  if (!b) {
    b = TT_NEW(&a->cluster->arena, barrier);
    b->agent = a->cluster->agents++;
    arrput(a->block->mbarriers, b);
  }
  *b = (barrier){.address = address, .agent = b->agent, .expected = (int)count};
  return true;
}

void tt_complete_bytes(actor *a, barrier *b, int64_t bytes) {
  b->bytes -= bytes;
  if (b->arrived < b->expected || b->bytes)
    return;
  b->gathered.of[b->agent] = a->cluster->now++;
  end_phase(a->cluster, b);
}

static bool arrive_at(actor *a, thread_block *block, uint64_t address, int count, int64_t bytes, int lane) {
  barrier *b = block ? tt_find_mbarrier(a, block, address, lane) : NULL;
  if (!b)
    return false;
  if (b->arrived + count > b->expected)
    return tt_fault(a, lane, "this mbarrier gets more than the %d arrivals of its phase", b->expected);
  arrive(a, b, count);
  tt_complete_bytes(a, b, -bytes);
  return true;
}

static bool run_wait(actor *a, tt_op *op) {
  (void)op;
  const uint64_t *addresses = operand_at(a, 0), *parities = operand_at(a, 1);
  int previous = -1;
  FOR_ACTIVE_LANES (lane, a) {
    if (previous >= 0 && addresses[lane] == addresses[previous] && parities[lane] == parities[previous])
      continue;
    barrier *b = tt_find_mbarrier(a, a->block, addresses[lane], previous = (int)lane);
    if (!b)
      return false;
    if ((b->phase & 1) == (parities[lane] & 1))
      return stop(a, BLOCKED);
    join(a->cluster, a->knows, &b->released);
  }
  return true;
}

static bool run_init_barrier(actor *a, tt_op *op) {
  return initialise(a, *operand_at(a, 0), tt_ttng_init_barrier_count(op), 0);
}

static bool run_barrier_expect(actor *a, tt_op *op) {
  return arrive_at(a, a->block, *operand_at(a, 0), 1, tt_ttng_barrier_expect_size(op), 0);
}

static bool complete_at(actor *a, const tt_value *bytes, int lane) {
  barrier *b = tt_find_mbarrier(a, a->block, operand_at(a, 0)[lane], lane);
  if (b)
    tt_complete_bytes(a, b, (uint32_t)operand(a, bytes)[lane]);
  return b != NULL;
}

static bool run_barrier_complete(actor *a, tt_op *op) { return complete_at(a, tt_ttng_barrier_complete_bytes(op), 0); }

static bool run_arrive_barrier(actor *a, tt_op *op) {
  const uint64_t *pred = operand(a, tt_ttng_arrive_barrier_pred(op));
  int count = tt_num_warps(op) * (tt_ttng_arrive_barrier_threads(op) ? tt_warp_size(op) : 1);
  for (int rank = 0; (!pred || *pred) && rank < a->machine->cluster_size; rank++) {
    thread_block *block = &a->cluster->blocks[rank];
    if ((block == a->block || tt_ttng_arrive_barrier_cluster(op)) &&
        !arrive_at(a, block, *operand_at(a, 0), count, 0, 0))
      return false;
  }
  return true;
}

static bool run_mbarrier_init(actor *a, tt_op *op) {
  FOR_ACTIVE_LANES (lane, a)
    if (operand(a, tt_ptx_mbarrier_init_pred(op))[lane] &&
        !initialise(a, operand_at(a, 0)[lane], tt_ptx_mbarrier_init_count(op), lane))
      return false;
  return true;
}

static bool run_mbarrier_arrive(actor *a, tt_op *op) {
  const uint64_t *pred = operand(a, tt_ptx_mbarrier_arrive_pred(op));
  const uint64_t *rank = operand(a, tt_ptx_mbarrier_arrive_block(op));
  FOR_ACTIVE_LANES (lane, a)
    if (pred[lane] && !arrive_at(a, rank ? tt_cluster_block(a, rank[lane], lane) : a->block, operand_at(a, 0)[lane], 1,
                                 tt_ptx_mbarrier_arrive_bytes(op), lane))
      return false;
  return true;
}

static bool run_mbarrier_complete(actor *a, tt_op *op) {
  FOR_ACTIVE_LANES (lane, a)
    if (operand(a, tt_ptx_mbarrier_complete_pred(op))[lane] &&
        !complete_at(a, tt_ptx_mbarrier_complete_bytes(op), lane))
      return false;
  return true;
}

// Groups of asynchronous ops

static queue_kind queue_of(const tt_op *op) {
  switch (op->kind) {
  case TT_PTX_WGMMA_COMMIT:
  case TT_PTX_WGMMA_WAIT:
  case TT_TTNG_WARP_GROUP_DOT_WAIT: return DOT_QUEUE;
  case TT_PTX_TMA_COMMIT:
  case TT_PTX_TMA_WAIT: return STORE_QUEUE;
  default: return COPY_QUEUE;
  }
}

static bool run_commit(actor *a, tt_op *op) {
  tt_commit_group(a, queue_of(op));
  return true;
}

static bool run_wait_group(actor *a, tt_op *op) {
  tt_attr *pending = tt_op_attr(op, op->kind == TT_TTG_ASYNC_WAIT ? "num" : "pendings");
  tt_run_move(a, op);
  tt_land_accumulators(a, tt_attr_int(pending));
  return tt_wait_for_groups(a, queue_of(op), tt_attr_int(pending));
}

/// The copies count as done at once: a thread of this role that read them too early would go unreported.
static bool run_arrive_after_copies(actor *a, tt_op *op) {
  tt_commit_group(a, COPY_QUEUE);
  int threads = a->warp < 0 ? tt_num_warps(op) * WARP : WARP;
  return (a->warp < 0 || tt_require_convergence(a)) && tt_wait_for_groups(a, COPY_QUEUE, 0) &&
         arrive_at(a, a->block, *operand_at(a, 0), threads, 0, 0);
}

const meaning tt_barrier_meanings[] = {
    {TT_GPU_BARRIER, run_barrier, ANY_LEVEL, NULL},
    {TT_SIMT_WARP_BARRIER, run_warp_barrier, THREAD_LEVEL, NULL},
    {TT_SIMT_NAMED_BARRIER, run_named_barrier, THREAD_LEVEL, NULL},
    {TT_XEGPU_INIT_NBARRIER, run_init_nbarrier, THREAD_LEVEL, NULL},
    {TT_XEGPU_NBARRIER_ARRIVE, run_nbarrier, THREAD_LEVEL, NULL},
    {TT_XEGPU_NBARRIER_WAIT, run_nbarrier, THREAD_LEVEL, NULL},
    {TT_PTX_CLUSTER_BARRIER, run_cluster_barrier, THREAD_LEVEL, NULL},
    {TT_PTX_FENCE_PROXY_ASYNC, run_proxy_fence, THREAD_LEVEL, NULL},
    {TT_TTNG_INIT_BARRIER, run_init_barrier, TILE_LEVEL, NULL},
    {TT_TTNG_BARRIER_COMPLETE, run_barrier_complete, TILE_LEVEL, NULL},
    {TT_TTNG_BARRIER_EXPECT, run_barrier_expect, TILE_LEVEL, NULL},
    {TT_TTNG_ARRIVE_BARRIER, run_arrive_barrier, TILE_LEVEL, NULL},
    {TT_TTNG_ARRIVE_AFTER_COPIES, run_arrive_after_copies, TILE_LEVEL, NULL},
    {TT_PTX_CP_ASYNC_ARRIVE, run_arrive_after_copies, THREAD_LEVEL, NULL},
    {TT_TTNG_WAIT_BARRIER, run_wait, TILE_LEVEL, NULL},
    {TT_PTX_MBARRIER_INIT, run_mbarrier_init, THREAD_LEVEL, NULL},
    {TT_PTX_MBARRIER_COMPLETE, run_mbarrier_complete, THREAD_LEVEL, NULL},
    {TT_PTX_MBARRIER_ARRIVE, run_mbarrier_arrive, THREAD_LEVEL, NULL},
    {TT_PTX_MBARRIER_WAIT, run_wait, THREAD_LEVEL, NULL},
    {TT_TTG_ASYNC_COMMIT_GROUP, run_commit, TILE_LEVEL, NULL},
    {TT_TTG_ASYNC_WAIT, run_wait_group, TILE_LEVEL, NULL},
    {TT_TTNG_WARP_GROUP_DOT_WAIT, run_wait_group, TILE_LEVEL, NULL},
    {TT_PTX_CP_ASYNC_COMMIT, run_commit, THREAD_LEVEL, NULL},
    {TT_PTX_CP_ASYNC_WAIT, run_wait_group, THREAD_LEVEL, NULL},
    {TT_PTX_WGMMA_COMMIT, run_commit, THREAD_LEVEL, NULL},
    {TT_PTX_WGMMA_WAIT, run_wait_group, THREAD_LEVEL, NULL},
    {TT_PTX_TMA_COMMIT, run_commit, THREAD_LEVEL, NULL},
    {TT_PTX_TMA_WAIT, run_wait_group, THREAD_LEVEL, NULL},
    // These affect only timing, or threads that their level does not tell apart.
    {TT_PTX_WGMMA_FENCE, tt_run_move, THREAD_LEVEL, NULL},
    {TT_PTX_SETMAXNREG, NULL, THREAD_LEVEL, NULL},
    {TT_TTNG_FENCE_ASYNC_SHARED, NULL, TILE_LEVEL, NULL},
    {TT_TTNG_ASYNC_TMA_STORE_WAIT, NULL, TILE_LEVEL, NULL},
    {TT_TTNG_TAKE_TURN, NULL, TILE_LEVEL, NULL},
    {TT_TTNG_PASS_TURN, NULL, TILE_LEVEL, NULL},
    {0},
};

// Takes turns among threads. Each runs as far as it can, and so does each warp, so that a missing barrier shows in the
// results. A cluster starts when the one before it ends, or polls memory in vain.

#include "Machine.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>

enum { POLLS = 8, MOST_RESIDENT = 2048, LOCAL_ALIGNMENT = 128, GARBAGE = 0xfb };

void sim_fault(const thread *t, const char *format, ...) {
  const program *p = t->block->launch->program;
  const char *source = p->code[t->pc].source;
  const uint64_t *id = &t->registers[CTAID];
  fprintf(stderr, "simulator: %s, block (%d, %d, %d), thread %d, at \"%.*s\": ", p->entry.name, (int)id[0], (int)id[1],
          (int)id[2], (int)(t - t->block->threads), (int)TT_MIN(strcspn(source, ";"), 120), source);
  va_list arguments;
  va_start(arguments, format);
  vfprintf(stderr, format, arguments);
  va_end(arguments);
  fputc('\n', stderr);
  longjmp(t->block->launch->stop, SIM_FAULTED);
}

static int whole_warps(const launch *l) { return (int)tt_align_up(l->block_threads, WARP); }

static cluster *new_cluster(launch *l) {
  cluster *c = calloc(1, sizeof *c);
  const program *p = l->program;
  c->blocks = TT_NEW_ARRAY(&c->arena, block, l->cluster_blocks);
  for (block *b = c->blocks; b < c->blocks + l->cluster_blocks; b++) {
    *b = (block){l, c, TT_NEW_ARRAY(&c->arena, thread, whole_warps(l)),
                 .shared = tt_arena_alloc(&c->arena, l->shape->shared_bytes + 1)};
    for (thread *t = b->threads; t < b->threads + whole_warps(l); t++) {
      t->registers = tt_arena_copy(&c->arena, p->initial, sizeof *p->initial * arrlenu(p->initial));
      t->local = tt_arena_alloc(&c->arena, (size_t)p->local_bytes + LOCAL_ALIGNMENT);
      t->local += -(uintptr_t)t->local % LOCAL_ALIGNMENT;
      for (int i = 0; i < p->entry.num_parameters; i++)
        memcpy(t->local + p->entry.parameters[i].offset, l->shape->arguments[i], (size_t)p->entry.parameters[i].size);
    }
  }
  return c;
}

static void set_place(uint64_t *place, uint64_t *counts, uint64_t index, const unsigned sizes[3]) {
  for (int d = 0; d < 3; index /= sizes[d++]) {
    place[d] = index % sizes[d];
    counts[d] = sizes[d];
  }
}

/// Registers keep what the last block left in them.
static void start_cluster(launch *l, cluster *c, uint64_t index) {
  const sim_launch *s = l->shape;
  unsigned clusters[] = {s->blocks[0] / s->cluster[0], s->blocks[1] / s->cluster[1], s->blocks[2] / s->cluster[2]};
  c->live = (unsigned)(l->cluster_blocks * l->block_threads);
  c->barrier = (barrier){0};
  for (int rank = 0; rank < l->cluster_blocks; rank++) {
    block *b = &c->blocks[rank];
    *b = (block){l, c, b->threads, memset(b->shared, GARBAGE, s->shared_bytes), .live = (unsigned)l->block_threads};
    for (int i = 0; i < whole_warps(l); i++) {
      thread *t = &b->threads[i];
      *t = (thread){b, t->registers, t->local, l->program->entry.start, .exited = i >= l->block_threads};
      uint64_t *r = t->registers;
      set_place(r + TID, r + NTID, (uint64_t)i, s->threads);
      set_place(r + CLUSTER_CTAID, r + CLUSTER_NCTAID, (uint64_t)rank, s->cluster);
      set_place(r + CLUSTERID, r + NCLUSTERID, index, clusters);
      for (int d = 0; d < 3; d++) {
        r[CTAID + d] = r[CLUSTERID + d] * s->cluster[d] + r[CLUSTER_CTAID + d];
        r[NCTAID + d] = s->blocks[d];
      }
      r[LANEID] = (uint64_t)i % WARP;
      r[CLUSTER_CTARANK] = (uint64_t)rank;
    }
  }
}

static uint32_t lanes_at(const thread *lanes, int pc) {
  uint32_t mask = 0;
  for (int lane = 0; lane < WARP; lane++)
    mask |= (uint32_t)(lanes[lane].has_arrived && lanes[lane].pc == pc) << lane;
  return mask;
}

static void run_together(thread *lanes, uint32_t mask, const instruction *in) {
  in->meaning->run_warp(lanes, mask, in);
  for (int lane = 0; lane < WARP; lane++)
    if (mask >> lane & 1) {
      lanes[lane].has_arrived = false;
      lanes[lane].pc++;
    }
}

/// The last lane to come runs the instruction, and moves the others on.
static bool meet(thread *t, const instruction *in) {
  thread *lanes = t - t->registers[LANEID];
  uint32_t mask = in->meaning->lanes == NAMED_LANES ? word_of(t, in, in->count - 1) : UINT32_MAX;
  if (!(mask >> (t - lanes) & 1))
    sim_fault(t, "the lane is not in its own mask");
  t->has_arrived = true;
  for (int lane = WARP - 1; lane >= 0; lane--) {
    mask &= ~((uint32_t)lanes[lane].exited << lane);
    if (mask >> lane & 1 && !(lanes[lane].has_arrived && lanes[lane].pc == t->pc))
      return false;
  }
  run_together(lanes, mask, in);
  t->pc--;
  return true;
}

/// Of a warp that can go no further, those that lag behind go first, so that the lanes converge as on a GPU.
static bool release_present_lanes(thread *lanes) {
  const instruction *code = lanes->block->launch->program->code;
  int pc = INT_MAX;
  for (const thread *t = lanes; t < lanes + WARP; t++)
    if (t->has_arrived && code[t->pc].meaning->lanes == PRESENT_LANES)
      pc = TT_MIN(pc, t->pc);
  if (pc != INT_MAX)
    run_together(lanes, lanes_at(lanes, pc), &code[pc]);
  return pc != INT_MAX;
}

typedef struct progress {
  bool moved, polls;
} progress;

static void run_thread(thread *t, progress *p) {
  const instruction *code = t->block->launch->program->code;
  for (; !t->exited; t->pc++, p->moved = true) {
    const instruction *in = &code[t->pc];
    if (t->repeats >= POLLS) {
      t->repeats = 0;
      p->polls = true;
      return;
    }
    if (!ptx_passes(in->guard, t->registers))
      continue;
    if (!in->meaning)
      tt_ptx_compute(&in->arithmetic, t->registers);
    else if (!(in->meaning->run ? in->meaning->run : meet)(t, in))
      return;
  }
}

static progress run_round(const launch *l, cluster *c) {
  progress all = {0};
  for (block *b = c->blocks; b < c->blocks + l->cluster_blocks; b++)
    for (int first = 0; first < l->block_threads; first += WARP)
      for (progress warp = {.moved = true}; warp.moved && !warp.polls;) {
        warp.moved = false;
        for (int lane = 0; lane < WARP; lane++)
          run_thread(&b->threads[first + lane], &warp);
        warp.moved = warp.moved || release_present_lanes(&b->threads[first]);
        all = (progress){all.moved || warp.moved, all.polls || warp.polls};
      }
  for (block *b = c->blocks; !all.moved && !all.polls && b < c->blocks + l->cluster_blocks; b++)
    for (thread *t = b->threads; t < b->threads + l->block_threads; t++)
      if (!t->exited)
        sim_fault(t, "all threads wait");
  return all;
}

static void run_clusters(launch *l, cluster **resident) {
  const unsigned *blocks = l->shape->blocks;
  uint64_t count = (uint64_t)blocks[0] * blocks[1] * blocks[2] / (uint64_t)l->cluster_blocks, started = 0;
  for (bool busy = true; busy;) {
    bool polls = false;
    int idle = 0;
    busy = false;
    for (int i = 0; i < MOST_RESIDENT && resident[i]; i++) {
      polls |= resident[i]->live && run_round(l, resident[i]).polls;
      busy |= resident[i]->live != 0;
      idle += idle == i && resident[i]->live;
    }
    if (started < count && idle < MOST_RESIDENT && (polls || !busy)) {
      resident[idle] = resident[idle] ? resident[idle] : new_cluster(l);
      start_cluster(l, resident[idle], started++);
      busy = true;
    }
  }
}

static sim_outcome run_until_stopped(launch *l, cluster **resident) {
  switch (setjmp(l->stop)) {
  case 0: run_clusters(l, resident); return SIM_DONE;
  case SIM_ASSERTED: return SIM_ASSERTED;
  default: return SIM_FAULTED;
  }
}

sim_outcome sim_run(sim_module *module, const char *kernel, const sim_launch *shape) {
  launch l = {.shape = shape,
              .program = sim_read(module, kernel),
              .block_threads = (int)(shape->threads[0] * shape->threads[1] * shape->threads[2]),
              .cluster_blocks = (int)(shape->cluster[0] * shape->cluster[1] * shape->cluster[2])};
  if (!l.program)
    return SIM_FAULTED;
  const function *entry = &l.program->entry;
  if ((entry->exact_threads && l.block_threads != entry->exact_threads) ||
      (entry->most_threads && l.block_threads > entry->most_threads) || shape->blocks[0] % shape->cluster[0]) {
    fprintf(stderr, "simulator: %s cannot run in blocks or clusters of this shape\n", kernel);
    return SIM_FAULTED;
  }
  cluster *resident[MOST_RESIDENT] = {0};
  sim_outcome outcome = run_until_stopped(&l, resident);
  for (int i = 0; i < MOST_RESIDENT && resident[i]; i++) {
    tt_arena_free(&resident[i]->arena);
    free(resident[i]);
  }
  return outcome;
}

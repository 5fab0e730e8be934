// Carries the set of accesses since the last barrier through the control flow, until no block's set grows.

#include "tt/Analysis/Barriers.h"

#include "tt/Analysis/ControlFlow.h"
#include "tt/Analysis/TileAccess.h"
#include "tt/IR/Dialect/All.h"

enum { MOST_ALIKE = 8 };

typedef enum access_kind {
  READ,
  WRITE,
  ATOMIC,
  ACQUIRE, // these two stand for all of global memory
  RELEASE,
  COPY, // an asynchronous write, where it starts or once it has been waited for
  COPY_IN_FLIGHT,
  DOT_IN_FLIGHT,
} access_kind;

typedef struct access {
  access_kind kind;
  const tt_shared_buffer *buffer; // NULL for global memory
  bool of_several;                // it also stands for other buffers in the same bytes
  const tt_value *root;
  tt_value *pointers; // set if all global accesses that this stands for go through this value
  tt_op *op, *loop;   // and the innermost loop around it
  bool by_first;      // the first thread makes it alone, as it does whatever changes a scalar
} access;

typedef struct block_state {
  access *entry;
} block_state;

struct tt_barrier_info {
  const tt_allocation *allocation;
  tt_op *structured; // the function, unless branches may form loops in it
  tt_arena *arena;
  tt_map reasons, state_of;
  tt_map scattered; // the tensors that depend on a tensor from memory
  block_state **states;
  bool grew, added_barrier;
};

static bool is_in_flight(const access *a) { return a->kind >= COPY_IN_FLIGHT; }

static bool are_alike(const access *a, const access *b) {
  const tt_shared_buffer *x = a->buffer, *y = b->buffer;
  return a->kind == b->kind && a->root == b->root && a->by_first == b->by_first &&
         (x && y ? x->offset == y->offset && x->bytes == y->bytes : x == y);
}

/// Like accesses within one loop are merged, and all but a few outside loops, which keeps the set small. Returns
/// whether it changed.
static bool add_access(access **set, access a) {
  for (int i = 0, alike = 0; i < arrlen(*set); i++) {
    access *old = &(*set)[i];
    if (!are_alike(old, &a) || (old->loop != a.loop && !is_in_flight(old)))
      continue;
    if (!old->of_several && (a.of_several || old->buffer != a.buffer))
      return old->of_several = true;
    if (!old->pointers || old->pointers == a.pointers)
      return false;
    if (!a.loop && a.pointers && ++alike < MOST_ALIKE)
      continue;
    old->pointers = NULL;
    return true;
  }
  arrput(*set, a);
  return true;
}

static bool add_all(access **set, const access *more) {
  bool changed = false;
  for (int i = 0; i < arrlen(more); i++)
    changed |= add_access(set, more[i]);
  return changed;
}

/// In a long row of loops, the accesses of all but the first few count as those of the loop around them.
static void leave_loop(access **set, tt_op *loop) {
  for (int i = (int)arrlen(*set) - 1; i >= 0; i--) {
    access a = (*set)[i];
    int alike = 0;
    for (int j = 0; a.loop == loop && j < arrlen(*set); j++)
      alike += are_alike(&a, &(*set)[j]);
    if (alike <= MOST_ALIKE)
      continue;
    arrdelswap(*set, i);
    a.loop = tt_enclosing_op(loop, TT_TRAIT_LOOP);
    a.pointers = NULL;
    add_access(set, a);
  }
}

static void pass_barrier(access **set) {
  for (int i = (int)arrlen(*set) - 1; i >= 0; i--)
    if (!is_in_flight(&(*set)[i]))
      arrdelswap(*set, i);
}

/// The accesses in flight may have ended here. They stay in flight too, unless `all` have.
static void pass_wait(access **set, tt_op *wait, access_kind in_flight, access_kind ended, bool all) {
  for (int i = (int)arrlen(*set) - 1; i >= 0; i--) {
    access a = (*set)[i];
    if (a.kind != in_flight)
      continue;
    if (all)
      arrdelswap(*set, i);
    add_access(set, (access){ended, a.buffer, a.of_several, .op = wait, .loop = tt_enclosing_op(wait, TT_TRAIT_LOOP)});
  }
}

static bool has_copies(const tt_value *pointers) {
  const tt_layout *layout = tt_layout_of(pointers->type);
  return !layout || tt_linear_unused_inputs(&layout->lane) || tt_linear_unused_inputs(&layout->warp);
}

static bool mark(tt_map *set, tt_value *value) {
  bool is_new = tt_is_tensor(value->type) && !tt_map_get(set, value);
  if (is_new)
    tt_map_put(set, value, value);
  return is_new;
}

static void find_scattered(tt_op *function, tt_map *set) {
  for (bool again = true; again;) {
    again = false;
    TT_FOR_NESTED_OPS (op, function) {
      bool spreads = tt_has_trait(op, TT_TRAIT_READS_GLOBAL | TT_TRAIT_READS_SHARED);
      for (int i = 0; i < op->num_operands; i++) {
        if (!tt_map_get(set, op->operands[i]))
          continue;
        tt_flow flow = tt_flow_of(op, i);
        spreads |= !flow.count;
        for (int t = 0; t < flow.count; t++)
          again |= mark(set, flow.targets[t]);
      }
      for (int i = 0; spreads && i < op->num_results; i++)
        mark(set, op->results[i]);
    }
  }
}

static bool conflict_in_global(const tt_barrier_info *info, const access *earlier, const access *later) {
  if (earlier->kind == RELEASE || later->kind == ACQUIRE)
    return false;
  if (earlier->kind == ACQUIRE || later->kind == RELEASE)
    return true;
  if (earlier->root != later->root || (earlier->by_first && later->by_first) ||
      (earlier->kind == later->kind && later->kind != WRITE))
    return false;
  // A thread may overwrite what only it has accessed. Indices from memory may name one address in several threads.
  if (earlier->op != later->op && tt_map_get(&info->scattered, later->pointers))
    return true;
  bool own = earlier->pointers == later->pointers && (earlier->kind != READ || !has_copies(later->pointers));
  return later->kind == READ || !own;
}

static bool conflict(const tt_barrier_info *info, const access *earlier, const access *later) {
  if (is_in_flight(earlier) || !earlier->buffer != !later->buffer)
    return false;
  if (!later->buffer)
    return conflict_in_global(info, earlier, later);
  if (earlier->kind == later->kind &&
      (later->kind == READ || (later->kind == COPY && earlier->buffer == later->buffer && !earlier->of_several)))
    return false;
  return tt_buffers_overlap(earlier->buffer, later->buffer);
}

/// A barrier against an access outside a loop goes before that loop, and before a turn that it takes. One among reads
/// of tiles goes before them all, or the first would stand whole in registers.
static tt_op *barrier_place(const access *earlier, tt_op *op) {
  while (op->kind == TT_TTG_LOCAL_LOAD && op->prev && op->prev->kind == TT_TTG_LOCAL_LOAD)
    op = op->prev;
  for (tt_op *loop; (loop = tt_enclosing_op(op, TT_TRAIT_LOOP)) && !tt_is_within(earlier->op, loop);)
    op = loop;
  return op->prev && op->prev->kind == TT_TTNG_TAKE_TURN ? op->prev : op;
}

/// As the two halves of a row are, which a kernel rotates in place.
static bool are_apart(const tt_barrier_info *info, const access *earlier, const access *later) {
  if (!info->structured || !earlier->pointers || !later->pointers || earlier->kind > ATOMIC || later->kind > ATOMIC ||
      earlier->loop || tt_enclosing_op(later->op, TT_TRAIT_LOOP))
    return false;
  tt_arena arena = {0};
  bool apart = tt_pointers_are_apart(tt_analyze_tiles(info->structured, &arena), earlier->pointers, later->pointers);
  tt_arena_free(&arena);
  return apart;
}

static void check_access(tt_barrier_info *info, const access *set, const access *later) {
  for (int i = 0; i < arrlen(set); i++) {
    if (!conflict(info, &set[i], later))
      continue;
    tt_op *place = barrier_place(&set[i], later->op);
    if (!tt_barrier_reason(info, place) && !are_apart(info, &set[i], later)) {
      tt_map_put(&info->reasons, place, set[i].op);
      info->added_barrier = true;
    }
  }
}

static void list_ordering(access a, tt_memory_semantic semantic, access **list) {
  a.kind = RELEASE;
  if (semantic == TT_SEMANTIC_RELEASE || semantic == TT_SEMANTIC_ACQ_REL)
    arrput(*list, a);
  a.kind = ACQUIRE;
  if (semantic == TT_SEMANTIC_ACQUIRE || semantic == TT_SEMANTIC_ACQ_REL)
    arrput(*list, a);
}

static void list_global_accesses(const tt_barrier_info *info, access a, access **list) {
  tt_op *op = a.op;
  bool reads = tt_has_trait(op, TT_TRAIT_READS_GLOBAL), writes = tt_has_trait(op, TT_TRAIT_WRITES_GLOBAL);
  if (!reads && !writes)
    return;
  if (op->kind == TT_TRITON_ATOMIC_RMW || op->kind == TT_TRITON_ATOMIC_CAS)
    list_ordering(a, op->kind == TT_TRITON_ATOMIC_RMW ? tt_triton_atomic_rmw_sem(op) : tt_triton_atomic_cas_sem(op),
                  list);

  a.kind = reads && writes ? ATOMIC : writes ? WRITE : READ;
  a.pointers = op->operands[0];
  a.by_first = writes && a.pointers->type->kind == TT_TYPE_POINTER && !tt_is_block_pointer(a.pointers->type);
  tt_values roots = tt_roots_of(info->allocation->aliases, a.pointers);
  for (int i = 0; i < roots.count; i++) {
    a.root = roots.at[i];
    arrput(*list, a);
  }
}

static void list_shared_accesses(const tt_barrier_info *info, access a, access **list) {
  tt_op *op = a.op;
  a.kind = WRITE;
  a.buffer = tt_buffer_of(info->allocation, op);
  if (a.buffer && op->num_operands)
    arrput(*list, a);
  if (!tt_has_trait(op, TT_TRAIT_READS_SHARED | TT_TRAIT_WRITES_SHARED))
    return;

  if (op->kind == TT_TTG_ASYNC_COPY_GLOBAL_TO_LOCAL)
    a.kind = COPY;
  else if (!tt_has_trait(op, TT_TRAIT_WRITES_SHARED))
    a.kind = READ;
  for (int i = 0; i < op->num_operands; i++) {
    tt_values roots = tt_roots_of(info->allocation->aliases, op->operands[i]);
    for (int r = 0; r < roots.count && tt_is_memdesc(op->operands[i]->type); r++)
      if ((a.buffer = tt_buffer_of(info->allocation, roots.at[r]->op)))
        arrput(*list, a);
  }
}

static bool has_scratch(const tt_barrier_info *info, const tt_op *op) {
  return op->kind != TT_TTG_LOCAL_ALLOC && tt_buffer_of(info->allocation, op);
}

/// Records what later ops must reckon with.
static void record_access(const tt_barrier_info *info, access **set, access a) {
  if (has_scratch(info, a.op)) {
    if (!a.buffer)
      return;
    a.kind = READ;
  } else if (a.kind == COPY) {
    a.kind = COPY_IN_FLIGHT;
  } else if (a.op->kind == TT_TTNG_WARP_GROUP_DOT && tt_ttng_warp_group_dot_is_async(a.op)) {
    a.kind = DOT_IN_FLIGHT;
  }
  add_access(set, a);
}

static void pass_accesses(tt_barrier_info *info, tt_op *op, access **set) {
  access *list = NULL, prototype = {.op = op};
  list_global_accesses(info, prototype, &list);
  list_shared_accesses(info, prototype, &list);
  for (int i = 0; i < arrlen(list); i++)
    check_access(info, *set, &list[i]);
  if (tt_barrier_reason(info, op) || has_scratch(info, op))
    pass_barrier(set);
  for (int i = 0; i < arrlen(list); i++) {
    list[i].loop = tt_enclosing_op(op, TT_TRAIT_LOOP);
    record_access(info, set, list[i]);
  }
  arrfree(list);
}

static block_state *state_of(tt_barrier_info *info, tt_block *block) {
  block_state *state = tt_map_get(&info->state_of, block);
  if (!state) {
    tt_map_put(&info->state_of, block, state = TT_NEW(info->arena, block_state));
    arrput(info->states, state);
  }
  return state;
}

static void flow_into(tt_barrier_info *info, tt_block *block, const access *set) {
  info->grew |= add_all(&state_of(info, block)->entry, set);
}

static void pass_op(tt_barrier_info *info, tt_op *op, access **set);

/// Adds to `exit` what leaves the region.
static void pass_region(tt_barrier_info *info, const tt_region *region, access **exit) {
  TT_FOR_BLOCKS (block, region) {
    access *set = NULL;
    add_all(&set, state_of(info, block)->entry);
    TT_FOR_OPS (op, block)
      pass_op(info, op, &set);
    for (int i = 0; i < block->last->num_successors; i++)
      flow_into(info, block->last->successors[i], set);
    if (!block->last->num_successors)
      add_all(exit, set);
    arrfree(set);
  }
}

static void pass_control_flow(tt_barrier_info *info, tt_op *op, access **set) {
  if (tt_barrier_reason(info, op) || op->kind == TT_TTG_WARP_ROLES)
    pass_barrier(set);
  access *exit = NULL;
  bool repeats = tt_has_trait(op, TT_TRAIT_LOOP);
  for (int i = 0; i < op->num_regions; i++) {
    tt_block *entry = op->regions[i].first;
    if (entry)
      flow_into(info, entry, *set);
    if (!entry || repeats)
      add_all(&exit, *set);
    pass_region(info, &op->regions[i], &exit);
  }
  for (int i = 0; i < op->num_regions && repeats; i++)
    flow_into(info, op->regions[i].first, exit);
  arrfree(*set);
  *set = exit;
  if (repeats)
    leave_loop(set, op);
}

static void pass_op(tt_barrier_info *info, tt_op *op, access **set) {
  switch (op->kind) {
  case TT_GPU_BARRIER: pass_barrier(set); break;
  case TT_TTG_ASYNC_WAIT: pass_wait(set, op, COPY_IN_FLIGHT, COPY, !tt_ttg_async_wait_num(op)); break;
  case TT_TTNG_WARP_GROUP_DOT_WAIT:
    pass_wait(set, op, DOT_IN_FLIGHT, READ, !tt_ttng_warp_group_dot_wait_pendings(op));
    break;
  case TT_TRITON_REDUCE:
  case TT_TRITON_SCAN: pass_accesses(info, op, set); break; // their regions do not run in step across threads
  default: (op->num_regions ? pass_control_flow : pass_accesses)(info, op, set);
  }
}

static void forget_states(tt_barrier_info *info) {
  for (int i = 0; i < arrlen(info->states); i++)
    arrfree(info->states[i]->entry);
}

tt_barrier_info *tt_analyze_barriers(tt_op *function, const tt_allocation *allocation, tt_arena *arena) {
  tt_barrier_info *info = TT_NEW(arena, tt_barrier_info);
  *info = (tt_barrier_info){.allocation = allocation, .arena = arena, .reasons.arena = arena, .state_of.arena = arena};
  tt_block *entry = function->regions[0].first;
  info->structured = entry && !entry->next ? function : NULL;
  info->scattered.arena = arena;
  find_scattered(function, &info->scattered);
  do {
    info->grew = info->added_barrier = false;
    access *exit = NULL;
    pass_region(info, &function->regions[0], &exit);
    arrfree(exit);
    // The sets may hold accesses that a new barrier stops.
    if (info->added_barrier)
      forget_states(info);
  } while (info->grew || info->added_barrier);
  forget_states(info);
  arrfree(info->states);
  return info;
}

tt_op *tt_barrier_reason(const tt_barrier_info *info, const tt_op *op) { return tt_map_get(&info->reasons, op); }

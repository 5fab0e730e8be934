// Loads that are used together form a group, which takes one stage of a ring each time it runs. Groups that never run
// at once, such as those of two loops in a row, or of a loop and its tail, share a ring. The pieces of a residual
// borrow stages of one.

#ifndef TT_TRANSFORMS_TRITONGPU_ROLES_RINGS_H
#define TT_TRANSFORMS_TRITONGPU_ROLES_RINGS_H

#include "Roles.h"
#include "tt/Analysis/Allocation.h"

enum { MAX_GROUP_LOADS = 4 };

typedef tt_staged_load load;

typedef struct ring {
  const struct group *model;
  int groups, stages;
  tt_value *depth; // the stages in use, if the launch chooses them
  bool in_loop;
  bool by_threads; // each consumer thread releases a stage, and not just one of each warp
  tt_value *buffers[MAX_GROUP_LOADS], *full, *empty;
  struct ring *next;
} ring;

typedef struct group {
  load loads[MAX_GROUP_LOADS];
  int count;
  tt_op *first_user, *last_user; // in the loads' block
  bool is_loaded;                // into registers, and not just read by wgmma
  ring *ring;
  int buffer; // the first of the ring's that it fills
  struct group *next;
} group;

static inline bool gathers(const group *g) { return tt_gathers(g->loads[0].op); }
static inline int64_t tile_bytes(const load *l) { return tt_stage_bytes(tt_stage_type(l)); }

static inline int64_t bytes_of(const group *g) {
  int64_t bytes = 0;
  for (int i = 0; i < g->count; i++)
    bytes += tile_bytes(&g->loads[i]);
  return bytes;
}

/// Follows a load from shared memory through transposes and casts, to the op that it is for.
tt_op *tt_last_step(tt_op *op);
/// Lists the groups in the order of their first loads.
group *tt_group_loads(const load *loads, int count, tt_arena *arena);
ring *tt_assign_rings(group *groups, tt_arena *arena);

#endif

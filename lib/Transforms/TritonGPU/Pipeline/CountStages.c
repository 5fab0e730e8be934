// Chooses how many stages the rings of a pipelined loop have. More hide the latency of memory, and so do the other
// blocks that fewer leave room for.

#include "../Hints.h"
#include "../Roles/Roles.h"
#include "Pipeline.h"

enum { USUAL_STAGES = 3, MOST_STAGES = 32, BUFFER_ALIGNMENT = 1024, LEAST_SCRATCH_BYTES = 4096 };
// Of a multiprocessor.
enum {
  ENOUGH_WARPS = 8,
  CROWD_WARPS = 16, // that are worth a further stage in a large grid
  AMPLE_WARPS = 20, // its registers seldom hold more that multiply
};

static int64_t buffer_bytes(const tt_op *alloc) {
  return tt_align_up(tt_tile_bytes(tt_result(alloc)->type), BUFFER_ALIGNMENT);
}

/// The last op of the buffer's block that uses it, or a view of it. A use in another block counts as one at the end.
static tt_op *last_use(const tt_value *buffer) {
  tt_op *last = buffer->op;
  TT_FOR_USES (use, buffer) {
    tt_op *user = tt_ancestor_in_block(use->op, last->block);
    if (!user)
      return last->block->last;
    user = tt_has_trait(user, TT_TRAIT_VIEW) ? last_use(tt_result(user)) : user;
    last = tt_is_before(last, user) ? user : last;
  }
  return last;
}

void tt_analyze_for_pipelines(tt_pipeliner *pipeliner, tt_op *function) {
  pipeliner->axes = tt_analyze_axes(function, pipeliner->arena);
  pipeliner->aliases = tt_analyze_aliases(function, pipeliner->arena);
  pipeliner->bytes_around.arena = pipeliner->arena;
  TT_FOR_NESTED_OPS (op, function)
    if (op->kind == TT_SCF_FOR)
      tt_map_put(&pipeliner->bytes_around, op, TT_NEW(pipeliner->arena, int64_t));
  TT_FOR_NESTED_OPS (alloc, function) {
    if (alloc->kind != TT_TTG_LOCAL_ALLOC)
      continue;
    for (tt_op *op = last_use(tt_result(alloc)); op != alloc; op = op->prev)
      TT_FOR_OP_AND_NESTED (inner, op)
        if (inner->kind == TT_SCF_FOR)
          *(int64_t *)tt_map_get(&pipeliner->bytes_around, inner) += buffer_bytes(alloc);
  }
}

bool tt_plan_replaces(const tt_pipeline_plan *plan, const tt_op *alloc) {
  for (int i = 0; i < arrlen(plan->streams); i++)
    if (tt_ttg_local_alloc_src(alloc) == plan->streams[i].tile && tt_stream_replaces(&plan->streams[i], alloc))
      return true;
  return false;
}

/// An upper bound on the shared memory that is in use beside the rings.
static int64_t other_bytes(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan) {
  int64_t buffers = *(int64_t *)tt_map_get(&pipeliner->bytes_around, plan->loop), scratch = 0;
  TT_FOR_NESTED_OPS (op, plan->loop)
    if (op->kind != TT_TTG_LOCAL_ALLOC) {
      int64_t bytes = tt_scratch_of(op, pipeliner->chip, LEAST_SCRATCH_BYTES, pipeliner->arena).bytes;
      scratch = TT_MAX(scratch, bytes);
    } else if (!tt_plan_replaces(plan, op)) {
      buffers += buffer_bytes(op);
    }
  return buffers + tt_align_up(scratch, BUFFER_ALIGNMENT);
}

static int64_t ring_bytes(const tt_pipeline_plan *plan, int stages) {
  int64_t bytes = 0;
  for (int i = 0; i < arrlen(plan->streams); i++)
    bytes += tt_align_up(stages * tt_tile_bytes(plan->streams[i].buffer), BUFFER_ALIGNMENT);
  return bytes;
}

int64_t tt_useful_stages(const tt_op *loop) {
  int64_t lower, upper, step, span;
  if (!tt_match_int(tt_scf_for_lower(loop), &lower) || !tt_match_int(tt_scf_for_upper(loop), &upper) ||
      !tt_match_int(tt_scf_for_step(loop), &step) || step <= 0 || __builtin_sub_overflow(upper, lower, &span))
    return MOST_STAGES;
  return span <= step ? 1 : TT_MIN((span - 1) / step + 2, MOST_STAGES);
}

/// How many blocks a multiprocessor's shared memory holds. It is as large as the largest block with its reserve.
static int64_t count_blocks(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan, int64_t others, int stages) {
  return (pipeliner->chip->shared_bytes + TT_BLOCK_RESERVED_BYTES) /
         (others + ring_bytes(plan, stages) + TT_BLOCK_RESERVED_BYTES);
}

/// Whether `fewer` stages let in another block, where under `enough` warps would fit to hide what the dots wait for.
static bool admits_more_warps(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan, int64_t others, int stages,
                              int fewer, int enough) {
  int64_t blocks = count_blocks(pipeliner, plan, others, stages);
  return !pipeliner->without_dots && blocks * tt_num_warps(plan->loop) < enough &&
         count_blocks(pipeliner, plan, others, fewer) > TT_MAX(blocks, 1);
}

int tt_count_stages(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan, int64_t hint) {
  int64_t others = other_bytes(pipeliner, plan), shared_bytes = pipeliner->chip->shared_bytes;
  // One more stage costs nothing once a second block cannot share the multiprocessor.
  if (!hint)
    hint = USUAL_STAGES + (2 * (others + ring_bytes(plan, USUAL_STAGES)) > shared_bytes);
  int stages = (int)TT_MIN(hint, tt_useful_stages(plan->loop));
  while (stages > 1 && others + ring_bytes(plan, stages) > shared_bytes)
    stages--;
  int fewest = tt_num_warps(plan->loop) < TT_WARP_GROUP ? 2 : USUAL_STAGES;
  return stages > fewest && admits_more_warps(pipeliner, plan, others, stages, stages - 1, ENOUGH_WARPS) ? stages - 1
                                                                                                         : stages;
}

bool tt_is_bound_by_latency(const tt_op *loop) {
  if (loop->kind != TT_SCF_FOR || !tt_is_for_hopper(loop) || tt_num_warps(loop) < TT_WARP_GROUP)
    return false;
  bool multiplies = false, reduces = false;
  TT_FOR_NESTED_OPS (op, loop) {
    if (tt_is_dot(op) && (op->kind != TT_TRITON_DOT || op->operands[0]->type->num_elements > TT_MMA_M * tt_dot_k(op)))
      return false;
    multiplies |= tt_is_dot(op);
    reduces |= op->kind == TT_TRITON_REDUCE;
  }
  return multiplies && reduces;
}

int tt_most_live_in_loop(const tt_op *loop, tt_arena *arena) {
  return tt_most_live(tt_scf_for_body(loop)->first, tt_scf_for_yield(loop), arena);
}

/// The count takes a dot's operands as live all at once, which about makes up for the addresses that it leaves out.
int tt_most_resident_warps(int live) {
  enum { SLACK = 8 };
  int warps = AMPLE_WARPS;
  while (warps > ENOUGH_WARPS && tt_registers_for_warps(warps) + SLACK < live)
    warps -= TT_WARP_GROUP;
  return warps;
}

/// Other blocks then hide the loads. A wgmma in flight holds a stage, so its loop keeps three.
int tt_stages_for_crowds(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan) {
  int64_t others = other_bytes(pipeliner, plan);
  bool on_wgmma = tt_contains_op(plan->loop, TT_TTNG_WARP_GROUP_DOT);
  int stages = plan->stages, wanted = CROWD_WARPS, needed = ENOUGH_WARPS;
  if (tt_is_bound_by_latency(plan->loop)) {
    wanted = tt_most_resident_warps(tt_most_live_in_loop(plan->loop, pipeliner->arena));
    needed = TT_MIN(wanted, CROWD_WARPS);
  }
  for (int fewer = USUAL_STAGES; fewer >= 2 + on_wgmma; fewer--)
    if (admits_more_warps(pipeliner, plan, others, stages, fewer, wanted))
      stages = fewer;
  return !on_wgmma && admits_more_warps(pipeliner, plan, others, stages, 1, needed) ? 1 : stages;
}

int64_t tt_count_planned_blocks(const tt_pipeliner *pipeliner, const tt_pipeline_plan *plan) {
  return TT_MAX(count_blocks(pipeliner, plan, other_bytes(pipeliner, plan), plan->stages), 1);
}

int64_t tt_stages_wanted(const tt_op *loop, int64_t option) {
  tt_attr *attr = tt_op_attr(loop, "tt.num_stages");
  if (attr)
    return TT_MAX(tt_attr_int_or(attr, 1), 1);
  return option ? option : tt_stages_hint(loop);
}

/// Lagging takes a stage from those that are on their way. One more makes up for that, unless it crowds out a block.
void tt_plan_lag(const tt_pipeliner *pipeliner, tt_pipeline_plan *plan) {
  int64_t others = other_bytes(pipeliner, plan), blocks = count_blocks(pipeliner, plan, others, plan->stages);
  blocks = TT_MIN(blocks, AMPLE_WARPS / tt_num_warps(plan->loop));
  bool grows = count_blocks(pipeliner, plan, others, plan->stages + 1) >= TT_MAX(blocks, 1);
  plan->lags = plan->stages >= (grows ? USUAL_STAGES : USUAL_STAGES + 2) && plan->stages < tt_useful_stages(plan->loop);
  plan->stages += plan->lags && grows;
}

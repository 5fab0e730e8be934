// The rings of a loop with few rows and large tiles, as in paged decoding, can leave room for so few warps that a large
// grid is faster with fewer stages. A small grid still needs all. So it gets a variant that keeps them, with the same
// layouts and results, and the kernel plans for many blocks.

#include "../Layouts/Rules.h"
#include "../Roles/Roles.h"
#include "Pipeline.h"
#include "tt/Transforms/Triton/Variant.h"

static bool may_be_crowded(const tt_op *kernel) {
  return tt_holds_dot(kernel) && tt_contains_op(kernel, TT_SCF_FOR) && tt_has_layouts(kernel) &&
         !tt_op_attr(kernel, TT_CROWDS_ATTR) && !tt_contains_op(kernel, TT_TTNG_WARP_GROUP_DOT);
}

/// The blocks that fit beside each other with the rings, or 0 unless a loop would give up stages among more.
static int64_t blocks_with_rings(tt_pipeliner *pipeliner, tt_op *function) {
  tt_analyze_for_pipelines(pipeliner, function);
  int64_t fewest = 0;
  TT_FOR_NESTED_OPS (op, function) {
    tt_pipeline_plan plan = {.loop = op};
    bool has_rings = op->kind == TT_SCF_FOR && tt_plan_pipeline(pipeliner, &plan, tt_stages_wanted(op, 0));
    if (has_rings && tt_stages_for_crowds(pipeliner, &plan) < (tt_is_bound_by_latency(op) ? plan.stages : 2))
      fewest = TT_MIN(fewest ? fewest : INT64_MAX, tt_count_planned_blocks(pipeliner, &plan));
    arrfree(plan.streams);
  }
  return fewest;
}

bool tt_tritongpu_specialize_crowds(tt_op *kernel, tt_arena *arena) {
  if (!tt_may_have_variants(kernel) || !may_be_crowded(kernel))
    return true;
  tt_op *hinted = tt_first_variant(kernel), *source = hinted ? hinted : kernel;
  if (tt_contains_op(source, TT_TTG_WARP_ROLES) || tt_op_attr(source, TT_SELECTIVE_ATTR) || !may_be_crowded(source))
    return true;
  tt_pipeliner pipeliner = {tt_chip_of(kernel), .arena = arena};
  if (!pipeliner.chip || !pipeliner.chip->async_copies)
    return pipeliner.chip != NULL;
  int64_t blocks = blocks_with_rings(&pipeliner, source);
  if (!blocks)
    return true;
  tt_keep_to_sharers(tt_duplicate_variant(source, "ahead", arena), blocks, NULL);
  tt_set_attr(source, TT_CROWDS_ATTR, tt_unit_attr(tt_op_context(source)));
  tt_op_remark(source, "a grid of more than %d program%s for each multiprocessor gets fewer stages, so that more fit",
               (int)blocks, blocks > 1 ? "s" : "");
  return true;
}

// Records the target, the hints and the launch options as attributes of the module.

#include "tt/Analysis/Scratch.h"
#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/IR/Verifier.h"
#include "tt/Target/GPU/Passes.h"

#include <inttypes.h>

enum { MOST_THREADS = 1024, MOST_WARPS = 32, MOST_STAGES = 64, MOST_REGISTERS = 255, MOST_CTAS = 16 };

static bool has_layouts(tt_op *root) {
  TT_FOR_NESTED_OPS (op, root)
    if (op->num_results && tt_layout_of(tt_result(op)->type))
      return true;
  return false;
}

static bool check_count(const tt_op *root, const char *name, int64_t count, int most, bool power_of_two) {
  if (!count || (count > 0 && count <= most && (!power_of_two || tt_is_power_of_two(count))))
    return true;
  return tt_op_error(root, "%s is %" PRId64 ", but must be %sfrom 1 to %d", name, count,
                     power_of_two ? "a power of two " : "", most);
}

/// Hints count warps of 32 lanes. The devices of spirv have half of that, and few registers, so the threads are kept.
static int64_t warps_for(const tt_op *root, const tt_gpu_set_target_options *options) {
  enum { MOST_SUBGROUPS = 16 }; // some of Intel's GPUs take no more
  const tt_chip *chip = tt_find_chip(options->target);
  if (chip && chip->capability == TT_ANY_SPIRV)
    return TT_MIN(2 * options->num_warps, MOST_SUBGROUPS);
  return TT_MIN(options->num_warps, MOST_THREADS / tt_warp_size(root));
}

static void set_count(tt_op *root, const char *name, int64_t count) {
  if (count)
    tt_set_attr(root, name, tt_i32_attr(tt_op_context(root), count));
}

bool tt_gpu_set_target(tt_op *root, const tt_gpu_set_target_options *options, tt_arena *arena) {
  (void)arena;
  if (!check_count(root, "num-warps", options->num_warps, MOST_WARPS, true) ||
      !check_count(root, "num-stages", options->num_stages, MOST_STAGES, false) ||
      !check_count(root, "maxnreg", options->maxnreg, MOST_REGISTERS, false) ||
      !check_count(root, "num-ctas", options->num_ctas, MOST_CTAS, true))
    return false;

  TT_FOR_OPS (op, root->regions[0].first)
    if (tt_op_attr(op, TT_ON_BUFFERS_ATTR))
      return tt_op_error(op, "this kernel has been lowered for the CPU: a GPU needs its source");

  tt_context *ctx = tt_op_context(root);
  tt_set_attr(root, TT_TARGET_ATTR, tt_string_attr(ctx, options->target));
  // Layouts that the input already has fix the number of warps.
  if (!has_layouts(root))
    set_count(root, TT_NUM_WARPS_ATTR, warps_for(root, options));
  set_count(root, TT_NUM_STAGES_ATTR, options->num_stages);
  set_count(root, "ttg.maxnreg", options->maxnreg);
  set_count(root, "ttg.num-ctas", options->num_ctas);
  if (!options->fp_fusion)
    tt_set_attr(root, TT_FP_FUSION_ATTR, tt_bool_attr(ctx, false));
  if (options->cooperative)
    tt_set_attr(root, "ttg.cooperative", tt_bool_attr(ctx, true));
  if (options->pdl)
    tt_set_attr(root, "ttg.pdl", tt_bool_attr(ctx, true));
  return tt_chip_of(root) != NULL;
}

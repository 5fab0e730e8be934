// The pipeline of --target=cpu. Triton kernels join whole programs as Linalg, and both end as loops and vectors.

#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Target/CPU/Passes.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

static const char *const passes[] = {
    "inline",

    // Linalg on tensors.
    "linalg-decompose-ops",
    "canonicalize",

    // Linalg on buffers.
    "convert-linalg-tiled-loops-to-scf",
    "convert-linalg-to-parallel-loops",

    // Loops and vectors.
    "cpu-expand-complex",
    "canonicalize",
    "cse",
};

void tt_cpu_pipeline(bool fp_fusion, bool cooperative, tt_text *out) {
  tt_text_printf(out, "cpu-set-target{fp-fusion=%s cooperative=%s}", fp_fusion ? "true" : "false",
                 cooperative ? "true" : "false");
  for (int i = 0; i < TT_COUNT(passes); i++)
    tt_text_printf(out, ",%s", passes[i]);
}

bool tt_is_for_cpu(const tt_op *module) {
  tt_attr *target = tt_op_attr(module, TT_TARGET_ATTR);
  return target && target->kind == TT_ATTR_STRING && !strcmp(target->text, TT_CPU_TARGET);
}

bool tt_cpu_set_target(tt_op *root, const tt_cpu_set_target_options *options, tt_arena *arena) {
  (void)arena;
  tt_context *ctx = tt_op_context(root);
  tt_set_attr(root, TT_TARGET_ATTR, tt_string_attr(ctx, TT_CPU_TARGET));
  if (!options->fp_fusion)
    tt_set_attr(root, "ttg.fp-fusion", tt_bool_attr(ctx, false));
  if (options->cooperative)
    tt_set_attr(root, "ttg.cooperative", tt_bool_attr(ctx, true));
  return true;
}

// The pipeline of --target=sm_90a. Its first pass records the options in the module, where the others find them.

#include "tt/Target/GPU/Pipeline.h"

#include "tt/Support/Chip.h"

static const char *const passes[] = {
    // Simplify, and leave only plain ops on tensors.
    "inline{require-all=true}",
    "lift-cf-to-scf",
    "triton-expand-ops",
    "triton-expand-maps",
    "triton-expand-dots",
    "triton-rewrite-tensor-pointer",
    "canonicalize",
    "triton-combine",
    "triton-reorder-broadcast",
    "loop-invariant-code-motion",
    "cse",

    // Add variants that use wider accesses, or TMA.
    "triton-specialize-alignment",
    "triton-mark-streams",
    "triton-specialize-tiles",
    "triton-fold-ranges",
    "loop-invariant-code-motion",
    "cse",
    "tritongpu-plan-roles",

    // Give layouts.
    "tritongpu-choose-warps",
    "convert-triton-to-tritongpu",
    "tritongpu-coalesce",

    // Map dots to matrix instructions, and overlap them with loads.
    "tritongpu-accelerate-matmul{compute-capability=90}",
    "tritongpu-remove-layout-conversions",
    "cse",
    "tritongpu-decompose-conversions",
    "tritongpu-fuse-transposition",
    "tritongpu-make-persistent",
    "tritongpu-tile-stores",
    "tritongpu-warp-specialize",
    "tritongpu-overlap-dots",
    "tritongpu-pipeline{num-stages=0}",
    "canonicalize",
    "tritongpu-reorder-instructions",
    "tritongpu-insert-fences",

    // Go down to threads.
    "convert-tritongpu-to-threads",
    "tritongpu-narrow-divisions",
    "canonicalize",
    "loop-invariant-code-motion",
    "cse",
};

static const char *word(bool value) { return value ? "true" : "false"; }

bool tt_gpu_pipeline(const tt_target_options *options, tt_text *out, tt_error *error) {
  if (!tt_find_chip(options->target))
    return tt_fail(error, "there is no pipeline for the target '%s'; the only one is sm_90a", options->target);
  tt_text_printf(out,
                 "gpu-set-target{target=%s num-warps=%d num-stages=%d maxnreg=%d num-ctas=%d fp-fusion=%s "
                 "cooperative=%s pdl=%s}",
                 options->target, options->num_warps, options->num_stages, options->maxnreg, options->num_ctas,
                 word(!options->no_fp_fusion), word(options->cooperative), word(options->pdl));
  for (int i = 0; i < TT_COUNT(passes); i++)
    tt_text_printf(out, ",%s", passes[i]);
  return true;
}

// The pipeline of --target for a GPU. Its first pass records the options in the module, where the others find them.

#include "tt/Target/GPU/Pipeline.h"

#include "tt/Support/Chip.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

/// The chips that a pass runs for. BY_CAPABILITY is all, with the option compute-capability.
typedef enum chips {
  ALL,
  BY_CAPABILITY,
  WITH_ROLES,
  WITHOUT_ROLES,
  WITH_DESCRIPTORS,
  WITH_COPIES,
  XE_HPC,
  INTEL,
  VOLTA
} chips;

static const struct {
  const char *text;
  chips chips;
} passes[] = {
    {"inline{require-all=true}", ALL},

    // Split whole programs into kernels, and a host side on buffers.
    {"func.func(linalg-simplify-sizes)", ALL},
    {"linalg-decompose-ops", ALL},
    {"func.func(convert-elementwise-to-linalg,assert-shapes,canonicalize,cse)", ALL},
    {"linalg-to-triton", ALL},
    {"linalg-comprehensive-module-bufferize{allow-return-memref=true preserve-arguments=true "
     "fully-dynamic-layout-maps=false}",
     ALL},

    // What is left of Linalg goes through parallel loops, and joins the program's own kernels.
    {"func.func(imex-remove-temporaries{distinct-arguments=false},imex-lower-memref-copy{only-strided=true})", ALL},
    // A short loop costs less in one thread than its buffers would on their way to the host and back.
    {"func.func(convert-linalg-tiled-loops-to-scf,convert-linalg-to-grid-loops,"
     "imex-add-outer-parallel-loop{max-iterations=64 after-launches=true mark=gpu.grid},"
     "gpu-map-parallel-loops{anchor-attr=gpu.grid},convert-parallel-loops-to-gpu,gpu-expand-copies,"
     "convert-linalg-to-loops,cpu-expand-complex,gpu-eliminate-barriers,gpu-launch-sink-index-computations)",
     ALL},
    {"insert-gpu-allocs{only-allocations=true}", ALL},
    {"gpu-kernel-outlining", ALL},
    {"bf16-to-gpu{copy-buffers=false}", INTEL},
    {"gpu-merge-modules", ALL},
    {"gpu.module(convert-linalg-to-loops,cpu-expand-complex,cast-index{only-provable=true})", ALL},
    {"func.func(linalg-strategy-lower-vectors-pass{contraction-to=fma},mark-host-accesses)", ALL},

    // Simplify, and leave only plain ops on tensors.
    {"lift-cf-to-scf", ALL},
    {"triton-expand-ops", ALL},
    {"triton-expand-maps", ALL},
    {"triton-expand-dots", ALL},
    {"triton-specialize-descriptors", WITH_ROLES},
    {"triton-rewrite-tensor-pointer", ALL},
    {"canonicalize", ALL},
    {"triton-combine", ALL},
    {"triton-reorder-broadcast", ALL},
    {"loop-invariant-code-motion", ALL},
    {"cse", ALL},
    {"triton-count-loops", ALL},
    {"triton-shrink-loads", ALL},

    // Add variants that use wider accesses, TMA or block loads.
    {"triton-specialize-tiles", WITH_DESCRIPTORS},
    {"triton-specialize-alignment", ALL},
    {"triton-specialize-divisors", ALL},
    {"triton-test-signs", ALL},
    {"triton-fold-ranges", ALL},
    {"triton-pair-accesses", ALL},
    {"triton-shrink-loads", ALL},
    {"loop-invariant-code-motion", ALL},
    {"cse", ALL},
    {"triton-skip-masks", ALL},
    {"tritongpu-merge-trips", WITH_ROLES},
    {"tritongpu-plan-roles", WITH_ROLES},

    // Give layouts.
    {"tritongpu-choose-warps", ALL},
    {"convert-triton-to-tritongpu", ALL},
    {"tritongpu-coalesce", ALL},

    // Map dots to matrix instructions, and overlap them with loads.
    {"tritongpu-accelerate-matmul", BY_CAPABILITY},
    {"tritongpu-update-mma-for-volta", VOLTA},
    {"tritongpu-remove-layout-conversions", ALL},
    {"tritongpu-defer-reductions", ALL},
    {"tritongpu-deal-reductions", ALL},
    {"cse", ALL},
    {"tritongpu-decompose-conversions", ALL},
    {"tritongpu-fuse-transposition", ALL},
    {"tritongpu-regroup-programs", WITH_ROLES},
    {"tritongpu-make-persistent", WITH_ROLES},
    {"tritongpu-relay-programs", WITH_ROLES},
    {"tritongpu-tile-stores", WITH_ROLES},
    {"tritongpu-warp-specialize", WITH_ROLES},
    {"tritongpu-overlap-dots", WITH_ROLES},
    {"tritongpu-refill-buffers", WITH_ROLES}, // while wgmmas are still synchronous
    {"tritongpu-specialize-streams", WITH_COPIES},
    {"tritongpu-specialize-crowds", WITH_ROLES},
    {"tritongpu-pipeline{num-stages=0}", ALL},
    {"canonicalize", ALL},
    {"tritongpu-reorder-instructions", ALL},
    {"tritongpu-roll-dots", INTEL},
    {"tritongpu-prefetch", WITHOUT_ROLES},
    {"tritongpu-refill-buffers", ALL},
    {"tritongpu-pace-warps", WITH_ROLES},
    {"tritongpu-share-lines", WITH_ROLES},
    {"tritongpu-insert-fences", WITH_ROLES},
    {"tritongpu-limit-registers", WITH_ROLES},

    // Go down to threads.
    {"convert-tritongpu-to-threads", ALL},
    {"tritongpu-narrow-divisions", ALL},
    {"imex-emulate-non-native-bf16", INTEL},
    {"tritongpu-invert-divisors", ALL},
    {"canonicalize", ALL},
    {"tritongpu-pack-programs", WITH_ROLES},
    {"loop-invariant-code-motion", ALL},
    {"cse", ALL},

    // Move transposition and packing into block loads, and deal the values of whole subgroups out to lanes.
    {"imex-xegpu-hoist-transpose", XE_HPC},
    {"imex-xegpu-apply-vnni-transformation", XE_HPC},
    {"imex-xegpu-optimize-transpose{device=pvc}", XE_HPC},
    {"imex-propagate-packed-layout", XE_HPC},
    {"imex-vector-linearize", XE_HPC},
    {"xegpu-expand-subgroups", XE_HPC},
    {"xegpu-deal-to-lanes", XE_HPC},
    {"imex-remove-single-elem-vector", XE_HPC},
    {"canonicalize", XE_HPC},
    {"loop-invariant-code-motion", XE_HPC},
    {"cse", XE_HPC},
    {"xe-sink-block-loads", XE_HPC},

    // Say what SPIR-V may be made of that, and how it runs.
    {"set-spirv-capabilities", INTEL},
    {"set-spirv-abi-attrs", INTEL},
};

static bool includes(chips chips, const tt_chip *chip) {
  switch (chips) {
  case WITH_ROLES: return chip->warp_roles;
  case WITHOUT_ROLES: return !chip->warp_roles;
  case WITH_DESCRIPTORS: return chip->warp_roles || chip->capability == TT_XE_HPC;
  case WITH_COPIES: return chip->async_copies;
  case XE_HPC: return chip->capability == TT_XE_HPC;
  case VOLTA: return chip->capability == 70;
  case INTEL: return chip->vendor == TT_INTEL;
  default: return true;
  }
}

static const char *word(bool value) { return value ? "true" : "false"; }

bool tt_gpu_pipeline(const tt_target_options *options, tt_text *out, tt_error *error) {
  const tt_cpu_processor *processor = NULL;
  if (options->cpu && strcmp(options->cpu, "native") != 0 && !(processor = tt_find_processor(options->cpu, error)))
    return false;
  if (processor && strcmp(options->target, TT_CPU_TARGET) != 0)
    return tt_fail(error, "a processor is chosen only for the target cpu, not for %s", options->target);
  if (!strcmp(options->target, TT_CPU_TARGET)) {
    tt_cpu_pipeline(processor, !options->no_fp_fusion, options->cooperative, out);
    return true;
  }
  const tt_chip *chip = tt_find_chip(options->target);
  if (!chip)
    return tt_fail(error, "there is no pipeline for the target '%s'; tt-opt --help lists the targets", options->target);
  tt_text_printf(out,
                 "gpu-set-target{target=%s num-warps=%d num-stages=%d maxnreg=%d num-ctas=%d fp-fusion=%s "
                 "cooperative=%s pdl=%s}",
                 options->target, options->num_warps, options->num_stages, options->maxnreg, options->num_ctas,
                 word(!options->no_fp_fusion), word(options->cooperative), word(options->pdl));
  for (int i = 0; i < TT_COUNT(passes); i++) {
    if (includes(passes[i].chips, chip))
      tt_text_printf(out, ",%s", passes[i].text);
    if (passes[i].chips == BY_CAPABILITY)
      tt_text_printf(out, "{compute-capability=%d}", chip->capability);
  }
  return true;
}

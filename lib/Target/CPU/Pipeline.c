// The pipeline of --target=cpu. Triton kernels join whole programs as Linalg, and both end as loops and vectors.

#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Target/CPU/Passes.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>

static const char schedule[] = "linalg-schedule", vectorize[] = "cpu-vectorize-kernels",
                  prefetch[] = "cpu-prefetch-panels";

static const char *const passes[] = {
    "inline",

    // Triton kernels.
    "tt.func(cpu-remove-layouts)",
    "tt.func(lift-cf-to-scf,triton-expand-ops,triton-expand-maps,triton-expand-dots,triton-rewrite-tensor-pointer)",
    "tt.func(canonicalize,triton-combine,triton-reorder-broadcast,loop-invariant-code-motion,cse)",
    "triton-to-linalg",
    "cpu-stream-kernels",
    "cpu-drop-masks",
    vectorize,

    // Linalg on tensors.
    "convert-elementwise-to-linalg",
    "func.func(linalg-simplify-sizes)",
    "linalg-decompose-ops",
    "assert-shapes",
    "canonicalize",
    "cse",
    "linalg-detensorize",
    "linalg-fuse-elementwise-ops{only-profitable=true}",
    // Without their names, convolutions and products lose sizes of 1 with their neighbours, and no reshape parts them.
    "linalg-generalize-named-ops",
    "linalg-fold-unit-extent-dims",
    "linalg-fuse-elementwise-ops{only-profitable=true}",
    "canonicalize",
    "cse",
    schedule,
    ("linalg-comprehensive-module-bufferize{allow-return-memref=true init-tensor-elimination=true "
     "fully-dynamic-layout-maps=false preserve-arguments=true}"),

    // Linalg on buffers.
    "convert-linalg-tiled-loops-to-scf",
    "func.func(imex-remove-temporaries{distinct-arguments=false})",
    "convert-linalg-to-parallel-loops",
    "canonicalize",
    "hoist-allocations",
    "plan-buffers",
    "linalg-strategy-lower-vectors-pass{contraction-to=fma}",

    // Loops and vectors.
    "cpu-expand-complex",
    "canonicalize",
    "cse",
    "cpu-sink-broadcasts",
    prefetch,
};

void tt_cpu_pipeline(const tt_cpu_processor *processor, bool fp_fusion, bool cooperative, tt_text *out) {
  tt_text options = {0};
  int vector_bytes = tt_describe_for_schedule(processor, &options);
  tt_text_printf(out, "cpu-set-target{cpu=%s fp-fusion=%s cooperative=%s}", processor ? processor->name : "native",
                 fp_fusion ? "true" : "false", cooperative ? "true" : "false");
  for (int i = 0; i < TT_COUNT(passes); i++) {
    tt_text_printf(out, ",%s%s", passes[i], passes[i] == schedule ? options.chars : "");
    if (passes[i] == vectorize)
      tt_text_printf(out, "{lanes=%d}", vector_bytes / (int)sizeof(float));
    if (passes[i] == prefetch)
      tt_text_printf(out, "{cache-bytes=%lld}", (long long)tt_cache_bytes(processor));
  }
  tt_text_free(&options);
}

bool tt_is_for_cpu(const tt_op *module) {
  tt_attr *target = tt_op_attr(module, TT_TARGET_ATTR);
  return target && target->kind == TT_ATTR_STRING && !strcmp(target->text, TT_CPU_TARGET);
}

bool tt_cpu_set_target(tt_op *root, const tt_cpu_set_target_options *options, tt_arena *arena) {
  (void)arena;
  tt_context *ctx = tt_op_context(root);
  tt_error error;
  bool is_native = !options->cpu || !strcmp(options->cpu, "native");
  if (!is_native && !tt_find_processor(options->cpu, &error))
    return tt_op_error(root, "%s", error.message);
  tt_set_attr(root, TT_PROCESSOR_ATTR, is_native ? NULL : tt_string_attr(ctx, options->cpu));
  tt_set_attr(root, TT_TARGET_ATTR, tt_string_attr(ctx, TT_CPU_TARGET));
  if (!options->fp_fusion)
    tt_set_attr(root, TT_FP_FUSION_ATTR, tt_bool_attr(ctx, false));
  if (options->cooperative)
    tt_set_attr(root, "ttg.cooperative", tt_bool_attr(ctx, true));
  return true;
}

// The pipeline of --target=cpu. Triton kernels join whole programs as Linalg, and both end as loops and vectors.

#include "tt/IR/Dialect/TritonGPU.h"
#include "tt/Target/CPU/Passes.h"
#include "tt/Target/CPU/Target.h"

#include <string.h>
#include <unistd.h>

static const char schedule[] = "linalg-schedule", vectorize[] = "cpu-vectorize-kernels";

static const char *const passes[] = {
    "inline",

    // Triton kernels.
    "tt.func(cpu-remove-layouts)",
    "tt.func(lift-cf-to-scf,triton-expand-ops,triton-expand-maps,triton-expand-dots,triton-rewrite-tensor-pointer)",
    "tt.func(canonicalize,triton-combine,triton-reorder-broadcast,loop-invariant-code-motion,cse)",
    "triton-to-linalg",
    vectorize,

    // Linalg on tensors.
    "convert-elementwise-to-linalg",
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
    "convert-linalg-to-parallel-loops",
    "canonicalize",
    "hoist-allocations",
    "plan-buffers",
    "linalg-strategy-lower-vectors-pass{contraction-to=fma}",

    // Loops and vectors.
    "cpu-expand-complex",
    "canonicalize",
    "cse",
};

static int host_vector_bytes(void) {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512f") ? 64 : __builtin_cpu_supports("avx") ? 32 : 16;
#else
  return 16;
#endif
}

static int host_registers(void) {
#if defined(__x86_64__)
  return __builtin_cpu_supports("avx512f") ? 32 : 16;
#else
  return 32;
#endif
}

/// The options of linalg-schedule for this machine. Code for any number of threads is right on every other.
static void describe_host(tt_text *out) {
  int vector_bytes = host_vector_bytes(), registers = host_registers();
  long cache_bytes = sysconf(_SC_LEVEL2_CACHE_SIZE), threads = sysconf(_SC_NPROCESSORS_ONLN);
  tt_text_printf(out, "{vector-bytes=%d registers=%d threads=%ld", vector_bytes, registers, TT_MAX(threads, 2));
  if (cache_bytes > 0)
    tt_text_printf(out, " cache-bytes=%ld", cache_bytes);
  tt_text_puts(out, "}");
}

void tt_cpu_pipeline(bool fp_fusion, bool cooperative, tt_text *out) {
  tt_text_printf(out, "cpu-set-target{fp-fusion=%s cooperative=%s}", fp_fusion ? "true" : "false",
                 cooperative ? "true" : "false");
  for (int i = 0; i < TT_COUNT(passes); i++) {
    tt_text_printf(out, ",%s", passes[i]);
    if (passes[i] == schedule)
      describe_host(out);
    if (passes[i] == vectorize)
      tt_text_printf(out, "{lanes=%d}", host_vector_bytes() / (int)sizeof(float));
  }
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

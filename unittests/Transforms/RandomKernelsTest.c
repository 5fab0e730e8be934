// Random kernels give the same results after the passes on Triton IR, and after the whole pipeline.

#include "RandomKernels.h"
#include "tt/Target/GPU/Pipeline.h"

static const char *write_for_passes(writer *w) {
  write_random_kernel(w);
  const char *passes = "canonicalize";
  for (int i = 0; i < 6; i++)
    passes =
        FORMAT(w, "%s,%s",
               ONE_OF(w, "canonicalize", "cse", "loop-invariant-code-motion", "triton-combine", "triton-fold-ranges",
                      "triton-reorder-broadcast", "triton-expand-dots", "triton-rewrite-tensor-pointer"),
               passes);
  return passes;
}

static const char *write_for_pipeline(writer *w) {
  write_random_kernel(w);
  tt_target_options options = {.target = below(w, 4) ? "sm_90a" : "gfx942", .no_fp_fusion = true};
  options.num_warps = 1 << below(w, 4);
  options.num_stages = 1 + below(w, 4);
  tt_text text = {0};
  tt_error error;
  assert_true(tt_gpu_pipeline(&options, &text, &error));
  const char *passes = FORMAT(w, "%s", text.chars);
  tt_text_free(&text);
  return passes;
}

static void passes_keep_results(void **state) {
  (void)state;
  check_property((property){.seeds = 1000, .write = write_for_passes});
}

static void pipeline_keeps_results(void **state) {
  (void)state;
  check_property((property){.seeds = 2500, .write = write_for_pipeline});
}

int main(int argc, char **argv) {
  const struct CMUnitTest tests[] = {cmocka_unit_test(passes_keep_results), cmocka_unit_test(pipeline_keeps_results)};
  if (argc > 1)
    cmocka_set_test_filter(argv[1]);
  return cmocka_run_group_tests(tests, NULL, NULL);
}

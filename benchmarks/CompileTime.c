// tt-benchmark [--benchmark_filter=REGEX ...] FILE...
// Times each stage of compiling Triton IR for sm_90a. The Time column is the stage's; the CPU column includes its
// set-up.

#include "Harness.h"

#include "tt/Driver/Driver.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/PassManager.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/IR/Verifier.h"
#include "tt/Support/Clock.h"
#include "tt/Support/File.h"
#include "tt/Target/GPU/AllPasses.h"
#include "tt/Target/GPU/Pipeline.h"

#include <stdio.h>
#include <string.h>

/// A later stage repeats all before it, so it cannot run for as long as its own time would ask.
enum { LATE_ITERATIONS = 20 };

typedef enum stage { READ, VERIFY, PRINT, PIPELINE, PRINT_LOWERED, PTX, NUM_STAGES } stage;

typedef struct job {
  const char *path;
  tt_text text;
  const tt_pipeline *pipeline;
  stage stage;
  const tt_pass_info *pass; // if not NULL, only its runs count
  double pass_seconds;
} job;

static bool count_pass(const tt_pass_info *pass, tt_module *module, double seconds, void *data) {
  (void)module;
  job *j = data;
  j->pass_seconds += pass == j->pass ? seconds : 0;
  return true;
}

static bool run_stage(job *j, stage s, tt_context *ctx, tt_module **module, tt_text *out) {
  switch (s) {
  case READ:
    return (*module = tt_read_module(ctx, j->path, j->text.chars, tt_text_length(&j->text), TT_READ_UNVERIFIED));
  case VERIFY: return tt_verify((*module)->op);
  case PIPELINE: return tt_pipeline_run(j->pipeline, *module, count_pass, j);
  case PTX: return tt_translate(*module, TT_CODE_ASSEMBLY, out);
  default: tt_print_module(*module, TT_PRINT_LOCATIONS, out); return true;
  }
}

/// Each run has a new context, as a tool's does, so that nothing is interned yet.
static double run(void *data) {
  job *j = data;
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = NULL;
  tt_text out = {0};
  double seconds = j->pass_seconds = 0;
  for (stage s = READ; s <= j->stage && seconds >= 0; s++) {
    double start = tt_seconds();
    seconds = run_stage(j, s, ctx, &module, &out) ? tt_seconds() - start : -1;
  }
  tt_text_free(&out);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  return j->pass && seconds >= 0 ? j->pass_seconds : seconds;
}

static void add(tt_arena *arena, job j, const char *name) {
  tt_benchmark(tt_arena_printf(arena, "%s/%s", basename(j.path), name), run, tt_arena_copy(arena, &j, sizeof j),
               j.stage >= PIPELINE ? LATE_ITERATIONS : 0);
}

static bool runs(const char *pipeline, const char *pass) {
  for (const char *at = pipeline; (at = strstr(at, pass)); at++)
    if ((at == pipeline || at[-1] == ',') && strchr(",{", at[strlen(pass)]))
      return true;
  return false;
}

static void add_file(tt_arena *arena, job j, const char *pipeline) {
  static const char *const names[] = {"read", "verify", "print", "pipeline", "print-lowered", "ptx"};
  for (j.stage = READ; j.stage < NUM_STAGES; j.stage++)
    add(arena, j, names[j.stage]);
  j.stage = PIPELINE;
  for (const tt_pass_info *const *table = tt_all_passes; *table; table++)
    for (j.pass = *table; j.pass->name; j.pass++)
      if (runs(pipeline, j.pass->name))
        add(arena, j, tt_arena_printf(arena, "pass/%s", j.pass->name));
}

int main(int argc, char **argv) {
  tt_benchmarks_start(&argc, argv);
  tt_arena arena = {0};
  tt_text passes = {0}, *texts = TT_NEW_ARRAY(&arena, tt_text, argc);
  tt_error error;
  tt_pipeline *pipeline = tt_pipeline_create(tt_all_passes);
  bool ok = (argc > 1 || tt_fail(&error, "name the files to compile, such as examples/matmul.ttir")) &&
            tt_gpu_pipeline(&(tt_target_options){.target = "sm_90a"}, &passes, &error) &&
            tt_pipeline_parse(pipeline, passes.chars, &error);
  for (int i = 1; ok && i < argc; i++)
    if ((ok = tt_read_file(argv[i], &texts[i], &error)))
      add_file(&arena, (job){.path = argv[i], .text = texts[i], .pipeline = pipeline}, passes.chars);
  if (ok)
    tt_benchmarks_run();
  else
    fprintf(stderr, "tt-benchmark: error: %s\n", error.message);
  for (int i = 0; i < argc; i++)
    tt_text_free(&texts[i]);
  tt_text_free(&passes);
  tt_pipeline_destroy(pipeline);
  tt_arena_free(&arena);
  return !ok;
}

#include "Trial.h"

#include "tt/Driver/Compare.h"
#include "tt/IR/Dialect/All.h"
#include "tt/IR/PassManager.h"
#include "tt/IR/Reader.h"
#include "tt/IR/Verifier.h"
#include "tt/Target/GPU/AllPasses.h"
#include "tt/Target/GPU/Pipeline.h"

#include <inttypes.h>

static const struct generator {
  const char *kind;
  void (*write)(writer *w, tt_text *out);
  int weight; // among the programs of no given kind
} generators[] = {{"kernel", write_kernel, 10},      {"linalg", write_linalg, 6},
                  {"matmul", write_matmul, 3},       {"attention", write_attention, 1},
                  {"dots", write_dots, 1},           {"calls", write_calls, 0},
                  {"functions", write_functions, 0}, {"buffers", write_buffers, 0},
                  {"bits", write_bits, 0},           {"streams", write_streams, 0},
                  {"rows", write_rows, 0},           {"rare", write_rare_forms, 0},
                  {"crowds", write_crowds, 0},       {"places", write_loaded_places, 0},
                  {"branches", write_branches, 0},   {"groups", write_groups, 0},
                  {"sizes", write_sizes, 0},         {"relays", write_relays, 0},
                  {"experts", write_experts, 0}};

static const char *list_kinds(tt_arena *arena) {
  const char *list = generators[0].kind;
  for (int i = 1; i < TT_COUNT(generators); i++)
    list = tt_arena_printf(arena, "%s, %s", list, generators[i].kind);
  return list;
}

static const struct generator *choose_generator(const campaign *c, writer *w) {
  int total = 0;
  for (int i = 0; i < TT_COUNT(generators); i++)
    total += generators[i].weight;
  for (int i = 0, choice = below(w, total); i < TT_COUNT(generators); i++)
    if (c->kind ? !strcmp(c->kind, generators[i].kind) : (choice -= generators[i].weight) < 0)
      return &generators[i];
  return NULL;
}

static const char *any_linalg_pass(writer *w) {
  if (one_in(w, 4)) {
    int sizes[] = {NUMBER_OF(w, 0, 1, 4, 16), 0, 0};
    sizes[1] = NUMBER_OF(w, 0, 3, 8, 32), sizes[2] = NUMBER_OF(w, 0, 5, 16);
    return FORMAT(w, "linalg-tile{tile-sizes=%d,%d,%d}", sizes[0], sizes[1], sizes[2]);
  }
  return ONE_OF(w, "convert-elementwise-to-linalg", "linalg-generalize-named-ops", "linalg-fuse-elementwise-ops",
                "linalg-fuse-elementwise-ops", "linalg-fold-unit-extent-dims",
                "linalg-fold-reshape-ops-by-linearization", "linalg-inline-scalar-operands", "linalg-detensorize",
                "linalg-decompose-ops", "canonicalize", "cse", "loop-invariant-code-motion");
}

static const char *any_passes(writer *w, bool is_linalg) {
  const char *passes = "canonicalize";
  for (int i = 0; i < 6; i++)
    passes = FORMAT(w, "%s,%s",
                    is_linalg ? any_linalg_pass(w)
                              : ONE_OF(w, "canonicalize", "cse", "loop-invariant-code-motion", "triton-combine",
                                       "triton-fold-ranges", "triton-reorder-broadcast", "triton-expand-dots",
                                       "triton-rewrite-tensor-pointer"),
                    passes);
  if (!is_linalg || one_in(w, 2))
    return passes;
  return FORMAT(w,
                "%s,convert-elementwise-to-linalg,linalg-decompose-ops,linalg-comprehensive-module-bufferize{allow-"
                "return-memref=true preserve-arguments=true},"
                "convert-linalg-to-%sloops,canonicalize",
                passes, ONE_OF(w, "", "parallel-", "affine-"));
}

static void set_options(trial *t, const char *pass, const char *options) {
  const char *at = strstr(t->pipeline, pass), *rest = at ? at + strlen(pass) : NULL;
  if (rest)
    t->pipeline = FORMAT(&t->w, "%.*s{%s}%s", (int)(rest - t->pipeline), t->pipeline, options, rest);
}

static void list_passes(trial *t) { t->flags = FORMAT(&t->w, "%s--pass-pipeline='%s'", t->flags, t->pipeline); }

static bool choose_pipeline(const campaign *c, trial *t, tt_error *error) {
  writer *w = &t->w;
  tt_target_options options = {.target = c->target};
  t->exact_products = options.no_fp_fusion = !one_in(w, 4);
  options.num_warps = NUMBER_OF(w, 0, 0, 1, 2, 4, 4, 8, 8, 16);
  options.num_stages = NUMBER_OF(w, 0, 0, 1, 2, 3, 4, 5, 7);
  t->flags = options.no_fp_fusion ? "--fp-fusion=off " : "";
  if (!strcmp(c->target, PASSES_TARGET)) {
    t->pipeline = any_passes(w, !strncmp(t->text.chars, "func.", strlen("func.")));
    list_passes(t);
    return true;
  }
  tt_text text = {0};
  if (!tt_gpu_pipeline(&options, &text, error))
    return false;
  t->pipeline = FORMAT(w, "%s", text.chars);
  tt_text_free(&text);
  if (w->is_relayed) {
    set_options(t, "tritongpu-plan-roles", one_in(w, 4) ? "occupancy=0" : "occupancy=1");
    set_options(t, "tritongpu-relay-programs", "always=true");
    list_passes(t);
    return true;
  }
  t->flags = FORMAT(w, "%s--target=%s%s%s", t->flags, c->target,
                    options.num_warps ? FORMAT(w, " --num-warps=%d", options.num_warps) : "",
                    options.num_stages ? FORMAT(w, " --num-stages=%d", options.num_stages) : "");
  return true;
}

bool make_trial(const campaign *c, uint64_t seed, trial *t, tt_error *error) {
  *t = (trial){.w = {.state = tt_mix_bits(seed), .grid = {1, 1, 1}}};
  const struct generator *generator = choose_generator(c, &t->w);
  if (!generator)
    return tt_fail(error, "--kind takes one of %s", list_kinds(&t->w.arena));
  t->kind = generator->kind;
  generator->write(&t->w, &t->text);
  t->run = (tt_run_options){.device = c->device, .arguments = t->w.arguments, .threads = 1 + one_in(&t->w, 4)};
  t->run.interpreter.most_jumps = 99999; // a reduction may leave a loop without an end
  memcpy(t->run.grid, t->w.grid, sizeof t->run.grid);
  return choose_pipeline(c, t, error);
}

void free_trial(trial *t) {
  tt_text_free(&t->text);
  free_writer(&t->w);
}

void print_trial(const campaign *c, const trial *t, const tt_text *text, tt_text *out) {
  const int64_t *grid = t->run.grid;
  tt_text_printf(out, "// RUN: tt-opt %%s %s --verify-by-execution=%s --grid=%" PRId64 ",%" PRId64 ",%" PRId64,
                 t->flags, c->device_name, grid[0], grid[1], grid[2]);
  for (int i = 0; i < arrlen(t->run.arguments); i++)
    tt_text_printf(out, " --arg=%s", t->run.arguments[i]);
  tt_text_printf(out, " -o /dev/null\n\n%s", text->chars);
}

static void keep_first_error(const tt_diagnostic *diagnostic, void *data) {
  finding *f = data;
  if (diagnostic->severity == TT_SEVERITY_ERROR && !*f->message)
    snprintf(f->message, sizeof f->message, "%s", diagnostic->message);
}

typedef struct progress {
  tt_reference *reference;
  finding *finding;
} progress;

static bool check_pass(const tt_pass_info *pass, tt_module *module, double seconds, void *data) {
  (void)seconds;
  progress *p = data;
  if (tt_verify(module->op) && tt_reference_check(p->reference, module, TT_DEVICE_INTERPRETER, "it"))
    return true;
  finding first = *p->finding;
  snprintf(p->finding->message, sizeof first.message, "after %s: %.900s", pass->name, first.message);
  p->finding->verdict = DIFFERS;
  return false;
}

/// A block's shared memory is a limit of the chip's.
static verdict verdict_of_refusal(const finding *f) {
  return f->verdict == DIFFERS ? DIFFERS : strstr(f->message, "bytes of shared memory") ? TOO_LARGE : REFUSED;
}

static verdict compile_and_compare(const trial *t, tt_module *module, progress *p, bool after_each_pass) {
  tt_pipeline *pipeline = tt_pipeline_create(tt_all_passes);
  tt_error error;
  bool compiles = (tt_pipeline_parse(pipeline, t->pipeline, &error) || tt_op_error(module->op, "%s", error.message)) &&
                  tt_pipeline_run(pipeline, module, after_each_pass ? check_pass : NULL, p);
  tt_pipeline_destroy(pipeline);
  if (!compiles)
    return verdict_of_refusal(p->finding);
  return tt_verify(module->op) && tt_reference_check(p->reference, module, t->run.device, "it") ? AGREES : DIFFERS;
}

void run_trial(const trial *t, const tt_text *text, bool after_each_pass, finding *f) {
  *f = (finding){.verdict = CRASHES};
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_set_diagnostic_handler(ctx, keep_first_error, f);
  tt_module *module = tt_read_module(ctx, "program", text->chars, tt_text_length(text), TT_READ_IN_PLACE);
  progress p = {module ? tt_reference_create(module, &t->run, t->exact_products) : NULL, f};
  f->verdict = p.reference ? compile_and_compare(t, module, &p, after_each_pass) : INVALID;
  tt_reference_destroy(p.reference);
  tt_module_destroy(module);
  tt_context_destroy(ctx);
}

// Every pass is a flag. Passes and --target make one pipeline, in the order given.

#include "Options.h"

#include "../RunFlags.h"
#include "tt/IR/Printer.h"
#include "tt/IR/Reader.h"
#include "tt/Target/GPU/AllPasses.h"
#include "tt/Target/GPU/Pipeline.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// clang-format off
enum {
  TARGET = 256, CPU, NUM_WARPS, NUM_STAGES, FP_FUSION, COOPERATIVE, PDL, MAXNREG, NUM_CTAS, PASS_PIPELINE, STOP_AFTER,
  DISABLE_PASS, PRINT_ANALYSIS, PRINT_LAYOUTS, REMARKS, DUMP_PIPELINE, PRINT_AFTER_ALL, TIMING, PRINT_GENERIC,
  PRINT_DEBUGINFO, ALLOW_UNKNOWN, VERIFY_EACH, SPLIT, VERIFY_DIAGNOSTICS, EXECUTE, ENTRY, GRID, ARG, PROGRAMS, REDUCE,
  VERSION, HELP, PASS,
};
// clang-format on

#define OPTIONAL_DEVICE "[DEVICE]"

static const struct flag {
  int id;
  const char *name, *value, *help;
} flags[] = {
    {TARGET, "target", "T",
     "Run the whole pipeline for a target such as sm_80 or sm_90a, or native for the GPU present"},
    {CPU, "cpu", "NAME", "For --target=cpu: another processor than this one, such as x86-64-v3 or neoverse-n1"},
    {NUM_WARPS, "num-warps", "N", "A hint for --target: the warps of a block"},
    {NUM_STAGES, "num-stages", "N", "A hint for --target: the stages of a pipelined loop"},
    {FP_FUSION, "fp-fusion", "on|off", "Whether a multiply and an add may be fused"},
    {COOPERATIVE, "cooperative", NULL, "Launch as a cooperative grid"},
    {PDL, "pdl", NULL, "Allow programmatic dependent launch"},
    {MAXNREG, "maxnreg", "N", "The most registers that a thread may use"},
    {NUM_CTAS, "num-ctas", "N", "Triton's launch option of that name"},
    {PASS_PIPELINE, "pass-pipeline", "TEXT", "Run passes, as in 'builtin.module(inline,tt.func(cse))'"},
    {STOP_AFTER, "stop-after", "PASS", "End the pipeline after the first run of a pass"},
    {DISABLE_PASS, "disable-pass", "PASS", "Leave a pass out of the pipeline"},
    {PRINT_ANALYSIS, "print-analysis", "NAME", "Print what an analysis finds, instead of the IR"},
    {PRINT_LAYOUTS, "print-layouts", NULL, "Draw each layout, instead of printing the IR"},
    {REMARKS, "remarks", NULL, "Say what the passes chose, and what would make a slow path fast"},
    {DUMP_PIPELINE, "dump-pass-pipeline", NULL, "Print the pipeline to standard error, as --pass-pipeline takes it"},
    {PRINT_AFTER_ALL, "mlir-print-ir-after-all", NULL, "Print the IR to standard error after each pass"},
    {TIMING, "mlir-timing", NULL, "Print the time of each pass to standard error"},
    {PRINT_GENERIC, "mlir-print-op-generic", NULL, "Print every op in generic form"},
    {PRINT_DEBUGINFO, "mlir-print-debuginfo", NULL, "Print source locations, as --target always does"},
    {ALLOW_UNKNOWN, "allow-unregistered-dialect", NULL, "Accept unknown ops in generic form"},
    {VERIFY_EACH, "verify-each", NULL, "Verify the IR after each pass, and not only after the last"},
    {EXECUTE, "verify-by-execution", OPTIONAL_DEVICE,
     "Interpret the IR after each pass and name the first that changes a result; then run it on a device"},
    {ENTRY, "entry", "NAME", "For that, as in tt-run"},
    {GRID, "grid", "X,Y,Z", "For that, as in tt-run"},
    {ARG, "arg", "VALUE", "For that, as in tt-run; without any, the arguments are generated"},
    {PROGRAMS, "programs", "A,B", "For that: only these programs of the grid, counted with x fastest"},
    {REDUCE, "reduce", "COMMAND", "Print the smallest part of the input on which a shell command still fails"},
    {SPLIT, "split-input-file", NULL, "Treat the parts between '// -----' lines as separate inputs"},
    {VERIFY_DIAGNOSTICS, "verify-diagnostics", NULL, "Check diagnostics against '// expected-error {{...}}' comments"},
    {VERSION, "version", NULL, "Print the version"},
    {HELP, "help", NULL, "Print this"},
};

/// A flag that shapes the pipeline, and is applied once the target's options are all known.
typedef struct action {
  int id;
  const char *name, *value;
} action;

typedef struct command_line {
  options *options;
  tt_target_options target;
  action *actions;
  bool describes_run;
  tt_error error;
  int status; // to exit with, if the tool does not go on
} command_line;

static void print_help(const options *o) {
  puts("usage: tt-opt [FILE] [FLAG...] [-o FILE]\n"
       "Reads IR from a file or standard input, runs passes on it in the order given, and prints it.\n");
  for (const struct flag *f = flags; f < flags + TT_COUNT(flags); f++)
    printf("  --%s%s%-*s %s\n", f->name, f->value ? "=" : " ", 28 - (int)strlen(f->name), f->value ? f->value : "",
           f->help);
  puts("\nTargets: cpu, sm_70, sm_75, sm_80, sm_86, sm_89, sm_90a, sm_100, sm_120, gfx90a, gfx942, spirv, pvc, native\n"
       "Example: tt-opt matmul.ttir --target=sm_90a --num-warps=8 | tt-translate -o matmul.bin");
  puts("\nPasses, with options as in --PASS=\"a=1 b=2,3\":\n");
  for (const tt_pass_info *const *table = o->passes; *table; table++)
    for (const tt_pass_info *pass = *table; pass->name; pass++) {
      printf("  --%s\n      %s\n", pass->name, pass->summary);
      for (const tt_option_info *option = pass->options; option && option < pass->options + pass->num_options; option++)
        printf("      %s=%s: %s\n", option->name, option->default_value, option->summary);
    }
}

static struct option *long_options(const options *o) {
  struct option *list = NULL;
  for (const struct flag *f = flags; f < flags + TT_COUNT(flags); f++)
    arrput(list, ((struct option){f->name,
                                  !f->value          ? no_argument
                                  : *f->value == '[' ? optional_argument
                                                     : required_argument,
                                  NULL, f->id}));
  int id = PASS; // getopt takes flags with one id for spellings of the same flag
  for (const tt_pass_info *const *table = o->passes; *table; table++)
    for (const tt_pass_info *pass = *table; pass->name; pass++)
      arrput(list, ((struct option){pass->name, optional_argument, NULL, id++}));
  arrput(list, (struct option){0});
  return list;
}

static bool read_count(command_line *c, action a, int *count) {
  char *end;
  long number = strtol(a.value, &end, 10);
  *count = (int)number;
  return (!*end && number > 0 && number <= INT32_MAX) ||
         tt_fail(&c->error, "--%s takes a positive integer, not '%s'", a.name, a.value);
}

static bool choose_report(command_line *c, const char *name) {
  tt_text names = {0};
  for (const tt_analysis_report *report = tt_analysis_reports; report->name; report++) {
    tt_text_printf(&names, "%s%s", names.chars ? ", " : "", report->name);
    if (!strcmp(report->name, name))
      c->options->report = report;
  }
  bool ok = c->options->report || tt_fail(&c->error, "there is no analysis '%s'; there are %s", name, names.chars);
  tt_text_free(&names);
  return ok;
}

static bool read_flag(command_line *c, action a) {
  options *o = c->options;
  switch (a.id) {
  case NUM_WARPS: return read_count(c, a, &c->target.num_warps);
  case NUM_STAGES: return read_count(c, a, &c->target.num_stages);
  case MAXNREG: return read_count(c, a, &c->target.maxnreg);
  case NUM_CTAS: return read_count(c, a, &c->target.num_ctas);
  case FP_FUSION:
    c->target.no_fp_fusion = !strcmp(a.value, "off");
    return c->target.no_fp_fusion || !strcmp(a.value, "on") ||
           tt_fail(&c->error, "--fp-fusion takes on or off, not '%s'", a.value);
  case PRINT_ANALYSIS:
  case PRINT_LAYOUTS:
    return o->report ? tt_fail(&c->error, "only one analysis is printed at a time")
                     : choose_report(c, a.id == PRINT_LAYOUTS ? "layouts" : a.value);
  case EXECUTE: o->executes = true; return !a.value || parse_device(a.value, &o->run.device, &c->error);
  case GRID: return parse_grid(a.value, o->run.grid, &c->error);
  case PROGRAMS: return parse_programs(a.value, &o->programs, &o->run.interpreter.programs, &c->error);
  case ENTRY: o->run.entry = a.value; break;
  case ARG: arrput(o->run.arguments, a.value); break;
  case REDUCE: o->reduce = a.value; break;
  case 'o': o->output = a.value; break;
  case CPU: c->target.cpu = a.value; break;
  case COOPERATIVE: c->target.cooperative = true; break;
  case PDL: c->target.pdl = true; break;
  case REMARKS: o->remarks = true; break;
  case DUMP_PIPELINE: o->dump_pipeline = true; break;
  case PRINT_AFTER_ALL: o->print_after_all = true; break;
  case TIMING: o->timing = true; break;
  case PRINT_GENERIC: o->print_flags |= TT_PRINT_GENERIC; break;
  case PRINT_DEBUGINFO: o->print_flags |= TT_PRINT_LOCATIONS; break;
  case ALLOW_UNKNOWN: o->read_flags |= TT_READ_UNKNOWN_OPS; break;
  case VERIFY_EACH: o->verify_each = true; break;
  case SPLIT: o->split = true; break;
  case VERIFY_DIAGNOSTICS: o->verify_diagnostics = true; break;
  default: arrput(c->actions, a);
  }
  return true;
}

static bool add_target(command_line *c, const char *target) {
  if (c->target.target)
    return tt_fail(&c->error, "--target is given twice");
  c->target.target = strcmp(target, "native") != 0 ? target : tt_native_target();
  c->options->print_flags |= TT_PRINT_LOCATIONS;
  tt_text text = {0};
  bool ok =
      tt_gpu_pipeline(&c->target, &text, &c->error) && tt_pipeline_parse(c->options->pipeline, text.chars, &c->error);
  tt_text_free(&text);
  return ok;
}

static bool add_passes(command_line *c, action a) {
  tt_pipeline *pipeline = c->options->pipeline;
  if (a.id >= PASS)
    return tt_pipeline_add(pipeline, tt_find_pass(c->options->passes, a.name, strlen(a.name)), a.value, &c->error);
  if (a.id == PASS_PIPELINE)
    return tt_pipeline_parse(pipeline, a.value, &c->error);
  return a.id != TARGET || add_target(c, a.value);
}

static bool build_pipeline(command_line *c) {
  c->options->has_passes = arrlen(c->actions) > 0;
  for (int i = 0; i < arrlen(c->actions); i++)
    if (!add_passes(c, c->actions[i]))
      return false;
  for (int id = DISABLE_PASS; id >= STOP_AFTER; id--)
    for (int i = 0; i < arrlen(c->actions); i++) {
      action a = c->actions[i];
      if (a.id == id &&
          !(id == STOP_AFTER ? tt_pipeline_stop_after : tt_pipeline_disable)(c->options->pipeline, a.value))
        return tt_fail(&c->error, "--%s: the pipeline has no pass '%s'; --dump-pass-pipeline shows it", a.name,
                       a.value);
    }
  return true;
}

static bool read_flags(command_line *c, int argc, char **argv, const struct option *list) {
  for (int id, index = 0; (id = getopt_long_only(argc, argv, "o:", list, &index)) != -1;) {
    if (id == HELP || id == VERSION) {
      if (id == HELP)
        print_help(c->options);
      else
        puts("tt-opt " TT_VERSION);
      c->status = 0;
      return false;
    }
    if (id == '?')
      return tt_fail(&c->error, "bad command line; --help lists the flags and passes");
    if (id != 'o')
      arrput(c->options->flags, tt_arena_printf(&c->options->arena, "--%s%s%s", list[index].name, optarg ? "=" : "",
                                                optarg ? optarg : ""));
    c->describes_run |= id >= ENTRY && id <= PROGRAMS;
    if (!read_flag(c, (action){id, list[index].name, optarg}))
      return false;
  }
  c->options->input = argv[optind];
  return argc - optind <= 1 ||
         tt_fail(&c->error, "there is one input file, but '%s' would be a second", argv[optind + 1]);
}

static bool check_flags(command_line *c) {
  options *o = c->options;
  o->exact_products = c->target.no_fp_fusion;
  if (c->describes_run && !o->executes)
    return tt_fail(&c->error, "--entry, --grid, --arg and --programs need --verify-by-execution");
  return !o->reduce || !(o->has_passes || o->executes || o->split || o->report) ||
         tt_fail(&c->error, "--reduce runs no passes of its own: put those flags in its command");
}

void free_options(options *o) {
  tt_pipeline_destroy(o->pipeline);
  arrfree(o->passes);
  arrfree(o->flags);
  arrfree(o->run.arguments);
  arrfree(o->programs);
  tt_arena_free(&o->arena);
}

bool parse_options(int argc, char **argv, const tt_pass_info *own_passes, options *o, int *status) {
  *o = (options){.run.grid = {1, 1, 1}};
  for (const tt_pass_info *const *table = tt_all_passes; *table; table++)
    arrput(o->passes, *table);
  arrput(o->passes, own_passes);
  arrput(o->passes, NULL);
  o->pipeline = tt_pipeline_create(o->passes);
  command_line c = {.options = o, .status = BAD_COMMAND_LINE};
  struct option *list = long_options(o);
  bool ok = read_flags(&c, argc, argv, list) && build_pipeline(&c) && check_flags(&c);
  *status = c.status;
  if (!ok && c.status)
    fprintf(stderr, "tt-opt: error: %s\n", c.error.message);
  arrfree(list);
  arrfree(c.actions);
  return ok;
}

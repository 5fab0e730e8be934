// tt-run: runs a kernel on a GPU or in the interpreter, with .npy files as its memory.

#include "RunFlags.h"

#include "tt/Driver/Compare.h"
#include "tt/IR/Dialect/All.h"
#include "tt/Support/File.h"

#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FAILED = 1, BAD_COMMAND_LINE = 2, MOST_THREADS = 4096 };

static const char usage[] =
    "usage: tt-run [FILE] [flags]\n"
    "Runs a function of an IR module, or of tt-translate's output.\n\n"
    "  --device=D             cuda, hip, level-zero, opencl, cpu or interp; default: what the input was compiled for,\n"
    "                         else the best present\n"
    "  --check                in the interpreter, look for races, undefined values, overflows and false hints\n"
    "  --check-leaks          in the interpreter, fail if a buffer is neither freed nor returned\n"
    "  --poison               in the interpreter, fill new buffers and empty tensors with NaN or -1, not zeros\n"
    "  --compare              run the device and the interpreter, and fail if their results differ\n"
    "  --programs=A,B         interpret only these programs of the grid, counted with x fastest\n"
    "  --entry=NAME           default: the only public function, else main\n"
    "  --grid=X[,Y[,Z]]       the range of tt.get_program_id; default 1\n"
    "  --arg=VALUE            one for each parameter: a number, @FILE.npy, random:SHAPE, empty:SHAPE,\n"
    "                         desc:ARRAY or ptrs:ARRAY,...\n"
    "  --save=N=FILE.npy      write the buffer of --arg number N (from 0) after the run\n"
    "  --result=K=FILE.npy    write the function's result K, which is otherwise printed\n"
    "  --benchmark=FILE.json  time further runs\n"
    "  --threads=N            on the CPU; default: one for each core\n"
    "  -o FILE                write what the program prints there; not for a kernel on a GPU\n"
    "  --version              print the version\n\n"
    "A SHAPE is like 64x128. Types that NumPy lacks, such as bf16, are unsigned integers of their width in .npy "
    "files.\n"
    "Example: tt-run softmax.ttir --grid=64 --arg=random:64x781 --arg=empty:64x781 --arg=781 --save=1=out.npy\n";

typedef struct command_line {
  tt_run_options options;
  int64_t *programs;
  bool compare;
  tt_error error;
} command_line;

static bool parse_threads(const char *text, int *threads, tt_error *error) {
  int64_t count;
  const char *rest = parse_count(text, &count);
  *threads = (int)count;
  return (rest && !*rest && count >= 1 && count <= MOST_THREADS) ||
         tt_fail(error, "--threads takes a number from 1 to 4096, not '%s'", text);
}

static bool parse_numbered_file(const char *text, tt_numbered_file **files, tt_error *error) {
  int64_t number;
  const char *rest = parse_count(text, &number);
  if (!rest || *rest != '=' || !rest[1])
    return tt_fail(error, "--save and --result take a number and a file, such as 2=out.npy, not '%s'", text);
  arrput(*files, ((tt_numbered_file){(int)number, rest + 1}));
  return true;
}

static bool parse_flag(int flag, command_line *c) {
  tt_run_options *options = &c->options;
  switch (flag) {
  case 'd': return parse_device(optarg, &options->device, &c->error);
  case 'g': return parse_grid(optarg, options->grid, &c->error);
  case 's': return parse_numbered_file(optarg, &options->saves, &c->error);
  case 'r': return parse_numbered_file(optarg, &options->results, &c->error);
  case 't': return parse_threads(optarg, &options->threads, &c->error);
  case 'P': return parse_programs(optarg, &c->programs, &options->interpreter.programs, &c->error);
  case 'C': return options->interpreter.checks_values = options->interpreter.checks_races = true;
  case 'c': return c->compare = true;
  case 'e': options->entry = optarg; return true;
  case 'b': options->benchmark = optarg; return true;
  case 'o': options->output = optarg; return true;
  case 'l': return options->check_leaks = true;
  case 'p': return options->poison = true;
  case 'a': arrput(options->arguments, optarg); return true;
  default: fputs(usage, stderr); return false;
  }
}

static bool check_flags(command_line *c, char **inputs) {
  const tt_run_options *o = &c->options;
  if (inputs[0] && inputs[1])
    return tt_fail(&c->error, "give at most one input file, not '%s'", inputs[1]);
  if (o->interpreter.checks_values && o->device != TT_DEVICE_INTERPRETER)
    return tt_fail(&c->error, "--check needs --device=interp");
  if (c->compare && o->device == TT_DEVICE_INTERPRETER)
    return tt_fail(&c->error, "--compare runs a device against the interpreter, so it needs another --device");
  if (c->compare && (o->saves || o->results || o->benchmark || o->output))
    return tt_fail(&c->error, "--compare writes no files");
  return !c->programs || c->compare || o->device == TT_DEVICE_INTERPRETER ||
         tt_fail(&c->error, "--programs needs --device=interp or --compare");
}

static bool compare(tt_module *module, const tt_run_options *options) {
  tt_reference *reference = tt_reference_create(module, options, false);
  bool ok = reference && tt_reference_check(reference, module, options->device, "the device");
  tt_reference_destroy(reference);
  return ok && puts("the device agrees with the interpreter") >= 0;
}

static int run(const char *input, const command_line *c) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_load_module(ctx, input);
  bool ok = module && (!c->options.interpreter.checks_values || tt_check_initialised(module, &c->options)) &&
            (c->compare ? compare : tt_run)(module, &c->options);
  tt_error error;
  if (!tt_write_file(NULL, NULL, 0, &error)) { // flushes what was printed
    fprintf(stderr, "tt-run: error: %s\n", error.message);
    ok = false;
  }
  tt_module_destroy(module);
  tt_context_destroy(ctx);
  return ok ? 0 : FAILED;
}

int main(int argc, char **argv) {
  static const struct option flags[] = {
      {"device", required_argument, NULL, 'd'},  {"check-leaks", no_argument, NULL, 'l'},
      {"poison", no_argument, NULL, 'p'},        {"check", no_argument, NULL, 'C'},
      {"compare", no_argument, NULL, 'c'},       {"programs", required_argument, NULL, 'P'},
      {"entry", required_argument, NULL, 'e'},   {"grid", required_argument, NULL, 'g'},
      {"arg", required_argument, NULL, 'a'},     {"save", required_argument, NULL, 's'},
      {"result", required_argument, NULL, 'r'},  {"benchmark", required_argument, NULL, 'b'},
      {"threads", required_argument, NULL, 't'}, {"version", no_argument, NULL, 'v'},
      {"help", no_argument, NULL, 'h'},          {0}};
  command_line c = {.options.grid = {1, 1, 1}};
  bool ok = true;
  int flag;
  while (ok && (flag = getopt_long_only(argc, argv, "o:", flags, NULL)) != -1 && flag != 'h' && flag != 'v')
    ok = parse_flag(flag, &c);
  int status = 0;
  if (!ok || (flag == -1 && !check_flags(&c, argv + optind)))
    status = BAD_COMMAND_LINE;
  else if (flag == 'h')
    fputs(usage, stdout);
  else if (flag == 'v')
    printf("tt-run %s\n", tt_version());
  else
    status = run(argv[optind], &c);
  if (*c.error.message)
    fprintf(stderr, "tt-run: error: %s\n", c.error.message);
  arrfree(c.options.arguments);
  arrfree(c.options.saves);
  arrfree(c.options.results);
  arrfree(c.programs);
  return status;
}

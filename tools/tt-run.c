// tt-run: runs a kernel on a GPU or in the interpreter, with .npy files as its memory.

#include "tt/Driver/Driver.h"
#include "tt/IR/Dialect/All.h"

#include <ctype.h>
#include <getopt.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { FAILED = 1, BAD_COMMAND_LINE = 2, MOST_THREADS = 4096 };

static const char usage[] =
    "usage: tt-run [FILE] [flags]\n"
    "Runs a function of an IR module, or of tt-translate's output.\n\n"
    "  --device=D             cuda, hip, cpu or interp; default: what the input was compiled for, else the best "
    "present\n"
    "  --check-leaks          in the interpreter, fail if a buffer is neither freed nor returned\n"
    "  --poison               in the interpreter, fill new buffers and empty tensors with NaN or -1, not zeros\n"
    "  --entry=NAME           default: the only public function, else main\n"
    "  --grid=X[,Y[,Z]]       the range of tt.get_program_id; default 1\n"
    "  --arg=VALUE            one for each parameter: a number, @FILE.npy, desc:@FILE.npy or ptrs:@A.npy,@B.npy\n"
    "  --save=N=FILE.npy      write the buffer of --arg number N (from 0) after the run\n"
    "  --result=K=FILE.npy    write the function's result K, which is otherwise printed\n"
    "  --benchmark=FILE.json  time further runs\n"
    "  --threads=N            on the CPU; default: one for each core\n"
    "  -o FILE                write what the interpreter prints there\n";

static bool refuse(const char *expected, const char *given) {
  fprintf(stderr, "tt-run: error: %s, not '%s'\n", expected, given);
  return false;
}

/// Returns what follows the number, or NULL.
static const char *parse_count(const char *text, int64_t *count) {
  char *end;
  *count = strtoll(text, &end, 10);
  return isdigit((unsigned char)*text) && *count <= INT32_MAX ? end : NULL;
}

static bool parse_grid(const char *text, int64_t grid[3]) {
  grid[1] = grid[2] = 1;
  const char *rest = parse_count(text, &grid[0]);
  for (int d = 1; d < 3 && rest && *rest == ','; d++)
    rest = parse_count(rest + 1, &grid[d]);
  return (rest && !*rest) || refuse("--grid takes one to three sizes from 0 to 2147483647, such as 8,4", text);
}

static bool parse_threads(const char *text, int *threads) {
  int64_t count;
  const char *rest = parse_count(text, &count);
  *threads = (int)count;
  return (rest && !*rest && count >= 1 && count <= MOST_THREADS) ||
         refuse("--threads takes a number from 1 to 4096", text);
}

static bool parse_numbered_file(const char *text, tt_numbered_file **files) {
  int64_t number;
  const char *rest = parse_count(text, &number);
  if (!rest || *rest != '=' || !rest[1])
    return refuse("--save and --result take a number and a file, such as 2=out.npy", text);
  arrput(*files, ((tt_numbered_file){(int)number, rest + 1}));
  return true;
}

static bool parse_device(const char *text, tt_device *device) {
  *device = !strcmp(text, "cuda")     ? TT_DEVICE_CUDA
            : !strcmp(text, "hip")    ? TT_DEVICE_HIP
            : !strcmp(text, "cpu")    ? TT_DEVICE_CPU
            : !strcmp(text, "interp") ? TT_DEVICE_INTERPRETER
                                      : TT_DEVICE_DEFAULT;
  return *device != TT_DEVICE_DEFAULT || refuse("--device takes cuda, hip or interp", text);
}

static bool parse_flag(int flag, tt_run_options *options) {
  switch (flag) {
  case 'd': return parse_device(optarg, &options->device);
  case 'g': return parse_grid(optarg, options->grid);
  case 's': return parse_numbered_file(optarg, &options->saves);
  case 'r': return parse_numbered_file(optarg, &options->results);
  case 't': return parse_threads(optarg, &options->threads);
  case 'e': options->entry = optarg; return true;
  case 'b': options->benchmark = optarg; return true;
  case 'o': options->output = optarg; return true;
  case 'l': return options->check_leaks = true;
  case 'p': return options->poison = true;
  case 'a': arrput(options->arguments, optarg); return true;
  default: fputs(usage, stderr); return false;
  }
}

static int run(const char *input, const tt_run_options *options) {
  tt_context *ctx = tt_context_create(tt_all_dialects);
  tt_module *module = tt_load_module(ctx, input);
  bool ok = module && tt_run(module, options);
  if (module)
    tt_module_destroy(module);
  tt_context_destroy(ctx);
  return ok ? 0 : FAILED;
}

int main(int argc, char **argv) {
  static const struct option flags[] = {{"device", required_argument, NULL, 'd'},
                                        {"check-leaks", no_argument, NULL, 'l'},
                                        {"poison", no_argument, NULL, 'p'},
                                        {"entry", required_argument, NULL, 'e'},
                                        {"grid", required_argument, NULL, 'g'},
                                        {"arg", required_argument, NULL, 'a'},
                                        {"save", required_argument, NULL, 's'},
                                        {"result", required_argument, NULL, 'r'},
                                        {"benchmark", required_argument, NULL, 'b'},
                                        {"threads", required_argument, NULL, 't'},
                                        {"help", no_argument, NULL, 'h'},
                                        {0}};
  tt_run_options options = {.grid = {1, 1, 1}};
  bool ok = true;
  int flag;
  while (ok && (flag = getopt_long_only(argc, argv, "o:", flags, NULL)) != -1 && flag != 'h')
    ok = parse_flag(flag, &options);
  int status = 0;
  if (!ok || (flag != 'h' && argc - optind > 1 && !refuse("give at most one input file", argv[optind + 1])))
    status = BAD_COMMAND_LINE;
  else if (flag == 'h')
    fputs(usage, stdout);
  else
    status = run(argv[optind], &options);
  arrfree(options.arguments);
  arrfree(options.saves);
  arrfree(options.results);
  return status;
}

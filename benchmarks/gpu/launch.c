// The host's time for one launch through tt.h, beside a bare cuLaunchKernel of the same kernel. The GPU is idle before
// each batch, and a batch is too short to fill the driver's queue. Usage: launch EXAMPLES_FOLDER

#include "tt/tt.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <time.h>

#define CU(call) (void)((call) == CUDA_SUCCESS || die(#call))

enum { BATCH = 100, ROUNDS = 301, MOST_PARAMETERS = 8, SIDE = 256 };
typedef enum way { BARE, LAUNCH, CALL, WAYS } way;

typedef struct workload {
  const char *title, *file;
  int64_t grid[3];
  uint64_t words[MOST_PARAMETERS];
  int changed; // if not 0, the parameter that is a new size in each launch
  const tt_entry *kernel;
  CUfunction function;
  int threads;
  void *pointers[MOST_PARAMETERS];
  tt_arg args[MOST_PARAMETERS];
} workload;

static bool die(const char *message) {
  fprintf(stderr, "error: %s\n", message);
  exit(1);
}

static double microseconds(void) {
  struct timespec now;
  clock_gettime(CLOCK_MONOTONIC, &now);
  return 1e6 * (double)now.tv_sec + 1e-3 * (double)now.tv_nsec;
}

/// The bare launch is of the kernel's general variant, which takes only the caller's arguments.
static void prepare(workload *w, const char *folder) {
  static char text[1 << 16];
  snprintf(text, sizeof text, "%s/%s", folder, w->file);
  FILE *file = fopen(text, "r");
  size_t size = file ? fread(text, 1, sizeof text, file) : die(text);
  fclose(file);
  tt_error error;
  tt_program *program = tt_compile(text, size, NULL, &error);
  if (!program || !(w->kernel = tt_program_find(program, NULL, &error)))
    die(error.message);
  CUmodule module;
  CU(cuModuleLoadData(&module, tt_program_assembly(program)));
  CU(cuModuleGetFunction(&w->function, module, w->kernel->name));
  CU(cuFuncSetAttribute(w->function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, w->kernel->shared_bytes));
  snprintf(text, sizeof text, ".entry %s(", w->kernel->name);
  w->threads = (int)strtol(strstr(strstr(tt_program_assembly(program), text), "ntid ") + strlen("ntid "), NULL, 10);
  for (int i = 0; i < w->kernel->parameter_count; i++) {
    w->pointers[i] = &w->words[i];
    w->args[i] = tt_entry_parameter(w->kernel, i)->kind == TT_SLOT_NUMBER
                     ? (tt_arg){TT_GIVEN_INTEGER, .integer = (int64_t)w->words[i]}
                     : (tt_arg){TT_GIVEN_POINTER, .pointer = (void *)w->words[i]};
  }
}

static double time_batch(workload *w, way how, CUstream stream) {
  tt_error error;
  CU(cuStreamSynchronize(stream));
  double start = microseconds();
  for (int i = 0; i < BATCH; i++) {
    if (w->changed)
      w->args[w->changed].integer = (int64_t)(w->words[w->changed] = SIDE - (uint64_t)i);
    if (how == BARE)
      CU(cuLaunchKernel(w->function, (unsigned)w->grid[0], (unsigned)w->grid[1], 1, (unsigned)w->threads, 1, 1,
                        (unsigned)w->kernel->shared_bytes, stream, w->pointers, NULL));
    else if (how == LAUNCH ? !tt_launch(w->kernel, w->grid, w->words, stream, &error)
                           : !tt_call(w->kernel, w->grid, w->args, w->kernel->parameter_count, NULL, stream, &error))
      die(error.message);
  }
  return (microseconds() - start) / BATCH;
}

static int compare(const void *a, const void *b) {
  return (*(const double *)a > *(const double *)b) - (*(const double *)a < *(const double *)b);
}

int main(int argc, char **argv) {
  CUcontext context;
  CUstream stream;
  CUdeviceptr a, b, c;
  if (argc != 2)
    die("usage: launch EXAMPLES_FOLDER");
  CU(cuInit(0));
  CU(cuDevicePrimaryCtxRetain(&context, 0));
  CU(cuCtxSetCurrent(context));
  CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CU(cuMemAlloc(&a, 1 << 20));
  CU(cuMemAlloc(&b, 1 << 20));
  CU(cuMemAlloc(&c, 1 << 20));
  workload workloads[] = {
      {"softmax", "softmax.ttir", {4, 1, 1}, .words = {a, b, SIDE}},
      {"matmul, unaligned", "matmul.ttir", {2, 2, 1}, .words = {a, b, c, SIDE - 1, SIDE - 1, SIDE - 1}},
      {"matmul, with tensor maps", "matmul.ttir", {2, 2, 1}, .words = {a, b, c, SIDE, SIDE, SIDE}},
      {"the same, with new sizes", "matmul.ttir", {2, 2, 1}, .words = {a, b, c, SIDE, SIDE, SIDE}, .changed = 3}};
  printf("%-26s %15s %10s %10s   (median microseconds)\n", "", "cuLaunchKernel", "tt_launch", "tt_call");
  for (workload *w = workloads; w < workloads + sizeof workloads / sizeof *w; w++) {
    double times[WAYS][ROUNDS];
    prepare(w, argv[1]);
    for (int round = 0; round < ROUNDS; round++)
      for (way how = BARE; how < WAYS; how++)
        times[how][round] = time_batch(w, how, stream);
    for (way how = BARE; how < WAYS; how++)
      qsort(times[how], ROUNDS, sizeof **times, compare);
    printf("%-26s %15.2f %10.2f %10.2f\n", w->title, times[BARE][ROUNDS / 2], times[LAUNCH][ROUNDS / 2],
           times[CALL][ROUNDS / 2]);
  }
}

// Launches a matmul whose last programs are relayed: from two programs, on many streams at once, and in a graph, which
// does without a workspace. All must give the same bits. With MOCK it only makes the calls, which the mock prints.

#include "tt/tt.h"

#include <cuda.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define CU(call) ((call) == CUDA_SUCCESS || die(#call))
#define TT(call) ((call) || die(error.message))

enum { TILE = 128, TILES = 12, SIDE = TILE * TILES, DEPTH = 4096, STREAMS = 10, RESULT_BYTES = SIDE * SIDE * 4 };

static tt_error error;
static CUdeviceptr operand, results[STREAMS + 1];
static CUstream streams[STREAMS];

static bool die(const char *message) {
  printf("failed: %s\n", message);
  exit(1);
}

static tt_program *compile(const char *path) {
  static char text[1 << 16];
  FILE *file = fopen(path, "r");
  size_t size = file ? fread(text, 1, sizeof text, file) : die(path);
  fclose(file);
  tt_program *program = tt_compile(text, size, (const char *[]){"target=sm_90a", "cache=off", NULL}, &error);
  TT(program && tt_prepare(tt_program_entry(program, 0), &error));
  return program;
}

static void multiply(tt_program *program, int tiles, CUdeviceptr result, CUstream stream) {
  uint64_t arguments[] = {operand, operand, result, SIDE, SIDE, DEPTH};
  TT(tt_launch(tt_program_entry(program, 0), (int64_t[]){tiles, tiles, 1}, arguments, stream, &error));
}

static void set_up(void) {
  static uint16_t halves[SIDE * DEPTH];
  CUcontext context;
  CU(cuInit(0));
  CU(cuDevicePrimaryCtxRetain(&context, 0));
  CU(cuCtxSetCurrent(context));
  for (uint32_t i = 0; i < SIDE * DEPTH; i++)
    halves[i] = (uint16_t)((i * 2654435761u >> 16 & 0x83ff) | 0x3800);
  CU(cuMemAlloc(&operand, sizeof halves));
  CU(cuMemcpyHtoD(operand, halves, sizeof halves));
  for (int i = 0; i <= STREAMS; i++) {
    CU(cuMemAlloc(&results[i], RESULT_BYTES));
    CU(cuMemsetD32Async(results[i], 0, RESULT_BYTES / 4, NULL));
  }
  for (int i = 0; i < STREAMS; i++)
    CU(cuStreamCreate(&streams[i], CU_STREAM_NON_BLOCKING));
  CU(cuCtxSynchronize());
}

#ifndef MOCK
static void compare_with_graph(tt_program *program) {
  static char expected[RESULT_BYTES], found[RESULT_BYTES];
  CUgraph graph;
  CUgraphExec executable;
  CU(cuStreamBeginCapture(streams[0], CU_STREAM_CAPTURE_MODE_GLOBAL));
  multiply(program, TILES, results[STREAMS], streams[0]);
  multiply(program, TILES, results[1], NULL); // whose first workspace must not end the capture
  CU(cuStreamEndCapture(streams[0], &graph));
  CU(cuGraphInstantiate(&executable, graph, 0));
  CU(cuGraphLaunch(executable, streams[0]));
  for (int i = 0; i < 20 * STREAMS; i++)
    multiply(program, TILES, results[i % STREAMS], streams[i % STREAMS]);
  CU(cuCtxSynchronize());
  CU(cuMemcpyDtoH(expected, results[STREAMS], RESULT_BYTES));
  for (int i = 0; i < STREAMS; i++) {
    CU(cuMemcpyDtoH(found, results[i], RESULT_BYTES));
    if (memcmp(found, expected, RESULT_BYTES) != 0 || !(found[0] || found[1]))
      die("a stream's result is not the graph's");
  }
}
#endif

int main(int argc, char **argv) {
  if (argc != 2)
    die("usage: workspaces matmul.ttir");
  set_up();
  tt_program *first = compile(argv[1]), *second = compile(argv[1]);
  puts("one round");
  multiply(first, TILES - 1, results[0], streams[0]);
  puts("two programs");
  multiply(first, TILES, results[0], streams[0]);
  multiply(second, TILES, results[0], streams[0]);
  CU(cuCtxSynchronize());
  tt_program_free(first);
#ifndef MOCK
  compare_with_graph(second);
#endif
  puts("all streams");
  for (int i = 0; i < STREAMS; i++)
    multiply(second, TILES, results[i], streams[i]);
  CU(cuCtxSynchronize());
  tt_program_free(second);
  puts("a new program");
  first = compile(argv[1]);
  multiply(first, TILES, results[0], streams[0]);
  CU(cuCtxSynchronize());
  tt_program_free(first);
  for (int i = 0; i <= STREAMS; i++)
    CU(cuMemFree(results[i]));
  for (int i = 0; i < STREAMS; i++)
    CU(cuStreamDestroy(streams[i]));
  CU(cuMemFree(operand));
  puts("all done");
}

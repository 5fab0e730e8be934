// Uses tt.h beside the CUDA driver, as an application does. With MOCK it only makes the calls, which the mock prints.

#include "tt/tt.h"

#include <cuda.h>
#include <pthread.h>
#include <stdio.h>
#include <stdlib.h>

#define CU(call) ((call) == CUDA_SUCCESS || die(#call))
#define TT(call) ((call) || die(error.message))

enum { ROWS = 5, COLUMNS = 100, COUNT = ROWS * COLUMNS };

static _Thread_local tt_error error;
static CUstream stream;
static CUdeviceptr x, y;

// The mock allocates nothing in a launch, so any allocation there is the library's.
static _Thread_local int allocations;
#if defined(MOCK) && !defined(SANITIZED)
void *__libc_malloc(size_t size), *__libc_calloc(size_t count, size_t size), *__libc_realloc(void *old, size_t size);
void *malloc(size_t size) { return allocations++, __libc_malloc(size); }
void *calloc(size_t count, size_t size) { return allocations++, __libc_calloc(count, size); }
void *realloc(void *old, size_t size) { return allocations++, __libc_realloc(old, size); }
#endif

static bool die(const char *message) {
  printf("failed: %s\n", message);
  exit(1);
}

static void fill(CUdeviceptr memory, float value) {
  float values[COUNT];
  for (int i = 0; i < COUNT; i++)
    values[i] = value;
  CU(cuMemcpyHtoD(memory, values, sizeof values));
#ifndef MOCK
  CU(cuCtxSynchronize());
#endif
}

static void expect(const char *what, CUdeviceptr memory, int count, float value) {
#ifdef MOCK
  (void)memory, (void)count, (void)value;
#else
  float values[COUNT];
  CU(cuStreamSynchronize(stream));
  CU(cuMemcpyDtoH(values, memory, sizeof values));
  for (int i = 0; i < count; i++)
    if (!(values[i] > value * 0.999f && values[i] < value * 1.001f))
      die(what);
  fill(memory, 0);
#endif
  printf("done: %s\n", what);
}

static const tt_entry *compile(const char *path, const char *target, tt_program **program) {
  static char text[1 << 16];
  FILE *file = fopen(path, "r");
  size_t size = file ? fread(text, 1, sizeof text, file) : die(path);
  fclose(file);
  TT(*program = tt_compile(text, size, (const char *[]){target, "cache=off", NULL}, &error));
  return tt_program_entry(*program, 0);
}

static bool softmax(const tt_entry *kernel) {
  return tt_launch(kernel, (int64_t[]){ROWS, 1, 1}, (uint64_t[]){x, y, COLUMNS}, stream, &error);
}

static void *softmax_on_thread(void *kernel) { return TT(softmax(kernel)), NULL; }

static void use_another_context(const tt_entry *kernel) {
  CUcontext first, second;
  CUdeviceptr memory;
  CU(cuCtxGetCurrent(&first));
#if CUDA_VERSION >= 13000
  CU(cuCtxCreate(&second, NULL, 0, 0));
#else
  CU(cuCtxCreate(&second, 0, 0));
#endif
  CU(cuMemAlloc(&memory, COUNT * sizeof(float)));
  fill(memory, 1);
  TT(tt_launch(kernel, (int64_t[]){ROWS, 1, 1}, (uint64_t[]){memory, memory, COLUMNS}, NULL, &error));
  CU(cuCtxSynchronize());
  expect("another context", memory, COUNT, 1.f / COLUMNS);
  CU(cuMemFree(memory));
  CU(cuCtxSetCurrent(first));
}

static void *place(void *user, int index, const tt_tensor *result) {
  return index == 0 && result->device_type == (user == (void *)y ? TT_DL_CUDA : TT_DL_CPU) ? user : NULL;
}

static bool twice(const tt_entry *function, int64_t count, void *from, void *to) {
  tt_tensor input = {from, from == (void *)x ? TT_DL_CUDA : TT_DL_CPU, 0, 1, TT_DL_FLOAT, 32, 1, &count, NULL, 0};
  return tt_call(function, NULL, &(tt_arg){TT_GIVEN_TENSOR, .tensor = &input}, 1, &(tt_outputs){place, to}, stream,
                 &error);
}

/// On Hopper these sizes take the variant with tensor maps.
static void multiply(const char *path, const char *target) {
  tt_program *program;
  const tt_entry *kernel = compile(path, target, &program);
  TT(tt_prepare(kernel, &error));
  allocations = 0;
  TT(tt_launch(kernel, (int64_t[]){1, 1, 1}, (uint64_t[]){x, x, y, 16, 16, 16}, stream, &error));
  printf("allocations: %d\n", allocations);
  CU(cuCtxSynchronize());
  tt_program_free(program);
}

static void capture(const tt_entry *kernel, const tt_entry *function) {
#ifdef MOCK
  (void)kernel, (void)function;
#else
  for (int is_function = 0; is_function < 2; is_function++) {
    CUgraph graph;
    CUgraphExec executable;
    CU(cuStreamBeginCapture(stream, CU_STREAM_CAPTURE_MODE_GLOBAL));
    TT(is_function ? twice(function, COUNT, (void *)x, (void *)y) : softmax(kernel));
    CU(cuStreamEndCapture(stream, &graph));
    CU(cuGraphInstantiate(&executable, graph, 0));
    for (int value = 4; value < 6; value++) {
      fill(x, (float)value);
      CU(cuGraphLaunch(executable, stream));
      expect("a graph", y, COUNT, is_function ? 2.f * (float)value : 1.f / COLUMNS);
    }
  }
#endif
}

int main(int argc, char **argv) {
  if (argc != 5)
    die("usage: embed softmax.ttir program.mlir target=T matmul.ttir");
  tt_program *kernels, *functions;
  const tt_entry *kernel = compile(argv[1], argv[3], &kernels), *function = compile(argv[2], argv[3], &functions);
  CUcontext context;
  CU(cuInit(0));
  CU(cuDevicePrimaryCtxRetain(&context, 0));
  CU(cuCtxSetCurrent(context));
  CU(cuStreamCreate(&stream, CU_STREAM_NON_BLOCKING));
  CU(cuMemAlloc(&x, COUNT * sizeof(float)));
  CU(cuMemAlloc(&y, COUNT * sizeof(float)));
  fill(x, 3);

  TT(tt_prepare(kernel, &error));
  puts("prepared");
  TT(softmax(kernel) && softmax(kernel));
  expect("a kernel", y, COUNT, 1.f / COLUMNS);
  for (int i = 0; i < 2; i++) {
    pthread_t thread;
    pthread_create(&thread, NULL, softmax_on_thread, (void *)kernel);
    pthread_join(thread, NULL);
    expect("a thread without a context", y, COUNT, 1.f / COLUMNS);
  }
  use_another_context(kernel);

  float from[] = {1, 2, 3}, to[3] = {0};
  TT(twice(function, 3, from, to));
#ifndef MOCK
  TT(to[0] == 2 && to[2] == 6);
#endif
  puts("done: tensors on the host");
  for (int i = 0; i < 3; i++) {
    TT(twice(function, i ? COUNT : 7, (void *)x, (void *)y));
    expect("tensors on the device", y, i ? COUNT : 7, 6);
  }
  capture(kernel, function);
  multiply(argv[4], argv[3]);

  CU(cuCtxSynchronize());
  tt_program_free(kernels);
  tt_program_free(functions);
  CU(cuMemFree(x));
  CU(cuMemFree(y));
  CU(cuStreamDestroy(stream));
  puts("all done");
}

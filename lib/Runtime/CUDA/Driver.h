// The driver's entry points and the state behind a tt_cuda.

#ifndef TT_RUNTIME_CUDA_DRIVER_H
#define TT_RUNTIME_CUDA_DRIVER_H

#include "tt/Runtime/CUDA.h"

#include <cuda.h>

// cuda.h renames many of these by macro (cuMemAlloc_v2), which holds for the fields and the symbols looked up alike.
// clang-format off
#define TT_CUDA_FUNCTIONS(X)                                                                                           \
  X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain)   \
  X(cuDevicePrimaryCtxRelease) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxSetLimit)                \
  X(cuCtxSynchronize) X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemsetD32Async)                   \
  X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncSetAttribute) X(cuLaunchKernelEx)             \
  X(cuTensorMapEncodeTiled) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventElapsedTime)
// clang-format on

struct tt_cuda {
#define X(name) __typeof__(name) *name;
  TT_CUDA_FUNCTIONS(X)
#undef X
  CUdevice device;
  bool retained_context;
  int capability, multiprocessors, max_shared_bytes, max_blocks[3];
  CUdeviceptr *allocations;
  CUmodule *modules;
  tt_arena arena;
};

struct tt_cuda_kernel {
  tt_cuda *cuda;
  const tt_kernel *kernel;
  CUfunction *functions; // one for each variant
};

/// A launch with all its facts worked out, which can be queued many times.
typedef struct tt_cuda_prepared_launch {
  tt_cuda *cuda;
  const tt_variant *variant;
  CUfunction function; // NULL if the grid is empty
  CUlaunchConfig config;
  void **arguments;
} tt_cuda_prepared_launch;

bool tt_cuda_prepare(tt_arena *arena, const tt_cuda_kernel *kernel, const int64_t grid[3], const uint64_t *arguments,
                     tt_cuda_prepared_launch *launch, tt_error *error);
bool tt_cuda_queue(const tt_cuda_prepared_launch *launch, tt_error *error);

bool tt_cuda_check(const tt_cuda *cuda, CUresult result, const char *what, tt_error *error);
/// Calls the driver; `cuda` and `error` are in scope.
#define TT_CU(name, ...) tt_cuda_check(cuda, cuda->name(__VA_ARGS__), #name, error)

#endif

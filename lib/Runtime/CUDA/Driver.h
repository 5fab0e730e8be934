// The driver's entry points and the state behind a tt_cuda.

#ifndef TT_RUNTIME_CUDA_DRIVER_H
#define TT_RUNTIME_CUDA_DRIVER_H

#include "tt/Runtime/Vendor.h"

#include <cuda.h>

// cuda.h renames many of these by macro (cuMemAlloc_v2), which holds for the fields and the symbols looked up alike.
// clang-format off
#define TT_CUDA_FUNCTIONS(X)                                                                                           \
  X(cuInit) X(cuGetErrorName) X(cuGetErrorString) X(cuDeviceGet) X(cuDeviceGetAttribute) X(cuDevicePrimaryCtxRetain)   \
  X(cuDevicePrimaryCtxRelease) X(cuCtxGetCurrent) X(cuCtxSetCurrent) X(cuCtxGetDevice) X(cuCtxSetLimit)                \
  X(cuCtxGetId) X(cuCtxSynchronize) X(cuMemAlloc) X(cuMemFree) X(cuMemcpyHtoD) X(cuMemcpyDtoH) X(cuMemsetD32Async)                   \
  X(cuModuleLoadDataEx) X(cuModuleUnload) X(cuModuleGetFunction) X(cuFuncSetAttribute) X(cuLaunchKernelEx)             \
  X(cuTensorMapEncodeTiled) X(cuEventCreate) X(cuEventDestroy) X(cuEventRecord) X(cuEventElapsedTime)                \
  X(cuFuncGetAttribute) X(cuMemcpyDtoDAsync) X(cuStreamCreate) X(cuStreamDestroy) X(cuStreamWaitEvent)                 \
  X(cuMemAllocAsync) X(cuStreamGetId) X(cuStreamIsCapturing) X(cuThreadExchangeStreamCaptureMode)
// clang-format on

typedef struct tt_cuda {
  tt_runtime runtime;
#define X(name) __typeof__(name) *name;
  TT_CUDA_FUNCTIONS(X)
#undef X
  CUdevice device;
  CUcontext context;
  CUcontext retained_context; // if the thread that opened this had none
  unsigned long long context_id;
  uint64_t workspaces; // a bit for each that it has used
} tt_cuda;

static inline tt_cuda *tt_as_cuda(tt_runtime *r) { return (tt_cuda *)r; }

bool tt_cuda_load(tt_runtime *r, const tt_binary *binary, void **module, tt_error *error);
bool tt_cuda_find(tt_runtime *r, void *module, const tt_variant *variant, void **function, tt_error *error);
bool tt_cuda_usage(tt_runtime *r, void *function, int *registers, int *local_bytes, tt_error *error);
void *tt_cuda_encode_map(tt_runtime *r, tt_arena *arena, const tt_tensor_map *map, const uint64_t *values,
                         tt_error *error);
bool tt_cuda_queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error);

/// The address of the stream's workspace, or 0.
uint64_t tt_cuda_workspace(tt_cuda *cuda, CUstream stream);
void tt_cuda_release_workspaces(tt_cuda *cuda);

bool tt_cuda_check(const tt_cuda *cuda, CUresult result, const char *what, tt_error *error);
/// Calls the driver; the runtime `r` and `error` are in scope.
#define TT_CU(name, ...) tt_cuda_check(tt_as_cuda(r), tt_as_cuda(r)->name(__VA_ARGS__), #name, error)

#endif

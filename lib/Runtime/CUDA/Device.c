// Opens the driver and a device, and manages its memory.

#include "Driver.h"

#include <dlfcn.h>
#include <stdlib.h>

bool tt_cuda_check(const tt_cuda *cuda, CUresult result, const char *what, tt_error *error) {
  if (result == CUDA_SUCCESS)
    return true;
  const char *name = NULL, *description = NULL;
  cuda->cuGetErrorName(result, &name);
  cuda->cuGetErrorString(result, &description);
  return tt_fail(error, "%s failed: %s (%s, %d)", what, description ? description : "unknown error",
                 name ? name : "CUresult", result);
}

#define QUOTE(name) #name

static bool open_driver(tt_cuda *cuda, tt_error *error) {
  // The driver starts threads of its own, so it is never closed.
  void *library = dlopen("libcuda.so.1", RTLD_NOW);
  if (!library)
    return tt_fail(error, "cannot open the CUDA driver (%s): install NVIDIA's driver, or use --device=interp",
                   dlerror());
#define X(name)                                                                                                        \
  if (!(cuda->name = dlsym(library, QUOTE(name))))                                                                     \
    return tt_fail(error, "the CUDA driver lacks %s: update it to one for CUDA %d", QUOTE(name), CUDA_VERSION / 1000);
  TT_CUDA_FUNCTIONS(X)
#undef X
  return TT_CU(cuInit, 0);
}

static bool enter_context(tt_cuda *cuda, tt_error *error) {
  CUcontext context = NULL;
  if (!TT_CU(cuCtxGetCurrent, &context))
    return false;
  if (context)
    return TT_CU(cuCtxGetDevice, &cuda->device);
  cuda->retained_context =
      TT_CU(cuDeviceGet, &cuda->device, 0) && TT_CU(cuDevicePrimaryCtxRetain, &context, cuda->device);
  return cuda->retained_context && TT_CU(cuCtxSetCurrent, context);
}

static bool read_limits(tt_cuda *cuda, tt_error *error) {
  int major = 0, minor = 0;
  const struct {
    CUdevice_attribute attribute;
    int *value;
  } queries[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &cuda->multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &cuda->max_shared_bytes},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &cuda->max_blocks[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &cuda->max_blocks[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &cuda->max_blocks[2]},
  };
  for (int i = 0; i < TT_COUNT(queries); i++)
    if (!TT_CU(cuDeviceGetAttribute, queries[i].value, queries[i].attribute, cuda->device))
      return false;
  cuda->capability = major * 10 + minor;
  return true;
}

tt_cuda *tt_cuda_open(tt_error *error) {
  tt_arena arena = {0};
  tt_cuda *cuda = TT_NEW(&arena, tt_cuda);
  cuda->arena = arena;
  if (open_driver(cuda, error) && enter_context(cuda, error) && read_limits(cuda, error))
    return cuda;
  tt_cuda_close(cuda);
  return NULL;
}

void tt_cuda_close(tt_cuda *cuda) {
  for (int i = 0; i < arrlen(cuda->allocations); i++)
    cuda->cuMemFree(cuda->allocations[i]);
  for (int i = 0; i < arrlen(cuda->modules); i++)
    cuda->cuModuleUnload(cuda->modules[i]);
  if (cuda->retained_context) {
    cuda->cuCtxSetCurrent(NULL);
    cuda->cuDevicePrimaryCtxRelease(cuda->device);
  }
  arrfree(cuda->allocations);
  arrfree(cuda->modules);
  tt_arena arena = cuda->arena;
  tt_arena_free(&arena);
}

int tt_cuda_compute_capability(const tt_cuda *cuda) { return cuda->capability; }

bool tt_cuda_allocate(tt_cuda *cuda, size_t size, uint64_t *address, tt_error *error) {
  CUdeviceptr pointer;
  if (!TT_CU(cuMemAlloc, &pointer, TT_MAX(size, 1))) // the driver refuses a size of 0
    return false;
  arrput(cuda->allocations, pointer);
  *address = pointer;
  return true;
}

bool tt_cuda_upload(tt_cuda *cuda, uint64_t address, const void *data, size_t size, tt_error *error) {
  return !size || TT_CU(cuMemcpyHtoD, address, data, size);
}

bool tt_cuda_download(tt_cuda *cuda, void *data, uint64_t address, size_t size, tt_error *error) {
  return !size || TT_CU(cuMemcpyDtoH, data, address, size);
}

bool tt_cuda_synchronize(tt_cuda *cuda, tt_error *error) {
  return tt_cuda_check(cuda, cuda->cuCtxSynchronize(), "the kernel", error);
}

// A libcuda.so.1 for machines without a GPU. It is compiled against cuda.h, keeps device memory on the host, runs no
// kernels, and prints the calls that tests look at. MOCK_CUDA_FAIL names a step that then fails.

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float clock_ms; // a clear takes 0.08 ms and a launch 0.02
static _Thread_local CUcontext current;

static CUresult step(const char *name, CUresult failure) {
  const char *failing = getenv("MOCK_CUDA_FAIL");
  return failing && !strcmp(failing, name) ? failure : CUDA_SUCCESS;
}

CUresult cuInit(unsigned flags) { return step("init", CUDA_ERROR_NO_DEVICE); }
CUresult cuGetErrorName(CUresult error, const char **name) { return *name = "CUDA_ERROR_MOCK", CUDA_SUCCESS; }
CUresult cuGetErrorString(CUresult error, const char **text) { return *text = "mock failure", CUDA_SUCCESS; }
CUresult cuDeviceGet(CUdevice *device, int ordinal) { return *device = ordinal, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRetain(CUcontext *context, CUdevice device) { return *context = (CUcontext)1, CUDA_SUCCESS; }
CUresult cuDevicePrimaryCtxRelease(CUdevice device) { return CUDA_SUCCESS; }
CUresult cuCtxGetCurrent(CUcontext *context) { return *context = current, CUDA_SUCCESS; }
CUresult cuCtxSetCurrent(CUcontext context) { return current = context, CUDA_SUCCESS; }
#if CUDA_VERSION >= 13000
CUresult cuCtxCreate(CUcontext *context, CUctxCreateParams *parameters, unsigned flags, CUdevice device) {
#else
CUresult cuCtxCreate(CUcontext *context, unsigned flags, CUdevice device) {
#endif
  return current = *context = (CUcontext)2, CUDA_SUCCESS;
}
CUresult cuCtxGetId(CUcontext context, unsigned long long *id) {
  return (*id = (size_t)(context ? context : current)) ? CUDA_SUCCESS : CUDA_ERROR_INVALID_CONTEXT;
}
CUresult cuCtxGetDevice(CUdevice *device) { return *device = 0, CUDA_SUCCESS; }
CUresult cuCtxSetLimit(CUlimit limit, size_t value) { return CUDA_SUCCESS; }
CUresult cuCtxSynchronize(void) { return step("kernel", CUDA_ERROR_ASSERT); }

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR:
    *value = getenv("MOCK_CUDA_MAJOR") ? atoi(getenv("MOCK_CUDA_MAJOR")) : 9;
    break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; break;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = 132; break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = 232448; break;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *value = 0x7fffffff; break;
  default: *value = 65535;
  }
  return CUDA_SUCCESS;
}

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  *address = (CUdeviceptr)aligned_alloc(256, (size + 255) / 256 * 256);
  return size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemFree(CUdeviceptr address) { return free((void *)address), CUDA_SUCCESS; }
CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  return memcpy((void *)to, from, size), CUDA_SUCCESS;
}
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) { return memcpy(to, (void *)from, size), CUDA_SUCCESS; }

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  clock_ms += 0.08f;
  printf("clear %zu MB\n", count * 4 >> 20);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  const char *kind = memcmp(image, "\177ELF", 4) ? "ptx" : "cubin";
  CUresult result = step(kind, CUDA_ERROR_NO_BINARY_FOR_GPU);
  printf("load %s: %d\n", kind, result);
  *module = (CUmodule)current;
  return result;
}

CUresult cuModuleUnload(CUmodule module) {
  if (module != (CUmodule)current)
    abort();
  return CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
  return *f = (CUfunction)name, CUDA_SUCCESS;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction f) {
  return *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 40 : 8, CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute attribute, int value) { return CUDA_SUCCESS; }

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *base,
                                const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  printf("tensor map: type %d, swizzle %d, base at %d", type, swizzle, (int)((size_t)base % 256));
  for (unsigned d = 0; d < rank; d++)
    printf(", (size %lu, stride %lu, box %u)", sizes[d], d ? strides[d - 1] : 0, box[d]);
  puts("");
  return (size_t)map % 64 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction f, void **arguments, void **extra) {
  clock_ms += 0.02f;
  printf("launch %s: grid %u %u %u, threads %u", (const char *)f, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX);
  if (c->blockDimY > 1)
    printf(" by %u", c->blockDimY);
  printf(", shared %u", c->sharedMemBytes);
  for (const CUlaunchAttribute *a = c->attrs; a < c->attrs + c->numAttrs; a++) {
    if (a->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      printf(", cluster %u", a->value.clusterDim.x);
    else
      printf(a->id == CU_LAUNCH_ATTRIBUTE_COOPERATIVE ? ", cooperative" : ", pdl");
  }
  puts("");
  return CUDA_SUCCESS;
}

CUresult cuEventCreate(CUevent *event, unsigned flags) { return *event = malloc(sizeof(float)), CUDA_SUCCESS; }
CUresult cuEventDestroy(CUevent event) { return free(event), CUDA_SUCCESS; }
CUresult cuEventRecord(CUevent event, CUstream stream) { return *(float *)event = clock_ms, CUDA_SUCCESS; }
CUresult cuEventElapsedTime(float *ms, CUevent start, CUevent end) {
  return *ms = *(float *)end - *(float *)start, CUDA_SUCCESS;
}

CUresult cuMemcpyDtoDAsync(CUdeviceptr to, CUdeviceptr from, size_t size, CUstream stream) {
  return memcpy((void *)to, (void *)from, size), CUDA_SUCCESS;
}
CUresult cuStreamCreate(CUstream *stream, unsigned flags) { return *stream = malloc(1), CUDA_SUCCESS; }
CUresult cuStreamDestroy(CUstream stream) { return free(stream), CUDA_SUCCESS; }
CUresult cuStreamWaitEvent(CUstream stream, CUevent event, unsigned flags) { return CUDA_SUCCESS; }

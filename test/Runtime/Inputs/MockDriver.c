// A libcuda.so.1 for machines without a GPU. It is compiled against cuda.h, keeps device memory on the host, and prints
// the calls that tests look at. MOCK_CUDA_FAIL names a step that then fails. With MOCK_CUDA_RUN it prints nothing, and
// runs the kernels' PTX in the simulator.

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(default)
#include <cuda.h>
#pragma GCC visibility pop

#include "Simulator/Simulator.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static float clock_ms; // a clear takes 0.08 ms and a launch 0.02
static _Thread_local CUcontext current;
static CUresult fault; // of a simulated kernel, until it is reported

struct CUmod_st {
  CUcontext context;
  sim_module *code;
  struct CUfunc_st *functions;
};

struct CUfunc_st {
  CUmodule module;
  struct CUfunc_st *next;
  char name[];
};

static bool simulates(void) { return getenv("MOCK_CUDA_RUN"); }

static int setting(const char *name, int otherwise) {
  const char *text = getenv(name);
  return text ? atoi(text) : otherwise;
}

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
CUresult cuCtxSynchronize(void) {
  if (!simulates())
    return step("kernel", CUDA_ERROR_ASSERT);
  CUresult result = fault;
  return fault = CUDA_SUCCESS, result;
}

CUresult cuDeviceGetAttribute(int *value, CUdevice_attribute attribute, CUdevice device) {
  switch (attribute) {
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR: *value = setting("MOCK_CUDA_MAJOR", 9); break;
  case CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR: *value = 0; break;
  case CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT: *value = setting("MOCK_CUDA_MULTIPROCESSORS", 132); break;
  case CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN: *value = 232448; break;
  case CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X: *value = 0x7fffffff; break;
  default: *value = 65535;
  }
  return CUDA_SUCCESS;
}

CUresult cuStreamGetId(CUstream stream, unsigned long long *id) { return *id = (size_t)stream, CUDA_SUCCESS; }
CUresult cuStreamIsCapturing(CUstream stream, CUstreamCaptureStatus *status) {
  return *status = setting("MOCK_CUDA_CAPTURE", CU_STREAM_CAPTURE_STATUS_NONE), CUDA_SUCCESS;
}
CUresult cuThreadExchangeStreamCaptureMode(CUstreamCaptureMode *mode) { return CUDA_SUCCESS; }

CUresult cuMemAlloc(CUdeviceptr *address, size_t size) {
  *address = (CUdeviceptr)aligned_alloc(256, (size + 255) / 256 * 256);
  if (simulates())
    sim_allow((void *)*address, size);
  return size ? CUDA_SUCCESS : CUDA_ERROR_INVALID_VALUE;
}

CUresult cuMemAllocAsync(CUdeviceptr *address, size_t size, CUstream stream) {
  if (!simulates())
    printf("allocate %zu MB on a stream\n", size >> 20);
  return step("workspace", CUDA_ERROR_OUT_OF_MEMORY) ? CUDA_ERROR_OUT_OF_MEMORY : cuMemAlloc(address, size);
}

CUresult cuMemFree(CUdeviceptr address) {
  if (simulates())
    sim_forbid((void *)address);
  return free((void *)address), CUDA_SUCCESS;
}

CUresult cuMemcpyHtoD(CUdeviceptr to, const void *from, size_t size) {
  return memcpy((void *)to, from, size), CUDA_SUCCESS;
}
CUresult cuMemcpyDtoH(void *to, CUdeviceptr from, size_t size) { return memcpy(to, (void *)from, size), CUDA_SUCCESS; }

CUresult cuMemsetD32Async(CUdeviceptr to, unsigned value, size_t count, CUstream stream) {
  clock_ms += 0.08f;
  for (size_t i = 0; simulates() && i < count; i++)
    ((unsigned *)to)[i] = value;
  if (!simulates())
    printf("clear %zu MB\n", count * 4 >> 20);
  return CUDA_SUCCESS;
}

CUresult cuModuleLoadDataEx(CUmodule *module, const void *image, unsigned count, CUjit_option *options, void **values) {
  const char *kind = memcmp(image, "\177ELF", 4) ? "ptx" : "cubin";
  CUresult result = step(kind, CUDA_ERROR_NO_BINARY_FOR_GPU);
  if (!simulates())
    printf("load %s: %d\n", kind, result);
  else if (strcmp(kind, "ptx"))
    result = CUDA_ERROR_NO_BINARY_FOR_GPU;
  if (result == CUDA_SUCCESS) {
    *module = malloc(sizeof **module);
    **module = (struct CUmod_st){current, simulates() ? sim_load(image) : NULL, NULL};
  }
  return result;
}

CUresult cuModuleUnload(CUmodule module) {
  if (module->context != current)
    abort();
  if (module->code)
    sim_unload(module->code);
  for (CUfunction f; (f = module->functions); free(f))
    module->functions = f->next;
  return free(module), CUDA_SUCCESS;
}

CUresult cuModuleGetFunction(CUfunction *f, CUmodule module, const char *name) {
  *f = malloc(sizeof **f + strlen(name) + 1);
  **f = (struct CUfunc_st){module, module->functions};
  memcpy((*f)->name, name, strlen(name) + 1);
  return module->functions = *f, CUDA_SUCCESS;
}
CUresult cuFuncGetAttribute(int *value, CUfunction_attribute attribute, CUfunction f) {
  return *value = attribute == CU_FUNC_ATTRIBUTE_NUM_REGS ? 40 : 8, CUDA_SUCCESS;
}

CUresult cuFuncSetAttribute(CUfunction f, CUfunction_attribute attribute, int value) { return CUDA_SUCCESS; }

CUresult cuTensorMapEncodeTiled(CUtensorMap *map, CUtensorMapDataType type, cuuint32_t rank, void *base,
                                const cuuint64_t *sizes, const cuuint64_t *strides, const cuuint32_t *box,
                                const cuuint32_t *steps, CUtensorMapInterleave interleave, CUtensorMapSwizzle swizzle,
                                CUtensorMapL2promotion promotion, CUtensorMapFloatOOBfill fill) {
  static const unsigned bytes[] = {1, 2, 4, 4, 8, 8, 2, 4, 8, 2}; // by CUtensorMapDataType
  sim_tensor_map fields = {(uintptr_t)base, .last_dim = rank - 1, .element_bytes = bytes[type], .swizzle = swizzle};
  for (unsigned d = 0; d < rank; d++) {
    fields.sizes[d] = (uint32_t)sizes[d];
    fields.box[d] = box[d];
  }
  memcpy(fields.strides, strides, (rank - 1) * sizeof *strides);
  memcpy(map, &fields, sizeof fields);
  if (simulates())
    return CUDA_SUCCESS;
  printf("tensor map: type %d, swizzle %d, base at %d", type, swizzle, (int)((size_t)base % 256));
  for (unsigned d = 0; d < rank; d++)
    printf(", (size %lu, stride %lu, box %u)", sizes[d], d ? strides[d - 1] : 0, box[d]);
  puts("");
  return (size_t)map % 64 ? CUDA_ERROR_INVALID_VALUE : CUDA_SUCCESS;
}

static CUresult simulate(const CUlaunchConfig *c, CUfunction f, void **arguments) {
  sim_launch launch = {{c->gridDimX, c->gridDimY, c->gridDimZ},
                       {c->blockDimX, c->blockDimY, c->blockDimZ},
                       {1, 1, 1},
                       c->sharedMemBytes,
                       arguments};
  for (const CUlaunchAttribute *a = c->attrs; a < c->attrs + c->numAttrs; a++)
    if (a->id == CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION)
      memcpy(launch.cluster, &a->value.clusterDim, sizeof launch.cluster);
  sim_outcome outcome = fault ? SIM_DONE : sim_run(f->module->code, f->name, &launch);
  if (outcome != SIM_DONE)
    fault = outcome == SIM_ASSERTED ? CUDA_ERROR_ASSERT : CUDA_ERROR_LAUNCH_FAILED;
  return CUDA_SUCCESS;
}

CUresult cuLaunchKernelEx(const CUlaunchConfig *c, CUfunction f, void **arguments, void **extra) {
  clock_ms += 0.02f;
  if (simulates())
    return simulate(c, f, arguments);
  printf("launch %s: grid %u %u %u, threads %u", f->name, c->gridDimX, c->gridDimY, c->gridDimZ, c->blockDimX);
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

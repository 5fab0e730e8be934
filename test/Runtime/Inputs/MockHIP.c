// A libamdhip64.so for machines without a GPU. It is compiled against HIP's header, keeps device memory on the host,
// and prints the calls that tests look at. MOCK_HIP_FAIL names a step that then fails, and MOCK_HIP_CHIP the device. If
// MOCK_HIP_KERNELS names a library from on_host.py, it prints nothing and runs the kernels in that.

#pragma GCC diagnostic ignored "-Wunused-parameter"
#pragma GCC visibility push(default)
#define __HIP_PLATFORM_AMD__
#include <hip/hip_runtime_api.h>

#include "HostWaves.h"

#include <dlfcn.h>
#include <elf.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#define SAY(...) (getenv("MOCK_HIP_KERNELS") ? 0 : printf(__VA_ARGS__))

static float clock_ms; // a clear takes 0.08 ms and a launch 0.02

static hipError_t step(const char *name, hipError_t failure) {
  const char *failing = getenv("MOCK_HIP_FAIL");
  return failing && !strcmp(failing, name) ? failure : hipSuccess;
}

const char *hipGetErrorName(hipError_t error) {
  return error == hipErrorNoDevice ? "hipErrorNoDevice" : "hipErrorMock";
}
hipError_t hipGetDeviceCount(int *count) { return *count = 1, step("device", hipErrorNoDevice); }
hipError_t hipGetDevice(int *device) { return *device = 0, hipSuccess; }
hipError_t hipDeviceSynchronize(void) { return step("kernel", hipErrorLaunchFailure); }

hipError_t hipGetDeviceProperties(hipDeviceProp_t *p, int device) {
  const char *chip = getenv("MOCK_HIP_CHIP");
  *p = (hipDeviceProp_t){
      .multiProcessorCount = 304, .sharedMemPerBlock = 65536, .maxGridSize = {0x7fffffff, 65536, 65536}};
  snprintf(p->gcnArchName, sizeof p->gcnArchName, "%s:sramecc+:xnack-", chip ? chip : "gfx942");
  return hipSuccess;
}

hipError_t hipMalloc(void **address, size_t size) {
  if (step("memory", hipErrorOutOfMemory))
    return hipErrorOutOfMemory;
  if (getenv("MOCK_HIP_MEMORY"))
    printf("allocate %zu\n", size);
  *address = aligned_alloc(256, (size + 255) / 256 * 256);
  return size ? hipSuccess : hipErrorInvalidValue;
}

hipError_t hipFree(void *address) { return free(address), hipSuccess; }
hipError_t hipMemcpy(void *to, const void *from, size_t size, hipMemcpyKind kind) {
  if (getenv("MOCK_HIP_MEMORY"))
    printf("%s %zu\n", kind == hipMemcpyHostToDevice ? "upload" : "download", size);
  return memcpy(to, from, size), hipSuccess;
}

hipError_t hipMemsetD32Async(hipDeviceptr_t to, int value, size_t count, hipStream_t stream) {
  clock_ms += 0.08f;
  SAY("clear %zu MB\n", count * 4 >> 20);
  return hipSuccess;
}

hipError_t hipModuleLoadData(hipModule_t *module, const void *image) {
  Elf64_Ehdr header;
  memcpy(&header, image, sizeof header);
  SAY("load a code object for machine 0x%x\n", header.e_flags & 0xff);
  const char *kernels = getenv("MOCK_HIP_KERNELS");
  dlopen("libamdhip64.so", RTLD_NOW | RTLD_NOLOAD | RTLD_GLOBAL); // the kernels call HostWaves.c
  *module = kernels ? dlopen(kernels, RTLD_NOW) : NULL;
  if (kernels && !*module)
    fprintf(stderr, "%s\n", dlerror());
  return header.e_type == ET_DYN && header.e_machine == EM_AMDGPU && (*module || !kernels) ? hipSuccess
                                                                                           : hipErrorInvalidImage;
}

hipError_t hipModuleUnload(hipModule_t module) { return hipSuccess; }

hipError_t hipModuleGetFunction(hipFunction_t *f, hipModule_t module, const char *name) {
  *f = module ? dlsym(module, name) : (hipFunction_t)name;
  return *f ? hipSuccess : hipErrorNotFound;
}

hipError_t hipModuleLaunchKernel(hipFunction_t f, unsigned x, unsigned y, unsigned z, unsigned threads, unsigned rows,
                                 unsigned layers, unsigned shared, hipStream_t stream, void **arguments, void **extra) {
  clock_ms += 0.02f;
  if (getenv("MOCK_HIP_STREAMS"))
    printf("stream %d launches\n", (int)(uintptr_t)stream);
  if (getenv("MOCK_HIP_KERNELS"))
    return run_on_host((host_kernel *)f, arguments, (unsigned[]){x, y, z}, (unsigned[]){threads, rows, layers})
               ? hipSuccess
               : hipErrorAssert;
  printf("launch %s: grid %u %u %u, threads %u %u %u, dynamic LDS %u\n", (const char *)f, x, y, z, threads, rows,
         layers, shared);
  return hipSuccess;
}

hipError_t hipModuleLaunchCooperativeKernel(hipFunction_t f, unsigned x, unsigned y, unsigned z, unsigned threads,
                                            unsigned rows, unsigned layers, unsigned shared, hipStream_t stream,
                                            void **arguments) {
  SAY("cooperative ");
  return hipModuleLaunchKernel(f, x, y, z, threads, rows, layers, shared, stream, arguments, NULL);
}

hipError_t hipEventCreate(hipEvent_t *event) { return *event = calloc(3, sizeof(float)), hipSuccess; }
hipError_t hipEventDestroy(hipEvent_t event) { return free(event), hipSuccess; }
hipError_t hipEventRecord(hipEvent_t event, hipStream_t stream) {
  if (stream && ((float *)event)[2]++) // it may still be pending
    abort();
  ((float *)event)[1] = (float)(uintptr_t)stream;
  return *(float *)event = clock_ms, hipSuccess;
}
hipError_t hipEventElapsedTime(float *ms, hipEvent_t start, hipEvent_t end) {
  return *ms = *(float *)end - *(float *)start, hipSuccess;
}

hipError_t hipMemcpyAsync(void *to, const void *from, size_t size, hipMemcpyKind kind, hipStream_t stream) {
  if (getenv("MOCK_HIP_MEMORY"))
    printf("copy %zu\n", size);
  return memcpy(to, from, size), hipSuccess;
}

hipError_t hipStreamCreateWithFlags(hipStream_t *stream, unsigned flags) {
  static uintptr_t streams;
  return *stream = (hipStream_t)++streams, hipSuccess;
}
hipError_t hipStreamDestroy(hipStream_t stream) { return hipSuccess; }
hipError_t hipStreamWaitEvent(hipStream_t stream, hipEvent_t event, unsigned flags) {
  if (getenv("MOCK_HIP_STREAMS"))
    printf("stream %d waits for stream %d\n", (int)(uintptr_t)stream, (int)((float *)event)[1]);
  return hipSuccess;
}

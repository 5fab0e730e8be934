// Opens the driver and a device, and passes on the calls for memory and events.

#include "Driver.h"

#include "tt/tt.h"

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

static bool open_driver(tt_runtime *r, tt_error *error) {
  tt_cuda *cuda = tt_as_cuda(r);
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

static bool enter_context(tt_runtime *r, tt_error *error) {
  tt_cuda *cuda = tt_as_cuda(r);
  CUcontext context = NULL;
  if (!TT_CU(cuCtxGetCurrent, &context))
    return false;
  if (context)
    return TT_CU(cuCtxGetDevice, &cuda->device);
  return TT_CU(cuDeviceGet, &cuda->device, 0) &&
         TT_CU(cuDevicePrimaryCtxRetain, &cuda->retained_context, cuda->device) &&
         TT_CU(cuCtxSetCurrent, cuda->retained_context);
}

/// A new context may get the address of one that has ended, but never its id.
static bool is_current(tt_runtime *r) {
  tt_cuda *cuda = tt_as_cuda(r);
  unsigned long long id;
  return cuda->cuCtxGetId(NULL, &id) == CUDA_SUCCESS && id == cuda->context_id;
}

static bool read_limits(tt_runtime *r, tt_error *error) {
  tt_cuda *cuda = tt_as_cuda(r);
  int major = 0, minor = 0;
  const struct {
    CUdevice_attribute attribute;
    int *value;
  } queries[] = {
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MAJOR, &major},
      {CU_DEVICE_ATTRIBUTE_COMPUTE_CAPABILITY_MINOR, &minor},
      {CU_DEVICE_ATTRIBUTE_MULTIPROCESSOR_COUNT, &r->multiprocessors},
      {CU_DEVICE_ATTRIBUTE_MAX_SHARED_MEMORY_PER_BLOCK_OPTIN, &r->max_shared_bytes},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_X, &r->max_blocks[0]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Y, &r->max_blocks[1]},
      {CU_DEVICE_ATTRIBUTE_MAX_GRID_DIM_Z, &r->max_blocks[2]},
  };
  for (int i = 0; i < TT_COUNT(queries); i++)
    if (!TT_CU(cuDeviceGetAttribute, queries[i].value, queries[i].attribute, cuda->device))
      return false;
  r->target = tt_arena_printf(&r->arena, "sm_%d%d%s", major, minor, major == 9 && !minor ? "a" : "");
  r->dlpack_type = TT_DL_CUDA;
  r->ordinal = cuda->device;
  return TT_CU(cuCtxGetCurrent, &cuda->context) && TT_CU(cuCtxGetId, NULL, &cuda->context_id);
}

static void leave_context(tt_runtime *r) {
  tt_cuda *cuda = tt_as_cuda(r);
  tt_cuda_release_workspaces(cuda);
  if (cuda->retained_context && !r->is_shared) {
    cuda->cuCtxSetCurrent(NULL);
    cuda->cuDevicePrimaryCtxRelease(cuda->device);
  }
}

static bool allocate(tt_runtime *r, size_t size, uint64_t *address, tt_error *error) {
  CUdeviceptr pointer = 0;
  bool ok = TT_CU(cuMemAlloc, &pointer, size);
  *address = pointer;
  return ok;
}

static bool upload(tt_runtime *r, uint64_t address, const void *data, size_t size, tt_error *error) {
  return TT_CU(cuMemcpyHtoD, address, data, size);
}

static bool download(tt_runtime *r, void *data, uint64_t address, size_t size, tt_error *error) {
  return TT_CU(cuMemcpyDtoH, data, address, size);
}

static bool clear(tt_runtime *r, uint64_t address, size_t words, tt_error *error) {
  return TT_CU(cuMemsetD32Async, address, 0, words, NULL);
}

static bool synchronize(tt_runtime *r, tt_error *error) {
  return tt_cuda_check(tt_as_cuda(r), tt_as_cuda(r)->cuCtxSynchronize(), "the kernel", error);
}

static bool create_event(tt_runtime *r, void **event, tt_error *error) {
  CUevent created = NULL;
  bool ok = TT_CU(cuEventCreate, &created, CU_EVENT_DEFAULT);
  *event = created;
  return ok;
}

static bool record(tt_runtime *r, void *event, tt_error *error) { return TT_CU(cuEventRecord, event, NULL); }

static bool elapsed_ms(tt_runtime *r, void *start, void *end, float *ms, tt_error *error) {
  return TT_CU(cuEventElapsedTime, ms, start, end);
}

static bool copy(tt_runtime *r, uint64_t to, uint64_t from, size_t size, void *stream, tt_error *error) {
  return TT_CU(cuMemcpyDtoDAsync, to, from, size, stream);
}

static bool create_stream(tt_runtime *r, void **stream, tt_error *error) {
  CUstream created = NULL;
  bool ok = TT_CU(cuStreamCreate, &created, CU_STREAM_NON_BLOCKING);
  *stream = created;
  return ok;
}

static bool signal_event(tt_runtime *r, void *event, void *stream, tt_error *error) {
  return TT_CU(cuEventRecord, event, stream);
}

static bool await_event(tt_runtime *r, void *stream, void *event, tt_error *error) {
  return TT_CU(cuStreamWaitEvent, stream, event, CU_EVENT_WAIT_DEFAULT);
}

/// A program may be freed on any thread, and the driver releases things from the current context.
#define RELEASE(name, what)                                                                                            \
  do {                                                                                                                 \
    tt_cuda *cuda = tt_as_cuda(r);                                                                                     \
    CUcontext before = NULL;                                                                                           \
    cuda->cuCtxGetCurrent(&before);                                                                                    \
    cuda->cuCtxSetCurrent(cuda->context);                                                                              \
    cuda->name(what);                                                                                                  \
    cuda->cuCtxSetCurrent(before);                                                                                     \
  } while (0)

static void destroy_stream(tt_runtime *r, void *stream) { RELEASE(cuStreamDestroy, stream); }
static void free_memory(tt_runtime *r, uint64_t address) { RELEASE(cuMemFree, address); }
static void unload(tt_runtime *r, void *module) { RELEASE(cuModuleUnload, module); }
static void destroy_event(tt_runtime *r, void *event) { RELEASE(cuEventDestroy, event); }

tt_runtime *tt_cuda_open(tt_error *error) {
  static const tt_vendor_calls calls = {.close = leave_context,
                                        .is_current = is_current,
                                        .allocate = allocate,
                                        .free = free_memory,
                                        .upload = upload,
                                        .download = download,
                                        .clear = clear,
                                        .load = tt_cuda_load,
                                        .unload = unload,
                                        .find = tt_cuda_find,
                                        .usage = tt_cuda_usage,
                                        .encode_map = tt_cuda_encode_map,
                                        .queue = tt_cuda_queue,
                                        .synchronize = synchronize,
                                        .create_event = create_event,
                                        .destroy_event = destroy_event,
                                        .record = record,
                                        .elapsed_ms = elapsed_ms,
                                        .copy = copy,
                                        .create_stream = create_stream,
                                        .destroy_stream = destroy_stream,
                                        .signal = signal_event,
                                        .await = await_event};
  tt_runtime *r = tt_runtime_create(&calls, sizeof(tt_cuda));
  if (open_driver(r, error) && enter_context(r, error) && read_limits(r, error))
    return r;
  tt_runtime_close(r);
  return NULL;
}

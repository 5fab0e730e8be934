// AMD's GPUs, through the module API of HIP. What a kernel prints reaches standard output by HIP's own host calls.

#include "tt/Runtime/Vendor.h"
#include "tt/tt.h"

#define __HIP_PLATFORM_AMD__ // NOLINT(bugprone-reserved-identifier)
#include <hip/hip_runtime_api.h>

#include <dlfcn.h>
#include <string.h>

// ROCm 6 renames hipGetDeviceProperties by macro, so that the symbol goes with the header's struct.
// clang-format off
#define FUNCTIONS(X)                                                                                                   \
  X(hipGetErrorName) X(hipGetDeviceCount) X(hipGetDevice) X(hipGetDeviceProperties) X(hipDeviceSynchronize)            \
  X(hipMalloc) X(hipFree) X(hipMemcpy) X(hipMemsetD32Async) X(hipModuleLoadData) X(hipModuleUnload)                    \
  X(hipModuleGetFunction) X(hipModuleLaunchKernel) X(hipEventCreate) X(hipEventDestroy) X(hipEventRecord)              \
  X(hipEventElapsedTime) X(hipMemcpyAsync) X(hipStreamCreateWithFlags) X(hipStreamDestroy) X(hipStreamWaitEvent)
// clang-format on

typedef struct hip {
  tt_runtime runtime;
#define X(name) __typeof__(name) *name;
  FUNCTIONS(X)
#undef X
  /// hipModuleLaunchCooperativeKernel, which older releases lack.
  hipError_t (*launch_cooperative)(hipFunction_t, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned,
                                   hipStream_t, void **);
} hip;

static hip *as_hip(tt_runtime *r) { return (hip *)r; }
static void *pointer(uint64_t address) { return (void *)(uintptr_t)address; }

static bool check(tt_runtime *r, hipError_t result, const char *what, tt_error *error) {
  return result == hipSuccess || tt_fail(error, "%s failed: %s (%d)", what, as_hip(r)->hipGetErrorName(result), result);
}

#define CALL(name, ...) check(r, as_hip(r)->name(__VA_ARGS__), #name, error)
#define QUOTE(name) #name

static bool open_library(hip *h, tt_error *error) {
  // HIP starts threads of its own, so it is never closed.
  void *library = dlopen("libamdhip64.so", RTLD_NOW);
  if (!library)
    return tt_fail(error, "cannot open HIP (%s): install ROCm, or use --device=interp", dlerror());
#define X(name)                                                                                                        \
  if (!(h->name = dlsym(library, QUOTE(name))))                                                                        \
    return tt_fail(error, "HIP lacks %s: update it to version %d", QUOTE(name), HIP_VERSION_MAJOR);
  FUNCTIONS(X)
#undef X
  h->launch_cooperative = dlsym(library, "hipModuleLaunchCooperativeKernel");
  return true;
}

static bool open_device(tt_runtime *r, tt_error *error) {
  int count = 0, device;
  hipError_t result = as_hip(r)->hipGetDeviceCount(&count);
  if (result != hipSuccess || !count)
    return tt_fail(error, "HIP finds no AMD GPU (%s): use --device=interp", as_hip(r)->hipGetErrorName(result));
  hipDeviceProp_t properties;
  if (!CALL(hipGetDevice, &device) || !CALL(hipGetDeviceProperties, &properties, device))
    return false;
  // The name goes on with the device's modes, as in gfx942:sramecc+:xnack-. Our code suits all of them.
  r->target = tt_arena_string(&r->arena, properties.gcnArchName, strcspn(properties.gcnArchName, ":"));
  r->multiprocessors = properties.multiProcessorCount;
  r->max_shared_bytes = (int)properties.sharedMemPerBlock;
  memcpy(r->max_blocks, properties.maxGridSize, sizeof r->max_blocks);
  r->dlpack_type = TT_DL_ROCM;
  r->ordinal = device;
  return true;
}

static bool is_current(tt_runtime *r) {
  int device;
  return as_hip(r)->hipGetDevice(&device) == hipSuccess && device == r->ordinal;
}

static bool allocate(tt_runtime *r, size_t size, uint64_t *address, tt_error *error) {
  void *memory = NULL;
  bool ok = CALL(hipMalloc, &memory, size);
  *address = (uintptr_t)memory;
  return ok;
}

static bool upload(tt_runtime *r, uint64_t address, const void *data, size_t size, tt_error *error) {
  return CALL(hipMemcpy, pointer(address), data, size, hipMemcpyHostToDevice);
}

static bool download(tt_runtime *r, void *data, uint64_t address, size_t size, tt_error *error) {
  return CALL(hipMemcpy, data, pointer(address), size, hipMemcpyDeviceToHost);
}

static bool clear(tt_runtime *r, uint64_t address, size_t words, tt_error *error) {
  return CALL(hipMemsetD32Async, pointer(address), 0, words, NULL);
}

static bool load(tt_runtime *r, const tt_binary *binary, void **module, tt_error *error) {
  if (strcmp(binary->target, r->target) != 0)
    return tt_fail(error, "code for %s does not run on this device: compile it for %s", binary->target, r->target);
  if (!binary->object_size)
    return tt_fail(error, "the binary holds no code object");
  hipModule_t loaded = NULL;
  bool ok = CALL(hipModuleLoadData, &loaded, binary->object);
  *module = loaded;
  return ok;
}

static bool find(tt_runtime *r, void *module, const tt_variant *variant, void **function, tt_error *error) {
  hipFunction_t found = NULL;
  bool ok = CALL(hipModuleGetFunction, &found, module, variant->symbol);
  *function = found;
  return ok;
}

/// A kernel's LDS is part of its descriptor, so a launch adds only the dynamic part.
static bool queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error) {
  const unsigned *blocks = launch->blocks, *threads = launch->threads;
  for (int d = 0; d < 3; d++)
    if ((uint64_t)blocks[d] * threads[d] > UINT32_MAX) // a dispatch packet counts threads in 32 bits
      return tt_fail(error, "the grid needs %u blocks along %c, and the device allows %u of %u threads", blocks[d],
                     "xyz"[d], UINT32_MAX / threads[d], threads[d]);
  if (!launch->kernel->cooperative)
    return CALL(hipModuleLaunchKernel, launch->function, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                threads[2], launch->dynamic_shared_bytes, stream, launch->arguments, NULL);
  if (!as_hip(r)->launch_cooperative)
    return tt_fail(error, "HIP lacks hipModuleLaunchCooperativeKernel: update it to version 6");
  hipError_t result =
      as_hip(r)->launch_cooperative(launch->function, blocks[0], blocks[1], blocks[2], threads[0], threads[1],
                                    threads[2], launch->dynamic_shared_bytes, stream, launch->arguments);
  return check(r, result, "hipModuleLaunchCooperativeKernel", error);
}

static bool synchronize(tt_runtime *r, tt_error *error) {
  return check(r, as_hip(r)->hipDeviceSynchronize(), "the kernel", error);
}

static bool create_event(tt_runtime *r, void **event, tt_error *error) {
  hipEvent_t created = NULL;
  bool ok = CALL(hipEventCreate, &created);
  *event = created;
  return ok;
}

static bool record(tt_runtime *r, void *event, tt_error *error) { return CALL(hipEventRecord, event, NULL); }

static bool elapsed_ms(tt_runtime *r, void *start, void *end, float *ms, tt_error *error) {
  return CALL(hipEventElapsedTime, ms, start, end);
}

static bool copy(tt_runtime *r, uint64_t to, uint64_t from, size_t size, void *stream, tt_error *error) {
  return CALL(hipMemcpyAsync, pointer(to), pointer(from), size, hipMemcpyDeviceToDevice, stream);
}

static bool create_stream(tt_runtime *r, void **stream, tt_error *error) {
  hipStream_t created = NULL;
  bool ok = CALL(hipStreamCreateWithFlags, &created, hipStreamNonBlocking);
  *stream = created;
  return ok;
}

static bool signal_event(tt_runtime *r, void *event, void *stream, tt_error *error) {
  return CALL(hipEventRecord, event, stream);
}

static bool await_event(tt_runtime *r, void *stream, void *event, tt_error *error) {
  return CALL(hipStreamWaitEvent, stream, event, 0);
}

static void destroy_stream(tt_runtime *r, void *stream) { (void)as_hip(r)->hipStreamDestroy(stream); }
static void free_memory(tt_runtime *r, uint64_t address) { (void)as_hip(r)->hipFree(pointer(address)); }
static void unload(tt_runtime *r, void *module) { (void)as_hip(r)->hipModuleUnload(module); }
static void destroy_event(tt_runtime *r, void *event) { (void)as_hip(r)->hipEventDestroy(event); }

tt_runtime *tt_hip_open(tt_error *error) {
  static const tt_vendor_calls calls = {.is_current = is_current,
                                        .allocate = allocate,
                                        .free = free_memory,
                                        .upload = upload,
                                        .download = download,
                                        .clear = clear,
                                        .load = load,
                                        .unload = unload,
                                        .find = find,
                                        .queue = queue,
                                        .synchronize = synchronize,
                                        .create_event = create_event,
                                        .destroy_event = destroy_event,
                                        .record = record,
                                        .elapsed_ms = elapsed_ms,
                                        .copy = copy,
                                        .create_stream = create_stream,
                                        .destroy_stream = destroy_stream,
                                        .signal = signal_event,
                                        .await = await_event,
                                        .events_are_used_once = true};
  tt_runtime *r = tt_runtime_create(&calls, sizeof(hip));
  if (open_library(as_hip(r), error) && open_device(r, error))
    return r;
  tt_runtime_close(r);
  return NULL;
}

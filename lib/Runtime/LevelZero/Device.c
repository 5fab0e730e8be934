// Intel's GPUs, through Level Zero. Commands gather in one list, with a barrier after each, until the host needs their
// effects or the list is long. What a kernel prints reaches standard output when the list has run.

#include "tt/Runtime/SPIRV.h"

#include <level_zero/ze_api.h>

#include <dlfcn.h>
#include <stdio.h>

// clang-format off
#define FUNCTIONS(X)                                                                                                   \
  X(zeInit) X(zeDriverGet) X(zeDeviceGet) X(zeDeviceGetProperties) X(zeDeviceGetComputeProperties)                     \
  X(zeDeviceGetCommandQueueGroupProperties) X(zeContextCreate) X(zeContextDestroy) X(zeCommandQueueCreate)             \
  X(zeCommandQueueDestroy) X(zeCommandQueueExecuteCommandLists) X(zeCommandQueueSynchronize) X(zeCommandListCreate)    \
  X(zeCommandListDestroy) X(zeCommandListClose) X(zeCommandListReset) X(zeCommandListAppendBarrier)                    \
  X(zeCommandListAppendMemoryCopy) X(zeCommandListAppendMemoryFill) X(zeCommandListAppendLaunchKernel)                 \
  X(zeCommandListAppendLaunchCooperativeKernel) X(zeCommandListAppendWriteGlobalTimestamp) X(zeMemAllocDevice)         \
  X(zeMemAllocHost) X(zeMemFree) X(zeModuleCreate) X(zeModuleDestroy) X(zeModuleBuildLogGetString)                     \
  X(zeModuleBuildLogDestroy) X(zeKernelCreate) X(zeKernelDestroy) X(zeKernelGetProperties) X(zeKernelSetGroupSize)     \
  X(zeKernelSetArgumentValue) X(zeKernelSetIndirectAccess) X(zeKernelSuggestMaxCooperativeGroupCount)
// clang-format on

enum { MOST_HANDLES = 64, MOST_COMMANDS = 4096, STAMPS = 4096, ALIGNMENT = 128 };

typedef tt_spirv_kernel kernel;

typedef struct module {
  ze_module_handle_t handle;
  kernel *kernels; // which must end before it does
} module;

typedef struct level_zero {
  tt_spirv_runtime spirv;
#define X(name) __typeof__(name) *name;
  FUNCTIONS(X)
#undef X
  ze_driver_handle_t driver;
  ze_device_handle_t device;
  ze_device_properties_t properties;
  ze_context_handle_t context;
  ze_command_queue_handle_t queue;
  ze_command_list_handle_t list;
  int commands; // in the list
  uint32_t most_threads;
  bool cooperates;
  uint64_t *stamps; // an event is one of these, in the host's memory
  int stamps_given, stamps_in_use;
} level_zero;

static level_zero *as_ze(tt_runtime *r) { return (level_zero *)r; }
static void *pointer(uint64_t address) { return (void *)(uintptr_t)address; }

static const char *name_of(tt_runtime *r, ze_result_t result) {
  switch (result) {
#define X(name)                                                                                                        \
  case ZE_RESULT_ERROR_##name: return "ZE_RESULT_ERROR_" #name;
    // clang-format off
    X(DEVICE_LOST) X(OUT_OF_HOST_MEMORY) X(OUT_OF_DEVICE_MEMORY) X(MODULE_BUILD_FAILURE) X(MODULE_LINK_FAILURE)
    X(UNSUPPORTED_FEATURE) X(UNSUPPORTED_SIZE) X(INVALID_ARGUMENT) X(INVALID_KERNEL_NAME) X(INVALID_MODULE_UNLINKED)
    X(INVALID_GROUP_SIZE_DIMENSION) X(INVALID_KERNEL_ARGUMENT_SIZE)
    // clang-format on
#undef X
                default : return tt_arena_printf(&r->arena, "Level Zero's error 0x%x", result);
  }
}

static bool check(tt_runtime *r, ze_result_t result, const char *what, tt_error *error) {
  return result == ZE_RESULT_SUCCESS || tt_fail(error, "%s failed: %s", what, name_of(r, result));
}

#define CALL(name, ...) check(r, as_ze(r)->name(__VA_ARGS__), #name, error)

/// Drivers start threads of their own, so the loader is never closed.
static bool open_loader(level_zero *z, tt_error *error) {
  void *library = dlopen("libze_loader.so.1", RTLD_NOW);
#define X(name) &&(z->name = dlsym(library, #name))
  return (library FUNCTIONS(X)) ||
         tt_fail(error, "cannot open Level Zero (%s): install libze1 and libze-intel-gpu1, or use --device=opencl",
                 dlerror());
#undef X
}

static bool find_device(level_zero *z, tt_error *error) {
  ze_driver_handle_t drivers[MOST_HANDLES];
  uint32_t count = MOST_HANDLES;
  if (z->zeInit(ZE_INIT_FLAG_GPU_ONLY) || z->zeDriverGet(&count, drivers))
    count = 0;
  for (uint32_t i = 0; i < count; i++) {
    uint32_t devices = 1;
    z->driver = drivers[i];
    if (!z->zeDeviceGet(z->driver, &devices, &z->device) && devices)
      return true;
  }
  return tt_fail(error, "Level Zero finds no GPU: install its driver, libze-intel-gpu1, or use --device=opencl");
}

static bool describe_device(tt_runtime *r, tt_error *error) {
  level_zero *z = as_ze(r);
  z->properties.stype = ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES; // for which the timer's resolution is in nanoseconds
  ze_device_compute_properties_t limits = {.stype = ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES};
  if (!CALL(zeDeviceGetProperties, z->device, &z->properties) ||
      !CALL(zeDeviceGetComputeProperties, z->device, &limits))
    return false;
  tt_spirv_identify(r, z->properties.vendorId, z->properties.deviceId);
  r->multiprocessors = (int)(z->properties.numSlices * z->properties.numSubslicesPerSlice);
  r->max_shared_bytes = (int)TT_MIN(limits.maxSharedLocalMemory, INT32_MAX);
  r->max_blocks[0] = (int)TT_MIN(limits.maxGroupCountX, INT32_MAX);
  r->max_blocks[1] = (int)TT_MIN(limits.maxGroupCountY, INT32_MAX);
  r->max_blocks[2] = (int)TT_MIN(limits.maxGroupCountZ, INT32_MAX);
  z->spirv.max_buffer_bytes = z->properties.maxMemAllocSize;
  z->most_threads = limits.maxTotalGroupSize;
  return true;
}

static bool open_queue(tt_runtime *r, tt_error *error) {
  level_zero *z = as_ze(r);
  ze_command_queue_group_properties_t groups[MOST_HANDLES];
  uint32_t count = MOST_HANDLES, ordinal = 0;
  for (int i = 0; i < MOST_HANDLES; i++)
    groups[i] = (ze_command_queue_group_properties_t){.stype = ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES};
  if (!CALL(zeDeviceGetCommandQueueGroupProperties, z->device, &count, groups))
    return false;
  while (ordinal < count && !(groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE))
    ordinal++;
  if (ordinal == count)
    return tt_fail(error, "this device of Level Zero has no queue for kernels");
  z->cooperates = groups[ordinal].flags & ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
  ze_command_queue_desc_t queue = {ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC, .ordinal = ordinal};
  ze_command_list_desc_t list = {ZE_STRUCTURE_TYPE_COMMAND_LIST_DESC, .commandQueueGroupOrdinal = ordinal};
  return CALL(zeContextCreate, z->driver, &(ze_context_desc_t){.stype = ZE_STRUCTURE_TYPE_CONTEXT_DESC}, &z->context) &&
         CALL(zeCommandQueueCreate, z->context, z->device, &queue, &z->queue) &&
         CALL(zeCommandListCreate, z->context, z->device, &list, &z->list);
}

static bool run_list(tt_runtime *r, tt_error *error) {
  level_zero *z = as_ze(r);
  if (!z->commands)
    return true;
  z->commands = 0;
  fflush(stdout); // what the host has printed comes first
  bool ok = CALL(zeCommandListClose, z->list) && CALL(zeCommandQueueExecuteCommandLists, z->queue, 1, &z->list, NULL) &&
            check(r, z->zeCommandQueueSynchronize(z->queue, UINT64_MAX), "the kernel", error);
  ze_result_t reset = z->zeCommandListReset(z->list);
  return ok && check(r, reset, "zeCommandListReset", error);
}

/// Follows each command, since those of a list may overlap.
static bool end_command(tt_runtime *r, tt_error *error) {
  return CALL(zeCommandListAppendBarrier, as_ze(r)->list, NULL, 0, NULL) &&
         (++as_ze(r)->commands < MOST_COMMANDS || run_list(r, error));
}

static bool synchronize(tt_runtime *r, tt_error *error) {
  return run_list(r, error) && tt_spirv_check_assertions(r, error);
}

static void close_device(tt_runtime *r) {
  level_zero *z = as_ze(r);
  if (z->list)
    z->zeCommandListDestroy(z->list);
  if (z->queue)
    z->zeCommandQueueDestroy(z->queue);
  if (z->stamps)
    z->zeMemFree(z->context, z->stamps);
  if (z->context)
    z->zeContextDestroy(z->context);
}

static bool allocate(tt_runtime *r, size_t size, uint64_t *address, tt_error *error) {
  void *memory = NULL;
  ze_device_mem_alloc_desc_t kind = {.stype = ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  bool ok = tt_spirv_buffer_size(r, &size, error) &&
            CALL(zeMemAllocDevice, as_ze(r)->context, &kind, size, ALIGNMENT, as_ze(r)->device, &memory);
  *address = (uintptr_t)memory;
  return ok;
}

static void free_memory(tt_runtime *r, uint64_t address) {
  run_list(r, &(tt_error){0});
  as_ze(r)->zeMemFree(as_ze(r)->context, pointer(address));
}

static bool move(tt_runtime *r, void *to, const void *from, size_t size, tt_error *error) {
  return CALL(zeCommandListAppendMemoryCopy, as_ze(r)->list, to, from, size, NULL, 0, NULL) && end_command(r, error);
}

static bool upload(tt_runtime *r, uint64_t address, const void *data, size_t size, tt_error *error) {
  return move(r, pointer(address), data, size, error) && run_list(r, error);
}

static bool download(tt_runtime *r, void *data, uint64_t address, size_t size, tt_error *error) {
  return move(r, data, pointer(address), size, error) && synchronize(r, error);
}

static bool copy(tt_runtime *r, uint64_t to, uint64_t from, size_t size, void *stream, tt_error *error) {
  (void)stream;
  return to == from || move(r, pointer(to), pointer(from), size, error);
}

static bool clear(tt_runtime *r, uint64_t address, size_t words, tt_error *error) {
  static const uint32_t zero = 0;
  return CALL(zeCommandListAppendMemoryFill, as_ze(r)->list, pointer(address), &zero, 4, 4 * words, NULL, 0, NULL) &&
         end_command(r, error);
}

static const char *build_log(level_zero *z, ze_module_build_log_handle_t log) {
  size_t size = 0;
  z->zeModuleBuildLogGetString(log, &size, NULL);
  char *text = tt_arena_alloc(&z->spirv.runtime.arena, size + 1);
  z->zeModuleBuildLogGetString(log, &size, text);
  return text;
}

static bool load(tt_runtime *r, const tt_binary *binary, void **loaded, tt_error *error) {
  level_zero *z = as_ze(r);
  ze_module_desc_t code = {ZE_STRUCTURE_TYPE_MODULE_DESC, .format = ZE_MODULE_FORMAT_IL_SPIRV,
                           .inputSize = binary->object_size, .pInputModule = binary->object,
                           .pBuildFlags = tt_spirv_build_options(r, binary, "-ze", error)};
  if (!code.pBuildFlags)
    return false;
  if (z->spirv.max_buffer_bytes > UINT64_C(1) << 32) // the compiler may else compute offsets in 32 bits
    code.pBuildFlags = tt_arena_printf(&r->arena, "%s -ze-opt-greater-than-4GB-buffer-required", code.pBuildFlags);
  module *m = *loaded = TT_NEW(&r->arena, module);
  ze_module_build_log_handle_t log = NULL;
  ze_result_t result = z->zeModuleCreate(z->context, z->device, &code, &m->handle, &log);
  if (result)
    tt_spirv_refused(r, binary, name_of(r, result), log ? build_log(z, log) : NULL, error);
  if (log)
    z->zeModuleBuildLogDestroy(log);
  return !result;
}

static void unload(tt_runtime *r, void *loaded) {
  module *m = loaded;
  run_list(r, &(tt_error){0});
  for (kernel *k = m->kernels; k; k = k->next)
    as_ze(r)->zeKernelDestroy(k->handle);
  as_ze(r)->zeModuleDestroy(m->handle);
}

/// A kernel makes pointers of integers, so the driver cannot tell which memory it touches.
static bool find(tt_runtime *r, void *loaded, const tt_variant *variant, void **function, tt_error *error) {
  module *m = loaded;
  ze_kernel_handle_t handle;
  if (!CALL(zeKernelCreate, m->handle,
            &(ze_kernel_desc_t){ZE_STRUCTURE_TYPE_KERNEL_DESC, .pKernelName = variant->symbol}, &handle))
    return false;
  kernel *k = *function = TT_NEW(&r->arena, kernel);
  *k = (kernel){handle, .next = m->kernels};
  m->kernels = k;
  ze_kernel_properties_t properties = {.stype = ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES};
  ze_kernel_indirect_access_flags_t everywhere = ZE_KERNEL_INDIRECT_ACCESS_FLAG_DEVICE |
                                                 ZE_KERNEL_INDIRECT_ACCESS_FLAG_SHARED |
                                                 ZE_KERNEL_INDIRECT_ACCESS_FLAG_HOST;
  if (!CALL(zeKernelGetProperties, k->handle, &properties) || !CALL(zeKernelSetIndirectAccess, k->handle, everywhere))
    return false;
  k->parameters = properties.numKernelArgs;
  k->most_threads = as_ze(r)->most_threads;
  return tt_spirv_accept(r, variant, k, error);
}

static bool queue_together(tt_runtime *r, const kernel *k, const ze_group_count_t *grid, tt_error *error) {
  uint32_t most = 0;
  if (as_ze(r)->cooperates && !CALL(zeKernelSuggestMaxCooperativeGroupCount, k->handle, &most))
    return false;
  if ((double)grid->groupCountX * grid->groupCountY * grid->groupCountZ > most)
    return tt_fail(error, "this device runs at most %u blocks of a cooperative grid at once", most);
  return CALL(zeCommandListAppendLaunchCooperativeKernel, as_ze(r)->list, k->handle, grid, NULL, 0, NULL);
}

static bool queue_kernel(tt_runtime *r, const tt_prepared_launch *launch, tt_error *error) {
  const kernel *k = launch->function;
  ze_group_count_t grid = {launch->blocks[0], launch->blocks[1], launch->blocks[2]};
  bool ok = CALL(zeKernelSetGroupSize, k->handle, launch->threads[0], launch->threads[1], launch->threads[2]);
  for (uint32_t i = 0; ok && i < k->parameters; i++) {
    tt_spirv_argument a = tt_spirv_argument_of(r, launch, (int)i);
    ok = CALL(zeKernelSetArgumentValue, k->handle, i, a.size, a.value);
  }
  return ok &&
         (launch->kernel->cooperative
              ? queue_together(r, k, &grid, error)
              : CALL(zeCommandListAppendLaunchKernel, as_ze(r)->list, k->handle, &grid, NULL, 0, NULL)) &&
         end_command(r, error);
}

static bool queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error) {
  return tt_spirv_queue(r, launch, stream, queue_kernel, error);
}

static bool create_event(tt_runtime *r, void **event, tt_error *error) {
  level_zero *z = as_ze(r);
  ze_host_mem_alloc_desc_t kind = {.stype = ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  if (!z->stamps &&
      !CALL(zeMemAllocHost, z->context, &kind, STAMPS * sizeof *z->stamps, ALIGNMENT, (void **)&z->stamps))
    return false;
  if (z->stamps_given == STAMPS)
    return tt_fail(error, "there are at most %d events at a time", STAMPS);
  z->stamps_in_use++;
  *event = &z->stamps[z->stamps_given++];
  return true;
}

static void destroy_event(tt_runtime *r, void *event) {
  (void)event;
  if (!--as_ze(r)->stamps_in_use)
    as_ze(r)->stamps_given = 0;
}

static bool record(tt_runtime *r, void *event, tt_error *error) {
  return CALL(zeCommandListAppendWriteGlobalTimestamp, as_ze(r)->list, event, NULL, 0, NULL) && end_command(r, error);
}

static bool elapsed_ms(tt_runtime *r, void *start, void *end, float *ms, tt_error *error) {
  (void)error;
  const ze_device_properties_t *p = &as_ze(r)->properties;
  uint64_t ticks =
      tt_truncate_bits(*(uint64_t *)end - *(uint64_t *)start, (int)TT_MIN(TT_MAX(p->timestampValidBits, 1), 64));
  *ms = (float)ticks * (float)p->timerResolution / 1e6F;
  return true;
}

tt_runtime *tt_level_zero_open(tt_error *error) {
  static const tt_vendor_calls calls = {.close = close_device,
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
                                        .copy = copy};
  tt_runtime *r = tt_spirv_runtime_create(&calls, sizeof(level_zero));
  if (open_loader(as_ze(r), error) && find_device(as_ze(r), error) && describe_device(r, error) && open_queue(r, error))
    return r;
  tt_runtime_close(r);
  return NULL;
}

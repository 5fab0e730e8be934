// Any device of OpenCL 2.1 or later that takes SPIR-V. Memory is shared virtual memory, so that it has addresses. What
// a kernel prints reaches standard output through the driver.

#include "tt/Runtime/SPIRV.h"
#include "tt/Support/File.h"

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>

#include <dlfcn.h>
#include <stdio.h>
#include <string.h>

// clang-format off
#define FUNCTIONS(X)                                                                                                   \
  X(clGetPlatformIDs) X(clGetDeviceIDs) X(clGetDeviceInfo) X(clCreateContext) X(clReleaseContext)                      \
  X(clCreateCommandQueueWithProperties) X(clReleaseCommandQueue) X(clFinish) X(clFlush) X(clSVMAlloc) X(clSVMFree)     \
  X(clEnqueueSVMMemcpy) X(clEnqueueSVMMemFill) X(clCreateProgramWithIL) X(clBuildProgram) X(clGetProgramBuildInfo)     \
  X(clReleaseProgram) X(clCreateKernel) X(clReleaseKernel) X(clGetKernelInfo) X(clGetKernelWorkGroupInfo)              \
  X(clSetKernelArg) X(clSetKernelArgSVMPointer) X(clSetKernelExecInfo) X(clEnqueueNDRangeKernel)                       \
  X(clEnqueueMarkerWithWaitList) X(clGetEventProfilingInfo) X(clReleaseEvent)
// clang-format on

enum { MOST_PLATFORMS = 32, MOST_DEVICES = 64, ALIGNMENT = 128 };
enum { DEVICE_ID_INTEL = 0x4251 }; // of cl_intel_device_attribute_query

typedef tt_spirv_kernel kernel;

typedef struct opencl {
  tt_spirv_runtime spirv;
#define X(name) __typeof__(name) *name;
  FUNCTIONS(X)
#undef X
  cl_device_id device;
  cl_context context;
  cl_command_queue queue;
  void **memory; // stb_ds: all that is allocated, since a kernel may load addresses
  kernel *kernels;
} opencl;

static opencl *as_opencl(tt_runtime *r) { return (opencl *)r; }
static void *pointer(uint64_t address) { return (void *)(uintptr_t)address; }

static const char *name_of(tt_runtime *r, cl_int status) {
  switch (status) {
#define X(name)                                                                                                        \
  case name: return #name;
    // clang-format off
    X(CL_MEM_OBJECT_ALLOCATION_FAILURE) X(CL_OUT_OF_RESOURCES) X(CL_OUT_OF_HOST_MEMORY) X(CL_BUILD_PROGRAM_FAILURE)
    X(CL_INVALID_VALUE) X(CL_INVALID_BINARY) X(CL_INVALID_BUILD_OPTIONS) X(CL_INVALID_KERNEL_NAME) X(CL_INVALID_ARG_VALUE)
    X(CL_INVALID_ARG_SIZE) X(CL_INVALID_WORK_GROUP_SIZE) X(CL_INVALID_WORK_ITEM_SIZE) X(CL_INVALID_OPERATION)
    X(CL_INVALID_GLOBAL_WORK_SIZE) X(CL_INVALID_KERNEL_ARGS) X(CL_MEM_COPY_OVERLAP) X(CL_DEVICE_NOT_AVAILABLE)
    X(CL_COMPILER_NOT_AVAILABLE)
    // clang-format on
#undef X
                        default : return tt_arena_printf(&r->arena, "OpenCL's error %d", status);
  }
}

static bool check(tt_runtime *r, cl_int status, const char *what, tt_error *error) {
  return status == CL_SUCCESS || tt_fail(error, "%s failed: %s", what, name_of(r, status));
}

#define CALL(name, ...) check(r, as_opencl(r)->name(__VA_ARGS__), #name, error)
/// Leaves `*value` as it is if the device does not tell.
#define ASK(device, what, value) o->clGetDeviceInfo(device, what, sizeof *(value), value, NULL)

/// Drivers start threads of their own, so a loader is never closed.
static bool open_loader(opencl *o, const char *name) {
  void *library = dlopen(name, RTLD_NOW);
#define X(name) &&(o->name = dlsym(library, #name))
  return library FUNCTIONS(X);
#undef X
}

/// Our modules are of version 1.1, and OpenCL 2.1 promises only 1.0. Some drivers list just their newest.
static bool takes_our_spirv(const char *versions) {
  for (const char *at = versions; (at = strstr(at, "SPIR-V_1.")); at++)
    if (at[strlen("SPIR-V_1.")] > '0')
      return true;
  return false;
}

/// 0 for a device that cannot run our code, and most for a GPU.
static int rank_of(const opencl *o, cl_device_id device) {
  char versions[1024] = "";
  cl_device_svm_capabilities svm = 0;
  cl_device_type type = 0;
  cl_uint address_bits = 0;
  ASK(device, CL_DEVICE_IL_VERSION, &versions);
  ASK(device, CL_DEVICE_SVM_CAPABILITIES, &svm);
  ASK(device, CL_DEVICE_TYPE, &type);
  ASK(device, CL_DEVICE_ADDRESS_BITS, &address_bits);
  return !takes_our_spirv(versions) || !svm || address_bits != 64 ? 0 : type & CL_DEVICE_TYPE_GPU ? 2 : 1;
}

/// Takes a loader's best device if it outranks `*best`.
static bool choose_device(opencl *o, const char *loader, int *best) {
  if (!open_loader(o, loader))
    return false;
  cl_platform_id platforms[MOST_PLATFORMS];
  cl_device_id devices[MOST_DEVICES];
  cl_uint platform_count = 0;
  int before = *best;
  o->clGetPlatformIDs(MOST_PLATFORMS, platforms, &platform_count);
  for (cl_uint i = 0; i < TT_MIN(platform_count, MOST_PLATFORMS); i++) {
    cl_uint count = 0;
    o->clGetDeviceIDs(platforms[i], CL_DEVICE_TYPE_ALL, MOST_DEVICES, devices, &count);
    for (cl_uint j = 0; j < TT_MIN(count, MOST_DEVICES); j++) {
      int rank = rank_of(o, devices[j]);
      o->device = rank > *best ? devices[j] : o->device;
      *best = TT_MAX(*best, rank);
    }
  }
  return *best > before;
}

/// The build may have a loader with Intel's runtime for CPUs. That goes first, as it needs a newer C++ library than the
/// system's drivers would load.
static bool find_device(opencl *o, tt_error *error) {
  const char *own = tt_installed_file(&o->spirv.runtime.arena, "libOpenCL-cpu.so");
  int best = 0;
  bool has_own = choose_device(o, own, &best);
  bool found = choose_device(o, "libOpenCL.so.1", &best) || (has_own && open_loader(o, own));
  o->spirv.runtime.is_processor = best == 1;
  return found || tt_fail(error, "OpenCL finds no device that runs SPIR-V: install intel-opencl-icd for a GPU, or "
                                 "conda-forge's intel-opencl-rt for the CPU, or use --device=interp");
}

static bool open_device(tt_runtime *r, tt_error *error) {
  opencl *o = as_opencl(r);
  cl_uint units = 1, vendor = 0, id = 0;
  cl_ulong shared_bytes = 0;
  ASK(o->device, CL_DEVICE_MAX_COMPUTE_UNITS, &units);
  ASK(o->device, CL_DEVICE_VENDOR_ID, &vendor);
  ASK(o->device, DEVICE_ID_INTEL, &id);
  ASK(o->device, CL_DEVICE_LOCAL_MEM_SIZE, &shared_bytes);
  ASK(o->device, CL_DEVICE_MAX_MEM_ALLOC_SIZE, &o->spirv.max_buffer_bytes);
  tt_spirv_identify(r, vendor, r->is_processor ? 0 : id);
  r->multiprocessors = (int)units;
  r->max_shared_bytes = (int)TT_MIN(shared_bytes, INT32_MAX);
  r->max_blocks[0] = r->max_blocks[1] = r->max_blocks[2] = INT32_MAX;
  cl_int status;
  o->context = o->clCreateContext(NULL, 1, &o->device, NULL, NULL, &status);
  if (!check(r, status, "clCreateContext", error))
    return false;
  cl_queue_properties properties[] = {CL_QUEUE_PROPERTIES, CL_QUEUE_PROFILING_ENABLE, 0};
  o->queue = o->clCreateCommandQueueWithProperties(o->context, o->device, properties, &status);
  return check(r, status, "clCreateCommandQueueWithProperties", error);
}

static void close_device(tt_runtime *r) {
  opencl *o = as_opencl(r);
  for (kernel *k = o->kernels; k; k = k->next)
    o->clReleaseKernel(k->handle);
  if (o->queue)
    o->clReleaseCommandQueue(o->queue);
  if (o->context)
    o->clReleaseContext(o->context);
  arrfree(o->memory);
}

static bool allocate(tt_runtime *r, size_t size, uint64_t *address, tt_error *error) {
  opencl *o = as_opencl(r);
  if (!tt_spirv_buffer_size(r, &size, error))
    return false;
  void *memory = o->clSVMAlloc(o->context, CL_MEM_READ_WRITE, size, ALIGNMENT);
  if (!memory)
    return tt_fail(error, "clSVMAlloc failed for %zu bytes", size);
  arrput(o->memory, memory);
  *address = (uintptr_t)memory;
  return true;
}

static void free_memory(tt_runtime *r, uint64_t address) {
  opencl *o = as_opencl(r);
  o->clFinish(o->queue); // clSVMFree does not wait
  o->clSVMFree(o->context, pointer(address));
  for (ptrdiff_t i = arrlen(o->memory) - 1; i >= 0; i--)
    if (o->memory[i] == pointer(address))
      arrdelswap(o->memory, i);
}

static bool upload(tt_runtime *r, uint64_t address, const void *data, size_t size, tt_error *error) {
  return CALL(clEnqueueSVMMemcpy, as_opencl(r)->queue, CL_TRUE, pointer(address), data, size, 0, NULL, NULL);
}

static bool download(tt_runtime *r, void *data, uint64_t address, size_t size, tt_error *error) {
  return CALL(clEnqueueSVMMemcpy, as_opencl(r)->queue, CL_TRUE, data, pointer(address), size, 0, NULL, NULL) &&
         tt_spirv_check_assertions(r, error);
}

static bool copy(tt_runtime *r, uint64_t to, uint64_t from, size_t size, void *stream, tt_error *error) {
  (void)stream;
  return to == from ||
         CALL(clEnqueueSVMMemcpy, as_opencl(r)->queue, CL_FALSE, pointer(to), pointer(from), size, 0, NULL, NULL);
}

static bool clear(tt_runtime *r, uint64_t address, size_t words, tt_error *error) {
  return CALL(clEnqueueSVMMemFill, as_opencl(r)->queue, pointer(address), &(uint32_t){0}, 4, 4 * words, 0, NULL, NULL);
}

static const char *build_log(opencl *o, cl_program program) {
  size_t size = 0;
  o->clGetProgramBuildInfo(program, o->device, CL_PROGRAM_BUILD_LOG, 0, NULL, &size);
  char *log = tt_arena_alloc(&o->spirv.runtime.arena, size + 1);
  o->clGetProgramBuildInfo(program, o->device, CL_PROGRAM_BUILD_LOG, size, log, NULL);
  return log;
}

static bool load(tt_runtime *r, const tt_binary *binary, void **module, tt_error *error) {
  opencl *o = as_opencl(r);
  const char *options = tt_spirv_build_options(r, binary, "-cl", error);
  if (!options)
    return false;
  cl_int status;
  cl_program program = *module = o->clCreateProgramWithIL(o->context, binary->object, binary->object_size, &status);
  if (!program)
    return tt_spirv_refused(r, binary, name_of(r, status), NULL, error);
  if ((status = o->clBuildProgram(program, 1, &o->device, options, NULL, NULL)) == CL_SUCCESS)
    return true;
  tt_spirv_refused(r, binary, name_of(r, status), build_log(o, program), error);
  o->clReleaseProgram(program);
  return false;
}

static bool find(tt_runtime *r, void *module, const tt_variant *variant, void **function, tt_error *error) {
  opencl *o = as_opencl(r);
  cl_int status;
  kernel *k = *function = TT_NEW(&r->arena, kernel);
  *k = (kernel){o->clCreateKernel(module, variant->symbol, &status), .next = o->kernels};
  if (!check(r, status, "clCreateKernel", error))
    return false;
  o->kernels = k;
  return CALL(clGetKernelInfo, k->handle, CL_KERNEL_NUM_ARGS, sizeof k->parameters, &k->parameters, NULL) &&
         CALL(clGetKernelWorkGroupInfo, k->handle, o->device, CL_KERNEL_WORK_GROUP_SIZE, sizeof k->most_threads,
              &k->most_threads, NULL) &&
         tt_spirv_accept(r, variant, k, error);
}

static bool queue_kernel(tt_runtime *r, const tt_prepared_launch *launch, tt_error *error) {
  opencl *o = as_opencl(r);
  const kernel *k = launch->function;
  size_t all[3], block[3];
  for (int d = 0; d < 3; d++) {
    block[d] = launch->threads[d];
    all[d] = block[d] * launch->blocks[d];
  }
  if (launch->kernel->cooperative && memcmp(all, block, sizeof all) != 0)
    return tt_fail(error,
                   "OpenCL cannot promise that the blocks of a cooperative grid run at once: use --device=level-zero");
  for (cl_uint i = 0; i < k->parameters; i++) {
    tt_spirv_argument a = tt_spirv_argument_of(r, launch, (int)i);
    if (a.is_pointer ? !CALL(clSetKernelArgSVMPointer, k->handle, i, pointer(*(const uint64_t *)a.value))
                     : !CALL(clSetKernelArg, k->handle, i, a.size, a.value))
      return false;
  }
  fflush(stdout); // what the host has printed comes first
  return (!arrlen(o->memory) || CALL(clSetKernelExecInfo, k->handle, CL_KERNEL_EXEC_INFO_SVM_PTRS,
                                     sizeof *o->memory * arrlenu(o->memory), o->memory)) &&
         CALL(clEnqueueNDRangeKernel, o->queue, k->handle, 3, NULL, all, block, 0, NULL, NULL) &&
         CALL(clFlush, o->queue);
}

static bool queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error) {
  return tt_spirv_queue(r, launch, stream, queue_kernel, error);
}

static bool synchronize(tt_runtime *r, tt_error *error) {
  return check(r, as_opencl(r)->clFinish(as_opencl(r)->queue), "the kernel", error) &&
         tt_spirv_check_assertions(r, error);
}

// OpenCL makes an event for each command, so ours is a place for the latest marker's.

static bool create_event(tt_runtime *r, void **event, tt_error *error) {
  (void)error;
  *event = TT_NEW(&r->arena, cl_event);
  return true;
}

static void destroy_event(tt_runtime *r, void *event) {
  cl_event *marker = event;
  if (*marker)
    as_opencl(r)->clReleaseEvent(*marker);
  *marker = NULL;
}

static bool record(tt_runtime *r, void *event, tt_error *error) {
  destroy_event(r, event);
  return CALL(clEnqueueMarkerWithWaitList, as_opencl(r)->queue, 0, NULL, event);
}

static bool elapsed_ms(tt_runtime *r, void *start, void *end, float *ms, tt_error *error) {
  cl_ulong from = 0, to = 0;
  bool ok = CALL(clGetEventProfilingInfo, *(cl_event *)start, CL_PROFILING_COMMAND_END, sizeof from, &from, NULL) &&
            CALL(clGetEventProfilingInfo, *(cl_event *)end, CL_PROFILING_COMMAND_END, sizeof to, &to, NULL);
  *ms = (float)(to - from) / 1e6F;
  return ok;
}

static void unload(tt_runtime *r, void *module) { as_opencl(r)->clReleaseProgram(module); }

tt_runtime *tt_opencl_open(tt_error *error) {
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
  tt_runtime *r = tt_spirv_runtime_create(&calls, sizeof(opencl));
  if (find_device(as_opencl(r), error) && open_device(r, error))
    return r;
  tt_runtime_close(r);
  return NULL;
}

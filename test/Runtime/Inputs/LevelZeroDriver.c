// A driver for Level Zero's loader, which forwards to the first device of OpenCL. As on a GPU, a list's commands wait
// until it is executed. Its clock gains 1000 ticks of 80 ns with each launch, and has only 14 bits.
// TEST_DEVICE_ID gives the device's PCI id, and TEST_BUFFER_BYTES its limit on a buffer.

#define CL_TARGET_OPENCL_VERSION 210
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#pragma GCC diagnostic ignored "-Wunused-parameter"

enum { LAUNCH_TICKS = 1000, CLOCK_BITS = 14, MOST_ALLOCATIONS = 4096 };

static cl_platform_id platform;
static cl_device_id device;
static cl_context context;
static cl_command_queue queue;
static cl_event gate; // that the list's commands wait behind
static int is_closed;
static uint64_t ticks;
static void *allocations[MOST_ALLOCATIONS]; // the latest: OpenCL must be told which arguments are pointers
static unsigned allocation_count;

typedef struct kernel {
  cl_kernel handle;
  size_t block[3];
} kernel;

static ze_result_t result(cl_int status) { return status ? ZE_RESULT_ERROR_INVALID_ARGUMENT : ZE_RESULT_SUCCESS; }
static ze_result_t appended(cl_int status) { return result(status || is_closed); }

static ze_result_t init(ze_init_flags_t flags) {
  return clGetPlatformIDs(1, &platform, NULL) || clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, 1, &device, NULL)
             ? ZE_RESULT_ERROR_UNINITIALIZED
             : ZE_RESULT_SUCCESS;
}

static ze_result_t get_drivers(uint32_t *count, ze_driver_handle_t *drivers) {
  *count = 1;
  if (drivers)
    *drivers = (ze_driver_handle_t)platform;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_devices(ze_driver_handle_t driver, uint32_t *count, ze_device_handle_t *devices) {
  *count = 1;
  if (devices)
    *devices = (ze_device_handle_t)device;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_version(ze_driver_handle_t driver, ze_api_version_t *version) {
  *version = ZE_API_VERSION_1_0;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_driver_properties(ze_driver_handle_t driver, ze_driver_properties_t *properties) {
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_extensions(ze_driver_handle_t driver, uint32_t *count, ze_driver_extension_properties_t *all) {
  *count = 0;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_properties(ze_device_handle_t d, ze_device_properties_t *p) {
  const char *id = getenv("TEST_DEVICE_ID"), *most = getenv("TEST_BUFFER_BYTES");
  *p = (ze_device_properties_t){p->stype,
                                p->pNext,
                                ZE_DEVICE_TYPE_GPU,
                                .vendorId = 0x8086,
                                .maxMemAllocSize = most ? strtoull(most, NULL, 0) : 1 << 30,
                                .deviceId = id ? (uint32_t)strtoul(id, NULL, 0) : 0x56a0,
                                .numSubslicesPerSlice = 2,
                                .numSlices = 1,
                                .timerResolution = 80,
                                .timestampValidBits = CLOCK_BITS};
  return ZE_RESULT_SUCCESS;
}

static ze_result_t get_limits(ze_device_handle_t d, ze_device_compute_properties_t *p) {
  *p = (ze_device_compute_properties_t){p->stype,
                                        .maxTotalGroupSize = 512,
                                        .maxGroupCountX = UINT32_MAX,
                                        .maxGroupCountY = 65535,
                                        .maxGroupCountZ = 65535,
                                        .maxSharedLocalMemory = 65536};
  return ZE_RESULT_SUCCESS;
}

/// The first group only copies.
static ze_result_t get_groups(ze_device_handle_t d, uint32_t *count, ze_command_queue_group_properties_t *groups) {
  *count = 2;
  groups[0].flags = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
  groups[1].flags =
      ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COOPERATIVE_KERNELS;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t create_context(ze_driver_handle_t driver, const ze_context_desc_t *desc, ze_context_handle_t *made) {
  *made = (ze_context_handle_t)(context = clCreateContext(NULL, 1, &device, NULL, NULL, NULL));
  return result(!context);
}

static ze_result_t create_queue(ze_context_handle_t c, ze_device_handle_t d, const ze_command_queue_desc_t *desc,
                                ze_command_queue_handle_t *made) {
  *made = (ze_command_queue_handle_t)(queue = clCreateCommandQueueWithProperties(context, device, NULL, NULL));
  return result(!queue || desc->ordinal != 1);
}

static ze_result_t reset_list(ze_command_list_handle_t list) {
  is_closed = 0;
  gate = clCreateUserEvent(context, NULL);
  return result(clEnqueueBarrierWithWaitList(queue, 1, &gate, NULL));
}

static ze_result_t create_list(ze_context_handle_t c, ze_device_handle_t d, const ze_command_list_desc_t *desc,
                               ze_command_list_handle_t *made) {
  *made = (ze_command_list_handle_t)&gate;
  return reset_list(*made);
}

static ze_result_t close_list(ze_command_list_handle_t list) { return result(is_closed++); }

static ze_result_t open_gate(void) { return result(clSetUserEventStatus(gate, CL_COMPLETE) || clReleaseEvent(gate)); }

static ze_result_t execute(ze_command_queue_handle_t q, uint32_t count, ze_command_list_handle_t *lists,
                           ze_fence_handle_t fence) {
  return is_closed ? open_gate() : ZE_RESULT_ERROR_INVALID_ARGUMENT;
}

static ze_result_t synchronize(ze_command_queue_handle_t q, uint64_t timeout) { return result(clFinish(queue)); }

#define EVENTS ze_event_handle_t signal, uint32_t wait_count, ze_event_handle_t *waits

static ze_result_t barrier(ze_command_list_handle_t list, EVENTS) { return appended(CL_SUCCESS); }

static ze_result_t copy(ze_command_list_handle_t list, void *to, const void *from, size_t size, EVENTS) {
  return appended(clEnqueueSVMMemcpy(queue, CL_FALSE, to, from, size, 0, NULL, NULL));
}

/// Spares the tests the benchmark's clearing of a cache that is not there.
static ze_result_t fill(ze_command_list_handle_t list, void *to, const void *pattern, size_t pattern_size, size_t size,
                        EVENTS) {
  return appended(size >> 28 ? CL_SUCCESS : clEnqueueSVMMemFill(queue, to, pattern, pattern_size, size, 0, NULL, NULL));
}

static ze_result_t stamp(ze_command_list_handle_t list, uint64_t *to, EVENTS) {
  return fill(list, to, &(uint64_t){ticks % (1 << CLOCK_BITS)}, sizeof *to, sizeof *to, NULL, 0, NULL);
}

static ze_result_t launch(ze_command_list_handle_t list, ze_kernel_handle_t handle, const ze_group_count_t *grid,
                          EVENTS) {
  const kernel *k = (kernel *)handle;
  size_t all[] = {k->block[0] * grid->groupCountX, k->block[1] * grid->groupCountY, k->block[2] * grid->groupCountZ};
  ticks += LAUNCH_TICKS;
  return appended(clEnqueueNDRangeKernel(queue, k->handle, 3, NULL, all, k->block, 0, NULL, NULL));
}

static ze_result_t allocate_on_host(ze_context_handle_t c, const ze_host_mem_alloc_desc_t *desc, size_t size,
                                    size_t alignment, void **memory) {
  *memory = allocations[allocation_count++ % MOST_ALLOCATIONS] =
      clSVMAlloc(context, CL_MEM_READ_WRITE, size, (cl_uint)alignment);
  return *memory ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
}

static ze_result_t allocate(ze_context_handle_t c, const ze_device_mem_alloc_desc_t *desc, size_t size,
                            size_t alignment, ze_device_handle_t d, void **memory) {
  return allocate_on_host(c, NULL, size, alignment, memory);
}

static ze_result_t free_memory(ze_context_handle_t c, void *memory) {
  clSVMFree(context, memory);
  return ZE_RESULT_SUCCESS;
}

static ze_result_t create_module(ze_context_handle_t c, ze_device_handle_t d, const ze_module_desc_t *desc,
                                 ze_module_handle_t *made, ze_module_build_log_handle_t *log) {
  if (getenv("TEST_DEVICE_ID"))
    printf("build with %s\n", desc->pBuildFlags);
  cl_program program = clCreateProgramWithIL(context, desc->pInputModule, desc->inputSize, NULL);
  cl_int status = clBuildProgram(program, 1, &device, "-cl-fp32-correctly-rounded-divide-sqrt", NULL, NULL);
  char *text = calloc(1 << 16, 1);
  clGetProgramBuildInfo(program, device, CL_PROGRAM_BUILD_LOG, 1 << 16, text, NULL);
  *log = (ze_module_build_log_handle_t)text;
  *made = (ze_module_handle_t)program;
  return status ? ZE_RESULT_ERROR_MODULE_BUILD_FAILURE : ZE_RESULT_SUCCESS;
}

static ze_result_t get_log(ze_module_build_log_handle_t log, size_t *size, char *text) {
  if (text)
    snprintf(text, *size, "%s", (char *)log);
  *size = strlen((char *)log) + 1;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t create_kernel(ze_module_handle_t module, const ze_kernel_desc_t *desc, ze_kernel_handle_t *made) {
  kernel *k = calloc(1, sizeof *k);
  k->handle = clCreateKernel((cl_program)module, desc->pKernelName, NULL);
  *made = (ze_kernel_handle_t)k;
  return k->handle ? ZE_RESULT_SUCCESS : ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
}

static ze_result_t describe_kernel(ze_kernel_handle_t k, ze_kernel_properties_t *p) {
  return result(
      clGetKernelInfo(((kernel *)k)->handle, CL_KERNEL_NUM_ARGS, sizeof p->numKernelArgs, &p->numKernelArgs, NULL));
}

static ze_result_t set_block(ze_kernel_handle_t k, uint32_t x, uint32_t y, uint32_t z) {
  memcpy(((kernel *)k)->block, (size_t[]){x, y, z}, sizeof(size_t[3]));
  return ZE_RESULT_SUCCESS;
}

static ze_result_t set_argument(ze_kernel_handle_t k, uint32_t index, size_t size, const void *value) {
  cl_kernel handle = ((kernel *)k)->handle;
  for (int i = 0; value && size == sizeof(void *) && i < MOST_ALLOCATIONS; i++)
    if (allocations[i] && !memcmp(value, &allocations[i], size))
      return result(clSetKernelArgSVMPointer(handle, index, allocations[i]));
  return result(clSetKernelArg(handle, index, size, value));
}

static ze_result_t allow_access(ze_kernel_handle_t k, ze_kernel_indirect_access_flags_t flags) {
  return ZE_RESULT_SUCCESS;
}

static ze_result_t count_cooperating(ze_kernel_handle_t k, uint32_t *count) {
  *count = 2;
  return ZE_RESULT_SUCCESS;
}

static ze_result_t release(void *memory, cl_int status) {
  free(memory);
  return result(status);
}

static ze_result_t destroy_kernel(ze_kernel_handle_t k) { return release(k, clReleaseKernel(((kernel *)k)->handle)); }
static ze_result_t destroy_log(ze_module_build_log_handle_t log) { return release(log, CL_SUCCESS); }
static ze_result_t destroy_module(ze_module_handle_t module) { return result(clReleaseProgram((cl_program)module)); }
static ze_result_t destroy_list(ze_command_list_handle_t list) { return open_gate(); }
static ze_result_t destroy_queue(ze_command_queue_handle_t q) { return result(clReleaseCommandQueue(queue)); }
static ze_result_t destroy_context(ze_context_handle_t c) { return result(clReleaseContext(context)); }

// clang-format off
#define TABLE(Name, name, ...)                                                                          \
  __attribute__((visibility("default"))) ze_result_t zeGet##Name##ProcAddrTable(ze_api_version_t version, \
                                                                                ze_##name##_dditable_t *table) { \
    *table = (ze_##name##_dditable_t){__VA_ARGS__};                                                     \
    return ZE_RESULT_SUCCESS;                                                                           \
  }

TABLE(Global, global, .pfnInit = init)
TABLE(Driver, driver, .pfnGet = get_drivers, .pfnGetApiVersion = get_version, .pfnGetProperties = get_driver_properties,
      .pfnGetExtensionProperties = get_extensions)
TABLE(Device, device, .pfnGet = get_devices, .pfnGetProperties = get_properties, .pfnGetComputeProperties = get_limits,
      .pfnGetCommandQueueGroupProperties = get_groups)
TABLE(Context, context, .pfnCreate = create_context, .pfnDestroy = destroy_context)
TABLE(CommandQueue, command_queue, .pfnCreate = create_queue, .pfnDestroy = destroy_queue,
      .pfnExecuteCommandLists = execute, .pfnSynchronize = synchronize)
TABLE(CommandList, command_list, .pfnCreate = create_list, .pfnDestroy = destroy_list, .pfnClose = close_list,
      .pfnReset = reset_list, .pfnAppendWriteGlobalTimestamp = stamp, .pfnAppendBarrier = barrier,
      .pfnAppendMemoryCopy = copy, .pfnAppendMemoryFill = fill, .pfnAppendLaunchKernel = launch,
      .pfnAppendLaunchCooperativeKernel = launch)
TABLE(Mem, mem, .pfnAllocDevice = allocate, .pfnAllocHost = allocate_on_host, .pfnFree = free_memory)
TABLE(Module, module, .pfnCreate = create_module, .pfnDestroy = destroy_module)
TABLE(ModuleBuildLog, module_build_log, .pfnDestroy = destroy_log, .pfnGetString = get_log)
TABLE(Kernel, kernel, .pfnCreate = create_kernel, .pfnDestroy = destroy_kernel, .pfnSetGroupSize = set_block,
      .pfnSuggestMaxCooperativeGroupCount = count_cooperating, .pfnSetArgumentValue = set_argument,
      .pfnSetIndirectAccess = allow_access, .pfnGetProperties = describe_kernel)
TABLE(Image, image, 0) TABLE(Fence, fence, 0) TABLE(EventPool, event_pool, 0) TABLE(Event, event, 0)
TABLE(Sampler, sampler, 0) TABLE(PhysicalMem, physical_mem, 0) TABLE(VirtualMem, virtual_mem, 0)
    // clang-format on

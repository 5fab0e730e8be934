// Loads a binary's code, and turns the results of a kernel's launch program into a call of cuLaunchKernelEx.

#include "Driver.h"

#include <inttypes.h>
#include <string.h>

enum {
  PORTABLE_CLUSTER_SIZE = 8,
  PRINT_BUFFER_BYTES = 256 << 20, // the driver's buffer is circular: what does not fit is lost
};

/// A cubin fits one chip and needs a driver as new as its assembler; the driver can compile the PTX for others.
static bool load_module(tt_cuda *cuda, const tt_binary *binary, CUmodule *module, tt_error *error) {
  if (binary->object_size && cuda->cuModuleLoadDataEx(module, binary->object, 0, NULL, NULL) == CUDA_SUCCESS)
    return true;
  char log[1024] = "";
  CUjit_option options[] = {CU_JIT_ERROR_LOG_BUFFER, CU_JIT_ERROR_LOG_BUFFER_SIZE_BYTES};
  void *values[] = {log, (void *)(uintptr_t)sizeof log};
  CUresult result = cuda->cuModuleLoadDataEx(module, binary->assembly, TT_COUNT(options), options, values);
  tt_error reason;
  return tt_cuda_check(cuda, result, "cuModuleLoadDataEx", &reason) ||
         tt_fail(error, "cannot load code for %s on this sm_%d device: %s%s%s", binary->target, cuda->capability,
                 reason.message, *log ? "\n" : "", log);
}

static bool load_variant(tt_cuda *cuda, CUmodule module, const tt_variant *variant, CUfunction *function,
                         tt_error *error) {
  if (variant->shared_bytes > cuda->max_shared_bytes)
    return tt_fail(error, "'%s' needs %d bytes of shared memory and this device has %d: compile it for sm_%d",
                   variant->symbol, variant->shared_bytes, cuda->max_shared_bytes, cuda->capability);
  return TT_CU(cuModuleGetFunction, function, module, variant->symbol) &&
         TT_CU(cuFuncSetAttribute, *function, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, variant->shared_bytes) &&
         (variant->cluster_size <= PORTABLE_CLUSTER_SIZE ||
          TT_CU(cuFuncSetAttribute, *function, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
}

tt_cuda_kernel *tt_cuda_load(tt_cuda *cuda, const tt_binary *binary, const tt_kernel *kernel, tt_error *error) {
  // The driver refuses a new size once anything in the context has printed; the old one then serves.
  if (strstr(binary->assembly, "vprintf"))
    cuda->cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, PRINT_BUFFER_BYTES);
  CUmodule module;
  if (!load_module(cuda, binary, &module, error))
    return NULL;
  arrput(cuda->modules, module);
  tt_cuda_kernel *loaded = TT_NEW(&cuda->arena, tt_cuda_kernel);
  *loaded = (tt_cuda_kernel){cuda, kernel, TT_NEW_ARRAY(&cuda->arena, CUfunction, kernel->variant_count)};
  for (int i = 0; i < kernel->variant_count; i++)
    if (!load_variant(cuda, module, &kernel->variants[i], &loaded->functions[i], error))
      return NULL;
  return loaded;
}

/// Copies only move bits, but reducing stores compute in this type.
static CUtensorMapDataType element_type(tt_scalar_type type) {
  switch (type.width) {
  case 8: return CU_TENSOR_MAP_DATA_TYPE_UINT8;
  case 16:
    return type.format == TT_F16    ? CU_TENSOR_MAP_DATA_TYPE_FLOAT16
           : type.format == TT_BF16 ? CU_TENSOR_MAP_DATA_TYPE_BFLOAT16
                                    : CU_TENSOR_MAP_DATA_TYPE_UINT16;
  case 32: return type.format == TT_F32 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT32 : CU_TENSOR_MAP_DATA_TYPE_INT32;
  default: return type.format == TT_F64 ? CU_TENSOR_MAP_DATA_TYPE_FLOAT64 : CU_TENSOR_MAP_DATA_TYPE_INT64;
  }
}

static CUtensorMap *encode_tensor_map(tt_arena *arena, const tt_cuda *cuda, const tt_tensor_map *map,
                                      const uint64_t *values, tt_error *error) {
  cuuint64_t sizes[TT_TENSOR_MAP_MAX_RANK], strides[TT_TENSOR_MAP_MAX_RANK] = {0};
  cuuint32_t box[TT_TENSOR_MAP_MAX_RANK], steps[TT_TENSOR_MAP_MAX_RANK];
  for (int d = 0; d < map->rank; d++) {
    sizes[d] = values[map->sizes[d]];
    if (d)
      strides[d - 1] = values[map->strides[d - 1]];
    box[d] = (cuuint32_t)map->box[d];
    steps[d] = 1;
  }
  CUtensorMapSwizzle swizzle = map->swizzle == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                               : map->swizzle == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                               : map->swizzle == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                    : CU_TENSOR_MAP_SWIZZLE_NONE;
  char *space = tt_arena_alloc(arena, 2 * sizeof(CUtensorMap));
  CUtensorMap *encoded = (CUtensorMap *)(space + -(uintptr_t)space % sizeof(CUtensorMap));
  bool ok = TT_CU(cuTensorMapEncodeTiled, encoded, element_type(map->element), (cuuint32_t)map->rank,
                  (void *)(uintptr_t)values[map->base], sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                  swizzle, CU_TENSOR_MAP_L2_PROMOTION_L2_128B, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return ok ? encoded : NULL;
}

static CUlaunchConfig configure(tt_arena *arena, const tt_kernel *kernel, const tt_variant *variant,
                                const uint64_t *values) {
  CUlaunchConfig config = {.gridDimX = (unsigned)values[variant->blocks[0]],
                           .gridDimY = (unsigned)values[variant->blocks[1]],
                           .gridDimZ = (unsigned)values[variant->blocks[2]],
                           .blockDimX = (unsigned)variant->threads,
                           .blockDimY = 1,
                           .blockDimZ = 1,
                           .sharedMemBytes = (unsigned)variant->shared_bytes,
                           .attrs = TT_NEW_ARRAY(arena, CUlaunchAttribute, 3)};
  if (variant->cluster_size > 1)
    config.attrs[config.numAttrs++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                          .value.clusterDim = {(unsigned)variant->cluster_size, 1, 1}};
  if (kernel->cooperative)
    config.attrs[config.numAttrs++] =
        (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
  if (kernel->pdl)
    config.attrs[config.numAttrs++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                                          .value.programmaticStreamSerializationAllowed = 1};
  return config;
}

bool tt_cuda_prepare(tt_arena *arena, const tt_cuda_kernel *loaded, const int64_t grid[3], const uint64_t *arguments,
                     tt_cuda_prepared_launch *launch, tt_error *error) {
  tt_cuda *cuda = loaded->cuda;
  const tt_kernel *kernel = loaded->kernel;
  uint64_t *values = TT_NEW_ARRAY(arena, uint64_t, kernel->step_count);
  const tt_variant *variant = tt_kernel_choose_variant(kernel, arguments, grid, cuda->multiprocessors, values, error);
  if (!variant)
    return false;
  *launch = (tt_cuda_prepared_launch){.cuda = cuda, .variant = variant};
  for (int d = 0; d < 3; d++)
    if (!grid[d] || !values[variant->blocks[d]])
      return true;
  for (int d = 0; d < 3; d++)
    if (values[variant->blocks[d]] > (uint64_t)cuda->max_blocks[d])
      return tt_fail(error, "the grid needs %" PRIu64 " blocks along %c, and the device allows %d",
                     values[variant->blocks[d]], 'x' + d, cuda->max_blocks[d]);

  launch->function = loaded->functions[variant - kernel->variants];
  launch->config = configure(arena, kernel, variant, values);
  launch->arguments = TT_NEW_ARRAY(arena, void *, variant->argument_count);
  for (int i = 0; i < variant->argument_count; i++) {
    const tt_kernel_argument *argument = &variant->arguments[i];
    if (argument->kind == TT_ARGUMENT_VALUE)
      launch->arguments[i] = &values[argument->value]; // the driver reads as many low bytes as the parameter has
    else if (!(launch->arguments[i] = encode_tensor_map(arena, cuda, &argument->map, values, error)))
      return false;
  }
  return true;
}

bool tt_cuda_queue(const tt_cuda_prepared_launch *launch, tt_error *error) {
  const tt_cuda *cuda = launch->cuda;
  return !launch->function || TT_CU(cuLaunchKernelEx, &launch->config, launch->function, launch->arguments, NULL);
}

bool tt_cuda_launch(tt_cuda_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                    tt_error *error) {
  tt_arena arena = {0};
  tt_cuda_prepared_launch launch;
  bool ok = tt_cuda_prepare(&arena, kernel, grid, arguments, &launch, error);
  launch.config.hStream = stream;
  ok = ok && tt_cuda_queue(&launch, error);
  tt_arena_free(&arena);
  return ok;
}

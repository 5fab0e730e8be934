// Loads a binary's code, encodes tensor maps, and calls cuLaunchKernelEx.

#include "Driver.h"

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
         tt_fail(error, "cannot load code for %s on this %s device: %s%s%s", binary->target, cuda->runtime.target,
                 reason.message, *log ? "\n" : "", log);
}

bool tt_cuda_load(tt_runtime *r, const tt_binary *binary, void **module, tt_error *error) {
  // The driver refuses a new size once anything in the context has printed; the old one then serves.
  if (strstr(binary->assembly, "vprintf"))
    tt_as_cuda(r)->cuCtxSetLimit(CU_LIMIT_PRINTF_FIFO_SIZE, PRINT_BUFFER_BYTES);
  CUmodule loaded = NULL;
  bool ok = load_module(tt_as_cuda(r), binary, &loaded, error);
  *module = loaded;
  return ok;
}

bool tt_cuda_find(tt_runtime *r, void *module, const tt_variant *variant, void **function, tt_error *error) {
  CUfunction found;
  if (!TT_CU(cuModuleGetFunction, &found, module, variant->symbol))
    return false;
  *function = found;
  int shared_bytes = variant->shared_bytes * TT_MAX(variant->most_packed, 1);
  return TT_CU(cuFuncSetAttribute, found, CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, shared_bytes) &&
         (variant->cluster_size <= PORTABLE_CLUSTER_SIZE ||
          TT_CU(cuFuncSetAttribute, found, CU_FUNC_ATTRIBUTE_NON_PORTABLE_CLUSTER_SIZE_ALLOWED, 1));
}

bool tt_cuda_usage(tt_runtime *r, void *function, int *registers, int *local_bytes, tt_error *error) {
  return TT_CU(cuFuncGetAttribute, registers, CU_FUNC_ATTRIBUTE_NUM_REGS, function) &&
         TT_CU(cuFuncGetAttribute, local_bytes, CU_FUNC_ATTRIBUTE_LOCAL_SIZE_BYTES, function);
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

void *tt_cuda_encode_map(tt_runtime *r, tt_arena *arena, const tt_tensor_map *map, const uint64_t *values,
                         tt_error *error) {
  cuuint64_t sizes[TT_TENSOR_MAP_MAX_RANK], strides[TT_TENSOR_MAP_MAX_RANK] = {0};
  cuuint32_t box[TT_TENSOR_MAP_MAX_RANK], steps[TT_TENSOR_MAP_MAX_RANK];
  for (int d = 0; d < map->rank; d++) {
    sizes[d] = values[map->sizes[d]];
    if (d)
      strides[d - 1] = values[map->strides[d - 1]];
    box[d] = (cuuint32_t)map->box[d];
    if (map->edge == d + 1)
      box[d] = (cuuint32_t)tt_edge_size(sizes[d], map->box[d], d ? 0 : map->element.width / 8);
    steps[d] = 1;
  }
  CUtensorMapSwizzle swizzle = map->swizzle == 128  ? CU_TENSOR_MAP_SWIZZLE_128B
                               : map->swizzle == 64 ? CU_TENSOR_MAP_SWIZZLE_64B
                               : map->swizzle == 32 ? CU_TENSOR_MAP_SWIZZLE_32B
                                                    : CU_TENSOR_MAP_SWIZZLE_NONE;
  // What lies beside a narrow box may be another program's, which runs too late to find it in the cache.
  bool is_narrow = map->box[0] * map->element.width <= 8 * 64;
  CUtensorMapL2promotion promotion = is_narrow ? CU_TENSOR_MAP_L2_PROMOTION_L2_64B : CU_TENSOR_MAP_L2_PROMOTION_L2_128B;
  char *space = tt_arena_alloc(arena, 2 * sizeof(CUtensorMap));
  CUtensorMap *encoded = (CUtensorMap *)(space + -(uintptr_t)space % sizeof(CUtensorMap));
  bool ok = TT_CU(cuTensorMapEncodeTiled, encoded, element_type(map->element), (cuuint32_t)map->rank,
                  (void *)(uintptr_t)values[map->base], sizes, strides, box, steps, CU_TENSOR_MAP_INTERLEAVE_NONE,
                  swizzle, promotion, CU_TENSOR_MAP_FLOAT_OOB_FILL_NONE);
  return ok ? encoded : NULL;
}

bool tt_cuda_queue(tt_runtime *r, const tt_prepared_launch *launch, void *stream, tt_error *error) {
  const tt_kernel *kernel = launch->kernel;
  const tt_variant *variant = launch->variant;
  CUlaunchAttribute attributes[3];
  CUlaunchConfig config = {.gridDimX = launch->blocks[0],
                           .gridDimY = launch->blocks[1],
                           .gridDimZ = launch->blocks[2],
                           .blockDimX = launch->threads[0],
                           .blockDimY = launch->threads[1],
                           .blockDimZ = launch->threads[2],
                           .sharedMemBytes = (unsigned)variant->shared_bytes * (1 + launch->extra_programs) -
                                             launch->spare_shared_bytes + launch->dynamic_shared_bytes,
                           .hStream = stream,
                           .attrs = attributes};
  const unsigned *cluster = launch->cluster;
  // The limit belongs to the function, which other threads may be launching with other sizes.
  if (launch->dynamic_shared_bytes && !TT_CU(cuFuncSetAttribute, launch->function,
                                             CU_FUNC_ATTRIBUTE_MAX_DYNAMIC_SHARED_SIZE_BYTES, r->max_shared_bytes))
    return false;
  if (cluster[0] > 1 || cluster[1] > 1 || cluster[2] > 1)
    config.attrs[config.numAttrs++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_CLUSTER_DIMENSION,
                                                          .value.clusterDim = {cluster[0], cluster[1], cluster[2]}};
  if (kernel->cooperative)
    config.attrs[config.numAttrs++] =
        (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_COOPERATIVE, .value.cooperative = 1};
  if (kernel->pdl)
    config.attrs[config.numAttrs++] = (CUlaunchAttribute){.id = CU_LAUNCH_ATTRIBUTE_PROGRAMMATIC_STREAM_SERIALIZATION,
                                                          .value.programmaticStreamSerializationAllowed = 1};
  if (launch->workspace)
    *launch->workspace = tt_cuda_workspace(tt_as_cuda(r), stream);
  return TT_CU(cuLaunchKernelEx, &config, launch->function, launch->arguments, NULL);
}

// Chooses between the two runtimes for SPIR-V.

#include "tt/Runtime/Vendor.h"

/// OpenCL is asked first, since its runtime for CPUs may bring a newer C++ library than Level Zero's loader would load.
tt_runtime *tt_spirv_open(tt_error *error) {
  tt_runtime *opencl = tt_opencl_open(error);
  tt_runtime *gpu = opencl && !opencl->is_processor ? NULL : tt_level_zero_open(&(tt_error){0});
  if (gpu && opencl)
    tt_runtime_close(opencl);
  return gpu ? gpu : opencl;
}

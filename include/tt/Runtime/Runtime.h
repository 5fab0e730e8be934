// Loads, launches and times binaries through a vendor's library, which is opened at run time. Every function that can
// fail returns false or NULL and fills `error`.

#ifndef TT_RUNTIME_RUNTIME_H
#define TT_RUNTIME_RUNTIME_H

#include "tt/Support/Binary.h"

/// One open device.
typedef struct tt_runtime tt_runtime;
typedef struct tt_loaded_kernel tt_loaded_kernel;

/// Uses the calling thread's current context if it has one, else the first device's primary context.
tt_runtime *tt_cuda_open(tt_error *error);
/// Uses the calling thread's current device.
tt_runtime *tt_hip_open(tt_error *error);
/// These make a context of their own, on the first GPU. OpenCL takes another device if there is no GPU.
tt_runtime *tt_opencl_open(tt_error *error);
tt_runtime *tt_level_zero_open(tt_error *error);
/// Whichever of the two has the better device.
tt_runtime *tt_spirv_open(tt_error *error);
/// Also frees the memory and the kernels that came from `runtime`.
void tt_runtime_close(tt_runtime *runtime);
/// The device's name as a target, such as "sm_90a" or "gfx942".
const char *tt_runtime_target(const tt_runtime *runtime);

bool tt_runtime_allocate(tt_runtime *runtime, size_t size, uint64_t *address, tt_error *error);
bool tt_runtime_upload(tt_runtime *runtime, uint64_t address, const void *data, size_t size, tt_error *error);
bool tt_runtime_download(tt_runtime *runtime, void *data, uint64_t address, size_t size, tt_error *error);

/// `kernel` is one of the binary's, which must not change or end before the runtime does.
tt_loaded_kernel *tt_runtime_load(tt_runtime *runtime, const tt_binary *binary, const tt_kernel *kernel,
                                  tt_error *error);
/// Queues one launch on a CUstream or hipStream_t, which may be NULL. `arguments` holds the bits of each of the
/// kernel's parameters.
bool tt_runtime_launch(tt_loaded_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                       tt_error *error);

/// What a launch of the gpu dialect states. A Triton kernel's has only the grid, and zeros for the rest.
typedef struct tt_launch_shape {
  int64_t grid[3], block[3], cluster[3], shared_bytes;
} tt_launch_shape;

bool tt_runtime_launch_shaped(tt_loaded_kernel *kernel, const tt_launch_shape *shape, const uint64_t *arguments,
                              void *stream, tt_error *error);
/// Waits for all launches, and reports their faults and failed assertions.
bool tt_runtime_synchronize(tt_runtime *runtime, tt_error *error);

typedef struct tt_timing {
  double median_us, min_us, max_us;
  int runs;
  const char *symbol; // of the variant that ran
} tt_timing;

/// Sorts the times of at least one run, which are in milliseconds, and sums them up.
tt_timing tt_timing_of(float *ms, int runs);

/// Times launches as Triton's do_bench does, each with an empty L2 cache.
bool tt_runtime_benchmark(tt_loaded_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, tt_timing *timing,
                          tt_error *error);
/// Times in the same way whatever `queue` puts on the default stream.
bool tt_runtime_time(tt_runtime *runtime, bool (*queue)(void *data, tt_error *error), void *data, tt_timing *timing,
                     tt_error *error);

#endif

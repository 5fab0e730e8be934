// Loads, launches and times binaries through the CUDA driver, which is opened at run time. Every function that can
// fail returns false or NULL and fills `error`.

#ifndef TT_RUNTIME_CUDA_H
#define TT_RUNTIME_CUDA_H

#include "tt/Support/Binary.h"

typedef struct tt_cuda tt_cuda;
typedef struct tt_cuda_kernel tt_cuda_kernel;

/// Uses the calling thread's current context if it has one, else the first device's primary context.
tt_cuda *tt_cuda_open(tt_error *error);
/// Also frees the memory and the kernels that came from `cuda`.
void tt_cuda_close(tt_cuda *cuda);
/// 90 for an H100.
int tt_cuda_compute_capability(const tt_cuda *cuda);

bool tt_cuda_allocate(tt_cuda *cuda, size_t size, uint64_t *address, tt_error *error);
bool tt_cuda_upload(tt_cuda *cuda, uint64_t address, const void *data, size_t size, tt_error *error);
bool tt_cuda_download(tt_cuda *cuda, void *data, uint64_t address, size_t size, tt_error *error);

/// `kernel` is one of the binary's, and must outlive the result.
tt_cuda_kernel *tt_cuda_load(tt_cuda *cuda, const tt_binary *binary, const tt_kernel *kernel, tt_error *error);
/// Queues one launch on a CUstream, which may be NULL. `arguments` holds the bits of each of the kernel's parameters.
bool tt_cuda_launch(tt_cuda_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                    tt_error *error);
/// Waits for all launches, and reports their faults and failed assertions.
bool tt_cuda_synchronize(tt_cuda *cuda, tt_error *error);

typedef struct tt_timing {
  double median_us, min_us, max_us;
  int runs;
  const char *symbol; // of the variant that ran
} tt_timing;

/// Times launches as Triton's do_bench does, each with an empty L2 cache.
bool tt_cuda_benchmark(tt_cuda_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, tt_timing *timing,
                       tt_error *error);

#endif

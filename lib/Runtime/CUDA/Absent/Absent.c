// Stands in for the CUDA runtime in a build without cuda.h. No device opens, so nothing else here is ever reached.

#include "tt/Runtime/CUDA.h"

#pragma GCC diagnostic ignored "-Wunused-parameter"

tt_cuda *tt_cuda_open(tt_error *error) {
  tt_fail(error, "this build has no CUDA runtime: install the CUDA Toolkit's cuda.h, version 12 or later, and rebuild");
  return NULL;
}

void tt_cuda_close(tt_cuda *cuda) {}
int tt_cuda_compute_capability(const tt_cuda *cuda) { return 0; }
bool tt_cuda_allocate(tt_cuda *cuda, size_t size, uint64_t *address, tt_error *error) { return false; }
bool tt_cuda_upload(tt_cuda *cuda, uint64_t address, const void *data, size_t size, tt_error *error) { return false; }
bool tt_cuda_download(tt_cuda *cuda, void *data, uint64_t address, size_t size, tt_error *error) { return false; }
bool tt_cuda_synchronize(tt_cuda *cuda, tt_error *error) { return false; }

tt_cuda_kernel *tt_cuda_load(tt_cuda *cuda, const tt_binary *binary, const tt_kernel *kernel, tt_error *error) {
  return NULL;
}

bool tt_cuda_launch(tt_cuda_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, void *stream,
                    tt_error *error) {
  return false;
}

bool tt_cuda_benchmark(tt_cuda_kernel *kernel, const int64_t grid[3], const uint64_t *arguments, tt_timing *timing,
                       tt_error *error) {
  return false;
}

// Stands in for the CUDA runtime in a build without cuda.h.

#include "tt/Runtime/Runtime.h"

tt_runtime *tt_cuda_open(tt_error *error) {
  tt_fail(error, "this build has no CUDA runtime: install the CUDA Toolkit's cuda.h, version 12 or later, and rebuild");
  return NULL;
}

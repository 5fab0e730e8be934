// Stands in for the HIP runtime in a build without its headers.

#include "tt/Runtime/Runtime.h"

tt_runtime *tt_hip_open(tt_error *error) {
  tt_fail(error, "this build has no HIP runtime: install ROCm's HIP headers or Debian's libamdhip64-dev, and rebuild");
  return NULL;
}

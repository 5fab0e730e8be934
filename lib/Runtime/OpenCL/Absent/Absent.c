// Stands in for the OpenCL runtime in a build without its headers.

#include "tt/Runtime/Runtime.h"

tt_runtime *tt_opencl_open(tt_error *error) {
  tt_fail(error, "this build has no OpenCL runtime: install Debian's opencl-c-headers, and rebuild");
  return NULL;
}

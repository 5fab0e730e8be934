# Finds the parts of ROCm that we use. Each is optional. Set ROCM_PATH to pick an installation.

set(roots ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm)
find_path(TT_HIP_INCLUDE_DIR hip/hip_runtime_api.h HINTS ${roots} PATH_SUFFIXES include)
# Releases before gfx942 would compute for the wrong chip.
find_path(TT_DEVICE_LIBS_DIR oclc_isa_version_942.bc HINTS ${roots} PATH_SUFFIXES amdgcn/bitcode lib/amdgcn/bitcode)

# The tools load the libraries from ../lib, so that a build can be moved to a machine without ROCm.
if(TT_DEVICE_LIBS_DIR)
  foreach(library ocml.bc ockl.bc)
    configure_file(${TT_DEVICE_LIBS_DIR}/${library} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/${library} COPYONLY)
  endforeach()
else()
  message(STATUS "No ROCm device libraries: AMD kernels that print, assert or call math functions will be refused")
endif()
if(NOT TT_HIP_INCLUDE_DIR)
  message(STATUS "No HIP headers: kernels can be compiled for AMD GPUs, but not launched")
endif()

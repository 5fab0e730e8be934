# Finds the parts of the CUDA Toolkit that we use. Each is optional. Set CUDAToolkit_ROOT or CUDA_HOME to pick a toolkit.

set(roots ${CUDAToolkit_ROOT} $ENV{CUDA_HOME} /usr/local/cuda /usr/lib/cuda)
find_path(TT_CUDA_INCLUDE_DIR cuda.h HINTS ${roots} PATH_SUFFIXES include targets/x86_64-linux/include
          targets/sbsa-linux/include)
find_program(TT_PTXAS ptxas HINTS ${roots} PATH_SUFFIXES bin)
find_file(TT_LIBDEVICE libdevice.10.bc HINTS ${roots} PATH_SUFFIXES nvvm/libdevice)

# The tools load libdevice from ../lib, so that a build can be moved to a machine without a toolkit.
if(TT_LIBDEVICE)
  configure_file(${TT_LIBDEVICE} ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libdevice.10.bc COPYONLY)
else()
  message(STATUS "No libdevice: NVIDIA kernels that call its math functions will be refused")
endif()
if(NOT TT_CUDA_INCLUDE_DIR)
  message(STATUS "No cuda.h: kernels can be compiled for NVIDIA GPUs, but not launched")
endif()

# tt_generate_libdevice_forms(TARGET) lets a target include the PTX of libdevice's functions.
function(tt_generate_libdevice_forms target)
  set(forms ${PROJECT_BINARY_DIR}/generated/NVIDIA/LibdeviceForms.inc)
  set(script ${PROJECT_SOURCE_DIR}/utils/libdevice_forms.py)
  file(MAKE_DIRECTORY ${PROJECT_BINARY_DIR}/generated/NVIDIA)
  if(TT_LIBDEVICE)
    add_custom_command(
      OUTPUT ${forms}
      COMMAND Python3::Interpreter ${script} --tools ${TT_LLVM_BIN_DIR} --libdevice ${TT_LIBDEVICE} --output ${forms}
      DEPENDS ${script} ${TT_LIBDEVICE}
      COMMENT "Compiling libdevice's functions")
  else()
    add_custom_command(OUTPUT ${forms} COMMAND ${CMAKE_COMMAND} -E touch ${forms})
  endif()
  target_sources(${target} PRIVATE ${forms})
  target_include_directories(${target} PRIVATE ${PROJECT_BINARY_DIR}/generated/NVIDIA)
endfunction()

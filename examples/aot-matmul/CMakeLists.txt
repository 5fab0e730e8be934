# A matmul that is compiled during the build. The program needs neither LLVM nor Python.
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/tiletools/is [-DKERNEL_TARGETS="sm_80;sm_90a"]

cmake_minimum_required(VERSION 3.22)
project(AheadOfTimeMatmul LANGUAGES C)

set(KERNEL_TARGETS cpu CACHE STRING "cpu, or a list of NVIDIA's chips")
find_package(Tiletools 0.1 REQUIRED)
tt_add_kernel(matmul SOURCE ../matmul.ttir TARGETS ${KERNEL_TARGETS})

add_executable(aot-matmul main.c)
target_link_libraries(aot-matmul PRIVATE matmul)
if(NOT KERNEL_TARGETS STREQUAL cpu)
  find_package(CUDAToolkit REQUIRED)
  target_compile_definitions(aot-matmul PRIVATE USE_CUDA)
  target_link_libraries(aot-matmul PRIVATE CUDA::cudart_static)
endif()

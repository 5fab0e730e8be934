enable_language(CXX)
find_package(benchmark REQUIRED)

add_executable(tt-benchmark CompileTime.c Harness.cpp)
target_compile_features(tt-benchmark PRIVATE cxx_std_17)
target_link_libraries(tt-benchmark PRIVATE TTDriver benchmark::benchmark)
add_dependencies(tt-benchmark TTLLVM)

find_library(TT_CUDA_DRIVER cuda HINTS ${TT_CUDA_INCLUDE_DIR}/.. PATH_SUFFIXES lib64/stubs lib/stubs)
if(TT_CUDA_INCLUDE_DIR AND TT_CUDA_DRIVER)
  add_executable(tt-benchmark-launch gpu/launch.c)
  target_include_directories(tt-benchmark-launch SYSTEM PRIVATE ${TT_CUDA_INCLUDE_DIR})
  target_link_libraries(tt-benchmark-launch PRIVATE TTShared ${TT_CUDA_DRIVER})
endif()

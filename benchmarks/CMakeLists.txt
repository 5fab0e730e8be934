enable_language(CXX)
find_package(benchmark REQUIRED)

add_executable(tt-benchmark CompileTime.c Harness.cpp)
target_compile_features(tt-benchmark PRIVATE cxx_std_17)
target_link_libraries(tt-benchmark PRIVATE TTDriver benchmark::benchmark)
add_dependencies(tt-benchmark TTLLVM)

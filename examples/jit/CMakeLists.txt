# Compiles a Linalg program while it runs.
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/tiletools/is

cmake_minimum_required(VERSION 3.22)
project(JustInTime LANGUAGES C)

find_package(Tiletools 0.1 REQUIRED)
add_executable(jit main.c)
target_link_libraries(jit PRIVATE Tiletools::tiletools)

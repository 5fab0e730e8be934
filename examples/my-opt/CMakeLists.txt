# tt-opt, with one more pass.
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/tiletools/is

cmake_minimum_required(VERSION 3.22)
project(MyOpt LANGUAGES C)

find_package(Tiletools 0.1 REQUIRED)
add_executable(my-opt main.c)
target_link_libraries(my-opt PRIVATE Tiletools::Opt)

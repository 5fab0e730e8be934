# Links only the IR and one pass. Give either of these:
#   cmake -B build -DCMAKE_PREFIX_PATH=/where/tiletools/is
#   cmake -B build -DTILETOOLS_URL=<a git URL> [-DTILETOOLS_TAG=<a commit>]

cmake_minimum_required(VERSION 3.22)
project(OnePass LANGUAGES C)

if(TILETOOLS_URL)
  set(TILETOOLS_TAG main CACHE STRING "The commit of Tiletools to build")
  include(FetchContent)
  FetchContent_Declare(Tiletools GIT_REPOSITORY ${TILETOOLS_URL} GIT_TAG ${TILETOOLS_TAG})
  FetchContent_MakeAvailable(Tiletools)
else()
  find_package(Tiletools 0.1 REQUIRED)
endif()

add_executable(one-pass main.c)
target_link_libraries(one-pass PRIVATE Tiletools::TransformsCommon)

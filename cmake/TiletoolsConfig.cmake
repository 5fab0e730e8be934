# What find_package(Tiletools) gives. docs/installation.md lists the targets.

include(${CMAKE_CURRENT_LIST_DIR}/TiletoolsTargets.cmake)
include(${CMAKE_CURRENT_LIST_DIR}/AddKernel.cmake)

# CTest runs lit once on each folder. By hand: build/bin/tt-lit test/IR/tt-opt.mlir

find_program(TT_LIT NAMES lit HINTS ${TT_LLVM_BIN_DIR} REQUIRED)
find_program(TT_FILECHECK FileCheck HINTS ${TT_LLVM_BIN_DIR} ${TT_LLVM_BIN_DIR}/../libexec/llvm REQUIRED)
get_filename_component(TT_FILECHECK_DIR ${TT_FILECHECK} DIRECTORY)
find_library(TT_COMGR amd_comgr HINTS ${ROCM_PATH} $ENV{ROCM_PATH} /opt/rocm PATH_SUFFIXES lib NO_DEFAULT_PATH)
if(TT_SANITIZE)
  set(TT_SANITIZER_FLAG "-fsanitize=address,undefined -DSANITIZED")
endif()
configure_file(tt-lit.in ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tt-lit @ONLY)

file(GLOB entries CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} *)
foreach(entry ${entries})
  if(IS_DIRECTORY ${CMAKE_CURRENT_SOURCE_DIR}/${entry} AND NOT entry MATCHES "^(Inputs|__pycache__)$")
    add_test(NAME lit/${entry} COMMAND ${CMAKE_RUNTIME_OUTPUT_DIRECTORY}/tt-lit ${CMAKE_CURRENT_SOURCE_DIR}/${entry})
  endif()
endforeach()

if(TT_CUDA_INCLUDE_DIR)
  add_library(MockCUDA SHARED Runtime/Inputs/MockDriver.c)
  target_include_directories(MockCUDA SYSTEM PRIVATE ${TT_CUDA_INCLUDE_DIR})
  set_target_properties(MockCUDA PROPERTIES OUTPUT_NAME cuda SOVERSION 1
                                            LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock-cuda)
endif()

if(TT_HIP_INCLUDE_DIR)
  add_library(MockHIP SHARED Runtime/Inputs/MockHIP.c Runtime/Inputs/HostWaves.c)
  target_include_directories(MockHIP SYSTEM PRIVATE ${TT_HIP_INCLUDE_DIR})
  target_link_libraries(MockHIP PRIVATE ${CMAKE_DL_LIBS})
  set_target_properties(MockHIP PROPERTIES OUTPUT_NAME amdhip64 LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/mock-hip)
endif()

if(TT_INTEL_PREFIX AND TT_OpenCL_INCLUDE_DIR AND TT_LevelZero_INCLUDE_DIR)
  add_library(TestLevelZero MODULE Runtime/Inputs/LevelZeroDriver.c)
  target_include_directories(TestLevelZero SYSTEM PRIVATE ${TT_OpenCL_INCLUDE_DIR} ${TT_LevelZero_INCLUDE_DIR})
  target_link_libraries(TestLevelZero PRIVATE ${TT_INTEL_PREFIX}/lib/libOpenCL.so.1)
  set_target_properties(TestLevelZero PROPERTIES LIBRARY_OUTPUT_DIRECTORY ${PROJECT_BINARY_DIR}/test-level-zero)
endif()

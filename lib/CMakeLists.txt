# Each library depends only on those above it.

tt_add_library(Support DEPENDS m)
target_include_directories(TTSupport SYSTEM PUBLIC ${TT_STB_INCLUDE_DIR} ${TT_UTHASH_INCLUDE_DIR} ${TT_XXHASH_INCLUDE_DIR})

if(TT_CUDA_INCLUDE_DIR)
  tt_add_library(Runtime/CUDA DEPENDS TTSupport ${CMAKE_DL_LIBS})
  target_include_directories(TTRuntimeCUDA SYSTEM PRIVATE ${TT_CUDA_INCLUDE_DIR})
else()
  tt_add_library(Runtime/CUDA/Absent DEPENDS TTSupport)
  add_library(TTRuntimeCUDA ALIAS TTRuntimeCUDAAbsent)
endif()
# The interpreter spends its time in these loops, whatever the build type.
set(TT_HOT_OPTIONS -O3 -fno-math-errno -fno-trapping-math)
set_source_files_properties(Support/Scalar.c PROPERTIES COMPILE_OPTIONS "${TT_HOT_OPTIONS}")

# Each library depends only on those above it.

tt_add_library(Support DEPENDS m ${CMAKE_DL_LIBS})
target_include_directories(TTSupport SYSTEM PUBLIC $<INSTALL_INTERFACE:include/tt/External>
                           "$<BUILD_INTERFACE:${TT_STB_INCLUDE_DIR};${TT_UTHASH_INCLUDE_DIR};${TT_XXHASH_INCLUDE_DIR}>")

if(TT_LIBFUZZER)
  set_source_files_properties(Support/Arena.c PROPERTIES COMPILE_DEFINITIONS TT_LIBFUZZER)
endif()

tt_add_library(Runtime DEPENDS TTSupport ${CMAKE_DL_LIBS})
foreach(vendor CUDA HIP OpenCL LevelZero)
  if(TT_${vendor}_INCLUDE_DIR)
    tt_add_library(Runtime/${vendor} DEPENDS TTRuntime)
    target_include_directories(TTRuntime${vendor} SYSTEM PRIVATE ${TT_${vendor}_INCLUDE_DIR})
  else()
    tt_add_library(Runtime/${vendor}/Absent DEPENDS TTRuntime)
    add_library(TTRuntime${vendor} ALIAS TTRuntime${vendor}Absent)
  endif()
endforeach()
tt_add_library(Runtime/CPU DEPENDS TTRuntime pthread)
tt_add_library(Runtime/Embed DEPENDS TTRuntimeCUDA TTRuntimeHIP TTRuntimeOpenCL TTRuntimeLevelZero TTRuntimeCPU)
set_source_files_properties(Runtime/Embed/Program.c PROPERTIES COMPILE_DEFINITIONS TT_VERSION="${PROJECT_VERSION}")
# The interpreter spends its time in these loops, whatever the build type.
set(TT_HOT_OPTIONS -O3 -fno-math-errno -fno-trapping-math)
set_source_files_properties(Support/Scalar.c Support/Hex.c PROPERTIES COMPILE_OPTIONS "${TT_HOT_OPTIONS}")

tt_add_library(IR DEPENDS TTSupport)
file(GLOB text_sources CONFIGURE_DEPENDS IR/Text/*.c)
target_sources(TTIR PRIVATE ${text_sources})
tt_add_library(IR/Dialect RECURSE DEPENDS TTIR)
file(GLOB dialects CONFIGURE_DEPENDS RELATIVE ${CMAKE_CURRENT_SOURCE_DIR} IR/Dialect/*/Ops.td)
tt_generate(IR/Dialect ${dialects})
tt_generate_spirv_grammar(TTIRDialect)
file(GLOB upgrade_sources CONFIGURE_DEPENDS IR/Upgrade/*.c)
target_sources(TTIRDialect PRIVATE ${upgrade_sources})

tt_add_library(Interpreter DEPENDS TTIRDialect)
target_compile_options(TTInterpreter PRIVATE ${TT_HOT_OPTIONS})

tt_add_library(Analysis DEPENDS TTIRDialect)
target_sources(TTAnalysis PRIVATE ${PROJECT_SOURCE_DIR}/include/tt/Analysis/AxisInfo.h)

tt_add_library(Transforms/Common DEPENDS TTAnalysis)
tt_generate(Transforms/Common Transforms/Common/Passes.td)
tt_add_library(Transforms/Triton DEPENDS TTTransformsCommon)
tt_generate(Transforms/Triton Transforms/Triton/Passes.td)
tt_add_library(Transforms/TritonGPU RECURSE DEPENDS TTTransformsTriton)
tt_generate(Transforms/TritonGPU Transforms/TritonGPU/Passes.td)
tt_add_library(Transforms/GPU RECURSE DEPENDS TTIRDialect)
tt_generate(Transforms/GPU Transforms/GPU/Passes.td)
tt_add_library(Transforms/Linalg RECURSE DEPENDS TTTransformsCommon TTTransformsGPU)
tt_generate(Transforms/Linalg Transforms/Linalg/Passes.td)
tt_add_library(Transforms/Intel DEPENDS TTTransformsCommon)
tt_generate(Transforms/Intel Transforms/Intel/Passes.td)

tt_add_library(Target/LLVM DEPENDS TTIRDialect TTRuntimeCPU)
target_include_directories(TTTargetLLVM SYSTEM PRIVATE ${TT_LLVM_INCLUDE_DIR})
tt_add_library(Target/NVIDIA DEPENDS TTTargetLLVM)
set_source_files_properties(Target/NVIDIA/Ptxas.c PROPERTIES COMPILE_DEFINITIONS TT_PTXAS="${TT_PTXAS}")
tt_generate_libdevice_forms(TTTargetNVIDIA)
tt_add_library(Target/AMD DEPENDS TTTargetLLVM)
set_source_files_properties(Target/AMD/Translate.c PROPERTIES COMPILE_DEFINITIONS TT_LLD="${TT_LLD}")
tt_add_library(Target/Intel DEPENDS TTTargetLLVM TTTransformsGPU)
tt_generate(Target/Intel Target/Intel/Passes.td)
tt_add_library(Target/CPU RECURSE DEPENDS TTTransformsTriton TTTransformsLinalg TTTargetLLVM TTRuntimeCPU)
tt_generate(Target/CPU Target/CPU/Passes.td)
tt_add_library(Target/GPU DEPENDS TTTransformsGPU TTTransformsIntel TTTransformsTritonGPU TTTargetCPU TTTargetNVIDIA TTTargetAMD
               TTTargetIntel)
tt_generate(Target/GPU Target/GPU/Passes.td)

tt_add_library(Driver DEPENDS TTTargetGPU TTInterpreter TTRuntimeEmbed)

# The shared libraries export tt.h, and what code for the CPU calls.
tt_add_shared_library(TTSharedRuntime tiletools-runtime TTRuntimeEmbed)
target_link_options(TTSharedRuntime PRIVATE LINKER:--strip-all)
tt_add_shared_library(TTShared tiletools TTDriver)
target_link_options(TTShared PRIVATE LINKER:-u,tt_compile,-u,tt_native_target)
add_dependencies(TTShared TTLLVM)

# Finds SPIRV-Headers, whose grammar the compiler is built from, and the headers of the two runtimes, which are optional.

find_path(TT_SPIRV_INCLUDE_DIR spirv/unified1/spirv.core.grammar.json PATH_SUFFIXES include REQUIRED)
find_path(TT_OpenCL_INCLUDE_DIR CL/cl.h)
find_path(TT_LevelZero_INCLUDE_DIR level_zero/ze_api.h)
foreach(runtime OpenCL LevelZero)
  if(NOT TT_${runtime}_INCLUDE_DIR)
    message(STATUS "No ${runtime} headers: SPIR-V can be written, but not launched through it")
  endif()
endforeach()

# A conda prefix with intel-opencl-rt, spirv-tools and level-zero, as utils/check makes one. Its loader knows the runtime
# for CPUs, and the tools turn to it if the system's has no device.
find_path(TT_INTEL_PREFIX etc/OpenCL/vendors/intel-ocl-cpu.icd HINTS ${PROJECT_SOURCE_DIR}/build/intel NO_DEFAULT_PATH)
if(TT_INTEL_PREFIX)
  file(MAKE_DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY})
  file(CREATE_LINK ${TT_INTEL_PREFIX}/lib/libOpenCL.so.1 ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libOpenCL-cpu.so SYMBOLIC)
endif()

set(TT_SPIRV_GRAMMAR ${PROJECT_BINARY_DIR}/include/SPIRVGrammar.inc)
function(tt_generate_spirv_grammar target)
  set(folder ${TT_SPIRV_INCLUDE_DIR}/spirv/unified1)
  add_custom_command(
    OUTPUT ${TT_SPIRV_GRAMMAR}
    COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/utils/spirv_grammar.py ${folder} ${TT_SPIRV_GRAMMAR}
    DEPENDS ${PROJECT_SOURCE_DIR}/utils/spirv_grammar.py ${folder}/spirv.core.grammar.json
    COMMENT "Generating SPIR-V's tables")
  target_sources(${target} PRIVATE ${TT_SPIRV_GRAMMAR})
endfunction()

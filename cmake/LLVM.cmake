# LLVM's static archives, linked into one shared object that exports only the C functions that we call. It cannot clash
# with another LLVM in the process, and is opened only when code is emitted. All targets share it, as they have 28 MB in
# common.

execute_process(COMMAND ${TT_LLVM_CONFIG} --includedir OUTPUT_VARIABLE TT_LLVM_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(TT_LLD ld.lld HINTS ${TT_LLVM_BIN_DIR} REQUIRED)
get_filename_component(lld_dir ${TT_LLD} DIRECTORY)

set(function_list ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Functions.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${function_list})
file(STRINGS ${function_list} functions REGEX "^X")
list(TRANSFORM functions REPLACE "X\\((.*)\\)" "\\1")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/llvm-exports.map CONTENT "{ global: ${functions}; local: *; };\n")
list(TRANSFORM functions PREPEND "-Wl,-u," OUTPUT_VARIABLE roots)

# Nothing catches an exception of LLVM's, so the tables for unwinding are dead weight.
set(discard ${PROJECT_BINARY_DIR}/llvm-discard.ld)
file(CONFIGURE OUTPUT ${discard} CONTENT "SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;\n")

set(components nvptx amdgpu x86codegen aarch64codegen passes irreader linker)
execute_process(COMMAND ${TT_LLVM_CONFIG} --link-static --libfiles ${components}
                OUTPUT_VARIABLE archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives)
list(FILTER archives EXCLUDE REGEX Polly)
list(GET archives 0 archive)
get_filename_component(archive_dir ${archive} DIRECTORY)

set(zstd -lzstd)
if(SKBUILD) # a wheel may count on the system's zlib, but not on its Zstandard
  find_library(TT_ZSTD NAMES libzstd.a zstd HINTS ${archive_dir} REQUIRED)
  set(zstd ${TT_ZSTD})
endif()

set(TT_LLVM_LIBRARY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libTTLLVM.so)
set(ours ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Library)
set(compile ${CMAKE_C_COMPILER} -O2 -fPIC -I${PROJECT_SOURCE_DIR}/include -isystem ${TT_LLVM_INCLUDE_DIR})
set(gate ${PROJECT_BINARY_DIR}/llvm-ptx.o)
add_custom_command(
  OUTPUT ${gate}
  COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${compile} -std=c++17 -fno-exceptions -fno-rtti -c ${ours}/PTX.cpp -o ${gate}
  DEPENDS ${ours}/PTX.cpp
  VERBATIM)
# Most of the time to load it goes to relocations and symbol look-ups, hence the C++ library inside.
add_custom_command(
  OUTPUT ${TT_LLVM_LIBRARY}
  COMMAND ${compile} -shared -B${lld_dir} -fuse-ld=lld -o ${TT_LLVM_LIBRARY} ${roots} ${ours}/Initialize.c ${gate} ${archives}
          -Wl,--version-script=${PROJECT_BINARY_DIR}/llvm-exports.map,-T,${discard}
          -Wl,--gc-sections,--icf=all,--strip-all,-z,defs,-z,nodelete
          -static-libgcc -l:libstdc++.a -L${archive_dir} -lz ${zstd} -lm
  DEPENDS ${ours}/Initialize.c ${gate} ${PROJECT_BINARY_DIR}/llvm-exports.map ${archives}
  COMMENT "Linking lib/libTTLLVM.so"
  VERBATIM)
add_custom_target(TTLLVM ALL DEPENDS ${TT_LLVM_LIBRARY})
# Build folders may hold this from an earlier layout, and are copied whole.
file(REMOVE ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libTTLLVMMachine.so)

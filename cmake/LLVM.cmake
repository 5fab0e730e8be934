# libTTLLVM.so: LLVM's static archives, linked into one object that exports only the C functions that we call. It cannot
# clash with another LLVM in the process, and the tools open it only when they emit code.

execute_process(COMMAND ${TT_LLVM_CONFIG} --includedir OUTPUT_VARIABLE TT_LLVM_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
execute_process(COMMAND ${TT_LLVM_CONFIG} --link-static --libfiles nvptx amdgpu passes irreader linker
                OUTPUT_VARIABLE archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
separate_arguments(archives)
list(FILTER archives EXCLUDE REGEX Polly)
list(GET archives 0 archive)
get_filename_component(archive_dir ${archive} DIRECTORY)
find_program(TT_LLD ld.lld HINTS ${TT_LLVM_BIN_DIR} REQUIRED)
get_filename_component(lld_dir ${TT_LLD} DIRECTORY)

set(function_list ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Functions.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${function_list})
file(STRINGS ${function_list} functions REGEX "^X")
list(TRANSFORM functions REPLACE "X\\((.*)\\)" "\\1")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/llvm-exports.map CONTENT "{ global: ${functions}; local: *; };\n")
list(TRANSFORM functions PREPEND "-Wl,-u," OUTPUT_VARIABLE roots)

# Most of the time to load it goes to relocations and symbol look-ups, hence the C++ library inside.
set(TT_LLVM_LIBRARY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/libTTLLVM.so)
set(initializer ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Library/Initialize.c)
set(gate ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Library/Gate.cpp)
add_custom_command(
  OUTPUT llvm-gate.o
  COMMAND ${CMAKE_C_COMPILER_LAUNCHER} ${CMAKE_C_COMPILER} -c ${gate} -o llvm-gate.o -std=c++17 -O2 -fPIC -fno-rtti
          -fno-exceptions -isystem ${TT_LLVM_INCLUDE_DIR}
  DEPENDS ${gate}
  VERBATIM)
add_custom_command(
  OUTPUT ${TT_LLVM_LIBRARY}
  COMMAND ${CMAKE_C_COMPILER} -shared -B${lld_dir} -fuse-ld=lld -o ${TT_LLVM_LIBRARY} ${roots}
          -O2 -fPIC -isystem ${TT_LLVM_INCLUDE_DIR} ${initializer} llvm-gate.o ${archives}
          -Wl,--version-script=${PROJECT_BINARY_DIR}/llvm-exports.map -Wl,--gc-sections,--strip-all,-z,defs,-z,nodelete
          -static-libgcc -l:libstdc++.a -L${archive_dir} -lz -lzstd -lm
  DEPENDS ${initializer} llvm-gate.o ${PROJECT_BINARY_DIR}/llvm-exports.map ${archives}
  COMMENT "Linking lib/libTTLLVM.so"
  VERBATIM)
add_custom_target(TTLLVM ALL DEPENDS ${TT_LLVM_LIBRARY})

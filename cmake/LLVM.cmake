# LLVM's static archives, linked into shared objects that export only the C functions that we call. They cannot clash with
# another LLVM in the process, and the tools open one only when they emit code. NVPTX has an object to itself: each further
# target adds to the time to load it, and the passes that it does without are switched off for the whole object.

execute_process(COMMAND ${TT_LLVM_CONFIG} --includedir OUTPUT_VARIABLE TT_LLVM_INCLUDE_DIR OUTPUT_STRIP_TRAILING_WHITESPACE)
find_program(TT_LLD ld.lld HINTS ${TT_LLVM_BIN_DIR} REQUIRED)
get_filename_component(lld_dir ${TT_LLD} DIRECTORY)

set(function_list ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Functions.def)
set_property(DIRECTORY APPEND PROPERTY CMAKE_CONFIGURE_DEPENDS ${function_list})
file(STRINGS ${function_list} functions REGEX "^X")
list(TRANSFORM functions REPLACE "X\\((.*)\\)" "\\1")
file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/llvm-exports.map CONTENT "{ global: ${functions}; tt_host*; local: *; };\n")
list(TRANSFORM functions PREPEND "-Wl,-u," OUTPUT_VARIABLE roots)

# Nothing catches an exception of LLVM's, so the tables for unwinding are dead weight.
set(discard ${PROJECT_BINARY_DIR}/llvm-discard.ld)
file(CONFIGURE OUTPUT ${discard} CONTENT "SECTIONS { /DISCARD/ : { *(.eh_frame) } } INSERT AFTER .text;\n")
add_custom_target(TTLLVM ALL)

# tt_link_llvm(NAME SOURCE component...) makes lib/libNAME.so, with a source of ours.
function(tt_link_llvm name source)
  execute_process(COMMAND ${TT_LLVM_CONFIG} --link-static --libfiles ${ARGN} passes irreader linker
                  OUTPUT_VARIABLE archives OUTPUT_STRIP_TRAILING_WHITESPACE COMMAND_ERROR_IS_FATAL ANY)
  separate_arguments(archives)
  list(FILTER archives EXCLUDE REGEX Polly)
  list(GET archives 0 archive)
  get_filename_component(archive_dir ${archive} DIRECTORY)
  set(library ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/lib${name}.so)
  set(initializer ${PROJECT_SOURCE_DIR}/lib/Target/LLVM/Library/${source})
  # Most of the time to load it goes to relocations and symbol look-ups, hence the C++ library inside.
  add_custom_command(
    OUTPUT ${library}
    COMMAND ${CMAKE_C_COMPILER} -shared -B${lld_dir} -fuse-ld=lld -o ${library} ${roots}
            -O2 -fPIC -I${PROJECT_SOURCE_DIR}/include -isystem ${TT_LLVM_INCLUDE_DIR} ${initializer} ${archives}
            -Wl,--version-script=${PROJECT_BINARY_DIR}/llvm-exports.map,-T,${discard}
            -Wl,--gc-sections,--icf=all,--strip-all,-z,defs,-z,nodelete
            -static-libgcc -l:libstdc++.a -L${archive_dir} -lz -lzstd -lm
    DEPENDS ${initializer} ${PROJECT_BINARY_DIR}/llvm-exports.map ${archives}
    COMMENT "Linking lib/lib${name}.so"
    VERBATIM)
  add_custom_target(${name}Library DEPENDS ${library})
  add_dependencies(TTLLVM ${name}Library)
endfunction()

tt_link_llvm(TTLLVM Initialize.c nvptx)
# The other targets share one, as every object repeats the 28 MB that all targets need.
tt_link_llvm(TTLLVMMachine Host.c amdgpu nativecodegen orcjit)

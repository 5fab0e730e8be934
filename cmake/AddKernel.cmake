# tt_add_kernel(NAME SOURCE file TARGETS target... [PREFIX prefix] [OPTIONS flag...])
#
# Compiles a file of Triton IR or Linalg during the build, into the library NAME. What links it can include "NAME.h", and
# needs only the runtime library. PREFIX starts the header's functions in place of launch_. OPTIONS go to tt-opt.
function(tt_add_kernel name)
  cmake_parse_arguments(PARSE_ARGV 1 arg "" "SOURCE;PREFIX" "TARGETS;OPTIONS")
  if(NOT arg_SOURCE OR NOT arg_TARGETS OR arg_UNPARSED_ARGUMENTS)
    message(FATAL_ERROR "usage: tt_add_kernel(NAME SOURCE file TARGETS target... [PREFIX prefix] [OPTIONS flag...])")
  endif()
  get_filename_component(source "${arg_SOURCE}" ABSOLUTE)
  set(folder "${CMAKE_CURRENT_BINARY_DIR}/${name}.kernel")
  file(MAKE_DIRECTORY "${folder}")

  set(lowered "")
  foreach(target IN LISTS arg_TARGETS)
    add_custom_command(
      OUTPUT "${folder}/${target}.mlir"
      COMMAND Tiletools::tt-opt "${source}" --target=${target} ${arg_OPTIONS} -o "${folder}/${target}.mlir"
      DEPENDS "${source}" Tiletools::tt-opt
      COMMENT "Compiling ${arg_SOURCE} for ${target}"
      VERBATIM)
    list(APPEND lowered "${folder}/${target}.mlir")
  endforeach()

  set(translate Tiletools::tt-translate ${lowered})
  if(arg_PREFIX)
    list(APPEND translate "--prefix=${arg_PREFIX}")
  endif()
  set(outputs "${folder}/${name}.h" "${folder}/${name}.o")
  add_custom_command(
    OUTPUT ${outputs}
    COMMAND ${translate} --emit=header -o "${folder}/${name}.h"
    COMMAND ${translate} --emit=host-obj -o "${folder}/${name}.o"
    DEPENDS ${lowered} Tiletools::tt-translate
    COMMENT "Writing ${name}.h"
    VERBATIM)

  add_library(${name} STATIC ${outputs})
  get_property(languages GLOBAL PROPERTY ENABLED_LANGUAGES)
  list(FILTER languages INCLUDE REGEX "^(C|CXX|CUDA|HIP)$")
  list(GET languages 0 language)
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE ${language})
  target_include_directories(${name} INTERFACE "${folder}")
  target_link_libraries(${name} INTERFACE Tiletools::tiletools-runtime m)
endfunction()

# tt_export(TARGET NAME) makes a target Tiletools::NAME, both installed and to a project that builds this one.
function(tt_export target name)
  set_target_properties(${target} PROPERTIES EXPORT_NAME ${name})
  set_property(GLOBAL APPEND PROPERTY TT_INSTALLED_TARGETS ${target})
  get_target_property(type ${target} TYPE)
  if(type STREQUAL EXECUTABLE)
    add_executable(Tiletools::${name} ALIAS ${target})
  else()
    add_library(Tiletools::${name} ALIAS ${target})
  endif()
endfunction()

# tt_add_library(FOLDER [RECURSE] [DEPENDS target...]) builds lib/FOLDER as a static library: Target/LLVM is TTTargetLLVM.
function(tt_add_library folder)
  cmake_parse_arguments(PARSE_ARGV 1 arg "RECURSE" "" "DEPENDS")
  string(REPLACE "/" "" name "TT${folder}")
  set(glob GLOB)
  if(arg_RECURSE)
    set(glob GLOB_RECURSE)
  endif()
  file(${glob} sources CONFIGURE_DEPENDS ${PROJECT_SOURCE_DIR}/lib/${folder}/*.c)
  add_library(${name} STATIC ${sources})
  set_target_properties(${name} PROPERTIES LINKER_LANGUAGE C)
  target_include_directories(${name} PUBLIC "$<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include;${PROJECT_BINARY_DIR}/include>"
                                            $<INSTALL_INTERFACE:include>)
  target_link_libraries(${name} PUBLIC ${arg_DEPENDS})
  if(folder MATCHES "^(Support|Runtime)") # the runtime library takes only what it uses of these
    target_compile_options(${name} PRIVATE -ffunction-sections -fdata-sections)
  endif()
  string(REGEX REPLACE "/(Absent$)?" "" exported ${folder})
  tt_export(${name} ${exported})
endfunction()

# tt_generate(FOLDER file...) adds to FOLDER's library the C for TableGen files, named relative to lib/.
# The header for A/B.td is tt/A/B.h.
function(tt_generate folder)
  string(REPLACE "/" "" name "TT${folder}")
  set(lib ${PROJECT_SOURCE_DIR}/lib)
  foreach(file ${ARGN})
    string(REGEX REPLACE "\\.td$" "" stem ${file})
    set(header ${PROJECT_BINARY_DIR}/include/tt/${stem}.h)
    set(source ${PROJECT_BINARY_DIR}/generated/${stem}.c)
    add_custom_command(
      OUTPUT ${header} ${source}
      COMMAND Python3::Interpreter ${PROJECT_SOURCE_DIR}/utils/generate.py --tblgen ${TT_LLVM_BIN_DIR}/llvm-tblgen
              --include ${lib}/IR --input ${lib}/${file} --header ${header} --source ${source}
      DEPENDS ${lib}/${file} ${lib}/IR/Base.td ${lib}/IR/Dialect/Triton/Enums.td ${lib}/IR/Dialect/Vector/Enums.td
              ${PROJECT_SOURCE_DIR}/utils/generate.py
      COMMENT "Generating ${stem}")
    target_sources(${name} PRIVATE ${header} ${source})
  endforeach()
endfunction()

# tt_add_shared_library(NAME FILE library) makes lib/libFILE.so of what tt.h's functions need from a static library.
function(tt_add_shared_library name file library)
  file(CONFIGURE OUTPUT ${PROJECT_BINARY_DIR}/generated/Shared.c CONTENT "#include \"tt/tt.h\"\n")
  add_library(${name} SHARED ${PROJECT_BINARY_DIR}/generated/Shared.c)
  set_target_properties(${name} PROPERTIES OUTPUT_NAME ${file} SOVERSION 1)
  target_include_directories(${name} PUBLIC $<BUILD_INTERFACE:${PROJECT_SOURCE_DIR}/include> $<INSTALL_INTERFACE:include>)
  target_link_libraries(${name} PRIVATE ${library})
  tt_export(${name} ${file})
  target_link_options(${name} PRIVATE LINKER:-u,tt_version,-u,tt_prepare,-u,tt_launch,-u,tt_call,--gc-sections,-Bsymbolic)
endfunction()

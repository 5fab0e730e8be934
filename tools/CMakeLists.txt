file(GLOB opt_sources CONFIGURE_DEPENDS tt-opt/*.c)
add_library(TTOpt STATIC ${opt_sources} RunFlags.c)
target_compile_definitions(TTOpt PRIVATE TT_VERSION="${PROJECT_VERSION}")
target_link_libraries(TTOpt PUBLIC TTDriver)
tt_export(TTOpt Opt)

foreach(tool tt-opt tt-translate tt-run)
  add_executable(${tool} ${tool}.c)
  target_link_libraries(${tool} PRIVATE TTOpt)
  # Relocating the tables of ops would take a sixth of a small kernel's compile time.
  target_link_options(${tool} PRIVATE -no-pie)
  add_dependencies(${tool} TTLLVM)
  tt_export(${tool} ${tool})
endforeach()

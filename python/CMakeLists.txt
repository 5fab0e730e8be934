# The extension module, and in python/ of the build folder a package of links that can be put on PYTHONPATH.

add_library(TTPython MODULE native/Call.c native/Dispatch.c native/Launcher.c native/Module.c native/Tensors.c)
target_include_directories(TTPython SYSTEM PRIVATE ${Python3_INCLUDE_DIRS})
target_compile_definitions(TTPython PRIVATE Py_LIMITED_API=0x030A0000)
target_link_libraries(TTPython PRIVATE TTDriver)
target_link_options(TTPython PRIVATE LINKER:--exclude-libs,ALL)
set_target_properties(TTPython PROPERTIES PREFIX "" OUTPUT_NAME _native SUFFIX .abi3.so)
add_dependencies(TTPython TTLLVM TTSharedRuntime)

set(package ${CMAKE_CURRENT_BINARY_DIR}/tiletools)
file(GLOB sources CONFIGURE_DEPENDS tiletools/*.py tiletools/_triton)
file(MAKE_DIRECTORY ${package})
foreach(file ${sources} ${PROJECT_SOURCE_DIR}/include ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/_native.abi3.so)
  get_filename_component(name ${file} NAME)
  file(CREATE_LINK ${file} ${package}/${name} SYMBOLIC)
endforeach()
file(CREATE_LINK ${CMAKE_CURRENT_SOURCE_DIR}/tiletools.pth ${CMAKE_CURRENT_BINARY_DIR}/tiletools.pth SYMBOLIC)

# The wheel. The module loads LLVM and the device libraries from its own folder.
set(wheel COMPONENT Python EXCLUDE_FROM_ALL)
install(TARGETS TTPython DESTINATION tiletools ${wheel})
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION tiletools ${wheel}
        FILES_MATCHING PATTERN libTTLLVM.so PATTERN "*.bc" PATTERN CMakeFiles EXCLUDE)
install(FILES tiletools.pth DESTINATION . ${wheel})
# What exported kernels are built with.
install(TARGETS TTSharedRuntime LIBRARY DESTINATION tiletools ${wheel} NAMELINK_SKIP)
install(FILES ${PROJECT_SOURCE_DIR}/include/tt/tt.h DESTINATION tiletools/include/tt ${wheel})
install(FILES ${PROJECT_SOURCE_DIR}/include/tt/Support/Error.h DESTINATION tiletools/include/tt/Support ${wheel})

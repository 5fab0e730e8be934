# The installed tree, which may be moved, and CPack's packages of it. The tools and the shared libraries find LLVM and the
# device libraries in lib/, so that folder has the same name on every distribution.

include(CMakePackageConfigHelpers)
set(CMAKE_INSTALL_DEFAULT_COMPONENT_NAME Tiletools)
set(config_dir lib/cmake/Tiletools)
set(generated ${PROJECT_BINARY_DIR}/package)

get_property(targets GLOBAL PROPERTY TT_INSTALLED_TARGETS)
install(TARGETS ${targets} EXPORT Tiletools RUNTIME DESTINATION bin LIBRARY DESTINATION lib ARCHIVE DESTINATION lib)
install(DIRECTORY ${CMAKE_LIBRARY_OUTPUT_DIRECTORY}/ DESTINATION lib
        FILES_MATCHING PATTERN libTTLLVM.so PATTERN "*.bc" PATTERN CMakeFiles EXCLUDE)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/include/ ${PROJECT_BINARY_DIR}/include/ DESTINATION include FILES_MATCHING PATTERN "*.h")
# The IR's headers use its arrays, whose layout must be the one that the libraries were built with.
install(FILES ${TT_STB_INCLUDE_DIR}/stb_ds.h DESTINATION include/tt/External)
install(DIRECTORY ${PROJECT_SOURCE_DIR}/docs ${PROJECT_SOURCE_DIR}/examples DESTINATION share/doc/tiletools
        PATTERN __pycache__ EXCLUDE)
install(FILES ${PROJECT_SOURCE_DIR}/LICENSE DESTINATION share/doc/tiletools)

install(EXPORT Tiletools NAMESPACE Tiletools:: FILE TiletoolsTargets.cmake DESTINATION ${config_dir})
write_basic_package_version_file(${generated}/TiletoolsConfigVersion.cmake COMPATIBILITY SameMajorVersion)
install(FILES ${CMAKE_CURRENT_LIST_DIR}/TiletoolsConfig.cmake ${CMAKE_CURRENT_LIST_DIR}/AddKernel.cmake
              ${generated}/TiletoolsConfigVersion.cmake DESTINATION ${config_dir})

function(tt_install_pkg_config name description)
  configure_file(${CMAKE_CURRENT_FUNCTION_LIST_DIR}/tiletools.pc.in ${generated}/${name}.pc @ONLY)
  install(FILES ${generated}/${name}.pc DESTINATION lib/pkgconfig)
endfunction()
tt_install_pkg_config(tiletools "Compiles and launches tensor kernels")
tt_install_pkg_config(tiletools-runtime "Launches tensor kernels that were compiled ahead of time")

set(CPACK_GENERATOR TGZ DEB)
set(CPACK_PACKAGE_NAME tiletools)
set(CPACK_PACKAGE_DESCRIPTION_SUMMARY "A compiler for tensor kernels in Triton IR and Linalg")
set(CPACK_PACKAGE_DESCRIPTION "Tools, a C API and libraries that make code for GPUs and CPUs.")
set(CPACK_PACKAGE_CONTACT "The Tiletools maintainers")
set(CPACK_PACKAGE_FILE_NAME tiletools-${PROJECT_VERSION}-linux-${CMAKE_SYSTEM_PROCESSOR})
set(CPACK_STRIP_FILES ON)
set(CPACK_DEBIAN_FILE_NAME DEB-DEFAULT)
set(CPACK_DEBIAN_PACKAGE_SHLIBDEPS ON)
set(CPACK_DEBIAN_PACKAGE_SUGGESTS "lld, nvidia-cuda-toolkit")
include(CPack)

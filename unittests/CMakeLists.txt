find_library(TT_CMOCKA_LIBRARY cmocka REQUIRED)

# tt_add_unittests(FOLDER library...) makes one cmocka program of each C file in FOLDER.
function(tt_add_unittests folder)
  file(GLOB sources CONFIGURE_DEPENDS ${folder}/*.c)
  foreach(source ${sources})
    get_filename_component(stem ${source} NAME_WE)
    add_executable(${stem} ${source})
    set_target_properties(${stem} PROPERTIES RUNTIME_OUTPUT_DIRECTORY ${CMAKE_CURRENT_BINARY_DIR})
    target_link_libraries(${stem} PRIVATE ${ARGN} ${TT_CMOCKA_LIBRARY})
    add_test(NAME ${folder}/${stem} COMMAND ${stem})
  endforeach()
endfunction()

tt_add_unittests(Support TTSupport)
target_link_libraries(ScalarTest PRIVATE mpfr)
tt_add_unittests(Transforms TTTargetNVIDIA TTInterpreter)
tt_add_unittests(Target TTTargetLLVM)
tt_add_unittests(Interpreter TTInterpreter)

# The check of the layers, which every build runs, and the reference pages.

set(utils ${PROJECT_SOURCE_DIR}/utils)
file(GLOB_RECURSE layered CONFIGURE_DEPENDS lib/*.c lib/*.h include/*.h)
add_custom_command(
  OUTPUT layers.stamp
  COMMAND Python3::Interpreter ${utils}/layers.py ${PROJECT_SOURCE_DIR}
  COMMAND ${CMAKE_COMMAND} -E touch layers.stamp
  DEPENDS ${layered} ${utils}/layers.py
  COMMENT "Checking the layers")
add_custom_target(layers ALL DEPENDS layers.stamp)

set(reference Python3::Interpreter ${utils}/reference.py --tblgen ${TT_LLVM_BIN_DIR}/llvm-tblgen)
add_custom_target(reference COMMAND ${reference})
add_custom_target(check-reference COMMAND ${reference} --check)

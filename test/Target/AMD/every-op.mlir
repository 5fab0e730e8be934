// LLVM stops the process when it has no instruction for something, so every op is tried on every type.

// REQUIRES: device-libs
// RUN: %python %S/../Inputs/every_op.py gfx90a | tt-translate --emit=obj | llvm-nm - | FileCheck %s --implicit-check-not=" U "
// RUN: %python %S/../Inputs/every_op.py gfx942 | tt-translate --emit=obj | llvm-nm - | FileCheck %s --implicit-check-not=" U "

// CHECK: T k500

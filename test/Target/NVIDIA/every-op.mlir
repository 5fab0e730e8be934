// LLVM stops the process when it has no instruction for something, so every op is tried on every type.

// REQUIRES: libdevice
// RUN: %python %S/../Inputs/every_op.py sm_90a | tt-translate --emit=asm | FileCheck %s
// RUN: %python %S/../Inputs/every_op.py sm_75 | tt-translate --emit=asm | FileCheck %s

// CHECK-NOT: .extern .func
// CHECK: .entry k500(

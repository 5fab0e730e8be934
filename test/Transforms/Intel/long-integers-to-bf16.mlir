// 2^24 + 2^16 + 1 lies above a tie of bf16. In f32 it would become the tie, and then round down.
// RUN: tt-opt %s --target=pvc --verify-by-execution --arg=random:1 --arg=16842753 -o /dev/null
// RUN: tt-opt %s --target=pvc | FileCheck %s
// RUN: tt-opt %s --target=spirv | tt-translate -o /dev/null

// CHECK: arith.sitofp {{.*}} : i32 to bf16
tt.func @convert(%out: !tt.ptr<bf16>, %x: i32) {
  %rounded = arith.sitofp %x : i32 to bf16
  tt.store %out, %rounded : !tt.ptr<bf16>
  tt.return
}

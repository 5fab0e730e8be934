// RUN: tt-opt %s --print-analysis=alias | FileCheck %s

#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!buffer = !ttg.memdesc<64x64xf16, #swizzled, #ttg.shared_memory, mutable>
!stages = !ttg.memdesc<3x64x64xf16, #swizzled, #ttg.shared_memory, mutable>

// CHECK-LABEL: @views_and_selects
// CHECK-NEXT: %0 -> %0
// CHECK-NEXT: %1 -> %1
// CHECK-NEXT: %2 -> %0{{$}}
// CHECK-NEXT: %3 -> %0, %1
tt.func @views_and_selects(%stage: i32, %which: i1) {
  %ring = ttg.local_alloc : () -> !stages
  %single = ttg.local_alloc : () -> !buffer
  %view = ttg.memdesc_index %ring[%stage] : !stages -> !buffer
  %either = arith.select %which, %view, %single : !buffer
  tt.return
}

// The loop swaps its first two pointers, and only advances the third.
// CHECK-LABEL: @loop
// CHECK: %{{.*}}#0 -> %arg0, %arg1
// CHECK-NEXT: %{{.*}}#1 -> %arg0, %arg1
// CHECK-NEXT: %{{.*}}#2 -> %arg2{{$}}
tt.func @loop(%a: !tt.ptr<f32>, %b: !tt.ptr<f32>, %c: !tt.ptr<f32>, %n: i32) {
  %out:3 = scf.for %i = %n to %n step %n iter_args(%x = %a, %y = %b, %z = %c) -> (!tt.ptr<f32>, !tt.ptr<f32>, !tt.ptr<f32>) : i32 {
    %next = tt.addptr %z, %i : !tt.ptr<f32>, i32
    scf.yield %y, %x, %next : !tt.ptr<f32>, !tt.ptr<f32>, !tt.ptr<f32>
  }
  tt.return
}

// CHECK-LABEL: @branches
// CHECK-NEXT: %arg0 -> %arg0
// CHECK-NEXT: %arg1 -> %arg1
// CHECK-NEXT: %{{.*}} -> %arg0, %arg1
tt.func @branches(%a: !tt.ptr<f32>, %b: !tt.ptr<f32>, %which: i1) {
  cf.cond_br %which, ^join(%a : !tt.ptr<f32>), ^join(%b : !tt.ptr<f32>)
^join(%p: !tt.ptr<f32>):
  tt.return
}

// CHECK-LABEL: @new_roots
// CHECK-NEXT: %arg0 -> %arg0
// CHECK-NEXT: %0 -> %0
// CHECK-NEXT: %1 -> %1
// CHECK-NEXT: %2 -> %1{{$}}
tt.func @new_roots(%table: !tt.ptr<!tt.ptr<f32>>, %bits: i64) {
  %loaded = tt.load %table : !tt.ptr<!tt.ptr<f32>>
  %made = tt.int_to_ptr %bits : i64 -> !tt.ptr<f32>
  %many = tt.splat %made : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
  tt.return
}

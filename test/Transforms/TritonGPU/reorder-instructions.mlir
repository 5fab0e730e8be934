// RUN: tt-opt %s --tritongpu-reorder-instructions -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 3

#row = #ttg.linear<{register = [], lane = [[1], [2], [4], [8], [16]], warp = [[32], [64]], block = []}>
#plain = #ttg.shared_linear<{offset = [[1], [2], [4], [8], [16], [32], [64]]}>
!numbers = tensor<128xf32, #row>
!offsets = tensor<128xi32, #row>
!pointers = tensor<128x!tt.ptr<f32>, #row>
!buffer = !ttg.memdesc<128xf32, #plain, #ttg.shared_memory, mutable>

// CHECK-LABEL: @moves(
// CHECK: tt.load
// CHECK-NEXT: ttg.local_alloc
// CHECK: scf.for
// CHECK: }
// CHECK-NEXT: ttg.local_load
// CHECK-NEXT: arith.addf
// CHECK-NEXT: tt.splat
// CHECK-NEXT: tt.addptr
// CHECK-NEXT: tt.store
tt.func public @moves(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : !offsets
  %outs = tt.splat %out : !tt.ptr<f32> -> !pointers
  %to = tt.addptr %outs, %range : !pointers, !offsets
  %ins = tt.splat %in : !tt.ptr<f32> -> !pointers
  %from = tt.addptr %ins, %range : !pointers, !offsets
  %x = tt.load %from : !pointers
  %y = tt.load %from : !pointers
  %buffer = ttg.local_alloc %x : (!numbers) -> !buffer
  %kept = ttg.local_load %buffer : !buffer -> !numbers
  %power = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %y) -> !numbers : i32 {
    %twice = arith.addf %sum, %sum : !numbers
    scf.yield %twice : !numbers
  }
  %total = arith.addf %power, %kept : !numbers
  tt.store %to, %total : !pointers
  tt.return
}

// A read never passes a write.
// CHECK-LABEL: @stays(
// CHECK: ttg.local_load
// CHECK-NEXT: ttg.local_store
tt.func public @stays(%out: !tt.ptr<f32>, %n: i32) {
  %twos = arith.constant dense<2.0> : !numbers
  %threes = arith.constant dense<3.0> : !numbers
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : !offsets
  %outs = tt.splat %out : !tt.ptr<f32> -> !pointers
  %to = tt.addptr %outs, %range : !pointers, !offsets
  %buffer = ttg.local_alloc %twos : (!numbers) -> !buffer
  %old = ttg.local_load %buffer : !buffer -> !numbers
  ttg.local_store %threes, %buffer : !numbers -> !buffer
  tt.store %to, %old : !pointers
  tt.return
}

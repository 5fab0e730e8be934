// RUN: tt-opt %s --cpu-remove-layouts | FileCheck %s
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 512 101
// DEFINE: %{run} = tt-run --entry=staged --grid=1 --arg=@%t.npy --arg=@%t.npy --arg=64
// RUN: %{run} %s --device=interp --save=1=%t.before.npy
// RUN: tt-opt %s --target=cpu | tt-translate | %{run} --save=1=%t.after.npy
// RUN: cmp %t.before.npy %t.after.npy && not cmp -s %t.npy %t.after.npy

#tile = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#line = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#wide = #ttg.blocked<{sizePerThread = [1, 1], threadsPerWarp = [2, 16], warpsPerCTA = [4, 1], order = [1, 0]}>
#rows = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
#columns = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0, 1]}>
!ring = !ttg.memdesc<2x16x16xf32, #rows, #ttg.shared_memory, mutable>
!stage = !ttg.memdesc<16x16xf32, #rows, #ttg.shared_memory, mutable>
!turned = !ttg.memdesc<16x16xf32, #columns, #ttg.shared_memory, mutable>

// A copy to the second stage, of which the right half is read transposed.
// CHECK-NOT: #ttg
// CHECK-LABEL: @staged(
// CHECK: memref.alloca() : memref<512xf32>
// CHECK-NOT: ttg.
// CHECK: tt.gather
// CHECK-NOT: ttg.
tt.func public @staged(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %one = arith.constant 1 : i32
  %all = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32, #line>
  %square = tt.reshape %all : tensor<256xi32, #line> -> tensor<16x16xi32, #wide>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>, #wide>
  %from = tt.addptr %base, %square : tensor<16x16x!tt.ptr<f32>, #wide>, tensor<16x16xi32, #wide>
  %ring = ttg.local_alloc : () -> !ring
  %stage = ttg.memdesc_index %ring[%one] : !ring -> !stage
  ttg.async_copy_global_to_local %from, %stage {contiguity = 1 : i32} : tensor<16x16x!tt.ptr<f32>, #wide> -> !stage
  ttg.async_commit_group
  ttg.async_wait {num = 0 : i32}
  %turned = ttg.memdesc_trans %stage {order = array<i32: 1, 0>} : !stage -> !turned
  %half = ttg.local_load %turned {offsets = array<i32: 0, 8>} : !turned -> tensor<16x8xf32, #tile>
  %values = tt.reshape %half : tensor<16x8xf32, #tile> -> tensor<128xf32, #line>
  %some = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32, #line>
  %target = tt.splat %out : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>, #line>
  %to = tt.addptr %target, %some : tensor<128x!tt.ptr<f32>, #line>, tensor<128xi32, #line>
  tt.store %to, %values : tensor<128x!tt.ptr<f32>, #line>
  tt.return
}

// CHECK-LABEL: @plain(
// CHECK-NEXT: arith.constant
// CHECK-NEXT: tt.store
// CHECK-NEXT: tt.return
tt.func public @plain(%out: !tt.ptr<f32>) {
  %zero = arith.constant 0.0 : f32
  tt.store %out, %zero : !tt.ptr<f32>
  tt.return
}

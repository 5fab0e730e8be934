// The operands of multiply-adds share a stage even if one is transposed. A release between their reads would have all
// of the first stand in registers.
// RUN: tt-opt %s --target=sm_90a --stop-after=tritongpu-warp-specialize | FileCheck %s
// RUN: tt-opt %s --target=sm_90a -o %t.mlir && %python %S/Inputs/same_stores.py %s %t.mlir 160

// In f64 the same product takes Hopper's tensor cores.
// RUN: sed s/f32/f64/g %s > %t.f64.mlir && tt-opt %t.f64.mlir --target=sm_90a -o %t.mlir
// RUN: %python %S/Inputs/same_stores.py %t.f64.mlir %t.mlir 160
// RUN: tt-translate %t.mlir --emit=asm | FileCheck %s --check-prefix=F64
// F64: mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64

// CHECK: @product_tma(
// CHECK: ttng.wait_barrier
// CHECK-NOT: _barrier
// CHECK: tt.trans
// CHECK-NOT: _barrier
// CHECK: tt.dot
// CHECK-NEXT: ttng.arrive_barrier

!tile = tensor<64x32xf32>
!sums = tensor<64x64xf32>

tt.func public @product(%a: !tt.ptr<f32>, %b: !tt.ptr<f32>, %c: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %c160 = arith.constant 160 : i32
  %one = arith.constant 1 : i64
  %row = arith.constant 160 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %left = tt.make_tensor_descriptor %a, [%c64, %c160], [%row, %one] : <f32>, <!tile>
  %right = tt.make_tensor_descriptor %b, [%c64, %c160], [%row, %one] : <f32>, <!tile>
  %out = tt.make_tensor_descriptor %c, [%c64, %c64], [%row, %one] : <f32>, <!sums>
  %sum = scf.for %k = %c0 to %n step %c32 iter_args(%old = %zeros) -> (!sums) : i32 {
    %y = tt.descriptor_load %right[%c0, %k] : !tt.tensordesc<!tile> -> !tile
    %turned = tt.trans %y {order = array<i32: 1, 0>} : !tile -> tensor<32x64xf32>
    %x = tt.descriptor_load %left[%c0, %k] : !tt.tensordesc<!tile> -> !tile
    %new = tt.dot %x, %turned, %old, inputPrecision = ieee : !tile * tensor<32x64xf32> -> !sums
    scf.yield %new : !sums
  }
  tt.descriptor_store %out[%c0, %c0], %sum : !tt.tensordesc<!sums>, !sums
  tt.return
}

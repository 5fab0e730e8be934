// RUN: tt-opt %s --triton-skip-masks -o %t.mlir && FileCheck %s < %t.mlir
// DEFINE: %{same} = %python %S/../TritonGPU/Inputs/same_stores.py %s %t.mlir

// The first row and the length put the diagonal and the end before, on the edge of, within and behind a tile.
// RUN: %{same} 0 256
// RUN: %{same} 62 255
// RUN: %{same} 63 128
// RUN: %{same} 127 127
// RUN: %{same} 1000 129
// The last rows wrap, and are masked.
// RUN: %{same} 2147483600 256
// RUN: tt-opt %s --target=sm_90a -o %t.mlir && %{same} 127 200

!indices = tensor<64x64xi32>
!tile = tensor<64x64xf32>
!halves = tensor<64x64xf16>
!addresses = tensor<64x64x!tt.ptr<f16>>

// CHECK: scf.for
// CHECK: %[[PRODUCT:.*]] = tt.dot
// CHECK-NOT: arith.cmpi {{.*}}tensor
// CHECK: scf.if
// CHECK-NEXT: scf.yield %[[PRODUCT]]
// CHECK-COUNT-2: arith.cmpi {{.*}}tensor
// CHECK: arith.select
// CHECK-NOT: scf.if
// CHECK: arith.select
tt.func public @causal(%a: !tt.ptr<f16>, %out: !tt.ptr<f32>, %first: i32, %length: i32) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %zero = arith.constant dense<0.0> : !tile
  %step = arith.constant dense<64> : !indices
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %i = tt.broadcast %down : tensor<64x1xi32> -> !indices
  %j = tt.broadcast %across : tensor<1x64xi32> -> !indices
  %starts = arith.muli %i, %step : !indices
  %offsets = arith.addi %starts, %j : !indices
  %base = tt.splat %a : !tt.ptr<f16> -> !addresses
  %from = tt.addptr %base, %offsets : !addresses, !indices
  %x = tt.load %from : !addresses
  %shift = tt.splat %first : i32 -> !indices
  %rows = arith.addi %i, %shift : !indices
  %end = tt.splat %length : i32 -> !indices
  %result:2 = scf.for %k = %c0 to %c256 step %c64 iter_args(%sum = %zero, %columns = %j) -> (!tile, !indices) : i32 {
    %product = tt.dot %x, %x, %zero : !halves * !halves -> !tile
    %before = arith.cmpi sge, %rows, %columns : !indices
    %within = arith.cmpi slt, %columns, %end : !indices
    %mask = arith.andi %before, %within : tensor<64x64xi1>
    %kept = arith.select %mask, %product, %zero : tensor<64x64xi1>, !tile
    // This mask is the same in every iteration, so it was written to mask something.
    %triangle = arith.cmpi sge, %rows, %j : !indices
    %again = arith.select %triangle, %product, %zero : tensor<64x64xi1>, !tile
    %both = arith.addf %kept, %again : !tile
    %more = arith.addf %sum, %both : !tile
    %next = arith.addi %columns, %step : !indices
    scf.yield %more, %next : !tile, !indices
  }
  %target = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %target, %offsets : tensor<64x64x!tt.ptr<f32>>, !indices
  tt.store %to, %result#0 : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// Either stride could be 1. The later parameter is taken for it, here along columns, as in attention's transposed keys.
// RUN: tt-opt %s --target=sm_80 --remarks -o %t.mlir 2>&1 | FileCheck %s
// CHECK-NOT: argument 2 is 1
// CHECK: runs when argument 3 is 1
// CHECK: runs when argument 2 is a multiple of 8
// RUN: %python %S/../TritonGPU/Inputs/same_stores.py %s %t.mlir 72 1
// RUN: %python %S/../TritonGPU/Inputs/same_stores.py %s %t.mlir 1 72

!far = tensor<64x64xi64>
!places = tensor<64x64x!tt.ptr<f16>>

tt.func public @copy(%from: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %to: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                     %column_stride: i64, %row_stride: i64) {
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %wide = arith.extsi %range : tensor<64xi32> to tensor<64xi64>
  %column = tt.expand_dims %wide {axis = 1 : i32} : tensor<64xi64> -> tensor<64x1xi64>
  %line = tt.expand_dims %wide {axis = 0 : i32} : tensor<64xi64> -> tensor<1x64xi64>
  %rows = tt.broadcast %column : tensor<64x1xi64> -> !far
  %columns = tt.broadcast %line : tensor<1x64xi64> -> !far
  %row_strides = tt.splat %row_stride : i64 -> !far
  %column_strides = tt.splat %column_stride : i64 -> !far
  %down = arith.muli %rows, %row_strides : !far
  %across = arith.muli %columns, %column_strides : !far
  %offsets = arith.addi %down, %across : !far
  %sources = tt.splat %from : !tt.ptr<f16> -> !places
  %targets = tt.splat %to : !tt.ptr<f16> -> !places
  %source = tt.addptr %sources, %offsets : !places, !far
  %target = tt.addptr %targets, %offsets : !places, !far
  %tile = tt.load %source : !places
  tt.store %target, %tile : !places
  tt.return
}

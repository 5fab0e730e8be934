// What Triton 2 allowed and today's ops do not, and what is refused of its tensors in shared memory.

// RUN: tt-opt %s --split-input-file --verify-diagnostics | FileCheck %s

// CHECK-LABEL: @no_dimension(%arg0: f32) -> tensor<4xf32>
// CHECK-NEXT: %[[TWO:.*]] = arith.constant 2.0{{.*}} : f32
// CHECK-NEXT: %[[SUM:.*]] = arith.addf %arg0, %[[TWO]] : f32
// CHECK-NEXT: tt.splat %[[SUM]]
func @no_dimension(%x: f32) -> tensor<4xf32> {
  %0 = tt.splat %x : (f32) -> tensor<f32>
  %two = arith.constant dense<2.0> : tensor<f32>
  %1 = arith.addf %0, %two : tensor<f32>
  %2 = tt.broadcast %1 : (tensor<f32>) -> tensor<4xf32>
  return %2 : tensor<4xf32>
}

// CHECK-LABEL: @loose(
// CHECK-NEXT: tt.reshape %arg0 : tensor<8xf32> -> tensor<8x1xf32>
// CHECK: tt.reduce
// CHECK: arith.addf
// CHECK: arith.extui %arg1 : i32 to i64
func @loose(%x: tensor<8xf32>, %i: i32) -> (tensor<8xf32>, i64) {
  %0 = tt.broadcast %x : (tensor<8xf32>) -> tensor<8x2xf32>
  %1 = tt.reduce %0 {redOp = 1 : i32, axis = 1 : i32} : tensor<8x2xf32> -> tensor<8xf32>
  %2 = tt.bitcast %i : i32 -> i64
  return %1, %2 : tensor<8xf32>, i64
}

// -----

#rows = #triton_gpu.blocked<{sizePerThread = [1, 2], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#column = #triton_gpu.slice<{dim = 1, parent = #rows}>
// CHECK-LABEL: @index_with_layout(
// CHECK: tt.make_range {{.*}} : tensor<16xi32, #
func @index_with_layout(%x: tensor<16x16xf32, #rows>) -> tensor<16xi32, #column> {
  %0 = tt.reduce %x {redOp = 14 : i32, axis = 1 : i32} : tensor<16x16xf32, #rows> -> tensor<16xi32, #column>
  return %0 : tensor<16xi32, #column>
}

// -----

#shared = #triton_gpu.shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
func @strided() {
  %0 = triton_gpu.alloc_tensor : tensor<16x16xf16, #shared>
  // expected-error @below {{a slice of shared memory is one stage, or a part of one}}
  %1 = tensor.extract_slice %0[0, 0] [8, 16] [2, 1] : tensor<16x16xf16, #shared> to tensor<8x16xf16, #shared>
  return
}

// -----

#shared = #triton_gpu.shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
func @no_pointers(%i: i32) {
  %0 = triton_gpu.alloc_tensor : tensor<2x16x16xf16, #shared>
  // expected-error @below {{fills a stage of a tensor in shared memory}}
  %1 = triton_gpu.insert_slice_async %i, %0, %i {axis = 0 : i32} : i32 -> tensor<2x16x16xf16, #shared>
  return
}

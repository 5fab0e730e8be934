// Compound ops print as they are written, in both forms.
// RUN: tt-opt %s | tt-opt | FileCheck %s
// RUN: tt-opt %s --mlir-print-op-generic | tt-opt | FileCheck %s

// CHECK-LABEL: @indices
func.func @indices(%m: memref<9x9xf32>, %n: index) {
  // CHECK: affine.parallel (%{{.*}}, %{{.*}}) = (0, max(1, symbol(%arg1))) to (min(9, %arg1 + 1), 9) step (1, 2) reduce ("addf", "maximumf") -> (f32, f32) {
  %r:2 = affine.parallel (%i, %j) = (0, max(1, symbol(%n))) to (min(9, %n + 1), 9) step (1, 2) reduce ("addf", "maximumf") -> (f32, f32) {
    %x = affine.load %m[%i, %j] : memref<9x9xf32>
    affine.yield %x, %x : f32, f32
  }
  // CHECK: affine.parallel () = () to () {
  affine.parallel () = () to () {
  }
  // CHECK: affine.delinearize_index %arg1 into (%arg1, 4) : index, index, index
  %d:3 = affine.delinearize_index %n into (%n, 4) : index, index, index
  // CHECK: affine.linearize_index disjoint [%arg1, %arg1] by (3, %arg1) : index
  %l = affine.linearize_index disjoint [%n, %n] by (3, %n) : index
  // CHECK: affine.vector_load %arg0[%arg1 + 1, 0] : memref<9x9xf32>, vector<4xf32>
  %v = affine.vector_load %m[%n + 1, 0] : memref<9x9xf32>, vector<4xf32>
  // CHECK: affine.vector_store %{{.*}}, %arg0[0, %arg1] : memref<9x9xf32>, vector<4xf32>
  affine.vector_store %v, %m[0, %n] : memref<9x9xf32>, vector<4xf32>
  // CHECK: affine.prefetch %arg0[%arg1, 1], read, locality<3>, data : memref<9x9xf32>
  affine.prefetch %m[%n, 1], read, locality<3>, data : memref<9x9xf32>
  // CHECK: memref.prefetch %arg0[%arg1, %arg1], write, locality<0>, instr : memref<9x9xf32>
  memref.prefetch %m[%n, %n], write, locality<0>, instr : memref<9x9xf32>
  return
}

// CHECK-LABEL: @tensors
func.func @tensors(%t: tensor<4x5xf32>, %i: tensor<3x1xindex>, %f: tensor<2x3x3x5xf32>, %o: tensor<6x6x5x2xf32>) {
  // CHECK: tensor.gather %arg0[%arg1] gather_dims([1]) unique : (tensor<4x5xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  %g = tensor.gather %t[%i] gather_dims([1]) unique : (tensor<4x5xf32>, tensor<3x1xindex>) -> tensor<3x4xf32>
  // CHECK: tensor.scatter %{{.*}} into %arg0[%arg1] scatter_dims([1]) unique :
  %s = tensor.scatter %g into %t[%i] scatter_dims([1]) unique : (tensor<3x4xf32>, tensor<4x5xf32>, tensor<3x1xindex>) -> tensor<4x5xf32>
  // CHECK: linalg.winograd_filter_transform fmr(F_4_3) ins(%arg2 : tensor<2x3x3x5xf32>) outs(%arg3 : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  %w = linalg.winograd_filter_transform fmr(F_4_3) ins(%f : tensor<2x3x3x5xf32>) outs(%o : tensor<6x6x5x2xf32>) -> tensor<6x6x5x2xf32>
  return
}

// A mask is applied while reading, so two reductions of one vector stay apart.
// CHECK-LABEL: @masks
func.func @masks(%v: vector<4xi32>, %k: vector<4xi1>) -> (i32, i32) {
  // CHECK: vector.reduction <add>, %arg0
  %all = vector.reduction <add>, %v : vector<4xi32> into i32
  // CHECK: %[[SOME:.*]] = arith.select %arg1, %arg0
  // CHECK-NEXT: vector.reduction <add>, %[[SOME]]
  %some = vector.mask %k { vector.reduction <add>, %v : vector<4xi32> into i32 } : vector<4xi1> -> i32
  return %all, %some : i32, i32
}

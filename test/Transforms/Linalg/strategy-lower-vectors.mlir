// RUN: tt-opt %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass
// RUN: tt-opt %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="to-rows=false" | FileCheck %s --check-prefix=OUTER
// RUN: %same_results %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="to-rows=false"
// RUN: tt-opt %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="contraction-to=dot" | FileCheck %s --check-prefix=DOT
// RUN: %same_results %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="contraction-to=dot"
// RUN: %same_results %s --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="contraction-to=fma"
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-vectorize-pass --linalg-strategy-enable-pass --linalg-strategy-lower-vectors-pass
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="split-transfers unroll-transfers=false" | FileCheck %s --check-prefix=LOOPS
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-vectorize-pass --linalg-strategy-lower-vectors-pass="split-transfers unroll-transfers=false"
// RUN: not tt-opt %s --linalg-strategy-lower-vectors-pass="contraction-to=magic" 2>&1 | FileCheck %s --check-prefix=FORM
// FORM: error: contractions become outerproduct, dot, fma or matrixintrinsics, not 'magic'

// CHECK-LABEL: @product(
// CHECK-NOT: vector<{{[0-9]+x[0-9]+}}x
// CHECK-COUNT-15: vector.fma {{.*}} : vector<7xf32>
// CHECK-NOT: vector<{{[0-9]+x[0-9]+}}x
// CHECK: return
// OUTER-LABEL: @product(
// OUTER-COUNT-3: vector.outerproduct {{.*}} : vector<5xf32>, vector<7xf32>
// DOT-LABEL: @product(
// DOT-COUNT-35: vector.reduction <add>
func.func @product(%a: tensor<5x3xf32>, %b: tensor<3x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x3xf32>, tensor<3x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

// LOOPS-LABEL: @buffers(
// LOOPS: memref.alloca
// LOOPS: scf.if
// LOOPS: scf.for
func.func @buffers(%a: memref<5x3xf32>, %b: memref<3x7xf32>, %c: memref<5x7xf32>) {
  linalg.matmul ins(%a, %b : memref<5x3xf32>, memref<3x7xf32>)
      outs(%c : memref<5x7xf32>)
  return
}

// CHECK-LABEL: @transposed(
// CHECK-COUNT-8: vector.shuffle
func.func @transposed(%a: tensor<4x4xf32>, %c: tensor<4x4xf32>) -> tensor<4x4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<4x4xf32>) outs(%c : tensor<4x4xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<4x4xf32>
  return %r : tensor<4x4xf32>
}

func.func @narrow_transposed(%a: tensor<2x8xf32>, %c: tensor<8x2xf32>) -> tensor<8x2xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (j, i)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<2x8xf32>) outs(%c : tensor<8x2xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<8x2xf32>
  return %r : tensor<8x2xf32>
}

func.func @batches(%a: tensor<2x3x4xf32>, %b: tensor<2x4x5xf32>, %c: tensor<2x3x5xf32>) -> tensor<2x3x5xf32> {
  %r = linalg.batch_matmul ins(%a, %b : tensor<2x3x4xf32>, tensor<2x4x5xf32>)
      outs(%c : tensor<2x3x5xf32>) -> tensor<2x3x5xf32>
  return %r : tensor<2x3x5xf32>
}

func.func @minimum(%a: tensor<5x7xf32>, %c: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<5x7xf32>) outs(%c : tensor<5xf32>) {
  ^bb0(%x: f32, %old: f32):
    %n = arith.negf %x : f32
    %m = arith.minimumf %n, %old : f32
    linalg.yield %m : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

func.func @indices(%a: tensor<5x7xi32>, %c: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<5x7xi32>) outs(%c : tensor<5x7xi32>) {
  ^bb0(%x: i32, %old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %s = arith.addi %x, %n : i32
    linalg.yield %s : i32
  } -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

func.func @windows(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

// CHECK-LABEL: @no_vectors(
// CHECK: linalg.matmul
func.func @no_vectors(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: func.func @blocks_in_memory
// CHECK-COUNT-9: vector.load {{.*}}, vector<4xf32>
// CHECK-COUNT-9: vector.store {{.*}}, vector<4xf32>
func.func @blocks_in_memory(%m: memref<2x5x16xf32>) {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %x = vector.load %m[%c1, %c2, %c1] : memref<2x5x16xf32>, vector<3x12xf32>
  vector.store %x, %m[%c1, %c1, %c2] : memref<2x5x16xf32>, vector<3x12xf32>
  return
}

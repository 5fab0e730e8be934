// RUN: tt-opt %s --linalg-strategy-vectorize-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-vectorize-pass
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-vectorize-pass | FileCheck %s --check-prefix=PARTIAL
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-vectorize-pass
// RUN: tt-opt %s --linalg-strategy-vectorize-pass="lanes=4" | FileCheck %s --check-prefix=LANES
// RUN: %same_results %s --linalg-strategy-vectorize-pass="lanes=4"
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1" --linalg-strategy-vectorize-pass="vectorize-padding" | FileCheck %s --check-prefix=PAD
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1" --linalg-strategy-vectorize-pass="vectorize-padding"

// CHECK-LABEL: @product(
// CHECK: vector.contract {{.*}} : vector<5x9xf32>, vector<9x7xf32> into vector<5x7xf32>
// CHECK: vector.transfer_write
// PARTIAL-LABEL: @product(
// PARTIAL: vector.create_mask
// PARTIAL: vector.multi_reduction <add>
// LANES-LABEL: @product(
// LANES: vector.multi_reduction <add>, {{.*}} vector<5x7x12xf32>
// PAD-LABEL: @product(
// PAD-NOT: tensor.pad
// PAD: vector.contract
func.func @product(%a: tensor<5x9xf32>, %b: tensor<9x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

// CHECK-LABEL: @widened(
// CHECK: arith.extsi {{.*}} to vector<3x4xi32>
// CHECK: vector.contract
func.func @widened(%a: memref<3x4xi8>, %b: memref<4x2xi8>, %c: memref<3x2xi32>) {
  linalg.matmul ins(%a, %b : memref<3x4xi8>, memref<4x2xi8>)
      outs(%c : memref<3x2xi32>)
  return
}

// CHECK-LABEL: @minimum(
// CHECK: vector.multi_reduction <minimumf>, {{.*}} [1] : vector<5x7xf32> to vector<5xf32>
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

// CHECK-LABEL: @indices(
// CHECK-NOT: linalg.
// CHECK: vector.transfer_write {{.*}} : vector<5x7xi32>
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

// CHECK-LABEL: @windows(
// CHECK-COUNT-6: vector.contract
func.func @windows(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

// CHECK-LABEL: @to_scalar(
// CHECK: vector.contract
// CHECK: tensor.insert
func.func @to_scalar(%a: tensor<7xf32>, %b: tensor<7xf32>, %c: tensor<f32>) -> tensor<f32> {
  %r = linalg.dot ins(%a, %b : tensor<7xf32>, tensor<7xf32>)
      outs(%c : tensor<f32>) -> tensor<f32>
  return %r : tensor<f32>
}

// CHECK-LABEL: @unbounded(
// CHECK: linalg.matmul
func.func @unbounded(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: @falling_subscript(
// CHECK: linalg.generic
func.func @falling_subscript(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (6 - i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}

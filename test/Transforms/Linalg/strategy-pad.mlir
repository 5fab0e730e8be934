// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1,0 hoist-paddings=3,2,0" | FileCheck %s --check-prefix=HOIST
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1,0 hoist-paddings=3,2,0"
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="inputs-only" | FileCheck %s --check-prefix=INPUTS
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="inputs-only"
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=4,6,8" --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="hoist-paddings=6,5,1"
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4 peel" --linalg-strategy-pad-pass="pack-paddings=1,1 hoist-paddings=1,0 packs-only arrange panel-width=4" | FileCheck %s --check-prefix=ARRANGE
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4 peel" --linalg-strategy-pad-pass="pack-paddings=1,1 hoist-paddings=1,0 packs-only arrange panel-width=4"
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1 hoist-paddings=2,3 arrange panel-width=3"

// CHECK-LABEL: @product(
// CHECK-COUNT-3: tensor.pad
// CHECK: linalg.matmul ins({{.*}} : tensor<2x4xf32>, tensor<4x3xf32>) outs({{.*}} : tensor<2x3xf32>)
// CHECK: tensor.extract_slice
// HOIST-LABEL: @product(
// HOIST: tensor.empty() : tensor<3x3x2x4xf32>
// HOIST-COUNT-2: scf.for
// HOIST: tensor.pad {{.*}} nofold
// HOIST: scf.for
// HOIST: tensor.empty() : tensor<3x3x4x3xf32>
// HOIST: tensor.pad {{.*}} nofold
// HOIST: linalg.matmul
// INPUTS-LABEL: @product(
// INPUTS: linalg.matmul ins({{.*}} : tensor<?x4xf32>, tensor<4x?xf32>) outs({{.*}} : tensor<?x?xf32>)
func.func @product(%a: tensor<5x9xf32>, %b: tensor<9x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

func.func @windows(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

// Zeros would change a minimum.
// CHECK-LABEL: @minimum(
// CHECK-NOT: tensor.pad
// CHECK: return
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

// The last loop is K. So the first input is only widened, and the constant is transposed in two panels of 4 steps.
// ARRANGE-LABEL: @arranged(
// ARRANGE: arith.constant {{.*}} : tensor<2x2x4xf32>
// ARRANGE: linalg.generic {{.*}} : tensor<2x4xf16>) outs({{.*}} : tensor<2x4xf32>)
func.func @arranged(%a: tensor<4x6xf16>, %c: tensor<4x2xf32>) -> tensor<4x2xf32> {
  %b = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0], [7.0, 8.0], [9.0, 1.5], [2.5, 3.5]]> : tensor<6x2xf32>
  %r = linalg.matmul ins(%a, %b : tensor<4x6xf16>, tensor<6x2xf32>) outs(%c : tensor<4x2xf32>) -> tensor<4x2xf32>
  return %r : tensor<4x2xf32>
}

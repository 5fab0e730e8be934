// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1,0 hoist-paddings=3,2,0" | FileCheck %s --check-prefix=HOIST
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="pack-paddings=1,1,0 hoist-paddings=3,2,0"
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="inputs-only" | FileCheck %s --check-prefix=INPUTS
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="inputs-only"
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=4,6,8" --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass="hoist-paddings=6,5,1"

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

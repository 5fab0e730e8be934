// RUN: tt-opt %s --test-linalg-codegen-strategy="anchor-op=linalg.matmul tile-sizes=4,4,2 fuse pad pack-paddings=1,1,0 hoist-paddings=1,1,0 vectorize vectorize-padding" | FileCheck %s
// RUN: %same_results %s --test-linalg-codegen-strategy="anchor-op=linalg.matmul tile-sizes=4,4,2 fuse pad pack-paddings=1,1,0 hoist-paddings=1,1,0 vectorize vectorize-padding"
// RUN: tt-opt %s --test-linalg-codegen-strategy="anchor-func=buffers tile-sizes=4,4,4 promote promote-full-tile-pad register-tile-sizes=2,4,2 vectorize split-transfers=true" | FileCheck %s --check-prefix=PROMOTE
// RUN: %same_results %s --test-linalg-codegen-strategy="anchor-func=buffers tile-sizes=4,4,4 promote promote-full-tile-pad register-tile-sizes=2,4,2 vectorize split-transfers=true"
// RUN: %same_results %s --test-linalg-codegen-strategy="tile-sizes=1,1,3,2,1,1,2 fuse pad decompose generalize vectorize vectorize-contraction-to=dot"

// CHECK-LABEL: @layer(
// CHECK-NOT: linalg.fill
// CHECK: vector.outerproduct
// CHECK-NOT: __internal_linalg_transform__
// PROMOTE-LABEL: @layer(
// PROMOTE: linalg.matmul
func.func @layer(%a: tensor<6x5xf32>, %b: tensor<5x7xf32>, %bias: tensor<7xf32>) -> tensor<6x7xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<6x7xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<6x7xf32>) -> tensor<6x7xf32>
  %product = linalg.matmul ins(%a, %b : tensor<6x5xf32>, tensor<5x7xf32>) outs(%zeros : tensor<6x7xf32>) -> tensor<6x7xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<6x7xf32>, tensor<7xf32>) outs(%empty : tensor<6x7xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<6x7xf32>
  return %r : tensor<6x7xf32>
}

// PROMOTE-LABEL: @buffers(
// PROMOTE: memref.alloc() : memref<4x4xf32>
// PROMOTE: vector.outerproduct {{.*}} : vector<2xf32>, vector<4xf32>
func.func @buffers(%a: memref<5x9xf32>, %b: memref<9x7xf32>, %c: memref<5x7xf32>) {
  linalg.matmul ins(%a, %b : memref<5x9xf32>, memref<9x7xf32>)
      outs(%c : memref<5x7xf32>)
  return
}

// CHECK-LABEL: @windows(
// CHECK: linalg.conv_2d_nhwc_hwcf
func.func @windows(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

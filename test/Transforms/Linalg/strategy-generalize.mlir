// RUN: tt-opt %s --linalg-strategy-generalize-pass="anchor-op=linalg.matmul next-marker=done" | FileCheck %s
// RUN: %same_results %s --linalg-strategy-generalize-pass="anchor-op=linalg.matmul next-marker=done"
// RUN: %same_results %s --linalg-strategy-generalize-pass

// CHECK-LABEL: @product(
// CHECK: linalg.generic {{.*}}iterator_types = ["parallel", "parallel", "reduction"]
// CHECK-SAME: __internal_linalg_transform__ = "done"
// CHECK: arith.mulf
func.func @product(%a: tensor<5x9xf32>, %b: tensor<9x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

// CHECK-LABEL: @no_anchor(
// CHECK: linalg.conv_2d_nhwc_hwcf
func.func @no_anchor(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

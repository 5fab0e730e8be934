// RUN: tt-opt %s --linalg-strategy-generalize-pass="next-marker=made" --linalg-strategy-remove-markers-pass="anchor-func=cleaned" | FileCheck %s
// RUN: %same_results %s --linalg-strategy-generalize-pass="next-marker=made" --linalg-strategy-remove-markers-pass="anchor-func=cleaned"

// CHECK-LABEL: @cleaned(
// CHECK-NOT: __internal_linalg_transform__
// CHECK: return
func.func @cleaned(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>)
      outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// CHECK-LABEL: @kept(
// CHECK: __internal_linalg_transform__ = "made"
func.func @kept(%a: tensor<2x4xf32>, %b: tensor<4x3xf32>, %c: tensor<2x3xf32>) -> tensor<2x3xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<2x4xf32>, tensor<4x3xf32>)
      outs(%c : tensor<2x3xf32>) -> tensor<2x3xf32>
  return %r : tensor<2x3xf32>
}

// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-promote-pass="full-tiles" | FileCheck %s
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-promote-pass="full-tiles"
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-promote-pass="operands=1 use-alloca" | FileCheck %s --check-prefix=ONE
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-promote-pass="operands=1 use-alloca"
// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-promote-pass="full-tiles arrange" | FileCheck %s --check-prefix=ARRANGE
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-promote-pass="full-tiles arrange"

// ARRANGE: ins({{.*}} : memref<2x4xf32>, memref<3x4xf32>) outs({{.*}} : memref<2x3xf32>)
// CHECK-LABEL: @buffers(
// CHECK-COUNT-3: linalg.fill
// CHECK: linalg.matmul ins({{.*}} : memref<2x4xf32>, memref<4x3xf32>) outs({{.*}} : memref<2x3xf32>)
// ONE-LABEL: @buffers(
// ONE: memref.alloca() : memref<4x3xf32>
// ONE-NOT: memref.alloc
// ONE: return
func.func @buffers(%a: memref<5x9xf32>, %b: memref<9x7xf32>, %c: memref<5x7xf32>) {
  linalg.matmul ins(%a, %b : memref<5x9xf32>, memref<9x7xf32>)
      outs(%c : memref<5x7xf32>)
  return
}

// CHECK-LABEL: @tensors(
// CHECK-NOT: memref
// CHECK: return
func.func @tensors(%a: tensor<5x9xf32>, %b: tensor<9x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

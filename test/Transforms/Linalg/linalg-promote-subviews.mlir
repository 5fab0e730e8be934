// RUN: tt-opt %s --linalg-tile="tile-sizes=2,3,4" --linalg-promote-subviews | FileCheck %s
// RUN: %same_results %s --linalg-tile="tile-sizes=2,3,4" --linalg-promote-subviews
// RUN: tt-opt %s --linalg-tile="tile-sizes=2,3,4" --linalg-promote-subviews=test-promote-dynamic | FileCheck %s --check-prefix=DYNAMIC
// RUN: %same_results %s --linalg-tile="tile-sizes=2,3,4" --linalg-promote-subviews=test-promote-dynamic
// RUN: tt-opt %s --linalg-tile="tile-sizes=2,3,4" --linalg-promote-subviews=test-use-alloca | FileCheck %s --check-prefix=STACK
// RUN: %same_results %s --linalg-tile="tile-sizes=2,3,4" --linalg-promote-subviews=test-use-alloca

// CHECK-LABEL: @buffers(
// CHECK: memref.alloc() : memref<2x4xf32>
// CHECK: memref.alloc() : memref<4x3xf32>
// CHECK: memref.alloc() : memref<2x3xf32>
// CHECK: linalg.matmul
// CHECK-NEXT: memref.copy
// CHECK-COUNT-3: memref.dealloc
// DYNAMIC-LABEL: @buffers(
// DYNAMIC-COUNT-3: memref.alloc({{.*}}) : memref<?x?xf32>
// STACK-LABEL: @buffers(
// STACK-COUNT-3: memref.alloca()
// STACK: scf.for
// STACK-NOT: memref.dealloc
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

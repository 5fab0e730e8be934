// RUN: tt-opt %s --linalg-generalize-named-ops | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --linalg-generalize-named-ops | tt-run --device=interp --entry=main | diff %t.before -

// CHECK-LABEL: func private @matmul
// CHECK-NEXT: linalg.generic {{.*}} iterator_types = ["parallel", "parallel", "reduction"]{{.*}}note = 1
// CHECK: arith.extsi
// CHECK: arith.muli
// CHECK: arith.addi
func.func private @matmul(%a: tensor<2x2xi8>, %c: tensor<2x2xi32>) -> tensor<2x2xi32> {
  %0 = linalg.matmul {note = 1} ins(%a, %a : tensor<2x2xi8>, tensor<2x2xi8>) outs(%c : tensor<2x2xi32>) -> tensor<2x2xi32>
  return %0 : tensor<2x2xi32>
}

// CHECK-LABEL: func private @on_buffers
// CHECK: linalg.generic {{.*}} ins(%{{.*}} : i32) outs(%{{.*}} : memref<2xi32>)
// CHECK: linalg.generic {{.*}} iterator_types = ["parallel", "reduction"]
func.func private @on_buffers(%x: i32) -> memref<2xi32> {
  %line = memref.alloca() : memref<3xi32>
  %window = memref.alloca() : memref<2xi32>
  %out = memref.alloc() : memref<2xi32>
  linalg.fill ins(%x : i32) outs(%line : memref<3xi32>)
  linalg.fill ins(%x : i32) outs(%window : memref<2xi32>)
  linalg.copy ins(%window : memref<2xi32>) outs(%out : memref<2xi32>)
  linalg.conv_1d ins(%line, %window : memref<3xi32>, memref<2xi32>) outs(%out : memref<2xi32>)
  return %out : memref<2xi32>
}

// CHECK-LABEL: func private @not_structured
// CHECK-NEXT: linalg.softmax
func.func private @not_structured(%t: tensor<4xf32>) -> tensor<4xf32> {
  %0 = linalg.softmax dimension(0) ins(%t : tensor<4xf32>) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  return %0 : tensor<4xf32>
}

func.func @main() -> (tensor<2x2xi32>, memref<2xi32>) {
  %a = arith.constant dense<[[1, -2], [100, 4]]> : tensor<2x2xi8>
  %c = arith.constant dense<3> : tensor<2x2xi32>
  %x = arith.constant 5 : i32
  %0 = call @matmul(%a, %c) : (tensor<2x2xi8>, tensor<2x2xi32>) -> tensor<2x2xi32>
  %1 = call @on_buffers(%x) : (i32) -> memref<2xi32>
  return %0, %1 : tensor<2x2xi32>, memref<2xi32>
}

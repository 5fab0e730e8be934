// RUN: tt-opt %s --convert-linalg-tiled-loops-to-scf | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --convert-linalg-tiled-loops-to-scf | tt-run --device=interp --entry=main | diff %t.before -

memref.global "private" constant @data : memref<3x2xi32> = dense<[[1, 2], [3, 4], [5, 6]]>

// The parallel dimension goes outside the reduction.
// CHECK-LABEL: func @main
// CHECK: %[[IN:.*]] = memref.get_global
// CHECK: scf.parallel (%[[J:.*]]) =
// CHECK-NEXT: scf.for %[[I:.*]] =
// CHECK-NEXT: memref.load %[[IN]][%[[I]], %[[J]]]
func.func @main() -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  %ten = arith.constant 10 : i32
  %data = memref.get_global @data : memref<3x2xi32>
  %digits = memref.alloc() : memref<2xi32>
  linalg.fill ins(%ten : i32) outs(%digits : memref<2xi32>)
  linalg.tiled_loop (%i, %j) = (%c0, %c0) to (%c3, %c2) step (%c1, %c1)
      ins (%in = %data: memref<3x2xi32>) outs (%out = %digits: memref<2xi32>) iterators["reduction", "parallel"] {
    %x = memref.load %in[%i, %j] : memref<3x2xi32>
    %old = memref.load %out[%j] : memref<2xi32>
    %shifted = arith.muli %old, %ten : i32
    %new = arith.addi %shifted, %x : i32
    memref.store %new, %out[%j] : memref<2xi32>
    linalg.yield
  }
  return %digits : memref<2xi32>
}

// CHECK-LABEL: func private @on_tensors
// CHECK-NEXT: linalg.tiled_loop
func.func private @on_tensors(%t: tensor<4xf32>, %n: index) -> tensor<4xf32> {
  %r = linalg.tiled_loop (%i) = (%n) to (%n) step (%n) outs (%out = %t: tensor<4xf32>) {
    linalg.yield %out : tensor<4xf32>
  }
  return %r : tensor<4xf32>
}

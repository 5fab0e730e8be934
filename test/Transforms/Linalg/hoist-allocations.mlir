// RUN: tt-opt %s --hoist-allocations="max-stack-buffer=64" | FileCheck %s
// RUN: tt-run %s --device=interp > %t.before
// RUN: tt-opt %s --hoist-allocations="max-stack-buffer=64" | tt-run --device=interp | diff %t.before -

// CHECK-LABEL: func @main
// CHECK: %[[KEPT:.*]] = memref.alloc() : memref<2xi32>
// CHECK: scf.parallel
// CHECK-NEXT: memref.alloca() {{.*}} memref<4xi32>
// CHECK-NEXT: %[[LARGE:.*]] = memref.alloc() : memref<100xi32>
// CHECK-NEXT: %[[BOUNDED:.*]] = memref.alloca() {{.*}} memref<6xi32>
// CHECK-NEXT: scf.for
// CHECK: memref.reinterpret_cast %[[BOUNDED]]
// CHECK: %[[GROWING:.*]] = memref.alloc(%
// CHECK-NOT: memref.dealloc
// CHECK: memref.dealloc %[[GROWING]]
// CHECK-NEXT: }
// CHECK-NEXT: memref.dealloc %[[LARGE]]
// CHECK: return %[[KEPT]]
func.func @main() -> memref<2xi32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %seven = arith.constant 7 : i32
  %sums = memref.alloc() : memref<2xi32>
  linalg.fill ins(%seven : i32) outs(%sums : memref<2xi32>)
  scf.parallel (%p) = (%c0) to (%c2) step (%c1) {
    scf.for %i = %c1 to %c5 step %c1 {
      %size = affine.min affine_map<(i) -> (3, 5 - i)>(%i)
      %small = memref.alloc() : memref<4xi32>
      %large = memref.alloc() : memref<100xi32>
      %bounded = memref.alloc(%size) : memref<2x?xi32>
      %growing = memref.alloc(%i) : memref<?xi32>
      linalg.fill ins(%seven : i32) outs(%small : memref<4xi32>)
      linalg.fill ins(%seven : i32) outs(%large : memref<100xi32>)
      linalg.fill ins(%seven : i32) outs(%bounded : memref<2x?xi32>)
      linalg.fill ins(%seven : i32) outs(%growing : memref<?xi32>)
      %sum = memref.subview %sums[%p] [1] [1] : memref<2xi32> to memref<i32, strided<[], offset: ?>>
      linalg.reduce { arith.addi } ins(%bounded : memref<2x?xi32>) outs(%sum : memref<i32, strided<[], offset: ?>>)
          dimensions = [0, 1]
      memref.dealloc %small : memref<4xi32>
      memref.dealloc %large : memref<100xi32>
      memref.dealloc %bounded : memref<2x?xi32>
      memref.dealloc %growing : memref<?xi32>
    }
    scf.reduce
  }
  return %sums : memref<2xi32>
}

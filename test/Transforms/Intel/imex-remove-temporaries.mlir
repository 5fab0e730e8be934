// RUN: tt-opt %s --imex-remove-temporaries | FileCheck %s --check-prefixes=CHECK,DISTINCT
// RUN: tt-opt %s --imex-remove-temporaries=distinct-arguments=false | FileCheck %s --check-prefixes=CHECK,OVERLAP
// RUN: %same_results %s --imex-remove-temporaries
// RUN: %same_results %s --target=cpu

// CHECK-LABEL: @parameters
// DISTINCT-NEXT: linalg.negf ins(%arg0 : {{.*}}) outs(%arg1 :
// DISTINCT-NEXT: return
// OVERLAP: memref.copy
func.func @parameters(%a: memref<8xf32>, %b: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  linalg.negf ins(%a : memref<8xf32>) outs(%t : memref<8xf32>)
  memref.copy %t, %b : memref<8xf32> to memref<8xf32>
  memref.dealloc %t : memref<8xf32>
  return
}

// The target is made late, and is the very place that the op reads.
// CHECK-LABEL: @in_place
// CHECK-NOT: memref.alloc
// CHECK: linalg.negf ins({{.*}}offset: 10>>) outs({{.*}} : memref<2x4xf32, strided<[8, 1], offset: 10>>)
// CHECK-NEXT: return
func.func @in_place(%a: memref<4x8xf32>) {
  %rows = memref.subview %a[1, 0] [2, 8] [1, 1] : memref<4x8xf32> to memref<2x8xf32, strided<[8, 1], offset: 8>>
  %x = memref.subview %rows[0, 2] [2, 4] [1, 1] : memref<2x8xf32, strided<[8, 1], offset: 8>> to memref<2x4xf32, strided<[8, 1], offset: 10>>
  %t = memref.alloc() : memref<2x4xf32>
  linalg.negf ins(%x : memref<2x4xf32, strided<[8, 1], offset: 10>>) outs(%t : memref<2x4xf32>)
  %y = memref.subview %a[1, 2] [2, 4] [1, 1] : memref<4x8xf32> to memref<2x4xf32, strided<[8, 1], offset: 10>>
  memref.copy %t, %y : memref<2x4xf32> to memref<2x4xf32, strided<[8, 1], offset: 10>>
  memref.dealloc %t : memref<2x4xf32>
  return
}

// The views of the temporary take the target's layout, and what is read lies apart from it.
// CHECK-LABEL: @halves
// CHECK-NOT: memref.alloc
// CHECK: outs({{.*}} : memref<2xf32, strided<[1], offset: 6>>)
// CHECK-NEXT: return
func.func @halves(%a: memref<8xf32>) {
  %zero = arith.constant 0.0 : f32
  %t = memref.alloc() : memref<4xf32>
  linalg.fill ins(%zero : f32) outs(%t : memref<4xf32>)
  %x = memref.subview %a[2] [2] [1] : memref<8xf32> to memref<2xf32, strided<[1], offset: 2>>
  %part = memref.subview %t[2] [2] [1] : memref<4xf32> to memref<2xf32, strided<[1], offset: 2>>
  linalg.negf ins(%x : memref<2xf32, strided<[1], offset: 2>>) outs(%part : memref<2xf32, strided<[1], offset: 2>>)
  %y = memref.subview %a[4] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1], offset: 4>>
  memref.copy %t, %y : memref<4xf32> to memref<4xf32, strided<[1], offset: 4>>
  return
}

// What fills the target's buffer moves up.
// CHECK-LABEL: @moved
// CHECK-NEXT: memref.alloc() : memref<8xf32>
// CHECK-NEXT: memref.copy %arg0
// CHECK-NEXT: memref.subview
// CHECK-NEXT: linalg.negf
// CHECK-NEXT: return
func.func @moved(%a: memref<8xf32>, %b: memref<4xf32>) -> memref<8xf32> {
  %t = memref.alloc() : memref<4xf32>
  linalg.negf ins(%b : memref<4xf32>) outs(%t : memref<4xf32>)
  %r = memref.alloc() : memref<8xf32>
  memref.copy %a, %r : memref<8xf32> to memref<8xf32>
  %y = memref.subview %r[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
  memref.copy %t, %y : memref<4xf32> to memref<4xf32, strided<[1]>>
  memref.dealloc %t : memref<4xf32>
  return %r : memref<8xf32>
}

// The others keep their copies.
// CHECK-LABEL: @shifted
// CHECK: memref.copy
func.func @shifted(%a: memref<8xf32>) {
  %x = memref.subview %a[0] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1]>>
  %y = memref.subview %a[1] [7] [1] : memref<8xf32> to memref<7xf32, strided<[1], offset: 1>>
  %t = memref.alloc() : memref<7xf32>
  linalg.negf ins(%x : memref<7xf32, strided<[1]>>) outs(%t : memref<7xf32>)
  memref.copy %t, %y : memref<7xf32> to memref<7xf32, strided<[1], offset: 1>>
  return
}

// CHECK-LABEL: @transposed
// CHECK: memref.copy
func.func @transposed(%a: memref<4x4xf32>) {
  %t = memref.alloc() : memref<4x4xf32>
  linalg.transpose ins(%a : memref<4x4xf32>) outs(%t : memref<4x4xf32>) permutation = [1, 0]
  memref.copy %t, %a : memref<4x4xf32> to memref<4x4xf32>
  return
}

// CHECK-LABEL: @read_again
// CHECK: memref.copy
func.func @read_again(%a: memref<8xf32>) {
  %t = memref.alloc() : memref<8xf32>
  linalg.square ins(%a : memref<8xf32>) outs(%t : memref<8xf32>)
  linalg.add ins(%a, %t : memref<8xf32>, memref<8xf32>) outs(%t : memref<8xf32>)
  memref.copy %t, %a : memref<8xf32> to memref<8xf32>
  return
}

// CHECK-LABEL: @returned
// CHECK: memref.copy
func.func @returned(%a: memref<8xf32>) -> memref<8xf32> {
  %t = memref.alloc() : memref<8xf32>
  linalg.negf ins(%a : memref<8xf32>) outs(%t : memref<8xf32>)
  memref.copy %t, %a : memref<8xf32> to memref<8xf32>
  linalg.abs ins(%a : memref<8xf32>) outs(%a : memref<8xf32>)
  return %t : memref<8xf32>
}

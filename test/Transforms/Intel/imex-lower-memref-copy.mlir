// RUN: tt-opt %s --imex-lower-memref-copy | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: tt-opt %s --imex-lower-memref-copy=only-strided | FileCheck %s --check-prefixes=CHECK,STRIDED
// RUN: %same_results %s --imex-lower-memref-copy
// RUN: %same_results %s --target=sm_90a

// CHECK-LABEL: @dense
// ALL-NEXT: linalg.generic {{.*}}["parallel", "parallel"]} ins(%arg0 : memref<?x3xf32>) outs(%arg1 : memref<11x3xf32>)
// STRIDED-NEXT: memref.copy
func.func @dense(%a: memref<?x3xf32>, %b: memref<11x3xf32>) {
  memref.copy %a, %b : memref<?x3xf32> to memref<11x3xf32>
  return
}

// CHECK-LABEL: @strided
// CHECK: linalg.generic
// CHECK-NOT: memref.copy
func.func @strided(%a: memref<4xf32>, %b: memref<8xf32>) {
  %odd = memref.subview %b[1] [4] [2] : memref<8xf32> to memref<4xf32, strided<[2], offset: 1>>
  memref.copy %a, %odd : memref<4xf32> to memref<4xf32, strided<[2], offset: 1>>
  return
}

// CHECK-LABEL: @last_use
// CHECK-NEXT: %[[ONLY:.*]] = memref.alloc
// CHECK-NEXT: linalg.negf {{.*}} outs(%[[ONLY]] :
// CHECK-NEXT: return %[[ONLY]]
func.func @last_use(%a: memref<4xf32>) -> memref<4xf32> {
  %x = memref.alloc() : memref<4xf32>
  linalg.negf ins(%a : memref<4xf32>) outs(%x : memref<4xf32>)
  %y = memref.alloc() : memref<4xf32>
  memref.copy %x, %y : memref<4xf32> to memref<4xf32>
  memref.dealloc %x : memref<4xf32>
  return %y : memref<4xf32>
}

// CHECK-LABEL: @later_use
// CHECK-COUNT-2: memref.alloc
func.func @later_use(%a: memref<4xf32>) -> (memref<4xf32>, memref<4xf32>) {
  %x = memref.alloc() : memref<4xf32>
  %y = memref.alloc() : memref<4xf32>
  linalg.negf ins(%a : memref<4xf32>) outs(%x : memref<4xf32>)
  memref.copy %x, %y : memref<4xf32> to memref<4xf32>
  linalg.square ins(%y : memref<4xf32>) outs(%y : memref<4xf32>)
  return %x, %y : memref<4xf32>, memref<4xf32>
}

// CHECK-LABEL: @unranked
// CHECK: memref.copy
func.func @unranked(%a: memref<4xf32>, %b: memref<4xf32>) {
  %x = memref.cast %a : memref<4xf32> to memref<*xf32>
  %y = memref.cast %b : memref<4xf32> to memref<*xf32>
  memref.copy %x, %y : memref<*xf32> to memref<*xf32>
  return
}

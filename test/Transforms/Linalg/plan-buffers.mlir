// RUN: tt-opt %s --plan-buffers | FileCheck %s
// RUN: %same_results %s --plan-buffers

// The third buffer takes the place of the first, and the one that is returned stays on its own.
// CHECK-LABEL: @chain(
// CHECK: %[[ALL:.*]] = memref.alloc() {alignment = 64 : i64} : memref<256xi8>
// CHECK: %[[ZERO:.*]] = arith.constant 0 : index
// CHECK: memref.view %[[ALL]][%[[ZERO]]][] : memref<256xi8> to memref<30xf32>
// CHECK: %[[NEXT:.*]] = arith.constant 128 : index
// CHECK: memref.view %[[ALL]][%[[NEXT]]][] : memref<256xi8> to memref<30xf32>
// CHECK: %[[AGAIN:.*]] = arith.constant 0 : index
// CHECK: memref.view %[[ALL]][%[[AGAIN]]][]
// CHECK: memref.alloc() : memref<30xf32>
// CHECK: memref.dealloc %[[ALL]]
// CHECK-NEXT: return
func.func @chain(%in: memref<30xf32>) -> memref<30xf32> {
  %a = memref.alloc() : memref<30xf32>
  linalg.add ins(%in, %in : memref<30xf32>, memref<30xf32>) outs(%a : memref<30xf32>)
  %b = memref.alloc() : memref<30xf32>
  linalg.mul ins(%a, %in : memref<30xf32>, memref<30xf32>) outs(%b : memref<30xf32>)
  memref.dealloc %a : memref<30xf32>
  %c = memref.alloc() : memref<30xf32>
  linalg.sub ins(%b, %in : memref<30xf32>, memref<30xf32>) outs(%c : memref<30xf32>)
  %d = memref.alloc() : memref<30xf32>
  linalg.add ins(%b, %c : memref<30xf32>, memref<30xf32>) outs(%d : memref<30xf32>)
  memref.dealloc %b : memref<30xf32>
  memref.dealloc %c : memref<30xf32>
  return %d : memref<30xf32>
}

// CHECK-LABEL: @dynamic(
// CHECK-NOT: memref.view
func.func @dynamic(%in: memref<?xf32>) {
  %c0 = arith.constant 0 : index
  %n = memref.dim %in, %c0 : memref<?xf32>
  %a = memref.alloc(%n) : memref<?xf32>
  %b = memref.alloc(%n) : memref<?xf32>
  linalg.copy ins(%in : memref<?xf32>) outs(%a : memref<?xf32>)
  linalg.copy ins(%in : memref<?xf32>) outs(%b : memref<?xf32>)
  linalg.add ins(%a, %b : memref<?xf32>, memref<?xf32>) outs(%in : memref<?xf32>)
  memref.dealloc %a : memref<?xf32>
  memref.dealloc %b : memref<?xf32>
  return
}

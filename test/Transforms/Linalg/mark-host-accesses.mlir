// RUN: tt-opt %s --mark-host-accesses | FileCheck %s

// CHECK-LABEL: func.func @loops
// CHECK: scf.for
// CHECK-NEXT: tt.launch
// CHECK-NEXT: tt.host_access %arg1 : memref
// CHECK-NEXT: tt.host_access %arg0 {writes} : memref
// CHECK-NEXT: scf.for
// CHECK-NOT: tt.host_access
func.func @loops(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    tt.launch "copy" programs(%c1) ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
    scf.for %j = %c0 to %n step %c1 {
      %x = memref.load %b[%j] : memref<8xf32>
      memref.store %x, %a[%i] : memref<8xf32>
    }
  }
  return
}

// CHECK-LABEL: func.func @strided
// CHECK: %[[DENSE:.*]] = memref.alloc
// CHECK: memref.copy %arg0, %[[DENSE]]
// CHECK-NEXT: tt.launch "copy" programs(%arg2) ins(%[[DENSE]]
func.func @strided(%a: memref<8xf32, strided<[2]>>, %b: memref<8xf32>, %n: index) {
  tt.launch "copy" programs(%n) ins(%a : memref<8xf32, strided<[2]>>) outs(%b : memref<8xf32>)
  return
}

// CHECK-LABEL: func.func @only_launches
// CHECK-NOT: tt.host_access
func.func @only_launches(%a: memref<8xf32>, %b: memref<8xf32>, %n: index) {
  tt.launch "copy" programs(%n) ins(%a : memref<8xf32>) outs(%b : memref<8xf32>)
  return
}

tt.func @copy(%from: !tt.ptr<f32>, %to: !tt.ptr<f32>) {
  %x = tt.load %from : !tt.ptr<f32>
  tt.store %to, %x : !tt.ptr<f32>
  tt.return
}

// The same op has effects on memrefs and none on tensors, and the common passes tell the two apart.
// RUN: tt-opt %s --loop-invariant-code-motion --cse | FileCheck %s

// CHECK-LABEL: @merged
// CHECK-NEXT: %[[FILL:.*]] = linalg.fill
// CHECK-NEXT: %[[M:.*]] = memref.alloc
// CHECK-NEXT: %[[N:.*]] = memref.alloc
// CHECK-NEXT: %[[FIRST:.*]] = memref.load %[[M]]
// CHECK-NEXT: linalg.fill {{.*}} outs(%[[N]]
// CHECK-NEXT: %[[AFTER:.*]] = memref.load %[[M]]
// CHECK-NEXT: return %[[FILL]], %[[FILL]], %[[FIRST]], %[[FIRST]], %[[AFTER]]
func.func @merged(%t: tensor<4xf32>, %x: f32) -> (tensor<4xf32>, tensor<4xf32>, f32, f32, f32) {
  %a = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %b = linalg.fill ins(%x : f32) outs(%t : tensor<4xf32>) -> tensor<4xf32>
  %m = memref.alloc() : memref<f32>
  %n = memref.alloc() : memref<f32>
  %unused = memref.alloc() : memref<f32>
  %first = memref.load %m[] : memref<f32>
  %again = memref.load %m[] : memref<f32>
  linalg.fill ins(%x : f32) outs(%n : memref<f32>)
  %after = memref.load %m[] : memref<f32>
  return %a, %b, %first, %again, %after : tensor<4xf32>, tensor<4xf32>, f32, f32, f32
}

// The loop may not run, and then the element may not exist.
// CHECK-LABEL: @hoisted
// CHECK-NEXT: memref.subview
// CHECK-NEXT: scf.for
// CHECK-NEXT: tensor.extract
// CHECK-NEXT: linalg.fill
func.func @hoisted(%t: tensor<?xf32>, %m: memref<8xf32>, %from: index, %to: index) {
  scf.for %i = %from to %to step %to {
    %view = memref.subview %m[0] [4] [1] : memref<8xf32> to memref<4xf32, strided<[1]>>
    %x = tensor.extract %t[%from] : tensor<?xf32>
    linalg.fill ins(%x : f32) outs(%view : memref<4xf32, strided<[1]>>)
  }
  return
}

// CHECK-LABEL: @kept
// CHECK: scf.forall.in_parallel
// CHECK-NEXT: tensor.parallel_insert_slice
func.func @kept(%t: tensor<4xf32>, %part: tensor<1xf32>) -> tensor<4xf32> {
  %r = scf.forall (%i) in (4) shared_outs(%o = %t) -> (tensor<4xf32>) {
    scf.forall.in_parallel {
      tensor.parallel_insert_slice %part into %o[%i] [1] [1] : tensor<1xf32> into tensor<4xf32>
    }
  }
  return %r : tensor<4xf32>
}

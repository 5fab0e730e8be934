// RUN: tt-opt %s --gpu-decompose-memrefs | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-decompose-memrefs | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --gpu-decompose-memrefs --canonicalize --gpu-kernel-outlining | tt-run --device=interp --entry=main | diff %t -

func.func private @printMemrefI64(memref<*xindex>)

// CHECK-LABEL: @update
// CHECK: %[[BASE:[^,:]*]]{{.*}} = memref.extract_strided_metadata
// CHECK: gpu.launch
// CHECK-NOT: memref.subview
// CHECK-NOT: memref.extract_strided_metadata
// CHECK: %[[PLACE:.*]] = memref.reinterpret_cast %[[BASE]]{{.*}} sizes: [], strides: []
// CHECK: memref.load %[[PLACE]][]
// CHECK: memref.store %{{.*}}[]
// CHECK: gpu.terminator
// CHECK: memref.store %{{.*}}[%{{.*}}, %{{.*}}]
func.func @update(%m: memref<?x?xindex, strided<[?, 1], offset: ?>>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c3 = arith.constant 3 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c3, %sy = %c1, %sz = %c1) {
    %row = memref.subview %m[%bx, 1] [1, 3] [1, 2] : memref<?x?xindex, strided<[?, 1], offset: ?>> to memref<3xindex, strided<[2], offset: ?>>
    %old = memref.load %row[%tx] : memref<3xindex, strided<[2], offset: ?>>
    %x = affine.apply affine_map<(a, b, c) -> (a + b * 10 + c + 1)>(%old, %bx, %tx)
    memref.store %x, %row[%tx] : memref<3xindex, strided<[2], offset: ?>>
    gpu.terminator
  }
  memref.store %c3, %m[%c0, %c0] : memref<?x?xindex, strided<[?, 1], offset: ?>>
  return
}

func.func @main() {
  %c0 = arith.constant 0 : index
  %all = memref.alloca() : memref<3x8xindex>
  linalg.fill ins(%c0 : index) outs(%all : memref<3x8xindex>)
  %part = memref.subview %all[1, 2] [2, 6] [1, 1] : memref<3x8xindex> to memref<2x6xindex, strided<[8, 1], offset: 10>>
  %m = memref.cast %part : memref<2x6xindex, strided<[8, 1], offset: 10>> to memref<?x?xindex, strided<[?, 1], offset: ?>>
  call @update(%m) : (memref<?x?xindex, strided<[?, 1], offset: ?>>) -> ()
  %any = memref.cast %all : memref<3x8xindex> to memref<*xindex>
  call @printMemrefI64(%any) : (memref<*xindex>) -> ()
  return
}

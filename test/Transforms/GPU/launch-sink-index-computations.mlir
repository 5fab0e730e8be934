// RUN: tt-opt %s --gpu-launch-sink-index-computations | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-launch-sink-index-computations | tt-run --device=interp --entry=main | diff %t -

// CHECK-LABEL: @sink(
// CHECK-SAME: %[[USED:[^:]*]]: memref<?xindex>, %[[OTHER:[^:]*]]: memref<?xindex>
// CHECK: %[[OUTSIDE:.*]] = memref.dim %[[OTHER]]
// CHECK: gpu.launch
// CHECK-NEXT: %[[ZERO:.*]] = arith.constant 0
// CHECK-NEXT: %[[SIZE:.*]] = memref.dim %[[USED]], %[[ZERO]]
// CHECK-NEXT: arith.cmpi ult, %{{.*}}, %[[SIZE]]
// CHECK: arith.muli %{{.*}}, %[[OUTSIDE]]
func.func @sink(%used: memref<?xindex>, %other: memref<?xindex>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c40 = arith.constant 40 : index
  %size = memref.dim %used, %c0 : memref<?xindex>
  %scale = memref.dim %other, %c0 : memref<?xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1) {
    %inside = arith.cmpi ult, %tx, %size : index
    scf.if %inside {
      %x = arith.muli %tx, %scale : index
      memref.store %x, %used[%tx] : memref<?xindex>
    }
    gpu.terminator
  }
  return
}

func.func private @printMemrefI64(memref<*xindex>)

func.func @main() {
  %c3 = arith.constant 3 : index
  %c35 = arith.constant 35 : index
  %a = memref.alloca(%c35) : memref<?xindex>
  %b = memref.alloca(%c3) : memref<?xindex>
  call @sink(%a, %b) : (memref<?xindex>, memref<?xindex>) -> ()
  %any = memref.cast %a : memref<?xindex> to memref<*xindex>
  call @printMemrefI64(%any) : (memref<*xindex>) -> ()
  return
}

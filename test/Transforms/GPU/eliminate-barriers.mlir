// RUN: tt-opt %s --gpu-eliminate-barriers | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-eliminate-barriers | tt-run --device=interp --entry=main | diff %t -

// Seeded random kernels, which have a barrier after every access. Some must go, and no race may appear.
// RUN: %python %S/Inputs/barriers.py 200 > %t.in
// RUN: tt-opt %t.in --gpu-eliminate-barriers -o %t.out
// RUN: tt-run %t.in --device=interp > %t.before
// RUN: tt-run %t.out --device=interp | diff %t.before -
// RUN: %python -c "import sys; a, b = (open(p).read().count('gpu.barrier') for p in sys.argv[1:]); assert 0 < b < 0.7 * a" %t.in %t.out

func.func private @printMemrefI64(memref<*xindex>)

// CHECK-LABEL: @main
// CHECK: scf.for
// CHECK-NEXT: memref.store
// CHECK-NEXT: memref.store
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: memref.load
// CHECK-NEXT: memref.load
// CHECK-NEXT: arith.addi
// CHECK-NEXT: gpu.barrier
// CHECK-NEXT: scf.yield
// CHECK-NOT: gpu.barrier
// CHECK: gpu.terminator
func.func @main() {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c39 = arith.constant 39 : index
  %c40 = arith.constant 40 : index
  %out = memref.alloca() : memref<40xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c40, %sy = %c1, %sz = %c1)
             workgroup(%a : memref<40xindex, 3>, %b : memref<40xindex, 3>) {
    %mirror = arith.subi %c39, %tx : index
    %last = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %tx) -> index {
      memref.store %x, %a[%tx] : memref<40xindex, 3>
      gpu.barrier
      memref.store %i, %b[%tx] : memref<40xindex, 3>
      gpu.barrier
      %y = memref.load %a[%mirror] : memref<40xindex, 3>
      gpu.barrier
      %z = memref.load %b[%mirror] : memref<40xindex, 3>
      %sum = arith.addi %y, %z : index
      gpu.barrier
      scf.yield %sum : index
    }
    gpu.barrier
    memref.store %last, %out[%tx] : memref<40xindex>
    gpu.terminator
  }
  %any = memref.cast %out : memref<40xindex> to memref<*xindex>
  call @printMemrefI64(%any) : (memref<*xindex>) -> ()
  return
}

// A caller may have written anything, and two parameters may be one buffer.
// CHECK-LABEL: @called
// CHECK-COUNT-2: gpu.barrier
func.func @called(%a: memref<f32>, %b: memref<f32>) {
  gpu.barrier
  %x = memref.load %a[] : memref<f32>
  gpu.barrier
  memref.store %x, %b[] : memref<f32>
  return
}

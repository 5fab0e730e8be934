// RUN: tt-opt %s --imex-add-outer-parallel-loop | FileCheck %s
// RUN: tt-opt %s --imex-add-outer-parallel-loop="max-iterations=8 after-launches mark=m" | FileCheck %s --check-prefix=SHORT
// RUN: %same_results %s --imex-add-outer-parallel-loop
// RUN: %same_results %s --imex-add-outer-parallel-loop --gpu-map-parallel-loops --convert-parallel-loops-to-gpu --insert-gpu-allocs
// RUN: %same_results %s --target=sm_90a

// The user of the total goes with the loop, and the buffer between them stays outside.
// CHECK-LABEL: @total
// CHECK: memref.alloc
// CHECK-NOT: scf.for
// CHECK: scf.parallel
// CHECK-NEXT: scf.for
// CHECK: memref.store
// CHECK-NEXT: scf.reduce
// SHORT-LABEL: @total
// SHORT-NOT: scf.parallel
func.func @total(%a: memref<8xf32>) -> memref<f32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %zero = arith.constant 0.0 : f32
  %sum = scf.for %i = %c0 to %c8 step %c1 iter_args(%s = %zero) -> f32 {
    %x = memref.load %a[%i] : memref<8xf32>
    %t = arith.addf %s, %x : f32
    scf.yield %t : f32
  }
  %r = memref.alloc() : memref<f32>
  memref.store %sum, %r[] : memref<f32>
  return %r : memref<f32>
}

// CHECK-LABEL: @after_a_launch
// CHECK-COUNT-2: scf.parallel
// SHORT-LABEL: @after_a_launch
// SHORT: scf.parallel
// SHORT: } {m}
// SHORT-NOT: scf.parallel
func.func @after_a_launch(%a: memref<11xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c8 = arith.constant 8 : index
  %c11 = arith.constant 11 : index
  gpu.launch blocks(%x, %y, %z) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%i, %j, %k) in (%bx = %c8, %by = %c1, %bz = %c1) {
    %v = memref.load %a[%i] : memref<11xf32>
    %w = arith.mulf %v, %v : f32
    memref.store %w, %a[%i] : memref<11xf32>
    gpu.terminator
  }
  scf.for %i = %c1 to %c8 step %c1 {
    %before = arith.subi %i, %c1 : index
    %v = memref.load %a[%before] : memref<11xf32>
    %w = memref.load %a[%i] : memref<11xf32>
    %s = arith.addf %v, %w : f32
    memref.store %s, %a[%i] : memref<11xf32>
  }
  scf.for %i = %c0 to %c11 step %c1 {
    %v = memref.load %a[%i] : memref<11xf32>
    %w = arith.negf %v : f32
    memref.store %w, %a[%i] : memref<11xf32>
  }
  return
}

// One loop allocates, and the other's result is returned.
// CHECK-LABEL: @on_the_host
// CHECK-NOT: scf.parallel
// SHORT-LABEL: @on_the_host
func.func private @on_the_host(%n: index) -> index {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  scf.for %i = %c0 to %n step %c1 {
    %t = memref.alloc(%i) : memref<?xf32>
    memref.dealloc %t : memref<?xf32>
  }
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%s = %c0) -> index {
    scf.yield %i : index
  }
  return %last : index
}

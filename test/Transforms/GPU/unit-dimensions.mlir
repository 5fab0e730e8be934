// A view without a layout has row-major strides, also for a dimension of size 1: in the interpreter and in kernels.
// RUN: tt-run %s --device=interp --arg=2 | FileCheck %s
// RUN: tt-opt %s --target=sm_80 | tt-run --device=interp --arg=2 | FileCheck %s
// CHECK: dense<[8, 2]>

func.func @main(%n: index) -> memref<2xindex> {
  %c1 = arith.constant 1 : index
  %x = memref.alloc(%n) : memref<1x?x2x2xi32>
  %strides = memref.alloc() : memref<2xindex>
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c1, %gy = %c1, %gz = %c1) threads(%tx, %ty, %tz) in (%sx = %c1, %sy = %c1, %sz = %c1) {
    %collapsed = memref.collapse_shape %x [[0], [1, 2], [3]] : memref<1x?x2x2xi32> into memref<1x?x2xi32>
    %a:8 = memref.extract_strided_metadata %collapsed
        : memref<1x?x2xi32> -> memref<i32>, index, index, index, index, index, index, index
    memref.store %a#5, %strides[%tx] : memref<2xindex>
    %row = memref.reinterpret_cast %x to offset: [0], sizes: [1, %n], strides: [%sx, 1]
        : memref<1x?x2x2xi32> to memref<1x?xi32, strided<[?, 1]>>
    %plain = memref.cast %row : memref<1x?xi32, strided<[?, 1]>> to memref<1x?xi32>
    %b:6 = memref.extract_strided_metadata %plain : memref<1x?xi32> -> memref<i32>, index, index, index, index, index
    memref.store %b#4, %strides[%sx] : memref<2xindex>
    gpu.terminator
  }
  return %strides : memref<2xindex>
}

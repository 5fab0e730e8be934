// The stride of a dimension of size 1 says nothing of how much a memref holds.
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.arange(8, dtype='i4').reshape(1, 2, 2, 2))"
// RUN: tt-run %s --device=cpu --entry=collapse --arg=@%t.npy | FileCheck %s --check-prefix=COLLAPSE
// RUN: tt-run %s --device=cpu --entry=row --arg=1 | FileCheck %s --check-prefix=ROW

// COLLAPSE: dense<{{\[\[}}[0, 1], [2, 3], [4, 5], [6, 7]]]> : tensor<1x4x2xi32>
func.func @collapse(%x: tensor<1x?x2x2xi32>) -> tensor<1x?x2xi32> {
  %y = tensor.collapse_shape %x [[0], [1, 2], [3]] : tensor<1x?x2x2xi32> into tensor<1x?x2xi32>
  return %y : tensor<1x?x2xi32>
}

memref.global "private" constant @table : memref<4xi32> = dense<[5, 6, 7, 8]>

// ROW: 8 : i32
func.func @row(%stride: index) -> i32 {
  %c0 = arith.constant 0 : index
  %c3 = arith.constant 3 : index
  %four = arith.addi %stride, %c3 : index
  %table = memref.get_global @table : memref<4xi32>
  %strided = memref.reinterpret_cast %table to offset: [0], sizes: [1, %four], strides: [%stride, 1]
      : memref<4xi32> to memref<1x?xi32, strided<[?, 1]>>
  %plain = memref.cast %strided : memref<1x?xi32, strided<[?, 1]>> to memref<1x?xi32>
  %copy = memref.alloc(%four) : memref<1x?xi32>
  memref.copy %plain, %copy : memref<1x?xi32> to memref<1x?xi32>
  %last = memref.load %copy[%c0, %c3] : memref<1x?xi32>
  memref.dealloc %copy : memref<1x?xi32>
  return %last : i32
}

// RUN: tt-opt %s --assert-shapes | FileCheck %s
// RUN: %same_results %s --assert-shapes

// Machine code stops at the op whose sizes disagree.
// RUN: tt-opt %S/Inputs/wrong-shapes.mlir --target=cpu | tt-translate > %t.cpu
// RUN: tt-run %t.cpu --entry=product --arg=4 | FileCheck %s --check-prefix=RIGHT
// RUN: not tt-run %t.cpu --entry=product --arg=5 2>&1 | FileCheck %s --check-prefix=PRODUCT
// RUN: not tt-run %t.cpu --entry=sum --arg=5 2>&1 | FileCheck %s --check-prefix=SUM
// RUN: not tt-run %t.cpu --entry=window --arg=5 2>&1 | FileCheck %s --check-prefix=WINDOW
// RUN: not tt-run %t.cpu --entry=cast --arg=5 2>&1 | FileCheck %s --check-prefix=CAST
// RUN: not tt-run %t.cpu --entry=slice --arg=5 2>&1 | FileCheck %s --check-prefix=SLICE
// RUN: not tt-run %t.cpu --entry=reshape --arg=5 2>&1 | FileCheck %s --check-prefix=RESHAPE
// RUN: sh -c 'for f in sum window cast slice reshape; do tt-run %t.cpu --entry=$f --arg=4 || exit 1; done'
// RUN: tt-opt %S/Inputs/wrong-shapes.mlir --target=sm_90a | not tt-run --device=interp --entry=product --arg=5 2>&1 \
// RUN:   | FileCheck %s --check-prefix=PRODUCT
// RIGHT: 4
// PRODUCT: wrong-shapes.mlir:13:{{.*}}wrong shape: dimension 0 of operand 0 of linalg.dot differs from dimension 0 of operand 1
// SUM: wrong-shapes.mlir:21:{{.*}}wrong shape: dimension 0 of operand
// WINDOW: wrong shape: linalg.conv_1d reaches beyond dimension 0 of operand 0
// CAST: wrong shape: the operand of tensor.cast does not have the shape of the result
// SLICE: wrong shape: the slice of tensor.extract_slice does not fit in dimension 0
// RESHAPE: wrong shape: the sizes of tensor.expand_shape do not multiply to dimension 0

// Two sizes are compared once, however many ops need them equal.
// CHECK-LABEL: @chain
// CHECK: cf.assert
// CHECK-NOT: cf.assert
func.func @chain(%a: tensor<?xf32>, %b: tensor<?xf32>) -> tensor<?xf32> {
  %0 = linalg.add ins(%a, %b : tensor<?xf32>, tensor<?xf32>) outs(%a : tensor<?xf32>) -> tensor<?xf32>
  %1 = linalg.mul ins(%0, %b : tensor<?xf32>, tensor<?xf32>) outs(%b : tensor<?xf32>) -> tensor<?xf32>
  %2 = linalg.sub ins(%1, %a : tensor<?xf32>, tensor<?xf32>) outs(%0 : tensor<?xf32>) -> tensor<?xf32>
  return %2 : tensor<?xf32>
}

// Nothing is checked in a loop over tiles, or where all sizes are known.
// CHECK-LABEL: @tiles
// CHECK-NOT: cf.assert
func.func @tiles(%a: memref<11xf32>, %b: memref<11xf32>) {
  affine.for %i = 0 to 11 step 4 {
    %n = affine.min affine_map<(i) -> (4, 11 - i)>(%i)
    %x = memref.subview %a[%i] [%n] [1] : memref<11xf32> to memref<?xf32, strided<[1], offset: ?>>
    %y = memref.subview %b[%i] [%n] [1] : memref<11xf32> to memref<?xf32, strided<[1], offset: ?>>
    linalg.negf ins(%x : memref<?xf32, strided<[1], offset: ?>>) outs(%y : memref<?xf32, strided<[1], offset: ?>>)
  }
  linalg.abs ins(%b : memref<11xf32>) outs(%a : memref<11xf32>)
  return
}

// RUN: tt-opt %s --linalg-fold-unit-extent-dims | FileCheck %s
// RUN: tt-opt %s --linalg-fold-unit-extent-dims=fold-one-trip-loops-only | FileCheck %s --check-prefix=LOOPS
// RUN: tt-opt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices | FileCheck %s --check-prefix=SLICES
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --linalg-fold-unit-extent-dims | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-fold-unit-extent-dims=fold-one-trip-loops-only | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-fold-unit-extent-dims=use-rank-reducing-slices | tt-run --device=interp --entry=main | diff %t.before -

#same = affine_map<(i, j) -> (i, j)>

// CHECK-LABEL: func private @row
// CHECK: %[[IN:.*]] = tensor.collapse_shape %{{.*}} : tensor<1x?xi32> into tensor<?xi32>
// CHECK: %[[R:.*]] = linalg.generic {{.*}} iterator_types = ["parallel"]} ins(%[[IN]]
// CHECK: linalg.index 0
// CHECK-NOT: linalg.index
// CHECK: tensor.expand_shape %[[R]]
// LOOPS: affine_map<(d0) -> (0, d0)>
// LOOPS-LABEL: func private @row
// LOOPS-NEXT: linalg.generic {{.*}} iterator_types = ["parallel"]} ins(%{{.*}} : tensor<1x?xi32>)
// SLICES-LABEL: func private @row
// SLICES: tensor.extract_slice {{.*}} to tensor<?xi32>
// SLICES: %[[R:.*]] = linalg.generic
// SLICES: tensor.insert_slice %[[R]]
func.func private @row(%t: tensor<1x?xi32>) -> tensor<1x?xi32> {
  %0 = linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%t : tensor<1x?xi32>) outs(%t : tensor<1x?xi32>) {
  ^bb0(%x: i32, %old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %place = arith.addi %i, %j : index
    %n = arith.index_cast %place : index to i32
    %product = arith.muli %x, %n : i32
    linalg.yield %product : i32
  } -> tensor<1x?xi32>
  return %0 : tensor<1x?xi32>
}

// The line is longer than the loop that is left.
// CHECK-LABEL: func private @window_of_one
// CHECK: tensor.extract_slice %{{.*}}[0] [2] [1]
// CHECK: iterator_types = ["parallel"]} ins(%{{.*}} : tensor<2xi32>, tensor<i32>)
func.func private @window_of_one(%line: tensor<3xi32>, %window: tensor<1xi32>, %init: tensor<2xi32>) -> tensor<2xi32> {
  %0 = linalg.generic {indexing_maps = [affine_map<(i, k) -> (i + k)>, affine_map<(i, k) -> (k)>, affine_map<(i, k) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%line, %window : tensor<3xi32>, tensor<1xi32>) outs(%init : tensor<2xi32>) {
  ^bb0(%x: i32, %w: i32, %old: i32):
    %product = arith.muli %x, %w : i32
    %sum = arith.addi %product, %old : i32
    linalg.yield %sum : i32
  } -> tensor<2xi32>
  return %0 : tensor<2xi32>
}

// CHECK-LABEL: func private @slices_and_padding
// CHECK: %[[PART:.*]] = tensor.extract_slice {{.*}} to tensor<2xi32>
// CHECK-NOT: _shape
// CHECK: %[[PADDED:.*]] = tensor.pad %[[PART]] low[1] high[0]
// CHECK-NOT: _shape
// CHECK: tensor.insert_slice %[[PADDED]]
func.func private @slices_and_padding(%t: tensor<2x3xi32>, %x: i32) -> tensor<2x3xi32> {
  %part = tensor.extract_slice %t[1, 0] [1, 2] [1, 1] : tensor<2x3xi32> to tensor<1x2xi32>
  %padded = tensor.pad %part low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    tensor.yield %x : i32
  } : tensor<1x2xi32> to tensor<1x3xi32>
  %0 = tensor.insert_slice %padded into %t[0, 0] [1, 3] [1, 1] : tensor<1x3xi32> into tensor<2x3xi32>
  return %0 : tensor<2x3xi32>
}

// A memref with a layout keeps its type, unless slices are asked for.
// CHECK-LABEL: func private @on_buffers
// CHECK: ins(%{{.*}} : memref<1x3xi32, strided<[?, 2]>>) outs(%{{.*}} : memref<3xi32>)
// SLICES-LABEL: func private @on_buffers
// SLICES: ins(%{{.*}} : memref<3xi32, strided<[2]>>)
func.func private @on_buffers(%in: memref<1x3xi32, strided<[?, 2]>>, %out: memref<1x3xi32>) {
  linalg.generic {indexing_maps = [#same, #same], iterator_types = ["parallel", "parallel"]}
      ins(%in : memref<1x3xi32, strided<[?, 2]>>) outs(%out : memref<1x3xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  }
  return
}

// CHECK-LABEL: func private @named
// CHECK-NEXT: linalg.add {{.*}} tensor<1x3xi32>
func.func private @named(%t: tensor<1x3xi32>) -> tensor<1x3xi32> {
  %0 = linalg.add ins(%t, %t : tensor<1x3xi32>, tensor<1x3xi32>) outs(%t : tensor<1x3xi32>) -> tensor<1x3xi32>
  return %0 : tensor<1x3xi32>
}

func.func @main() -> (tensor<1x?xi32>, tensor<2xi32>, tensor<2x3xi32>) {
  %row = arith.constant dense<[[4, 5, 6]]> : tensor<1x3xi32>
  %line = arith.constant dense<[1, 20, 300]> : tensor<3xi32>
  %window = arith.constant dense<3> : tensor<1xi32>
  %init = arith.constant dense<[7, 8]> : tensor<2xi32>
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %x = arith.constant 9 : i32
  %some_row = tensor.cast %row : tensor<1x3xi32> to tensor<1x?xi32>
  %0 = call @row(%some_row) : (tensor<1x?xi32>) -> tensor<1x?xi32>
  %1 = call @window_of_one(%line, %window, %init) : (tensor<3xi32>, tensor<1xi32>, tensor<2xi32>) -> tensor<2xi32>
  %2 = call @slices_and_padding(%rows, %x) : (tensor<2x3xi32>, i32) -> tensor<2x3xi32>
  return %0, %1, %2 : tensor<1x?xi32>, tensor<2xi32>, tensor<2x3xi32>
}

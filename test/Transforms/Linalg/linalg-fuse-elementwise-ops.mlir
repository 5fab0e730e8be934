// RUN: tt-opt %s --linalg-fuse-elementwise-ops | FileCheck %s
// RUN: tt-opt %s --linalg-fuse-elementwise-ops=only-profitable | FileCheck %s --check-prefix=PROFIT
// RUN: tt-opt %s --linalg-fuse-elementwise-ops=allow-folding-unit-dim-reshapes | FileCheck %s --check-prefix=UNIT
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --linalg-fuse-elementwise-ops | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-fuse-elementwise-ops=only-profitable | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-fuse-elementwise-ops=allow-folding-unit-dim-reshapes | tt-run --device=interp --entry=main | diff %t.before -

#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>
#each = affine_map<(i) -> (i)>
!row = tensor<3xi32>
!rows = tensor<2x3xi32>

// The producer's loops are swapped, and its init is read.
// CHECK-LABEL: func private @into_reduction
// CHECK: linalg.generic {{.*}}"reduction"]} ins(%{{.*}} : tensor<2x3xi32>)
// CHECK: linalg.index 1
// CHECK: arith.muli
// CHECK: arith.addi
// CHECK-NOT: linalg.generic
func.func private @into_reduction(%t: !rows, %init: tensor<2xi32>) -> tensor<2xi32> {
  %0 = linalg.generic {indexing_maps = [#swapped], iterator_types = ["parallel", "parallel"]} outs(%t : !rows) {
  ^bb0(%old: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %product = arith.muli %old, %n : i32
    linalg.yield %product : i32
  } -> !rows
  %1 = linalg.reduce { arith.addi } ins(%0 : !rows) outs(%init : tensor<2xi32>) dimensions = [1]
  return %1 : tensor<2xi32>
}

// CHECK-LABEL: func private @into_broadcast
// CHECK: linalg.generic {{.*}} ins(%{{.*}} : tensor<3xi32>) outs(%{{.*}} : tensor<2x3xi32>)
// CHECK-NOT: linalg.{{generic|mul|broadcast}}
// PROFIT-LABEL: func private @into_broadcast
// PROFIT: outs(%{{.*}} : tensor<3xi32>)
// PROFIT: outs(%{{.*}} : tensor<2x3xi32>)
func.func private @into_broadcast(%t: !row) -> !rows {
  %0 = linalg.mul ins(%t, %t : !row, !row) outs(%t : !row) -> !row
  %init = tensor.empty() : !rows
  %1 = linalg.broadcast ins(%0 : !row) outs(%init : !rows) dimensions = [0]
  return %1 : !rows
}

// CHECK-LABEL: func private @constants
// CHECK-SAME: (%[[X:.*]]: i32)
// CHECK-DAG: %[[T:.*]] = arith.constant dense<{{\[\[}}1, 3, 5], [2, 4, 6]]>
// CHECK-DAG: %[[TEN:.*]] = arith.constant 10 : i32
// CHECK: linalg.generic {{.*}} ins(%[[T]] : tensor<2x3xi32>)
// CHECK: arith.muli %{{.*}}, %[[TEN]]
// CHECK: arith.subi %{{.*}}, %[[X]]
// CHECK-NOT: linalg.generic
func.func private @constants(%x: i32) -> !rows {
  %columns = arith.constant dense<[[1, 2], [3, 4], [5, 6]]> : tensor<3x2xi32>
  %tens = arith.constant dense<10> : !rows
  %init = tensor.empty() : !rows
  %filled = linalg.fill ins(%x : i32) outs(%init : !rows) -> !rows
  %0 = linalg.transpose ins(%columns : tensor<3x2xi32>) outs(%init : !rows) permutation = [1, 0]
  %1 = linalg.mul ins(%0, %tens : !rows, !rows) outs(%init : !rows) -> !rows
  %2 = linalg.sub ins(%1, %filled : !rows, !rows) outs(%init : !rows) -> !rows
  return %2 : !rows
}

// CHECK-LABEL: func private @across_reshapes
// CHECK-NOT: _shape
// CHECK: linalg.generic {{.*}} ins(%{{.*}} : tensor<2x3xi32>)
// CHECK: affine.apply
// CHECK-NOT: {{linalg.generic|_shape}}
func.func private @across_reshapes(%t: !rows) -> !rows {
  %0 = linalg.mul ins(%t, %t : !rows, !rows) outs(%t : !rows) -> !rows
  %flat = tensor.collapse_shape %0 [[0, 1]] : !rows into tensor<6xi32>
  %1 = linalg.generic {indexing_maps = [#each, #each], iterator_types = ["parallel"]}
      ins(%flat : tensor<6xi32>) outs(%flat : tensor<6xi32>) {
  ^bb0(%x: i32, %old: i32):
    %i = linalg.index 0 : index
    %n = arith.index_cast %i : index to i32
    %sum = arith.addi %x, %n : i32
    linalg.yield %sum : i32
  } -> tensor<6xi32>
  %2 = tensor.expand_shape %1 [[0, 1]] output_shape [2, 3] : tensor<6xi32> into !rows
  return %2 : !rows
}

// CHECK-LABEL: func private @unit_reshape
// CHECK: outs(%{{.*}} : tensor<3xi32>)
// CHECK: tensor.expand_shape
// UNIT-LABEL: func private @unit_reshape
// UNIT: tensor.expand_shape
// UNIT: outs(%{{.*}} : tensor<1x3xi32>)
func.func private @unit_reshape(%t: !row) -> tensor<1x3xi32> {
  %0 = linalg.mul ins(%t, %t : !row, !row) outs(%t : !row) -> !row
  %1 = tensor.expand_shape %0 [[0, 1]] output_shape [1, 3] : !row into tensor<1x3xi32>
  return %1 : tensor<1x3xi32>
}

// CHECK-LABEL: func private @two_users
// CHECK: linalg.mul
// CHECK: linalg.add
func.func private @two_users(%t: !row) -> (!row, !row) {
  %0 = linalg.mul ins(%t, %t : !row, !row) outs(%t : !row) -> !row
  %1 = linalg.add ins(%0, %t : !row, !row) outs(%t : !row) -> !row
  return %0, %1 : !row, !row
}

// The load would move past the store.
// CHECK-LABEL: func private @reads_memory
// CHECK: memref.load
// CHECK: memref.store
// CHECK: linalg.add
func.func private @reads_memory(%t: !row, %x: i32) -> !row {
  %cell = memref.alloca() : memref<i32>
  %five = arith.constant 5 : i32
  memref.store %five, %cell[] : memref<i32>
  %0 = linalg.generic {indexing_maps = [#each], iterator_types = ["parallel"]} outs(%t : !row) {
  ^bb0(%old: i32):
    %loaded = memref.load %cell[] : memref<i32>
    linalg.yield %loaded : i32
  } -> !row
  memref.store %x, %cell[] : memref<i32>
  %1 = linalg.add ins(%0, %t : !row, !row) outs(%t : !row) -> !row
  return %1 : !row
}

// CHECK-LABEL: func @main
func.func @main() -> (tensor<2xi32>, !rows, !rows, !rows, tensor<1x3xi32>, !row) {
  %row = arith.constant dense<[4, 5, 6]> : !row
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : !rows
  %pair = arith.constant dense<[7, 8]> : tensor<2xi32>
  %x = arith.constant 9 : i32
  %0 = call @into_reduction(%rows, %pair) : (!rows, tensor<2xi32>) -> tensor<2xi32>
  %1 = call @into_broadcast(%row) : (!row) -> !rows
  %2 = call @constants(%x) : (i32) -> !rows
  %3 = call @across_reshapes(%rows) : (!rows) -> !rows
  %4 = call @unit_reshape(%row) : (!row) -> tensor<1x3xi32>
  %5 = call @reads_memory(%row, %x) : (!row, i32) -> !row
  return %0, %1, %2, %3, %4, %5 : tensor<2xi32>, !rows, !rows, !rows, tensor<1x3xi32>, !row
}

// RUN: tt-opt %s --linalg-fold-reshape-ops-by-linearization | FileCheck %s
// RUN: tt-opt %s --linalg-fold-reshape-ops-by-linearization=allow-folding-unit-dim-reshapes | FileCheck %s --check-prefix=UNIT
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --linalg-fold-reshape-ops-by-linearization | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-fold-reshape-ops-by-linearization=allow-folding-unit-dim-reshapes | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-fold-reshape-ops-by-linearization --target=cpu | tt-translate | tt-run --device=cpu --entry=main | diff %t.before -

#same = affine_map<(i, j) -> (i, j)>
#swapped = affine_map<(i, j) -> (j, i)>

// CHECK-DAG: affine_map<(d0, d1) -> (d0 + d1 * 3)>
// CHECK-DAG: affine_map<(d0, d1) -> (d0 + d1 * 2)>

// CHECK-LABEL: func private @expanded_input
// CHECK-NOT: expand_shape
// CHECK: ins(%{{.*}} : tensor<6xi32>) outs(%{{.*}} : tensor<3x2xi32>)
func.func private @expanded_input(%t: tensor<6xi32>) -> tensor<3x2xi32> {
  %rows = tensor.expand_shape %t [[0, 1]] output_shape [2, 3] : tensor<6xi32> into tensor<2x3xi32>
  %init = tensor.empty() : tensor<3x2xi32>
  %0 = linalg.generic {indexing_maps = [#swapped, #same], iterator_types = ["parallel", "parallel"]}
      ins(%rows : tensor<2x3xi32>) outs(%init : tensor<3x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<3x2xi32>
  return %0 : tensor<3x2xi32>
}

// CHECK-LABEL: func private @collapsed_result
// CHECK: %[[R:.*]] = linalg.generic {{.*}} outs(%{{.*}} : tensor<6xi32>)
// CHECK: return %[[R]]
func.func private @collapsed_result(%t: tensor<2x3xi32>) -> tensor<6xi32> {
  %init = tensor.empty() : tensor<3x2xi32>
  %0 = linalg.generic {indexing_maps = [#same, #swapped], iterator_types = ["parallel", "parallel"]}
      ins(%t : tensor<2x3xi32>) outs(%init : tensor<3x2xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<3x2xi32>
  %flat = tensor.collapse_shape %0 [[0, 1]] : tensor<3x2xi32> into tensor<6xi32>
  return %flat : tensor<6xi32>
}

// CHECK-LABEL: func private @broadcast_row
// CHECK: tensor.expand_shape
// UNIT-LABEL: func private @broadcast_row
// UNIT-NOT: tensor.expand_shape
// UNIT: ins(%{{.*}} : tensor<6xi32>)
func.func private @broadcast_row(%t: tensor<6xi32>) -> tensor<2x6xi32> {
  %row = tensor.expand_shape %t [[0, 1]] output_shape [1, 6] : tensor<6xi32> into tensor<1x6xi32>
  %init = tensor.empty() : tensor<2x6xi32>
  %0 = linalg.generic {indexing_maps = [affine_map<(i, j) -> (0, j)>, #same], iterator_types = ["parallel", "parallel"]}
      ins(%row : tensor<1x6xi32>) outs(%init : tensor<2x6xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x6xi32>
  return %0 : tensor<2x6xi32>
}

// A dynamic size cannot be a factor in a map.
// CHECK-LABEL: func private @dynamic_rows
// CHECK: linalg.generic
// CHECK: tensor.collapse_shape
func.func private @dynamic_rows(%t: tensor<?x2xi32>, %init: tensor<2x?xi32>) -> tensor<?xi32> {
  %0 = linalg.generic {indexing_maps = [#same, #swapped], iterator_types = ["parallel", "parallel"]}
      ins(%t : tensor<?x2xi32>) outs(%init : tensor<2x?xi32>) {
  ^bb0(%x: i32, %old: i32):
    linalg.yield %x : i32
  } -> tensor<2x?xi32>
  %flat = tensor.collapse_shape %0 [[0, 1]] : tensor<2x?xi32> into tensor<?xi32>
  return %flat : tensor<?xi32>
}

func.func @main() -> (tensor<3x2xi32>, tensor<6xi32>, tensor<2x6xi32>) {
  %flat = arith.constant dense<[1, 2, 3, 4, 5, 6]> : tensor<6xi32>
  %rows = arith.constant dense<[[1, 2, 3], [4, 5, 6]]> : tensor<2x3xi32>
  %0 = call @expanded_input(%flat) : (tensor<6xi32>) -> tensor<3x2xi32>
  %1 = call @collapsed_result(%rows) : (tensor<2x3xi32>) -> tensor<6xi32>
  %2 = call @broadcast_row(%flat) : (tensor<6xi32>) -> tensor<2x6xi32>
  return %0, %1, %2 : tensor<3x2xi32>, tensor<6xi32>, tensor<2x6xi32>
}

// RUN: tt-opt %s --split-input-file --linalg-simplify-sizes | FileCheck %s
// RUN: %python %S/Inputs/same_results.py %s --linalg-simplify-sizes
// RUN: %python %S/Inputs/same_results.py %s --target=sm_90a

// -----

// No size is negative, but one may be 0 or 1.
// CHECK-LABEL: @main
// CHECK-NOT: arith.cmpi slt
// CHECK: arith.cmpi sle
// CHECK: arith.cmpi eq
// CHECK-NOT: arith.cmpi
func.func @main(%x: tensor<?xf32>) -> tensor<4xi1> {
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0 : i64
  %minus = arith.constant -1 : i64
  %dim = tensor.dim %x, %c0 : tensor<?xf32>
  %size = arith.index_cast %dim : index to i64
  %a = arith.cmpi slt, %size, %zero : i64
  %b = arith.cmpi sle, %size, %zero : i64
  %c = arith.cmpi eq, %size, %zero : i64
  %d = arith.cmpi ne, %size, %minus : i64
  %all = tensor.from_elements %a, %b, %c, %d : tensor<4xi1>
  return %all : tensor<4xi1>
}

// -----

// A reshape keeps the dimension whose size it repeats.
// CHECK-LABEL: @main
// CHECK: tensor.collapse_shape %arg0 {{\[}}[0, 1], [2, 3]]
// CHECK: tensor.expand_shape {{.*}} {{\[}}[0], [1, 2, 3]]
// CHECK-NOT: tensor.reshape
func.func @main(%x: tensor<1x?x4x6xf32>) -> tensor<?x3x8x1xf32> {
  %c1 = arith.constant 1 : index
  %one = arith.constant 1 : i64
  %three = arith.constant 3 : i64
  %eight = arith.constant 8 : i64
  %dim = tensor.dim %x, %c1 : tensor<1x?x4x6xf32>
  %size = arith.index_cast %dim : index to i64
  %shape = tensor.from_elements %size, %three, %eight, %one : tensor<4xi64>
  %y = tensor.reshape %x(%shape) : (tensor<1x?x4x6xf32>, tensor<4xi64>) -> tensor<?x3x8x1xf32>
  return %y : tensor<?x3x8x1xf32>
}

// -----

// One that swaps two dynamic sizes stays.
// CHECK-LABEL: @main
// CHECK: tensor.reshape
func.func @main(%x: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %rows = tensor.dim %x, %c0 : tensor<?x?xf32>
  %columns = tensor.dim %x, %c1 : tensor<?x?xf32>
  %shape = tensor.from_elements %columns, %rows : tensor<2xindex>
  %y = tensor.reshape %x(%shape) : (tensor<?x?xf32>, tensor<2xindex>) -> tensor<?x?xf32>
  return %y : tensor<?x?xf32>
}

// -----

// A gather to the same size is its source or a broadcast. One to another tensor's size stays.
// CHECK-LABEL: @main
// CHECK: %[[WIDE:.*]] = linalg.generic {{.*}} ins(%arg0 :
// CHECK: %[[OTHER:.*]] = linalg.generic
// CHECK: tensor.extract %arg0
// CHECK: return %arg0, %[[WIDE]], %[[OTHER]]
#all = {indexing_maps = [affine_map<(i, j) -> (i, j)>], iterator_types = ["parallel", "parallel"]}
func.func @main(%x: tensor<1x?xf32>, %other: tensor<1x?xf32>) -> (tensor<1x?xf32>, tensor<3x?xf32>, tensor<1x?xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %size = tensor.dim %x, %c1 : tensor<1x?xf32>
  %is_one = arith.cmpi eq, %size, %c1 : index
  %same = tensor.empty(%size) : tensor<1x?xf32>
  %a = linalg.generic #all outs(%same : tensor<1x?xf32>) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %at = arith.select %is_one, %c0, %j : index
    %element = tensor.extract %x[%c0, %at] : tensor<1x?xf32>
    linalg.yield %element : f32
  } -> tensor<1x?xf32>
  %wide = tensor.empty(%size) : tensor<3x?xf32>
  %b = linalg.generic #all outs(%wide : tensor<3x?xf32>) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %at = arith.select %is_one, %c0, %j : index
    %element = tensor.extract %x[%c0, %at] : tensor<1x?xf32>
    linalg.yield %element : f32
  } -> tensor<3x?xf32>
  %c = linalg.generic #all outs(%other : tensor<1x?xf32>) {
  ^bb0(%unused: f32):
    %j = linalg.index 1 : index
    %at = arith.select %is_one, %c0, %j : index
    %element = tensor.extract %x[%c0, %at] : tensor<1x?xf32>
    linalg.yield %element : f32
  } -> tensor<1x?xf32>
  return %a, %b, %c : tensor<1x?xf32>, tensor<3x?xf32>, tensor<1x?xf32>
}

// RUN: tt-opt %s --linalg-strategy-interchange-pass="iterator-interchange=1,0" | FileCheck %s
// RUN: %same_results %s --linalg-strategy-interchange-pass="iterator-interchange=1,0"

// CHECK-LABEL: @minimum(
// CHECK: iterator_types = ["reduction", "parallel"]
func.func @minimum(%a: tensor<5x7xf32>, %c: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<5x7xf32>) outs(%c : tensor<5xf32>) {
  ^bb0(%x: f32, %old: f32):
    %n = arith.negf %x : f32
    %m = arith.minimumf %n, %old : f32
    linalg.yield %m : f32
  } -> tensor<5xf32>
  return %r : tensor<5xf32>
}

// CHECK-LABEL: @indices(
// CHECK: linalg.index 1
// CHECK: linalg.index 0
func.func @indices(%a: tensor<5x7xi32>, %c: tensor<5x7xi32>) -> tensor<5x7xi32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%a : tensor<5x7xi32>) outs(%c : tensor<5x7xi32>) {
  ^bb0(%x: i32, %old: i32):
    %i = linalg.index 0 : index
    %j = linalg.index 1 : index
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    %s = arith.addi %x, %n : i32
    linalg.yield %s : i32
  } -> tensor<5x7xi32>
  return %r : tensor<5x7xi32>
}

// CHECK-LABEL: @named(
// CHECK: linalg.matvec
func.func @named(%a: tensor<5x7xf32>, %b: tensor<7xf32>, %c: tensor<5xf32>) -> tensor<5xf32> {
  %r = linalg.matvec ins(%a, %b : tensor<5x7xf32>, tensor<7xf32>)
      outs(%c : tensor<5xf32>) -> tensor<5xf32>
  return %r : tensor<5xf32>
}

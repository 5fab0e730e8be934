// A matrix whose columns are contiguous in memory is written a column at a time, and not scattered.
// RUN: tt-opt %s --linalg-strategy-lower-vectors-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-lower-vectors-pass
// RUN: %same_results %s --target=cpu

#turn = affine_map<(i, j) -> (j, i)>

// CHECK-LABEL: @pieces(
// CHECK-COUNT-24: vector.transfer_write {{.*}} : vector<6xf32>
// CHECK-NOT: vector.transfer_write
func.func @pieces(%a: memref<6x24xf32>, %out: memref<25x9xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %v = vector.load %a[%c0, %c0] : memref<6x24xf32>, vector<6x24xf32>
  vector.transfer_write %v, %out[%c1, %c1] {in_bounds = [true, true], permutation_map = #turn} : vector<6x24xf32>, memref<25x9xf32>
  return
}

// CHECK-LABEL: @past_both_ends(
// CHECK: vector.transfer_write {{.*}} : vector<5xi32>
func.func @past_both_ends(%a: memref<5x16xi32>, %out: tensor<13x6xi32>) -> tensor<13x6xi32> {
  %c0 = arith.constant 0 : index
  %c2 = arith.constant 2 : index
  %v = vector.load %a[%c0, %c0] : memref<5x16xi32>, vector<5x16xi32>
  %r = vector.transfer_write %v, %out[%c2, %c2] {permutation_map = #turn} : vector<5x16xi32>, tensor<13x6xi32>
  return %r : tensor<13x6xi32>
}

// Rows that are shorter than the columns stay.
// CHECK-LABEL: @short_rows(
// CHECK-NOT: vector.shuffle
func.func @short_rows(%a: memref<6x4xf32>, %out: memref<4x6xf32>) {
  %c0 = arith.constant 0 : index
  %v = vector.load %a[%c0, %c0] : memref<6x4xf32>, vector<6x4xf32>
  vector.transfer_write %v, %out[%c0, %c0] {in_bounds = [true, true], permutation_map = #turn} : vector<6x4xf32>, memref<4x6xf32>
  return
}

// RUN: tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2,4,3" --linalg-strategy-vectorize-pass --linalg-strategy-enable-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,4,3" --linalg-strategy-vectorize-pass --linalg-strategy-enable-pass
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-vectorize-pass --linalg-strategy-enable-pass
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4" --linalg-strategy-pad-pass --linalg-strategy-vectorize-pass --linalg-strategy-enable-pass

// CHECK-LABEL: @tensors(
// CHECK-COUNT-2: scf.for
// CHECK: %[[FIRST:.*]] = vector.transfer_read {{.*}} vector<2x4xf32>
// CHECK: %[[LAST:.*]] = scf.for {{.*}} = %[[FIRST]]) -> (vector<2x4xf32>)
// CHECK: vector.transfer_write %[[LAST]]
func.func @tensors(%a: tensor<4x9xf32>, %b: tensor<9x8xf32>, %c: tensor<4x8xf32>) -> tensor<4x8xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x9xf32>, tensor<9x8xf32>)
      outs(%c : tensor<4x8xf32>) -> tensor<4x8xf32>
  return %r : tensor<4x8xf32>
}

// CHECK-LABEL: @buffers(
// CHECK-COUNT-2: scf.for
// CHECK: %[[LAST:.*]] = scf.for {{.*}} -> (vector<2x4xf32>)
// CHECK: vector.transfer_write %[[LAST]]
func.func @buffers(%a: memref<4x9xf32>, %b: memref<9x8xf32>, %c: memref<4x8xf32>) {
  linalg.matmul ins(%a, %b : memref<4x9xf32>, memref<9x8xf32>)
      outs(%c : memref<4x8xf32>)
  return
}

// CHECK-LABEL: @minimum(
// CHECK: %[[PARTIAL:.*]] = scf.for {{.*}} -> (vector<2x4xf32>)
// CHECK: vector.multi_reduction <minimumf>, %[[PARTIAL]]
func.func @minimum(%a: tensor<4x14xf32>, %c: tensor<4xf32>) -> tensor<4xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (i)>],
                       iterator_types = ["parallel", "reduction"]}
      ins(%a : tensor<4x14xf32>) outs(%c : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %n = arith.negf %x : f32
    %m = arith.minimumf %n, %old : f32
    linalg.yield %m : f32
  } -> tensor<4xf32>
  return %r : tensor<4xf32>
}

// CHECK-LABEL: @read_elsewhere(
// CHECK: scf.for
// CHECK-COUNT-2: memref.load
// CHECK: memref.store
func.func @read_elsewhere(%a: memref<6xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c6 = arith.constant 6 : index
  scf.for %i = %c0 to %c6 step %c1 {
    %sum = memref.load %a[%c1] : memref<6xf32>
    %x = memref.load %a[%i] : memref<6xf32>
    %next = arith.addf %sum, %x : f32
    memref.store %next, %a[%c1] : memref<6xf32>
  }
  return
}

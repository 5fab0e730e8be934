// RUN: tt-opt %s --linalg-strategy-tile-pass="anchor-op=linalg.matmul tile-sizes=2,3,4 tile-interchange=2,0,1 next-marker=outer" --linalg-strategy-tile-pass="marker=outer tile-sizes=1" | FileCheck %s
// RUN: %same_results %s --linalg-strategy-tile-pass="anchor-op=linalg.matmul tile-sizes=2,3,4 tile-interchange=2,0,1 next-marker=outer" --linalg-strategy-tile-pass="marker=outer tile-sizes=1"
// RUN: tt-opt %s --linalg-strategy-tile-pass="anchor-func=product tile-sizes=2,3 peel" | FileCheck %s --check-prefix=PEEL
// RUN: %same_results %s --linalg-strategy-tile-pass="anchor-func=product tile-sizes=2,3 peel"
// RUN: %same_results %s --linalg-strategy-tile-pass="tile-sizes=2,3,4 peel"
// RUN: not tt-opt %s --linalg-strategy-tile-pass="tile-sizes=2 tile-interchange=1,1" 2>&1 | FileCheck %s --check-prefix=ORDER
// ORDER: error: an interchange of 2 loops names each of 0 to 1 once

// CHECK-LABEL: @product(
// CHECK: scf.for %[[K:[^ ]*]] =
// CHECK: scf.for %[[M:[^ ]*]] =
// CHECK: scf.for %[[N:[^ ]*]] =
// CHECK: tensor.extract_slice %arg0[%[[M]], %[[K]]]
// CHECK: tensor.extract_slice %arg1[%[[K]], %[[N]]]
// CHECK: scf.for
// CHECK: linalg.matmul {{.*}} -> tensor<1x?xf32>
// CHECK-NOT: __internal_linalg_transform__
// PEEL-LABEL: @product(
// PEEL: outs({{.*}} : tensor<2x3xf32>)
// PEEL: outs({{.*}} : tensor<2x1xf32>)
// PEEL: outs({{.*}} : tensor<1x3xf32>)
// PEEL: outs({{.*}} : tensor<1x1xf32>)
func.func @product(%a: tensor<5x9xf32>, %b: tensor<9x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

// CHECK-LABEL: @other(
// CHECK-NOT: scf.for
// CHECK: return
// PEEL-LABEL: @other(
// PEEL-NOT: scf.for
// PEEL: return
func.func @other(%a: tensor<5x7xi32>, %c: tensor<5x7xi32>) -> tensor<5x7xi32> {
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

func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// RUN: tt-opt %s --linalg-strategy-tile-and-fuse-pass="anchor-op=linalg.generic tile-sizes=2,4" | FileCheck %s
// RUN: %same_results %s --linalg-strategy-tile-and-fuse-pass="anchor-op=linalg.generic tile-sizes=2,4"
// RUN: tt-opt %s --linalg-strategy-tile-and-fuse-pass="anchor-op=linalg.matmul tile-sizes=2,4,3" | FileCheck %s --check-prefix=INIT
// RUN: %same_results %s --linalg-strategy-tile-and-fuse-pass="anchor-op=linalg.matmul tile-sizes=2,4,3"
// RUN: %same_results %s --linalg-strategy-tile-and-fuse-pass="tile-sizes=2,4,3 tile-interchange=1,2,0"
// RUN: %same_results %s --linalg-strategy-tile-and-fuse-pass="tile-sizes=4,3,2 peel"

// CHECK-LABEL: @layer(
// CHECK-NOT: linalg.
// CHECK-COUNT-2: scf.for
// CHECK: linalg.fill
// CHECK: linalg.matmul {{.*}} -> tensor<2x4xf32>
// CHECK: linalg.generic
// INIT-LABEL: @layer(
// INIT-COUNT-2: scf.for
// INIT: linalg.fill {{.*}} -> tensor<2x4xf32>
// INIT: scf.for
// INIT: linalg.matmul
func.func @layer(%a: tensor<6x7xf32>, %b: tensor<7x8xf32>, %bias: tensor<8xf32>) -> tensor<6x8xf32> {
  %zero = arith.constant 0.0 : f32
  %empty = tensor.empty() : tensor<6x8xf32>
  %zeros = linalg.fill ins(%zero : f32) outs(%empty : tensor<6x8xf32>) -> tensor<6x8xf32>
  %product = linalg.matmul ins(%a, %b : tensor<6x7xf32>, tensor<7x8xf32>) outs(%zeros : tensor<6x8xf32>) -> tensor<6x8xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>, affine_map<(i, j) -> (j)>, affine_map<(i, j) -> (i, j)>],
                       iterator_types = ["parallel", "parallel"]}
      ins(%product, %bias : tensor<6x8xf32>, tensor<8xf32>) outs(%empty : tensor<6x8xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  } -> tensor<6x8xf32>
  return %r : tensor<6x8xf32>
}

// CHECK-LABEL: @no_anchor(
// CHECK-NOT: scf.for
// CHECK: return
func.func @no_anchor(%a: tensor<5x9xf32>, %b: tensor<9x7xf32>, %c: tensor<5x7xf32>) -> tensor<5x7xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<5x9xf32>, tensor<9x7xf32>)
      outs(%c : tensor<5x7xf32>) -> tensor<5x7xf32>
  return %r : tensor<5x7xf32>
}

// Each sum is also a result, so the tiles repeat it. They stop at the eighth.
// CHECK-LABEL: @repeated(
// CHECK: scf.for
// CHECK-COUNT-8: linalg.add {{.*}} -> tensor<2xf32>
// CHECK-NOT: linalg.add
// CHECK: linalg.generic

func.func @repeated(%x0: tensor<4xf32>) -> (tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>) {
  %e = tensor.empty() : tensor<4xf32>
  %x1 = linalg.add ins(%x0, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x2 = linalg.add ins(%x1, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x3 = linalg.add ins(%x2, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x4 = linalg.add ins(%x3, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x5 = linalg.add ins(%x4, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x6 = linalg.add ins(%x5, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x7 = linalg.add ins(%x6, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x8 = linalg.add ins(%x7, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x9 = linalg.add ins(%x8, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %x10 = linalg.add ins(%x9, %x0 : tensor<4xf32>, tensor<4xf32>) outs(%e : tensor<4xf32>) -> tensor<4xf32>
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (i)>, affine_map<(i) -> (i)>], iterator_types = ["parallel"]}
      ins(%x10 : tensor<4xf32>) outs(%e : tensor<4xf32>) {
  ^bb0(%x: f32, %old: f32):
    %negated = arith.negf %x : f32
    linalg.yield %negated : f32
  } -> tensor<4xf32>
  return %x1, %x2, %x3, %x4, %x5, %x6, %x7, %x8, %x9, %x10, %r : tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>, tensor<4xf32>
}

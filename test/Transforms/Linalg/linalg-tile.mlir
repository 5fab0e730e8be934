// RUN: tt-opt %s --linalg-tile="tile-sizes=2,3,4" | FileCheck %s
// RUN: %same_results %s --linalg-tile="tile-sizes=2,3,4"
// RUN: tt-opt %s --linalg-tile="tile-sizes=2,3,4 loop-type=parallel" | FileCheck %s --check-prefix=PARALLEL
// RUN: %same_results %s --linalg-tile="tile-sizes=2,3,4 loop-type=parallel"
// RUN: tt-opt %s --linalg-tile="tile-sizes=2,0,4 loop-type=tiled_loop distribution-types=block_x,block_y,none" | FileCheck %s --check-prefix=TILED
// RUN: %same_results %s --linalg-tile="tile-sizes=2,0,4 loop-type=tiled_loop distribution-types=block_x,block_y,none"
// RUN: %same_results %s --linalg-tile="tile-sizes=0,3,1,2,1,2"
// RUN: not tt-opt %s --linalg-tile="tile-sizes=2 loop-type=while" 2>&1 | FileCheck %s --check-prefix=TYPE
// TYPE: error: the loop type is for, parallel or tiled_loop, not 'while'
// RUN: not tt-opt %s --linalg-tile="tile-sizes=-2" 2>&1 | FileCheck %s --check-prefix=SIZE
// SIZE: error: a tile size is 0 or more, not -2

// CHECK-LABEL: @full_tiles(
// CHECK-COUNT-3: scf.for
// CHECK-NOT: affine.min
// CHECK: linalg.matmul ins({{.*}} : tensor<2x4xf32>, tensor<4x3xf32>)
// CHECK: tensor.insert_slice
// TILED-LABEL: @full_tiles(
// TILED: linalg.tiled_loop
// TILED-SAME: iterators["parallel", "reduction"] distribution["block_x", "none"]
func.func @full_tiles(%a: tensor<4x8xf32>, %b: tensor<8x6xf32>, %c: tensor<4x6xf32>) -> tensor<4x6xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<4x8xf32>, tensor<8x6xf32>)
      outs(%c : tensor<4x6xf32>) -> tensor<4x6xf32>
  return %r : tensor<4x6xf32>
}

// CHECK-LABEL: @dynamic(
// CHECK-COUNT-3: affine.min
// CHECK: linalg.matmul ins({{.*}} : tensor<?x?xf32>, tensor<?x?xf32>)
func.func @dynamic(%a: tensor<?x?xf32>, %b: tensor<?x?xf32>, %c: tensor<?x?xf32>) -> tensor<?x?xf32> {
  %r = linalg.matmul ins(%a, %b : tensor<?x?xf32>, tensor<?x?xf32>)
      outs(%c : tensor<?x?xf32>) -> tensor<?x?xf32>
  return %r : tensor<?x?xf32>
}

// CHECK-LABEL: @buffers(
// CHECK-COUNT-3: memref.subview
// CHECK: linalg.matmul
// PARALLEL-LABEL: @buffers(
// PARALLEL: scf.parallel (%{{[^,]*}}, %{{[^,]*}}) =
// PARALLEL: scf.for
// PARALLEL: linalg.matmul
func.func @buffers(%a: memref<5x9xf32>, %b: memref<9x7xf32>, %c: memref<5x7xf32>) {
  linalg.matmul ins(%a, %b : memref<5x9xf32>, memref<9x7xf32>)
      outs(%c : memref<5x7xf32>)
  return
}

// CHECK-LABEL: @indices(
// CHECK: %[[I:.*]] = linalg.index 0
// CHECK: arith.addi {{.*}}%[[I]]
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

// CHECK-LABEL: @windows(
// CHECK: linalg.conv_2d_nhwc_hwcf
func.func @windows(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

// CHECK-LABEL: @pad(
// CHECK-COUNT-2: scf.for
// CHECK: tensor.pad
// CHECK: tensor.insert_slice
func.func @pad(%a: tensor<3x4xi32>) -> tensor<9x7xi32> {
  %r = tensor.pad %a low[4, 1] high[2, 2] {
  ^bb0(%i: index, %j: index):
    %d = arith.subi %i, %j : index
    %n = arith.index_cast %d : index to i32
    tensor.yield %n : i32
  } : tensor<3x4xi32> to tensor<9x7xi32>
  return %r : tensor<9x7xi32>
}

// CHECK-LABEL: @falling_subscript(
// CHECK-NOT: scf.for
// CHECK: return
func.func @falling_subscript(%a: tensor<7xf32>, %c: tensor<7xf32>) -> tensor<7xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i) -> (6 - i)>, affine_map<(i) -> (i)>],
                       iterator_types = ["parallel"]}
      ins(%a : tensor<7xf32>) outs(%c : tensor<7xf32>) {
  ^bb0(%x: f32, %old: f32):
    linalg.yield %x : f32
  } -> tensor<7xf32>
  return %r : tensor<7xf32>
}

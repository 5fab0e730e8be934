// What LLVM 14 to 21 wrote for whole programs is read as today's ops.
// RUN: tt-opt %s | tt-opt | FileCheck %s

// CHECK-DAG: #[[KM:.*]] = affine_map<(d0, d1, d2) -> (d2, d0)>
// CHECK-DAG: #[[KN:.*]] = affine_map<(d0, d1, d2) -> (d2, d1)>
// CHECK-DAG: #[[BNK:.*]] = affine_map<(d0, d1, d2, d3) -> (d0, d2, d3)>
// CHECK-DAG: #[[SWAP:.*]] = affine_map<(d0, d1) -> (d1, d0)>

// CHECK: func.func private @layouts(
// CHECK-SAME: memref<?x?xf32, strided<[?, 1], offset: ?>>, memref<4x4xf32, strided<[8, 2], offset: 5>>,
// CHECK-SAME: memref<4xf32>, memref<?xf32, strided<[?], offset: 2>, 3>)
func private @layouts(memref<?x?xf32, affine_map<(i, j)[o, s] -> (i * s + o + j)>>,
                      memref<4x4xf32, affine_map<(i, j) -> (j * 2 + 5 + i * 8)>>,
                      memref<4xf32, affine_map<(i) -> (i)>, 0>, memref<?xf32, offset: 2, strides: [?], 3>)

// CHECK: func.func @tensors
func @tensors(%n: index, %x: f32, %c: i1) -> tensor<?x4xf32> {
  // CHECK: %0 = tensor.empty(%arg0) : tensor<?x4xf32>
  %0 = linalg.init_tensor [%n, 4] : tensor<?x4xf32>
  // CHECK: linalg.fill ins(%arg1 : f32) outs(%0 : tensor<?x4xf32>) -> tensor<?x4xf32>
  %1 = linalg.fill(%x, %0) : f32, tensor<?x4xf32> -> tensor<?x4xf32>
  // CHECK: tensor.pad %[[FILLED:.*]] low[0, 1] high[0, 0]
  // CHECK: tensor.yield %arg1
  %2 = linalg.pad_tensor %1 low[0, 1] high[0, 0] {
  ^bb0(%i: index, %j: index):
    linalg.yield %x : f32
  } : tensor<?x4xf32> to tensor<?x5xf32>
  // CHECK: %[[ROWS:.*]] = tensor.dim %[[FILLED]]
  // CHECK: %[[THREE:.*]] = arith.constant 3
  // CHECK: %[[SIZE:.*]] = arith.divui %[[ROWS]], %[[THREE]]
  // CHECK: tensor.expand_shape %[[FILLED]] {{.*}} output_shape [3, %[[SIZE]], 4]
  %3 = tensor.expand_shape %1 [[0, 1], [2]] : tensor<?x4xf32> into tensor<3x?x4xf32>
  // CHECK: %[[BUFFER:.*]] = bufferization.to_buffer %[[FILLED]] : tensor<?x4xf32> to memref<?x4xf32>
  %4 = bufferization.to_memref %1 : memref<?x4xf32>
  // CHECK: bufferization.to_tensor %[[BUFFER]] : memref<?x4xf32> to tensor<?x4xf32>
  %5 = bufferization.to_tensor %4 : memref<?x4xf32>
  // CHECK: bufferization.materialize_in_destination %0 in writable %[[BUFFER]]
  memref.tensor_store %0, %4 : memref<?x4xf32>
  // CHECK: cf.assert
  assert %c, "stop"
  // CHECK: arith.select
  %6 = std.select %c, %0, %5 : tensor<?x4xf32>
  return %6 : tensor<?x4xf32>
}

// CHECK: func.func @structured
func @structured(%a: memref<4x4xf32>, %b: memref<2x4x4xf32>, %k: memref<4x4xi8>, %w: memref<4x4xi32>) {
  // CHECK: linalg.copy ins(%arg0
  linalg.copy(%a, %a) : memref<4x4xf32>, memref<4x4xf32>
  // CHECK: linalg.generic {indexing_maps = [#[[SWAP]], #
  linalg.copy(%a, %a) {inputPermutation = affine_map<(i, j) -> (j, i)>} : memref<4x4xf32>, memref<4x4xf32>
  // CHECK: linalg.matmul indexing_maps = [#[[KM]], #[[KN]], #
  linalg.matmul_transpose_a ins(%a, %a : memref<4x4xf32>, memref<4x4xf32>) outs(%a : memref<4x4xf32>)
  // CHECK: linalg.batch_matmul indexing_maps = [#{{[a-z0-9]*}}, #[[BNK]], #
  linalg.batch_matmul_transpose_b ins(%b, %b : memref<2x4x4xf32>, memref<2x4x4xf32>) outs(%b : memref<2x4x4xf32>)
  // CHECK: linalg.matmul {cast = #linalg.type_fn<cast_unsigned>}
  linalg.matmul_unsigned ins(%k, %k : memref<4x4xi8>, memref<4x4xi8>) outs(%w : memref<4x4xi32>)
  // CHECK: linalg.map {{.*}} (%[[IN:[a-z0-9]*]]: f32, %{{[a-z0-9]*}}: f32)
  // CHECK-NEXT: linalg.yield %[[IN]]
  linalg.map ins(%a : memref<4x4xf32>) outs(%a : memref<4x4xf32>) (%x: f32) {
    linalg.yield %x : f32
  }
  // CHECK: iterator_types = ["parallel", "reduction"]
  linalg.generic {indexing_maps = [affine_map<(i, j) -> (i, j)>],
                  iterator_types = [#linalg.iterator_type<parallel>, "window"]} outs(%a : memref<4x4xf32>) {
  ^bb0(%x: f32):
    linalg.yield %x : f32
  }
  return
}

// CHECK: func.func @scalars
func @scalars(%x: f32, %y: i32) {
  // CHECK: %0 = arith.constant 4 : index
  %n = index.constant 4
  // CHECK: %1 = vector.broadcast %arg0 : f32 to vector<4xf32>
  %v = vector.splat %x : vector<4xf32>
  // CHECK: vector.extract %1[2] : f32 from vector<4xf32>
  %e = vector.extract %v[2] : vector<4xf32>
  // CHECK: %3 = arith.index_cast %arg1
  // CHECK: vector.insert %arg0, %1[%3]
  %w = vector.insertelement %x, %v[%y : i32] : vector<4xf32>
  // CHECK: scf.reduce(%arg0, %arg1 : f32, i32) {
  // CHECK: scf.reduce.return {{.*}} : f32
  // CHECK: scf.reduce.return {{.*}} : i32
  %r:2 = scf.parallel (%i) = (%n) to (%n) step (%n) init (%x, %y) -> (f32, i32) {
    scf.reduce(%x) : f32 {
    ^bb0(%a: f32, %b: f32):
      scf.reduce.return %a : f32
    }
    scf.reduce(%y) : i32 {
    ^bb0(%a: i32, %b: i32):
      scf.reduce.return %a : i32
    }
    scf.yield
  }
  return
}

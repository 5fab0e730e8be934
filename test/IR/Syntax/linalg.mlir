// Linalg's ops, and torch-mlir's, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
#map = affine_map<(d0, d1) -> (d0, d1)>
#map1 = affine_map<(d0, d1) -> ()>
#map2 = affine_map<(d0, d1) -> (d0)>
#map3 = affine_map<(d0, d1) -> (d1, d0)>
#map4 = affine_map<(d0, d1, d2) -> (d2, d0)>
#map5 = affine_map<(d0, d1, d2) -> (d2, d1)>
#map6 = affine_map<(d0, d1, d2) -> (d0, d1)>
module {
  ml_program.global private mutable @seed(dense<0> : tensor<i64>) : tensor<i64>
  ml_program.global public @half(dense<5.000000e-01> : tensor<2xf32>) : tensor<2xf32>
  func.func @structured(%arg0: tensor<4x8xf32>, %arg1: tensor<8x?xf32>, %arg2: tensor<4x?xf32>, %arg3: tensor<4xf32>, %arg4: tensor<8x4xf32>, %arg5: f32) {
    %0:2 = linalg.generic {indexing_maps = [#map, #map1, #map2, #map3], iterator_types = ["parallel", "reduction"], doc = "two results"} ins(%arg0, %arg5 : tensor<4x8xf32>, f32) outs(%arg3, %arg4 : tensor<4xf32>, tensor<8x4xf32>) attrs = {a.note} {
    ^bb0(%arg6: f32, %arg7: f32, %arg8: f32, %arg9: f32):
      %1 = linalg.index 1 : index
      linalg.yield %arg6, %arg7 : f32, f32
    } -> (tensor<4xf32>, tensor<8x4xf32>)
    %2 = linalg.matmul ins(%arg0, %arg1 : tensor<4x8xf32>, tensor<8x?xf32>) outs(%arg2 : tensor<4x?xf32>) -> tensor<4x?xf32>
    %5 = linalg.contract indexing_maps = [#map4, #map5, #map6] ins(%arg4, %arg1 : tensor<8x4xf32>, tensor<8x?xf32>) outs(%arg2 : tensor<4x?xf32>) -> tensor<4x?xf32>
    %8 = linalg.elementwise kind = #linalg.elementwise_kind<tanh> ins(%arg3 : tensor<4xf32>) outs(%arg3 : tensor<4xf32>) -> tensor<4xf32>
    %10 = linalg.map ins(%arg3, %8 : tensor<4xf32>, tensor<4xf32>) outs(%arg3 : tensor<4xf32>) (%arg18: f32, %arg19: f32, %arg20: f32) {
      %11 = arith.subf %arg18, %arg19 : f32
      linalg.yield %11 : f32
    }
    %12 = linalg.reduce ins(%arg0 : tensor<4x8xf32>) outs(%arg3 : tensor<4xf32>) dimensions = [1] (%arg21: f32, %arg22: f32) {
      %13 = arith.subf %arg22, %arg21 : f32
      linalg.yield %13 : f32
    }
    %14 = linalg.broadcast ins(%arg3 : tensor<4xf32>) outs(%arg4 : tensor<8x4xf32>) dimensions = [0]
    %15 = linalg.transpose ins(%arg0 : tensor<4x8xf32>) outs(%arg4 : tensor<8x4xf32>) permutation = [1, 0]
    %16 = linalg.softmax dimension(1) ins(%arg0 : tensor<4x8xf32>) outs(%arg0 : tensor<4x8xf32>) -> tensor<4x8xf32>
    %17 = tensor.empty() : tensor<3x4x3xf32>
    %18 = linalg.pack %arg0 padding_value(%arg5 : f32) outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [3] into %17 : tensor<4x8xf32> -> tensor<3x4x3xf32>
    %19 = linalg.unpack %18 outer_dims_perm = [1, 0] inner_dims_pos = [1] inner_tiles = [3] into %arg0 : tensor<3x4x3xf32> -> tensor<4x8xf32>
    func.return
  }
  func.func @windows(%arg0: memref<1x9x2xi8>, %arg1: memref<3x2x5xi8>, %arg2: memref<1x3x5xi32>, %arg3: memref<1x3x5xi8>) {
    linalg.conv_1d_nwc_wcf {dilations = dense<2> : tensor<1xi64>, strides = dense<2> : tensor<1xi64>} ins(%arg0, %arg1 : memref<1x9x2xi8>, memref<3x2x5xi8>) outs(%arg2 : memref<1x3x5xi32>)
    linalg.copy {cast = #linalg.type_fn<cast_unsigned>} ins(%arg3 : memref<1x3x5xi8>) outs(%arg2 : memref<1x3x5xi32>)
    func.return
  }
  func.func @globals() {
    %0 = ml_program.global_load @seed : tensor<i64>
    %1 = ml_program.global_load_const @half : tensor<2xf32>
    ml_program.global_store @seed = %0 : tensor<i64>
    func.return
  }
  func.func @beyond_llvm_22(%arg0: memref<8xf32>, %arg1: tensor<8xf32>, %arg2: tensor<f32>, %arg3: tensor<8x1xi32>, %arg4: tensor<2x4x8xf32>, %arg5: index) {
    %0 = linalg.tiled_loop (%arg6) = (%arg5) to (%arg5) step (%arg5) ins (%arg7 = %arg0: memref<8xf32>) outs (%arg8 = %arg1: tensor<8xf32>) iterators["reduction"] distribution["block_x"] {
      linalg.yield %arg8 : tensor<8xf32>
    }
    %1:2 = tm_tensor.scan dimension(0) inclusive(true) ins(%arg1 : tensor<8xf32>) outs(%arg1, %arg2 : tensor<8xf32>, tensor<f32>) {
    ^bb0(%arg9: f32, %arg10: f32):
      tm_tensor.yield %arg9 : f32
    } -> tensor<8xf32>, tensor<f32>
    %2 = tm_tensor.scatter {dimension_map = array<i64: 0>} unique_indices(false) ins(%arg1, %arg3 : tensor<8xf32>, tensor<8x1xi32>) outs(%arg1 : tensor<8xf32>) {
    ^bb0(%arg11: f32, %arg12: f32):
      tm_tensor.yield %arg11 : f32
    } -> tensor<8xf32>
    tm_tensor.sort dimension(0) outs(%arg0 : memref<8xf32>) {
    ^bb0(%arg13: f32, %arg14: f32):
      %3 = arith.cmpf ole, %arg13, %arg14 : f32
      tm_tensor.yield %3 : i1
    }
    %4 = tm_tensor.attention ins(%arg4, %arg4, %arg4 : tensor<2x4x8xf32>, tensor<2x4x8xf32>, tensor<2x4x8xf32>) outs(%arg4 : tensor<2x4x8xf32>) -> tensor<2x4x8xf32>
    func.return
  }
}

// RUN: tt-opt %s --linalg-strategy-decompose-pass | FileCheck %s
// RUN: %same_results %s --linalg-strategy-decompose-pass

// CHECK-LABEL: @one_row(
// CHECK: linalg.conv_1d_nwc_wcf {{.*}}dilations = dense<2>{{.*}}strides = dense<3>
func.func @one_row(%a: tensor<2x1x9x2xf32>, %b: tensor<1x2x2x3xf32>, %c: tensor<2x1x3x3xf32>) -> tensor<2x1x3x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<[2, 3]> : tensor<2xi64>, dilations = dense<[4, 2]> : tensor<2xi64>}
      ins(%a, %b : tensor<2x1x9x2xf32>, tensor<1x2x2x3xf32>)
      outs(%c : tensor<2x1x3x3xf32>) -> tensor<2x1x3x3xf32>
  return %r : tensor<2x1x3x3xf32>
}

// CHECK-LABEL: @one_column(
// CHECK: linalg.pooling_ncw_max
func.func @one_column(%a: memref<1x2x7x2xf32>, %b: memref<3x1xf32>, %c: memref<1x2x3x1xf32>) {
  linalg.pooling_nchw_max {strides = dense<2> : tensor<2xi64>, dilations = dense<1> : tensor<2xi64>}
      ins(%a, %b : memref<1x2x7x2xf32>, memref<3x1xf32>)
      outs(%c : memref<1x2x3x1xf32>)
  return
}

// CHECK-LABEL: @two_windows(
// CHECK: linalg.conv_2d_nhwc_hwcf
func.func @two_windows(%a: tensor<1x9x11x2xf32>, %b: tensor<2x3x2x3xf32>, %c: tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32> {
  %r = linalg.conv_2d_nhwc_hwcf {strides = dense<2> : tensor<2xi64>, dilations = dense<2> : tensor<2xi64>}
      ins(%a, %b : tensor<1x9x11x2xf32>, tensor<2x3x2x3xf32>)
      outs(%c : tensor<1x4x4x3xf32>) -> tensor<1x4x4x3xf32>
  return %r : tensor<1x4x4x3xf32>
}

// The window's loop goes, and the input is cut to the 3 elements that the other loop reaches.
// CHECK-LABEL: @generic(
// CHECK: iterator_types = ["parallel", "reduction"]} ins({{.*}} : tensor<3x2xf32>, tensor<2xf32>)
func.func @generic(%a: tensor<5x2xf32>, %b: tensor<1x2xf32>, %c: tensor<3xf32>) -> tensor<3xf32> {
  %r = linalg.generic {indexing_maps = [affine_map<(i, w, k) -> (i + w, k)>, affine_map<(i, w, k) -> (w, k)>, affine_map<(i, w, k) -> (i)>],
                       iterator_types = ["parallel", "reduction", "reduction"]}
      ins(%a, %b : tensor<5x2xf32>, tensor<1x2xf32>) outs(%c : tensor<3xf32>) {
  ^bb0(%x: f32, %y: f32, %old: f32):
    %p = arith.mulf %x, %y : f32
    %s = arith.addf %old, %p : f32
    linalg.yield %s : f32
  } -> tensor<3xf32>
  return %r : tensor<3xf32>
}

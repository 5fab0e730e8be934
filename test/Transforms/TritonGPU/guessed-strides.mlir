// RUN: tt-opt %s --convert-triton-to-tritongpu --tritongpu-coalesce | FileCheck %s

// CHECK-DAG: #[[DOWN:[a-z0-9]*]] = #ttg.linear<{register = {{\[}}[0, 4], [0, 8], [0, 16]], lane = {{\[}}[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]]
// CHECK-DAG: #[[ACROSS:.*]] = #ttg.linear<{{.*}}lane = {{\[}}[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]

// Every second pixel of planes that lie far apart, as a strided convolution reads them. Where the step is an argument,
// nothing speaks against the last dimension.
// CHECK: tt.load {{.*}}, #[[DOWN]]>
// CHECK: tt.load {{.*}}, #[[ACROSS]]>
!offsets = tensor<32x32xi32>
!pointers = tensor<32x32x!tt.ptr<f32>>

tt.func @strided(%in: !tt.ptr<f32>, %plane: i32, %step: i32) -> (tensor<32x32xf32>, tensor<32x32xf32>) {
  %two = arith.constant dense<2> : !offsets
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %i = tt.broadcast %column : tensor<32x1xi32> -> !offsets
  %j = tt.broadcast %row : tensor<1x32xi32> -> !offsets
  %planes = tt.splat %plane : i32 -> !offsets
  %steps = tt.splat %step : i32 -> !offsets
  %channels = arith.muli %j, %planes : !offsets
  %near = arith.muli %i, %two : !offsets
  %far = arith.muli %i, %steps : !offsets
  %base = tt.splat %in : !tt.ptr<f32> -> !pointers
  %starts = tt.addptr %base, %channels : !pointers, !offsets
  %first = tt.addptr %starts, %near : !pointers, !offsets
  %second = tt.addptr %starts, %far : !pointers, !offsets
  %x = tt.load %first : !pointers
  %y = tt.load %second : !pointers
  tt.return %x, %y : tensor<32x32xf32>, tensor<32x32xf32>
}

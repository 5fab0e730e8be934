// RUN: tt-opt %s --tritongpu-choose-warps | FileCheck %s
// RUN: tt-opt %s --gpu-set-target=num-warps=2 --tritongpu-choose-warps --remarks 2> %t | FileCheck %s --check-prefix=HINT
// RUN: FileCheck %s --check-prefix=REMARK < %t
// RUN: tt-opt %s --gpu-set-target='target=sm_80 num-warps=2' --tritongpu-choose-warps | FileCheck %s --check-prefix=OLDER

// CHECK: @small({{.*}}num-warps{{.?}} = 1 :
// HINT: @small({{.*}}num-warps{{.?}} = 1 :
// OLDER: @small({{.*}}num-warps{{.?}} = 2 :
// REMARK: remark: uses 1 warp instead of 2, since its tiles are small
tt.func @small(%p: tensor<128x!tt.ptr<f32>>) {
  %x = tt.load %p : tensor<128x!tt.ptr<f32>>
  tt.store %p, %x : tensor<128x!tt.ptr<f32>>
  tt.return
}

// With more of these for each thread, a small grid would take longer.
// HINT: @costly({{.*}}num-warps{{.?}} = 2 :
tt.func @costly(%p: tensor<256x!tt.ptr<f32>>) {
  %x = tt.load %p : tensor<256x!tt.ptr<f32>>
  %y = math.erf %x : tensor<256xf32>
  %z = math.log %y : tensor<256xf32>
  tt.store %p, %z : tensor<256x!tt.ptr<f32>>
  tt.return
}

// CHECK: @bytes({{.*}}num-warps{{.?}} = 4 :
// HINT: @bytes({{.*}}num-warps{{.?}} = 2 :
tt.func @bytes(%p: tensor<2048x!tt.ptr<i8>>) {
  %x = tt.load %p : tensor<2048x!tt.ptr<i8>>
  tt.store %p, %x : tensor<2048x!tt.ptr<i8>>
  tt.return
}

// CHECK: @floats({{.*}}num-warps{{.?}} = 8 :
// HINT: @floats({{.*}}num-warps{{.?}} = 2 :
tt.func @floats(%p: tensor<2048x!tt.ptr<f32>>) {
  %x = tt.load %p : tensor<2048x!tt.ptr<f32>>
  tt.store %p, %x : tensor<2048x!tt.ptr<f32>>
  tt.return
}

// CHECK: @row({{.*}}num-warps{{.?}} = 4 :
// HINT: @row({{.*}}num-warps{{.?}} = 2 :
tt.func @row(%p: tensor<2048x!tt.ptr<f32>>) {
  %x = tt.load %p : tensor<2048x!tt.ptr<f32>>
  %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<2048xf32>) -> f32
  tt.store %p, %x : tensor<2048x!tt.ptr<f32>>
  tt.return
}

// CHECK: @long_row({{.*}}num-warps{{.?}} = 16 :
// HINT: @long_row({{.*}}num-warps{{.?}} = 4 :
tt.func @long_row(%p: tensor<16384x!tt.ptr<f32>>) {
  %x = tt.load %p : tensor<16384x!tt.ptr<f32>>
  %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<16384xf32>) -> f32
  tt.store %p, %x : tensor<16384x!tt.ptr<f32>>
  tt.return
}

// CHECK: @small_dot({{.*}}num-warps{{.?}} = 2 :
// HINT: @small_dot({{.*}}num-warps{{.?}} = 2 :
tt.func @small_dot(%a: tensor<16x64x!tt.ptr<f16>>, %b: tensor<64x32x!tt.ptr<f16>>, %c: tensor<16x32x!tt.ptr<f32>>) {
  %x = tt.load %a : tensor<16x64x!tt.ptr<f16>>
  %y = tt.load %b : tensor<64x32x!tt.ptr<f16>>
  %zero = arith.constant dense<0.0> : tensor<16x32xf32>
  %z = tt.dot %x, %y, %zero : tensor<16x64xf16> * tensor<64x32xf16> -> tensor<16x32xf32>
  tt.store %c, %z : tensor<16x32x!tt.ptr<f32>>
  tt.return
}

// CHECK: @dot({{.*}}num-warps{{.?}} = 4 :
// HINT: @dot({{.*}}num-warps{{.?}} = 4 :
tt.func @dot(%a: tensor<128x64x!tt.ptr<f16>>, %b: tensor<64x128x!tt.ptr<f16>>, %c: tensor<128x128x!tt.ptr<f32>>) {
  %x = tt.load %a : tensor<128x64x!tt.ptr<f16>>
  %y = tt.load %b : tensor<64x128x!tt.ptr<f16>>
  %zero = arith.constant dense<0.0> : tensor<128x128xf32>
  %z = tt.dot %x, %y, %zero : tensor<128x64xf16> * tensor<64x128xf16> -> tensor<128x128xf32>
  tt.store %c, %z : tensor<128x128x!tt.ptr<f32>>
  tt.return
}

// REMARK: remark: uses 4 warps instead of 2, which wgmma needs
// HINT: @medium_dot({{.*}}num-warps{{.?}} = 4 :
// OLDER: @medium_dot({{.*}}num-warps{{.?}} = 2 :
tt.func @medium_dot(%a: tensor<128x64x!tt.ptr<f16>>, %b: tensor<64x64x!tt.ptr<f16>>, %c: tensor<128x64x!tt.ptr<f32>>) {
  %x = tt.load %a : tensor<128x64x!tt.ptr<f16>>
  %y = tt.load %b : tensor<64x64x!tt.ptr<f16>>
  %zero = arith.constant dense<0.0> : tensor<128x64xf32>
  %z = tt.dot %x, %y, %zero : tensor<128x64xf16> * tensor<64x64xf16> -> tensor<128x64xf32>
  tt.store %c, %z : tensor<128x64x!tt.ptr<f32>>
  tt.return
}

// REMARK: remark: uses 8 warps instead of 2, whose registers cannot hold 131072 bytes of tiles
// CHECK: @large_dot({{.*}}num-warps{{.?}} = 8 :
// HINT: @large_dot({{.*}}num-warps{{.?}} = 8 :
tt.func @large_dot(%a: tensor<128x64x!tt.ptr<f16>>, %b: tensor<64x256x!tt.ptr<f16>>, %c: tensor<128x256x!tt.ptr<f32>>) {
  %x = tt.load %a : tensor<128x64x!tt.ptr<f16>>
  %y = tt.load %b : tensor<64x256x!tt.ptr<f16>>
  %zero = arith.constant dense<0.0> : tensor<128x256xf32>
  %z = tt.dot %x, %y, %zero : tensor<128x64xf16> * tensor<64x256xf16> -> tensor<128x256xf32>
  tt.store %c, %z : tensor<128x256x!tt.ptr<f32>>
  tt.return
}

// CHECK: @own({{.*}}num-warps{{.?}} = 1 :
// HINT: @own({{.*}}num-warps{{.?}} = 1 :
tt.func @own(%p: tensor<2048x!tt.ptr<f32>>) attributes {"ttg.num-warps" = 1 : i32} {
  %x = tt.load %p : tensor<2048x!tt.ptr<f32>>
  tt.store %p, %x : tensor<2048x!tt.ptr<f32>>
  tt.return
}

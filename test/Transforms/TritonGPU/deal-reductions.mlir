// DEFINE: %{passes} = --convert-triton-to-tritongpu=num-warps=4 \
// DEFINE:   --tritongpu-deal-reductions --convert-tritongpu-to-threads
// RUN: tt-opt %s %{passes} | FileCheck %s
// DEFINE: %{same} = tt-opt %s %{passes} --verify-by-execution --arg=random:1024:-3:4 --arg=random:32 -o /dev/null

// Each lane ends up with one row, and stores it.
// RUN: %{same} --entry=rows
// CHECK-LABEL: @rows(
// CHECK: simt.shuffle xor
// CHECK-NOT: simt.shuffle idx
// CHECK: simt.store {{.*}} vector<1xf32>
tt.func @rows(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %p = tt.addptr %base, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %p : tensor<1024x!tt.ptr<f32>>
  %tile = tt.reshape %x : tensor<1024xf32> -> tensor<32x32xf32>
  %result = "tt.reduce"(%tile) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<32x32xf32>) -> tensor<32xf32>
  %j = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %first = tt.splat %out : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
  %q = tt.addptr %first, %j : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
  tt.store %q, %result : tensor<32x!tt.ptr<f32>>
  tt.return
}

// Every lane needs all of its rows again.
// RUN: %{same} --entry=centred
// CHECK-LABEL: @centred(
// CHECK: simt.shuffle xor
// CHECK: simt.shuffle idx
tt.func @centred(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %p = tt.addptr %base, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %p : tensor<1024x!tt.ptr<f32>>
  %tile = tt.reshape %x : tensor<1024xf32> -> tensor<32x32xf32>
  %result = "tt.reduce"(%tile) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<32x32xf32>) -> tensor<32xf32>
  %column = tt.expand_dims %result {axis = 1 : i32} : tensor<32xf32> -> tensor<32x1xf32>
  %sums = tt.broadcast %column : tensor<32x1xf32> -> tensor<32x32xf32>
  %centred = arith.subf %tile, %sums : tensor<32x32xf32>
  %flat = tt.reshape %centred : tensor<32x32xf32> -> tensor<1024xf32>
  tt.store %p, %flat : tensor<1024x!tt.ptr<f32>>
  tt.return
}

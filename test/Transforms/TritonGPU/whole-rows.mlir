// Multiply-adds want whole rows of an operand in each thread. Nothing but their own reads may take that layout.
// RUN: tt-opt %s --target=sm_90a --num-warps=2 --num-stages=1 --disable-pass=triton-specialize-tiles \
// RUN:   --stop-after=tritongpu-reorder-instructions | FileCheck %s

// CHECK: tt.load {{.*}} : tensor<16x64x!tt.ptr<f32>, [[LOADED:#[a-z0-9]+]]>
// CHECK-NOT: tt.dot {{.*}} : tensor<16x64xf32, [[LOADED]]> *
// CHECK: }) : (tensor<16x64xf32, [[SUMMED:#[a-z0-9]+]]>)
// CHECK-NOT: tt.dot {{.*}} : tensor<16x64xf32, [[SUMMED]]> *
// CHECK: tt.return

!tile = tensor<16x64xf32>
!keys = tensor<64x64xf32>
!line = tensor<16xf32>

tt.func public @decode(%q: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %k: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                       %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c4096 = arith.constant 4096 : i32
  %zeros = arith.constant dense<0.0> : !tile
  %none = arith.constant dense<0.0> : !line
  %few = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %rows = tt.reshape %few : tensor<1024xi32> -> tensor<16x64xi32>
  %many = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %square = tt.reshape %many : tensor<4096xi32> -> tensor<64x64xi32>
  %qs = tt.splat %q : !tt.ptr<f32> -> tensor<16x64x!tt.ptr<f32>>
  %from = tt.addptr %qs, %rows : tensor<16x64x!tt.ptr<f32>>, tensor<16x64xi32>
  %query = tt.load %from : tensor<16x64x!tt.ptr<f32>>
  %end:2 = scf.for %i = %c0 to %n step %c4096 iter_args(%old = %zeros, %weight = %none) -> (!tile, !line) : i32 {
    %base = tt.addptr %k, %i : !tt.ptr<f32>, i32
    %ks = tt.splat %base : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
    %at = tt.addptr %ks, %square : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
    %keys = tt.load %at : tensor<64x64x!tt.ptr<f32>>
    %turned = tt.trans %keys {order = array<i32: 1, 0>} : !keys -> !keys
    %scores = tt.dot %query, %turned, %zeros : !tile * !keys -> !tile
    %odds = math.exp2 %scores : !tile
    %sums = "tt.reduce"(%odds) <{axis = 1 : i32}> ({
    ^bb0(%x: f32, %y: f32):
      %sum = arith.addf %x, %y : f32
      tt.reduce.return %sum : f32
    }) : (!tile) -> !line
    %heavier = arith.mulf %weight, %sums : !line
    %new = tt.dot %odds, %keys, %old : !tile * !keys -> !tile
    scf.yield %new, %heavier : !tile, !line
  }
  %column = tt.expand_dims %end#1 {axis = 1 : i32} : !line -> tensor<16x1xf32>
  %weights = tt.broadcast %column : tensor<16x1xf32> -> !tile
  %result = arith.divf %end#0, %weights : !tile
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<16x64x!tt.ptr<f32>>
  %to = tt.addptr %outs, %rows : tensor<16x64x!tt.ptr<f32>>, tensor<16x64xi32>
  tt.store %to, %result : tensor<16x64x!tt.ptr<f32>>
  tt.return
}

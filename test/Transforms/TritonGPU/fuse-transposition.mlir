// RUN: tt-opt %s --inline --convert-triton-to-tritongpu --tritongpu-coalesce \
// RUN:   --tritongpu-accelerate-matmul=compute-capability=90 --tritongpu-remove-layout-conversions \
// RUN:   -o %t.before.mlir
// RUN: tt-opt %t.before.mlir --tritongpu-fuse-transposition -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 3

// A tile and its transpose share one buffer.
// CHECK-LABEL: @gram(
// CHECK-NOT: tt.trans
// CHECK: %[[BUFFER:.*]] = ttg.local_alloc
// CHECK-NEXT: %[[VIEW:.*]] = ttg.memdesc_trans %[[BUFFER]]
// CHECK: ttng.warp_group_dot %[[BUFFER]], %[[VIEW]]
tt.func public @gram(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                     %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f16(%in) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
  %b = tt.trans %a {order = array<i32: 1, 0>} : tensor<64x64xf16> -> tensor<64x64xf16>
  %d = tt.dot %a, %b, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// No view can turn this B, so its threads are given square blocks first.
// CHECK-LABEL: @across(
// CHECK: scf.for
// CHECK: %[[TILE:.*]] = tt.load
// CHECK-NEXT: %[[BLOCKS:.*]] = ttg.convert_layout %[[TILE]]
// CHECK-NEXT: ttg.local_alloc %[[BLOCKS]]
tt.func public @across(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                       %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %pw = tt.call @tile_64x64_f32(%in) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  %w = tt.load %pw : tensor<64x64x!tt.ptr<f32>>
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f32>, i32
    %pb = tt.call @tile_64x64_f32(%at) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
    %b = tt.load %pb : tensor<64x64x!tt.ptr<f32>>
    %a = arith.addf %w, %w : tensor<64x64xf32>
    %next = tt.dot %a, %b, %sum, inputPrecision = tf32 : tensor<64x64xf32> * tensor<64x64xf32> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @no_buffer(
// CHECK: tt.trans
// CHECK-NOT: ttg.memdesc_trans
tt.func public @no_buffer(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                          %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f32(%in) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f32>>
  %d = tt.trans %a {order = array<i32: 1, 0>} : tensor<64x64xf32> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

tt.func private @tile_64x64_f16(%base: !tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f16>>
}

tt.func private @tile_64x64_f32(%base: !tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f32>>
}

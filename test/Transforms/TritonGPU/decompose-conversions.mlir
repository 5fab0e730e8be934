// RUN: tt-opt %s --inline --convert-triton-to-tritongpu --tritongpu-coalesce \
// RUN:   --tritongpu-accelerate-matmul --tritongpu-remove-layout-conversions \
// RUN:   -o %t.before.mlir
// RUN: tt-opt %t.before.mlir --tritongpu-decompose-conversions -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 3

// Both operands read one buffer.
// CHECK-LABEL: @loaded(
// CHECK: %[[BUFFER:.*]] = ttg.local_alloc
// CHECK-COUNT-2: ttg.local_load %[[BUFFER]]
// CHECK: tt.dot
// CHECK-NOT: ttg.local_alloc
tt.func public @loaded(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                       %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %next = tt.dot %a, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// A result that stays within its warps needs no buffer.
// CHECK-LABEL: @chained(
// CHECK: tt.dot
// CHECK-NOT: ttg.local_alloc
// CHECK: tt.dot
tt.func public @chained(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %s = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    %p = arith.truncf %s : tensor<64x64xf32> to tensor<64x64xf16>
    %next = tt.dot %p, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// Multiply-adds read both operands where the dot is: one that never changes, and one that stays within its warps.
// CHECK-LABEL: @multiply_adds(
// CHECK: scf.for
// CHECK: ttg.local_alloc
// CHECK: ttg.local_load
// CHECK-NEXT: ttg.local_load
// CHECK-NEXT: tt.dot
tt.func public @multiply_adds(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                              %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %most = arith.constant dense<17.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f32(%in) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f32>>
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%old = %most) -> (tensor<64x64xf32>) : i32 {
    %capped = arith.minimumf %old, %most : tensor<64x64xf32>
    %new = tt.dot %capped, %a, %zero, inputPrecision = ieee : tensor<64x64xf32> * tensor<64x64xf32> -> tensor<64x64xf32>
    scf.yield %new : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @no_dot(
// CHECK-NOT: ttg.local_alloc
tt.func public @no_dot(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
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

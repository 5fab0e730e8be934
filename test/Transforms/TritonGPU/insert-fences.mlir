// RUN: tt-opt %s --inline --convert-triton-to-tritongpu --tritongpu-coalesce \
// RUN:   --tritongpu-accelerate-matmul=compute-capability=90 --tritongpu-remove-layout-conversions \
// RUN:   --tritongpu-decompose-conversions --tritongpu-fuse-transposition \
// RUN:   --tritongpu-pipeline \
// RUN:   -o %t.before.mlir
// RUN: tt-opt %t.before.mlir --tritongpu-insert-fences -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 3
// RUN: tt-opt %t.mlir --tritongpu-insert-fences | diff %t.mlir -

// CHECK-LABEL: @stored_and_copied(
// CHECK: ttg.local_alloc %
// CHECK-NEXT: ttng.fence_async_shared
// CHECK: ttg.async_wait
// CHECK-NEXT: ttng.fence_async_shared
// CHECK-NEXT: gpu.barrier
tt.func public @stored_and_copied(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                                  %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %pa = tt.call @tile_64x64_f16(%in) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pb = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %b = tt.load %pb : tensor<64x64x!tt.ptr<f16>>
    %next = tt.dot %a, %b, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// One fence serves both operands of a dot, but not those of two dots.
// CHECK-LABEL: @stored_in_turn(
// CHECK: ttg.local_alloc %
// CHECK-NOT: ttng.fence_async_shared
// CHECK: ttg.local_alloc %
// CHECK-NEXT: ttng.fence_async_shared
// CHECK: ttg.local_alloc %
// CHECK-NEXT: ttng.fence_async_shared
// CHECK: ttng.warp_group_dot
tt.func public @stored_in_turn(%p: !tt.ptr<f16>, %q: !tt.ptr<f16>, %r: !tt.ptr<f16>, %out: !tt.ptr<f32>, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f16(%p) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %pb = tt.call @tile_64x64_f16(%q) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %pc = tt.call @tile_64x64_f16(%r) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
  %b = tt.load %pb : tensor<64x64x!tt.ptr<f16>>
  %c = tt.load %pc : tensor<64x64x!tt.ptr<f16>>
  %first = tt.dot %a, %b, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %second = tt.dot %a, %c, %first : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %second : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @no_wgmma(
// CHECK: ttg.async_wait
// CHECK-NOT: ttng.fence_async_shared
tt.func public @no_wgmma(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                         %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f32>, i32
    %pa = tt.call @tile_64x64_f32(%at) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f32>>
    %next = tt.dot %a, %a, %sum : tensor<64x64xf32> * tensor<64x64xf32> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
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

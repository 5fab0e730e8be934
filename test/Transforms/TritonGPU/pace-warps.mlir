// RUN: tt-opt %s --inline --convert-triton-to-tritongpu --tritongpu-coalesce --tritongpu-remove-layout-conversions \
// RUN:   --tritongpu-pace-warps -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 3
// RUN: tt-opt %t.mlir --tritongpu-pace-warps | diff %t.mlir -

// Two warps may write to one sector.
// CHECK-LABEL: @unaligned(
// CHECK: tt.load
// CHECK-NEXT: gpu.barrier
// CHECK: tt.store
tt.func public @unaligned(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %from = tt.call @row_1024_f32(%in, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %to = tt.call @row_1024_f32(%out, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %x = tt.load %from : tensor<1024x!tt.ptr<f32>>
    tt.store %to, %x : tensor<1024x!tt.ptr<f32>>
  }
  tt.return
}

// A warp takes half of a line.
// CHECK-LABEL: @narrow(
// CHECK: tt.load
// CHECK-NEXT: gpu.barrier
// CHECK: tt.store
tt.func public @narrow(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %from = tt.call @row_128_f16(%in, %i) : (!tt.ptr<f16>, i32) -> tensor<128x!tt.ptr<f16>>
    %to = tt.call @row_128_f16(%out, %i) : (!tt.ptr<f16>, i32) -> tensor<128x!tt.ptr<f16>>
    %x = tt.load %from : tensor<128x!tt.ptr<f16>>
    tt.store %to, %x : tensor<128x!tt.ptr<f16>>
  }
  tt.return
}

// Each warp has whole lines.
// CHECK-LABEL: @wide(
// CHECK-NOT: gpu.barrier
tt.func public @wide(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %from = tt.call @row_1024_f32(%in, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %to = tt.call @row_1024_f32(%out, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %x = tt.load %from : tensor<1024x!tt.ptr<f32>>
    tt.store %to, %x : tensor<1024x!tt.ptr<f32>>
  }
  tt.return
}

// The reduction will have a barrier.
// CHECK-LABEL: @reducing(
// CHECK-NOT: gpu.barrier
tt.func public @reducing(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %from = tt.call @row_1024_f32(%in, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %to = tt.call @row_1024_f32(%out, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %x = tt.load %from : tensor<1024x!tt.ptr<f32>>
    %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      tt.reduce.return %c : f32
    }) : (tensor<1024xf32>) -> f32
    %sums = tt.splat %sum : f32 -> tensor<1024xf32>
    tt.store %to, %sums : tensor<1024x!tt.ptr<f32>>
  }
  tt.return
}

// The loads of several iterations can be in flight.
// CHECK-LABEL: @only_loading(
// CHECK-NOT: gpu.barrier
tt.func public @only_loading(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : tensor<1024xf32>
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<1024xf32> : i32 {
    %from = tt.call @row_1024_f32(%in, %i) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
    %x = tt.load %from : tensor<1024x!tt.ptr<f32>>
    %next = arith.addf %sum, %x : tensor<1024xf32>
    scf.yield %next : tensor<1024xf32>
  }
  %to = tt.call @row_1024_f32(%out, %c0) : (!tt.ptr<f32>, i32) -> tensor<1024x!tt.ptr<f32>>
  tt.store %to, %total : tensor<1024x!tt.ptr<f32>>
  tt.return
}

tt.func private @row_1024_f32(%base: !tt.ptr<f32>, %i: i32) -> tensor<1024x!tt.ptr<f32>> {
  %length = arith.constant 1024 : i32
  %start = arith.muli %i, %length : i32
  %first = tt.addptr %base, %start : !tt.ptr<f32>, i32
  %firsts = tt.splat %first : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %row = tt.addptr %firsts, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  tt.return %row : tensor<1024x!tt.ptr<f32>>
}

tt.func private @row_128_f16(%base: !tt.ptr<f16>, %i: i32) -> tensor<128x!tt.ptr<f16>> {
  %length = arith.constant 128 : i32
  %start = arith.muli %i, %length : i32
  %first = tt.addptr %base, %start : !tt.ptr<f16>, i32
  %firsts = tt.splat %first : !tt.ptr<f16> -> tensor<128x!tt.ptr<f16>>
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %row = tt.addptr %firsts, %range : tensor<128x!tt.ptr<f16>>, tensor<128xi32>
  tt.return %row : tensor<128x!tt.ptr<f16>>
}

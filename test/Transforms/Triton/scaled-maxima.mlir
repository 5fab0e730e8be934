// A variant takes the maximum before it multiplies by an argument, and its launch checks that this keeps the order.

// RUN: tt-opt %s --target=sm_90a --stop-after=triton-specialize-tiles | FileCheck %s
// CHECK-LABEL: @kernel_tma(
// CHECK: %[[SCORES:.*]] = tt.dot
// CHECK: "tt.reduce"(%[[SCORES]])
// CHECK-LABEL: @kernel_tma_launch(
// CHECK: arith.bitcast %arg3 : f32 to i32

// DEFINE: %{same} = %python %S/../TritonGPU/Inputs/same_stores.py %s
// RUN: tt-opt %s --target=sm_90a -o %t.mlir && tt-translate %t.mlir -o %t.ttb
// RUN: %{same} %t.mlir 0.25 128
// RUN: %{same} %t.mlir -0.25 128

// With a fault in the variant, a launch fails just if it takes that.
// RUN: sed "/ptx.tma_load/d" %t.mlir > %t.bad.mlir
// RUN: not %{same} %t.bad.mlir 0.25 128 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: error: deadlock
// RUN: %{same} %t.bad.mlir 0 128
// RUN: %{same} %t.bad.mlir 1e-44 128
// RUN: %{same} %t.bad.mlir inf 128
// RUN: %{same} %t.bad.mlir nan 128

!tile = tensor<64x64xf16>
!scores = tensor<64x64xf32>

tt.func public @kernel(%q: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %k: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                       %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %scale: f32, %length: i32) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 64 : i64
  %half = arith.constant 0.5 : f32
  %zero = arith.constant dense<0.0> : !scores
  %low = arith.constant dense<-1000.0> : tensor<64xf32>
  %queries = tt.make_tensor_descriptor %q, [%c64, %c64], [%pitch, %one] : <f16>, <!tile>
  %keys = tt.make_tensor_descriptor %k, [%length, %c64], [%pitch, %one] : <f16>, <!tile>
  %query = tt.descriptor_load %queries[%c0, %c0] : !tt.tensordesc<!tile> -> !tile
  %factor = arith.mulf %scale, %half : f32
  %factors = tt.splat %factor : f32 -> !scores
  %top = scf.for %n = %c0 to %length step %c64 iter_args(%so_far = %low) -> tensor<64xf32> : i32 {
    %key = tt.descriptor_load %keys[%n, %c0] : !tt.tensordesc<!tile> -> !tile
    %scores = tt.dot %query, %key, %zero : !tile * !tile -> !scores
    %scaled = arith.mulf %factors, %scores : !scores
    %largest = "tt.reduce"(%scaled) <{axis = 1 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %larger = arith.maxnumf %a, %b : f32
      tt.reduce.return %larger : f32
    }) : (!scores) -> tensor<64xf32>
    %next = arith.maxnumf %so_far, %largest : tensor<64xf32>
    scf.yield %next : tensor<64xf32>
  }
  %rows = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %base = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %at = tt.addptr %base, %rows : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  tt.store %at, %top : tensor<64x!tt.ptr<f32>>
  tt.return
}

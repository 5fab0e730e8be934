// RUN: tt-opt %s --triton-specialize-alignment | FileCheck %s
// RUN: tt-opt %s --target=sm_90a | tt-translate --emit=asm | FileCheck %s --check-prefix=PTX

// The compiled kernel gives the same results on both sides of the guard.
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.in.npy float16 1024
// DEFINE: %{n} = 1000
// DEFINE: %{run} = tt-run --device=interp --entry=twice --arg=@%t.in.npy --arg=%{n} --arg=3
// DEFINE: %{compare} = %{run} %s --save=0=%t.before.npy && tt-opt %s --target=sm_90a | %{run} --save=0=%t.after.npy && \
// DEFINE:   cmp %t.before.npy %t.after.npy
// RUN: %{compare}
// REDEFINE: %{n} = 1004
// RUN: %{compare}

!ints = tensor<1024xi32>
!ptrs = tensor<1024x!tt.ptr<f16>>

// Eight halves fill an access, and the last parameter plays no part.
// CHECK: tt.func public @twice(%arg0: !tt.ptr<f16>, %arg1: i32, %arg2: i32)
// CHECK: tt.func private @twice_aligned(%arg0: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %arg1: i32 {tt.divisibility = 8 : i32}, %arg2: i32)
// CHECK: tt.func private @twice_aligned_launch(%arg0: !tt.ptr<f16>, %arg1: i32, %arg2: i32)
// CHECK: tt.ptr_to_int %arg0
// CHECK: arith.constant 15 : i64
// CHECK: arith.constant 7 : i64
// CHECK-NOT: @scattered_aligned
// PTX-LABEL: .entry twice_aligned(
// PTX: ld.global.v4
tt.func public @twice(%p: !tt.ptr<f16>, %n: i32, %other: i32) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : !ints
  %ns = tt.splat %n : i32 -> !ints
  %inside = arith.cmpi slt, %i, %ns : !ints
  %ps = tt.splat %p : !tt.ptr<f16> -> !ptrs
  %at = tt.addptr %ps, %i : !ptrs, !ints
  %x = tt.load %at, %inside : !ptrs
  %y = arith.addf %x, %x : tensor<1024xf16>
  tt.store %at, %y, %inside : !ptrs
  tt.return
}

// No hint makes these accesses contiguous.
tt.func public @scattered(%p: !tt.ptr<f16>, %stride: i32) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : !ints
  %strides = tt.splat %stride : i32 -> !ints
  %offsets = arith.muli %i, %strides : !ints
  %ps = tt.splat %p : !tt.ptr<f16> -> !ptrs
  %at = tt.addptr %ps, %offsets : !ptrs, !ints
  %zero = arith.constant dense<0.0> : tensor<1024xf16>
  tt.store %at, %zero : !ptrs
  tt.return
}

// The variant with stronger hints has a launch function, and so multiplies. The kernel itself has none.

// RUN: tt-opt %s --target=sm_90a --num-warps=4 -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/divisors.py %t.mlir interp
// RUN: %if mock-cuda %{ %simulate %python %S/Inputs/divisors.py %t.mlir cuda %}
// RUN: tt-opt %s --target=gfx942 --num-warps=2 -o %t.amd.mlir && %python %S/Inputs/divisors.py %t.amd.mlir interp

// CHECK-LABEL: gpu.func @divide(
// CHECK: arith.divsi
// CHECK-LABEL: gpu.func @divide_aligned(
// CHECK-NOT: {{arith.(div|rem)}}
// CHECK-COUNT-2: arith.muli {{.*}}xi64>
// CHECK-NOT: {{arith.(div|rem)|arith.muli .*xi64>}}
// CHECK: gpu.return
!ints = tensor<512xi32>
!pointers = tensor<512x!tt.ptr<i32>>

tt.func public @divide(%in: !tt.ptr<i32>, %out: !tt.ptr<i32>, %divisor: i32) {
  %row = arith.constant dense<512> : !ints
  %range = tt.make_range {start = 0 : i32, end = 512 : i32} : !ints
  %ins = tt.splat %in : !tt.ptr<i32> -> !pointers
  %outs = tt.splat %out : !tt.ptr<i32> -> !pointers
  %from = tt.addptr %ins, %range : !pointers, !ints
  %n = tt.load %from : !pointers
  %d = tt.splat %divisor : i32 -> !ints
  %divsi = arith.divsi %n, %d : !ints
  %to_divsi = tt.addptr %outs, %range : !pointers, !ints
  tt.store %to_divsi, %divsi : !pointers
  %remsi = arith.remsi %n, %d : !ints
  %to_remsi = tt.addptr %to_divsi, %row : !pointers, !ints
  tt.store %to_remsi, %remsi : !pointers
  %divui = arith.divui %n, %d : !ints
  %to_divui = tt.addptr %to_remsi, %row : !pointers, !ints
  tt.store %to_divui, %divui : !pointers
  %remui = arith.remui %n, %d : !ints
  %to_remui = tt.addptr %to_divui, %row : !pointers, !ints
  tt.store %to_remui, %remui : !pointers
  tt.return
}

// RUN: tt-opt %s --target=sm_90a --num-warps=1 --disable-pass=triton-specialize-divisors -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy i8 128
// DEFINE: %{args} =
// DEFINE: %{run} = --device=interp --entry=divide --arg=@%t.npy %{args}
// DEFINE: %{same} = tt-run %s %{run} --save=0=%t.old.npy && tt-run %t.mlir %{run} --save=0=%t.new.npy && cmp %t.old.npy %t.new.npy

// Some threads' operands fit in 32 bits, and the others' are larger or negative.
// REDEFINE: %{args} = --arg=4294967232 --arg=48
// RUN: %{same}
// REDEFINE: %{args} = --arg=0 --arg=-16
// RUN: %{same}
// REDEFINE: %{args} = --arg=16 --arg=4294967312
// RUN: %{same}

// A thread's run of elements shares one division for its quotients and its remainders.
// CHECK-LABEL: gpu.func @divide
// CHECK: scf.if
// CHECK: arith.divui {{.*}}i32
// CHECK: else
// CHECK-NEXT: arith.divsi {{.*}}i64
// CHECK-NOT: {{arith.(div|rem)}}
// CHECK: gpu.return
tt.func public @divide(%p: !tt.ptr<i64> {tt.divisibility = 16 : i32}, %first: i64 {tt.divisibility = 16 : i32},
                       %size: i64 {tt.divisibility = 16 : i32}) {
  %zero = arith.constant 0 : i64
  %natural = arith.cmpi sge, %first, %zero : i64
  llvm.intr.assume %natural : i1
  %limit = arith.constant 1099511627776 : i64
  %start = arith.minsi %first, %limit : i64
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %wide = arith.extsi %range : tensor<128xi32> to tensor<128xi64>
  %starts = tt.splat %start : i64 -> tensor<128xi64>
  %sizes = tt.splat %size : i64 -> tensor<128xi64>
  %index = arith.addi %starts, %wide : tensor<128xi64>
  %row = arith.divsi %index, %sizes : tensor<128xi64>
  %column = arith.remsi %index, %sizes : tensor<128xi64>
  %mixed = arith.xori %row, %column : tensor<128xi64>
  %base = tt.splat %p : !tt.ptr<i64> -> tensor<128x!tt.ptr<i64>>
  %at = tt.addptr %base, %range : tensor<128x!tt.ptr<i64>>, tensor<128xi32>
  tt.store %at, %mixed : tensor<128x!tt.ptr<i64>>
  tt.return
}

// Operands that came from 32 bits need no test, though one quotient takes 33.
// REDEFINE: %{run} = --device=interp --entry=extended --arg=@%t.npy %{args}
// REDEFINE: %{args} = --arg=-2147483648 --arg=-1
// RUN: %{same}
// REDEFINE: %{args} = --arg=-100 --arg=7
// RUN: %{same}
// CHECK-LABEL: gpu.func @extended
// CHECK-NOT: scf.if {{.*}} -> (i64)
// CHECK: arith.divsi {{.*}}i32
// CHECK-NOT: {{arith.(div|rem)}}
// CHECK: gpu.return
tt.func public @extended(%p: !tt.ptr<i64>, %x: i32, %y: i32) {
  %a = arith.extsi %x : i32 to i64
  %b = arith.extsi %y : i32 to i64
  %quotient = arith.divsi %a, %b : i64
  %remainder = arith.remsi %a, %b : i64
  %mixed = arith.xori %quotient, %remainder : i64
  tt.store %p, %mixed : !tt.ptr<i64>
  tt.return
}

// CHECK-LABEL: gpu.func @unchanged
// CHECK-NOT: arith.divui
// CHECK: arith.divsi
// CHECK-NOT: arith.divui
tt.func public @unchanged(%p: !tt.ptr<i64>, %x: i64) {
  %seven = arith.constant 7 : i64
  %y = arith.divsi %x, %seven : i64
  tt.store %p, %y : !tt.ptr<i64>
  tt.return
}

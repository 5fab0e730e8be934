// RUN: tt-opt %s --triton-fold-ranges -o %t.mlir && FileCheck %s < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy i4 64

// RUN: %{same} whole_steps @%t.npy
// CHECK-LABEL: @whole_steps
// CHECK-NOT: {{arith.(cmpi|select|rem|min)}}
// CHECK: tt.load %{{[^,]*}} :
// CHECK-NEXT: arith.divui
// CHECK-NOT: arith.select
// CHECK: tt.return
tt.func @whole_steps(%p: !tt.ptr<i32>) -> tensor<16xi32> {
  %zero = arith.constant 0 : i32
  %step = arith.constant 16 : i32
  %end = arith.constant 64 : i32
  %ends = arith.constant dense<64> : tensor<16xi32>
  %three = arith.constant dense<3> : tensor<16xi32>
  %range = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %base = tt.splat %p : !tt.ptr<i32> -> tensor<16x!tt.ptr<i32>>
  %r = scf.for %i = %zero to %end step %step iter_args(%sum = %range) -> (tensor<16xi32>) : i32 {
    %first = tt.splat %i : i32 -> tensor<16xi32>
    %index = arith.addi %first, %range : tensor<16xi32>
    %mask = arith.cmpi slt, %index, %ends : tensor<16xi32>
    %wrapped = arith.remsi %index, %ends : tensor<16xi32>
    %clamped = arith.minsi %wrapped, %ends : tensor<16xi32>
    %at = tt.addptr %base, %clamped : tensor<16x!tt.ptr<i32>>, tensor<16xi32>
    %x = tt.load %at, %mask : tensor<16x!tt.ptr<i32>>
    %third = arith.divsi %index, %three : tensor<16xi32>
    %term = arith.muli %x, %third : tensor<16xi32>
    %more = arith.addi %sum, %term : tensor<16xi32>
    %next = arith.select %mask, %more, %sum : tensor<16xi1>, tensor<16xi32>
    scf.yield %next : tensor<16xi32>
  }
  tt.return %r : tensor<16xi32>
}

// A hash of a position overflows, and an assumption is still needed.
// RUN: %{same} unchanged 1
// RUN: tt-opt %s --print-analysis=axis-info | FileCheck %s --check-prefix=AXES
// AXES-LABEL: @unchanged
// AXES: arith.cmpi: {{.*}} constancy [1]
// CHECK-LABEL: @unchanged
// CHECK: arith.cmpi slt
// CHECK-NEXT: arith.remsi
// CHECK: llvm.intr.assume
tt.func @unchanged(%n: i32) -> (tensor<256xi1>, tensor<256xi32>) {
  %zero = arith.constant 0 : i32
  %zeros = arith.constant dense<0> : tensor<256xi32>
  %factor = arith.constant dense<16645251> : tensor<256xi32>
  %pid = tt.get_program_id x : i32
  %first = tt.splat %pid : i32 -> tensor<256xi32>
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %index = arith.addi %first, %range : tensor<256xi32>
  %hash = arith.muli %index, %factor : tensor<256xi32>
  %negative = arith.cmpi slt, %hash, %zeros : tensor<256xi32>
  %rest = arith.remsi %hash, %factor : tensor<256xi32>
  %positive = arith.cmpi sgt, %n, %zero : i32
  llvm.intr.assume %positive : i1
  tt.return %negative, %rest : tensor<256xi1>, tensor<256xi32>
}

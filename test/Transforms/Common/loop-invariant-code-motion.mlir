// RUN: tt-opt %s --loop-invariant-code-motion -o %t.mlir && FileCheck %s  < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy i4 4

// RUN: %{same} nested 4
// CHECK-LABEL: @nested
// CHECK: arith.muli %arg0, %arg0
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.xori
// CHECK-NEXT: scf.for
// CHECK-NEXT: arith.addi
tt.func @nested(%n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.for %i = %one to %n step %one iter_args(%a = %one) -> (i32) : i32 {
    %s = scf.for %j = %one to %n step %one iter_args(%b = %a) -> (i32) : i32 {
      %square = arith.muli %n, %n : i32
      %mixed = arith.xori %square, %i : i32
      %sum = arith.addi %b, %mixed : i32
      scf.yield %sum : i32
    }
    scf.yield %s : i32
  }
  tt.return %r : i32
}

// The second run would read out of bounds if the load ran without its loop.
// RUN: %{same} load @%t.npy 3 5 && %{same} load @%t.npy 1000 0
// CHECK-LABEL: @load
// CHECK: %[[RUNS:.*]] = arith.cmpi slt, %{{.*}}, %arg2
// CHECK-NEXT: tt.load %{{.*}}, %[[RUNS]]
// CHECK-NEXT: scf.for
tt.func @load(%p: !tt.ptr<i32>, %at: i32, %n: i32) -> i32 {
  %one = arith.constant 1 : i32
  %r = scf.for %i = %one to %n step %one iter_args(%a = %one) -> (i32) : i32 {
    %q = tt.addptr %p, %at : !tt.ptr<i32>, i32
    %x = tt.load %q : !tt.ptr<i32>
    %sum = arith.addi %a, %x : i32
    scf.yield %sum : i32
  }
  tt.return %r : i32
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: scf.for
// CHECK-NEXT: tt.load
// CHECK-NEXT: simt.shuffle
tt.func @unchanged(%p: !tt.ptr<i32>, %one: i32, %n: i32) {
  scf.for %i = %one to %n step %one : i32 {
    %x = tt.load %p : !tt.ptr<i32>
    %y = simt.shuffle xor %n, %one : i32
    %sum = arith.addi %x, %y : i32
    tt.store %p, %sum : !tt.ptr<i32>
  }
  tt.return
}

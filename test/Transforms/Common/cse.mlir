// RUN: tt-opt %s --cse -o %t.mlir && FileCheck %s  < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 4

// RUN: %{same} pure 1 3 4 && %{same} pure 0 3 4
// CHECK-LABEL: @pure
// CHECK: %[[SUM:.*]] = arith.addi
// CHECK-NEXT: scf.if
// CHECK-NEXT: arith.subi %[[SUM]], %arg1
// CHECK: else
// CHECK-NEXT: arith.subi %[[SUM]], %arg1
// CHECK: arith.subi %arg1, %[[SUM]]
tt.func @pure(%c: i1, %x: i32, %y: i32) -> (i32, i32) {
  %a = arith.addi %x, %y : i32
  %r = scf.if %c -> (i32) {
    %b = arith.addi %y, %x : i32
    %d = arith.subi %b, %x : i32
    scf.yield %d : i32
  } else {
    %d = arith.subi %a, %x : i32
    scf.yield %d : i32
  }
  %e = arith.subi %x, %a : i32
  tt.return %r, %e : i32, i32
}

// RUN: %{same} regions
// CHECK-LABEL: @regions
// CHECK-COUNT-2: "tt.reduce"
// CHECK-NOT: "tt.reduce"
tt.func @regions() -> (i32, i32, i32) {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %a = "tt.reduce"(%range) <{axis = 0 : i32}> ({
  ^bb0(%x: i32, %y: i32):
    %z = arith.addi %x, %y : i32
    tt.reduce.return %z : i32
  }) : (tensor<8xi32>) -> i32
  %b = "tt.reduce"(%range) <{axis = 0 : i32}> ({
  ^bb0(%x: i32, %y: i32):
    %z = arith.maxsi %x, %y : i32
    tt.reduce.return %z : i32
  }) : (tensor<8xi32>) -> i32
  %c = "tt.reduce"(%range) <{axis = 0 : i32}> ({
  ^bb0(%x: i32, %y: i32):
    %z = arith.addi %x, %y : i32
    tt.reduce.return %z : i32
  }) : (tensor<8xi32>) -> i32
  tt.return %a, %b, %c : i32, i32, i32
}

// RUN: %{same} loads @%t.npy
// CHECK-LABEL: @loads
// CHECK: %[[X:.*]] = tt.load
// CHECK-NEXT: tt.return %[[X]], %[[X]]
tt.func @loads(%p: !tt.ptr<f32>) -> (f32, f32) {
  %a = tt.load %p : !tt.ptr<f32>
  %b = tt.load %p : !tt.ptr<f32>
  tt.return %a, %b : f32, f32
}

// RUN: %{same} unchanged @%t.npy 3
// CHECK-LABEL: @unchanged
// CHECK-COUNT-5: tt.load
tt.func @unchanged(%p: !tt.ptr<f32>, %n: i32) -> (f32, f32, f32, f32) {
  %one = arith.constant 1 : i32
  %half = arith.constant 0.5 : f32
  %a = tt.load %p : !tt.ptr<f32>
  scf.for %i = %one to %n step %one : i32 {
    %b = tt.load %p : !tt.ptr<f32>
    %more = arith.addf %b, %half : f32
    tt.store %p, %more : !tt.ptr<f32>
  }
  %c = tt.load %p : !tt.ptr<f32>
  %d = tt.load %p {isVolatile = true} : !tt.ptr<f32>
  %e = tt.load %p {isVolatile = true} : !tt.ptr<f32>
  tt.return %a, %c, %d, %e : f32, f32, f32, f32
}

// RUN: tt-opt %s --lift-cf-to-scf --triton-expand-maps -o %t.mlir && FileCheck %s --implicit-check-not=map_elementwise < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy i4 4

// The load would stray without its branch.
// RUN: %{same} branches @%t.npy 4
// CHECK-LABEL: @branches
// CHECK: %[[INSIDE:.*]] = arith.cmpi slt, {{.*}} : tensor<8xi32>
// CHECK: tt.load %{{.*}}, %[[INSIDE]] : tensor<8x!tt.ptr<i32>>
// CHECK: arith.select %[[INSIDE]]
tt.func @branches(%p: !tt.ptr<i32>, %n: i32) -> tensor<8xi32> {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %r = "tt.map_elementwise"(%range) <{pack = 1 : i32}> ({
  ^bb0(%i: i32):
    %inside = arith.cmpi slt, %i, %n : i32
    cf.cond_br %inside, ^read, ^skip
  ^read:
    %at = tt.addptr %p, %i : !tt.ptr<i32>, i32
    %x = tt.load %at : !tt.ptr<i32>
    tt.map_elementwise.return %x : i32
  ^skip:
    %other = arith.constant -1 : i32
    tt.map_elementwise.return %other : i32
  }) : (tensor<8xi32>) -> tensor<8xi32>
  tt.return %r : tensor<8xi32>
}

// RUN: %{same} loops 3
// CHECK-LABEL: @loops
// CHECK: scf.for {{.*}} -> (tensor<8xi32>)
// CHECK: scf.while
// CHECK: tt.reduce
tt.func @loops(%n: i32) -> tensor<8xi32> {
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %r = "tt.map_elementwise"(%range) <{pack = 1 : i32}> ({
  ^bb0(%i: i32):
    %one = arith.constant 1 : i32
    %sum = scf.for %j = %one to %n step %one iter_args(%a = %i) -> (i32) : i32 {
      %product = scf.for %k = %j to %i step %one iter_args(%b = %one) -> (i32) : i32 {
        %c = arith.muli %b, %k : i32
        scf.yield %c : i32
      }
      %d = arith.addi %a, %product : i32
      scf.yield %d : i32
    }
    tt.map_elementwise.return %sum : i32
  }) : (tensor<8xi32>) -> tensor<8xi32>
  tt.return %r : tensor<8xi32>
}

// RUN: %{same} packed
// CHECK-LABEL: @packed
// CHECK: arith.subi {{.*}} : tensor<2xi32>
tt.func @packed() -> tensor<2x4xi32> {
  %x = arith.constant dense<[[1, 2, 4, 8], [3, 9, 27, 81]]> : tensor<2x4xi32>
  %r = "tt.map_elementwise"(%x) <{pack = 4 : i32}> ({
  ^bb0(%a: i32, %b: i32, %c: i32, %d: i32):
    %e = arith.subi %b, %d : i32
    tt.map_elementwise.return %c, %a, %e, %b : i32, i32, i32, i32
  }) : (tensor<2x4xi32>) -> tensor<2x4xi32>
  tt.return %r : tensor<2x4xi32>
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: arith.addi %arg0, %arg0 : i32
tt.func @unchanged(%x: i32) -> i32 {
  %y = arith.addi %x, %x : i32
  tt.return %y : i32
}

// RUN: tt-opt %s --triton-count-loops --remarks -o %t.mlir 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir

!tile = tensor<16x16xf32>

// The counter's last value is a result.
// RUN: %{same} below 3 20
// RUN: %{same} below 5 5
// RUN: %{same} below 9 -4
// CHECK-LABEL: @below
// CHECK: scf.for %{{.*}} = %arg0 to %arg1 step
tt.func @below(%first: i32, %end: i32) -> (i32, !tile) {
  %step = arith.constant 4 : i32
  %ones = arith.constant dense<1.0> : !tile
  %r:2 = scf.while (%i = %first, %sum = %ones) : (i32, !tile) -> (!tile, i32) {
    %more = arith.cmpi slt, %i, %end : i32
    scf.condition(%more) %sum, %i : !tile, i32
  } do {
  ^body(%sum: !tile, %i: i32):
    %next = arith.addi %step, %i : i32
    %product = tt.dot %ones, %ones, %sum : !tile * !tile -> !tile
    scf.yield %next, %product : i32, !tile
  }
  tt.return %r#1, %r#0 : i32, !tile
}

// A lower bound decides only whether the loop starts.
// RUN: %{same} within 3 3 11
// RUN: %{same} within 2 3 11
// RUN: %{same} within 12 3 11
// CHECK-LABEL: @within
// CHECK: %[[END:.*]] = arith.select
// CHECK: scf.for %{{.*}} = %arg0 to %[[END]] step
tt.func @within(%first: i32, %least: i32, %most: i32) -> (i32, !tile) {
  %step = arith.constant 4 : i32
  %ones = arith.constant dense<1.0> : !tile
  %r:2 = scf.while (%i = %first, %sum = %ones) : (i32, !tile) -> (i32, !tile) {
    %started = arith.cmpi sge, %i, %least : i32
    %open = arith.cmpi sge, %most, %i : i32
    %more = arith.andi %started, %open : i1
    scf.condition(%more) %i, %sum : i32, !tile
  } do {
  ^body(%i: i32, %sum: !tile):
    %next = arith.addi %i, %step : i32
    %product = tt.dot %ones, %ones, %sum : !tile * !tile -> !tile
    scf.yield %next, %product : i32, !tile
  }
  tt.return %r#0, %r#1 : i32, !tile
}

// REMARK: remark: this loop's tiles are not loaded ahead: its step may not be positive
// CHECK-LABEL: @any_step
// CHECK: scf.while
tt.func @any_step(%first: i32, %end: i32, %step: i32, %ones: !tile) -> !tile {
  %r:2 = scf.while (%i = %first, %sum = %ones) : (i32, !tile) -> (i32, !tile) {
    %more = arith.cmpi slt, %i, %end : i32
    scf.condition(%more) %i, %sum : i32, !tile
  } do {
  ^body(%i: i32, %sum: !tile):
    %next = arith.addi %i, %step : i32
    %product = tt.dot %ones, %ones, %sum : !tile * !tile -> !tile
    scf.yield %next, %product : i32, !tile
  }
  tt.return %r#1 : !tile
}

// CHECK-LABEL: @moving_bound
// CHECK: scf.while
tt.func @moving_bound(%first: i32, %last: i32, %ones: !tile) -> !tile {
  %step = arith.constant 1 : i32
  %r:3 = scf.while (%i = %first, %end = %last, %sum = %ones) : (i32, i32, !tile) -> (i32, i32, !tile) {
    %more = arith.cmpi slt, %i, %end : i32
    scf.condition(%more) %i, %end, %sum : i32, i32, !tile
  } do {
  ^body(%i: i32, %end: i32, %sum: !tile):
    %next = arith.addi %i, %step : i32
    %nearer = arith.subi %end, %step : i32
    %product = tt.dot %ones, %ones, %sum : !tile * !tile -> !tile
    scf.yield %next, %nearer, %product : i32, i32, !tile
  }
  tt.return %r#2 : !tile
}

// RUN: tt-opt %s --triton-expand-ops -o %t.mlir && FileCheck %s --implicit-check-not=_extended --implicit-check-not=scf.index_switch --implicit-check-not=scf.execute_region < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir

// RUN: %{same} arithmetic -7 2000000000 && %{same} arithmetic -2147483648 -1 && %{same} arithmetic 3 5
// CHECK-LABEL: @arithmetic
// CHECK: arith.cmpi ult
// CHECK-COUNT-2: tt.mulhiui
tt.func @arithmetic(%x: i32, %y: i32) -> (i32, i1, i32, i32, i32) {
  %sum, %carry = arith.addui_extended %x, %y : i32, i1
  %low, %signed = arith.mulsi_extended %x, %y : i32
  %again, %unsigned = arith.mului_extended %x, %y : i32
  tt.return %sum, %carry, %low, %signed, %unsigned : i32, i1, i32, i32, i32
}

// RUN: %{same} switch 2 && %{same} switch 5 && %{same} switch 3
// CHECK-LABEL: @switch
// CHECK-COUNT-3: scf.if
tt.func @switch(%x: i32) -> i32 {
  %index = arith.index_cast %x : i32 to index
  %r = scf.index_switch %index -> i32
  case 2 {
    %y = arith.addi %x, %x : i32
    scf.yield %y : i32
  }
  case 5 {
    %y = arith.muli %x, %x : i32
    scf.yield %y : i32
  }
  default {
    scf.yield %x : i32
  }
  tt.return %r : i32
}

// RUN: %{same} regions 1 3 && %{same} regions 0 3
// CHECK-LABEL: @regions
// CHECK: cf.cond_br
// CHECK: ^{{.*}}(%[[R:.*]]: i32):
// CHECK-NEXT: arith.addi %[[R]], %[[R]]
tt.func @regions(%c: i1, %x: i32) -> i32 {
  %r = scf.execute_region -> i32 {
    cf.cond_br %c, ^square, ^keep
  ^square:
    %y = arith.muli %x, %x : i32
    scf.yield %y : i32
  ^keep:
    scf.yield %x : i32
  }
  %s = scf.execute_region -> i32 {
    %y = arith.addi %r, %r : i32
    scf.yield %y : i32
  }
  tt.return %s : i32
}

// RUN: %{same} combiner
// CHECK-LABEL: @combiner
// CHECK-NOT: scf.if
// CHECK: arith.select
tt.func @combiner() -> i32 {
  %x = arith.constant dense<[3, 9, -2, 4]> : tensor<4xi32>
  %r = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %less = arith.cmpi slt, %a, %b : i32
    %most = scf.if %less -> (i32) {
      scf.yield %b : i32
    } else {
      scf.yield %a : i32
    }
    tt.reduce.return %most : i32
  }) : (tensor<4xi32>) -> i32
  tt.return %r : i32
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: scf.if
tt.func @unchanged(%c: i1, %x: i32, %y: i32) -> i32 {
  %r = scf.if %c -> (i32) {
    scf.yield %x : i32
  } else {
    scf.yield %y : i32
  }
  tt.return %r : i32
}

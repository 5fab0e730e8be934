// RUN: tt-opt %s --lift-cf-to-scf --canonicalize -o %t.mlir && FileCheck %s  < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir

// RUN: %{same} early_return -1 && %{same} early_return 5
// CHECK-LABEL: @early_return
// CHECK: %[[RESULT:.*]] = scf.if
// CHECK: else
// CHECK-NEXT: arith.muli
// CHECK: tt.return %[[RESULT]]
tt.func @early_return(%x: i32) -> i32 {
  %zero = arith.constant 0 : i32
  %negative = arith.cmpi slt, %x, %zero : i32
  cf.cond_br %negative, ^leave, ^work
^leave:
  tt.return %zero : i32
^work:
  %y = arith.muli %x, %x : i32
  tt.return %y : i32
}

// Two of three paths meet, and their block is not copied.
// RUN: %{same} shared 1 0 3 && %{same} shared 0 1 3 && %{same} shared 0 0 3
// CHECK-LABEL: @shared
// CHECK-NOT: {{ cf\.}}
// CHECK: arith.muli
// CHECK-NOT: {{arith.muli| cf\.}}
tt.func @shared(%a: i1, %b: i1, %x: i32) -> i32 {
  cf.cond_br %a, ^meet(%x : i32), ^second
^second:
  %twice = arith.addi %x, %x : i32
  cf.cond_br %b, ^meet(%twice : i32), ^leave
^leave:
  tt.return %twice : i32
^meet(%y: i32):
  %z = arith.muli %y, %y : i32
  tt.return %z : i32
}

// RUN: %{same} loop 3 100
// CHECK-LABEL: @loop
// CHECK: scf.while
// CHECK-NOT: {{ cf\.}}
tt.func @loop(%x: i32, %limit: i32) -> i32 {
  cf.br ^head(%x : i32)
^head(%y: i32):
  %twice = arith.addi %y, %y : i32
  %more = arith.cmpi slt, %twice, %limit : i32
  cf.cond_br %more, ^head(%twice : i32), ^done
^done:
  tt.return %y : i32
}

// RUN: %{same} two_entries 1 3 100 && %{same} two_entries 0 3 100
// CHECK-LABEL: @two_entries
// CHECK-NEXT: cf.cond_br
// CHECK-NOT: scf.
tt.func @two_entries(%c: i1, %x: i32, %limit: i32) -> i32 {
  cf.cond_br %c, ^double(%x : i32), ^test(%x : i32)
^double(%y: i32):
  %twice = arith.addi %y, %y : i32
  cf.br ^test(%twice : i32)
^test(%z: i32):
  %more = arith.cmpi slt, %z, %limit : i32
  cf.cond_br %more, ^double(%z : i32), ^done
^done:
  tt.return %z : i32
}

// RUN: tt-opt %s --linalg-detensorize | FileCheck %s --check-prefixes=CHECK,FLOW
// RUN: tt-opt %s --linalg-detensorize=aggressive-mode | FileCheck %s --check-prefixes=CHECK,ALL
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --linalg-detensorize | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-detensorize=aggressive-mode | tt-run --device=interp --entry=main | diff %t.before -

// CHECK-LABEL: func private @double_until
// CHECK-SAME: (%{{.*}}: tensor<i32>, %{{.*}}: tensor<i32>) -> tensor<i32>
// CHECK-NOT: linalg.
// CHECK: cf.br ^{{.*}} : i32)
// CHECK: arith.cmpi slt
// CHECK-NEXT: cf.cond_br %{{.*}} : i32), ^{{.*}} : i32)
// CHECK-NOT: linalg.
// CHECK: arith.addi
// CHECK: tensor.from_elements
// CHECK-NEXT: return
func.func private @double_until(%start: tensor<i32>, %limit: tensor<i32>) -> tensor<i32> {
  cf.br ^test(%start : tensor<i32>)
^test(%x: tensor<i32>):
  %flag = tensor.empty() : tensor<i1>
  %less = linalg.map ins(%x, %limit : tensor<i32>, tensor<i32>) outs(%flag : tensor<i1>) (%a: i32, %b: i32, %old: i1) {
    %c = arith.cmpi slt, %a, %b : i32
    linalg.yield %c : i1
  }
  %more = tensor.extract %less[] : tensor<i1>
  cf.cond_br %more, ^step(%x : tensor<i32>), ^done(%x : tensor<i32>)
^step(%y: tensor<i32>):
  %twice = linalg.add ins(%y, %y : tensor<i32>, tensor<i32>) outs(%y : tensor<i32>) -> tensor<i32>
  cf.br ^test(%twice : tensor<i32>)
^done(%z: tensor<i32>):
  return %z : tensor<i32>
}

// CHECK-LABEL: func private @structured_loop
// CHECK: scf.for {{.*}} -> (i32, tensor<2xi32>)
// CHECK: scf.if {{.*}} -> (i32)
// CHECK-NEXT: arith.muli
// CHECK: linalg.add {{.*}} tensor<2xi32>
func.func private @structured_loop(%start: tensor<i32>, %pair: tensor<2xi32>) -> (tensor<i32>, tensor<2xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %r:2 = scf.for %i = %c0 to %c3 step %c1 iter_args(%x = %start, %p = %pair) -> (tensor<i32>, tensor<2xi32>) {
    %later = arith.cmpi ne, %i, %c0 : index
    %next = scf.if %later -> tensor<i32> {
      %square = linalg.mul ins(%x, %x : tensor<i32>, tensor<i32>) outs(%x : tensor<i32>) -> tensor<i32>
      scf.yield %square : tensor<i32>
    } else {
      scf.yield %x : tensor<i32>
    }
    %twice = linalg.add ins(%p, %p : tensor<2xi32>, tensor<2xi32>) outs(%p : tensor<2xi32>) -> tensor<2xi32>
    scf.yield %next, %twice : tensor<i32>, tensor<2xi32>
  }
  return %r#0, %r#1 : tensor<i32>, tensor<2xi32>
}

// CHECK-LABEL: func private @no_control_flow
// FLOW-NEXT: linalg.add
// ALL-NEXT: tensor.extract
// ALL: arith.addi
// ALL-NEXT: tensor.from_elements
func.func private @no_control_flow(%x: tensor<i32>) -> tensor<i32> {
  %0 = linalg.add ins(%x, %x : tensor<i32>, tensor<i32>) outs(%x : tensor<i32>) -> tensor<i32>
  return %0 : tensor<i32>
}

func.func @main() -> (tensor<i32>, tensor<i32>, tensor<2xi32>) {
  %three = arith.constant dense<3> : tensor<i32>
  %limit = arith.constant dense<100> : tensor<i32>
  %pair = arith.constant dense<[1, 5]> : tensor<2xi32>
  %0 = call @double_until(%three, %limit) : (tensor<i32>, tensor<i32>) -> tensor<i32>
  %1 = call @no_control_flow(%three) : (tensor<i32>) -> tensor<i32>
  %2:2 = call @structured_loop(%1, %pair) : (tensor<i32>, tensor<2xi32>) -> (tensor<i32>, tensor<2xi32>)
  return %0, %2#0, %2#1 : tensor<i32>, tensor<i32>, tensor<2xi32>
}

// RUN: tt-opt %s --linalg-inline-scalar-operands | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --linalg-inline-scalar-operands | tt-run --device=interp --entry=main | diff %t.before -
// RUN: tt-opt %s --linalg-inline-scalar-operands --target=cpu | tt-translate | tt-run --device=cpu --entry=main | diff %t.before -

#each = affine_map<(i) -> (i)>
#none = affine_map<(i) -> ()>

// CHECK-LABEL: func private @scale
// CHECK-SAME: (%[[T:.*]]: tensor<3xi32>, %[[BOX:.*]]: tensor<i32>, %[[X:.*]]: i32)
// CHECK: %[[TWO:.*]] = arith.constant 2 : index
// CHECK: linalg.generic {{.*}} ins(%[[T]] : tensor<3xi32>)
// CHECK-DAG: tensor.extract %[[BOX]][]
// CHECK-DAG: tensor.extract %[[T]][%[[TWO]]]
// CHECK: arith.subi %{{.*}}, %[[X]]
func.func private @scale(%t: tensor<3xi32>, %box: tensor<i32>, %x: i32) -> tensor<3xi32> {
  %init = tensor.empty() : tensor<3xi32>
  %0 = linalg.generic {indexing_maps = [#each, #none, affine_map<(i) -> (2)>, #none, #each], iterator_types = ["parallel"]}
      ins(%t, %box, %t, %x : tensor<3xi32>, tensor<i32>, tensor<3xi32>, i32) outs(%init : tensor<3xi32>) {
  ^bb0(%element: i32, %factor: i32, %last: i32, %scalar: i32, %old: i32):
    %product = arith.muli %element, %factor : i32
    %sum = arith.addi %product, %last : i32
    %difference = arith.subi %sum, %scalar : i32
    linalg.yield %difference : i32
  } -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

// CHECK-LABEL: func private @on_buffers
// CHECK-NEXT: linalg.generic {{.*}} ins(%{{.*}} : memref<i32>)
func.func private @on_buffers(%box: memref<i32>, %out: memref<3xi32>) {
  linalg.generic {indexing_maps = [#none, #each], iterator_types = ["parallel"]}
      ins(%box : memref<i32>) outs(%out : memref<3xi32>) {
  ^bb0(%element: i32, %old: i32):
    linalg.yield %element : i32
  }
  return
}

func.func @main() -> tensor<3xi32> {
  %t = arith.constant dense<[1, 20, 300]> : tensor<3xi32>
  %box = arith.constant dense<7> : tensor<i32>
  %x = arith.constant 4 : i32
  %0 = call @scale(%t, %box, %x) : (tensor<3xi32>, tensor<i32>, i32) -> tensor<3xi32>
  return %0 : tensor<3xi32>
}

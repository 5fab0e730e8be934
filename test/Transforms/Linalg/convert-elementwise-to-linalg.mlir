// RUN: tt-opt %s --convert-elementwise-to-linalg | FileCheck %s
// RUN: tt-opt %s --canonicalize | FileCheck %s --check-prefix=FOLD
// RUN: tt-run %s --device=interp --entry=main > %t.before
// RUN: tt-opt %s --convert-elementwise-to-linalg | tt-run --device=interp --entry=main | diff %t.before -

// CHECK-LABEL: func private @dynamic
// CHECK: %[[N:.*]] = tensor.dim %[[A:.*]], %
// CHECK: %[[INIT:.*]] = tensor.empty(%[[N]]) : tensor<?x2xi1>
// CHECK: linalg.generic {{.*}} ins(%[[A]], %{{.*}} outs(%[[INIT]]
// CHECK: arith.cmpf olt, %{{.*}} : f32
func.func private @dynamic(%a: tensor<?x2xf32>, %b: tensor<?x2xf32>) -> tensor<?x2xi1> {
  %less = arith.cmpf olt, %a, %b : tensor<?x2xf32>
  return %less : tensor<?x2xi1>
}

// CHECK-LABEL: func private @scalar_condition
// CHECK: linalg.generic {{.*}} : i1, tensor<2x2xf32>, tensor<2x2xf32>)
// CHECK: arith.select %{{.*}} : f32
func.func private @scalar_condition(%c: i1, %a: tensor<2x2xf32>, %b: tensor<2x2xf32>) -> tensor<2x2xf32> {
  %chosen = arith.select %c, %a, %b : tensor<2x2xf32>
  return %chosen : tensor<2x2xf32>
}

// CHECK-LABEL: func private @two_results
// CHECK: :2 = linalg.generic {{.*}} iterator_types = []
// CHECK: arith.mului_extended %{{.*}} : i32
func.func private @two_results(%a: tensor<i32>) -> (tensor<i32>, tensor<i32>) {
  %low, %high = arith.mului_extended %a, %a : tensor<i32>
  return %low, %high : tensor<i32>, tensor<i32>
}

// CHECK-LABEL: func private @not_tensors
// CHECK-NOT: linalg.
func.func private @not_tensors(%v: vector<4xf32>, %t: f32) -> (vector<4xf32>, f32) {
  %0 = math.exp %v : vector<4xf32>
  %1 = math.exp %t : f32
  return %0, %1 : vector<4xf32>, f32
}

// No constant has a dynamic shape, so this is left for the conversion.
// CHECK-LABEL: func private @no_constant
// FOLD-LABEL: func private @no_constant
// FOLD-NEXT: arith.subi
// FOLD-NEXT: arith.cmpi
func.func private @no_constant(%t: tensor<?xi32>) -> (tensor<?xi32>, tensor<?xi1>) {
  %0 = arith.subi %t, %t : tensor<?xi32>
  %1 = arith.cmpi eq, %t, %t : tensor<?xi32>
  return %0, %1 : tensor<?xi32>, tensor<?xi1>
}

func.func @main() -> (tensor<?x2xi1>, tensor<2x2xf32>, tensor<i32>, tensor<i32>) {
  %a = arith.constant dense<[[1.0, 5.0], [3.0, 0.0]]> : tensor<2x2xf32>
  %b = arith.constant dense<2.0> : tensor<2x2xf32>
  %big = arith.constant dense<1000003> : tensor<i32>
  %true = arith.constant true
  %some_a = tensor.cast %a : tensor<2x2xf32> to tensor<?x2xf32>
  %some_b = tensor.cast %b : tensor<2x2xf32> to tensor<?x2xf32>
  %0 = call @dynamic(%some_a, %some_b) : (tensor<?x2xf32>, tensor<?x2xf32>) -> tensor<?x2xi1>
  %1 = call @scalar_condition(%true, %a, %b) : (i1, tensor<2x2xf32>, tensor<2x2xf32>) -> tensor<2x2xf32>
  %2:2 = call @two_results(%big) : (tensor<i32>) -> (tensor<i32>, tensor<i32>)
  return %0, %1, %2#0, %2#1 : tensor<?x2xi1>, tensor<2x2xf32>, tensor<i32>, tensor<i32>
}

// DEFINE: %{bufferize} = tt-opt %s --linalg-comprehensive-module-bufferize=allow-return-memref
// RUN: %{bufferize} --convert-linalg-to-loops | FileCheck %s --implicit-check-not=tm_tensor
// RUN: tt-run %s --device=interp > %t.before
// RUN: %{bufferize} --convert-linalg-to-loops | tt-run --device=interp | diff %t.before -
// RUN: %{bufferize} --convert-linalg-to-parallel-loops | tt-run --device=interp | diff %t.before -

!rows = tensor<2x7xi32>

// CHECK-LABEL: func @main
// CHECK: scf.for {{.*}} iter_args
// CHECK: scf.while
func.func @main() -> (!rows, tensor<2xi32>, !rows, tensor<7xi32>, !rows, !rows, !rows) {
  %data = arith.constant dense<[[5, 1, 4, 1, 9, 2, 5], [7, 6, 5, 4, 3, 3, 8]]> : !rows
  %places = arith.constant dense<[[0, 1, 2, 3, 4, 5, 6], [0, 1, 2, 3, 4, 5, 6]]> : !rows
  %two = arith.constant dense<100> : tensor<2xi32>
  %seven = arith.constant dense<100> : tensor<7xi32>
  %inclusive:2 = tm_tensor.scan dimension(1) inclusive(true) ins(%data : !rows) outs(%places, %two : !rows, tensor<2xi32>) {
  ^bb0(%total: i32, %x: i32):
    %next = arith.subi %total, %x : i32
    tm_tensor.yield %next : i32
  } -> !rows, tensor<2xi32>
  %exclusive:2 = tm_tensor.scan dimension(0) inclusive(false) ins(%data : !rows) outs(%places, %seven : !rows, tensor<7xi32>) {
  ^bb0(%total: i32, %x: i32):
    %next = arith.subi %total, %x : i32
    tm_tensor.yield %next : i32
  } -> !rows, tensor<7xi32>

  %updates = arith.constant dense<[[10, 20], [30, 40], [50, 60]]> : tensor<3x2xi32>
  %indices = arith.constant dense<[[1, 0], [4, 1], [2, 0]]> : tensor<3x2xi32>
  %scattered = tm_tensor.scatter {dimension_map = array<i64: 1, 0>} unique_indices(false)
      ins(%updates, %indices : tensor<3x2xi32>, tensor<3x2xi32>) outs(%data : !rows) {
  ^bb0(%update: i32, %old: i32):
    %next = arith.subi %update, %old : i32
    tm_tensor.yield %next : i32
  } -> !rows

  %sorted:2 = tm_tensor.sort dimension(1) outs(%data, %places : !rows, !rows) {
  ^bb0(%x: i32, %y: i32, %i: i32, %j: i32):
    %in_order = arith.cmpi sle, %x, %y : i32
    tm_tensor.yield %in_order : i1
  } -> !rows, !rows
  return %inclusive#0, %inclusive#1, %exclusive#0, %exclusive#1, %scattered, %sorted#0, %sorted#1
      : !rows, tensor<2xi32>, !rows, tensor<7xi32>, !rows, !rows, !rows
}

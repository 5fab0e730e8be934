// RUN: tt-opt %s --triton-reorder-broadcast -o %t.mlir && FileCheck %s  < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir

// RUN: %{same} repeats 3
// CHECK-LABEL: @repeats
// CHECK: arith.muli %arg0, %{{.*}} : i32
// CHECK: arith.addi {{.*}} : tensor<4x1xi32>
// CHECK: arith.sitofp {{.*}} to tensor<4x1xf32>
// CHECK-NEXT: tt.broadcast
// CHECK-NEXT: tt.return
tt.func @repeats(%x: i32) -> tensor<4x8xf32> {
  %fives = arith.constant dense<5> : tensor<4x8xi32>
  %filled = tt.splat %x : i32 -> tensor<4x8xi32>
  %product = arith.muli %filled, %fives : tensor<4x8xi32>
  %range = tt.make_range {start = 0 : i32, end = 4 : i32} : tensor<4xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<4xi32> -> tensor<4x1xi32>
  %rows = tt.broadcast %column : tensor<4x1xi32> -> tensor<4x8xi32>
  %sum = arith.addi %rows, %product : tensor<4x8xi32>
  %floats = arith.sitofp %sum : tensor<4x8xi32> to tensor<4x8xf32>
  tt.return %floats : tensor<4x8xf32>
}

// CHECK-LABEL: @unchanged
// CHECK: arith.addi {{.*}} : tensor<4x8xi32>
// CHECK: tt.extern_elementwise {{.*}} -> tensor<4x8xi32>
tt.func @unchanged(%column: tensor<4x1xi32>, %row: tensor<1x8xi32>) -> (tensor<4x8xi32>, tensor<4x8xi32>) {
  %a = tt.broadcast %column : tensor<4x1xi32> -> tensor<4x8xi32>
  %b = tt.broadcast %row : tensor<1x8xi32> -> tensor<4x8xi32>
  %sum = arith.addi %a, %b : tensor<4x8xi32>
  %impure = tt.extern_elementwise %a {libname = "", libpath = "", pure = false, symbol = "next"}
      : (tensor<4x8xi32>) -> tensor<4x8xi32>
  tt.return %sum, %impure : tensor<4x8xi32>, tensor<4x8xi32>
}

// RUN: tt-opt %s --convert-triton-to-tritongpu=num-warps=2 -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 8192 13
// DEFINE: %{same} = sh %S/Inputs/same-memory.sh %s %t.mlir %t.npy

// CHECK-DAG: #[[$TWO:.*]] = #ttg.linear<{register = {{\[}}[2, 0], [4, 0]], lane = {{\[}}[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], warp = {{\[}}[1, 0]]
// CHECK-DAG: #[[$ONE:.*]] = #ttg.linear<{register = {{\[}}[32]], lane = {{\[}}[1], [2], [4], [8], [16]], warp = []

// RUN: %{same} rows
// CHECK-LABEL: @rows(
// CHECK-SAME: ttg.num-warps{{.*}}= 2
// CHECK: tt.load {{.*}}, #[[$TWO]]>
// CHECK: }) : (tensor<8x32xf32, #[[$TWO]]>) -> tensor<8xf32, #[[SLICE:.*]]>
// CHECK-NEXT: ttg.convert_layout {{.*}} tensor<8xf32, #[[SLICE]]> ->
tt.func @rows(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %flat = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %at = tt.reshape %flat : tensor<256xi32> -> tensor<8x32xi32>
  %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<8x32x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %at : tensor<8x32x!tt.ptr<f32>>, tensor<8x32xi32>
  %x = tt.load %from : tensor<8x32x!tt.ptr<f32>>
  %sums = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<8x32xf32>) -> tensor<8xf32>
  %range = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %range : tensor<8x!tt.ptr<f32>>, tensor<8xi32>
  tt.store %to, %sums : tensor<8x!tt.ptr<f32>>
  tt.return
}

// A kernel's own attribute wins, and a constant's attribute gets the layout too.
// RUN: %{same} own
// CHECK-LABEL: @own(
// CHECK: arith.constant dense<7.000000e+00> : tensor<64xf32, #[[$ONE]]>
// CHECK-NOT: ttg.convert_layout
tt.func @own(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) attributes {"ttg.num-warps" = 1 : i32} {
  %x = arith.constant dense<7.0> : tensor<64xf32>
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %range : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  tt.store %to, %x : tensor<64x!tt.ptr<f32>>
  tt.return
}

// RUN: not tt-opt %s --convert-triton-to-tritongpu=num-warps=3 2>&1 | FileCheck %s --check-prefix=ODD
// ODD: error: the number of warps is 3, but must be 1, 2, 4, 8, 16 or 32

// CHECK-LABEL: @launch(
// CHECK-NOT: ttg.num-warps
tt.func private @launch(%n: i32) -> (i1, i32, i32, i32) attributes {ttg.launch_function} {
  %true = arith.constant true
  tt.return %true, %n, %n, %n : i1, i32, i32, i32
}

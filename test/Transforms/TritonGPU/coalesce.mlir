// RUN: tt-opt %s --convert-triton-to-tritongpu --tritongpu-coalesce -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 8192 13
// DEFINE: %{same} = sh %S/Inputs/same-memory.sh %s %t.mlir %t.npy

// CHECK-DAG: #[[$ROWS:.*]] = #ttg.linear<{register = {{\[}}[0, 1], [0, 2], [8, 0], [16, 0], [32, 0]], lane = {{\[}}[0, 4],
// CHECK-DAG: #[[$COLUMNS:.*]] = #ttg.linear<{register = {{\[}}[1, 0], [2, 0], [0, 8], [0, 16], [0, 32]], lane = {{\[}}[4, 0],
// CHECK-DAG: #[[$FOUR:.*]] = #ttg.linear<{register = {{\[}}[1], [2], [512]], lane = {{\[}}[4],
// CHECK-DAG: #[[$EIGHT:.*]] = #ttg.linear<{register = {{\[}}[1], [2], [4]], lane = {{\[}}[8],
// CHECK-DAG: #[[$SINGLE:.*]] = #ttg.linear<{register = {{\[}}[128], [256], [512]], lane = {{\[}}[1],
// CHECK-DAG: #[[$WHOLE:.*]] = #ttg.linear<{register = {{\[}}[0, 32], [1, 0], [2, 0]], lane = {{.*}}, warp = {{\[}}[8, 0], [4, 0]]

// A warp keeps unaligned rows whole, so that its threads need few addresses.
// RUN: %{same} ragged_rows
// CHECK-LABEL: @ragged_rows(
// CHECK: tt.store {{.*}}, #[[$WHOLE]]>
tt.func @ragged_rows(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %stride = arith.constant dense<67> : tensor<16x1xi32>
  %down = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %across = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %column = tt.expand_dims %down {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %row = tt.expand_dims %across {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %starts = arith.muli %column, %stride : tensor<16x1xi32>
  %rows = tt.broadcast %starts : tensor<16x1xi32> -> tensor<16x64xi32>
  %columns = tt.broadcast %row : tensor<1x64xi32> -> tensor<16x64xi32>
  %at = arith.addi %rows, %columns : tensor<16x64xi32>
  %base = tt.splat %out : !tt.ptr<f32> -> tensor<16x64x!tt.ptr<f32>>
  %to = tt.addptr %base, %at : tensor<16x64x!tt.ptr<f32>>, tensor<16x64xi32>
  %x = arith.sitofp %at : tensor<16x64xi32> to tensor<16x64xf32>
  tt.store %to, %x : tensor<16x64x!tt.ptr<f32>>
  tt.return
}

// RUN: %{same} transpose
// CHECK-LABEL: @transpose(
// CHECK: tt.load {{.*}}, #[[$ROWS]]>
// CHECK: tt.store {{.*}}, #[[$COLUMNS]]>
tt.func @transpose(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %flat = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %flat : tensor<4096xi32> -> tensor<64x64xi32>
  %turned = tt.trans %at {order = array<i32: 1, 0>} : tensor<64x64xi32> -> tensor<64x64xi32>
  %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %at : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %turned : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %x = tt.load %from : tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %x : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// RUN: %{same} halves
// CHECK-LABEL: @halves(
// CHECK: tt.load {{.*}}, #[[$EIGHT]]>
// CHECK: tt.store {{.*}}, #[[$EIGHT]]>
tt.func @halves(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %halves = tt.bitcast %in : !tt.ptr<f32> -> !tt.ptr<f16>
  %result = tt.bitcast %out : !tt.ptr<f32> -> !tt.ptr<f16>
  %from_base = tt.splat %halves : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
  %from = tt.addptr %from_base, %range : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
  %to_base = tt.splat %result : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
  %to = tt.addptr %to_base, %range : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
  %x = tt.load %from : tensor<1024x!tt.ptr<f16>>
  %y = arith.negf %x : tensor<1024xf16>
  tt.store %to, %y : tensor<1024x!tt.ptr<f16>>
  tt.return
}

// Runs of 8 would leave each store instruction with half of every sector.
// RUN: %{same} widening
// CHECK-LABEL: @widening(
// CHECK: tt.load {{.*}}, #[[$FOUR]]>
// CHECK: tt.store {{.*}}, #[[$FOUR]]>
tt.func @widening(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %halves = tt.bitcast %in : !tt.ptr<f32> -> !tt.ptr<f16>
  %from_base = tt.splat %halves : !tt.ptr<f16> -> tensor<1024x!tt.ptr<f16>>
  %from = tt.addptr %from_base, %range : tensor<1024x!tt.ptr<f16>>, tensor<1024xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %from : tensor<1024x!tt.ptr<f16>>
  %y = arith.extf %x : tensor<1024xf16> to tensor<1024xf32>
  tt.store %to, %y : tensor<1024x!tt.ptr<f32>>
  tt.return
}

// RUN: %{same} atomic
// CHECK-LABEL: @atomic(
// CHECK: tt.atomic_rmw {{.*}} -> tensor<1024xf32, #[[$FOUR]]>
tt.func @atomic(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = arith.constant dense<1.0> : tensor<1024xf32>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %to, %x : (tensor<1024x!tt.ptr<f32>>, tensor<1024xf32>) -> tensor<1024xf32>
  tt.return
}

// A mask that may change anywhere leaves the plain layout.
// RUN: %{same} ragged
// CHECK-LABEL: @ragged(
// CHECK-NOT: ttg.convert_layout
// CHECK: tt.store {{.*}}, #[[$SINGLE]]>
tt.func @ragged(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %range : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = arith.constant dense<1.0> : tensor<1024xf32>
  %end = arith.constant dense<1001> : tensor<1024xi32>
  %inside = arith.cmpi slt, %range, %end : tensor<1024xi32>
  tt.store %to, %x, %inside : tensor<1024x!tt.ptr<f32>>
  tt.return
}

// RUN: tt-opt %s --convert-triton-to-tritongpu --tritongpu-coalesce \
// RUN:   --tritongpu-accelerate-matmul=compute-capability=90 --tritongpu-remove-layout-conversions -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=ttg.convert_layout < %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 8192 13
// DEFINE: %{same} = sh %S/Inputs/same-memory.sh %s %t.mlir %t.npy

// Each warp takes whole rows, so that the reduction needs no shared memory.
// RUN: tt-opt %t.mlir --print-analysis=allocation | FileCheck %s --check-prefix=SHARED
// SHARED-LABEL: @centre
// SHARED-NEXT: total: 0 bytes
// RUN: %{same} centre
// CHECK-LABEL: @centre(
tt.func @centre(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %flat = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %flat : tensor<4096xi32> -> tensor<4x1024xi32>
  %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<4x1024x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %at : tensor<4x1024x!tt.ptr<f32>>, tensor<4x1024xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<4x1024x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %at : tensor<4x1024x!tt.ptr<f32>>, tensor<4x1024xi32>
  %x = tt.load %from : tensor<4x1024x!tt.ptr<f32>>
  %sums = "tt.reduce"(%x) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<4x1024xf32>) -> tensor<4xf32>
  %all_column = tt.expand_dims %sums {axis = 1 : i32} : tensor<4xf32> -> tensor<4x1xf32>
  %all = tt.broadcast %all_column : tensor<4x1xf32> -> tensor<4x1024xf32>
  %y = arith.subf %x, %all : tensor<4x1024xf32>
  tt.store %to, %y : tensor<4x1024x!tt.ptr<f32>>
  tt.return
}

// The mask is computed twice, and the data converted where it is narrowest.
// RUN: %{same} narrowest
// CHECK-LABEL: @narrowest(
// CHECK-COUNT-2: arith.cmpi
// CHECK: arith.truncf
// CHECK-NEXT: ttg.convert_layout {{.*}}xf16
// CHECK-NEXT: arith.extf
tt.func @narrowest(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %flat = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %flat : tensor<4096xi32> -> tensor<64x64xi32>
  %turned = tt.trans %at {order = array<i32: 1, 0>} : tensor<64x64xi32> -> tensor<64x64xi32>
  %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %at : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %turned : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %end = arith.constant dense<4000> : tensor<64x64xi32>
  %inside = arith.cmpi slt, %at, %end : tensor<64x64xi32>
  %x = tt.load %from, %inside : tensor<64x64x!tt.ptr<f32>>
  %half = arith.truncf %x : tensor<64x64xf32> to tensor<64x64xf16>
  %y = arith.extf %half : tensor<64x64xf16> to tensor<64x64xf32>
  tt.store %to, %y, %inside : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// Sums along one axis that are broadcast along the other are converted while they are small.
// RUN: %{same} before_broadcast
// CHECK-LABEL: @before_broadcast(
// CHECK: ttg.convert_layout {{.*}} tensor<64xf32
// CHECK: tt.broadcast
tt.func @before_broadcast(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %flat = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %flat : tensor<4096xi32> -> tensor<64x64xi32>
  %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %at : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %at : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %x = tt.load %from : tensor<64x64x!tt.ptr<f32>>
  %sums = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<64x64xf32>) -> tensor<64xf32>
  %all_column = tt.expand_dims %sums {axis = 1 : i32} : tensor<64xf32> -> tensor<64x1xf32>
  %all = tt.broadcast %all_column : tensor<64x1xf32> -> tensor<64x64xf32>
  %y = arith.subf %x, %all : tensor<64x64xf32>
  tt.store %to, %y : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// The sum is converted once, after the loop. The offsets, needed in two layouts, are carried in both.
// RUN: %{same} loop
// CHECK-LABEL: @loop(
// CHECK: %{{.*}}:3 = scf.for
// CHECK: scf.yield
// CHECK: ttg.convert_layout {{.*}}xf32
tt.func @loop(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %step = arith.constant dense<16> : tensor<64x64xi32>
  %flat = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %flat : tensor<4096xi32> -> tensor<64x64xi32>
  %sum:2 = scf.for %i = %c0 to %n step %c16 iter_args(%old = %zero, %now = %at) -> (tensor<64x64xf32>, tensor<64x64xi32>) : i32 {
    %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
    %from = tt.addptr %from_base, %now : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
    %x = tt.load %from : tensor<64x64x!tt.ptr<f32>>
    %new = arith.addf %old, %x : tensor<64x64xf32>
    %next = arith.addi %now, %step : tensor<64x64xi32>
    scf.yield %new, %next : tensor<64x64xf32>, tensor<64x64xi32>
  }
  %turned = tt.trans %at {order = array<i32: 1, 0>} : tensor<64x64xi32> -> tensor<64x64xi32>
  %to_base = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %to = tt.addptr %to_base, %turned : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %ends = arith.sitofp %sum#1 : tensor<64x64xi32> to tensor<64x64xf32>
  tt.store %to, %ends : tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %sum#0 : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// All between two dots stays in their accumulator's layout and its slices.
// RUN: %{same} chain
// CHECK-LABEL: @chain(
// CHECK: scf.for
// CHECK: ttng.warp_group_dot
// CHECK: tt.reduce
// CHECK: ttng.warp_group_dot
// CHECK: scf.yield
// CHECK: arith.truncf
// CHECK-NEXT: ttg.convert_layout {{.*}}xf16
// CHECK-NEXT: tt.store
tt.func @chain(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32},
    %n: i32 {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %flat = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %flat : tensor<4096xi32> -> tensor<64x64xi32>
  %from_base = tt.splat %in : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %from = tt.addptr %from_base, %at : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  %wide = tt.load %from : tensor<64x64x!tt.ptr<f32>>
  %x = arith.truncf %wide : tensor<64x64xf32> to tensor<64x64xf16>
  %sum = scf.for %i = %c0 to %n step %c16 iter_args(%old = %zero) -> tensor<64x64xf32> : i32 {
    %s = tt.dot %x, %x, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    %sums = "tt.reduce"(%s) <{axis = 1 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.addf %a, %b : f32
      tt.reduce.return %c : f32
    }) : (tensor<64x64xf32>) -> tensor<64xf32>
    %all_column = tt.expand_dims %sums {axis = 1 : i32} : tensor<64xf32> -> tensor<64x1xf32>
    %all = tt.broadcast %all_column : tensor<64x1xf32> -> tensor<64x64xf32>
    %less = arith.cmpf olt, %s, %all : tensor<64x64xf32>
    %p = arith.uitofp %less : tensor<64x64xi1> to tensor<64x64xf16>
    %new = tt.dot %p, %x, %old : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %new : tensor<64x64xf32>
  }
  %halves = tt.bitcast %out : !tt.ptr<f32> -> !tt.ptr<f16>
  %to_base = tt.splat %halves : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %to = tt.addptr %to_base, %at : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  %y = arith.truncf %sum : tensor<64x64xf32> to tensor<64x64xf16>
  tt.store %to, %y : tensor<64x64x!tt.ptr<f16>>
  tt.return
}

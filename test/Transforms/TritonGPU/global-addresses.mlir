// RUN: tt-opt %s --convert-triton-to-tritongpu=num-warps=1 --convert-tritongpu-to-threads -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 96
// DEFINE: %{same} = sh %S/Inputs/same-memory.sh %s %t.mlir %t.npy

// Addresses that count up are one address plus constants.
// RUN: %{same} proven
// CHECK-LABEL: @proven(
// CHECK: vector.shuffle {{.*}} [0, 0]
// CHECK: %[[AT:.*]] = simt.ptradd
// CHECK: simt.store %[[AT]]
tt.func @proven(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %base = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %to = tt.addptr %base, %range : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = arith.constant dense<1.0> : tensor<64xf32>
  tt.store %to, %x : tensor<64x!tt.ptr<f32>>
  tt.return
}

// These offsets wrap in spite of their hint. Believing it would write beyond the buffer.
// RUN: %{same} promised
tt.func @promised(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %range = tt.make_range {start = 64 : i32, end = 128 : i32} : tensor<64xi32>
  %size = arith.constant dense<96> : tensor<64xi32>
  %wrapped = arith.remsi %range, %size {tt.contiguity = dense<64> : tensor<1xi32>} : tensor<64xi32>
  %base = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %to = tt.addptr %base, %wrapped : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = arith.constant dense<1.0> : tensor<64xf32>
  tt.store %to, %x : tensor<64x!tt.ptr<f32>>
  tt.return
}

// RUN: tt-opt %s --triton-rewrite-tensor-pointer --canonicalize -o %t.mlir && FileCheck %s --implicit-check-not=tt.descriptor --implicit-check-not=tt.advance < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 64

// RUN: %python -c "import numpy; numpy.save('%t.2d.npy', numpy.arange(24, dtype='i4').reshape(3, 8))"

// The loop carries only the sum and the offset that moves.
// RUN: %{same} block_pointer @%t.npy 7 1 && %{same} block_pointer @%t.npy 5 0
// CHECK-LABEL: @block_pointer
// CHECK: scf.for {{.*}} -> (tensor<2x4xf32>, i64)
// CHECK: tt.load %{{.*}}, %{{.*}} : tensor<2x4x!tt.ptr<f32>>
// CHECK: tt.store %{{[^,]*}}, %{{[^,]*}} : tensor<2x4x!tt.ptr<f32>>
tt.func @block_pointer(%p: !tt.ptr<f32>, %size: i64, %c: i1) -> (tensor<2x4xf32>, tensor<2x4xf32>) {
  %eight = arith.constant 8 : i64
  %unit = arith.constant 1 : i64
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %three = arith.constant 3 : i32
  %before = arith.constant -1 : i32
  %zeros = arith.constant dense<0.0> : tensor<2x4xf32>
  %first = tt.make_tensor_ptr %p, [%eight, %size], [%eight, %unit], [%one, %before] {order = array<i32: 1, 0>}
      : <tensor<2x4xf32>>
  %r:2 = scf.for %i = %zero to %three step %one iter_args(%block = %first, %sum = %zeros)
      -> (!tt.ptr<tensor<2x4xf32>>, tensor<2x4xf32>) : i32 {
    %x = tt.load %block {boundaryCheck = array<i32: 1>} : !tt.ptr<tensor<2x4xf32>>
    %more = arith.addf %sum, %x : tensor<2x4xf32>
    %next = tt.advance %block, [%zero, %three] : <tensor<2x4xf32>>
    scf.yield %next, %more : !tt.ptr<tensor<2x4xf32>>, tensor<2x4xf32>
  }
  %chosen = scf.if %c -> (!tt.ptr<tensor<2x4xf32>>) {
    %back = tt.advance %r#0, [%zero, %before] : <tensor<2x4xf32>>
    scf.yield %back : !tt.ptr<tensor<2x4xf32>>
  } else {
    scf.yield %first : !tt.ptr<tensor<2x4xf32>>
  }
  tt.store %chosen, %r#1 : !tt.ptr<tensor<2x4xf32>>
  %y = tt.load %first {boundaryCheck = array<i32: 0, 1>, padding = 2 : i32} : !tt.ptr<tensor<2x4xf32>>
  tt.return %r#1, %y : tensor<2x4xf32>, tensor<2x4xf32>
}

// RUN: %{same} descriptor @%t.npy 8 1 && %{same} descriptor @%t.npy 8 0
// CHECK-LABEL: @descriptor
// CHECK-DAG: tt.addptr %arg0, %{{.*}} {tt.divisibility = 16 : i32}
// CHECK-DAG: arith.addi %arg1, %{{.*}} {tt.divisibility = 4 : i32}
// CHECK: tt.atomic_rmw fadd, relaxed, gpu
tt.func @descriptor(%p: !tt.ptr<f32>, %stride: i64, %c: i1) -> tensor<4x4xf32> {
  %unit = arith.constant 1 : i64
  %four = arith.constant 4 : i32
  %six = arith.constant 6 : i32
  %before = arith.constant -1 : i32
  %zeros = tt.make_tensor_descriptor %p, [%six, %six], [%stride, %unit] : <f32>, <tensor<4x4xf32>>
  %nans = tt.make_tensor_descriptor %p, [%four, %six], [%stride, %unit] {padding = 2 : i32} : <f32>, <tensor<4x4xf32>>
  %x = tt.descriptor_load %zeros[%four, %four] : !tt.tensordesc<tensor<4x4xf32>> -> tensor<4x4xf32>
  tt.descriptor_reduce add, %zeros[%before, %four], %x : !tt.tensordesc<tensor<4x4xf32>>, tensor<4x4xf32>
  %chosen = arith.select %c, %zeros, %nans : !tt.tensordesc<tensor<4x4xf32>>
  %y = tt.descriptor_load %chosen[%before, %four] : !tt.tensordesc<tensor<4x4xf32>> -> tensor<4x4xf32>
  tt.return %y : tensor<4x4xf32>
}

// RUN: %{same} parameter desc:@%t.2d.npy
// CHECK-LABEL: @parameter
// CHECK-SAME: %arg0: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %arg1: i32, %arg2: i32, %arg3: i64 {tt.divisibility = 4
// CHECK-SAME: tt.signature = (!tt.tensordesc<tensor<1x8xsi32>>, i32, i32, i64, i64)
tt.func @parameter(%desc: !tt.tensordesc<tensor<1x8xsi32>>, %rows: i32, %columns: i32, %stride: i64, %unit: i64)
    -> (tensor<8x8xi32>, tensor<1x8xi32>) {
  %zero = arith.constant 0 : i32
  %four = arith.constant 4 : i32
  %from = arith.constant dense<[2, -1, 0, 3, 1, 2, 9, 0]> : tensor<8xi32>
  %to = tt.make_range {start = -1 : i32, end = 7 : i32} : tensor<8xi32>
  %x = tt.descriptor_gather %desc[%from, %four] : (!tt.tensordesc<tensor<1x8xsi32>>, tensor<8xi32>, i32) -> tensor<8x8xi32>
  tt.descriptor_scatter %desc[%to, %zero], %x : !tt.tensordesc<tensor<1x8xsi32>>, tensor<8xi32>, i32, tensor<8x8xi32>
  %two = arith.constant 2 : i32
  %one = arith.constant 1 : i32
  %row = tt.descriptor_load %desc[%one, %zero] : !tt.tensordesc<tensor<1x8xsi32>> -> tensor<1x8xi32>
  tt.descriptor_store %desc[%two, %four], %row : !tt.tensordesc<tensor<1x8xsi32>>, tensor<1x8xi32>
  %last = tt.descriptor_load %desc[%two, %zero] : !tt.tensordesc<tensor<1x8xsi32>> -> tensor<1x8xi32>
  tt.return %x, %last : tensor<8x8xi32>, tensor<1x8xi32>
}

// CHECK-LABEL: @unchanged(%arg0: !tt.ptr<f32>) -> f32 {
// CHECK-NEXT: tt.load %arg0 :
tt.func @unchanged(%p: !tt.ptr<f32>) -> f32 {
  %x = tt.load %p : !tt.ptr<f32>
  tt.return %x : f32
}

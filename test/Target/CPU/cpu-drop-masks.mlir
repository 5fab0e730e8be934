// RUN: tt-opt %s --triton-to-linalg --cpu-drop-masks | FileCheck %s
// RUN: tt-opt %s --target=cpu | tt-translate -o %t.binary
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.zeros(1024, 'i4'))"

// The last offset is 1023 above the first: just inside, just outside, and where the offsets wrap to below the bound.
// DEFINE: %{both} = sh -c 'tt-run %s --device=interp --entry=rows --arg=@%t.npy --arg=$0 --arg=$1 --save=0=%t.want && \
// DEFINE:   tt-run %t.binary --entry=rows --arg=@%t.npy --arg=$0 --arg=$1 --save=0=%t.got && cmp %t.want %t.got'
// RUN: %{both} 5 1029
// RUN: %{both} 5 1028
// RUN: %{both} 5 0
// RUN: %{both} 2147483000 100

// CHECK-LABEL: @rows(
// CHECK: arith.constant 1023 : i64
// CHECK: scf.if
// CHECK-NOT: arith.cmpi
// CHECK: } else {
// CHECK: arith.cmpi slt
tt.func public @rows(%out: !tt.ptr<i32>, %first: i32, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %firsts = tt.splat %first : i32 -> tensor<1024xi32>
  %i = arith.addi %firsts, %range : tensor<1024xi32>
  %limit = tt.splat %n : i32 -> tensor<1024xi32>
  %inside = arith.cmpi slt, %i, %limit : tensor<1024xi32>
  %outs = tt.splat %out : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %q = tt.addptr %outs, %range : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %q, %i, %inside : tensor<1024x!tt.ptr<i32>>
  tt.return
}

// The offsets fall, so the last says nothing of the others.
// CHECK-LABEL: @falling(
// CHECK-NOT: scf.if
tt.func public @falling(%out: !tt.ptr<i32>, %first: i32, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %factor = arith.constant dense<-3> : tensor<1024xi32>
  %i = arith.muli %range, %factor : tensor<1024xi32>
  %limit = tt.splat %n : i32 -> tensor<1024xi32>
  %inside = arith.cmpi slt, %i, %limit : tensor<1024xi32>
  %outs = tt.splat %out : !tt.ptr<i32> -> tensor<1024x!tt.ptr<i32>>
  %q = tt.addptr %outs, %range : tensor<1024x!tt.ptr<i32>>, tensor<1024xi32>
  tt.store %q, %i, %inside : tensor<1024x!tt.ptr<i32>>
  tt.return
}

// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy float32 4096 11
// DEFINE: %{case} = PACKED
// DEFINE: %{try} = sed 's|^ *%%.*// %{case}=||' %s > %t.before.mlir && \
// DEFINE:   tt-opt %t.before.mlir --canonicalize --triton-shrink-loads -o %t.mlir && \
// DEFINE:   FileCheck %s --check-prefix=%{case} < %t.mlir && \
// DEFINE:   sh %S/../Inputs/same.sh %t.before.mlir %t.mlir weights @%t.npy 64

// The rows count up by one again, and the loop carries the smaller tile of pointers.
// RUN: %{try}
// PACKED-NOT: arith.divsi
// PACKED: scf.for {{.*}}tensor<4x16x!tt.ptr<f32>>
// PACKED: tt.load {{.*}} : tensor<4x16x!tt.ptr<f32>>
// PACKED: tt.broadcast {{.*}} -> tensor<4x8x16xf32>

// REDEFINE: %{case} = WHOLE
// RUN: %{try}
// WHOLE: tt.load {{.*}} : tensor<1x16x!tt.ptr<f32>>
// WHOLE-NEXT: tt.broadcast {{.*}} -> tensor<32x16xf32>

// The mask has shorter runs than the pointers.
// REDEFINE: %{case} = MASKED
// RUN: %{try}
// MASKED: tt.load {{.*}} : tensor<16x16x!tt.ptr<f32>>

// REDEFINE: %{case} = UNEVEN
// RUN: %{try}
// UNEVEN: tt.load {{.*}} : tensor<32x16x!tt.ptr<f32>>

!rows = tensor<32xi32>
!offsets = tensor<32x16xi32>
!pointers = tensor<32x16x!tt.ptr<f32>>
!sums = tensor<16x16xf32>

tt.func @weights(%w: !tt.ptr<f32>, %end: i32) -> !sums {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %pitch = arith.constant dense<16> : !rows
  %step = arith.constant dense<64> : !offsets
  %zeros = arith.constant dense<0.0> : !sums
  %divisor = arith.constant dense<8> : !rows // UNEVEN= %divisor = arith.constant dense<3> : !rows
  %large = arith.constant dense<1> : !rows // WHOLE= %large = arith.constant dense<4> : !rows
  %limit = arith.constant dense<32> : !rows // MASKED= %limit = arith.constant dense<22> : !rows
  %k = tt.make_range {start = 0 : i32, end = 32 : i32} : !rows
  %n = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %group = arith.muli %divisor, %large : !rows
  %words = arith.divsi %k, %group : !rows
  %starts = arith.muli %words, %pitch : !rows
  %down = tt.expand_dims %starts {axis = 1 : i32} : !rows -> tensor<32x1xi32>
  %across = tt.expand_dims %n {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  %i = tt.broadcast %down : tensor<32x1xi32> -> !offsets
  %j = tt.broadcast %across : tensor<1x16xi32> -> !offsets
  %offsets = arith.addi %i, %j : !offsets
  %bases = tt.splat %w : !tt.ptr<f32> -> !pointers
  %first = tt.addptr %bases, %offsets : !pointers, !offsets
  %live = arith.cmpi slt, %k, %limit : !rows
  %column = tt.expand_dims %live {axis = 1 : i32} : tensor<32xi1> -> tensor<32x1xi1>
  %mask = tt.broadcast %column : tensor<32x1xi1> -> tensor<32x16xi1>
  %r:2 = scf.for %t = %c0 to %end step %c32 iter_args(%p = %first, %old = %zeros) -> (!pointers, !sums) : i32 {
    %x = tt.load %p, %mask : !pointers
    %y = tt.trans %x {order = array<i32: 1, 0>} : tensor<32x16xf32> -> tensor<16x32xf32>
    %new = tt.dot %y, %x, %old : tensor<16x32xf32> * tensor<32x16xf32> -> !sums
    %next = tt.addptr %p, %step : !pointers, !offsets
    scf.yield %next, %new : !pointers, !sums
  }
  tt.return %r#1 : !sums
}

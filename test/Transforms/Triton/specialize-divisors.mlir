// RUN: tt-opt %s --triton-specialize-divisors --canonicalize -o %t.mlir && FileCheck %s < %t.mlir
// RUN: tt-opt %s --target=sm_90a -o %t.threads.mlir

// With a fault in the variant, a result changes just if the launch takes that.
// RUN: sed "s/arith.remui/arith.divui/" %t.mlir > %t.bad.mlir
// DEFINE: %{args} =
// DEFINE: %{run} = --device=interp --entry=spread --grid=2 --arg=empty:128 %{args}
// DEFINE: %{same} = tt-run %s %{run} --save=0=%t.old.npy && \
// DEFINE:   tt-run %t.mlir %{run} --save=0=%t.new.npy && cmp %t.old.npy %t.new.npy && \
// DEFINE:   tt-run %t.threads.mlir %{run} --save=0=%t.new.npy && cmp %t.old.npy %t.new.npy && \
// DEFINE:   tt-run %t.bad.mlir %{run} --save=0=%t.bad.npy
// DEFINE: %{taken} = %{same} && not cmp %t.old.npy %t.bad.npy
// DEFINE: %{refused} = %{same} && cmp %t.old.npy %t.bad.npy

// The arguments are the first index, the divisor and the pitch.
// REDEFINE: %{args} = --arg=0 --arg=7 --arg=9
// RUN: %{taken}
// REDEFINE: %{args} = --arg=2147483520 --arg=2147483647 --arg=1
// RUN: %{taken}
// REDEFINE: %{args} = --arg=2147483521 --arg=1000 --arg=1
// RUN: %{refused}
// REDEFINE: %{args} = --arg=-5 --arg=7 --arg=9
// RUN: %{refused}
// REDEFINE: %{args} = --arg=0 --arg=-7 --arg=9
// RUN: %{refused}
// REDEFINE: %{args} = --arg=0 --arg=4294967303 --arg=9
// RUN: %{refused}
// REDEFINE: %{args} = --arg=0 --arg=7 --arg=4294967296
// RUN: %{refused}
!ints = tensor<64xi32>
!longs = tensor<64xi64>
!floats = tensor<64xf32>
!pointers = tensor<64x!tt.ptr<f32>>

tt.func public @spread(%out: !tt.ptr<f32>, %first: i64, %size: i64, %pitch: i64) {
  %block = arith.constant 64 : i32
  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %block : i32
  %starts = tt.splat %start : i32 -> !ints
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : !ints
  %own = arith.addi %starts, %range : !ints
  %wide = arith.extsi %own : !ints to !longs
  %firsts = tt.splat %first : i64 -> !longs
  %sizes = tt.splat %size : i64 -> !longs
  %pitches = tt.splat %pitch : i64 -> !longs
  %index = arith.addi %wide, %firsts : !longs
  %row = arith.divsi %index, %sizes : !longs
  %column = arith.remsi %index, %sizes : !longs
  %minus_one = arith.constant -1 : i64
  %back = arith.muli %pitch, %minus_one : i64
  %backs = tt.splat %back : i64 -> !longs
  %forward = arith.muli %row, %pitches : !longs
  %place = arith.addi %forward, %backs : !longs
  %is_early = arith.cmpi slt, %column, %place : !longs
  %x = arith.sitofp %place : !longs to !floats
  %y = arith.sitofp %column : !longs to !floats
  %z = arith.select %is_early, %x, %y : tensor<64xi1>, !floats
  %outs = tt.splat %out : !tt.ptr<f32> -> !pointers
  %at = tt.addptr %outs, %wide : !pointers, !longs
  tt.store %at, %z : !pointers
  tt.return
}

// No launch can bound a loaded dividend.
tt.func public @loaded(%p: !tt.ptr<i32>, %size: i32) {
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : !ints
  %first = tt.splat %p : !tt.ptr<i32> -> tensor<64x!tt.ptr<i32>>
  %at = tt.addptr %first, %range : tensor<64x!tt.ptr<i32>>, !ints
  %n = tt.load %at : tensor<64x!tt.ptr<i32>>
  %sizes = tt.splat %size : i32 -> !ints
  %rest = arith.remsi %n, %sizes : !ints
  tt.store %at, %rest : tensor<64x!tt.ptr<i32>>
  tt.return
}

// CHECK: tt.func private @spread_narrow(
// CHECK-NOT: xi64>
// CHECK: arith.divui
// CHECK-NOT: xi64>
// CHECK: tt.return
// CHECK-NOT: @loaded_narrow

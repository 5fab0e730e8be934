// A matmul of few rows, whose columns wrap around. Their signs are unknown, so the kernel itself loads B singly. The
// launches that TMA would lose therefore need a variant of their own.

// RUN: tt-opt %s --target=sm_90a --num-warps=4 --remarks -o %t.mlir 2>&1 | FileCheck %s
// CHECK: a huge grid gets no producer warps where its rows are not aligned to 128 bytes
// CHECK: this load is not pipelined

// DEFINE: %{same} = %python %S/Inputs/same_stores.py %s
// RUN: %{same} %t.mlir --grid=97 8 144 0

// With a fault in one variant, a launch fails just if it takes that. The interpreter has four multiprocessors.
// RUN: sed "/ptx.tma_load/d" %t.mlir > %t.tma.mlir
// RUN: sed "/ptx.cp_async_wait/d" %t.mlir > %t.copies.mlir
// RUN: not %{same} %t.copies.mlir --grid=97 5 144 0 2>&1 | grep "error: race"
// RUN: not %{same} %t.tma.mlir --grid=96 8 144 0 2>&1 | grep "error: deadlock"
// RUN: not %{same} %t.tma.mlir --grid=97 4 144 0 2>&1 | grep "error: deadlock"
// RUN: not %{same} %t.tma.mlir --grid=97 8 128 0 2>&1 | grep "error: deadlock"

!a = tensor<16x64x!tt.ptr<f16>>
!b = tensor<64x64x!tt.ptr<f16>>
!c = tensor<16x64x!tt.ptr<f32>>
!sums = tensor<16x64xf32>
!flat = tensor<16x64xi32>
!square = tensor<64x64xi32>

tt.func public @kernel(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                       %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %trips: i32,
                       %n: i32 {tt.divisibility = 16 : i32}, %first: i32 {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c64 = arith.constant 64 : i32
  %c1024 = arith.constant 1024 : i32
  %zero = arith.constant dense<0.0> : !sums
  %r16 = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %r64 = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %down = tt.expand_dims %r16 {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %across = tt.expand_dims %r64 {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %rows = tt.broadcast %down : tensor<16x1xi32> -> !flat
  %columns = tt.broadcast %across : tensor<1x64xi32> -> !flat

  %a.stride = arith.constant dense<512> : !flat
  %a.step = arith.constant dense<64> : !flat
  %a.rows = arith.muli %rows, %a.stride : !flat
  %a.offsets = arith.addi %a.rows, %columns : !flat
  %a.base = tt.splat %a : !tt.ptr<f16> -> !a
  %a.first = tt.addptr %a.base, %a.offsets : !a, !flat

  %firsts = tt.splat %first : i32 -> tensor<1x64xi32>
  %ends = tt.splat %n : i32 -> tensor<1x64xi32>
  %own = arith.addi %firsts, %across : tensor<1x64xi32>
  %wrapped = arith.remsi %own, %ends : tensor<1x64xi32>
  %b.columns = tt.broadcast %wrapped : tensor<1x64xi32> -> !square
  %deep = tt.expand_dims %r64 {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %depths = tt.broadcast %deep : tensor<64x1xi32> -> !square
  %b.stride = tt.splat %n : i32 -> !square
  %b.rows = arith.muli %depths, %b.stride : !square
  %b.offsets = arith.addi %b.rows, %b.columns : !square
  %b.base = tt.splat %b : !tt.ptr<f16> -> !b
  %b.first = tt.addptr %b.base, %b.offsets : !b, !square
  %far = arith.muli %n, %c64 : i32
  %b.step = tt.splat %far : i32 -> !square

  %total:3 = scf.for %k = %c0 to %trips step %c1 iter_args(%sum = %zero, %left = %a.first, %right = %b.first)
      -> (!sums, !a, !b) : i32 {
    %x = tt.load %left : !a
    %y = tt.load %right : !b
    %next = tt.dot %x, %y, %sum : tensor<16x64xf16> * tensor<64x64xf16> -> !sums
    %a.next = tt.addptr %left, %a.step : !a, !flat
    %b.next = tt.addptr %right, %b.step : !b, !square
    scf.yield %next, %a.next, %b.next : !sums, !a, !b
  }

  %id = tt.get_program_id x : i32
  %start = arith.muli %id, %c1024 : i32
  %tile = tt.addptr %c, %start : !tt.ptr<f32>, i32
  %c.rows = arith.muli %rows, %a.step : !flat
  %c.offsets = arith.addi %c.rows, %columns : !flat
  %c.base = tt.splat %tile : !tt.ptr<f32> -> !c
  %to = tt.addptr %c.base, %c.offsets : !c, !flat
  tt.store %to, %total#0 : !c
  tt.return
}

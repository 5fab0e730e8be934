// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy float32 4096 11
// DEFINE: %{case} = MOVING
// DEFINE: %{same} = sh %S/../Inputs/same.sh %t.before.mlir %t.mlir biases @%t.npy
// DEFINE: %{try} = sed 's|^ *%%.*// %{case}=||' %s > %t.before.mlir && \
// DEFINE:   tt-opt %t.before.mlir --loop-invariant-code-motion --triton-test-signs -o %t.mlir && \
// DEFINE:   FileCheck %s --check-prefix=%{case} < %t.mlir && \
// DEFINE:   %{same} 0 && %{same} 2 && %{same} -1 && %{same} -4 && %{same} 134217727

// Indices that move with the loop are tested in each trip. The wide load is masked, and comes before the branch.
// RUN: %{try}
// MOVING: scf.for
// MOVING: arith.andi {{.*}} : tensor<16xi32>
// MOVING: %[[WIDE:.*]] = tt.load %{{.*}}, %{{.*}} : tensor<16x16x!tt.ptr<f32>>
// MOVING-NEXT: scf.if
// MOVING-NEXT: scf.yield %[[WIDE]]
// MOVING: tt.load {{.*}}ttg.unlikely

// REDEFINE: %{case} = STEADY
// RUN: %{try}
// STEADY: arith.andi {{.*}} : tensor<16xi32>
// STEADY: scf.if
// STEADY-NEXT: scf.for
// STEADY: else
// STEADY-NEXT: scf.for
// STEADY: ttg.unlikely

// Nothing is to be gained where the runs are broken anyway, or where the sign is known.
// REDEFINE: %{case} = ODD
// RUN: %{try}
// ODD-NOT: scf.if
// REDEFINE: %{case} = KNOWN
// RUN: %{try}
// KNOWN-NOT: scf.if

!line = tensor<16xi32>
!offsets = tensor<16x16xi32>
!pointers = tensor<16x16x!tt.ptr<f32>>
!sums = tensor<16x16xf32>

tt.func @biases(%b: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %first: i32) -> !sums {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c3 = arith.constant 3 : i32
  %c16 = arith.constant 16 : i32
  %middle = arith.constant 64 : i32
  %pitch = arith.constant dense<128> : !line
  %zeros = arith.constant dense<0.0> : !sums
  %size = arith.constant dense<40> : !line // ODD= %size = arith.constant dense<41> : !line
  %range = tt.make_range {start = 0 : i32, end = 16 : i32} : !line
  %rows = arith.muli %range, %pitch : !line
  %down = tt.expand_dims %rows {axis = 1 : i32} : !line -> tensor<16x1xi32>
  %i = tt.broadcast %down : tensor<16x1xi32> -> !offsets
  %base = tt.addptr %b, %middle : !tt.ptr<f32>, i32
  %bases = tt.splat %base : !tt.ptr<f32> -> !pointers
  %r = scf.for %t = %c0 to %c3 step %c1 iter_args(%old = %zeros) -> (!sums) : i32 {
    %sum = arith.addi %first, %t : i32 // STEADY= %sum = arith.addi %first, %c1 : i32
    %block = arith.addi %sum, %c0 : i32 // KNOWN= %block = arith.andi %sum, %c3 : i32
    %start = arith.muli %block, %c16 : i32
    %starts = tt.splat %start : i32 -> !line
    %columns = arith.addi %starts, %range : !line
    %wrapped = arith.remsi %columns, %size : !line
    %across = tt.expand_dims %wrapped {axis = 0 : i32} : !line -> tensor<1x16xi32>
    %j = tt.broadcast %across : tensor<1x16xi32> -> !offsets
    %offsets = arith.addi %i, %j : !offsets
    %ts = tt.splat %t : i32 -> !offsets
    %c4 = arith.constant dense<4> : !offsets
    %shift = arith.muli %ts, %c4 : !offsets
    %moved = arith.addi %offsets, %shift : !offsets
    %p = tt.addptr %bases, %moved : !pointers, !offsets
    %x = tt.load %p : !pointers
    %new = tt.dot %x, %x, %old : !sums * !sums -> !sums
    scf.yield %new : !sums
  }
  tt.return %r : !sums
}

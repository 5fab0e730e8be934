// Programs that wait for each other, print and assert.
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.zeros(12, 'i4'))"
// RUN: tt-opt %s --target=cpu | tt-translate -o %t.bin

// Each program waits for the one before, x first, and adds its own place to the chain.
// RUN: tt-run %t.bin --entry=chain --grid=2,3,2 --threads=4 --arg=@%t.npy --save=0=%t.out.npy
// RUN: %python -c "import numpy as np; assert np.load('%t.out.npy').tolist() == np.cumsum(np.arange(1, 13)).tolist()"
tt.func public @chain(%sums: !tt.ptr<i32>) {
  %zero = arith.constant 0 : i32
  %one = arith.constant 1 : i32
  %x = tt.get_program_id x : i32
  %y = tt.get_program_id y : i32
  %z = tt.get_program_id z : i32
  %nx = tt.get_num_programs x : i32
  %ny = tt.get_num_programs y : i32
  %0 = arith.muli %z, %ny : i32
  %1 = arith.addi %0, %y : i32
  %2 = arith.muli %1, %nx : i32
  %id = arith.addi %2, %x : i32
  %previous = arith.subi %id, %one : i32
  %from = tt.addptr %sums, %previous : !tt.ptr<i32>, i32
  %waits = arith.cmpi sgt, %id, %zero : i32
  %before = scf.while : () -> i32 {
    %seen = tt.atomic_rmw add, acquire, gpu, %from, %zero, %waits : (!tt.ptr<i32>, i32, i1) -> i32
    %missing = arith.cmpi eq, %seen, %zero : i32
    %again = arith.andi %missing, %waits : i1
    scf.condition(%again) %seen : i32
  } do {
  ^bb0(%seen: i32):
    scf.yield
  }
  %place = arith.addi %id, %one : i32
  %sum = arith.addi %before, %place : i32
  %to = tt.addptr %sums, %id : !tt.ptr<i32>, i32
  %old = tt.atomic_rmw exch, release, gpu, %to, %sum : (!tt.ptr<i32>, i32) -> i32
  tt.return
}

// RUN: tt-opt %s --target=cpu --cooperative | tt-run --entry=meet --grid=7 --threads=1 --arg=@%t.npy | FileCheck %s --check-prefix=MEET
// MEET-COUNT-7: pid ({{[0-6]}}, 0, 0) met
tt.func public @meet(%count: !tt.ptr<i32>) {
  %one = arith.constant 1 : i32
  %all = tt.get_num_programs x : i32
  %old = tt.atomic_rmw add, acq_rel, gpu, %count, %one : (!tt.ptr<i32>, i32) -> i32
  scf.while : () -> () {
    %seen = tt.load %count {isVolatile = true} : !tt.ptr<i32>
    %again = arith.cmpi slt, %seen, %all : i32
    scf.condition(%again)
  } do {
    scf.yield
  }
  tt.print " met" {hex = false, isSigned = array<i32>}
  tt.return
}

// RUN: tt-run %s --device=interp --entry=debug --arg=16 > %t.want
// RUN: tt-run %t.bin --entry=debug --arg=16 | diff %t.want -
// RUN: not tt-run %t.bin --entry=debug --grid=50 --arg=15 2>&1 | FileCheck %s --check-prefix=ASSERT
tt.func public @debug(%n: i32) {
  %i = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %limit = tt.splat %n : i32 -> tensor<16xi32>
  %inside = arith.cmpi slt, %i, %limit : tensor<16xi32>
  // ASSERT: error: assertion failed at {{.*}}kernels.mlir:[[#@LINE+1]]:3: too far
  tt.assert %inside, "too far" : tensor<16xi1>
  %negative = arith.subi %i, %limit : tensor<16xi32>
  %half = arith.sitofp %negative : tensor<16xi32> to tensor<16xf16>
  tt.print " 100%s: " {hex = false, isSigned = array<i32: 1, 0>} : %negative, %half : tensor<16xi32>, tensor<16xf16>
  tt.print " bits: " {hex = true, isSigned = array<i32: 0>} : %half : tensor<16xf16>
  tt.return
}

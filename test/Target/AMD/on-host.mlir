// The emitted LLVM IR, run on the host through the mock of HIP, gives what the interpreter gives for the source.

// REQUIRES: device-libs, host-waves
// RUN: %python -c "import numpy as n; r = n.random.default_rng(0); \
// RUN:   [n.save('%t.' + name, r.integers(-4, 5, shape).astype(t)) for name, shape, t in \
// RUN:    [('a', (150, 80), 'f2'), ('b', (80, 136), 'f2'), ('c', (150, 136), 'f2'), ('x', 256, 'i4')]]"

// DEFINE: %{matmul} = --grid=2,2 --arg=@%t.a.npy --arg=@%t.b.npy --arg=@%t.c.npy --arg=150 --arg=136 --arg=80
// RUN: tt-run %examples/matmul.ttir --device=interp %{matmul} --save=2=%t.expected.npy
// RUN: tt-opt %examples/matmul.ttir --target=gfx90a -o %t.mlir
// RUN: %run_on_host %t.mlir %{matmul} --save=2=%t.got.npy
// RUN: cmp %t.expected.npy %t.got.npy

// RUN: tt-run %s --device=interp --grid=3 --arg=@%t.x.npy --arg=200 --save=0=%t.expected.npy | FileCheck %s
// RUN: tt-opt %s --target=gfx942 --num-warps=2 -o %t.mlir
// RUN: %run_on_host %t.mlir --grid=3 --arg=@%t.x.npy --arg=200 --save=0=%t.got.npy | FileCheck %s
// RUN: cmp %t.expected.npy %t.got.npy
// CHECK: pid (2, 0, 0) idx () 100% of: 3

// RUN: not %run_on_host %t.mlir --grid=3 --arg=@%t.x.npy --arg=0 2>&1 | FileCheck %s --check-prefix=STOP

tt.func public @sums(%x: !tt.ptr<i32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %sevens = arith.constant dense<7> : tensor<256xi32>
  %positive = arith.cmpi sgt, %n, %c0 : i32
  // STOP: on-host.mlir:[[@LINE+1]]: assertion failed: n %d must be positive, in program (0, 0, 0)
  tt.assert %positive, "n %d must be positive" : i1
  %programs = tt.get_num_programs x : i32
  tt.print " 100% of: " {hex = false, isSigned = array<i32: 1>} : %programs : i32

  %i = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %ns = tt.splat %n : i32 -> tensor<256xi32>
  %inside = arith.cmpi slt, %i, %ns : tensor<256xi32>
  %xs = tt.splat %x : !tt.ptr<i32> -> tensor<256x!tt.ptr<i32>>
  %at = tt.addptr %xs, %i : tensor<256x!tt.ptr<i32>>, tensor<256xi32>
  %values = tt.load %at, %inside, %sevens : tensor<256x!tt.ptr<i32>>
  %running = "tt.scan"(%values) <{axis = 0 : i32, reverse = false}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.scan.return %sum : i32
  }) : (tensor<256xi32>) -> tensor<256xi32>
  %total = "tt.reduce"(%running) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %sum = arith.addi %a, %b : i32
    tt.reduce.return %sum : i32
  }) : (tensor<256xi32>) -> i32
  %totals = tt.splat %total : i32 -> tensor<256xi32>
  %mixed = arith.xori %totals, %running : tensor<256xi32>
  %shares = arith.divsi %mixed, %ns : tensor<256xi32>
  %old = tt.atomic_rmw add, acq_rel, gpu, %at, %shares, %inside : (tensor<256x!tt.ptr<i32>>, tensor<256xi32>, tensor<256xi1>) -> tensor<256xi32>
  tt.return
}

// Programs take their tiles in bands of 4 rows. The guard of the variant with TMA already keeps those divisions
// positive, so they lose their signs, and need only reciprocals from the launch.

// RUN: tt-opt %s --target=sm_90a --stop-after=triton-specialize-tiles | FileCheck %s
// RUN: tt-opt %s --target=sm_90a -o %t.mlir && FileCheck %s --check-prefix=THREADS < %t.mlir

// DEFINE: %{args} =
// DEFINE: %{run} = --device=interp --arg=@%t.npy --arg=empty:16x2 %{args}
// DEFINE: %{same} = tt-run %s %{run} --save=1=%t.old.npy && tt-run %t.mlir %{run} --save=1=%t.new.npy && \
// DEFINE:   cmp %t.old.npy %t.new.npy
// RUN: %python -c "import numpy, sys; numpy.save(sys.argv[1], (numpy.arange(1 << 16) // 999).astype('f2'))" %t.npy
// REDEFINE: %{args} = --arg=1 --arg=64 --grid=2
// RUN: %{same}
// REDEFINE: %{args} = --arg=7 --arg=64 --grid=14
// RUN: %{same}
// REDEFINE: %{args} = --arg=8 --arg=64 --grid=16
// RUN: %{same}
// REDEFINE: %{args} = --arg=14 --arg=64 --grid=28
// RUN: %{same}

// CHECK-LABEL: tt.func private @bands_tma(
// CHECK: %[[HEIGHT:.*]] = arith.minui
// CHECK: arith.remui %{{.*}}, %[[HEIGHT]]
// The guard says nothing of the last dividend, which is negative in the first programs.
// CHECK: scf.for
// CHECK: arith.divsi

// THREADS-LABEL: gpu.func @bands_tma(
// THREADS: %[[HEIGHT:.*]] = arith.minui
// THREADS-NOT: arith.{{divui|remui}} %{{.*}}, %[[HEIGHT]] :
// THREADS: gpu.return
!ints = tensor<64x64xi32>
!halves = tensor<64x64xf16>
!sums = tensor<64x64xf32>
!pointers = tensor<64x64x!tt.ptr<f16>>

tt.func private @tile(%in: !tt.ptr<f16>, %row: i32, %column: i32) -> !halves {
  %c64 = arith.constant 64 : i32
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %along = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %rows = tt.broadcast %down : tensor<64x1xi32> -> !ints
  %columns = tt.broadcast %along : tensor<1x64xi32> -> !ints
  %top = arith.muli %row, %c64 : i32
  %tops = tt.splat %top : i32 -> !ints
  %lefts = tt.splat %column : i32 -> !ints
  %pitch = arith.constant dense<64> : !ints
  %i = arith.addi %tops, %rows : !ints
  %j = arith.addi %lefts, %columns : !ints
  %starts = arith.muli %i, %pitch : !ints
  %offsets = arith.addi %starts, %j : !ints
  %base = tt.splat %in : !tt.ptr<f16> -> !pointers
  %at = tt.addptr %base, %offsets : !pointers, !ints
  %tile = tt.load %at : !pointers
  tt.return %tile : !halves
}

tt.func public @bands(%in: !tt.ptr<f16>, %out: !tt.ptr<f32>, %rows: i32, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c2 = arith.constant 2 : i32
  %c4 = arith.constant 4 : i32
  %c8 = arith.constant 8 : i32
  %c64 = arith.constant 64 : i32
  %zeros = arith.constant dense<0.0> : !sums
  %id = tt.get_program_id x : i32
  %band = arith.divsi %id, %c8 : i32
  %top = arith.muli %band, %c4 : i32
  %left = arith.subi %rows, %top : i32
  %height = arith.minsi %left, %c4 : i32
  %within = arith.remsi %id, %c8 : i32
  %down = arith.remsi %within, %height : i32
  %i = arith.addi %top, %down : i32
  %j = arith.divsi %within, %height : i32
  %sum = scf.for %k = %c0 to %depth step %c64 iter_args(%old = %zeros) -> (!sums) : i32 {
    %a = tt.call @tile(%in, %i, %k) : (!tt.ptr<f16>, i32, i32) -> !halves
    %b = tt.call @tile(%in, %j, %k) : (!tt.ptr<f16>, i32, i32) -> !halves
    %new = tt.dot %a, %b, %old : !halves * !halves -> !sums
    scf.yield %new : !sums
  }
  %flat = tt.reshape %sum : !sums -> tensor<4096xf32>
  %most = "tt.reduce"(%flat) <{axis = 0 : i32}> ({
  ^bb0(%x: f32, %y: f32):
    %z = arith.maxnumf %x, %y : f32
    tt.reduce.return %z : f32
  }) : (tensor<4096xf32>) -> f32
  %early = arith.subi %id, %c8 : i32
  %share = arith.divsi %early, %height : i32
  %extra = arith.sitofp %share : i32 to f32
  %result = arith.addf %most, %extra : f32
  %first = arith.muli %i, %c2 : i32
  %index = arith.addi %first, %j : i32
  %at = tt.addptr %out, %index : !tt.ptr<f32>, i32
  tt.store %at, %result : !tt.ptr<f32>
  tt.return
}

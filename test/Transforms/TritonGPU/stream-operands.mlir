// The weights of this skinny matmul take 128 KB, and its programs read them once in a loop over tiles. Without the copy
// that evicts them first, a launch fails just if it takes that.

// RUN: tt-opt %s --target=sm_90a --stop-after=tritongpu-tile-stores -o %t.mlir
// DEFINE: %{cache} =
// DEFINE: %{tiles} = 4
// DEFINE: %{expect} = not
// DEFINE: %{run} = tt-opt %t.mlir --tritongpu-warp-specialize=cache-bytes=%{cache} | sed "/, streams}/d" > %t.bad.mlir && \
// DEFINE:   %{expect} tt-run %t.bad.mlir --device=interp --grid=3 --arg=random:65536 --arg=empty:4096 --arg=%{tiles} --arg=256

// REDEFINE: %{cache} = 65536
// RUN: %{run} 2>&1 | grep "error: deadlock"

// They fit in the cache, are far larger than it, or are read twice.
// REDEFINE: %{expect} =
// REDEFINE: %{cache} = 131072
// RUN: %{run}
// REDEFINE: %{cache} = 16384
// RUN: %{run}
// REDEFINE: %{cache} = 65536
// REDEFINE: %{tiles} = 8
// RUN: %{run}

// In a plain grid, 16 programs with loops of 32 trips may read them. Each of these counts as 5.12.
// RUN: %python %S/Inputs/roles.py 16 64 f32 sum:n > %t.plain.mlir
// RUN: tt-opt %t.plain.mlir --target=sm_90a --stop-after=tritongpu-tile-stores \
// RUN:   | tt-opt --tritongpu-warp-specialize=cache-bytes=32768 | sed "/, streams}.*<64x64xf16/d" > %t.bad.mlir
// RUN: not %python %S/Inputs/same_stores.py %t.plain.mlir %t.bad.mlir --grid=3 2048 2>&1 | grep "error: deadlock"
// RUN: %python %S/Inputs/same_stores.py %t.plain.mlir %t.bad.mlir --grid=4 2048
// RUN: %python %S/Inputs/same_stores.py %t.plain.mlir %t.bad.mlir --grid=3 1984

!a = tensor<16x64xf16>
!b = tensor<64x64xf16>
!sums = tensor<16x64xf32>

tt.func public @decode(%in: !tt.ptr<f16>, %out: !tt.ptr<f32>, %tiles: i32, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c4 = arith.constant 4 : i32
  %c16 = arith.constant 16 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 256 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %left = tt.make_tensor_descriptor %in, [%c16, %c256], [%pitch, %one] : <f16>, <!a>
  %right = tt.make_tensor_descriptor %in, [%c256, %c256], [%pitch, %one] : <f16>, <!b>
  %results = tt.make_tensor_descriptor %out, [%c16, %c256], [%pitch, %one] : <f32>, <!sums>
  %id = tt.get_program_id x : i32
  %count = tt.get_num_programs x : i32
  scf.for %tile = %id to %tiles step %count : i32 {
    %place = arith.remsi %tile, %c4 : i32
    %column = arith.muli %place, %c64 : i32
    %sum = scf.for %k = %c0 to %depth step %c64 iter_args(%old = %zeros) -> (!sums) : i32 {
      %x = tt.descriptor_load %left[%c0, %k] : !tt.tensordesc<!a> -> !a
      %y = tt.descriptor_load %right[%k, %column] : !tt.tensordesc<!b> -> !b
      %new = tt.dot %x, %y, %old : !a * !b -> !sums
      scf.yield %new : !sums
    }
    tt.descriptor_store %results[%c0, %column], %sum : !tt.tensordesc<!sums>, !sums
  }
  tt.return
}

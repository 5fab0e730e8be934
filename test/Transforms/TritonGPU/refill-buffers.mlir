// Eight tiles of 32 KB are each read by two dots, far apart.
// DEFINE: %{same} = tt-opt %s --num-warps=8 --verify-by-execution --arg=random:131072:-1:1 --arg=random:16384 -o /dev/null
// RUN: not tt-opt %s --target=sm_90a --disable-pass=tritongpu-refill-buffers 2>&1 | FileCheck %s --check-prefix=REFUSED
// RUN: %{same} --target=sm_90a --remarks 2>&1 | FileCheck %s
// RUN: %{same} --target=sm_86
// RUN: tt-opt %s --target=gfx942 -o /dev/null
// RUN: tt-opt %s --target=spirv -o /dev/null
// REFUSED: error: the kernel needs {{[0-9]+}} bytes of shared memory
// CHECK: remark: this tile is written to shared memory more than once

// With smaller tiles they fit, and stay.
// RUN: sed 's/128/64/g; s/16384/4096/g' %s | tt-opt --target=sm_90a --stop-after=tritongpu-refill-buffers \
// RUN:   | FileCheck %s --check-prefix=FITS --implicit-check-not=ttg.refill
// FITS: ttg.local_alloc

!tile = tensor<128x128xf16>
!sums = tensor<128x128xf32>

tt.func private @load(%in: !tt.ptr<f16>, %number: i32) -> !tile {
  %size = arith.constant 16384 : i32
  %start = arith.muli %number, %size : i32
  %first = tt.addptr %in, %start : !tt.ptr<f16>, i32
  %i = tt.make_range {start = 0 : i32, end = 16384 : i32} : tensor<16384xi32>
  %base = tt.splat %first : !tt.ptr<f16> -> tensor<16384x!tt.ptr<f16>>
  %at = tt.addptr %base, %i : tensor<16384x!tt.ptr<f16>>, tensor<16384xi32>
  %flat = tt.load %at : tensor<16384x!tt.ptr<f16>>
  %tile = tt.reshape %flat : tensor<16384xf16> -> !tile
  tt.return %tile : !tile
}

tt.func public @chain(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %c3 = arith.constant 3 : i32
  %c4 = arith.constant 4 : i32
  %c5 = arith.constant 5 : i32
  %c6 = arith.constant 6 : i32
  %c7 = arith.constant 7 : i32
  %t0 = tt.call @load(%in, %c0) : (!tt.ptr<f16>, i32) -> !tile
  %t1 = tt.call @load(%in, %c1) : (!tt.ptr<f16>, i32) -> !tile
  %t2 = tt.call @load(%in, %c2) : (!tt.ptr<f16>, i32) -> !tile
  %t3 = tt.call @load(%in, %c3) : (!tt.ptr<f16>, i32) -> !tile
  %t4 = tt.call @load(%in, %c4) : (!tt.ptr<f16>, i32) -> !tile
  %t5 = tt.call @load(%in, %c5) : (!tt.ptr<f16>, i32) -> !tile
  %t6 = tt.call @load(%in, %c6) : (!tt.ptr<f16>, i32) -> !tile
  %t7 = tt.call @load(%in, %c7) : (!tt.ptr<f16>, i32) -> !tile
  %s0 = arith.constant dense<0.0> : !sums
  %s1 = tt.dot %t0, %t1, %s0 : !tile * !tile -> !sums
  %s2 = tt.dot %t2, %t3, %s1 : !tile * !tile -> !sums
  %s3 = tt.dot %t4, %t5, %s2 : !tile * !tile -> !sums
  %s4 = tt.dot %t6, %t7, %s3 : !tile * !tile -> !sums
  %s5 = tt.dot %t1, %t2, %s4 : !tile * !tile -> !sums
  %s6 = tt.dot %t3, %t4, %s5 : !tile * !tile -> !sums
  %s7 = tt.dot %t5, %t6, %s6 : !tile * !tile -> !sums
  %s8 = tt.dot %t7, %t0, %s7 : !tile * !tile -> !sums
  %flat = tt.reshape %s8 : !sums -> tensor<16384xf32>
  %i = tt.make_range {start = 0 : i32, end = 16384 : i32} : tensor<16384xi32>
  %base = tt.splat %out : !tt.ptr<f32> -> tensor<16384x!tt.ptr<f32>>
  %at = tt.addptr %base, %i : tensor<16384x!tt.ptr<f32>>, tensor<16384xi32>
  tt.store %at, %flat : tensor<16384x!tt.ptr<f32>>
  tt.return
}

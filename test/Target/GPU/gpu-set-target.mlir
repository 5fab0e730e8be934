// RUN: tt-opt %s --target=sm_90a --num-warps=8 --num-stages=3 --fp-fusion=off --cooperative --pdl --maxnreg=64 \
// RUN:   --stop-after=gpu-set-target | FileCheck %s
// CHECK: module attributes {ttg.cooperative = true, "ttg.fp-fusion" = false, ttg.maxnreg = 64 : i32,
// CHECK-SAME: "ttg.num-stages" = 3 : i32, "ttg.num-warps" = 8 : i32, ttg.pdl = true, ttg.target = "sm_90a"}

// RUN: tt-opt %s --gpu-set-target | FileCheck %s --check-prefix=PLAIN
// PLAIN: module attributes {ttg.target = "sm_90a"}

// Layouts keep their warps.
// RUN: tt-opt %s --gpu-set-target=num-warps=2 --convert-triton-to-tritongpu | tt-opt --target=sm_90a --num-warps=8 \
// RUN:   | FileCheck %s --check-prefix=KEPT
// KEPT: gpu.func @kernel{{.*}}"ttg.num-warps" = 2 : i32

// RUN: not tt-opt %s --gpu-set-target=num-warps=3 2>&1 | FileCheck %s --check-prefix=WARPS
// WARPS: num-warps is 3, but must be a power of two from 1 to 32

tt.func @kernel() {
  %0 = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  tt.print " i: " {hex = false, isSigned = array<i32: 1>} : %0 : tensor<256xi32>
  tt.return
}

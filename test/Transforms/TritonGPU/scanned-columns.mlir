// If many warps share a scan's axis, each would scan the totals of all. Turning the tile twice costs less.

// RUN: tt-opt %s --target=sm_90a --num-warps=16 --stop-after=tritongpu-remove-layout-conversions | FileCheck %s
// RUN: tt-opt %s --target=sm_90a --num-warps=16 -o %t.mlir && %python %S/Inputs/same_stores.py %s %t.mlir
// CHECK: #[[ALONG:.*]] = #ttg.linear<{register = {{\[}}[1, 0], [2, 0], [4, 0]], lane = {{\[}}[8, 0], [16, 0], [32, 0],
// CHECK: ttg.convert_layout {{.*}} -> tensor<64x64xf32, #[[ALONG]]>
// CHECK-NEXT: tt.scan
!ints = tensor<4096xi32>
!line = tensor<4096x!tt.ptr<f32>>
!pointers = tensor<64x64x!tt.ptr<f32>>

tt.func public @running_sums(%x: !tt.ptr<f32> {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 4096 : i32} : !ints
  %base = tt.splat %x : !tt.ptr<f32> -> !line
  %flat = tt.addptr %base, %i : !line, !ints
  %at = tt.reshape %flat : !line -> !pointers
  %values = tt.load %at : !pointers
  %sums = "tt.scan"(%values) <{axis = 0 : i32, reverse = false}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.scan.return %c : f32
  }) : (tensor<64x64xf32>) -> tensor<64x64xf32>
  tt.store %at, %sums : !pointers
  tt.return
}

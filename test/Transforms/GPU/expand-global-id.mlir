// RUN: tt-opt %s --gpu-expand-global-id | FileCheck %s
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --gpu-expand-global-id | tt-run --device=interp --entry=main | diff %t -
// RUN: tt-opt %s --test-gpu-rewrite | tt-run --device=interp --entry=main | diff %t -

// CHECK-LABEL: @main
// CHECK: %[[BLOCK:.*]] = gpu.block_id y
// CHECK: %[[SIZE:.*]] = gpu.block_dim y
// CHECK: arith.muli %[[BLOCK]], %[[SIZE]]
// CHECK: gpu.thread_id y
// CHECK-NOT: gpu.global_id
// CHECK: gpu.lane_id
func.func @main() {
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c5 = arith.constant 5 : index
  %c7 = arith.constant 7 : index
  gpu.launch blocks(%bx, %by, %bz) in (%gx = %c2, %gy = %c2, %gz = %c1)
             threads(%tx, %ty, %tz) in (%sx = %c7, %sy = %c5, %sz = %c1) {
    %x = gpu.global_id x
    %y = gpu.global_id y
    %lane = gpu.lane_id
    gpu.printf "%d %d %d\n", %x, %y, %lane : index, index, index
    gpu.terminator
  }
  return
}

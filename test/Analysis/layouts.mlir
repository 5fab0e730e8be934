// RUN: tt-opt %s --print-layouts | FileCheck %s

#rows = #ttg.linear<{register = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], lane = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], warp = [], block = []}>
#columns = #ttg.linear<{register = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0]], lane = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]], warp = [], block = []}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [1, 0]}>
!buffer = !ttg.memdesc<32x32xf32, #plain, #ttg.shared_memory, mutable>

// CHECK-LABEL: @transpose
// CHECK-NEXT: %arg0: 32x32 in registers, as warp:lane:register
// CHECK-NEXT: register bits step by (0,1) (0,2) (0,4) (0,8) (0,16)
// CHECK-NEXT: lane bits step by (1,0) (2,0) (4,0) (8,0) (16,0)
// CHECK-NEXT: warp bits step by nothing
// CHECK-NEXT: 0:00:0 0:00:1 0:00:2
// CHECK-NEXT: 0:01:0 0:01:1 0:01:2
// CHECK: %0: 32x32 in shared memory, as byte:bank
// CHECK-NEXT: offset bits
// CHECK-NEXT: 0:00 4:01 8:02
// CHECK-NEXT: 128:00 132:01 136:02
// CHECK: ttg.local_alloc on line [[#@LINE+4]] stores 8 x 16 bytes with 8-way bank conflicts
// CHECK: ttg.local_load on line [[#@LINE+4]] loads {{.*}} with no bank conflict
// CHECK-NEXT: ttg.convert_layout on line [[#@LINE+4]] stores {{.*}} no bank conflict, and loads {{.*}} no bank conflict
tt.func @transpose(%x: tensor<32x32xf32, #rows>) attributes {"ttg.num-warps" = 1 : i32} {
  %buffer = ttg.local_alloc %x : (tensor<32x32xf32, #rows>) -> !buffer
  %y = ttg.local_load %buffer : !buffer -> tensor<32x32xf32, #columns>
  %z = ttg.convert_layout %x : tensor<32x32xf32, #rows> -> tensor<32x32xf32, #columns>
  tt.return
}

// The ops of ttg and ttng, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
#linear = #ttg.linear<{register = [[0, 1], [0, 2], [0, 4], [16, 0], [32, 0]], lane = [[0, 8], [0, 16], [0, 32], [1, 0], [2, 0]], warp = [[4, 0], [8, 0]], block = []}>
#linear1 = #ttg.linear<{register = [[0, 1], [8, 0], [0, 8], [0, 16], [0, 32]], lane = [[0, 2], [0, 4], [1, 0], [2, 0], [4, 0]], warp = [[16, 0], [32, 0]], block = []}>
#shared = #ttg.shared_linear<{offset = [[0, 1], [0, 2], [0, 4], [0, 8], [0, 16], [0, 32], [1, 8], [2, 16], [4, 32], [8, 0], [16, 0], [32, 0]], block = []}>
#shared1 = #ttg.shared_linear<{offset = [[1, 0], [2, 0], [4, 0], [8, 0], [16, 0], [32, 0], [8, 1], [16, 2], [32, 4], [0, 8], [0, 16], [0, 32]], block = []}>
#shared2 = #ttg.shared_linear<{offset = [], block = []}>
#shared3 = #ttg.shared_linear<{offset = [[1], [2], [4], [8], [16], [32], [64], [128], [256], [512], [1024], [2048]], block = []}>
module attributes {"ttg.num-warps" = 4 : i32} {
  tt.func @dots(%arg0: !tt.ptr<f16>, %arg1: i32, %arg2: i1) {
    %0 = tt.splat %arg0 : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>, #linear>
    %1 = tt.splat %arg2 : i1 -> tensor<64x64xi1, #linear>
    %2 = ttg.local_alloc : () -> !ttg.memdesc<3x64x64xf16, #shared, #ttg.shared_memory, mutable>
    %3 = ttg.memdesc_index %2[%arg1] : !ttg.memdesc<3x64x64xf16, #shared, #ttg.shared_memory, mutable> -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
    ttg.async_copy_global_to_local %0, %3 mask %1 {contiguity = 8 : i32} : tensor<64x64x!tt.ptr<f16>, #linear> -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
    ttg.async_commit_group
    ttg.async_wait {num = 0 : i32}
    %4 = ttg.local_load %3 : !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable> -> tensor<64x64xf16, #linear>
    %5 = ttg.local_alloc %4 : (tensor<64x64xf16, #linear>) -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
    ttg.local_store %4, %3 : tensor<64x64xf16, #linear> -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
    %6 = ttg.memdesc_trans %3 {order = array<i32: 1, 0>} : !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable> -> !ttg.memdesc<64x64xf16, #shared1, #ttg.shared_memory, mutable>
    %7 = arith.constant dense<0.000000e+00> : tensor<64x64xf32, #linear1>
    ttng.fence_async_shared
    %8 = ttng.warp_group_dot %5, %6, %7, %arg2 {isAsync = true} : !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable> * !ttg.memdesc<64x64xf16, #shared1, #ttg.shared_memory, mutable> -> tensor<64x64xf32, #linear1>
    %9 = ttng.warp_group_dot_wait %8 {pendings = 0 : i32} : tensor<64x64xf32, #linear1>
    %10 = arith.truncf %9 : tensor<64x64xf32, #linear1> to tensor<64x64xf16, #linear1>
    %11 = ttg.convert_layout %10 : tensor<64x64xf16, #linear1> -> tensor<64x64xf16, #linear>
    tt.store %0, %11 : tensor<64x64x!tt.ptr<f16>, #linear>
    ttg.local_dealloc %2 : !ttg.memdesc<3x64x64xf16, #shared, #ttg.shared_memory, mutable>
    tt.return
  }
  tt.func private @roles(%arg0: !ttng.tensor_map, %arg1: i32) attributes {"ttg.num-warps" = 8 : i32} {
    %0 = ttg.local_alloc : () -> !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable>
    %1 = ttg.local_alloc : () -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
    %2 = ttg.local_alloc : () -> !ttg.memdesc<4x4096xi8, #shared3, #ttg.shared_memory, mutable>
    ttng.init_barrier %0, 1 : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable>
    ttg.warp_roles warps [4, 4] registers [40, 232] {
      ttng.barrier_expect %0, 8192 : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable>
      ttng.barrier_complete %0, %arg1 : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable>
      ttng.async_tma_copy_boxes %arg0[%arg1, %arg1] %1, %0, %arg1, %arg1 {axis = 0 : i32, box = array<i32: 16, 64>} : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable> -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
      ttng.async_tma_copy_global_to_local %arg0[%arg1, %arg1] %1, %0 {box = array<i32: 64, 64>} : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable> -> !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable>
      ttg.warp_return
    }, {
      ttng.wait_barrier %0, %arg1 : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable>
      %3 = ttg.local_load %1 : !ttg.memdesc<64x64xf16, #shared, #ttg.shared_memory, mutable> -> tensor<64x64xf16, #linear>
      ttng.arrive_barrier %0 : !ttg.memdesc<1xi64, #shared2, #ttg.shared_memory, mutable>
      ttng.async_tma_store %arg0[%arg1, %arg1] %3, %2 {box = array<i32: 4, 64>} : tensor<64x64xf16, #linear>, !ttg.memdesc<4x4096xi8, #shared3, #ttg.shared_memory, mutable>
      ttng.async_tma_store_wait {pendings = 0 : i32}
      ttg.warp_return
    }
    tt.return
  }
}

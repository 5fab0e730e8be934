// The ops of thread level, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
module {
  gpu.module @kernels attributes {"ttg.num-warps" = 4 : i32} {
    gpu.func @k(%arg0: !llvm.ptr<1>, %arg1: i1, %arg2: i64, %arg3: !ttng.tensor_map) kernel attributes {ttg.shared = 1024 : i32} {
      %0 = gpu.thread_id x
      %1 = arith.index_cast %0 : index to i32
      %2 = simt.ptradd %arg0, %1 * 16 : !llvm.ptr<1>, i32
      %3 = simt.load %2, %arg1 cacheModifier = ca : !llvm.ptr<1> -> vector<8xf16>
      %4 = vector.shuffle %3, %3 [0, 1, 14, 15] : vector<8xf16>, vector<8xf16>
      %5 = vector.bitcast %3 : vector<8xf16> to vector<4xf32>
      %6 = vector.extract %5[3] : f32 from vector<4xf32>
      %7 = simt.shuffle xor %6, %1 : f32
      %8 = vector.broadcast %7 : f32 to vector<3xf32>
      %9 = simt.concat %8, %6 : (vector<3xf32>, f32) -> vector<4xf32>
      %10 = ptx.mma %3, %4, %9 : vector<8xf16> * vector<4xf16> -> vector<4xf32>
      %11 = simt.shared_memory
      ptx.cp_async %11, %2, %arg1 {bytes = 16 : i32} : !llvm.ptr<3>, !llvm.ptr<1>
      ptx.cp_async_commit
      ptx.cp_async_wait {pendings = 0 : i32}
      %12 = ptx.ldmatrix %11 {trans = true} : vector<8xf16>
      ptx.wgmma_fence
      %13:2 = ptx.wgmma_fence %12, %10 : vector<8xf16>, vector<4xf32>
      %14 = ptx.wgmma %13#0, %arg2, %13#1, %arg1 {a_type = f16, b_type = f16, trans_a = false, trans_b = true} : vector<8xf16> -> vector<4xf32>
      ptx.wgmma_commit
      %15 = ptx.wgmma_wait %14 {pendings = 0 : i32} : vector<4xf32>
      %16 = ptx.elect
      ptx.mbarrier_init %11, %16 {count = 1 : i32}
      ptx.mbarrier_arrive %11, %16 in %1
      ptx.mbarrier_complete %11, %1, %16
      ptx.tma_load %arg3[%1, %1] %11, %11, %16
      ptx.mbarrier_wait %11, %1
      simt.named_barrier %1 {arrive, threads = 128 : i32}
      %17 = simt.atomic_rmw add, relaxed, gpu, %2, %1, %arg1 : !llvm.ptr<1>, i32
      simt.printf "%d\0A", %17 : i32
      simt.store %2, %15 : !llvm.ptr<1>, vector<4xf32>
      gpu.return
    }
  }
  gpu.binary @code [#gpu.object<#nvvm.target<chip = "sm_90a">, "\00\01>">]
}

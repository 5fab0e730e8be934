// Kernels, launches and asynchronous work, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
module attributes {gpu.container_module} {
  gpu.module @code <#gpu.select_object<1>> [#nvvm.target<chip = "sm_80">, #nvvm.target<chip = "sm_90">] {
    llvm.mlir.global internal constant @limit(7 : i32) : i32
    llvm.func internal @helper() -> !llvm.ptr {
      %0 = llvm.mlir.addressof @limit : !llvm.ptr
      llvm.return %0 : !llvm.ptr
    }
    gpu.func @sum(%arg0: memref<?xf32>, %arg1: f32) workgroup(%arg2: memref<32xf32, #gpu.address_space<workgroup>>) private(%arg3: memref<1xf32, 5>) kernel {
      %0 = gpu.global_id y upper_bound 64
      %1 = gpu.lane_id
      %2 = gpu.subgroup_size upper_bound 32 : index
      %3 = arith.constant 1 : i32
      %4:2 = gpu.shuffle down %arg1, %3, %3 : f32
      %5 = gpu.subgroup_reduce maximumf %arg1 uniform cluster(size = 4, stride = 2) : (f32) -> f32
      %6 = gpu.all_reduce add %arg1 uniform {
      } : (f32) -> f32
      %7 = gpu.all_reduce %arg1 {
      ^bb0(%arg4: f32, %arg5: f32):
        gpu.yield %arg4 : f32
      } : (f32) -> f32
      %8 = gpu.dynamic_shared_memory : memref<?xi8, #gpu.address_space<workgroup>>
      gpu.printf "%f\0A", %7 : f32
      gpu.return
    }
  }
  func.func @host(%arg0: memref<?xf32>, %arg1: index, %arg2: f32, %arg3: i32) {
    %0 = gpu.wait async
    %1:2 = gpu.alloc async [%0] (%arg1) : memref<?xf32>
    %2 = gpu.alloc host_shared () : memref<4xf32>
    %3 = gpu.memcpy async [%1#1] %1#0, %arg0 : memref<?xf32>, memref<?xf32>
    gpu.memset %2, %arg2 : memref<4xf32>, f32
    %4 = gpu.launch_func async [%3] @code::@sum clusters in (%arg1, %arg1, %arg1) blocks in (%arg1, %arg1, %arg1) threads in (%arg1, %arg1, %arg1) dynamic_shared_memory_size %arg3 args(%1#0 : memref<?xf32>, %arg2 : f32)
    gpu.wait [%3, %4]
    gpu.launch clusters(%arg16, %arg17, %arg18) in (%arg19 = %arg1, %arg20 = %arg1, %arg21 = %arg1) blocks(%arg4, %arg5, %arg6) in (%arg10 = %arg1, %arg11 = %arg1, %arg12 = %arg1) threads(%arg7, %arg8, %arg9) in (%arg13 = %arg1, %arg14 = %arg1, %arg15 = %arg1) module(@named) function(@too) workgroup(%arg22: memref<8xindex, 3>) {
      memref.store %arg16, %arg22[%arg7] : memref<8xindex, 3>
      gpu.terminator
    }
    %5:2 = async.execute -> (!async.value<index>) {
      async.yield %arg1 : index
    }
    %6 = async.execute [%5#0] (%5#1 as %arg23: !async.value<index>) {
      gpu.dealloc %1#0 : memref<?xf32>
      async.yield
    }
    %7 = async.await %5#1 : !async.value<index>
    async.await %6 : !async.token
    func.return
  }
}

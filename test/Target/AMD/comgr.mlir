// ROCm's own library finds in a code object what its runtime needs for a launch.

// REQUIRES: comgr, device-libs
// RUN: tt-translate %s --emit=obj | %python %S/Inputs/read_back.py %comgr | FileCheck %s -DCHIP=gfx942
// RUN: sed s/gfx942/gfx90a/ %s | tt-translate | tt-translate --emit=obj | %python %S/Inputs/read_back.py %comgr \
// RUN:   | FileCheck %s -DCHIP=gfx90a

// CHECK: amdgcn-amd-amdhsa--[[CHIP]]
module attributes {ttg.target = "gfx942"} {
  gpu.module @kernels {
    // CHECK-NEXT: symbol plain.kd, wavefront_size 64, max_flat_workgroup_size 512, group_segment_fixed_size 65536
    // CHECK-NEXT: by_value of 1 at 0
    // CHECK-NEXT: global_buffer of 8 at 8
    // CHECK-NEXT: by_value of 2 at 16
    // CHECK-NEXT: by_value of 4 at 20
    // CHECK-NEXT: by_value of 8 at 24
    gpu.func @plain(%flag: i1, %p: !llvm.ptr<1>, %half: bf16, %x: f32, %long: i64) kernel
        attributes {"ttg.num-warps" = 8 : i32, ttg.shared = 65536 : i32} {
      %lds = simt.shared_memory
      simt.store %lds, %x, %flag : !llvm.ptr<3>, f32
      gpu.barrier
      %y = simt.load %lds : !llvm.ptr<3> -> f32
      simt.store %p, %y : !llvm.ptr<1>, f32
      gpu.return
    }

    // CHECK-NEXT: symbol prints.kd, wavefront_size 64, max_flat_workgroup_size 64, group_segment_fixed_size 0
    // CHECK-NEXT: by_value of 4 at 0
    // CHECK-NEXT: hidden_block_count_x of 4 at 8
    // CHECK: hidden_hostcall_buffer of 8 at 88
    // CHECK-NOT: hidden_heap
    gpu.func @prints(%n: i32) kernel attributes {"ttg.num-warps" = 1 : i32} {
      simt.printf "%d\n", %n : i32
      gpu.return
    }
  }
}

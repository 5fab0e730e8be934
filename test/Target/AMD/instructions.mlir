// What accesses, atomics, barriers and shuffles become.

// RUN: tt-translate %s --emit=asm | FileCheck %s
// RUN: tt-translate %s --emit=llvm | FileCheck %s --check-prefix=LATE
// RUN: tt-opt %s --gpu-module-to-binary=format=isa | FileCheck %s --check-prefix=EMBEDDED
// EMBEDDED: gpu.binary @kernels [#gpu.object<#rocdl.target<chip = "gfx942">, assembly = "{{.*}}s_endpgm

module attributes {ttg.target = "gfx942", ttg.shared = 4096 : i32} {
  gpu.module @kernels {
    // CHECK-LABEL: masked_load:
    // CHECK-NOT: s_cbranch
    // CHECK: $zeros@rel32
    // CHECK: global_load_dwordx4 {{.*}} nt
    // CHECK: s_endpgm
    gpu.func @masked_load(%p: !llvm.ptr<1>, %n: i32) kernel {
      %id = gpu.thread_id x
      %i = arith.index_cast %id : index to i32
      %at = simt.ptradd %p, %i * 16 : !llvm.ptr<1>, i32
      %inside = arith.cmpi slt, %i, %n : i32
      %x = simt.load %at, %inside cacheModifier = cs : !llvm.ptr<1> -> vector<8xf16>
      simt.store %at, %x : !llvm.ptr<1>, vector<8xf16>
      gpu.return
    }

    // CHECK-LABEL: exchange:
    // CHECK: ds_write_b32 {{.*}} offset:1024
    // CHECK: s_waitcnt lgkmcnt(0)
    // CHECK-NEXT: s_barrier
    // CHECK: ds_read_b32
    // CHECK: quad_perm:[2,3,0,1]
    // CHECK: row_ror:8
    // CHECK: ds_swizzle_b32 {{.*}} offset:swizzle(SWAP,16)
    // CHECK: ds_bpermute_b32
    gpu.func @exchange(%p: !llvm.ptr<1>) kernel {
      %c2 = arith.constant 2 : i32
      %c8 = arith.constant 8 : i32
      %c16 = arith.constant 16 : i32
      %c32 = arith.constant 32 : i32
      %id = gpu.thread_id x
      %i = arith.index_cast %id : index to i32
      %lds = simt.shared_memory
      %own = simt.ptradd %lds, %i * 4 : !llvm.ptr<3>, i32
      %far = simt.ptradd %own, %c32 * 32 : !llvm.ptr<3>, i32
      simt.store %far, %i : !llvm.ptr<3>, i32
      gpu.barrier
      %a = simt.load %own : !llvm.ptr<3> -> i32
      %b = simt.shuffle xor %a, %c2 : i32
      %c = simt.shuffle xor %b, %c8 : i32
      %d = simt.shuffle xor %c, %c16 : i32
      %e = simt.shuffle xor %d, %c32 : i32
      simt.store %p, %e : !llvm.ptr<1>, i32
      gpu.return
    }

    // An operand's reads wait for the instruction that needs them, but never pass a write.
    // LATE-LABEL: @late(
    // LATE: load float, ptr addrspace(3)
    // LATE-NOT: load
    // LATE: @llvm.amdgcn.mfma
    // LATE: load float, ptr addrspace(3)
    // LATE-NEXT: fence
    // LATE: @llvm.amdgcn.mfma
    gpu.func @late(%p: !llvm.ptr<1>) kernel {
      %c1 = arith.constant 1 : i32
      %zeros = arith.constant dense<0.0> : vector<4xf32>
      %lds = simt.shared_memory
      %next = simt.ptradd %lds, %c1 * 4 : !llvm.ptr<3>, i32
      %a = simt.load %lds : !llvm.ptr<3> -> vector<1xf32>
      %b = simt.load %next : !llvm.ptr<3> -> vector<1xf32>
      %c = amdgcn.mfma %a, %a, %zeros : vector<1xf32> * vector<1xf32> -> vector<4xf32>
      gpu.barrier
      %d = amdgcn.mfma %b, %b, %c : vector<1xf32> * vector<1xf32> -> vector<4xf32>
      simt.store %p, %d : !llvm.ptr<1>, vector<4xf32>
      gpu.return
    }

    // CHECK-LABEL: atomics:
    // CHECK: global_atomic_add_f32
    // CHECK: global_atomic_pk_add_bf16
    // CHECK: buffer_wbl2 sc1
    // CHECK: global_atomic_cmpswap
    // CHECK: buffer_inv sc1
    gpu.func @atomics(%p: !llvm.ptr<1>, %x: f32, %n: i32) kernel {
      %id = gpu.thread_id x
      %i = arith.index_cast %id : index to i32
      %at = simt.ptradd %p, %i * 4 : !llvm.ptr<1>, i32
      %ones = arith.constant dense<1.0> : vector<2xbf16>
      %a = simt.atomic_rmw fadd, relaxed, gpu, %at, %x : !llvm.ptr<1>, f32
      %b = simt.atomic_rmw fadd, relaxed, gpu, %at, %ones : !llvm.ptr<1>, vector<2xbf16>
      %c = simt.atomic_cas acq_rel, gpu, %at, %n, %i : !llvm.ptr<1>, i32
      gpu.return
    }
  }
}

// Every op of the ptx dialect. ptxas must take them, and must not warn that it serialized the wgmmas.

// RUN: tt-translate %s --emit=asm | FileCheck %s
// RUN: %if ptxas %{ tt-translate %s --emit=obj -o %t.cubin 2>&1 | count 0 %}

module attributes {ttg.target = "sm_90a"} {
gpu.module @kernels {

// CHECK-LABEL: .entry in_flight(
// CHECK: wgmma.fence.sync.aligned;
// CHECK: wgmma.mma_async.sync.aligned.m64n16k16.f32.bf16.bf16 {{{.*}}}, %rd{{[0-9]+}}, %rd{{[0-9]+}}, %p{{[0-9]+}}, 1, 1, 0, 1;
// CHECK: wgmma.mma_async.sync.aligned.m64n16k32.f32.e4m3.e5m2 {{{.*}}}, %rd{{[0-9]+}}, %rd{{[0-9]+}}, 1, 1, 1;
// CHECK: wgmma.commit_group.sync.aligned;
// CHECK: wgmma.wait_group.sync.aligned 1;
// CHECK: wgmma.wait_group.sync.aligned 0;
// CHECK-COUNT-4: cvt.rn.f16x2.f32
// CHECK: wgmma.mma_async.sync.aligned.m64n16k16.f16.f16.f16 {{{.*}}}, {{{.*}}}, %rd{{[0-9]+}}, 0, 1, 1, 0;
// CHECK: stmatrix.sync.aligned.m8n8.x4.trans.shared.b16
gpu.func @in_flight(%a: i64, %b: i64, %n: i32) kernel {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %true = arith.constant true
  %false = arith.constant false
  %zero = arith.constant dense<0.0> : vector<8xf32>
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %zero) -> (vector<8xf32>) : i32 {
    %later = arith.cmpi ne, %i, %c0 : i32
    %0 = "ptx.wgmma_fence"(%acc) : (vector<8xf32>) -> vector<8xf32>
    %1 = ptx.wgmma %a, %b, %0, %later {a_type = bf16, b_type = bf16, trans_a = false, trans_b = true} : i64 -> vector<8xf32>
    %2 = ptx.wgmma %a, %b, %1, %true {a_type = f8E4M3FN, b_type = f8E5M2, trans_a = false, trans_b = false} : i64 -> vector<8xf32>
    ptx.wgmma_commit
    %3 = "ptx.wgmma_wait"(%2) {pendings = 1 : i32} : (vector<8xf32>) -> vector<8xf32>
    scf.yield %3 : vector<8xf32>
  }
  %done = "ptx.wgmma_wait"(%last) {pendings = 0 : i32} : (vector<8xf32>) -> vector<8xf32>
  %narrow = arith.truncf %done : vector<8xf32> to vector<8xf16>
  %p = "ptx.wgmma_fence"(%narrow) : (vector<8xf16>) -> vector<8xf16>
  %none = ub.poison : vector<8xf16>
  %4 = ptx.wgmma %p, %b, %none, %false {a_type = f16, b_type = f16, trans_a = false, trans_b = false} : vector<8xf16> -> vector<8xf16>
  ptx.wgmma_commit
  %5 = "ptx.wgmma_wait"(%4) {pendings = 0 : i32} : (vector<8xf16>) -> vector<8xf16>
  %s = simt.shared_memory
  ptx.stmatrix %s, %5 {trans = true} : vector<8xf16>
  gpu.return
}

// CHECK-LABEL: .entry warp_level(
// CHECK: cp.async.cg.shared.global.L2::128B [%r{{[0-9]+}}], [%rd{{[0-9]+}}], 16, %p
// CHECK: cp.async.ca.shared.global.L2::128B [%r{{[0-9]+}}], [%rd{{[0-9]+}}], 4;
// CHECK: cp.async.commit_group;
// CHECK: cp.async.wait_group 0;
// CHECK: bar.warp.sync
// CHECK: ldmatrix.sync.aligned.m8n8.x4.shared.b16
// CHECK: ldmatrix.sync.aligned.m8n8.x2.trans.shared.b16
// CHECK-NOT: prmt
// CHECK: mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32
// CHECK: mma.sync.aligned.m16n8k8.row.col.f32.tf32.tf32.f32
gpu.func @warp_level(%p: !llvm.ptr<1>, %mask: i1) kernel {
  %s = simt.shared_memory
  ptx.cp_async %s, %p, %mask {bytes = 16 : i32} : !llvm.ptr<3>, !llvm.ptr<1>
  ptx.cp_async %s, %p {bytes = 4 : i32} : !llvm.ptr<3>, !llvm.ptr<1>
  ptx.cp_async_commit
  ptx.cp_async_wait {pendings = 0 : i32}
  simt.warp_barrier
  %a = ptx.ldmatrix %s {trans = false} : vector<16xi8>
  %b = ptx.ldmatrix %s {trans = true} : vector<8xi8>
  %zero = arith.constant dense<0> : vector<4xi32>
  %d = ptx.mma %a, %b, %zero : vector<16xi8> * vector<8xi8> -> vector<4xi32>
  %x = vector.bitcast %a : vector<16xi8> to vector<4xf32>
  %y = vector.bitcast %b : vector<8xi8> to vector<2xf32>
  %c = arith.bitcast %d : vector<4xi32> to vector<4xf32>
  %e = ptx.mma %x, %y, %c : vector<4xf32> * vector<2xf32> -> vector<4xf32>
  simt.store %p, %e : !llvm.ptr<1>, vector<4xf32>
  gpu.return
}

// CHECK-LABEL: .entry roles(
// CHECK: .param .align 64 .b8 roles_param_0[128]
// CHECK: .reqntid 384
// CHECK: .minnctapersm 1
// CHECK-NOT: st.local
// CHECK: cvta.param
// CHECK: elect.sync
// CHECK: prefetch.tensormap
// CHECK: mbarrier.init.shared::cta.b64 [%r{{[0-9]+}}+1024], 2;
// CHECK: barrier.cluster.wait;
// CHECK: setmaxnreg.dec.sync.aligned.u32 40;
// CHECK: mbarrier.arrive.expect_tx.shared::cta.b64 _, {{.*}}, 1024;
// CHECK: mbarrier.complete_tx.shared::cta.b64 [{{.*}}], %
// CHECK: cp.async.bulk.tensor.2d.shared::cluster.global.mbarrier::complete_tx::bytes.multicast::cluster
// CHECK: mbarrier.try_wait.parity
// CHECK: mapa.shared::cluster.u32
// CHECK: mbarrier.arrive.shared::cluster.b64 _,
// CHECK: mbarrier.try_wait.parity
// CHECK: fence.proxy.async.shared::cta;
// CHECK: bar.arrive 1, 256;
// CHECK: cp.async.bulk.tensor.2d.global.shared::cta.bulk_group
// CHECK: cp.async.bulk.commit_group;
// CHECK: cp.async.bulk.wait_group.read 0;
gpu.func @roles(%map: !ttng.tensor_map, %x: i32) kernel attributes {"ttg.num-warps" = 12 : i32} {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %s = simt.shared_memory
  %full = simt.ptradd %s, %c1 * 1024 : !llvm.ptr<3>, i32
  %one = ptx.elect
  ptx.prefetch_tensor_map %map, %one
  ptx.mbarrier_init %full, %one {count = 2 : i32}
  ptx.cluster_barrier
  ptx.setmaxnreg {count = 40 : i32, increase = false}
  ptx.mbarrier_arrive %full, %one {bytes = 1024 : i32}
  ptx.mbarrier_complete %full, %x, %one
  ptx.tma_load %map[%x, %c0] %s, %full, %one {multicast = 3 : i32}
  ptx.mbarrier_wait %full, %c0
  ptx.mbarrier_arrive %full, %one in %x
  ptx.mbarrier_wait %full, %x
  ptx.fence_proxy_async
  simt.named_barrier %c1 {arrive, threads = 256 : i32}
  ptx.tma_store %map[%x, %c0] %s, %one
  ptx.tma_commit
  ptx.tma_wait {pendings = 0 : i32}
  gpu.return
}
}
}

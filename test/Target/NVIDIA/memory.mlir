// RUN: tt-translate %s --emit=asm | FileCheck %s
// RUN: %if ptxas %{ tt-translate %s --emit=obj -o %t.cubin %}

module attributes {ttg.target = "sm_90a"} {
gpu.module @kernels {

// Lanes that differ by constants share one address register, and an unused run is not loaded.
// CHECK-LABEL: .entry runs(
// CHECK: .reqntid 128
// CHECK: createpolicy.fractional.L2::evict_last.b64 [[POLICY:%rd[0-9]+]], 1.0;
// CHECK: @%p{{[0-9]+}} ld.global.L1::evict_last.L2::cache_hint.v4.b32 {{.*}}, [[[BASE:%rd[0-9]+]]], [[POLICY]];
// CHECK: @%p{{[0-9]+}} ld.global.L1::evict_last.L2::cache_hint.v4.b32 {{.*}}, [[[BASE]]+2048], [[POLICY]];
// CHECK-NOT: ld.global
// CHECK-COUNT-4: add.rn.f16x2
// CHECK: st.global.cs.v4.b32 [[[BASE]]],
gpu.func @runs(%p: !llvm.ptr<1>, %n: i32) kernel {
  %id = gpu.thread_id x
  %thread = arith.index_cast %id : index to i32
  %c8 = arith.constant 8 : i32
  %first = arith.muli %thread, %c8 : i32
  %firsts = vector.broadcast %first : i32 to vector<3xi32>
  %steps = arith.constant dense<[0, 1024, 2048]> : vector<3xi32>
  %offsets = arith.xori %firsts, %steps : vector<3xi32>
  %ns = vector.broadcast %n : i32 to vector<3xi32>
  %mask = arith.cmpi slt, %offsets, %ns : vector<3xi32>
  %ps = vector.broadcast %p : !llvm.ptr<1> to vector<3x!llvm.ptr<1>>
  %at = simt.ptradd %ps, %offsets * 2 : vector<3x!llvm.ptr<1>>, vector<3xi32>
  %v = simt.load %at, %mask evictionPolicy = evict_last : vector<3x!llvm.ptr<1>> -> vector<24xf16>
  %a = vector.shuffle %v, %v [0, 1, 2, 3, 4, 5, 6, 7] : vector<24xf16>, vector<24xf16>
  %b = vector.shuffle %v, %v [8, 9, 10, 11, 12, 13, 14, 15] : vector<24xf16>, vector<24xf16>
  %sum = arith.addf %a, %b : vector<8xf16>
  %to = vector.extract %at[0] : !llvm.ptr<1> from vector<3x!llvm.ptr<1>>
  simt.store %to, %sum cacheModifier = cs : !llvm.ptr<1>, vector<8xf16>
  gpu.return
}

// CHECK-LABEL: .entry sizes(
// CHECK: ld.volatile.global.b8 {%rs
// CHECK: st.shared.b8 [%r{{[0-9]+}}+64], {%rs
// CHECK: bar.sync 0;
// CHECK: ld.shared.b16 {%rs
// CHECK: st.global.b16
// CHECK: ld.shared.v2.b64 {%rd
// CHECK-COUNT-4: shfl.sync.up.b32
// CHECK: st.global.v2.b64
gpu.func @sizes(%p: !llvm.ptr<1>, %mask: i1) kernel {
  %c1 = arith.constant 1 : i32
  %base = simt.shared_memory
  %s = simt.ptradd %base, %c1 * 64 : !llvm.ptr<3>, i32
  %byte = simt.load %p, %mask {isVolatile = true} : !llvm.ptr<1> -> i8
  simt.store %s, %byte : !llvm.ptr<3>, i8
  gpu.barrier
  %pair = simt.load %s : !llvm.ptr<3> -> vector<2xi8>
  simt.store %p, %pair : !llvm.ptr<1>, vector<2xi8>
  %other = arith.constant dense<1.5> : vector<2xf64>
  %wide = simt.load %s, %mask, %other : !llvm.ptr<3> -> vector<2xf64>
  %moved = simt.shuffle up %wide, %c1 : vector<2xf64>
  simt.store %p, %moved : !llvm.ptr<1>, vector<2xf64>
  gpu.return
}

// CHECK-LABEL: .entry atomics(
// CHECK: atom.acq_rel.gpu.global.max.s32
// CHECK: atom.relaxed.sys.global.exch.b64
// CHECK: atom.relaxed.gpu.global.add.v4.f32
// CHECK: atom.relaxed.gpu.global.add.noftz.f16 %rs
// CHECK: atom.relaxed.gpu.global.add.noftz.bf16x2 %r
// CHECK: atom.relaxed.gpu.global.add.noftz.v4.f16x2
// CHECK: atom.relaxed.cta.shared.add.u32
// CHECK: atom.acquire.gpu.global.cas.b16
// CHECK: atom.release.gpu.global.cas.b32
gpu.func @atomics(%p: !llvm.ptr<1>, %mask: i1, %i: i32, %d: f64, %f: f32, %h: f16, %b: bf16) kernel {
  %0 = simt.atomic_rmw max, acq_rel, gpu, %p, %i, %mask : !llvm.ptr<1>, i32
  %1 = simt.atomic_rmw exch, relaxed, sys, %p, %d : !llvm.ptr<1>, f64
  %fs = vector.broadcast %f : f32 to vector<4xf32>
  %2 = simt.atomic_rmw fadd, relaxed, gpu, %p, %fs, %mask : !llvm.ptr<1>, vector<4xf32>
  %3 = simt.atomic_rmw fadd, relaxed, gpu, %p, %h : !llvm.ptr<1>, f16
  %bs = vector.broadcast %b : bf16 to vector<2xbf16>
  %4 = simt.atomic_rmw fadd, relaxed, gpu, %p, %bs : !llvm.ptr<1>, vector<2xbf16>
  %hs = vector.broadcast %h : f16 to vector<8xf16>
  %5 = simt.atomic_rmw fadd, relaxed, gpu, %p, %hs : !llvm.ptr<1>, vector<8xf16>
  %s = simt.shared_memory
  %6 = simt.atomic_rmw add, relaxed, cta, %s, %i : !llvm.ptr<3>, i32
  %7 = simt.atomic_cas acquire, gpu, %p, %h, %3, %mask : !llvm.ptr<1>, f16
  %8 = simt.atomic_cas release, gpu, %p, %i, %0 : !llvm.ptr<1>, i32
  gpu.return
}
}
}

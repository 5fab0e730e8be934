// The instructions that only some generations have, and what stands in for them.

// RUN: tt-opt %s --target=sm_75 --num-warps=1 | tt-translate --emit=asm | FileCheck %s --check-prefixes=CHECK,TURING,SWAPS
// RUN: tt-opt %s --target=sm_80 --num-warps=1 | tt-translate --emit=asm | FileCheck %s --check-prefixes=CHECK,AMPERE,SWAPS
// RUN: tt-opt %s --target=sm_89 --num-warps=1 | tt-translate --emit=asm | FileCheck %s --check-prefixes=CHECK,ADA,SWAPS
// RUN: %if ptxas %{ tt-opt %s --target=sm_75 | tt-translate --emit=obj -o %t %}
// RUN: %if ptxas %{ tt-opt %s --target=sm_80 | tt-translate --emit=obj -o %t %}
// RUN: %if ptxas %{ tt-opt %s --target=sm_89 | tt-translate --emit=obj -o %t %}

// CHECK-LABEL: .entry bytes(
// TURING: mma.sync.aligned.m8n8k16.row.col.s32.s8.s8.s32
// AMPERE: mma.sync.aligned.m16n8k32.row.col.s32.s8.s8.s32
tt.func public @bytes(%x: i8, %out: !tt.ptr<i32>) {
  %a = tt.splat %x : i8 -> tensor<16x32xi8>
  %b = tt.splat %x : i8 -> tensor<32x8xi8>
  %to = tt.splat %out : !tt.ptr<i32> -> tensor<16x8x!tt.ptr<i32>>
  %c = tt.load %to : tensor<16x8x!tt.ptr<i32>>
  %d = tt.dot %a, %b, %c : tensor<16x32xi8> * tensor<32x8xi8> -> tensor<16x8xi32>
  tt.store %to, %d : tensor<16x8x!tt.ptr<i32>>
  tt.return
}

// CHECK-LABEL: .entry fp8(
// TURING: mma.sync.aligned.m16n8k8.row.col.f32.f16.f16.f32
// AMPERE: mma.sync.aligned.m16n8k16.row.col.f32.f16.f16.f32
// ADA: mma.sync.aligned.m16n8k32.row.col.f32.e4m3.e4m3.f32
tt.func public @fp8(%x: f8E4M3FN, %out: !tt.ptr<f32>) {
  %a = tt.splat %x : f8E4M3FN -> tensor<16x32xf8E4M3FN>
  %b = tt.splat %x : f8E4M3FN -> tensor<32x8xf8E4M3FN>
  %to = tt.splat %out : !tt.ptr<f32> -> tensor<16x8x!tt.ptr<f32>>
  %c = tt.load %to : tensor<16x8x!tt.ptr<f32>>
  %d = tt.dot %a, %b, %c : tensor<16x32xf8E4M3FN> * tensor<32x8xf8E4M3FN> -> tensor<16x8xf32>
  tt.store %to, %d : tensor<16x8x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: .entry doubles(
// TURING: fma.rn.f64
// AMPERE: mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64
// ADA: fma.rn.f64
tt.func public @doubles(%x: f64, %out: !tt.ptr<f64>) {
  %a = tt.splat %x : f64 -> tensor<16x32xf64>
  %b = tt.splat %x : f64 -> tensor<32x8xf64>
  %to = tt.splat %out : !tt.ptr<f64> -> tensor<16x8x!tt.ptr<f64>>
  %c = tt.load %to : tensor<16x8x!tt.ptr<f64>>
  %d = tt.dot %a, %b, %c : tensor<16x32xf64> * tensor<32x8xf64> -> tensor<16x8xf64>
  tt.store %to, %d : tensor<16x8x!tt.ptr<f64>>
  tt.return
}

// CHECK-LABEL: .entry add_bf16(
// SWAPS: ld.volatile.global.b32
// SWAPS: atom.relaxed.gpu.global.cas.b32
// SWAPS: ld.volatile.global.b16
// SWAPS: atom.acq_rel.gpu.global.cas.b16
tt.func public @add_bf16(%x: bf16, %out: !tt.ptr<bf16> {tt.divisibility = 16 : i32}) {
  %at = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %outs = tt.splat %out : !tt.ptr<bf16> -> tensor<256x!tt.ptr<bf16>>
  %to = tt.addptr %outs, %at : tensor<256x!tt.ptr<bf16>>, tensor<256xi32>
  %xs = tt.splat %x : bf16 -> tensor<256xbf16>
  %0 = tt.atomic_rmw fadd, relaxed, gpu, %to, %xs : (tensor<256x!tt.ptr<bf16>>, tensor<256xbf16>) -> tensor<256xbf16>
  %1 = tt.atomic_rmw fadd, acq_rel, gpu, %out, %x : (!tt.ptr<bf16>, bf16) -> bf16
  tt.return
}

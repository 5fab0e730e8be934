// RUN: tt-translate %s --emit=asm | FileCheck %s
// RUN: %if ptxas %{ tt-translate %s --emit=obj -o %t.cubin %}

module attributes {ttg.target = "sm_90a"} {
gpu.module @kernels {

// CHECK-LABEL: .entry floats(
// CHECK: fma.rn.f32
// CHECK: rcp.approx.ftz.f32
// CHECK: div.rn.f32
// CHECK: sqrt.approx.f32
// CHECK: sqrt.rn.f32
// CHECK: rsqrt.approx.f32
// CHECK: mul.rn.f32 {{.*}}, 0f3FB8AA3B;
// CHECK: ex2.approx.ftz.f32
// CHECK: mul.rn.f32 {{.*}}, 0f3E800000;
// CHECK: max.NaN.f32
// CHECK: min.f32
gpu.func @floats(%p: !llvm.ptr<1>, %x: f32, %y: f32) kernel {
  %0 = arith.mulf %x, %y : f32
  %1 = arith.addf %0, %y : f32
  %2 = arith.divf %1, %y : f32
  %3 = tt.precise_divf %2, %y : f32
  %4 = math.sqrt %3 : f32
  %5 = tt.precise_sqrt %4 : f32
  %6 = math.rsqrt %5 : f32
  %7 = math.exp %6 : f32
  %four = arith.constant 4.0 : f32
  %8 = arith.divf %7, %four : f32
  %9 = arith.maximumf %8, %y : f32
  %10 = arith.minnumf %9, %x : f32
  simt.store %p, %10 : !llvm.ptr<1>, f32
  gpu.return
}

// Equal lanes are computed once.
// CHECK-LABEL: .entry unfused(
// CHECK: mul.rn.f32
// CHECK-NEXT: add.rn.f32
// CHECK-NOT: .rn.f32
// CHECK: st.global.v4.b32
gpu.func @unfused(%p: !llvm.ptr<1>, %x: f32) kernel attributes {"ttg.fp-fusion" = false} {
  %xs = vector.broadcast %x : f32 to vector<4xf32>
  %0 = arith.mulf %xs, %xs : vector<4xf32>
  %1 = arith.addf %0, %xs : vector<4xf32>
  simt.store %p, %1 : !llvm.ptr<1>, vector<4xf32>
  gpu.return
}

// ptxas would drop the mask of a converted low half that mov.b32 packs.
// CHECK-LABEL: .entry masked_conversions(
// CHECK: cvt.rn.satfinite.e4m3x2.f32
// CHECK: and.b16 [[LOW:%[a-z0-9]+]],
// CHECK-NOT: mov.b32 {{.*}}[[LOW]],
// CHECK: prmt.b32 {{.*}}, low, high, 0x5410;
gpu.func @masked_conversions(%p: !llvm.ptr<1>) kernel {
  %mask = arith.constant dense<0x33> : vector<4xi8>
  %x = simt.load %p : !llvm.ptr<1> -> vector<4xf32>
  %0 = tt.fp_to_fp %x, rounding = rtne : vector<4xf32> -> vector<4xf8E4M3FN>
  %1 = arith.bitcast %0 : vector<4xf8E4M3FN> to vector<4xi8>
  %2 = arith.andi %1, %mask : vector<4xi8>
  simt.store %p, %2 : !llvm.ptr<1>, vector<4xi8>
  gpu.return
}

// Halves are compared as they are. A widened result that meets another bit stays a predicate.
// CHECK-LABEL: .entry compared_pairs(
// CHECK-NOT: cvt.f32
// CHECK: setp.ltu.bf16 %
// CHECK-NOT: selp
// CHECK: xor.pred
gpu.func @compared_pairs(%p: !llvm.ptr<1>, %q: !llvm.ptr<1>, %n: i32) kernel {
  %c1 = arith.constant 1 : i32
  %x = simt.load %p : !llvm.ptr<1> -> vector<2xbf16>
  %y = simt.load %q : !llvm.ptr<1> -> vector<2xbf16>
  %less = arith.cmpf ult, %x, %y : vector<2xbf16>
  %wide = arith.extui %less : vector<2xi1> to vector<2xi32>
  %bit = arith.andi %n, %c1 : i32
  %bits = vector.broadcast %bit : i32 to vector<2xi32>
  %swaps = arith.cmpi ne, %wide, %bits : vector<2xi32>
  %0 = arith.select %swaps, %x, %y : vector<2xi1>, vector<2xbf16>
  simt.store %p, %0 : !llvm.ptr<1>, vector<2xbf16>
  gpu.return
}

// Selects between pairs share one mask for their two conditions.
// CHECK-LABEL: .entry selected_pairs(
// CHECK-COUNT-2: selp.b32
// CHECK-NOT: {{selp|prmt|mov.b32.*[{]}}
// CHECK: ret;
gpu.func @selected_pairs(%p: !llvm.ptr<1>, %q: !llvm.ptr<1>, %low: i1, %high: i1) kernel {
  %c = vector.from_elements %low, %high : vector<2xi1>
  %x = simt.load %p : !llvm.ptr<1> -> vector<2xf16>
  %y = simt.load %q : !llvm.ptr<1> -> vector<2xf16>
  %0 = arith.select %c, %x, %y : vector<2xi1>, vector<2xf16>
  %1 = arith.select %c, %y, %x : vector<2xi1>, vector<2xf16>
  simt.store %p, %0 : !llvm.ptr<1>, vector<2xf16>
  simt.store %q, %1 : !llvm.ptr<1>, vector<2xf16>
  gpu.return
}

// Pairs stay packed from the load, through the loop, to the conversion.
// CHECK-LABEL: .entry pairs(
// CHECK: ld.global.b32
// CHECK-NOT: {{prmt|mov.b32.*[{]}}
// CHECK: fma.rn.bf16x2
// CHECK-NOT: {{prmt|mov.b32.*[{]}}
// CHECK: cvt.rn.satfinite.e4m3x2.f32
// CHECK: cvt.rn.f16x2.e4m3x2
// CHECK: cvt.rz.bf16x2.f32
gpu.func @pairs(%p: !llvm.ptr<1>, %n: i32) kernel {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %v = simt.load %p : !llvm.ptr<1> -> vector<2xbf16>
  %r = scf.for %i = %c0 to %n step %c1 iter_args(%acc = %v) -> (vector<2xbf16>) : i32 {
    %0 = arith.mulf %acc, %v : vector<2xbf16>
    %1 = arith.addf %0, %v : vector<2xbf16>
    scf.yield %1 : vector<2xbf16>
  }
  %2 = tt.fp_to_fp %r, rounding = rtne : vector<2xbf16> -> vector<2xf8E4M3FN>
  %3 = tt.fp_to_fp %2 : vector<2xf8E4M3FN> -> vector<2xf32>
  %4 = tt.fp_to_fp %3, rounding = rtz : vector<2xf32> -> vector<2xbf16>
  simt.store %p, %4 : !llvm.ptr<1>, vector<2xbf16>
  gpu.return
}

// A quotient and a remainder share one division, and a divisor of zero is no reason to drop the store.
// CHECK-LABEL: .entry integers(
// CHECK: div.s32
// CHECK-NOT: {{div|rem}}
// CHECK: mul.{{hi|wide}}.u32
// CHECK: st.global.b32
gpu.func @integers(%p: !llvm.ptr<1>, %x: i32, %y: i32) kernel {
  %c0 = arith.constant 0 : i32
  %0 = arith.divsi %x, %y : i32
  %1 = arith.remsi %x, %y : i32
  %2 = tt.mulhiui %0, %1 : i32
  %3 = arith.divui %x, %c0 : i32
  %4 = arith.addi %2, %3 : i32
  simt.store %p, %4 : !llvm.ptr<1>, i32
  gpu.return
}

// CHECK-LABEL: .entry both_halves(
// CHECK: mul.wide.u32
// CHECK-NOT: mul.
// CHECK: st.global.b32
gpu.func @both_halves(%p: !llvm.ptr<1>, %x: i32, %y: i32) kernel {
  %high = tt.mulhiui %x, %y : i32
  %low = arith.muli %y, %x : i32
  %0 = arith.xori %high, %low : i32
  simt.store %p, %0 : !llvm.ptr<1>, i32
  gpu.return
}

// CHECK-LABEL: .entry assembly(
// CHECK-COUNT-2: prmt.b32 %r{{[0-9]+}}, %r{{[0-9]+}}, 0, 0x0123; // "a $ sign"
// CHECK: st.global.v2.b32
gpu.func @assembly(%p: !llvm.ptr<1>) kernel {
  %v = simt.load %p : !llvm.ptr<1> -> vector<8xi8>
  %r = tt.elementwise_inline_asm "prmt.b32 $0, $1, 0, 0x0123; // \22a $$ sign\22"
      {constraints = "=r, r", packed_element = 4 : i32, pure = true} %v : vector<8xi8> -> vector<8xi8>
  simt.store %p, %r : !llvm.ptr<1>, vector<8xi8>
  gpu.return
}
}
}

// Triton 2's spellings are read as today's, and compute what they did.
// RUN: tt-opt %s | FileCheck %s
// RUN: tt-run %s --device=interp --entry=indices | FileCheck %s --check-prefix=INDICES
// RUN: tt-run %s --device=interp --entry=float8 | FileCheck %s --check-prefix=FLOAT8

// CHECK-LABEL: tt.func public @spellings
func public @spellings(%p: !tt.ptr<f32>, %c: i1, %a: tensor<32x16xf16>, %acc: tensor<16x16xf32>) {
  // CHECK: tt.get_program_id y : i32
  %id = tt.get_program_id {axis = 1 : i32} : i32
  // CHECK: tt.addptr %arg0, %0 : !tt.ptr<f32>, i32
  %q = tt.addptr %p, %id : !tt.ptr<f32>
  // CHECK: tt.load %1, %arg1 cacheModifier = cg : !tt.ptr<f32>
  %x = tt.load %q, %c {cache = 3 : i32, evict = 1 : i32, isVolatile = false} : f32
  // CHECK: tt.load %1, %arg1 : !tt.ptr<f32>
  %y = "tt.load"(%q, %c) {operand_segment_sizes = dense<[1, 1, 0]> : vector<3xi32>} : (!tt.ptr<f32>, i1) -> f32
  // CHECK: tt.atomic_rmw fadd, acq_rel, gpu, %1, %2 :
  %old = "tt.atomic_rmw"(%q, %x) {atomic_rmw_op = 5 : i32} : (!tt.ptr<f32>, f32) -> f32
  // CHECK: tt.extern_elementwise %3, %4 {libname = "", libpath = "", pure = true, symbol = "__nv_powf"}
  %z = tt.ext_elemwise %y, %old {libname = "", libpath = "", symbol = "__nv_powf"} : f32, f32 -> f32
  // CHECK: tt.splat %5 : f32 -> tensor<4xf32>
  %all = tt.broadcast %z : (f32) -> tensor<4xf32>
  // CHECK: %[[AT:.*]] = tt.trans %arg2 {order = array<i32: 1, 0>}
  // CHECK: tt.dot %[[AT]], %arg2, %arg3, inputPrecision = tf32 :
  %d = tt.dot %a, %a, %acc {allowTF32 = true, transA = true, transB = false} : tensor<32x16xf16> * tensor<32x16xf16> -> tensor<16x16xf32>
  // CHECK: tt.clampf {{.*}} propagateNan = all
  %clamped = "tt.clampf"(%x, %y, %z) <{propagateNan = 65535 : i32}> : (f32, f32, f32) -> f32
  // CHECK: tt.print "none" {hex = false, isSigned = array<i32>}
  // CHECK: arith.maxnumf
  tt.printf "none"
  %peak = tt.reduce %all {axis = 0 : i32, redOp = 12 : i32} : tensor<4xf32> -> f32
  // CHECK: cf.cond_br
  cond_br %c, ^store, ^end
^store:
  // CHECK: tt.store %1, %{{.*}} : !tt.ptr<f32>
  tt.store %q, %peak : f32
  br ^end
^end:
  return
}

// The lower index wins a tie, and -1 is the largest unsigned number.
// INDICES: [1, 0]
// INDICES: [2, 3]
// INDICES: [0, 1, 1, 0]
func.func public @indices() -> (tensor<2xi32>, tensor<2xi32>, tensor<4xi32>) {
  %flat = arith.constant dense<[3, 7, -1, 7, 5, 5, -2, -1]> : tensor<8xi32>
  %x = tt.view %flat : (tensor<8xi32>) -> tensor<2x4xi32>
  %argmax = tt.reduce %x {axis = 1 : i32, redOp = 8 : i32} : tensor<2x4xi32> -> tensor<2xi32>
  %argumax = tt.reduce %x {axis = 1 : i32, redOp = 10 : i32} : tensor<2x4xi32> -> tensor<2xi32>
  %floats = arith.constant dense<[[1.0, 2.0, 3.0, 4.0], [1.0, 0.5, -3.0, 5.0]]> : tensor<2x4xf32>
  %argfmin = tt.reduce %floats {axis = 0 : i32, redOp = 13 : i32} : tensor<2x4xf32> -> tensor<4xi32>
  return %argmax, %argumax, %argfmin : tensor<2xi32>, tensor<2xi32>, tensor<4xi32>
}

// 0x78 is 1 and 0x7F the largest. 1.0625 lies halfway to the next number.
// FLOAT8: [1.000000e+00, -1.875000e+00]
// FLOAT8: [121, -7]
func.func public @float8() -> (tensor<2xf32>, tensor<2xi8>) {
  %bytes = arith.constant dense<[0x78, 0xFF]> : tensor<2xi8>
  %small = tt.bitcast %bytes : tensor<2xi8> -> tensor<2x!tt.f8>
  %wide = tt.fp_to_fp %small : tensor<2x!tt.f8> -> tensor<2xf32>
  %ties = arith.constant dense<[1.0625, -1.0625]> : tensor<2xf32>
  %narrow = tt.fp_to_fp %ties : tensor<2xf32> -> tensor<2x!tt.f8>
  %bits = tt.bitcast %narrow : tensor<2x!tt.f8> -> tensor<2xi8>
  func.return %wide, %bits : tensor<2xf32>, tensor<2xi8>
}

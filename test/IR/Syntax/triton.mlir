// Triton's ops, as they are printed. Both forms must give this text back.
// RUN: grep -v '^//' %s > %t
// RUN: tt-opt %s | diff %t -
// RUN: tt-opt %s --mlir-print-op-generic --mlir-print-debuginfo | tt-opt | diff %t -
module {
  tt.func private @twice(%arg0: f32 {a.note}) -> (f32 {a.note}, f32) {
    tt.return %arg0, %arg0 : f32, f32
  }
  tt.func public @elementwise(%arg0: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %arg1: i32, %arg2: f32) attributes {noinline = false} {
    %0 = tt.get_program_id x : i32
    %1 = tt.get_num_programs z : i32
    %2 = arith.addi %0, %1 overflow<nsw, nuw> : i32
    %3 = arith.divsi %2, %arg1 exact : i32
    %4 = tt.make_range {end = 16 : i32, start = 0 : i32} : tensor<16xi32>
    %5 = tt.splat %3 : i32 -> tensor<16xi32>
    %6 = arith.cmpi slt, %4, %5 : tensor<16xi32>
    %7 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
    %8 = tt.addptr %7, %4 : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
    %9 = arith.constant dense<1.000000e+00> : tensor<16xf32>
    %10 = tt.load %8, %6, %9 cacheModifier = cg evictionPolicy = evict_last {isVolatile = true} : tensor<16x!tt.ptr<f32>>
    %11 = math.exp %10 fastmath<fast> : tensor<16xf32>
    %12 = math.fma %11, %10, %9 : tensor<16xf32>
    %13 = tt.clampf %12, %10, %9, propagateNan = all : tensor<16xf32>
    %14 = tt.fp_to_fp %13, rounding = rtz : tensor<16xf32> -> tensor<16xf16>
    %15 = arith.extf %14 : tensor<16xf16> to tensor<16xf32>
    %16 = arith.truncf %15 toward_zero : tensor<16xf32> to tensor<16xbf16>
    %17 = tt.bitcast %16 : tensor<16xbf16> -> tensor<16xi16>
    %18 = arith.select %6, %15, %9 : tensor<16xi1>, tensor<16xf32>
    %19 = tt.extern_elementwise %18 {libname = "", libpath = "", pure = true, symbol = "__nv_tanhf"} : (tensor<16xf32>) -> tensor<16xf32>
    %20 = tt.elementwise_inline_asm "mov.b32 $0, $1;" {constraints = "=r,r", packed_element = 1 : i32, pure = true} %19 : tensor<16xf32> -> tensor<16xf32>
    %21 = tt.atomic_rmw fadd, acq_rel, gpu, %8, %20, %6 : (tensor<16x!tt.ptr<f32>>, tensor<16xf32>, tensor<16xi1>) -> tensor<16xf32>
    %22 = tt.atomic_cas acquire, sys, %8, %21, %9 : (tensor<16x!tt.ptr<f32>>, tensor<16xf32>, tensor<16xf32>) -> tensor<16xf32>
    %23 = tt.ptr_to_int %8 : tensor<16x!tt.ptr<f32>> -> tensor<16xi64>
    %24 = tt.int_to_ptr %23 : tensor<16xi64> -> tensor<16x!tt.ptr<f32>>
    %25:2 = tt.call @twice(%arg2) : (f32) -> (f32, f32)
    %26:2 = arith.mulsi_extended %4, %5 : tensor<16xi32>
    tt.print "x: " {hex = false, isSigned = array<i32: 0, 1, 1>} : %25#1, %26#1, %17 : f32, tensor<16xi32>, tensor<16xi16>
    tt.assert %6, "in \22range\22\0A" : tensor<16xi1>
    gpu.barrier
    tt.store %24, %22, %6 cacheModifier = cs : tensor<16x!tt.ptr<f32>>
    tt.return
  }
  tt.func public @shapes(%arg0: !tt.ptr<f32>) {
    %0 = tt.make_range {end = 16 : i32, start = 0 : i32} : tensor<16xi32>
    %1 = tt.splat %arg0 : !tt.ptr<f32> -> tensor<16x!tt.ptr<f32>>
    %2 = tt.addptr %1, %0 : tensor<16x!tt.ptr<f32>>, tensor<16xi32>
    %3 = tt.load %2 : tensor<16x!tt.ptr<f32>>
    %4 = tt.expand_dims %3 {axis = 1 : i32} : tensor<16xf32> -> tensor<16x1xf32>
    %5 = tt.broadcast %4 : tensor<16x1xf32> -> tensor<16x16xf32>
    %6 = tt.trans %5 {order = array<i32: 1, 0>} : tensor<16x16xf32> -> tensor<16x16xf32>
    %7 = arith.truncf %6 : tensor<16x16xf32> to tensor<16x16xf16>
    %8 = tt.dot %7, %7, %5, inputPrecision = tf32 : tensor<16x16xf16> * tensor<16x16xf16> -> tensor<16x16xf32>
    %9 = arith.fptosi %8 : tensor<16x16xf32> to tensor<16x16xi8>
    %10 = arith.constant dense<127> : tensor<16x1xi8>
    %11 = tt.dot_scaled %9 scale %10, %7, %8 lhs = e4m3 rhs = fp16 {fastMath = false} : tensor<16x16xi8>, tensor<16x1xi8> * tensor<16x16xf16> -> tensor<16x16xf32>
    %12 = "tt.reduce"(%11) <{axis = 1 : i32}> ({
    ^bb0(%arg1: f32, %arg2: f32):
      %13 = arith.addf %arg1, %arg2 : f32
      tt.reduce.return %13 : f32
    }) : (tensor<16x16xf32>) -> tensor<16xf32>
    %14 = "tt.scan"(%12) <{axis = 0 : i32, reverse = true}> ({
    ^bb0(%arg3: f32, %arg4: f32):
      %15 = arith.maxnumf %arg3, %arg4 : f32
      tt.scan.return %15 : f32
    }) : (tensor<16xf32>) -> tensor<16xf32>
    %16 = "tt.map_elementwise"(%14) <{pack = 1 : i32}> ({
    ^bb0(%arg5: f32):
      %17 = arith.negf %arg5 : f32
      tt.map_elementwise.return %17 : f32
    }) : (tensor<16xf32>) -> tensor<16xf32>
    %18 = tt.join %16, %3 : tensor<16xf32> -> tensor<16x2xf32>
    %19:2 = tt.split %18 : tensor<16x2xf32> -> tensor<16xf32>
    %20 = tt.cat %19#0, %19#1 : tensor<16xf32> -> tensor<32xf32>
    %21 = tt.reshape %20 allow_reorder : tensor<32xf32> -> tensor<32xf32>
    %22 = tt.histogram %0 : tensor<16xi32> -> tensor<16xi32>
    %23 = tt.gather %21[%22] {axis = 0 : i32} : (tensor<32xf32>, tensor<16xi32>) -> tensor<16xf32>
    tt.store %2, %23 : tensor<16x!tt.ptr<f32>>
    tt.return
  }
  tt.func public @views(%arg0: !tt.ptr<f16>, %arg1: i32, %arg2: i64) {
    %0 = arith.constant 1 : i64
    %1 = tt.make_tensor_ptr %arg0, [%arg2, %arg2], [%arg2, %0], [%arg1, %arg1] {order = array<i32: 1, 0>} : !tt.ptr<tensor<16x16xf16>>
    %2 = tt.advance %1, [%arg1, %arg1] : !tt.ptr<tensor<16x16xf16>>
    %3 = tt.load %2 {boundaryCheck = array<i32: 0, 1>, padding = 2 : i32} : !tt.ptr<tensor<16x16xf16>>
    %4 = tt.make_tensor_descriptor %arg0, [%arg1, %arg1], [%arg2, %0] : !tt.ptr<f16>, !tt.tensordesc<tensor<16x16xf16>>
    %5 = tt.descriptor_load %4[%arg1, %arg1] : !tt.tensordesc<tensor<16x16xf16>> -> tensor<16x16xf16>
    tt.descriptor_store %4[%arg1, %arg1], %3 : !tt.tensordesc<tensor<16x16xf16>>, tensor<16x16xf16>
    tt.descriptor_reduce add, %4[%arg1, %arg1], %5 : !tt.tensordesc<tensor<16x16xf16>>, tensor<16x16xf16>
    %6 = tt.make_tensor_descriptor %arg0, [%arg1, %arg1], [%arg2, %0] : !tt.ptr<f16>, !tt.tensordesc<tensor<1x16xf16>>
    %7 = tt.make_range {end = 16 : i32, start = 0 : i32} : tensor<16xi32>
    %8 = tt.descriptor_gather %6[%7, %arg1] : (!tt.tensordesc<tensor<1x16xf16>>, tensor<16xi32>, i32) -> tensor<16x16xf16>
    tt.descriptor_scatter %6[%7, %arg1], %8 : !tt.tensordesc<tensor<1x16xf16>>, tensor<16xi32>, i32, tensor<16x16xf16>
    tt.return
  }
}

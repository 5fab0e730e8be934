// Limits of ptxas that the interpreter cannot see.

// RUN: tt-opt %s --target=sm_90a --num-warps=4 --stop-after=tritongpu-warp-specialize | FileCheck %s
// RUN: tt-opt %s --target=sm_90a --num-warps=4 --disable-pass=tritongpu-merge-trips | tt-translate --emit=asm \
// RUN:   | FileCheck %s --check-prefix=PTX

// It must fit an instruction into the 128 registers that two blocks are launched with, though their consumers get more.
// PTX-LABEL: .entry wide_tma(
// PTX: .maxnreg 128
// PTX-NOT: m64n256
// PTX-COUNT-4: m64n128k16
tt.func public @wide(%a: !tt.ptr<f16>, %b: !tt.ptr<f16>, %c: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %stride = arith.constant 256 : i64
  %zero = arith.constant dense<0.0> : tensor<64x256xf32>
  %da = tt.make_tensor_descriptor %a, [%c256, %c256], [%stride, %one] : <f16>, <tensor<64x32xf16>>
  %db = tt.make_tensor_descriptor %b, [%c256, %c256], [%stride, %one] : <f16>, <tensor<32x256xf16>>
  %dc = tt.make_tensor_descriptor %c, [%c256, %c256], [%stride, %one] : <f32>, <tensor<64x256xf32>>
  %total = scf.for %k = %c0 to %n step %c32 iter_args(%sum = %zero) -> tensor<64x256xf32> : i32 {
    %x = tt.descriptor_load %da[%c0, %k] : !tt.tensordesc<tensor<64x32xf16>> -> tensor<64x32xf16>
    %y = tt.descriptor_load %db[%k, %c0] : !tt.tensordesc<tensor<32x256xf16>> -> tensor<32x256xf16>
    %next = tt.dot %x, %y, %sum : tensor<64x32xf16> * tensor<32x256xf16> -> tensor<64x256xf32>
    scf.yield %next : tensor<64x256xf32>
  }
  tt.descriptor_store %dc[%c0, %c0], %total : !tt.tensordesc<tensor<64x256xf32>>, tensor<64x256xf32>
  tt.return
}

// It may overwrite an A that stays in registers from one trip to the next.
// CHECK-LABEL: @shared_operand(
// CHECK: ttng.warp_group_dot {{.*}} : !ttg.memdesc<64x32xf16
// CHECK: ttng.warp_group_dot {{.*}} : tensor<64x32xf16
// CHECK-LABEL: @shared_operand_tma(
// CHECK: ttng.warp_group_dot {{.*}} : !ttg.memdesc<64x32xf16
// CHECK: ttng.warp_group_dot {{.*}} : tensor<64x32xf16
// Only one warp issues TMA, so only that one waits for a free stage. The others could miss a phase.
// CHECK: ttg.warp_return
// CHECK: ttng.wait_barrier {{.*}}{leader}
// CHECK-NEXT: ttng.barrier_expect
tt.func public @shared_operand(%a: !tt.ptr<f16>, %b: !tt.ptr<f16>, %bias: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                               %c: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %stride = arith.constant 256 : i64
  %zero = arith.constant dense<0.0> : tensor<64x32xf32>
  %da = tt.make_tensor_descriptor %a, [%c256, %c256], [%stride, %one] : <f16>, <tensor<64x32xf16>>
  %db = tt.make_tensor_descriptor %b, [%c256, %c256], [%stride, %one] : <f16>, <tensor<32x32xf16>>
  %dc = tt.make_tensor_descriptor %c, [%c256, %c256], [%stride, %one] : <f32>, <tensor<64x32xf32>>
  %range = tt.make_range {start = 0 : i32, end = 2048 : i32} : tensor<2048xi32>
  %offsets = tt.reshape %range : tensor<2048xi32> -> tensor<64x32xi32>
  %query = tt.descriptor_load %da[%c0, %c0] : !tt.tensordesc<tensor<64x32xf16>> -> tensor<64x32xf16>
  %doubled = arith.addf %query, %query : tensor<64x32xf16>
  %total = scf.for %k = %c0 to %n step %c32 iter_args(%sum = %zero) -> tensor<64x32xf32> : i32 {
    %keys = tt.descriptor_load %db[%k, %c0] : !tt.tensordesc<tensor<32x32xf16>> -> tensor<32x32xf16>
    %scores = tt.dot %doubled, %keys, %zero : tensor<64x32xf16> * tensor<32x32xf16> -> tensor<64x32xf32>
    %odds = arith.truncf %scores : tensor<64x32xf32> to tensor<64x32xf16>
    %next = tt.dot %odds, %keys, %sum : tensor<64x32xf16> * tensor<32x32xf16> -> tensor<64x32xf32>
    %first = tt.addptr %bias, %k : !tt.ptr<f32>, i32
    %firsts = tt.splat %first : !tt.ptr<f32> -> tensor<64x32x!tt.ptr<f32>>
    %pointers = tt.addptr %firsts, %offsets : tensor<64x32x!tt.ptr<f32>>, tensor<64x32xi32>
    %gathered = tt.load %pointers : tensor<64x32x!tt.ptr<f32>>
    %more = arith.addf %next, %gathered : tensor<64x32xf32>
    scf.yield %more : tensor<64x32xf32>
  }
  tt.descriptor_store %dc[%c0, %c0], %total : !tt.tensordesc<tensor<64x32xf32>>, tensor<64x32xf32>
  tt.return
}

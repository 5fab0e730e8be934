// RUN: tt-opt %s --target=sm_90a --stop-after=tritongpu-overlap-dots | FileCheck %s
// RUN: tt-opt %s --target=sm_90a -o %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=3 160
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=2 32

!queries = tensor<64x128xf16>
!keys = tensor<32x128xf16>
!scores = tensor<64x32xf32>
!sums = tensor<64x128xf32>

// The sums are larger than the scores, so they are rescaled while the next first dot runs. The loop carries the factors.
// CHECK-LABEL: @attention_tma(
// CHECK: scf.for {{.*}}tensor<64x1xf32
// CHECK: ttng.warp_group_dot {{.*}}isAsync = true
// CHECK-NEXT: ttng.wait_barrier
// CHECK-NEXT: %[[SCALED:.*]] = arith.mulf
// CHECK-NEXT: ttng.warp_group_dot %{{.*}}, %{{.*}}, %[[SCALED]] {{.*}}isAsync = true
// CHECK-NOT: arith.mulf {{.*}}64x128
// CHECK: scf.yield
tt.func public @attention(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %c512 = arith.constant 512 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 128 : i64
  %three = arith.constant dense<3.0> : tensor<64xf32>
  %no_scores = arith.constant dense<0.0> : !scores
  %no_sums = arith.constant dense<0.0> : !sums
  %id = tt.get_program_id x : i32
  %row = arith.muli %id, %c64 : i32
  %all_queries = tt.make_tensor_descriptor %in, [%c512, %c128], [%pitch, %one] : <f16>, <!queries>
  %all_keys = tt.make_tensor_descriptor %in, [%c512, %c128], [%pitch, %one] : <f16>, <!keys>
  %query = tt.descriptor_load %all_queries[%row, %c0] : !tt.tensordesc<!queries> -> !queries
  %total = scf.for %k = %c0 to %n step %c32 iter_args(%sums = %no_sums) -> (!sums) : i32 {
    %keys = tt.descriptor_load %all_keys[%k, %c0] : !tt.tensordesc<!keys> -> !keys
    %turned = tt.trans %keys {order = array<i32: 1, 0>} : !keys -> tensor<128x32xf16>
    %scores = tt.dot %query, %turned, %no_scores : !queries * tensor<128x32xf16> -> !scores
    %most = "tt.reduce"(%scores) <{axis = 1 : i32}> ({
    ^bb0(%a: f32, %b: f32):
      %c = arith.maxnumf %a, %b : f32
      tt.reduce.return %c : f32
    }) : (!scores) -> tensor<64xf32>
    %factor = arith.remf %most, %three : tensor<64xf32>
    %column = tt.expand_dims %factor {axis = 1 : i32} : tensor<64xf32> -> tensor<64x1xf32>
    %factors = tt.broadcast %column : tensor<64x1xf32> -> !sums
    %scaled = arith.mulf %sums, %factors : !sums
    %below = arith.addi %k, %c64 : i32
    %values = tt.descriptor_load %all_keys[%below, %c0] : !tt.tensordesc<!keys> -> !keys
    %odds = arith.truncf %scores : !scores to tensor<64x32xf16>
    %next = tt.dot %odds, %values, %scaled : tensor<64x32xf16> * !keys -> !sums
    scf.yield %next : !sums
  }
  %all_sums = tt.make_tensor_descriptor %out, [%c512, %c128], [%pitch, %one] : <f32>, <!sums>
  tt.descriptor_store %all_sums[%row, %c0], %total : !tt.tensordesc<!sums>, !sums
  tt.return
}

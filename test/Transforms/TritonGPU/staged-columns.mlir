// RUN: tt-opt %s --target=sm_90a --num-warps=4 | tt-translate --emit=asm | FileCheck %s --implicit-check-not=.shared.b8

// Keys of one byte that lie along the first dimension are read from their stage along it, in whole vectors.
// CHECK: ld.shared.v4.b32
// CHECK: st.shared.v4.b32
// CHECK-NOT: .entry
// CHECK: wgmma.mma_async
!offsets = tensor<64x64xi32>
!sums = tensor<64x64xf32>
!halves = tensor<64x64xf16>
!bytes = tensor<64x64x!tt.ptr<f8E4M3FN>>

tt.func @columns(%queries: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %keys: !tt.ptr<f8E4M3FN> {tt.divisibility = 16 : i32},
                 %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %steps: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %width = arith.constant dense<64> : !offsets
  %tile = arith.constant dense<4096> : !offsets
  %zeros = arith.constant dense<0.0> : !sums
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %i = tt.broadcast %column : tensor<64x1xi32> -> !offsets
  %j = tt.broadcast %row : tensor<1x64xi32> -> !offsets
  %rows = arith.muli %i, %width : !offsets
  %by_rows = arith.addi %rows, %j : !offsets
  %columns = arith.muli %j, %width : !offsets
  %by_columns = arith.addi %columns, %i : !offsets
  %q_base = tt.splat %queries : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %q_at = tt.addptr %q_base, %by_rows : tensor<64x64x!tt.ptr<f16>>, !offsets
  %q = tt.load %q_at : tensor<64x64x!tt.ptr<f16>>
  %k_base = tt.splat %keys : !tt.ptr<f8E4M3FN> -> !bytes
  %k_first = tt.addptr %k_base, %by_columns : !bytes, !offsets
  %last:2 = scf.for %step = %c0 to %steps step %c1 iter_args(%sum = %zeros, %k_at = %k_first) -> (!sums, !bytes) : i32 {
    %narrow = tt.load %k_at : !bytes
    %k = tt.fp_to_fp %narrow : tensor<64x64xf8E4M3FN> -> !halves
    %scores = tt.dot %q, %k, %zeros : !halves * !halves -> !sums
    %weights = arith.truncf %scores : !sums to !halves
    %next = tt.dot %weights, %q, %sum : !halves * !halves -> !sums
    %k_next = tt.addptr %k_at, %tile : !bytes, !offsets
    scf.yield %next, %k_next : !sums, !bytes
  }
  %out_base = tt.splat %out : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %out_at = tt.addptr %out_base, %by_rows : tensor<64x64x!tt.ptr<f32>>, !offsets
  tt.store %out_at, %last#0 : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

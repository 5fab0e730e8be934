// A producer that walks from row to row cannot start in the middle, so its programs stay whole.
// RUN: tt-opt %s --target=sm_90a --stop-after=tritongpu-relay-programs -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=ttng.workspace < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=13 128
// CHECK: ttg.rounds

!line = tensor<64xi32>
!offsets = tensor<64x64xi32>
!keys = tensor<64x64xf16>
!sums = tensor<64x64xf32>
tt.func public @walk(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c4096 = arith.constant 4096 : i32
  %five = arith.constant dense<5> : !line
  %last = arith.constant dense<511> : !line
  %stride = arith.constant dense<64> : !offsets
  %zeros = arith.constant dense<0.0> : !sums
  %query = arith.constant dense<1.0> : !keys
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : !line
  %across = tt.expand_dims %range {axis = 0 : i32} : !line -> tensor<1x64xi32>
  %columns = tt.broadcast %across : tensor<1x64xi32> -> !offsets
  %base = tt.splat %in : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %end:2 = scf.for %i = %c0 to %n step %c1 iter_args(%rows = %range, %sum = %zeros) -> (!line, !sums) : i32 {
    %down = tt.expand_dims %rows {axis = 1 : i32} : !line -> tensor<64x1xi32>
    %spread = tt.broadcast %down : tensor<64x1xi32> -> !offsets
    %starts = arith.muli %spread, %stride : !offsets
    %offsets = arith.addi %starts, %columns : !offsets
    %from = tt.addptr %base, %offsets : tensor<64x64x!tt.ptr<f16>>, !offsets
    %keys = tt.load %from : tensor<64x64x!tt.ptr<f16>>
    %scores = tt.dot %query, %keys, %zeros : !keys * !keys -> !sums
    %odds = arith.truncf %scores : !sums to !keys
    %more = tt.dot %odds, %keys, %sum : !keys * !keys -> !sums
    %scaled = arith.muli %rows, %five : !line
    %next = arith.andi %scaled, %last : !line
    scf.yield %next, %more : !line, !sums
  }
  %id = tt.get_program_id x : i32
  %first = arith.muli %id, %c4096 : i32
  %tile = tt.addptr %out, %first : !tt.ptr<f32>, i32
  %tiles = tt.splat %tile : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>>
  %all = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %to = tt.addptr %tiles, %all : tensor<4096x!tt.ptr<f32>>, tensor<4096xi32>
  %flat = tt.reshape %end#1 : !sums -> tensor<4096xf32>
  tt.store %to, %flat : tensor<4096x!tt.ptr<f32>>
  tt.return
}

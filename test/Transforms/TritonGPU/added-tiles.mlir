// RUN: tt-opt %s --target=sm_90a --remarks -o %t.mlir 2>&1 | FileCheck %s
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=5 3

// A matrix that a loop adds to its scores comes by TMA, like the operands.
// CHECK-COUNT-3: remark: loaded by TMA
// CHECK-NOT: gathered

// In the general kernel, five stages would keep out a second block.
// RUN: tt-opt %s --target=sm_90a --num-warps=4 --num-stages=5 --disable-pass=triton-specialize-tiles \
// RUN:   --disable-pass=tritongpu-plan-roles --stop-after=tritongpu-pipeline | FileCheck %s --check-prefix=STAGES
// STAGES: ttg.local_alloc : () -> !ttg.memdesc<4x64x64xf16

// Where a short loop is followed by plain stores, only small grids get a producer.
// RUN: sed "s/to %%trips/to %%c2/; /%%again =/d; s/yield %%again/yield %%scores/" %s \
// RUN:   | tt-opt --target=sm_90a --remarks -o /dev/null 2>&1 | FileCheck %s --check-prefix=SHORT
// SHORT: gets no producer warps, since its loop is short, and its stores cannot use TMA
!offsets = tensor<64x64xi32>
!pointers = tensor<64x64x!tt.ptr<f16>>
!halves = tensor<64x64xf16>
!sums = tensor<64x64xf32>

tt.func public @biased(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                       %biases: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32>, %trips: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c2 = arith.constant 2 : i32
  %size = arith.constant 4096 : i32
  %pitch = arith.constant dense<64> : !offsets
  %zeros = arith.constant dense<0.0> : !sums
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %down = tt.expand_dims %range {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %across = tt.expand_dims %range {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  %i = tt.broadcast %down : tensor<64x1xi32> -> !offsets
  %j = tt.broadcast %across : tensor<1x64xi32> -> !offsets
  %rows = arith.muli %i, %pitch : !offsets
  %tile = arith.addi %rows, %j : !offsets
  %all_a = tt.splat %a : !tt.ptr<f16> -> !pointers
  %all_b = tt.splat %b : !tt.ptr<f16> -> !pointers
  %all_biases = tt.splat %biases : !tt.ptr<f16> -> !pointers
  %total = scf.for %k = %c0 to %trips step %c1 iter_args(%old = %zeros) -> (!sums) : i32 {
    %start = arith.muli %k, %size : i32
    %starts = tt.splat %start : i32 -> !offsets
    %at = arith.addi %starts, %tile : !offsets
    %at_a = tt.addptr %all_a, %at : !pointers, !offsets
    %at_b = tt.addptr %all_b, %at : !pointers, !offsets
    %at_bias = tt.addptr %all_biases, %at : !pointers, !offsets
    %x = tt.load %at_a : !pointers
    %y = tt.load %at_b : !pointers
    %bias = tt.load %at_bias : !pointers
    %scores = tt.dot %x, %y, %zeros : !halves * !halves -> !sums
    %wide = arith.extf %bias : !halves to !sums
    %greater = arith.maximumf %scores, %wide : !sums
    %odds = arith.truncf %greater : !sums to !halves
    %again = tt.dot %odds, %y, %old : !halves * !halves -> !sums
    scf.yield %again : !sums
  }
  %id = tt.get_program_id x : i32
  %first = arith.muli %id, %size : i32
  %own = tt.addptr %out, %first : !tt.ptr<f32>, i32
  %all_out = tt.splat %own : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %turned = tt.trans %tile {order = array<i32: 1, 0>} : !offsets -> !offsets
  %to = tt.addptr %all_out, %turned : tensor<64x64x!tt.ptr<f32>>, !offsets
  %lower = arith.cmpi sle, %j, %i : !offsets
  tt.store %to, %total, %lower : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// The columns start where memory says, and wrap at a size of which nothing is known.

// RUN: tt-opt %s --target=sm_90a --num-warps=4 --remarks -o %t.mlir 2>&1 | FileCheck %s
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 136
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 137

// A variant can assume the size's alignment, and leave the sign to a test in the kernel.
// CHECK: remark: a variant with wider accesses runs when argument 3 is a multiple of 8
// CHECK: remark: this load takes wide accesses where a test finds that it divides no negative index

// The kernel itself needs a register for each element, beside its sums.
// CHECK: remark: uses 8 warps instead of 4, since unaligned operands take many registers
// CHECK-NOT: instead of 4
!line = tensor<128xi32>
!offsets = tensor<64x128xi32>
!pointers = tensor<64x128x!tt.ptr<f16>>
!sums = tensor<128x128xf32>

tt.func public @gram(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %starts: !tt.ptr<i8>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %zeros = arith.constant dense<0.0> : !sums
  %byte = tt.load %starts : !tt.ptr<i8>
  %block = arith.extsi %byte : i8 to i32
  %start = arith.muli %block, %c128 : i32
  %range = tt.make_range {start = 0 : i32, end = 128 : i32} : !line
  %first = tt.splat %start : i32 -> !line
  %size = tt.splat %n : i32 -> !line
  %columns = arith.addi %first, %range : !line
  %wrapped = arith.remsi %columns, %size : !line
  %across = tt.expand_dims %wrapped {axis = 0 : i32} : !line -> tensor<1x128xi32>
  %j = tt.broadcast %across : tensor<1x128xi32> -> !offsets
  %rows = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %down = tt.expand_dims %rows {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %i = tt.broadcast %down : tensor<64x1xi32> -> !offsets
  %stride = tt.splat %n : i32 -> !offsets
  %lines = arith.muli %i, %stride : !offsets
  %offsets = arith.addi %lines, %j : !offsets
  %total = scf.for %k = %c0 to %n step %c64 iter_args(%old = %zeros) -> (!sums) : i32 {
    %skipped = arith.muli %k, %n : i32
    %base = tt.addptr %in, %skipped : !tt.ptr<f16>, i32
    %bases = tt.splat %base : !tt.ptr<f16> -> !pointers
    %at = tt.addptr %bases, %offsets : !pointers, !offsets
    %tile = tt.load %at : !pointers
    %turned = tt.trans %tile {order = array<i32: 1, 0>} : tensor<64x128xf16> -> tensor<128x64xf16>
    %new = tt.dot %turned, %tile, %old : tensor<128x64xf16> * tensor<64x128xf16> -> !sums
    scf.yield %new : !sums
  }
  %places = tt.make_range {start = 0 : i32, end = 16384 : i32} : tensor<16384xi32>
  %target = tt.splat %out : !tt.ptr<f32> -> tensor<16384x!tt.ptr<f32>>
  %to = tt.addptr %target, %places : tensor<16384x!tt.ptr<f32>>, tensor<16384xi32>
  %flat = tt.reshape %total : !sums -> tensor<16384xf32>
  tt.store %to, %flat : tensor<16384x!tt.ptr<f32>>
  tt.return
}

// Bytes that lie across K are read with a transposing ldmatrix, and put in order with one prmt for each word.

// DEFINE: %{flags} =
// DEFINE: %{try} = tt-opt %s %{flags} -o %t.mlir && %python %S/Inputs/same_stores.py %s %t.mlir 192 && \
// DEFINE:   tt-translate %t.mlir --emit=asm | FileCheck %s --implicit-check-not=ld.shared.{{[bu]}}8
// CHECK: ldmatrix.sync.aligned.m8n8.x4.trans
// CHECK: prmt.b32

// REDEFINE: %{flags} = --target=sm_90a --num-warps=4
// RUN: %{try}
// REDEFINE: %{flags} = --target=sm_80 --num-warps=4
// RUN: %{try}
// REDEFINE: %{flags} = --target=sm_75 --num-warps=2
// RUN: %{try}

// RUN: %python %S/Inputs/short_tiles.py --count 25 --target sm_80

!tile = tensor<64x64xi8>
!sums = tensor<64x64xi32>

tt.func public @product(%a: !tt.ptr<i8> {tt.divisibility = 16 : i32}, %b: !tt.ptr<i8> {tt.divisibility = 16 : i32},
                        %c: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %pitch = arith.constant 256 : i64
  %left = tt.make_tensor_descriptor %a, [%c256, %c256], [%pitch, %one] : <i8>, <!tile>
  %right = tt.make_tensor_descriptor %b, [%c256, %c256], [%pitch, %one] : <i8>, <!tile>
  %out = tt.make_tensor_descriptor %c, [%c256, %c256], [%pitch, %one] : <i32>, <!sums>
  %zero = arith.constant dense<0> : !sums
  %total = scf.for %k = %c0 to %depth step %c64 iter_args(%sum = %zero) -> !sums : i32 {
    %x = tt.descriptor_load %left[%c0, %k] : !tt.tensordesc<!tile> -> !tile
    %y = tt.descriptor_load %right[%k, %c0] : !tt.tensordesc<!tile> -> !tile
    %next = tt.dot %x, %y, %sum : !tile * !tile -> !sums
    scf.yield %next : !sums
  }
  tt.descriptor_store %out[%c0, %c0], %total : !tt.tensordesc<!sums>, !sums
  tt.return
}

// Rows whose stride is loaded go through a map that the producer builds. A plain copy of the loop takes other strides.
// RUN: tt-opt %s --target=sm_90a --stop-after=tritongpu-warp-specialize | FileCheck %s
// RUN: tt-opt %s --target=sm_90a -o %t.mlir
// RUN: %python -c "import numpy; numpy.save(r'%t.table.npy', numpy.int32([64, -128, 0, 96]))"
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.a.npy float16 16384 7
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.c.npy float32 16384
// DEFINE: %{run} = tt-run --device=interp --grid=4 --arg=@%t.table.npy --arg=@%t.a.npy --arg=@%t.c.npy --arg=160
// RUN: %{run} %s --save=2=%t.before.npy && %{run} %t.mlir --save=2=%t.after.npy && cmp %t.before.npy %t.after.npy

// CHECK-LABEL: tt.func private @strided_tma(
// CHECK: scf.if
// CHECK: ttng.wait_barrier
// CHECK: else
// CHECK: tt.load
// CHECK: ttg.unlikely
// CHECK: ttng.build_tensor_map
// CHECK: scf.if
// CHECK: ttng.async_tma_copy_global_to_local

// A loaded address serves as a base too.
// RUN: sed 's|^ *%%base.*// FETCHED=||' %s | tt-opt --target=sm_90a --remarks 2>&1 | FileCheck %s --check-prefix=FETCHED
// FETCHED: remark: loaded by TMA

!tile = tensor<64x32xf16>
!offsets = tensor<64x32xi32>
!pointers = tensor<64x32x!tt.ptr<f16>>
!sums = tensor<64x64xf32>

tt.func public @strided(%table: !tt.ptr<i32>, %a: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %width: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %middle = arith.constant 8192 : i32
  %one = arith.constant 1 : i64
  %row = arith.constant 64 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %step = arith.constant dense<32> : !offsets
  %id = tt.get_program_id x : i32
  %entry = tt.addptr %table, %id : !tt.ptr<i32>, i32
  %stride = tt.load %entry {tt.divisibility = 16 : i32} : !tt.ptr<i32>
  %addresses = tt.bitcast %table : !tt.ptr<i32> -> !tt.ptr<!tt.ptr<f16>>
  %base = tt.addptr %a, %middle : !tt.ptr<f16>, i32 // FETCHED= %base = tt.load %addresses {tt.divisibility = 16 : i32} : !tt.ptr<!tt.ptr<f16>>
  %rows = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %columns = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %strides = tt.splat %stride : i32 -> tensor<64xi32>
  %starts = arith.muli %rows, %strides : tensor<64xi32>
  %down = tt.expand_dims %starts {axis = 1 : i32} : tensor<64xi32> -> tensor<64x1xi32>
  %across = tt.expand_dims %columns {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %i = tt.broadcast %down : tensor<64x1xi32> -> !offsets
  %j = tt.broadcast %across : tensor<1x32xi32> -> !offsets
  %offsets = arith.addi %i, %j : !offsets
  %bases = tt.splat %base : !tt.ptr<f16> -> !pointers
  %first = tt.addptr %bases, %offsets : !pointers, !offsets
  %end:2 = scf.for %k = %c0 to %width step %c32 iter_args(%p = %first, %old = %zeros) -> (!pointers, !sums) : i32 {
    %x = tt.load %p : !pointers
    %y = tt.trans %x {order = array<i32: 1, 0>} : !tile -> tensor<32x64xf16>
    %new = tt.dot %x, %y, %old : !tile * tensor<32x64xf16> -> !sums
    %next = tt.addptr %p, %step : !pointers, !offsets
    scf.yield %next, %new : !pointers, !sums
  }
  %out = tt.make_tensor_descriptor %c, [%c256, %c64], [%row, %one] : <f32>, <!sums>
  %top = arith.muli %id, %c64 : i32
  tt.descriptor_store %out[%top, %c0], %end#1 : !tt.tensordesc<!sums>, !sums
  tt.return
}

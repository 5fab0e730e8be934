// Matrices that a matmul loads beside its operands.

// DEFINE: %{edit} = cat
// DEFINE: %{case} =
// DEFINE: %{try} = %{edit} %s > %t.mlir && tt-opt %t.mlir --target=sm_90a --stop-after=tritongpu-plan-roles \
// DEFINE:   | FileCheck %s --check-prefix=%{case} && tt-opt %t.mlir --target=sm_90a -o %t.after.mlir && \
// DEFINE:   %python %S/Inputs/same_stores.py %t.mlir %t.after.mlir --grid=11 192

// The producer loads a residual.
// REDEFINE: %{case} = PRODUCED
// RUN: %{try}
// PRODUCED: @product_tma(
// PRODUCED: scf.yield
// PRODUCED-NOT: tt.load
// PRODUCED: tt.descriptor_load
// PRODUCED: tt.descriptor_store

// It cannot if the kernel writes there. A third block then hides the wait.
// REDEFINE: %{edit} = sed "s/descriptor %%r, /descriptor %%c, /"
// REDEFINE: %{case} = WRITTEN
// RUN: %{try}
// WRITTEN: @product_tma({{.*}}ttg.occupancy = 3
// WRITTEN: scf.yield
// WRITTEN: tt.load

// A row of biases for all rows takes no shared memory, and so keeps no block out.
// REDEFINE: %{edit} = sed "s|// BIAS ||; s/addf %%total, %%residual/addf %%total, %%biases/"
// REDEFINE: %{case} = BIASED
// RUN: %{try}
// BIASED: @product_tma({{.*}}ttg.occupancy = 3 : i32, ttg.steady_occupancy = 2

// The consumers would wait for a flat tile in each trip, so the general kernel runs.
// RUN: sed "s|// FLAT ||; s/tt.dot %%x, %%y,/tt.dot %%x, %%decoded,/" %s | tt-opt --target=sm_90a --remarks 2>&1 \
// RUN:   | FileCheck %s --check-prefix=SLOW
// SLOW: remark: {{.*}} cannot run ahead of the rest
// SLOW-NOT: ptx.mbarrier

!tile = tensor<64x64xf16>
!sums = tensor<64x64xf32>
!row = tensor<1x64x!tt.ptr<f32>>

tt.func public @product(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %r: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                        %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c192 = arith.constant 192 : i32
  %c680 = arith.constant 680 : i32
  %one = arith.constant 1 : i64
  %width = arith.constant 192 : i64
  %operands = tt.make_tensor_descriptor %a, [%c680, %c192], [%width, %one] : <f16>, <!tile>
  %residuals = tt.make_tensor_descriptor %r, [%c680, %c192], [%width, %one] : <f32>, <!sums>
  %out = tt.make_tensor_descriptor %c, [%c680, %c192], [%width, %one] : <f32>, <!sums>
  %id = tt.get_program_id x : i32
  %row = arith.muli %id, %c64 : i32
  %zero = arith.constant dense<0.0> : !sums
  %total = scf.for %k = %c0 to %depth step %c64 iter_args(%sum = %zero) -> !sums : i32 {
    %x = tt.descriptor_load %operands[%row, %k] : !tt.tensordesc<!tile> -> !tile
    %y = tt.descriptor_load %operands[%k, %c0] : !tt.tensordesc<!tile> -> !tile
    // FLAT %lines = tt.make_tensor_descriptor %a, [%c680, %c192], [%width, %one] : <f16>, <tensor<4x64xf16>>
    // FLAT %flat = tt.descriptor_load %lines[%k, %c0] : !tt.tensordesc<tensor<4x64xf16>> -> tensor<4x64xf16>
    // FLAT %deep = tt.expand_dims %flat {axis = 1 : i32} : tensor<4x64xf16> -> tensor<4x1x64xf16>
    // FLAT %spread = tt.broadcast %deep : tensor<4x1x64xf16> -> tensor<4x16x64xf16>
    // FLAT %decoded = tt.reshape %spread : tensor<4x16x64xf16> -> !tile
    %next = tt.dot %x, %y, %sum : !tile * !tile -> !sums
    scf.yield %next : !sums
  }
  %residual = tt.descriptor_load %residuals[%row, %c64] : !tt.tensordesc<!sums> -> !sums
  // BIAS %columns = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  // BIAS %across = tt.expand_dims %columns {axis = 0 : i32} : tensor<64xi32> -> tensor<1x64xi32>
  // BIAS %first = tt.splat %r : !tt.ptr<f32> -> !row
  // BIAS %line = tt.addptr %first, %across : !row, tensor<1x64xi32>
  // BIAS %all = tt.broadcast %line : !row -> tensor<64x64x!tt.ptr<f32>>
  // BIAS %kept = arith.cmpf oge, %total, %zero : !sums
  // BIAS %biases = tt.load %all, %kept : tensor<64x64x!tt.ptr<f32>>
  %result = arith.addf %total, %residual : !sums
  tt.descriptor_store %out[%row, %c0], %result : !tt.tensordesc<!sums>, !sums
  tt.return
}

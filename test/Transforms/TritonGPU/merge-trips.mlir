// DEFINE: %{merge} = tt-opt --target=sm_90a --stop-after=tritongpu-merge-trips
// DEFINE: %{same} = %python %S/Inputs/same_stores.py %s

// RUN: %{merge} %s | FileCheck %s
// CHECK-LABEL: @product_tma(
// CHECK: tt.dot {{.*}} : tensor<64x64xf16> * tensor<64x128xf16>
// CHECK-LABEL: @product_tma_launch(
// CHECK-NOT: tensor<64x16xf16>

// The tensors go on beyond the loop's end, which the last trip must not see.
// RUN: tt-opt %s --target=sm_90a -o %t.mlir
// RUN: %{same} %t.mlir --grid=2 80
// RUN: %{same} %t.mlir --grid=2 70
// RUN: %{same} %t.mlir --grid=2 0

// A large grid leaves a much shorter loop to the general kernel. With a fault in the variant, only that succeeds.
// RUN: sed "/ptx.tma_load/d" %t.mlir > %t.bad.mlir
// RUN: %{same} %t.bad.mlir --grid=5 32
// RUN: not %{same} %t.bad.mlir --grid=5 48 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: not %{same} %t.bad.mlir --grid=4 32 2>&1 | FileCheck %s --check-prefix=TAKEN
// TAKEN: error: deadlock

// That kernel then gets a variant with stronger hints.
// RUN: sed "s/tt.dot %%x, %%y, %%sum/&, inputPrecision = tf32/" %S/../Triton/specialize-tiles.mlir \
// RUN:   | tt-opt --target=sm_90a --num-warps=2 | grep "gpu.func @matmul_aligned("

// Tiles with gaps between them, a sum that the loop changes, an operand whose zeros change, a start that the launch
// does not know, and a loop of four trips.
// DEFINE: %{stays} = %{merge} | FileCheck %s --check-prefix=STAYS
// RUN: sed "s/step %%c16/step %%c64/" %s | %{stays}
// RUN: sed "s|// %%negated|%%negated|; s/yield %%next/yield %%negated/" %s | %{stays}
// RUN: sed "s|// %%raised|%%raised|; s/tt.dot %%x/tt.dot %%raised/" %s | %{stays}
// RUN: sed "s/%%k = %%c0/%%k = %%row/" %s | %{stays}
// RUN: sed "s/to %%depth/to %%c64/" %s | %{stays}
// RUN: tt-opt %s --target=sm_90a --disable-pass=tritongpu-merge-trips --stop-after=triton-skip-masks \
// RUN:   | tt-opt --convert-triton-to-tritongpu --tritongpu-merge-trips | FileCheck %s --check-prefix=LAYOUTS
// LAYOUTS-NOT: ttg.merged
// STAYS-LABEL: @product_tma(
// STAYS: tt.dot {{.*}} : tensor<64x16xf16> * tensor<16x128xf16>

// RUN: %python %S/Inputs/short_tiles.py --count 60 | FileCheck %s --check-prefix=RANDOM
// RANDOM: 60 agree, {{[2-5][0-9]}} merged

!left = tensor<64x16xf16>
!right = tensor<16x128xf16>
!sums = tensor<64x128xf32>

tt.func public @product(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %depth: i32) {
  %c0 = arith.constant 0 : i32
  %c16 = arith.constant 16 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %c640 = arith.constant 640 : i32
  %one = arith.constant 1 : i64
  %width = arith.constant 128 : i64
  %left = tt.make_tensor_descriptor %a, [%c640, %c128], [%width, %one] : <f16>, <!left>
  %right = tt.make_tensor_descriptor %b, [%c128, %c128], [%width, %one] : <f16>, <!right>
  %out = tt.make_tensor_descriptor %c, [%c640, %c128], [%width, %one] : <f32>, <!sums>
  %id = tt.get_program_id x : i32
  %row = arith.muli %id, %c64 : i32
  %zero = arith.constant dense<0.0> : !sums
  %total = scf.for %k = %c0 to %depth step %c16 iter_args(%sum = %zero) -> !sums : i32 {
    %x = tt.descriptor_load %left[%row, %k] : !tt.tensordesc<!left> -> !left
    %y = tt.descriptor_load %right[%k, %c0] : !tt.tensordesc<!right> -> !right
    // %raised = math.exp2 %x : !left
    %next = tt.dot %x, %y, %sum : !left * !right -> !sums
    // %negated = arith.negf %next : !sums
    scf.yield %next : !sums
  }
  tt.descriptor_store %out[%row, %c0], %total : !tt.tensordesc<!sums>, !sums
  tt.return
}

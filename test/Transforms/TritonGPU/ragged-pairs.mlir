// With small stages, blocks work in pairs only where rows straddle lines of the cache and are often read, or
// programs are long and many.

// RUN: tt-opt %s --target=sm_90a -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=24 320 128
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=24 320 136
// CHECK: gpu.func @product_tma_pairs({{.*}}ttg.cluster = 2
// CHECK-NOT: ttg.cluster
// CHECK: gpu.func @product_tma(
// CHECK-NOT: ttg.cluster

// With a fault in the multicast, a launch fails just if it shares.
// RUN: sed "/ptx.tma_load.*multicast/d" %t.mlir > %t.bad.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.bad.mlir --grid=24 320 128
// RUN: not %python %S/Inputs/same_stores.py %s %t.bad.mlir --grid=24 320 136 2>&1 | FileCheck %s --check-prefix=SHARES
// SHARES: error: deadlock

// Nor does a grid that reads each element less than 8 times.
// RUN: %python %S/Inputs/same_stores.py %s %t.bad.mlir --grid=23 320 136

// Nor one that leaves multiprocessors free, however small its operands. The interpreter has four.
// RUN: sed "s/%%a, \[%%c640/%%a, [%%c64/; s/%%depth, %%c128]/%%depth, %%c64]/" %s > %t.small.mlir
// RUN: tt-opt %t.small.mlir --target=sm_90a | sed "/ptx.tma_load.*multicast/d" > %t.few.mlir
// RUN: %python %S/Inputs/same_stores.py %t.small.mlir %t.few.mlir --grid=4 320 136
// RUN: not %python %S/Inputs/same_stores.py %t.small.mlir %t.few.mlir --grid=5 320 136 2>&1 | FileCheck %s --check-prefix=SHARES

// With aligned rows, a multiprocessor needs 8 programs that load 768 KB each.
// DEFINE: %{run} = tt-run %t.bad.mlir --device=interp --arg=random:262144 --arg=random:262144 --arg=random:81920
// RUN: not %{run} --grid=29 --arg=1536 --arg=128 2>&1 | FileCheck %s --check-prefix=SHARES
// RUN: %{run} --grid=28 --arg=1536 --arg=128
// RUN: %{run} --grid=29 --arg=1472 --arg=128

// Short loops over rows that are known to be aligned need no pairs.
// RUN: sed "s/%%wide, %%one]/%%width, %%one]/; s/to %%depth/to %%c640/" %s | tt-opt --target=sm_90a \
// RUN:   | FileCheck %s --check-prefix=ALIGNED
// ALIGNED-NOT: ttg.cluster
// ALIGNED: gpu.func @product_tma(
// ALIGNED-NOT: ttg.cluster

!sums = tensor<128x128xf32>

tt.func public @product(%a: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %b: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %depth: i32, %stride: i32) {
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %c640 = arith.constant 640 : i32
  %one = arith.constant 1 : i64
  %width = arith.constant 128 : i64
  %wide = arith.extsi %stride : i32 to i64
  %left = tt.make_tensor_descriptor %a, [%c640, %depth], [%width, %one] : <f16>, <tensor<128x64xf16>>
  %right = tt.make_tensor_descriptor %b, [%depth, %c128], [%wide, %one] : <f16>, <tensor<64x128xf16>>
  %out = tt.make_tensor_descriptor %c, [%c640, %c128], [%width, %one] : <f32>, <!sums>
  %id = tt.get_program_id x : i32
  %row = arith.muli %id, %c128 : i32
  %zero = arith.constant dense<0.0> : !sums
  %total = scf.for %k = %c0 to %depth step %c64 iter_args(%sum = %zero) -> !sums : i32 {
    %x = tt.descriptor_load %left[%row, %k] : !tt.tensordesc<tensor<128x64xf16>> -> tensor<128x64xf16>
    %y = tt.descriptor_load %right[%k, %c0] : !tt.tensordesc<tensor<64x128xf16>> -> tensor<64x128xf16>
    %next = tt.dot %x, %y, %sum : tensor<128x64xf16> * tensor<64x128xf16> -> !sums
    scf.yield %next : !sums
  }
  tt.descriptor_store %out[%row, %c0], %total : !tt.tensordesc<!sums>, !sums
  tt.return
}

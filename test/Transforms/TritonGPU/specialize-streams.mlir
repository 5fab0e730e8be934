// RUN: tt-opt %s --target=sm_80 --num-warps=4 --stop-after=tritongpu-pipeline | FileCheck %s \
// RUN:   --implicit-check-not=_ahead( --implicit-check-not=ttg.async_copy
// RUN: tt-opt %s --target=sm_90a --num-warps=4 --remarks -o %t.mlir 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=3 37
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=1 8
// RUN: tt-opt %s --target=sm_75 | not grep _ahead

// The interpreter has four multiprocessors. With a fault in the variant, a launch fails just if it takes that.
// RUN: sed "/ptx.cp_async_wait/d" %t.mlir > %t.bad.mlir
// DEFINE: %{run} = tt-run %t.bad.mlir --device=interp --arg=random:131072 --arg=random:131072
// RUN: not %{run} --entry=sums --grid=16 --arg=8 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: %{run} --entry=sums --grid=17 --arg=8
// RUN: %{run} --entry=sums --grid=16 --arg=7
// TAKEN: error: race

// A kernel that reads its rows twice takes it in any grid, once they are long. One that shares its rows does not.
// RUN: not %{run} --entry=twice --grid=100 --arg=8 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: %{run} --entry=twice --grid=100 --arg=7
// RUN: sed "s/arith.addi %%i, %%id/arith.addi %%i, %%c0/" %s | tt-opt --target=sm_90a --num-warps=4 |\
// RUN:   sed "/ptx.cp_async_wait/d" > %t.bad.mlir
// RUN: %{run} --entry=twice --grid=100 --arg=8

// Tiles that the cache is asked to keep need twice the trips.
// RUN: sed "s/tt.load %%from/& evictionPolicy = evict_last/" %s | tt-opt --target=sm_90a --num-warps=4 |\
// RUN:   sed "/ptx.cp_async_wait/d" > %t.bad.mlir
// RUN: not %{run} --entry=sums --grid=16 --arg=16 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: %{run} --entry=sums --grid=16 --arg=15

// The registers of a multiprocessor hold only one block with such tiles, so any grid is small.
// RUN: sed "s/1024/8192/g" %s | tt-opt --target=sm_90a --num-warps=32 | sed "/ptx.cp_async_wait/d" > %t.bad.mlir
// RUN: not %{run} --entry=sums --grid=16 --arg=8 2>&1 | FileCheck %s --check-prefix=TAKEN

// Tiny tiles take it in any grid, if their loop is long and stores, or asks for stages.
// RUN: sed "s/1024/64/g" %s | tt-opt --target=sm_90a --num-warps=2 | sed "/ptx.cp_async_wait/d" > %t.bad.mlir
// RUN: not %{run} --entry=narrow --grid=100 --arg=8 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: %{run} --entry=sums --grid=100 --arg=8
// RUN: sed "s/1024/64/g; s/^  }$/  } {tt.num_stages = 3 : i32}/" %s | tt-opt --target=sm_90a --num-warps=2 |\
// RUN:   sed "/ptx.cp_async_wait/d" > %t.bad.mlir
// RUN: not %{run} --entry=sums --grid=100 --arg=8 2>&1 | FileCheck %s --check-prefix=TAKEN
// RUN: %{run} --entry=sums --grid=100 --arg=7

!pointers = tensor<1024x!tt.ptr<f32>>
!row = tensor<1024xf32>

// REMARK: :[[@LINE+5]]:{{.*}} this loop loads through {{[0-9]+}} stages where a multiprocessor gets up to 4 programs
tt.func public @sums(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !row
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !row : i32 {
    %from = tt.call @row(%in, %i) : (!tt.ptr<f32>, i32) -> !pointers
    %x = tt.load %from : !pointers
    %next = arith.addf %sum, %x : !row
    scf.yield %next : !row
  }
  %id = tt.get_program_id x : i32
  %to = tt.call @row(%out, %id) : (!tt.ptr<f32>, i32) -> !pointers
  tt.store %to, %total : !pointers
  tt.return
}

tt.func public @twice(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !row
  %id = tt.get_program_id x : i32
  %total = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> !row : i32 {
    %own = arith.addi %i, %id : i32
    %from = tt.call @row(%in, %own) : (!tt.ptr<f32>, i32) -> !pointers
    %x = tt.load %from : !pointers
    %next = arith.addf %sum, %x : !row
    scf.yield %next : !row
  }
  %rest = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %total) -> !row : i32 {
    %own = arith.addi %i, %id : i32
    %from = tt.call @row(%in, %own) : (!tt.ptr<f32>, i32) -> !pointers
    %x = tt.load %from : !pointers
    %part = arith.mulf %x, %total : !row
    %next = arith.addf %sum, %part : !row
    scf.yield %next : !row
  }
  %to = tt.call @row(%out, %id) : (!tt.ptr<f32>, i32) -> !pointers
  tt.store %to, %rest : !pointers
  tt.return
}

// The row's number and its scale are fetched to registers. Without hints, the variant is one of the aligned one.
tt.func public @gathers(%in: !tt.ptr<f32>, %rows: !tt.ptr<i32>, %scales: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %listed = tt.addptr %rows, %i : !tt.ptr<i32>, i32
    %number = tt.load %listed : !tt.ptr<i32>
    %place = tt.addptr %scales, %i : !tt.ptr<f32>, i32
    %scale = tt.load %place : !tt.ptr<f32>
    %from = tt.call @row(%in, %number) : (!tt.ptr<f32>, i32) -> !pointers
    %to = tt.call @row(%out, %i) : (!tt.ptr<f32>, i32) -> !pointers
    %x = tt.load %from : !pointers
    %factors = tt.splat %scale : f32 -> !row
    %y = arith.mulf %x, %factors : !row
    tt.store %to, %y : !pointers
  }
  tt.return
}

// Each thread holds two bytes, so every eighth copies for its neighbours too.
tt.func public @narrow(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %range = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %step = arith.constant dense<64> : tensor<64xi32>
  %ins = tt.splat %in : !tt.ptr<f16> -> tensor<64x!tt.ptr<f16>>
  %outs = tt.splat %out : !tt.ptr<f16> -> tensor<64x!tt.ptr<f16>>
  %end = scf.for %i = %c0 to %n step %c1 iter_args(%at = %range) -> tensor<64xi32> : i32 {
    %from = tt.addptr %ins, %at : tensor<64x!tt.ptr<f16>>, tensor<64xi32>
    %to = tt.addptr %outs, %at : tensor<64x!tt.ptr<f16>>, tensor<64xi32>
    %x = tt.load %from : tensor<64x!tt.ptr<f16>>
    tt.store %to, %x : tensor<64x!tt.ptr<f16>>
    %next = arith.addi %at, %step : tensor<64xi32>
    scf.yield %next : tensor<64xi32>
  }
  tt.return
}

// Each trip loads what the one before has stored.
tt.func public @recurs(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %next = arith.addi %i, %c1 : i32
    %from = tt.call @row(%p, %i) : (!tt.ptr<f32>, i32) -> !pointers
    %to = tt.call @row(%p, %next) : (!tt.ptr<f32>, i32) -> !pointers
    %x = tt.load %from : !pointers
    tt.store %to, %x : !pointers
  }
  tt.return
}

tt.func public @declines(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  scf.for %i = %c0 to %n step %c1 : i32 {
    %from = tt.call @row(%in, %i) : (!tt.ptr<f32>, i32) -> !pointers
    %to = tt.call @row(%out, %i) : (!tt.ptr<f32>, i32) -> !pointers
    %x = tt.load %from : !pointers
    tt.store %to, %x : !pointers
  } {tt.num_stages = 1 : i32}
  tt.return
}

tt.func private @row(%base: !tt.ptr<f32>, %i: i32) -> !pointers {
  %length = arith.constant 1024 : i32
  %start = arith.muli %i, %length : i32
  %first = tt.addptr %base, %start : !tt.ptr<f32>, i32
  %firsts = tt.splat %first : !tt.ptr<f32> -> !pointers
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %row = tt.addptr %firsts, %range : !pointers, tensor<1024xi32>
  tt.return %row : !pointers
}

// CHECK-LABEL: @gathers_aligned_ahead({{.*}}ttg.variant_of = @gathers}
// CHECK-COUNT-2: ttg.async_copy{{.*}}contiguity = 4
// CHECK-LABEL: @gathers_aligned(
// CHECK-LABEL: @sums_ahead(
// CHECK-COUNT-2: ttg.async_copy{{.*}}contiguity = 4
// CHECK-LABEL: @twice_ahead(
// CHECK-COUNT-4: ttg.async_copy{{.*}}contiguity = 4
// CHECK-LABEL: @narrow_ahead(
// CHECK-COUNT-2: ttg.async_copy{{.*}}by_elements, contiguity = 8

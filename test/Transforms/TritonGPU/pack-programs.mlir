// RUN: tt-opt %s --target=sm_90a --remarks -o %t.mlir 2>&1 | FileCheck %s --check-prefix=REMARK
// RUN: FileCheck %s --implicit-check-not=ttg.packs < %t.mlir
// RUN: tt-opt %s --target=sm_80 | not grep ttg.packs

// The interpreter has four multiprocessors, so these grids have 1, 2, 3, 4 and again 1 program in a block of @rows.
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=6
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=2,9
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=27
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=20,3
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir --grid=101

// Each program has shared memory of its own.
// RUN: sed "s/[*] 128 : !llvm.ptr<3>/* 4 : !llvm.ptr<3>/" %t.mlir > %t.bad.mlir
// RUN: not tt-run %t.bad.mlir --device=interp --entry=total --arg=random:32768 --arg=empty:256 --grid=20,3 2>&1 |\
// RUN:   FileCheck %s --check-prefix=RACE
// RACE: error: race

// A launch with another number of warps is stopped.
// RUN: sed -E '/gpu.func @rows/s/num-warps" = 1/num-warps" = 2/' %t.mlir |\
// RUN:   not tt-run --device=interp --entry=rows --arg=random:256 2>&1 | FileCheck %s --check-prefix=WIDTH
// WIDTH: error: ptx.trap stops the launch

// RUN: sed -E "s/ttg.packs = [0-9]+/ttg.packs = 33/" %t.mlir | not tt-opt 2>&1 | FileCheck %s --check-prefix=MANY
// MANY: error: {{.*}}ttg.packs

// RUN: tt-translate --emit=asm %t.mlir | FileCheck %s --check-prefix=PTX
// PTX: .entry total(
// PTX: .maxntid 256
// PTX: %ntid.x
// PTX: trap;
// PTX: .entry large(
// PTX: .reqntid 128

// A program's id stays positive, so that dividing it needs no LLVM.
// RUN: sed "s/%%place = arith.addi %%above, %%x : i32/%%seven = arith.constant 7 : i32 %%place = arith.divui %%x, %%seven : i32/" %s |\
// RUN:   tt-opt --target=sm_90a | tt-translate --emit=asm | not grep LLVM

// DEFINE: %{launch} = env %mock_cuda tt-run %t.binary --entry=total --arg=empty:4 --arg=empty:4
// RUN: %if mock-cuda %{ tt-translate %t.mlir -o %t.binary && %{launch} --grid=100 > %t.log && \
// RUN:   %{launch} --grid=10000,2 >> %t.log && %{launch} --grid=10001 >> %t.log && \
// RUN:   FileCheck %s --check-prefix=LAUNCH < %t.log %}
// LAUNCH: launch total: grid 100 1 1, threads 64, shared 128
// LAUNCH: launch total: grid 2500 2 1, threads 64 by 4, shared 512
// LAUNCH: launch total: grid 10001 1 1, threads 64, shared 128

!pointers = tensor<256x!tt.ptr<f32>>

// REMARK: :[[@LINE+2]]:{{.*}} its programs are small, so a large grid runs up to 4 of them in a block
// CHECK: gpu.func @rows({{.*}}ttg.packs = 4
tt.func public @rows(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}) attributes {"ttg.num-warps" = 1 : i32} {
  %row = tt.call @row(%p) : (!tt.ptr<f32>) -> !pointers
  %x = tt.load %row : !pointers
  %y = arith.addf %x, %x : tensor<256xf32>
  tt.store %row, %y : !pointers
  tt.return
}

// CHECK: gpu.func @total({{.*}}ttg.packs = 4
tt.func public @total(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32})
    attributes {"ttg.num-warps" = 2 : i32} {
  tt.call @store_total(%in, %out) : (!tt.ptr<f32>, !tt.ptr<f32>) -> ()
  tt.return
}

// CHECK: gpu.func @assumes({{.*}}ttg.packs = 4
tt.func public @assumes(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32})
    attributes {"ttg.num-warps" = 2 : i32} {
  %id = tt.get_program_id x : i32
  %count = tt.get_num_programs x : i32
  %holds = arith.cmpi slt, %id, %count : i32
  llvm.intr.assume %holds : i1
  tt.call @store_total(%in, %out) : (!tt.ptr<f32>, !tt.ptr<f32>) -> ()
  tt.return
}

// Only some programs reach the barrier of this reduction.
// CHECK: gpu.func @branches(
tt.func public @branches(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32})
    attributes {"ttg.num-warps" = 2 : i32} {
  %id = tt.get_program_id x : i32
  %is_odd = arith.trunci %id : i32 to i1
  scf.if %is_odd {
    tt.call @store_total(%in, %out) : (!tt.ptr<f32>, !tt.ptr<f32>) -> ()
  }
  tt.return
}

// A failure would name the block.
// CHECK: gpu.func @asserts(
tt.func public @asserts(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32})
    attributes {"ttg.num-warps" = 2 : i32} {
  %id = tt.get_program_id x : i32
  %limit = arith.constant 1000 : i32
  %fits = arith.cmpi slt, %id, %limit : i32
  tt.assert %fits, "too many programs" : i1
  tt.call @store_total(%in, %out) : (!tt.ptr<f32>, !tt.ptr<f32>) -> ()
  tt.return
}

// CHECK: gpu.func @large(
tt.func public @large(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f32> {tt.divisibility = 16 : i32})
    attributes {"ttg.num-warps" = 4 : i32} {
  %id = tt.get_program_id x : i32
  %length = arith.constant 1024 : i32
  %start = arith.muli %id, %length : i32
  %starts = tt.splat %start : i32 -> tensor<1024xi32>
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %at = arith.addi %starts, %range : tensor<1024xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %from = tt.addptr %ins, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %to = tt.addptr %outs, %at : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %from : tensor<1024x!tt.ptr<f32>>
  tt.store %to, %x : tensor<1024x!tt.ptr<f32>>
  tt.return
}

tt.func private @place() -> i32 {
  %x = tt.get_program_id x : i32
  %y = tt.get_program_id y : i32
  %width = tt.get_num_programs x : i32
  %above = arith.muli %y, %width : i32
  %place = arith.addi %above, %x : i32
  tt.return %place : i32
}

tt.func private @row(%base: !tt.ptr<f32>) -> !pointers {
  %place = tt.call @place() : () -> i32
  %length = arith.constant 256 : i32
  %start = arith.muli %place, %length : i32
  %first = tt.addptr %base, %start : !tt.ptr<f32>, i32
  %firsts = tt.splat %first : !tt.ptr<f32> -> !pointers
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %row = tt.addptr %firsts, %range : !pointers, tensor<256xi32>
  tt.return %row : !pointers
}

tt.func private @store_total(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %row = tt.call @row(%in) : (!tt.ptr<f32>) -> !pointers
  %x = tt.load %row : !pointers
  %total = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<256xf32>) -> f32
  %place = tt.call @place() : () -> i32
  %to = tt.addptr %out, %place : !tt.ptr<f32>, i32
  tt.store %to, %total : !tt.ptr<f32>
  tt.return
}

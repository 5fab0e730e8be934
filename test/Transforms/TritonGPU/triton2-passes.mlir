// Each of Triton 2's nine passes, alone on that generation's IR. The kernels must store the same before and after.

// RUN: tt-opt %s -o %t.before.mlir
// DEFINE: %{same} = %python %S/Inputs/same_stores.py %t.before.mlir %t.mlir 3
// RUN: tt-opt %s --tritongpu-accelerate-matmul=compute-capability=75 -o %t.mlir
// RUN: FileCheck %s --check-prefix=ACCELERATE < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-pipeline=num-stages=3 -o %t.mlir
// RUN: FileCheck %s --check-prefix=PIPELINE < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-prefetch -o %t.mlir
// RUN: FileCheck %s --check-prefix=PREFETCH < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-fuse-transposition -o %t.mlir
// RUN: FileCheck %s --check-prefix=FUSE < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-coalesce -o %t.mlir
// RUN: FileCheck %s --check-prefix=COALESCE < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-remove-layout-conversions -o %t.mlir
// RUN: FileCheck %s --check-prefix=REMOVE < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-reorder-instructions -o %t.mlir
// RUN: FileCheck %s --check-prefix=REORDER < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-decompose-conversions -o %t.mlir
// RUN: FileCheck %s --check-prefix=DECOMPOSE < %t.mlir && %{same}
// RUN: tt-opt %s --tritongpu-update-mma-for-volta -o %t.mlir
// RUN: FileCheck %s --check-prefix=VOLTA < %t.mlir && %{same}
// RUN: tt-opt %s --target=sm_70 -o %t.mlir && %{same}
// RUN: tt-opt %s --target=sm_80 -o %t.mlir && %{same}

#rows = #triton_gpu.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}>
#line = #triton_gpu.blocked<{sizePerThread = [8], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
#shared = #triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>
#mma = #triton_gpu.mma<{versionMajor = 2, versionMinor = 0, warpsPerCTA = [2, 1]}>
!pointers = type tensor<32x32x!tt.ptr<f16>, #rows>
!tile = type tensor<32x32xf16, #rows>
!buffer = type tensor<32x32xf16, #shared>
#columns = #triton_gpu.blocked<{sizePerThread = [8, 1], threadsPerWarp = [4, 8], warpsPerCTA = [1, 2], order = [0, 1]}>
#volta = #triton_gpu.mma<{versionMajor = 1, versionMinor = 1, warpsPerCTA = [2, 1]}>
!blocked_sums = type tensor<32x32xf16, #rows>
!blocked_a = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 0, parent = #rows}>>
!blocked_b = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 1, parent = #rows}>>
!fragments_sums = type tensor<32x32xf16, #mma>
!fragments_a = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 0, parent = #mma}>>
!fragments_b = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 1, parent = #mma}>>
!transposed_sums = type tensor<32x32xf16, #mma>
!transposed_a = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 0, parent = #mma}>>
!transposed_b = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 1, parent = #mma}>>
!buffered_sums = type tensor<32x32xf16, #mma>
!buffered_a = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 0, parent = #mma}>>
!buffered_b = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 1, parent = #mma}>>
!volta_sums = type tensor<32x32xf32, #volta>
!volta_a = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 0, parent = #volta, isMMAv1Row = true}>>
!volta_b = type tensor<32x32xf16, #triton_gpu.dot_op<{opIdx = 1, parent = #volta, isMMAv1Row = false}>>

module attributes {"triton_gpu.num-warps" = 2 : i32} {

// ACCELERATE: #[[SUMS:.*]] = #ttg.linear<{register = {{\[}}[0, 1], [8, 0], [0, 8], [0, 16]], lane = {{\[}}[0, 2], [0, 4], [1, 0],
// ACCELERATE: @blocked(
// ACCELERATE: tt.dot {{.*}} -> tensor<32x32xf16, #[[SUMS]]>
// ACCELERATE-NEXT: ttg.convert_layout

// %out has no hint, so its store takes single elements from neighbouring lanes.
// COALESCE: #[[SINGLE:.*]] = #ttg.linear<{{.*}} lane = {{\[}}[0, 1], [0, 2], [0, 4], [0, 8], [0, 16]]
// COALESCE: tt.store {{.*}} : tensor<32x32x!tt.ptr<f16>, #[[SINGLE]]>
func public @blocked(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !blocked_sums
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %p = %from) -> (!blocked_sums, !pointers) : i32 {
    %x = tt.load %p : !tile
    %a = triton_gpu.convert_layout %x : (!tile) -> !blocked_a
    %b = triton_gpu.convert_layout %x : (!tile) -> !blocked_b
    %d = tt.dot %a, %b, %sum {allowTF32 = true} : !blocked_a * !blocked_b -> !blocked_sums
    %next = tt.addptr %p, %step : !pointers
    scf.yield %d, %next : !blocked_sums, !pointers
  }
  %result = triton_gpu.convert_layout %last#0 : (!blocked_sums) -> !tile
  tt.store %to, %result : !tile
  return
}

// PIPELINE-LABEL: @fragments(
// PIPELINE: ttg.local_alloc : () -> !ttg.memdesc<3x32x32xf16
// PIPELINE-NOT: tt.load
// PIPELINE: ttg.async_wait {num = 1 : i32}
// PIPELINE: ttg.async_copy_global_to_local
// PIPELINE: tt.dot

// DECOMPOSE-LABEL: @fragments(
// DECOMPOSE: %[[BUFFER:.*]] = ttg.local_alloc
// DECOMPOSE-NEXT: ttg.local_load %[[BUFFER]]
// DECOMPOSE-NEXT: ttg.local_load %[[BUFFER]]
// DECOMPOSE-NEXT: tt.dot
func public @fragments(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !fragments_sums
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %p = %from) -> (!fragments_sums, !pointers) : i32 {
    %x = tt.load %p : !tile
    %a = triton_gpu.convert_layout %x : (!tile) -> !fragments_a
    %b = triton_gpu.convert_layout %x : (!tile) -> !fragments_b
    %d = tt.dot %a, %b, %sum {allowTF32 = true} : !fragments_a * !fragments_b -> !fragments_sums
    %next = tt.addptr %p, %step : !pointers
    scf.yield %d, %next : !fragments_sums, !pointers
  }
  %result = triton_gpu.convert_layout %last#0 : (!fragments_sums) -> !tile
  tt.store %to, %result : !tile
  return
}

// FUSE-LABEL: @transposed(
// FUSE-NOT: tt.trans
// FUSE: ttg.memdesc_trans
// FUSE-NEXT: ttg.local_load
func public @transposed(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !transposed_sums
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %p = %from) -> (!transposed_sums, !pointers) : i32 {
    %x = tt.load %p : !tile
    %kept = triton_gpu.convert_layout %x : (!tile) -> !buffer
    %a = triton_gpu.convert_layout %kept : (!buffer) -> !transposed_a
    %turned = tt.trans %x : (!tile) -> tensor<32x32xf16, #columns>
    %other = triton_gpu.convert_layout %turned : (tensor<32x32xf16, #columns>) -> !buffer
    %b = triton_gpu.convert_layout %other : (!buffer) -> !transposed_b
    %d = tt.dot %a, %b, %sum {allowTF32 = true} : !transposed_a * !transposed_b -> !transposed_sums
    %next = tt.addptr %p, %step : !pointers
    scf.yield %d, %next : !transposed_sums, !pointers
  }
  %result = triton_gpu.convert_layout %last#0 : (!transposed_sums) -> !tile
  tt.store %to, %result : !tile
  return
}

// PREFETCH-LABEL: @buffered(
// PREFETCH: scf.for
// PREFETCH-COUNT-2: ttg.local_load {{.*}}offsets = array<i32: 0, 0>
// PREFETCH-NEXT: tt.dot %arg
// PREFETCH-NEXT: %[[A:.*]] = ttg.local_load {{.*}}offsets = array<i32: 0, 16>
// PREFETCH-NEXT: %[[B:.*]] = ttg.local_load {{.*}}offsets = array<i32: 16, 0>
// PREFETCH-NEXT: tt.dot {{.*}} : tensor<32x16xf16
// PREFETCH: scf.yield {{.*}}%[[A]], %[[B]]
// PREFETCH: tt.dot
func public @buffered(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !buffered_sums
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %p = %from) -> (!buffered_sums, !pointers) : i32 {
    %x = tt.load %p : !tile
    %kept = triton_gpu.convert_layout %x : (!tile) -> !buffer
    %a = triton_gpu.convert_layout %kept : (!buffer) -> !buffered_a
    %b = triton_gpu.convert_layout %kept : (!buffer) -> !buffered_b
    %d = tt.dot %a, %b, %sum {allowTF32 = true} : !buffered_a * !buffered_b -> !buffered_sums
    %next = tt.addptr %p, %step : !pointers
    scf.yield %d, %next : !buffered_sums, !pointers
  }
  %result = triton_gpu.convert_layout %last#0 : (!buffered_sums) -> !tile
  tt.store %to, %result : !tile
  return
}

// B was loaded by rows, so its fragment becomes 8 neighbours of one row.
// VOLTA: #[[BY_ROWS:.*]] = #ttg.linear<{register = {{\[}}[0, 1], [0, 2], [0, 4], [4, 0], [8, 0], [16, 0]], lane = {{\[}}[1, 0], [2, 0],
// VOLTA: @volta(
// VOLTA: tt.dot {{.*}} * tensor<32x32xf16, #[[BY_ROWS]]>
func public @volta(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %zero = arith.constant dense<0.0> : !volta_sums
  %last:2 = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero, %p = %from) -> (!volta_sums, !pointers) : i32 {
    %x = tt.load %p : !tile
    %a = triton_gpu.convert_layout %x : (!tile) -> !volta_a
    %b = triton_gpu.convert_layout %x : (!tile) -> !volta_b
    %d = tt.dot %a, %b, %sum {allowTF32 = true} : !volta_a * !volta_b -> !volta_sums
    %next = tt.addptr %p, %step : !pointers
    scf.yield %d, %next : !volta_sums, !pointers
  }
  %narrow = arith.truncf %last#0 : !volta_sums to tensor<32x32xf16, #volta>
  %result = triton_gpu.convert_layout %narrow : (tensor<32x32xf16, #volta>) -> !tile
  tt.store %to, %result : !tile
  return
}

// REMOVE-LABEL: @detour(
// REMOVE-NOT: ttg.convert_layout
// REMOVE: tt.return

// REORDER-LABEL: @detour(
// REORDER: arith.addf
// REORDER-NEXT: ttg.convert_layout
// REORDER-NEXT: ttg.local_load
// REORDER-NEXT: arith.addf
func public @detour(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %x = tt.load %from : !tile
  %kept = triton_gpu.convert_layout %x : (!tile) -> !buffer
  %again = triton_gpu.convert_layout %kept : (!buffer) -> !tile
  %away = triton_gpu.convert_layout %x : (!tile) -> tensor<32x32xf16, #columns>
  %twice = arith.addf %away, %away : tensor<32x32xf16, #columns>
  %back = triton_gpu.convert_layout %twice : (tensor<32x32xf16, #columns>) -> !tile
  %sum = arith.addf %back, %again : !tile
  tt.store %to, %sum : !tile
  return
}

}

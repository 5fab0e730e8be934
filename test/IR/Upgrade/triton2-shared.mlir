// Triton 2's tensors in shared memory become buffers. Every kernel stores the input's first tile.

// RUN: tt-opt %s -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/first_tile.py %t.mlir
// RUN: tt-opt %s --target=sm_80 -o %t.mlir && %python %S/Inputs/first_tile.py %t.mlir
// RUN: tt-opt %s --target=sm_70 -o %t.mlir && %python %S/Inputs/first_tile.py %t.mlir
// RUN: tt-opt %s --target=gfx942 -o %t.mlir && %python %S/Inputs/first_tile.py %t.mlir

#rows = #triton_gpu.blocked<{sizePerThread = [1, 8], threadsPerWarp = [8, 4], warpsPerCTA = [2, 1], order = [1, 0]}>
#line = #triton_gpu.blocked<{sizePerThread = [8], threadsPerWarp = [32], warpsPerCTA = [2], order = [0]}>
#shared = #triton_gpu.shared<{vec = 8, perPhase = 2, maxPhase = 4, order = [1, 0]}>
!pointers = type tensor<32x32x!tt.ptr<f16>, #rows>
!tile = type tensor<32x32xf16, #rows>
!buffer = type tensor<32x32xf16, #shared>
!ring = type tensor<2x32x32xf16, #shared>

// CHECK: module attributes {{.*}}ttg.num-warps{{.*}} = 2
module attributes {"triton_gpu.num-warps" = 2 : i32} {

// CHECK-LABEL: @in_place(
// CHECK: %[[RING:.*]] = ttg.local_alloc : () -> !ttg.memdesc<2x32x32xf16
// CHECK-NEXT: ttg.memdesc_index %[[RING]]
// CHECK-NEXT: ttg.async_copy_global_to_local
// CHECK-NEXT: ttg.async_commit_group
// CHECK-NEXT: ttg.memdesc_index %[[RING]]
// CHECK-NOT: ttg.local_alloc
func public @in_place(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %second = tt.addptr %from, %step : !pointers
  %empty = triton_gpu.alloc_tensor : !ring
  %one = triton_gpu.insert_slice_async %second, %empty, %c0 {axis = 0 : i32} : !pointers -> !ring
  %two = triton_gpu.insert_slice_async %from, %one, %c1 {axis = 0 : i32} : !pointers -> !ring
  triton_gpu.async_wait {num = 0 : i32}
  %stage = tensor.extract_slice %two[1, 0, 0] [1, 32, 32] [1, 1, 1] : !ring to !buffer
  %x = triton_gpu.convert_layout %stage : (!buffer) -> !tile
  tt.store %to, %x : !tile
  return
}

// The first ring is read after the second is made of it, so the second is a copy.
// CHECK-LABEL: @old_value(
// CHECK-COUNT-2: ttg.local_alloc : () -> !ttg.memdesc<2x32x32xf16
func public @old_value(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %second = tt.addptr %from, %step : !pointers
  %empty = triton_gpu.alloc_tensor : !ring
  %one = triton_gpu.insert_slice_async %from, %empty, %c0 {axis = 0 : i32} : !pointers -> !ring
  %two = triton_gpu.insert_slice_async %second, %one, %c0 {axis = 0 : i32} : !pointers -> !ring
  triton_gpu.async_wait {num = 0 : i32}
  %stage = tensor.extract_slice %one[0, 0, 0] [1, 32, 32] [1, 1, 1] : !ring to !buffer
  %x = triton_gpu.convert_layout %stage : (!buffer) -> !tile
  tt.store %to, %x : !tile
  return
}

// CHECK-LABEL: @old_value_around_loop(
// CHECK-COUNT-2: ttg.local_alloc
func public @old_value_around_loop(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %second = tt.addptr %from, %step : !pointers
  %empty = triton_gpu.alloc_tensor : !ring
  %one = triton_gpu.insert_slice_async %from, %empty, %c0 {axis = 0 : i32} : !pointers -> !ring
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%ring = %one) -> (!ring) : i32 {
    %two = triton_gpu.insert_slice_async %second, %ring, %c0 {axis = 0 : i32} : !pointers -> !ring
    triton_gpu.async_wait {num = 0 : i32}
    scf.yield %two : !ring
  }
  triton_gpu.async_wait {num = 0 : i32}
  %stage = tensor.extract_slice %one[0, 0, 0] [1, 32, 32] [1, 1, 1] : !ring to !buffer
  %x = triton_gpu.convert_layout %stage : (!buffer) -> !tile
  tt.store %to, %x : !tile
  return
}

// A copy can fill only with zeros.
// CHECK-LABEL: @other(
// CHECK-NOT: ttg.async_copy_global_to_local
// CHECK: ttg.local_store
func public @other(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %second = tt.addptr %from, %step : !pointers
  %first = tt.load %from : !tile
  %never = "triton_gpu.cmpi"(%at, %step) {predicate = 0 : i64}
      : (tensor<32x32xi32, #rows>, tensor<32x32xi32, #rows>) -> tensor<32x32xi1, #rows>
  %empty = triton_gpu.alloc_tensor : !ring
  %one = triton_gpu.insert_slice_async %second, %empty, %c1, %never, %first {axis = 0 : i32} : !pointers -> !ring
  triton_gpu.async_wait {num = 0 : i32}
  %stage = tensor.extract_slice %one[1, 0, 0] [1, 32, 32] [1, 1, 1] : !ring to !buffer
  %x = triton_gpu.convert_layout %stage : (!buffer) -> !tile
  tt.store %to, %x : !tile
  return
}

// CHECK-LABEL: @carried(
// CHECK: scf.for {{.*}} -> (tensor<32x32xf16
// CHECK-NEXT: ttg.local_alloc
func public @carried(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16>, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32, #line>
  %at = tt.view %range : (tensor<1024xi32, #line>) -> tensor<32x32xi32, #rows>
  %ins = tt.splat %in : (!tt.ptr<f16>) -> !pointers
  %outs = tt.splat %out : (!tt.ptr<f16>) -> !pointers
  %from = tt.addptr %ins, %at : !pointers
  %to = tt.addptr %outs, %at : !pointers
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant dense<1024> : tensor<32x32xi32, #rows>
  %second = tt.addptr %from, %step : !pointers
  %other = tt.load %second : !tile
  %start = triton_gpu.convert_layout %other : (!tile) -> !buffer
  %last = scf.for %i = %c0 to %n step %c1 iter_args(%current = %start) -> (!buffer) : i32 {
    %loaded = tt.load %from : !tile
    %next = triton_gpu.convert_layout %loaded : (!tile) -> !buffer
    %x = triton_gpu.convert_layout %current : (!buffer) -> !tile
    tt.store %to, %x : !tile
    scf.yield %next : !buffer
  }
  return
}

}

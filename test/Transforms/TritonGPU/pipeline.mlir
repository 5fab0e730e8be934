// RUN: tt-opt %s --inline --convert-triton-to-tritongpu --tritongpu-coalesce \
// RUN:   --tritongpu-accelerate-matmul=compute-capability=90 --tritongpu-remove-layout-conversions \
// RUN:   --tritongpu-decompose-conversions --tritongpu-fuse-transposition \
// RUN:   -o %t.before.mlir
// RUN: tt-opt %t.before.mlir --tritongpu-pipeline=num-stages=3 --canonicalize -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 7
// RUN: tt-opt %t.mlir --tritongpu-insert-fences --convert-tritongpu-to-threads -o %t.threads.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.threads.mlir 7
// RUN: %python %S/Inputs/same_stores.py %s %t.threads.mlir 1
// RUN: %python %S/Inputs/same_stores.py %s %t.threads.mlir 0

// A fourth stage lets the copies start behind the dot, with one barrier.
// CHECK-LABEL: @in_flight(
// CHECK: ttg.local_alloc : () -> !ttg.memdesc<4x64x64xf16
// CHECK: ttg.async_wait {num = 1 : i32}
// CHECK-NEXT: gpu.barrier
// CHECK: ttng.warp_group_dot {{.*}}isAsync = true
// CHECK-NOT: gpu.barrier
// CHECK: ttg.async_copy_global_to_local
// CHECK-NOT: gpu.barrier
// CHECK: ttng.warp_group_dot_wait {pendings = 1 : i32}
// CHECK-NEXT: scf.yield

// Without a stage to spare, the copies come last, behind a second barrier.
// RUN: tt-opt %t.before.mlir --tritongpu-pipeline="num-stages=3 lag=false" --canonicalize -o %t.last.mlir
// RUN: FileCheck %s --check-prefix=LAST < %t.last.mlir
// RUN: tt-opt %t.last.mlir --tritongpu-insert-fences --convert-tritongpu-to-threads -o %t.threads.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.threads.mlir 7
// LAST-LABEL: @in_flight(
// LAST: %[[RING:.*]] = ttg.local_alloc : () -> !ttg.memdesc<3x64x64xf16
// LAST: scf.for
// LAST: ttg.async_copy_global_to_local {{.*}}contiguity = 8
// LAST: scf.for
// LAST-NOT: tt.load
// LAST: ttg.async_wait {num = 1 : i32}
// LAST-NEXT: gpu.barrier
// LAST: ttng.warp_group_dot {{.*}}isAsync = true
// LAST: ttng.warp_group_dot_wait {pendings = 1 : i32}
// LAST-NEXT: gpu.barrier
// LAST: ttg.async_copy_global_to_local
// LAST: ttng.warp_group_dot_wait %{{.*}} {pendings = 0 : i32}
// LAST-NEXT: ttg.local_dealloc %[[RING]]
tt.func public @in_flight(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                          %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %next = tt.dot %a, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// An atomic whose result is unused waits for nothing, so loads may pass it.
// CHECK-LABEL: @counted(
// CHECK: ttg.async_copy_global_to_local
// CHECK-NOT: tt.load
// CHECK: tt.atomic_rmw
tt.func public @counted(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %zero : tensor<64x64x!tt.ptr<f32>>
  scf.for %i = %c0 to %n step %c1 : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %d = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    %old = tt.atomic_rmw fadd, acq_rel, gpu, %to, %d : (tensor<64x64x!tt.ptr<f32>>, tensor<64x64xf32>) -> tensor<64x64xf32>
  }
  tt.return
}

// The copies start behind the first dot, and one barrier serves the iteration. The loop's own hint wins. The last dot
// only accumulates, so it stays in flight.
// CHECK-LABEL: @chained(
// CHECK: ttg.async_wait {num = 2 : i32}
// CHECK-NEXT: gpu.barrier
// CHECK-NOT: gpu.barrier
// CHECK: ttng.warp_group_dot {{.*}}isAsync = true
// CHECK-NEXT: scf.if
// CHECK: ttg.async_commit_group
// CHECK-NEXT: ttng.warp_group_dot_wait {{.*}}{pendings = 0 : i32}
// CHECK: ttng.warp_group_dot {{.*}}isAsync = true
// CHECK-NOT: pendings = 0
// CHECK: ttng.warp_group_dot_wait {pendings = 1 : i32}
// CHECK-NEXT: scf.yield
tt.func public @chained(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %s = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    %p = arith.truncf %s : tensor<64x64xf32> to tensor<64x64xf16>
    %next = tt.dot %p, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  } {tt.num_stages = 4 : i32}
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// Stages of 8 KB shrink until they fit in 227 KB.
// CHECK-LABEL: @too_deep(
// CHECK: ttg.local_alloc : () -> !ttg.memdesc<28x64x64xf16
tt.func public @too_deep(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                         %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %next = tt.dot %a, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  } {tt.num_stages = 100 : i32}
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// The copies write zeros, so `other` is put in after reading.
// CHECK-LABEL: @fills(
// CHECK: ttg.async_wait
// CHECK: ttg.local_load
// CHECK: arith.select
// CHECK: ttg.local_alloc
tt.func public @fills(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                      %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %ones = arith.constant dense<1.0> : tensor<64x64xf16>
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %inside = arith.cmpi ne, %i, %c1 : i32
    %mask = tt.splat %inside : i1 -> tensor<64x64xi1>
    %a = tt.load %pa, %mask, %ones : tensor<64x64x!tt.ptr<f16>>
    %next = tt.dot %a, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// An iteration reads what the one before it stored.
// CHECK-LABEL: @in_place(
// CHECK-NOT: ttg.async_copy
tt.func public @in_place(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                         %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f16>, i32
    %pa = tt.call @tile_64x64_f16(%at) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
    %next = tt.dot %a, %a, %sum : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
    %ahead = tt.addptr %at, %step : !tt.ptr<f16>, i32
    %pb = tt.call @tile_64x64_f16(%ahead) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
    tt.store %pb, %a : tensor<64x64x!tt.ptr<f16>>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

tt.func private @tile_64x64_f16(%base: !tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f16>>
}

tt.func private @tile_64x64_f32(%base: !tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f32>>
}

// RUN: tt-opt %s --print-analysis=barriers | FileCheck %s --implicit-check-not="barrier before"

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [8, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#line = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!tile = tensor<64x64xf16, #rows>
!buffer = !ttg.memdesc<64x64xf16, #swizzled, #ttg.shared_memory, mutable>
!stages = !ttg.memdesc<3x64x64xf16, #swizzled, #ttg.shared_memory, mutable>
!pointers = tensor<512x!tt.ptr<f32>, #line>
!sources = tensor<64x64x!tt.ptr<f16>, #rows>

// CHECK-LABEL: @shared_hazards
// CHECK-NEXT: barrier before %1 = ttg.local_load, because of %0 = ttg.local_alloc
// CHECK-NEXT: barrier before ttg.local_store on line [[#@LINE+5]], because of %1 = ttg.local_load
tt.func @shared_hazards(%x: !tile) {
  %0 = ttg.local_alloc %x : (!tile) -> !buffer
  %1 = ttg.local_load %0 : !buffer -> !tile
  %2 = ttg.local_load %0 : !buffer -> !tile
  ttg.local_store %x, %0 : !tile -> !buffer
  gpu.barrier
  %3 = ttg.local_load %0 : !buffer -> !tile
  tt.return
}

// CHECK-LABEL: @one_for_two_buffers
// CHECK-NEXT: barrier before %2 = ttg.local_load
tt.func @one_for_two_buffers(%x: !tile) {
  %0 = ttg.local_alloc %x : (!tile) -> !buffer
  %1 = ttg.local_alloc %x : (!tile) -> !buffer
  %2 = ttg.local_load %0 : !buffer -> !tile
  %3 = ttg.local_load %1 : !buffer -> !tile
  tt.return
}

// CHECK-LABEL: @around_a_loop
// CHECK-NEXT: barrier before %0 = ttg.convert_layout, because of %0 = ttg.convert_layout
tt.func @around_a_loop(%x: !tile, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    %0 = ttg.convert_layout %x : !tile -> tensor<64x64xf16, #columns>
  }
  tt.return
}

// CHECK-LABEL: @around_branches
// CHECK-NEXT: barrier before %0 = ttg.convert_layout, because of %0 = ttg.convert_layout
tt.func @around_branches(%x: !tile, %again: i1) {
  cf.br ^body
^body:
  %0 = ttg.convert_layout %x : !tile -> tensor<64x64xf16, #columns>
  cf.cond_br %again, ^body, ^end
^end:
  tt.return
}

// CHECK-LABEL: @stays_out_of_a_loop
// CHECK-NEXT: barrier before scf.for
tt.func @stays_out_of_a_loop(%x: !tile, %n: i32) {
  %0 = ttg.local_alloc %x : (!tile) -> !buffer
  scf.for %i = %n to %n step %n : i32 {
    %1 = ttg.local_load %0 : !buffer -> !tile
  }
  tt.return
}

// CHECK-LABEL: @a_barrier_may_be_skipped
// CHECK-NEXT: barrier before %1 = ttg.local_load
tt.func @a_barrier_may_be_skipped(%x: !tile, %sometimes: i1) {
  %0 = ttg.local_alloc %x : (!tile) -> !buffer
  scf.if %sometimes {
    gpu.barrier
  }
  %1 = ttg.local_load %0 : !buffer -> !tile
  tt.return
}

// CHECK-LABEL: @reductions_need_only_their_own
tt.func @reductions_need_only_their_own(%x: tensor<512xf32, #line>) {
  %0 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<512xf32, #line>) -> f32
  %1 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<512xf32, #line>) -> f32
  tt.return
}

// One barrier after the wait serves the read of this stage and the copy into the one before.
// CHECK-LABEL: @pipelined
// CHECK-NEXT: barrier before ttg.async_copy_global_to_local
tt.func @pipelined(%from: !sources, %n: i32) {
  %ring = ttg.local_alloc : () -> !stages
  scf.for %i = %n to %n step %n : i32 {
    ttg.async_wait {num = 1 : i32}
    %ahead = ttg.memdesc_index %ring[%n] : !stages -> !buffer
    ttg.async_copy_global_to_local %from, %ahead {contiguity = 8 : i32} : !sources -> !buffer
    ttg.async_commit_group
    %ready = ttg.memdesc_index %ring[%i] : !stages -> !buffer
    %0 = ttg.local_load %ready : !buffer -> !tile
  }
  tt.return
}

// The copy into the second buffer, which has the first's bytes, may land in the next trip.
// CHECK-LABEL: @a_copy_of_another_buffer
// CHECK-NEXT: barrier before ttg.async_copy_global_to_local on line [[#@LINE+7]], because of ttg.async_wait
// CHECK-NEXT: barrier before ttg.async_copy_global_to_local on line [[#@LINE+8]], because of ttg.async_wait
tt.func @a_copy_of_another_buffer(%from: !sources, %n: i32) {
  scf.for %i = %n to %n step %n : i32 {
    %0 = ttg.local_alloc : () -> !buffer
    ttg.async_copy_global_to_local %from, %0 {contiguity = 8 : i32} : !sources -> !buffer
    ttg.async_wait {num = 1 : i32}
    ttg.async_copy_global_to_local %from, %0 {contiguity = 8 : i32} : !sources -> !buffer
    %1 = ttg.local_alloc : () -> !buffer
    ttg.async_copy_global_to_local %from, %1 {contiguity = 8 : i32} : !sources -> !buffer
    gpu.barrier
  }
  tt.return
}

// CHECK-LABEL: @a_copy_lands_at_its_wait
// CHECK-NEXT: barrier before %1 = ttg.local_load, because of ttg.async_wait
tt.func @a_copy_lands_at_its_wait(%from: !sources) {
  %0 = ttg.local_alloc : () -> !buffer
  ttg.async_copy_global_to_local %from, %0 {contiguity = 8 : i32} : !sources -> !buffer
  ttg.async_commit_group
  gpu.barrier
  ttg.async_wait {num = 0 : i32}
  %1 = ttg.local_load %0 : !buffer -> !tile
  tt.return
}

// CHECK-LABEL: @a_load_sees_earlier_stores
// CHECK-NEXT: barrier before %2 = tt.load, because of tt.store
tt.func @a_load_sees_earlier_stores(%p: !pointers, %other: !pointers, %i: tensor<512xi32, #line>, %x: tensor<512xf32, #line>) {
  tt.store %p, %x : !pointers
  %0 = tt.load %other : !pointers
  %1 = tt.addptr %p, %i : !pointers, tensor<512xi32, #line>
  %2 = tt.load %1 : !pointers
  tt.return
}

// CHECK-LABEL: @in_place
tt.func @in_place(%p: !pointers) {
  %0 = tt.load %p : !pointers
  tt.store %p, %0 : !pointers
  tt.return
}

// Only the last of many loops reads what other threads overwrite.
// CHECK-LABEL: @in_place_after_many_loops
// CHECK-NEXT: barrier before tt.store
tt.func @in_place_after_many_loops(%p: !pointers, %offsets: tensor<512xi32, #line>, %x: tensor<512xf32, #line>, %n: i32) {
  %q = tt.addptr %p, %offsets : !pointers, tensor<512xi32, #line>
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %p : !pointers }
  scf.for %i = %n to %n step %n : i32 { %0 = tt.load %q : !pointers }
  tt.store %p, %x : !pointers
  tt.return
}

// Two threads may have loaded the same index, and each must get the old value.
// CHECK-LABEL: @in_place_at_indices
// CHECK-NEXT: barrier before tt.store
tt.func @in_place_at_indices(%table: !pointers, %list: tensor<512x!tt.ptr<i32>, #line>) {
  %i = tt.load %list : tensor<512x!tt.ptr<i32>, #line>
  %p = tt.addptr %table, %i : !pointers, tensor<512xi32, #line>
  %0 = tt.load %p : !pointers
  tt.store %p, %0 : !pointers
  tt.return
}

// One thread makes both stores.
// CHECK-LABEL: @scalars
tt.func @scalars(%p: !tt.ptr<i32>, %i: i32) {
  %q = tt.addptr %p, %i : !tt.ptr<i32>, i32
  tt.store %p, %i : !tt.ptr<i32>
  tt.store %q, %i : !tt.ptr<i32>
  tt.return
}

// Every thread reads the scalar, and one overwrites it.
// CHECK-LABEL: @in_place_with_copies
// CHECK-NEXT: barrier before tt.store
tt.func @in_place_with_copies(%p: !tt.ptr<f32>) {
  %0 = tt.load %p : !tt.ptr<f32>
  tt.store %p, %0 : !tt.ptr<f32>
  tt.return
}

// CHECK-LABEL: @atomics_order_all_threads
// CHECK-NEXT: barrier before %1 = tt.atomic_rmw, because of tt.store
// CHECK-NEXT: barrier before %2 = tt.load, because of %1 = tt.atomic_rmw
tt.func @atomics_order_all_threads(%p: !pointers, %other: !pointers, %flag: !tt.ptr<i32>, %x: tensor<512xf32, #line>, %one: i32) {
  tt.store %p, %x : !pointers
  %0 = tt.atomic_rmw add, relaxed, gpu, %flag, %one : (!tt.ptr<i32>, i32) -> i32
  %1 = tt.atomic_rmw add, acq_rel, gpu, %flag, %one : (!tt.ptr<i32>, i32) -> i32
  %2 = tt.load %other : !pointers
  tt.return
}

// RUN: tt-opt %s --print-analysis=allocation | FileCheck %s

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [8, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#line = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!tile = tensor<64x64xf16, #rows>
!buffer = !ttg.memdesc<64x64xf16, #swizzled, #ttg.shared_memory, mutable>
!stages = !ttg.memdesc<3x64x64xf16, #swizzled, #ttg.shared_memory, mutable>

// CHECK-LABEL: @reuse
// CHECK-NEXT: offset 0, 8192 bytes
// CHECK-NEXT: offset 8192, 8192 bytes
// CHECK-NEXT: offset 0, 8192 bytes
// CHECK-NEXT: total: 16384 bytes
tt.func @reuse(%x: !tile) {
  %first = ttg.local_alloc %x : (!tile) -> !buffer
  %second = ttg.local_alloc %x : (!tile) -> !buffer
  %0 = ttg.local_load %first : !buffer -> !tile
  %third = ttg.local_alloc %x : (!tile) -> !buffer
  %1 = ttg.local_load %second : !buffer -> !tile
  tt.return
}

// The next iteration reads the ring again, through its view.
// CHECK-LABEL: @live_around_a_loop
// CHECK-NEXT: ttg.local_alloc: offset 0, 24576 bytes
// CHECK-NEXT: ttg.convert_layout: offset 24576, 8192 bytes
// CHECK-NEXT: ttg.convert_layout: offset 0, 8192 bytes
tt.func @live_around_a_loop(%x: !tile, %n: i32) {
  %ring = ttg.local_alloc : () -> !stages
  %view = ttg.memdesc_index %ring[%n] : !stages -> !buffer
  scf.for %i = %n to %n step %n : i32 {
    %0 = ttg.local_load %view : !buffer -> !tile
    %1 = ttg.convert_layout %0 : !tile -> tensor<64x64xf16, #columns>
  }
  %2 = ttg.convert_layout %x : !tile -> tensor<64x64xf16, #columns>
  tt.return
}

// CHECK-LABEL: @alignment
// CHECK-NEXT: offset 0, 1152 bytes
// CHECK-NEXT: offset 2048, 1024 bytes
tt.func @alignment() {
  %rows = ttg.local_alloc : () -> !ttg.memdesc<9x1x64xf16, #swizzled, #ttg.shared_memory, mutable>
  %tile = ttg.local_alloc : () -> !ttg.memdesc<8x64xf16, #swizzled, #ttg.shared_memory, mutable>
  ttg.local_dealloc %rows : !ttg.memdesc<9x1x64xf16, #swizzled, #ttg.shared_memory, mutable>
  tt.return
}

// CHECK-LABEL: @reductions_alternate
// CHECK-NEXT: tt.reduce: offset 0, 16 bytes
// CHECK-NEXT: tt.reduce: offset 16, 16 bytes
// CHECK-NEXT: tt.reduce: offset 0, 16 bytes
tt.func @reductions_alternate(%x: tensor<512xf32, #line>) {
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
  %2 = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<512xf32, #line>) -> f32
  tt.return
}

// CHECK-LABEL: @scratch_is_bounded
// CHECK-NEXT: ttg.convert_layout: offset 0, 32768 bytes
tt.func @scratch_is_bounded(%x: tensor<256x256xf32, #rows>) {
  %0 = ttg.convert_layout %x : tensor<256x256xf32, #rows> -> tensor<256x256xf32, #columns>
  tt.return
}

// CHECK-LABEL: @scratch_shrinks_to_fit
// CHECK: ttg.convert_layout: offset 221184, 8192 bytes
tt.func @scratch_shrinks_to_fit(%x: tensor<256x256xf32, #rows>) {
  %ring = ttg.local_alloc : () -> !ttg.memdesc<27x64x64xf16, #swizzled, #ttg.shared_memory, mutable>
  %0 = ttg.convert_layout %x : tensor<256x256xf32, #rows> -> tensor<256x256xf32, #columns>
  ttg.local_dealloc %ring : !ttg.memdesc<27x64x64xf16, #swizzled, #ttg.shared_memory, mutable>
  tt.return
}

// CHECK-LABEL: @roles_run_at_once
// CHECK-NEXT: offset 0, 8192 bytes
// CHECK-NEXT: offset 8192, 8192 bytes
// CHECK-NEXT: offset 16384, 8192 bytes
tt.func @roles_run_at_once() attributes {"ttg.num-warps" = 8 : i32} {
  %common = ttg.local_alloc : () -> !buffer
  "ttg.warp_roles"() <{warps = array<i32: 4, 4>}> ({
    %0 = ttg.local_load %common : !buffer -> !tile
    %own = ttg.local_alloc %0 : (!tile) -> !buffer
    ttg.warp_return
  }, {
    %own = ttg.local_alloc : () -> !buffer
    ttg.warp_return
  }) : () -> ()
  tt.return
}

// CHECK-LABEL: @within_warps
// CHECK-NEXT: total: 0 bytes
#pairs = #ttg.blocked<{sizePerThread = [1, 4], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
tt.func @within_warps(%x: tensor<16x64xf16, #rows>) {
  %0 = ttg.convert_layout %x : tensor<16x64xf16, #rows> -> tensor<16x64xf16, #pairs>
  tt.return
}

// RUN: tt-opt %s --tritongpu-remove-layout-conversions | FileCheck %s --implicit-check-not=ttg.convert_layout

#a = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#plain = #ttg.swizzled_shared<{vec = 1, perPhase = 1, maxPhase = 1, order = [0]}>
!a = tensor<512xf32, #a>
!b = tensor<512xf32, #b>
!buffer = !ttg.memdesc<512xf32, #plain, #ttg.shared_memory, mutable>

// Shared memory is written and read in any layout. A second read stands beside the first, before the buffer changes.
// CHECK-LABEL: @shared
// CHECK-NEXT: ttg.local_alloc %arg0
// CHECK-NEXT: ttg.local_load
// CHECK-NEXT: ttg.local_load
// CHECK-NEXT: ttg.local_store %arg1
tt.func @shared(%x: !a, %y: !b) -> (!a, !b) {
  %0 = ttg.convert_layout %x : !a -> !b
  %buffer = ttg.local_alloc %0 : (!b) -> !buffer
  %1 = ttg.local_load %buffer : !buffer -> !a
  %2 = ttg.convert_layout %y : !b -> !a
  ttg.local_store %2, %buffer : !a -> !buffer
  %3 = ttg.convert_layout %1 : !a -> !b
  tt.return %1, %3 : !a, !b
}

// CHECK-LABEL: @needed
// CHECK-NEXT: ttg.convert_layout %arg0
tt.func @needed(%x: !a) -> !b {
  %0 = ttg.convert_layout %x : !a -> !b
  tt.return %0 : !b
}

// CHECK-LABEL: @without_layouts
// CHECK-NEXT: arith.negf %arg0 : tensor<8xf32>
tt.func @without_layouts(%x: tensor<8xf32>) -> tensor<8xf32> {
  %0 = arith.negf %x : tensor<8xf32>
  tt.return %0 : tensor<8xf32>
}

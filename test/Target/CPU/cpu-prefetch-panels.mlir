// RUN: tt-opt %s --cpu-prefetch-panels | FileCheck %s
// RUN: tt-opt %s --cpu-prefetch-panels --cpu-set-target | tt-translate --emit=llvm | grep llvm.prefetch
// RUN: tt-opt %s --cpu-prefetch-panels=cache-bytes=65535 | not grep memref.prefetch
// RUN: %same_results %s --cpu-prefetch-panels

memref.global "private" constant @large : memref<4x128x32xf32> = dense<2.0>
memref.global "private" constant @small : memref<2x128x32xf32> = dense<3.0>

// A row has two cache lines, which the tiles take in turn.
// CHECK-LABEL: @tiles(
// CHECK: %[[STEP:.*]] = memref.subview {{.*}} [1, 32]
// CHECK: arith.remui
// CHECK: %[[NEXT:.*]] = arith.constant 128 : index
// CHECK: memref.prefetch %[[STEP]][%[[NEXT]], %{{.*}}], read, locality<2>, data
// CHECK-NOT: memref.prefetch
func.func @tiles(%out: memref<3x32xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %c128 = arith.constant 128 : index
  %pad = arith.constant 0.0 : f32
  %zeros = arith.constant dense<0.0> : vector<32xf32>
  %large = memref.get_global @large : memref<4x128x32xf32>
  %small = memref.get_global @small : memref<2x128x32xf32>
  %a = memref.subview %large[%c3, 0, 0] [1, 128, 32] [1, 1, 1] : memref<4x128x32xf32> to memref<128x32xf32, strided<[32, 1], offset: ?>>
  %b = memref.subview %small[%c1, 0, 0] [1, 128, 32] [1, 1, 1] : memref<2x128x32xf32> to memref<128x32xf32, strided<[32, 1], offset: ?>>
  scf.for %i = %c0 to %c3 step %c1 {
    %all = scf.for %k = %c0 to %c128 step %c1 iter_args(%sums = %zeros) -> vector<32xf32> {
      %p = memref.subview %a[%k, 0] [1, 32] [1, 1] : memref<128x32xf32, strided<[32, 1], offset: ?>> to memref<1x32xf32, strided<[32, 1], offset: ?>>
      %q = memref.subview %b[%k, 0] [1, 32] [1, 1] : memref<128x32xf32, strided<[32, 1], offset: ?>> to memref<1x32xf32, strided<[32, 1], offset: ?>>
      %x = vector.transfer_read %p[%c0, %c0], %pad : memref<1x32xf32, strided<[32, 1], offset: ?>>, vector<32xf32>
      %y = vector.transfer_read %q[%c0, %c0], %pad : memref<1x32xf32, strided<[32, 1], offset: ?>>, vector<32xf32>
      %more = vector.fma %x, %y, %sums : vector<32xf32>
      scf.yield %more : vector<32xf32>
    }
    vector.store %all, %out[%i, %c0] : memref<3x32xf32>, vector<32xf32>
  }
  return
}

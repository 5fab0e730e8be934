// RUN: tt-opt %s --cpu-sink-broadcasts | FileCheck %s
// RUN: %same_results %s --cpu-sink-broadcasts

// The second element waits for its product. The third is read before a store, and stays there.
// CHECK-LABEL: @steps(
// CHECK: scf.for
// CHECK-NEXT: %[[THIRD:.*]] = memref.load
// CHECK-NEXT: vector.broadcast %[[THIRD]]
// CHECK-NEXT: memref.load
// CHECK-NEXT: vector.broadcast
// CHECK-NEXT: vector.fma
// CHECK-NEXT: memref.load
// CHECK-NEXT: vector.broadcast
// CHECK-NEXT: vector.fma
// CHECK-NEXT: memref.store
// CHECK-NEXT: arith.addf
func.func @steps(%a: memref<3x4xf32>, %out: memref<8xf32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c2 = arith.constant 2 : index
  %c4 = arith.constant 4 : index
  %seven = arith.constant 7.0 : f32
  %twos = arith.constant dense<2.0> : vector<8xf32>
  %all = scf.for %k = %c0 to %c4 step %c1 iter_args(%sums = %twos) -> vector<8xf32> {
    %x = memref.load %a[%c0, %k] : memref<3x4xf32>
    %xs = vector.broadcast %x : f32 to vector<8xf32>
    %y = memref.load %a[%c1, %k] : memref<3x4xf32>
    %ys = vector.broadcast %y : f32 to vector<8xf32>
    %z = memref.load %a[%c2, %k] : memref<3x4xf32>
    %zs = vector.broadcast %z : f32 to vector<8xf32>
    %first = vector.fma %xs, %twos, %sums : vector<8xf32>
    %second = vector.fma %ys, %twos, %first : vector<8xf32>
    memref.store %seven, %a[%c2, %k] : memref<3x4xf32>
    %third = arith.addf %second, %zs : vector<8xf32>
    scf.yield %third : vector<8xf32>
  }
  vector.store %all, %out[%c0] : memref<8xf32>, vector<8xf32>
  return
}

// RUN: tt-opt %s --imex-vector-linearize | FileCheck %s --implicit-check-not='vector<{{[0-9]+x[0-9]}}'
// RUN: %same_results %s --imex-vector-linearize

// CHECK-LABEL: @arithmetic
// CHECK-COUNT-3: vector.load {{.*}} vector<2xf32>
// CHECK: arith.mulf {{.*}} vector<6xf32>
// CHECK: vector.bitcast {{.*}} vector<6xf32> to vector<12xi16>
// CHECK-COUNT-3: vector.store {{.*}} vector<2xf32>
func.func @arithmetic(%m: memref<4x4xf32>) {
  %c1 = arith.constant 1 : index
  %k = arith.constant dense<[[1.0, 2.0], [3.0, 4.0], [5.0, 6.0]]> : vector<3x2xf32>
  %x = vector.load %m[%c1, %c1] : memref<4x4xf32>, vector<3x2xf32>
  %y = arith.mulf %x, %k : vector<3x2xf32>
  %halves = vector.bitcast %y : vector<3x2xf32> to vector<3x4xi16>
  %twice = arith.addi %halves, %halves : vector<3x4xi16>
  %z = vector.bitcast %twice : vector<3x4xi16> to vector<3x2xf32>
  vector.store %z, %m[%c1, %c1] : memref<4x4xf32>, vector<3x2xf32>
  return
}

// CHECK-LABEL: @moves
// CHECK: vector.shuffle
// CHECK-NOT: {{transpose|interleave|insert_strided}}
func.func @moves(%m: memref<2x4x4xi32>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %m[%c0, %c0, %c0] : memref<2x4x4xi32>, vector<2x4x4xi32>
  %turned = vector.transpose %x, [2, 0, 1] : vector<2x4x4xi32> to vector<4x2x4xi32>
  %one = vector.extract %turned[3] : vector<2x4xi32> from vector<4x2x4xi32>
  %other = vector.extract %turned[1] : vector<2x4xi32> from vector<4x2x4xi32>
  %rows = vector.shuffle %one, %other [3, 0, 0, 2] : vector<2x4xi32>, vector<2x4xi32>
  %left = vector.extract_strided_slice %rows {offsets = [0, 0], sizes = [4, 2], strides = [1, 1]} : vector<4x4xi32> to vector<4x2xi32>
  %column = vector.extract_strided_slice %rows {offsets = [0, 3], sizes = [4, 1], strides = [1, 1]} : vector<4x4xi32> to vector<4x1xi32>
  %wide = vector.broadcast %column : vector<4x1xi32> to vector<4x2xi32>
  %mixed = vector.interleave %left, %wide : vector<4x2xi32> -> vector<4x4xi32>
  %y = vector.insert %mixed, %x[1] : vector<4x4xi32> into vector<2x4x4xi32>
  %z = vector.insert_strided_slice %left, %y {offsets = [0, 0, 1], strides = [1, 1]} : vector<4x2xi32> into vector<2x4x4xi32>
  %number = vector.extract %x[1, 2, 3] : i32 from vector<2x4x4xi32>
  %w = vector.insert %number, %z[0, 3, 0] : i32 into vector<2x4x4xi32>
  vector.store %w, %m[%c0, %c0, %c0] : memref<2x4x4xi32>, vector<2x4x4xi32>
  return
}

// CHECK-LABEL: @loop
// CHECK: scf.for {{.*}} -> (vector<12xi32>)
// CHECK: vector.create_mask {{.*}} vector<4xi1>
func.func @loop(%m: memref<3x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %x = vector.load %m[%c0, %c0] : memref<3x4xi32>, vector<3x4xi32>
  %y = scf.for %i = %c0 to %c3 step %c1 iter_args(%all = %x) -> vector<3x4xi32> {
    %row = vector.extract %all[%i] : vector<4xi32> from vector<3x4xi32>
    %square = arith.muli %row, %row : vector<4xi32>
    %changed = vector.insert %square, %all[%i] : vector<4xi32> into vector<3x4xi32>
    %corner = vector.create_mask %c3, %i : vector<3x4xi1>
    %line = vector.create_mask %i, %c1 : vector<1x4xi1>
    %lines = vector.broadcast %line : vector<1x4xi1> to vector<3x4xi1>
    %fixed = vector.constant_mask [1, 3] : vector<3x4xi1>
    %either = arith.xori %corner, %lines : vector<3x4xi1>
    %mask = arith.ori %either, %fixed : vector<3x4xi1>
    %sum = arith.addi %changed, %x : vector<3x4xi32>
    %next = arith.select %mask, %sum, %changed : vector<3x4xi1>, vector<3x4xi32>
    scf.yield %next : vector<3x4xi32>
  }
  vector.store %y, %m[%c0, %c0] : memref<3x4xi32>, vector<3x4xi32>
  return
}

// What needs its shape keeps it.
// CHECK-LABEL: @shaped
// CHECK: xegpu.load_nd {{.*}} vector<8x16xf32>
// CHECK-NEXT: vector.shape_cast {{.*}} vector<8x16xf32> to vector<128xf32>
// CHECK-NEXT: arith.negf {{.*}} vector<128xf32>
// CHECK-NEXT: vector.shape_cast {{.*}} to vector<8x16xf32>
// CHECK: xegpu.store_nd {{.*}} vector<8x16xf32>
func.func @shaped(%B: memref<16x32xf32>, %C: memref<16x32xf32>) {
  %x_at = xegpu.create_nd_tdesc %B[1, 2] : memref<16x32xf32> -> !xegpu.tensor_desc<8x16xf32>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
  %t = arith.negf %x : vector<8x16xf32>
  %t_to = xegpu.create_nd_tdesc %C[0, 0] : memref<16x32xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %t, %t_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

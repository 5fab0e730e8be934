// RUN: tt-opt %s --imex-remove-single-elem-vector | FileCheck %s --implicit-check-not='vector<1x'
// RUN: %same_results %s --imex-remove-single-elem-vector

// CHECK-LABEL: @pairs
// CHECK-COUNT-2: vector.extract {{.*}} f32 from vector<4xf32>
// CHECK: arith.addf {{.*}} : f32
// CHECK: math.fma {{.*}} : f32
// CHECK: vector.from_elements {{.*}} vector<2xf32>
// CHECK-COUNT-3: vector.insert {{.*}} f32 into vector<4xf32>
func.func @pairs(%m: memref<4xf32>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %m[%c0] : memref<4xf32>, vector<4xf32>
  %a = vector.extract_strided_slice %x {offsets = [1], sizes = [1], strides = [1]} : vector<4xf32> to vector<1xf32>
  %b = vector.shuffle %x, %x [6] : vector<4xf32>, vector<4xf32>
  %sum = arith.addf %a, %b : vector<1xf32>
  %more = vector.fma %a, %b, %sum : vector<1xf32>
  %both = vector.interleave %sum, %more : vector<1xf32> -> vector<2xf32>
  %y = vector.shuffle %both, %a [1, 2, 0, 2] : vector<2xf32>, vector<1xf32>
  %z = vector.insert_strided_slice %b, %y {offsets = [1], strides = [1]} : vector<1xf32> into vector<4xf32>
  vector.store %z, %m[%c0] : memref<4xf32>, vector<4xf32>
  return
}

// CHECK-LABEL: @loop
// CHECK: scf.for {{.*}} -> (i32)
// CHECK: memref.load
// CHECK: arith.select {{.*}} : i32
// CHECK: memref.store
func.func @loop(%m: memref<4x4xi32>) {
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c4 = arith.constant 4 : index
  %least = arith.constant dense<-9> : vector<1x1xi32>
  %most = scf.for %i = %c0 to %c4 step %c1 iter_args(%best = %least) -> vector<1x1xi32> {
    %x = vector.load %m[%i, %i] : memref<4x4xi32>, vector<1x1xi32>
    %above = arith.cmpi sgt, %x, %best : vector<1x1xi32>
    %next = arith.select %above, %x, %best : vector<1x1xi1>, vector<1x1xi32>
    scf.yield %next : vector<1x1xi32>
  }
  %flat = vector.shape_cast %most : vector<1x1xi32> to vector<1xi32>
  %seven = arith.constant 7 : i32
  %total = vector.reduction <add>, %flat, %seven : vector<1xi32> into i32
  %result = vector.from_elements %total : vector<1xi32>
  vector.store %result, %m[%c0, %c1] : memref<4x4xi32>, vector<1xi32>
  return
}

// CHECK-LABEL: @longer
// CHECK: arith.muli {{.*}} vector<2xi32>
func.func @longer(%m: memref<2xi32>) {
  %c0 = arith.constant 0 : index
  %x = vector.load %m[%c0] : memref<2xi32>, vector<2xi32>
  %y = arith.muli %x, %x : vector<2xi32>
  vector.store %y, %m[%c0] : memref<2xi32>, vector<2xi32>
  return
}

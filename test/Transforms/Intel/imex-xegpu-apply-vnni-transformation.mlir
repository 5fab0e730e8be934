// RUN: tt-opt %s --imex-xegpu-apply-vnni-transformation | FileCheck %s
// RUN: %same_results %s --imex-xegpu-apply-vnni-transformation

// CHECK-LABEL: @loaded
// CHECK: %[[B:.*]] = xegpu.load_nd {{.*}} {packed} {{.*}} -> vector<8x16x2xf16>
// CHECK-NEXT: xegpu.dpas %{{.*}}, %[[B]]
func.func @loaded(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %b_at = xegpu.create_nd_tdesc %B[20, 8] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  %b = xegpu.load_nd %b_at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @bytes
// CHECK: {packed} {{.*}} -> vector<8x16x4xi8>
// CHECK-NOT: shuffle
func.func @bytes(%A: memref<8x32xi8>, %B: memref<32x32xi8>, %C: memref<8x16xi32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x32xi8> -> !xegpu.tensor_desc<8x32xi8>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x32xi8> -> vector<8x32xi8>
  %b_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xi8> -> !xegpu.tensor_desc<32x16xi8>
  %b = xegpu.load_nd %b_at : !xegpu.tensor_desc<32x16xi8> -> vector<32x16xi8>
  %c = xegpu.dpas %a, %b : vector<8x32xi8>, vector<32x16xi8> -> vector<8x16xi32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xi32> -> !xegpu.tensor_desc<8x16xi32>
  xegpu.store_nd %c, %c_to : vector<8x16xi32>, !xegpu.tensor_desc<8x16xi32>
  return
}

// CHECK-LABEL: @slices
// CHECK: {packed} {{.*}} -> vector<2x16x16x2xf16>
// CHECK-NEXT: vector.extract {{.*}} vector<16x16x2xf16>
// CHECK-NEXT: offsets = [3, 0, 0], sizes = [8, 16, 2]
// CHECK-NOT: shuffle
func.func @slices(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<32x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<32x16xf16, #xegpu.block_tdesc_attr<array_length = 2>> -> vector<2x32x16xf16>
  %y = vector.extract %x[1] : vector<32x16xf16> from vector<2x32x16xf16>
  %b = vector.extract_strided_slice %y {offsets = [6], sizes = [16], strides = [1]} : vector<32x16xf16> to vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// A slice that parts a pair of rows must come first.
// CHECK-LABEL: @odd_slice
// CHECK: offsets = [5, 0]
// CHECK: vector.shuffle {{.*}} [0, 16, 1, 17, {{.*}} {packed}
func.func @odd_slice(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<32x16xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<32x16xf16> -> vector<32x16xf16>
  %b = vector.extract_strided_slice %x {offsets = [5, 0], sizes = [16, 16], strides = [1, 1]} : vector<32x16xf16> to vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @control_flow
// CHECK: vector.shuffle
// CHECK: scf.for {{.*}} -> (vector<8x16x2xf16>)
// CHECK: scf.if {{.*}} -> (vector<8x16x2xf16>)
// CHECK: xegpu.load_nd {{.*}} {packed}
// CHECK-NOT: shuffle
func.func @control_flow(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %c3 = arith.constant 3 : index
  %start = vector.load %B[%c3, %c0] : memref<32x32xf16>, vector<16x16xf16>
  %b = scf.for %i = %c0 to %c3 step %c1 iter_args(%sum = %start) -> vector<16x16xf16> {
    %second = arith.cmpi eq, %i, %c1 : index
    %next = scf.if %second -> vector<16x16xf16> {
      scf.yield %sum : vector<16x16xf16>
    } else {
      %x_at = xegpu.create_nd_tdesc %B[%i, 16] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
      %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
      %more = arith.addf %sum, %x : vector<16x16xf16>
      scf.yield %more : vector<16x16xf16>
    }
    scf.yield %next : vector<16x16xf16>
  }
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @casts
// CHECK: arith.truncf {{.*}} to vector<16x16xf16>
// CHECK-NEXT: vector.shape_cast {{.*}} {packed}
func.func @casts(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
  %wide = arith.extf %x : vector<16x16xf16> to vector<16x16xf32>
  %square = arith.mulf %wide, %wide : vector<16x16xf32>
  %b = arith.truncf %square : vector<16x16xf32> to vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @also_stored
// CHECK-NOT: load_nd {{.*}} {packed}
// CHECK: vector.shuffle
// CHECK: xegpu.store_nd {{.*}} vector<16x16xf16>
func.func @also_stored(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %b_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  %b = xegpu.load_nd %b_at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
  %b_to = xegpu.create_nd_tdesc %B[16, 16] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  xegpu.store_nd %b, %b_to : vector<16x16xf16>, !xegpu.tensor_desc<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @words
// CHECK-NOT: packed
func.func @words(%A: memref<8x8xf32>, %B: memref<32x32xf32>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x8xf32> -> !xegpu.tensor_desc<8x8xf32>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x8xf32> -> vector<8x8xf32>
  %b_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
  %b = xegpu.load_nd %b_at : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
  %c = xegpu.dpas %a, %b : vector<8x8xf32>, vector<8x16xf32> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

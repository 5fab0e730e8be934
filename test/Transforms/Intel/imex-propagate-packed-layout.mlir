// RUN: tt-opt %s --imex-propagate-packed-layout | FileCheck %s
// RUN: %same_results %s --imex-propagate-packed-layout
// RUN: tt-opt %s --imex-xegpu-apply-vnni-transformation --imex-propagate-packed-layout | FileCheck %s
// RUN: %same_results %s --imex-xegpu-apply-vnni-transformation --imex-propagate-packed-layout

// CHECK-LABEL: @casts
// CHECK: xegpu.load_nd {{.*}} {packed}
// CHECK-NEXT: arith.extf {{.*}} to vector<8x16x2xf32>
// CHECK-NOT: shuffle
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

// CHECK-LABEL: @control_flow
// CHECK: scf.for {{.*}} -> (vector<8x16x2xf16>)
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

// A load of bytes would pack four rows, and the dpas needs two.
// CHECK-LABEL: @other_width
// CHECK: xegpu.load_nd {{.*}} -> vector<16x16xi8>
// CHECK: vector.shuffle {{.*}} vector<256xi8>
// CHECK: xegpu.dpas {{.*}} vector<8x16x2xf16>
func.func @other_width(%A: memref<8x16xf16>, %B: memref<32x32xi8>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xi8> -> !xegpu.tensor_desc<16x16xi8>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<16x16xi8> -> vector<16x16xi8>
  %b = arith.sitofp %x : vector<16x16xi8> to vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @also_stored
// CHECK-NOT: load_nd {{.*}} {packed}
// CHECK: vector.shuffle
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

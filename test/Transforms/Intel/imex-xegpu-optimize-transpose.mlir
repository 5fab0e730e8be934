// DEFINE: %{passes} = --imex-xegpu-hoist-transpose --imex-xegpu-apply-vnni-transformation \
// DEFINE:   --imex-xegpu-optimize-transpose=device=pvc
// RUN: tt-opt %s %{passes} | FileCheck %s
// RUN: %same_results %s %{passes}
// RUN: not tt-opt %s --imex-xegpu-optimize-transpose=device=other 2>&1 | FileCheck %s --check-prefix=DEVICE
// DEVICE: error: the block loads of the device 'other' are not known

// CHECK-LABEL: @halves
// CHECK: %[[B:.*]] = xegpu.load_nd {{.*}} {transpose = array<i64: 1, 0>, transpose_bit_width = 32 : i32} {{.*}} -> vector<8x16x2xf16>
// CHECK-NEXT: xegpu.dpas %{{.*}}, %[[B]]
func.func @halves(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[20, 2] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
  %b = vector.transpose %x, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @bytes
// CHECK: transpose_bit_width = 32 {{.*}} -> vector<8x16x4xi8>
// CHECK-NEXT: xegpu.dpas
func.func @bytes(%A: memref<8x32xi8>, %B: memref<32x32xi8>, %C: memref<8x16xi32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x32xi8> -> !xegpu.tensor_desc<8x32xi8>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x32xi8> -> vector<8x32xi8>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xi8> -> !xegpu.tensor_desc<16x32xi8>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<16x32xi8> -> vector<16x32xi8>
  %b = vector.transpose %x, [1, 0] : vector<16x32xi8> to vector<32x16xi8>
  %c = xegpu.dpas %a, %b : vector<8x32xi8>, vector<32x16xi8> -> vector<8x16xi32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xi32> -> !xegpu.tensor_desc<8x16xi32>
  xegpu.store_nd %c, %c_to : vector<8x16xi32>, !xegpu.tensor_desc<8x16xi32>
  return
}

// CHECK-LABEL: @sliced
// CHECK: transpose_bit_width = 32 {{.*}} -> vector<8x32x2xf16>
// CHECK-NEXT: offsets = [0, 0, 0]
// CHECK-NEXT: offsets = [0, 16, 0]
// CHECK-NEXT: arith.subf {{.*}} vector<8x16x2xf16>
func.func @sliced(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<32x16xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<32x16xf16> -> vector<32x16xf16>
  %top = vector.extract_strided_slice %x {offsets = [0, 0], sizes = [16, 16], strides = [1, 1]} : vector<32x16xf16> to vector<16x16xf16>
  %bottom = vector.extract_strided_slice %x {offsets = [16], sizes = [16], strides = [1]} : vector<32x16xf16> to vector<16x16xf16>
  %left = vector.transpose %top, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %right = vector.transpose %bottom, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %b = arith.subf %left, %right : vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @words
// CHECK: {transpose = array<i64: 1, 0>} {{.*}} -> vector<8x32xf32>
// CHECK-NOT: vector.transpose
func.func @words(%B: memref<32x32xf32>, %C: memref<32x32xf32>) {
  %x_at = xegpu.create_nd_tdesc %B[1, 2] : memref<32x32xf32> -> !xegpu.tensor_desc<32x8xf32>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<32x8xf32> -> vector<32x8xf32>
  %t = vector.transpose %x, [1, 0] : vector<32x8xf32> to vector<8x32xf32>
  %t_to = xegpu.create_nd_tdesc %C[0, 0] : memref<32x32xf32> -> !xegpu.tensor_desc<8x32xf32>
  xegpu.store_nd %t, %t_to : vector<8x32xf32>, !xegpu.tensor_desc<8x32xf32>
  return
}

// CHECK-LABEL: @double_words
// CHECK: {transpose = array<i64: 1, 0>} {{.*}} -> vector<4x8xi64>
func.func @double_words(%B: memref<16x16xi64>, %C: memref<16x16xi64>) {
  %x_at = xegpu.create_nd_tdesc %B[1, 2] : memref<16x16xi64> -> !xegpu.tensor_desc<8x4xi64>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<8x4xi64> -> vector<8x4xi64>
  %t = vector.transpose %x, [1, 0] : vector<8x4xi64> to vector<4x8xi64>
  %t_to = xegpu.create_nd_tdesc %C[0, 0] : memref<16x16xi64> -> !xegpu.tensor_desc<4x8xi64>
  xegpu.store_nd %t, %t_to : vector<4x8xi64>, !xegpu.tensor_desc<4x8xi64>
  return
}

// CHECK-LABEL: @too_wide
// CHECK: vector.transpose
func.func @too_wide(%B: memref<32x32xf32>, %C: memref<32x32xf32>) {
  %x_at = xegpu.create_nd_tdesc %B[1, 2] : memref<32x32xf32> -> !xegpu.tensor_desc<8x16xf32>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<8x16xf32> -> vector<8x16xf32>
  %t = vector.transpose %x, [1, 0] : vector<8x16xf32> to vector<16x8xf32>
  %t_to = xegpu.create_nd_tdesc %C[0, 0] : memref<32x32xf32> -> !xegpu.tensor_desc<16x8xf32>
  xegpu.store_nd %t, %t_to : vector<16x8xf32>, !xegpu.tensor_desc<16x8xf32>
  return
}

// CHECK-LABEL: @not_packed
// CHECK: vector.transpose
func.func @not_packed(%B: memref<32x32xf16>, %C: memref<32x32xf16>) {
  %x_at = xegpu.create_nd_tdesc %B[1, 2] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<16x16xf16> -> vector<16x16xf16>
  %t = vector.transpose %x, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %t_to = xegpu.create_nd_tdesc %C[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<16x16xf16>
  xegpu.store_nd %t, %t_to : vector<16x16xf16>, !xegpu.tensor_desc<16x16xf16>
  return
}

// The mark alone does not make a shuffle the packing.
// CHECK-LABEL: @other_shuffle
// CHECK: vector.transpose
func.func @other_shuffle(%B: memref<32x32xf16>, %C: memref<32x32xf16>) {
  %x_at = xegpu.create_nd_tdesc %B[1, 2] : memref<32x32xf16> -> !xegpu.tensor_desc<2x2xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<2x2xf16> -> vector<2x2xf16>
  %y = vector.transpose %x, [1, 0] : vector<2x2xf16> to vector<2x2xf16>
  %row = vector.shape_cast %y {packed} : vector<2x2xf16> to vector<4xf16>
  %mixed = vector.shuffle %row, %row [0, 3, 1, 2] {packed} : vector<4xf16>, vector<4xf16>
  %pairs = vector.shape_cast %mixed {packed} : vector<4xf16> to vector<1x2x2xf16>
  %t = vector.extract %pairs[0] : vector<2x2xf16> from vector<1x2x2xf16>
  %t_to = xegpu.create_nd_tdesc %C[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<2x2xf16>
  xegpu.store_nd %t, %t_to : vector<2x2xf16>, !xegpu.tensor_desc<2x2xf16>
  return
}

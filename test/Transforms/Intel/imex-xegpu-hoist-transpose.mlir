// RUN: tt-opt %s --imex-xegpu-hoist-transpose | FileCheck %s
// RUN: %same_results %s --imex-xegpu-hoist-transpose

// CHECK-LABEL: @halves
// CHECK: %[[X:.*]] = xegpu.load_nd {{.*}} -> vector<32x16xf16>
// CHECK-NEXT: %[[T:.*]] = vector.transpose %[[X]]
// CHECK-NEXT: %[[T]] {offsets = [0, 0], sizes = [16, 16]
// CHECK-NEXT: %[[T]] {offsets = [0, 16], sizes = [16, 16]
// CHECK-NOT: transpose
func.func @halves(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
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

// CHECK-LABEL: @nested
// CHECK: vector.extract
// CHECK-NEXT: vector.transpose {{.*}} to vector<16x32xf16>
// CHECK-NEXT: offsets = [0, 4], sizes = [16, 24]
// CHECK-NEXT: offsets = [0, 3], sizes = [16, 16]
// CHECK-NOT: transpose
func.func @nested(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<32x16xf16, #xegpu.block_tdesc_attr<array_length = 2>>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<32x16xf16, #xegpu.block_tdesc_attr<array_length = 2>> -> vector<2x32x16xf16>
  %y = vector.extract %x[1] : vector<32x16xf16> from vector<2x32x16xf16>
  %z = vector.extract_strided_slice %y {offsets = [4, 0], sizes = [24, 16], strides = [1, 1]} : vector<32x16xf16> to vector<24x16xf16>
  %w = vector.extract_strided_slice %z {offsets = [3, 0], sizes = [16, 16], strides = [1, 1]} : vector<24x16xf16> to vector<16x16xf16>
  %b = vector.transpose %w, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

// CHECK-LABEL: @one_slice_is_not_turned
// CHECK-COUNT-2: vector.extract_strided_slice
// CHECK-NEXT: vector.transpose {{.*}} to vector<16x16xf16>
func.func @one_slice_is_not_turned(%A: memref<8x16xf16>, %B: memref<32x32xf16>, %C: memref<8x16xf32>) {
  %a_at = xegpu.create_nd_tdesc %A[0, 0] : memref<8x16xf16> -> !xegpu.tensor_desc<8x16xf16>
  %a = xegpu.load_nd %a_at : !xegpu.tensor_desc<8x16xf16> -> vector<8x16xf16>
  %x_at = xegpu.create_nd_tdesc %B[0, 0] : memref<32x32xf16> -> !xegpu.tensor_desc<32x16xf16>
  %x = xegpu.load_nd %x_at : !xegpu.tensor_desc<32x16xf16> -> vector<32x16xf16>
  %top = vector.extract_strided_slice %x {offsets = [0, 0], sizes = [16, 16], strides = [1, 1]} : vector<32x16xf16> to vector<16x16xf16>
  %bottom = vector.extract_strided_slice %x {offsets = [16], sizes = [16], strides = [1]} : vector<32x16xf16> to vector<16x16xf16>
  %left = vector.transpose %top, [1, 0] : vector<16x16xf16> to vector<16x16xf16>
  %b = arith.subf %left, %bottom : vector<16x16xf16>
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<16x16xf16> -> vector<8x16xf32>
  %c_to = xegpu.create_nd_tdesc %C[0, 0] : memref<8x16xf32> -> !xegpu.tensor_desc<8x16xf32>
  xegpu.store_nd %c, %c_to : vector<8x16xf32>, !xegpu.tensor_desc<8x16xf32>
  return
}

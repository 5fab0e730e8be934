// Tensors, memrefs and vectors have the types that their ops make.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

func.func @f() {
  // expected-error @+1 {{has 0 dynamic sizes, but needs 1}}
  %0 = tensor.empty() : tensor<?xf32>
  return
}
// -----
func.func @f(%t: tensor<?x6xf32>, %n: index) {
  // expected-error @+1 {{has 1 indices, but needs 2}}
  %0 = tensor.extract %t[%n] : tensor<?x6xf32>
  return
}
// -----
func.func @f(%t: tensor<?x6xf32>, %n: index) {
  // expected-error @+1 {{needs the same shape}}
  %0 = tensor.cast %t : tensor<?x6xf32> to tensor<3x5xf32>
  return
}
// -----
func.func @f(%t: tensor<?x6xf32>, %n: index) {
  // expected-error @+1 {{calls for tensor<?x2xf32>, but has tensor<2xf32>}}
  %0 = tensor.extract_slice %t[0, 0] [%n, 2] [1, 1] : tensor<?x6xf32> to tensor<2xf32>
  return
}
// -----
func.func @f(%t: tensor<?x6xf32>, %n: index) {
  // expected-error @+1 {{has 1 offsets, but needs 2}}
  %0 = tensor.extract_slice %t[0] [1, 2] [1, 1] : tensor<?x6xf32> to tensor<2xf32>
  return
}
// -----
func.func @f(%t: tensor<?x6xf32>, %n: index) {
  // expected-error @+1 {{in order, in one group}}
  %0 = tensor.collapse_shape %t [[1, 0]] : tensor<?x6xf32> into tensor<?xf32>
  return
}
// -----
func.func @f(%t: tensor<?x6xf32>, %n: index) {
  // expected-error @+1 {{product of its group}}
  %0 = tensor.expand_shape %t [[0], [1, 2]] output_shape [%n, 2, 2] : tensor<?x6xf32> into tensor<?x2x2xf32>
  return
}
// -----
func.func @f(%m: memref<8x6xf32>, %n: index) {
  // expected-error @+1 {{calls for memref<2x2xf32, strided<[6, 1], offset: 7>>}}
  %0 = memref.subview %m[1, 1] [2, 2] [1, 1] : memref<8x6xf32> to memref<2x2xf32>
  return
}
// -----
func.func @f(%m: memref<2x2xf32, strided<[6, 1]>>) {
  // expected-error @+1 {{needs strides that allow it}}
  %0 = memref.collapse_shape %m [[0, 1]] : memref<2x2xf32, strided<[6, 1]>> into memref<4xf32, strided<[1]>>
  return
}
// -----
func.func @f(%m: memref<8x6xf32>, %n: index) {
  // expected-error @+1 {{the strides or offsets differ}}
  %0 = memref.cast %m : memref<8x6xf32> to memref<8x6xf32, strided<[7, 1]>>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{@absent is no memref.global}}
  %0 = memref.get_global @absent : memref<f32>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{the layout of this memref must have 2 dimensions}}
  %0 = memref.alloc() : memref<2x2xf32, strided<[1]>>
  return
}
// -----
func.func @f(%m: memref<8x6xf32>, %n: index) {
  // expected-error @+1 {{has 0 operands for its map, but needs 1}}
  %0 = affine.apply affine_map<()[s] -> (s)>()
  return
}
// -----
func.func @f(%m: memref<8x6xf32>, %n: index) {
  // expected-error @+1 {{a dimension or symbol of this map}}
  %0 = affine.apply affine_map<(i) -> (j)>(%n)
  return
}
// -----
func.func @f(%v: vector<2x3xf32>) {
  // expected-error @+1 {{the position of vector.extract is 2}}
  %0 = vector.extract %v[2] : vector<3xf32> from vector<2x3xf32>
  return
}
// -----
func.func @f(%v: vector<2x3xf32>) {
  // expected-error @+1 {{the offset of vector.extract_strided_slice is 1}}
  %0 = vector.extract_strided_slice %v {offsets = [1], sizes = [2], strides = [1]} : vector<2x3xf32> to vector<2x3xf32>
  return
}
// -----
func.func @f(%v: vector<3xf32>) {
  // expected-error @+1 {{this kind of vector.reduction cannot take f32}}
  %0 = vector.reduction <xor>, %v : vector<3xf32> into f32
  return
}
// -----
func.func @f(%m: memref<8x6xf32>, %n: index, %v: vector<2x3xf32>) {
  // expected-error @+1 {{must pick a distinct dimension}}
  vector.transfer_write %v, %m[%n, %n] {permutation_map = affine_map<(i, j) -> (0, j)>} : vector<2x3xf32>, memref<8x6xf32>
  return
}
// -----
func.func private @g()
func.func @f(%x: f32) {
  // expected-error @+1 {{has 1 arguments, but needs 0}}
  func.call @g(%x) : (f32) -> ()
  return
}

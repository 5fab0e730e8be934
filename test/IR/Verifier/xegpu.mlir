// The rules of XeGPU and of IMEX's regions.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

func.func @f(%m: memref<8x8xf16>) {
  // expected-error @+1 {{the elements differ}}
  %d = xegpu.create_nd_tdesc %m[0, 0] : memref<8x8xf16> -> !xegpu.tensor_desc<8x8xf32>
  return
}
// -----
func.func @f(%m: memref<8x8xf16>) {
  // expected-error @+1 {{offsets}}
  %d = xegpu.create_nd_tdesc %m[0] : memref<8x8xf16> -> !xegpu.tensor_desc<8xf16>
  return
}
// -----
func.func @f(%p: i64) {
  // expected-error @+1 {{sizes}}
  %d = xegpu.create_nd_tdesc %p[0, 0] : i64 -> !xegpu.tensor_desc<8x8xf16>
  return
}
// -----
func.func @f(%m: memref<8xf16>) {
  // expected-error @+1 {{the block has more dimensions}}
  %d = xegpu.create_nd_tdesc %m[0] : memref<8xf16> -> !xegpu.tensor_desc<8x8xf16>
  return
}
// -----
func.func @f(%m: memref<8x8xf16>) {
  // expected-error @+1 {{constant sizes}}
  %d = xegpu.create_nd_tdesc %m[0, 0] : memref<8x8xf16> -> !xegpu.tensor_desc<?x8xf16>
  return
}
// -----
func.func @f(%m: memref<8xf16>) {
  // expected-error @+1 {{expected #xegpu.block_tdesc_attr}}
  %d = xegpu.create_nd_tdesc %m[0] : memref<8xf16> -> !xegpu.tensor_desc<8xf16, #xegpu.block_tdesc_attr<chunk_size = 1>>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<8x8xf16>) {
  // expected-error @+1 {{offsets}}
  %e = xegpu.update_nd_offset %d, [1] : !xegpu.tensor_desc<8x8xf16>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<8x8xf16>) {
  // expected-error @+1 {{vector<4x8x2xf16>}}
  %x = xegpu.load_nd %d {packed} : !xegpu.tensor_desc<8x8xf16> -> vector<8x8xf16>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<3x8xf16>) {
  // expected-error @+1 {{the rows cannot be packed}}
  %x = xegpu.load_nd %d {packed} : !xegpu.tensor_desc<3x8xf16> -> vector<3x8xf16>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<8x8xf16>) {
  // expected-error @+1 {{with `transpose`}}
  %x = xegpu.load_nd %d {transpose_bit_width = 32 : i32} : !xegpu.tensor_desc<8x8xf16> -> vector<4x8x2xf16>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<8xf16>) {
  // expected-error @+1 {{is one for writes}}
  xegpu.prefetch_nd %d {l2_hint = #xegpu.cache_hint<write_back>} : !xegpu.tensor_desc<8xf16>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<8xf16>, %x: vector<4xf16>) {
  // expected-error @+1 {{vector<8xf16>}}
  xegpu.store_nd %x, %d : vector<4xf16>, !xegpu.tensor_desc<8xf16>
  return
}
// -----
func.func @f(%d: !xegpu.tensor_desc<8xf16>, %m: vector<8xi1>) {
  // expected-error @+1 {{a scattered descriptor}}
  %x = xegpu.load %d, %m : !xegpu.tensor_desc<8xf16>, vector<8xi1> -> vector<8xf16>
  return
}
// -----
func.func @f(%p: i64, %o: vector<4xindex>) {
  // expected-error @+1 {{chunk_size}}
  %d = xegpu.create_tdesc %p, %o : i64, vector<4xindex> -> !xegpu.tensor_desc<4x2xf32, #xegpu.scatter_tdesc_attr<>>
  return
}
// -----
func.func @f(%a: vector<8x16xf16>, %b: vector<4x16x2xf16>) {
  // expected-error @+1 {{cannot multiply}}
  %c = xegpu.dpas %a, %b : vector<8x16xf16>, vector<4x16x2xf16> -> vector<8x16xf32>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{from 0 to 32}}
  xegpu.alloc_nbarrier 33
  return
}
// -----
func.func @f(%x: vector<2xf32>) {
  // expected-error @+1 {{vector<4xf32>}}
  %y = vector.interleave %x, %x : vector<2xf32> -> vector<2x2xf32>
  return
}
// -----
func.func @f() {
  // expected-error @+1 {{needs 1}}
  %x = region.env_region "anywhere" -> i32 {}
  return
}
// -----
func.func @f(%x: vector<8x16xf16>) {
  // expected-error @+1 {{a sixteenth}}
  %y = xe.to_lanes %x by 3 : vector<8x16xf16> to vector<8xf16>
  return
}
// -----
func.func @f(%a: vector<8xf32>) {
  // expected-error @+1 {{no dpas multiplies}}
  %d = xe.dpas %a, %a, %a : vector<8xf32> * vector<8xf32> -> vector<8xf32>
  return
}
// -----
func.func @f(%p: !llvm.ptr<1>, %n: i32) {
  // expected-error @+1 {{8 to 16 bits}}
  %x = xe.block_load packed %p[%n, %n], %n, %n, %n : !llvm.ptr<1> -> vector<8xf32>
  return
}

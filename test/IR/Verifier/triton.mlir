// The rules of arith's and Triton's ops.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

tt.func @f(%x: i32) {
  // expected-error @+1 {{the result must be wider}}
  %y = arith.extsi %x : i32 to i16
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{splat the scalar first}}
  %y = arith.sitofp %x : i32 to tensor<4xf32>
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{the widths must be equal}}
  %y = tt.bitcast %x : i32 -> f16
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{gives 3 i32s}}
  %y = tt.make_range {start = 1, end = 4} : tensor<4xi32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{only sizes of 1 grow}}
  %y = tt.broadcast %x : tensor<4xf32> -> tensor<8xf32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{gives tensor<1x4xf32>, not tensor<4x1xf32>}}
  %y = tt.expand_dims %x {axis = 0} : tensor<4xf32> -> tensor<4x1xf32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{the numbers of elements differ}}
  %y = tt.reshape %x : tensor<4xf32> -> tensor<2x4xf32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{must list each of the 1 dimensions once}}
  %y = tt.trans %x {order = [1]} : tensor<4xf32> -> tensor<4xf32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{the last size must be 2}}
  %y:2 = tt.split %x : tensor<4xf32> -> f32
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{the indices of tt.gather must be integers}}
  %y = tt.gather %x[%x] {axis = 0} : (tensor<4xf32>, tensor<4xf32>) -> tensor<4xf32>
  tt.return
}
// -----
tt.func @f(%a: tensor<64x32xf16>, %c: tensor<64x64xf16>) {
  // expected-error @+1 {{tt.dot multiplies 64x32 by 64x64: the inner sizes differ}}
  %d = tt.dot %a, %c, %c : tensor<64x32xf16> * tensor<64x64xf16> -> tensor<64x64xf16>
  tt.return
}
// -----
tt.func @f(%a: tensor<4x4xi8>, %c: tensor<4x4xf32>) {
  // expected-error @+1 {{only floats or only integers}}
  %d = tt.dot %a, %a, %c : tensor<4x4xi8> * tensor<4x4xi8> -> tensor<4x4xf32>
  tt.return
}
// -----
tt.func @f(%a: tensor<4x4xi8>, %c: tensor<4x4xf32>) {
  // expected-error @+1 {{multiplies 4x8 by 4x4}}
  %d = tt.dot_scaled %a, %a, %c lhs = e2m1 rhs = e4m3 {fastMath = true} : tensor<4x4xi8> * tensor<4x4xi8> -> tensor<4x4xf32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{the axis of tt.reduce is 1, but must be from 0 to 0}}
  %y = "tt.reduce"(%x) <{axis = 1}> ({}) : (tensor<4xf32>) -> f32
  tt.return
}
// -----
tt.func @f(%x: tensor<4xf32>) {
  // expected-error @+1 {{has 1 block arguments, but needs 2}}
  %y = "tt.scan"(%x) <{axis = 0, reverse = false}> ({ ^b(%a: f32): tt.scan.return %a : f32 }) : (tensor<4xf32>) -> tensor<4xf32>
  tt.return
}
// -----
tt.func @f(%p: !tt.ptr<i32>, %x: i32) {
  // expected-error @+1 {{fadd takes floats}}
  %y = tt.atomic_rmw fadd, relaxed, gpu, %p, %x : (!tt.ptr<i32>, i32) -> i32
  tt.return
}
// -----
tt.func @f(%p: !tt.ptr<i32>) {
  // expected-error @+1 {{only a block pointer takes a boundaryCheck}}
  %y = tt.load %p {boundaryCheck = [0]} : !tt.ptr<i32>
  tt.return
}
// -----
tt.func @f(%p: !tt.ptr<tensor<4xf32>>, %x: i32) {
  // expected-error @+1 {{has 2 offsets, but needs 1}}
  %y = tt.advance %p, [%x, %x] : <tensor<4xf32>>
  tt.return
}
// -----
tt.func @f(%d: !tt.tensordesc<tensor<4xf32>>, %x: i32) {
  // expected-error @+1 {{but the descriptor's tile is}}
  %y = tt.descriptor_load %d[%x] : <tensor<4xf32>> -> tensor<8xf32>
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{has 0 entries in isSigned, but needs 1}}
  tt.print "x" {hex = false, isSigned = []} : %x : i32
  tt.return
}

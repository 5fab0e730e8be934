// Text that cannot be read.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

tt.func @f(%x: i32) {
  // expected-error @+1 {{%z is not defined here}}
  %y = arith.addi %x, %z : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  cf.br ^next
^next:
  // expected-error @+1 {{expected a value, such as %x, but found '^next'}}
  %y = arith.addi ^next, %x : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{expected a block, such as ^bb1, but found '%x'}}
  cf.br %x
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{%x has type i32, but is used here as i64}}
  %y = arith.addi %x, %x : i64
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{%x is already defined}}
  %x = arith.addi %x, %x : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{%x has only 1 value}}
  %y = arith.addi %x, %x#1 : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{has 1 result here, but 2 are named}}
  %y, %z = arith.addi %x, %x : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{unknown op arith.adi; check its spelling}}
  %y = arith.adi %x, %x : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{expected eq, ne, slt, sle, sgt, sge, ult, ule, ugt or uge, but found 'less'}}
  %y = arith.cmpi less, %x, %x : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{tt.load needs pointers as its ptr, not i32}}
  %y = tt.load %x : i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{1 operands do not fit those of arith.addi (lhs, rhs)}}
  %y = "arith.addi"(%x) : (i32) -> i32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{lists 2 operands, but 1 type}}
  scf.yield %x, %x : i32
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{this region has no block ^nowhere}}
  cf.br ^nowhere
  tt.return
}
// -----
// expected-error @+1 {{--allow-unregistered-dialect}}
"x.op"() : () -> ()
// -----
// expected-error @+1 {{does not fit in i8}}
%c = arith.constant 256 : i8
// -----
// expected-error @+1 {{expected an integer}}
%c = arith.constant 1.5 : i32
// -----
// expected-error @+1 {{from 1 to 64 bits}}
%c = arith.constant 1 : i128
// -----
// expected-error @+1 {{this list has 3 items, but tensor<4xi32> needs 4}}
%c = arith.constant dense<[1, 2, 3]> : tensor<4xi32>
// -----
// expected-error @+1 {{the bytes of one element}}
%c = arith.constant dense<"0x010203"> : tensor<4xi16>
// -----
// expected-error @+1 {{no closing quote}}
module attributes {a = "open} {}
// -----
// expected-error @+1 {{the attribute a is given twice}}
module attributes {a, a} {}
// -----
// expected-error @+1 {{the alias #absent is not defined}}
module {} loc(#absent)
// -----
// expected-error @+1 {{reach every element}}
#l = #ttg.linear<{register = [[2]], lane = [], warp = []}>
// -----
// expected-error @+1 {{the sizePerThread of #ttg.blocked must be 2 powers of two}}
tt.func private @f(tensor<4x4xf32, #ttg.blocked<{sizePerThread = [1]}>>)
// -----
// A mistake in today's syntax is not taken for Triton 2's.
tt.func @f(%p: !tt.ptr<i32>) {
  // expected-error @+1 {{%p has type !tt.ptr<i32>, but is used here as !tt.ptr<f32>}}
  %y = tt.load %p : !tt.ptr<f32>
  tt.return
}
// -----
tt.func @f(%p: !tt.ptr<i32>, %x: i32) {
  // expected-error @+1 {{%x has type i32, but is used here as i64}}
  %y = tt.addptr %p, %x : !tt.ptr<i32>, i64
  tt.return
}

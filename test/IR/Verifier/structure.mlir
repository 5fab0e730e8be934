// What all ops share: declarations, types, terminators, dominance and symbols.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

tt.func @f(%x: f32) {
  // expected-error @+1 {{arith.addi needs integers as its lhs, not f32}}
  %y = arith.addi %x, %x : f32
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{has type i64, but its lhs calls for i32}}
  %y = "arith.addi"(%x, %x) : (i32, i32) -> i64
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{has 0 results, but takes 1}}
  "arith.addi"(%x, %x) : (i32, i32) -> ()
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{must be a number from 0 (eq) to 9 (uge)}}
  %y = "arith.cmpi"(%x, %x) <{predicate = 10}> : (i32, i32) -> i1
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{needs the attribute end, an i32}}
  %y = tt.make_range {start = 0} : tensor<4xi32>
  tt.return
}
// -----
tt.func @f(%x: f32) {
  // expected-error @+1 {{must be constant powers of two}}
  %y = tt.splat %x : f32 -> tensor<3xf32>
  tt.return
}
// -----
tt.func @f(%x: f32) {
  // expected-error @+1 {{has more than 1048576 elements}}
  %y = tt.splat %x : f32 -> tensor<2048x1024xf32>
  tt.return
}
// -----
tt.func @f(%x: tensor<4xi8>) {
  // expected-error @+1 {{differ in shape}}
  %y = arith.extsi %x : tensor<4xi8> to tensor<8xi32>
  tt.return
}
// -----
#b = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#c = #ttg.blocked<{sizePerThread = [2], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
tt.func @f(%x: tensor<256xi8, #b>) {
  // expected-error @+1 {{differ in layout; use ttg.convert_layout}}
  %y = arith.extsi %x : tensor<256xi8, #b> to tensor<256xi32, #c>
  tt.return
}
// -----
tt.func @f(%x: i32) {
  // expected-error @+1 {{is not defined on every path}}
  %y = arith.addi %y, %x : i32
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{no op may follow it}}
  tt.return
  tt.return
}
// -----
// expected-error @+1 {{needs a layout of shared memory}}
tt.func private @f(!ttg.memdesc<4xf32>)
// -----
// expected-error @+1 {{must end with a terminator}}
tt.func @f() { gpu.barrier }
// -----
// expected-error @+1 {{must stand in a function}}
tt.return
// -----
tt.func private @f()
tt.func private @f() // expected-error {{@f is defined twice}}
// -----
tt.func @f() {
^entry:
  cf.br ^entry // expected-error {{not to the first block}}
}
// -----
tt.func @f(%c: i1) -> i1 {
  cf.cond_br %c, ^a, ^b
^a:
  %x = arith.andi %c, %c : i1
  cf.br ^b
^b:
  tt.return %x : i1 // expected-error {{is not defined on every path}}
}
// -----
tt.func @f(%c: i1) -> i1 {
  %y = arith.andi %x, %c : i1 // expected-error {{defined in a region that does not hold this op}}
  scf.if %c { %x = arith.andi %c, %c : i1 }
  tt.return %y : i1
}
// -----
// expected-error @+1 {{must be from 1 to 32}}
module attributes {"ttg.num-warps" = 0 : i32} {}
// -----
// expected-error @+1 {{must name a function that is marked}}
tt.func @f() attributes {ttg.launch = @f} { tt.return }

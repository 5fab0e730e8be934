// Regions, branches and calls pass the values that are expected of them.
// RUN: tt-opt %s --split-input-file --verify-diagnostics

tt.func @f(%c: i1) {
  // expected-error @+1 {{needs an else region}}
  %y = scf.if %c -> i1 { scf.yield %c : i1 }
  tt.return
}
// -----
tt.func @f(%c: i1) {
  // expected-error @+1 {{must end with scf.yield, not tt.return}}
  scf.if %c { tt.return }
  tt.return
}
// -----
tt.func @f(%n: i32) {
  // expected-error @+1 {{scf.yield has 0 values, but needs 1}}
  %y = scf.for %i = %n to %n step %n iter_args(%a = %n) -> i32 : i32 { }
  tt.return
}
// -----
tt.func @f(%c: i1, %n: i32) {
  // expected-error @+1 {{has type i1, but must have i32}}
  %y = scf.while : () -> i32 { scf.condition(%c) %c : i1 } do { ^b(%a: i32): scf.yield }
  tt.return
}
// -----
tt.func @f() {
  // expected-error @+1 {{the module has no function @absent}}
  tt.call @absent() : () -> ()
  tt.return
}
// -----
tt.func @f(%c: i1) {
  // expected-error @+1 {{has 0 arguments, but needs 1}}
  tt.call @f() : () -> ()
  tt.return
}
// -----
// expected-error @+1 {{has type i1, but must have i32}}
tt.func @f(%c: i1) -> i32 { tt.return %c : i1 }
// -----
tt.func @f(%c: i1) {
  cf.br ^b // expected-error {{has 0 values for a block, but needs 1}}
^b(%x: i1):
  tt.return
}

// RUN: tt-opt %s --inline -o %t.mlir && FileCheck %s --implicit-check-not=@square --implicit-check-not=@clamp < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir

// RUN: %{same} main 3 && %{same} main 30
// CHECK-LABEL: @main
// CHECK-NEXT: arith.muli %arg0, %arg0
// CHECK-NEXT: scf.execute_region
// CHECK-COUNT-2: scf.yield
tt.func public @main(%x: i32) -> i32 {
  %a = tt.call @square(%x) : (i32) -> i32
  %b = tt.call @clamp(%a) : (i32) -> i32
  tt.return %b : i32
}

tt.func private @square(%x: i32) -> i32 attributes {noinline = true} {
  %y = arith.muli %x, %x : i32
  tt.return %y : i32
}

tt.func private @clamp(%x: i32) -> i32 {
  %limit = arith.constant 100 : i32
  %large = arith.cmpi sgt, %x, %limit : i32
  cf.cond_br %large, ^early, ^late
^early:
  tt.return %limit : i32
^late:
  %y = tt.call @square(%x) : (i32) -> i32
  tt.return %y : i32
}

// RUN: not tt-opt %s --inline=require-all=true 2>&1 | FileCheck %s --check-prefix=ERROR
// CHECK-LABEL: tt.func public @endless
// CHECK-NEXT: tt.call @endless
tt.func public @endless() {
  // ERROR: inline.mlir:[[@LINE+1]]:{{.*}} error: cannot inline the call of @endless: it is recursive
  tt.call @endless() : () -> ()
  tt.return
}

// CHECK: tt.func private @variant
// CHECK: tt.func private @launch
tt.func private @variant() attributes {ttg.variant_of = @endless, ttg.launch = @launch} {
  tt.return
}

tt.func private @launch() -> (i1, i32, i32, i32) attributes {ttg.launch_function} {
  %applies = arith.constant true
  %one = arith.constant 1 : i32
  tt.return %applies, %one, %one, %one : i1, i32, i32, i32
}

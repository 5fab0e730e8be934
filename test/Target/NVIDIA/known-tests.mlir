// RUN: tt-opt %s --target=sm_90a --num-warps=4 | tt-translate --emit=llvm | FileCheck %s --implicit-check-not=srem

// A thread's run of eight starts at an even index, so only four of its elements are loaded.
// CHECK-COUNT-4: ld.global.b16
// CHECK-NOT: ld.global

// torch.compile's maximum with a constant is one comparison that NaN passes.
// CHECK-NOT: fcmp une
// CHECK-COUNT-4: fcmp ugt
// CHECK-NOT: fcmp
!ints = tensor<1024xi32>
!floats = tensor<1024xf32>
!halves = tensor<1024xf16>
!pointers = tensor<1024x!tt.ptr<f16>>

tt.func public @spread(%in: !tt.ptr<f16>, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}) {
  %zero = arith.constant dense<0> : !ints
  %two = arith.constant dense<2> : !ints
  %least = arith.constant dense<0.0> : !floats
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : !ints
  %rest = arith.remsi %i, %two : !ints
  %is_even = arith.cmpi eq, %rest, %zero : !ints
  %half = arith.divsi %i, %two : !ints
  %first = tt.splat %in : !tt.ptr<f16> -> !pointers
  %from = tt.addptr %first, %half : !pointers, !ints
  %values = tt.load %from, %is_even : !pointers
  %x = arith.extf %values : !halves to !floats
  %above = arith.cmpf ogt, %x, %least : !floats
  %is_nan = arith.cmpf une, %x, %x : !floats
  %keeps = arith.ori %above, %is_nan : tensor<1024xi1>
  %greater = arith.select %keeps, %x, %least : tensor<1024xi1>, !floats
  %result = arith.truncf %greater : !floats to !halves
  %base = tt.splat %out : !tt.ptr<f16> -> !pointers
  %to = tt.addptr %base, %i : !pointers, !ints
  tt.store %to, %result : !pointers
  tt.return
}

// RUN: %python %S/Inputs/arrays.py %t
// DEFINE: %{run} = tt-run %s --device=interp
// DEFINE: %{scale} = %{run} --entry=scale --grid=8

// An array comes back with the shape, the order and the byte order that it came with.
// RUN: %{scale} --arg=@%t/plain.npy --arg=2 --save=0=%t/out.npy && cmp %t/out.npy %t/plain.doubled.npy
// RUN: %{scale} --arg=@%t/big.npy --arg=2e0 --save=0=%t/out.npy && cmp %t/out.npy %t/big.doubled.npy
// RUN: %{scale} --arg=@%t/fortran.npy --arg=2.0 --save=0=%t/out.npy && cmp %t/out.npy %t/fortran.doubled.npy
// RUN: %{scale} --arg=@%t/version2.npy --arg=2 --save=0=%t/out.npy && cmp %t/out.npy %t/plain.doubled.npy
tt.func public @scale(%p: !tt.ptr<f32>, %factor: f32) {
  %i = tt.get_program_id x : i32
  %at = tt.addptr %p, %i : !tt.ptr<f32>, i32
  %x = tt.load %at : !tt.ptr<f32>
  %y = arith.mulf %x, %factor : f32
  tt.store %at, %y : !tt.ptr<f32>
  tt.return
}

// RUN: %{run} --arg=-128 --arg=0xffffffff --arg=True | FileCheck %s --check-prefix=NUMBERS
// NUMBERS: -128 : i8
// NUMBERS-NEXT: -1 : i32
// NUMBERS-NEXT: true
// RUN: %{run} --arg=1 --arg=-5 --arg=0 --result=1=%t/result.npy | count 2
// RUN: %python -c "import numpy; a = numpy.load('%t/result.npy'); assert a == -5 and a.dtype == 'i4' and not a.shape"
tt.func public @main(%a: i8, %b: i32, %c: i1) -> (i8, i32, i1) {
  tt.return %a, %b, %c : i8, i32, i1
}

// RUN: %{run} --entry=indirect --arg=desc:@%t/plain.npy --arg=ptrs:@%t/plain.npy,@%t/big.doubled.npy | FileCheck %s --check-prefix=INDIRECT
// INDIRECT: 2 : i32
// INDIRECT-NEXT: 4 : i64
// INDIRECT-NEXT: 2.0{{.*}} : f32
tt.func public @indirect(%d: !tt.tensordesc<tensor<2x4xf32>>, %rows: i32, %columns: i32, %row_stride: i64, %one: i64,
                         %table: !tt.ptr<i64>) -> (i32, i64, f32) {
  %c1 = arith.constant 1 : i32
  %slot = tt.addptr %table, %c1 : !tt.ptr<i64>, i32
  %address = tt.load %slot : !tt.ptr<i64>
  %array = tt.int_to_ptr %address : i64 -> !tt.ptr<f32>
  %second = tt.addptr %array, %c1 : !tt.ptr<f32>, i32
  %x = tt.load %second : !tt.ptr<f32>
  tt.return %rows, %row_stride, %x : i32, i64, f32
}

// RUN: not %{scale} --arg=2 2> %t/errors
// RUN: not %{scale} --arg=@%t/f8.npy --arg=2 2>> %t/errors
// RUN: not %{scale} --arg=@%t/i4.npy --arg=2 2>> %t/errors
// RUN: not %{scale} --arg=@%t/complex.npy --arg=2 2>> %t/errors
// RUN: not %{scale} --arg=@%t/cut.npy --arg=2 2>> %t/errors
// RUN: not %{scale} --arg=@%s --arg=2 2>> %t/errors
// RUN: not %{scale} --arg=@%t/plain.npy --arg=two 2>> %t/errors
// RUN: not %{scale} --arg=@%t/plain.npy --arg=2 --save=1=%t/out.npy 2>> %t/errors
// RUN: not %{run} --arg=256 --arg=0 --arg=0 2>> %t/errors
// RUN: not %{run} --entry=other 2>> %t/errors
// RUN: not %{run} --grid=1,-1 2>> %t/errors
// RUN: FileCheck %s < %t/errors
// CHECK: tt-run.mlir:10:1: error: 'scale' has 2 parameters, but the --arg flags give 1
// CHECK: error: argument 0 of 'scale': {{.*}} holds float64, but the kernel's 32-bit elements need float32
// CHECK: error: argument 0 of 'scale': {{.*}} holds int32
// CHECK: error: argument 0 of 'scale': {{.*}} holds complex64, but the kernel's 32-bit elements need float32
// CHECK: error: argument 0 of 'scale': {{.*}} is cut off: its shape needs 32 bytes, and it has 31
// CHECK: error: argument 0 of 'scale': {{.*}} is not a .npy file
// CHECK: error: argument 1 of 'scale': expected a float, not 'two'
// CHECK: error: --save=1 names no array
// CHECK: error: argument 0 of 'main': expected an integer that fits 8 bits, not '256'
// CHECK: error: there is no entry 'other': choose with --entry among scale, main, indirect
// CHECK: error: --grid takes one to three sizes

// A failed run leaves an earlier output as it was.
// RUN: not %{scale} --grid=9 --arg=@%t/plain.npy --arg=3 --save=0=%t/out.npy
// RUN: cmp %t/out.npy %t/plain.doubled.npy

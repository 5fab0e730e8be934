// RUN: %python %S/Inputs/programs.py write %t
// DEFINE: %{run} = tt-run %s --device=interp --entry=step --check-leaks

// The tensor comes in column-major order, and the memref is updated in place.
// RUN: %{run} --arg=@%t/columns.npy --arg=@%t/rows.npy --arg=@%t/complex.npy --save=1=%t/saved.npy --result=0=%t/sum.npy --result=2=%t/same.npy \
// RUN:   | FileCheck %s --check-prefix=PRINTED
// RUN: %python %S/Inputs/programs.py check %t
// PRINTED: dense<{{\[\[}}0, 11, 22], [33, 44, 55]]> : tensor<2x3xi32>
// PRINTED-NEXT: 3 : index

// RUN: not %{run} --arg=@%t/complex.npy --arg=@%t/rows.npy --arg=@%t/complex.npy 2> %t/errors
// RUN: not %{run} --arg=@%t/rows.npy --arg=@%t/rows.npy --arg=@%t/rows.npy 2>> %t/errors
// RUN: not %{run} --arg=0 --arg=@%t/rows.npy --arg=@%t/complex.npy 2>> %t/errors
// RUN: FileCheck %s --check-prefix=BAD < %t/errors
// BAD: error: argument 0 of 'step': {{.*}} holds complex64
// BAD: error: argument 2: the array's shape or elements do not fit tensor<2xcomplex<f32>>
// BAD: error: argument 0 must be an array
func.func @step(%t: tensor<?x?xi32>, %m: memref<2x?xi32, strided<[?, ?]>>, %z: tensor<2xcomplex<f32>>)
    -> (tensor<?x?xi32>, memref<2x?xi32>, tensor<2xcomplex<f32>>, index) {
  %c1 = arith.constant 1 : index
  %old = bufferization.to_tensor %m : memref<2x?xi32, strided<[?, ?]>> to tensor<2x?xi32>
  %sum = linalg.add ins(%t, %old : tensor<?x?xi32>, tensor<2x?xi32>) outs(%t : tensor<?x?xi32>) -> tensor<?x?xi32>
  bufferization.materialize_in_destination %sum in writable %m : (tensor<?x?xi32>, memref<2x?xi32, strided<[?, ?]>>) -> ()
  %columns = memref.dim %m, %c1 : memref<2x?xi32, strided<[?, ?]>>
  %copy = memref.alloc(%columns) : memref<2x?xi32>
  memref.copy %m, %copy : memref<2x?xi32, strided<[?, ?]>> to memref<2x?xi32>
  return %sum, %copy, %z, %columns : tensor<?x?xi32>, memref<2x?xi32>, tensor<2xcomplex<f32>>, index
}

// RUN: tt-run %s --device=interp --entry=runner | FileCheck %s --check-prefix=RUNNER
// RUNNER: Unranked Memref base@ = 0x0 rank = 1 offset = 0 sizes = [3] strides = [1] data =
// RUNNER-NEXT: [1.5,  1.5,  1.5]
// RUNNER-NEXT: [ALLCLOSE: TRUE]
// RUNNER-NEXT: [ALLCLOSE: FALSE]
// RUNNER-NEXT: Max absolute error 0.5 at idx=0 (i=1.5, j=2)
// RUNNER-NEXT: Max relative error 0.25 at idx=0 (i=1.5, j=2)
func.func private @fillResource1DF16(memref<*xf16>, f32)
func.func private @fillResource1DRandomF32(memref<*xf32>, f32, f32, i1)
func.func private @printMemrefF16(memref<*xf16>)
func.func private @printAllcloseF16(memref<*xf16>, memref<*xf32>)
func.func private @printMaxErrorF16(memref<*xf16>, memref<*xf32>)
func.func @runner() {
  %low = arith.constant 1.5 : f32
  %near = arith.constant 1.501 : f32
  %two = arith.constant 2.0 : f32
  %three = arith.constant 3.0 : f32
  %any = arith.constant false
  %whole = arith.constant true
  %halves = memref.alloca() : memref<3xf16>
  %singles = memref.alloca() : memref<3xf32>
  %a = memref.cast %halves : memref<3xf16> to memref<*xf16>
  %b = memref.cast %singles : memref<3xf32> to memref<*xf32>
  call @fillResource1DF16(%a, %low) : (memref<*xf16>, f32) -> ()
  call @printMemrefF16(%a) : (memref<*xf16>) -> ()
  call @fillResource1DRandomF32(%b, %low, %near, %any) : (memref<*xf32>, f32, f32, i1) -> ()
  call @printAllcloseF16(%a, %b) : (memref<*xf16>, memref<*xf32>) -> ()
  call @fillResource1DRandomF32(%b, %two, %three, %whole) : (memref<*xf32>, f32, f32, i1) -> ()
  call @printAllcloseF16(%a, %b) : (memref<*xf16>, memref<*xf32>) -> ()
  call @printMaxErrorF16(%a, %b) : (memref<*xf16>, memref<*xf32>) -> ()
  return
}

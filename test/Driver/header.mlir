// Headers compile as strict C and C++, whatever their kernels are called, and run without LLVM.

// RUN: rm -rf %t && mkdir %t && cd %t
// RUN: tt-opt %s --target=cpu -o cpu.mlir
// RUN: tt-translate cpu.mlir --emit=header -o kernels.h
// RUN: tt-translate cpu.mlir --emit=obj -o kernels.o
// RUN: tt-opt %S/Inputs/program.mlir --target=cpu -o program.mlir
// RUN: tt-translate program.mlir --emit=header --prefix=one_ -o one.h
// RUN: tt-translate program.mlir --emit=obj --prefix=one_ -o one.o
// RUN: tt-translate program.mlir --emit=header --prefix=two_ -o two.h
// RUN: tt-translate program.mlir --emit=host-obj --prefix=two_ -o two.o
// RUN: cp %lib/libtiletools-runtime.so.1 .
// RUN: %cc -std=c11 -trigraphs -Wall -Wextra -Wconversion -pedantic -Werror -I. %S/Inputs/UseHeader.c kernels.o one.o two.o libtiletools-runtime.so.1 -lm -o use
// RUN: env LD_LIBRARY_PATH=. ./use | FileCheck %s
// RUN: %cc -x c++ -std=c++11 -Wall -Wextra -pedantic -Werror -fsyntax-only kernels.h one.h

// CHECK: stored 1 2 3 4 5 6
// CHECK-NEXT: mixed 1 -2 1.5 0x3800
// CHECK-NEXT: one 2 4 6
// CHECK-NEXT: two 4 8 12
// CHECK-NEXT: argument 0 of 'main' must have 1 dimensions, not 0

// The host's side of a GPU's program does not depend on the processor that compiled it.
// RUN: tt-opt %S/Inputs/program.mlir --target=gfx942 | tt-translate --emit=program | not grep -a 'avx512\|xsave'

// Several targets make one header. Inputs that are not one program's are refused.
// RUN: tt-opt %s --target=sm_80 -o sm_80.mlir
// RUN: tt-opt %s --target=sm_90a -o sm_90a.mlir
// RUN: tt-translate sm_80.mlir sm_90a.mlir --emit=header -o gpu.h
// RUN: %cc -x c++ -Wall -Werror -fsyntax-only gpu.h
// RUN: FileCheck %s --check-prefix=GPU < gpu.h
// RUN: not tt-translate sm_80.mlir cpu.mlir --emit=header 2>&1 | FileCheck %s --check-prefix=MIXED
// RUN: tt-opt %examples/softmax.ttir --target=sm_90a | not tt-translate sm_80.mlir - --emit=program 2>&1 | FileCheck %s --check-prefix=OTHER
// RUN: not tt-translate %s --emit=header 2>&1 | FileCheck %s --check-prefix=SOURCE
// RUN: not tt-translate cpu.mlir --emit=header --prefix='a b' 2>&1 | FileCheck %s --check-prefix=PREFIX

// GPU:      arg0: pointer to f64, aligned to 8 bytes
// GPU:      static inline bool launch_mixed(void *stream, int64_t grid_x, int64_t grid_y, int64_t grid_z,
// GPU-NEXT:   double *arg0,
// GPU-NEXT:   void *arg1,
// GPU-NEXT:   bool arg2,
// GPU-NEXT:   int8_t arg3,
// GPU-NEXT:   double arg4,
// GPU-NEXT:   float arg5, tt_error *error)
// GPU:      static inline bool launch_tile(
// GPU-NEXT:   const tt_tensor *arg0, tt_error *error)
// MIXED:   error: the CPU cannot be one of several targets
// OTHER:   error: its entries, or their code for the host, differ
// SOURCE:  error: {{.*}} run tt-opt --target first
// PREFIX:  error: --prefix takes the start of a C identifier, not 'a b'

tt.func public @"a.b"(%p: !tt.ptr<i32>) {
  %c = arith.constant 1 : i32
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}

tt.func public @"a_b"(%p: !tt.ptr<i32>) {
  %c = arith.constant 2 : i32
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}

tt.func public @"int"(%p: !tt.ptr<i32>) {
  %c = arith.constant 3 : i32
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}

tt.func public @"*/ \"\\\0A#error ??/"(%p: !tt.ptr<i32>) {
  %c = arith.constant 4 : i32
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}

tt.func public @"\E2\80\AE%s%n"(%p: !tt.ptr<i32>) {
  %c = arith.constant 5 : i32
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}

tt.func public @"9"(%p: !tt.ptr<i32>) {
  %c = arith.constant 6 : i32
  tt.store %p, %c : !tt.ptr<i32>
  tt.return
}

tt.func public @mixed(%p: !tt.ptr<f64> {tt.divisibility = 8 : i32}, %h: !tt.ptr<f16>, %a: i1, %b: i8, %c: f64, %d: f16) {
  %c1 = arith.constant 1 : i32
  %p1 = tt.addptr %p, %c1 : !tt.ptr<f64>, i32
  %p2 = tt.addptr %p1, %c1 : !tt.ptr<f64>, i32
  %x = arith.uitofp %a : i1 to f64
  %y = arith.sitofp %b : i8 to f64
  tt.store %p, %x : !tt.ptr<f64>
  tt.store %p1, %y : !tt.ptr<f64>
  tt.store %p2, %c : !tt.ptr<f64>
  tt.store %h, %d : !tt.ptr<f16>
  tt.return
}

tt.func public @tile(%d: !tt.tensordesc<tensor<16xf32>>, %size: i32, %stride: i64) {
  tt.return
}

tt.func public @nothing() {
  tt.return
}

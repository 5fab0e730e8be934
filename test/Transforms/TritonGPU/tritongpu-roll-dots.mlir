// RUN: tt-opt %s --target=spirv --num-warps=1 --stop-after=tritongpu-roll-dots -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: %python -c "import numpy as n; n.save('%t.npy', n.random.default_rng(0).integers(-2, 3, 1024).astype('f2'))"
// RUN: tt-opt %s --target=pvc --stop-after=tritongpu-roll-dots | FileCheck %s --check-prefix=DPAS
// DEFINE: %{run} = tt-run --device=interp --entry=large --arg=@%t.npy
// RUN: %{run} %s --save=0=%t.wanted.npy
// RUN: %{run} %t.mlir --save=0=%t.got.npy && cmp %t.wanted.npy %t.got.npy
// RUN: tt-opt %s --target=spirv --num-warps=1 | %{run} --save=0=%t.got.npy && cmp %t.wanted.npy %t.got.npy

// DPAS-LABEL: @large
// DPAS-NOT: local_load_part
// DPAS: tt.return

// A narrow sum is widened around the loop. The second dot's A is computed.
// CHECK-LABEL: @large
// CHECK: scf.for %[[PART:[a-z0-9]+]] = {{.*}} -> (tensor<32x32xf32
// CHECK-NEXT: ttg.local_load_part %{{.*}}[%[[PART]]] {{.*}} -> tensor<32x2xf16
// CHECK-NEXT: ttg.local_load_part %{{.*}}[%[[PART]]] {{.*}} -> tensor<2x32xf16
// CHECK-NEXT: tt.dot
// CHECK: arith.truncf
// CHECK: scf.for
// CHECK-COUNT-2: ttg.local_load_part
tt.func public @large(%p: !tt.ptr<f16>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %square = tt.reshape %i : tensor<1024xi32> -> tensor<32x32xi32>
  %ps = tt.splat %p : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
  %at = tt.addptr %ps, %square : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
  %a = tt.load %at : tensor<32x32x!tt.ptr<f16>>
  %b = tt.trans %a {order = array<i32: 1, 0>} : tensor<32x32xf16> -> tensor<32x32xf16>
  %c = tt.dot %a, %b, %a : tensor<32x32xf16> * tensor<32x32xf16> -> tensor<32x32xf16>
  %d = tt.dot %c, %a, %a : tensor<32x32xf16> * tensor<32x32xf16> -> tensor<32x32xf16>
  tt.store %at, %d : tensor<32x32x!tt.ptr<f16>>
  tt.return
}

// CHECK-LABEL: @small
// CHECK-NOT: scf.for
// CHECK: tt.return
tt.func public @small(%p: !tt.ptr<f16>) {
  %ps = tt.splat %p : !tt.ptr<f16> -> tensor<8x8x!tt.ptr<f16>>
  %a = tt.load %ps : tensor<8x8x!tt.ptr<f16>>
  %c = tt.dot %a, %a, %a : tensor<8x8xf16> * tensor<8x8xf16> -> tensor<8x8xf16>
  tt.store %ps, %c : tensor<8x8x!tt.ptr<f16>>
  tt.return
}

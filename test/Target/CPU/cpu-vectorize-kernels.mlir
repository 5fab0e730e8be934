// RUN: tt-opt %s --triton-to-linalg --cpu-vectorize-kernels=lanes=8 | FileCheck %s
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.random.default_rng(0).integers(0, 9, 4096).astype('f4'))"
// RUN: sh %S/Inputs/same-stores.sh %s %t interp --triton-to-linalg --cpu-vectorize-kernels=lanes=8
// RUN: sh %S/Inputs/same-stores.sh %s %t cpu --target=cpu

// A load that counts up has one address, one that repeats is one load, and a strided store is a scatter.
// CHECK-LABEL: @accesses
// CHECK: scf.for
// CHECK: %[[FIRST:.*]] = vector.broadcast {{.*}} : !tt.ptr<f32> to vector<8x!tt.ptr<f32>>
// CHECK: %[[LANES:.*]] = arith.constant dense<[0, 1, 2, 3, 4, 5, 6, 7]>
// CHECK: %[[ALL:.*]] = tt.addptr %[[FIRST]], %[[LANES]]
// CHECK: tt.load %[[ALL]], %{{.*}} : vector<8x!tt.ptr<f32>>
// CHECK: vector.reduction <or>
// CHECK: tt.load {{.*}} : !tt.ptr<f32>
// CHECK: arith.muli {{.*}} : vector<8xi32>
// CHECK: tt.store {{.*}} : vector<8x!tt.ptr<f32>>
// CHECK-NOT: linalg.generic
tt.func public @accesses(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %i = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %limit = tt.splat %n : i32 -> tensor<128xi32>
  %inside = arith.cmpi slt, %i, %limit : tensor<128xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %p = tt.addptr %ins, %i : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %x = tt.load %p, %inside : tensor<128x!tt.ptr<f32>>
  %c16 = arith.constant dense<16> : tensor<128xi32>
  %group = arith.divsi %i, %c16 : tensor<128xi32>
  %q = tt.addptr %ins, %group : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  %y = tt.load %q, %inside : tensor<128x!tt.ptr<f32>>
  %sum = arith.addf %x, %y : tensor<128xf32>
  %apart = arith.muli %i, %c16 : tensor<128xi32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<128x!tt.ptr<f32>>
  %r = tt.addptr %outs, %apart : tensor<128x!tt.ptr<f32>>, tensor<128xi32>
  tt.store %r, %sum : tensor<128x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @running_sums
// CHECK: scf.for {{.*}} iter_args({{.*}}) -> (vector<32xf32>)
// CHECK-NOT: vector.store
// CHECK: scf.yield
tt.func public @running_sums(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %p = tt.addptr %ins, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %p : tensor<1024x!tt.ptr<f32>>
  %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<1024xf32>) -> f32
  tt.store %out, %sum : !tt.ptr<f32>
  tt.return
}

// CHECK-LABEL: @atomics_stay
// CHECK-NOT: vector
// CHECK: linalg.generic
// CHECK: tt.atomic_rmw fadd, {{.*}} -> f32
tt.func public @atomics_stay(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
  %one = arith.constant dense<1.0> : tensor<32xf32>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %outs, %one : (tensor<32x!tt.ptr<f32>>, tensor<32xf32>) -> tensor<32xf32>
  tt.return
}

// RUN: tt-opt %s --triton-to-linalg | FileCheck %s --implicit-check-not='tensor<'
// RUN: %python -c "import numpy as np; np.save('%t.npy', np.random.default_rng(0).integers(0, 9, 4096).astype('f4'))"
// RUN: sh %S/../../Target/CPU/Inputs/same-stores.sh %s %t interp --triton-to-linalg
// RUN: sh %S/../../Target/CPU/Inputs/same-stores.sh %s %t cpu --target=cpu

// CHECK-LABEL: @one_op
// CHECK: linalg.generic
// CHECK-NOT: linalg.generic
// CHECK: tt.load {{.*}}tt.contiguity = 64
// CHECK-NEXT: arith.mulf
// CHECK-NEXT: tt.store
tt.func public @one_op(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %p = tt.addptr %ins, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %q = tt.addptr %outs, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = tt.load %p : tensor<64x!tt.ptr<f32>>
  %y = arith.mulf %x, %x : tensor<64xf32>
  tt.store %q, %y : tensor<64x!tt.ptr<f32>>
  tt.return
}

// The whole tile is read before any of it is overwritten, and a load does not pass a store.
// CHECK-LABEL: @in_place
// CHECK: tt.load
// CHECK-NEXT: linalg.yield
// CHECK: tt.store
// CHECK: tt.store
tt.func public @in_place(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %i = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %j = tt.make_range {start = 1 : i32, end = 65 : i32} : tensor<64xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<64x!tt.ptr<f32>>
  %p = tt.addptr %ins, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %next = tt.addptr %ins, %j : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %q = tt.addptr %outs, %i : tensor<64x!tt.ptr<f32>>, tensor<64xi32>
  %x = tt.load %p : tensor<64x!tt.ptr<f32>>
  tt.store %next, %x : tensor<64x!tt.ptr<f32>>
  tt.store %q, %x : tensor<64x!tt.ptr<f32>>
  tt.return
}

// Two carried tiles trade places, and one reads itself transposed.
// CHECK-LABEL: @carried
// CHECK: scf.for
// CHECK-NOT: iter_args
// CHECK: linalg.transpose
tt.func public @carried(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c20 = arith.constant 20 : i32
  %flat = tt.make_range {start = 0 : i32, end = 64 : i32} : tensor<64xi32>
  %i = tt.reshape %flat : tensor<64xi32> -> tensor<8x8xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<8x8x!tt.ptr<f32>>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<8x8x!tt.ptr<f32>>
  %p = tt.addptr %ins, %i : tensor<8x8x!tt.ptr<f32>>, tensor<8x8xi32>
  %q = tt.addptr %outs, %i : tensor<8x8x!tt.ptr<f32>>, tensor<8x8xi32>
  %x = tt.load %p : tensor<8x8x!tt.ptr<f32>>
  %places = arith.sitofp %i : tensor<8x8xi32> to tensor<8x8xf32>
  %r:2 = scf.for %k = %c0 to %n step %c20 iter_args(%a = %x, %b = %places) -> (tensor<8x8xf32>, tensor<8x8xf32>) : i32 {
    %t = tt.trans %a {order = array<i32: 1, 0>} : tensor<8x8xf32> -> tensor<8x8xf32>
    %sum = arith.addf %a, %t : tensor<8x8xf32>
    scf.yield %b, %sum : tensor<8x8xf32>, tensor<8x8xf32>
  }
  tt.store %p, %r#0 : tensor<8x8x!tt.ptr<f32>>
  tt.store %q, %r#1 : tensor<8x8x!tt.ptr<f32>>
  tt.return
}

// The loop carries distances in place of pointers. Its 13 slices of 32 fill the panels once, and then in part.
// CHECK-LABEL: @panels
// CHECK-NOT: tt.ptr_to_memref
// CHECK-DAG: memref.alloca() : memref<16x256xf32>
// CHECK-DAG: memref.alloca() : memref<256x16xf32>
// CHECK: scf.for {{.*}} -> (i64)
// CHECK: linalg.transpose
// CHECK: scf.if
// CHECK: linalg.matmul ins({{.*}} : memref<16x?xf32, {{.*}}>, memref<?x16xf32, {{.*}}>)
tt.func public @panels(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %first = arith.constant -3 : i32
  %c8 = arith.constant 8 : i32
  %c32 = arith.constant dense<32> : tensor<16x1xi32>
  %c16 = arith.constant dense<16> : tensor<16x1xi32>
  %step = arith.constant dense<7> : tensor<16x32xi32>
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %r16 = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %r32 = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %row = tt.expand_dims %r16 {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %column = tt.expand_dims %r32 {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %0 = arith.muli %row, %c32 : tensor<16x1xi32>
  %1 = tt.broadcast %0 : tensor<16x1xi32> -> tensor<16x32xi32>
  %2 = tt.broadcast %column : tensor<1x32xi32> -> tensor<16x32xi32>
  %3 = arith.addi %1, %2 : tensor<16x32xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<16x32x!tt.ptr<f32>>
  %start = tt.addptr %ins, %3 : tensor<16x32x!tt.ptr<f32>>, tensor<16x32xi32>
  %r:2 = scf.for %k = %first to %n step %c8 iter_args(%p = %start, %sums = %zero) -> (tensor<16x32x!tt.ptr<f32>>, tensor<16x16xf32>) : i32 {
    %a = tt.load %p : tensor<16x32x!tt.ptr<f32>>
    %next = tt.addptr %p, %step : tensor<16x32x!tt.ptr<f32>>, tensor<16x32xi32>
    %down = tt.trans %next {order = array<i32: 1, 0>} : tensor<16x32x!tt.ptr<f32>> -> tensor<32x16x!tt.ptr<f32>>
    %b = tt.load %down : tensor<32x16x!tt.ptr<f32>>
    %more = tt.dot %a, %b, %sums : tensor<16x32xf32> * tensor<32x16xf32> -> tensor<16x16xf32>
    scf.yield %next, %more : tensor<16x32x!tt.ptr<f32>>, tensor<16x16xf32>
  }
  %4 = arith.muli %row, %c16 : tensor<16x1xi32>
  %5 = tt.broadcast %4 : tensor<16x1xi32> -> tensor<16x16xi32>
  %6 = tt.expand_dims %r16 {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  %7 = tt.broadcast %6 : tensor<1x16xi32> -> tensor<16x16xi32>
  %8 = arith.addi %5, %7 : tensor<16x16xi32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>>
  %q = tt.addptr %outs, %8 : tensor<16x16x!tt.ptr<f32>>, tensor<16x16xi32>
  tt.store %q, %r#1 : tensor<16x16x!tt.ptr<f32>>
  tt.return
}

// Each trip takes the next 32 of 100 columns, so one product reads both matrices where they lie.
// CHECK-LABEL: @contraction
// CHECK-COUNT-2: tt.ptr_to_memref
// CHECK: linalg.matmul ins({{.*}} : memref<16x?xf32, strided<[?, 1]>>, memref<?x16xf32, strided<[1, ?]>>)
// CHECK: scf.for
tt.func public @contraction(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %less = arith.constant 84 : i32
  %m = arith.subi %n, %less : i32
  %step = arith.constant dense<32> : tensor<16x32xi32>
  %c16 = arith.constant dense<16> : tensor<16x1xi32>
  %one = arith.constant dense<1.0> : tensor<16x16xf32>
  %r16 = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %r32 = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %row = tt.expand_dims %r16 {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %column = tt.expand_dims %r32 {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %ms = tt.splat %m : i32 -> tensor<16x1xi32>
  %wrapped = arith.remsi %row, %ms : tensor<16x1xi32>
  %ns = tt.splat %n : i32 -> tensor<16x1xi32>
  %0 = arith.muli %wrapped, %ns : tensor<16x1xi32>
  %1 = tt.broadcast %0 : tensor<16x1xi32> -> tensor<16x32xi32>
  %2 = tt.broadcast %column : tensor<1x32xi32> -> tensor<16x32xi32>
  %3 = arith.addi %1, %2 : tensor<16x32xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<16x32x!tt.ptr<f32>>
  %start = tt.addptr %ins, %3 : tensor<16x32x!tt.ptr<f32>>, tensor<16x32xi32>
  %r:2 = scf.for %k = %c0 to %n step %c32 iter_args(%p = %start, %sums = %one) -> (tensor<16x32x!tt.ptr<f32>>, tensor<16x16xf32>) : i32 {
    %left = arith.subi %n, %k : i32
    %lefts = tt.splat %left : i32 -> tensor<16x32xi32>
    %mask = arith.cmpi slt, %2, %lefts : tensor<16x32xi32>
    %a = tt.load %p, %mask : tensor<16x32x!tt.ptr<f32>>
    %next = tt.addptr %p, %step : tensor<16x32x!tt.ptr<f32>>, tensor<16x32xi32>
    %turned = tt.load %next, %mask : tensor<16x32x!tt.ptr<f32>>
    %b = tt.trans %turned {order = array<i32: 1, 0>} : tensor<16x32xf32> -> tensor<32x16xf32>
    %more = tt.dot %a, %b, %sums : tensor<16x32xf32> * tensor<32x16xf32> -> tensor<16x16xf32>
    scf.yield %next, %more : tensor<16x32x!tt.ptr<f32>>, tensor<16x16xf32>
  }
  %4 = arith.muli %row, %c16 : tensor<16x1xi32>
  %5 = tt.broadcast %4 : tensor<16x1xi32> -> tensor<16x16xi32>
  %6 = tt.expand_dims %r16 {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  %7 = tt.broadcast %6 : tensor<1x16xi32> -> tensor<16x16xi32>
  %8 = arith.addi %5, %7 : tensor<16x16xi32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>>
  %q = tt.addptr %outs, %8 : tensor<16x16x!tt.ptr<f32>>, tensor<16x16xi32>
  tt.store %q, %r#1 : tensor<16x16x!tt.ptr<f32>>
  tt.return
}

// Here 5 of the rows wrap around, which the program finds. It then runs the loop.
// CHECK-LABEL: @wrapped_rows
// CHECK: tt.ptr_to_memref
tt.func public @wrapped_rows(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c32 = arith.constant 32 : i32
  %less = arith.constant 89 : i32
  %m = arith.subi %n, %less : i32
  %step = arith.constant dense<32> : tensor<16x32xi32>
  %c16 = arith.constant dense<16> : tensor<16x1xi32>
  %one = arith.constant dense<1.0> : tensor<16x16xf32>
  %r16 = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %r32 = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %row = tt.expand_dims %r16 {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %column = tt.expand_dims %r32 {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %ms = tt.splat %m : i32 -> tensor<16x1xi32>
  %wrapped = arith.remsi %row, %ms : tensor<16x1xi32>
  %ns = tt.splat %n : i32 -> tensor<16x1xi32>
  %0 = arith.muli %wrapped, %ns : tensor<16x1xi32>
  %1 = tt.broadcast %0 : tensor<16x1xi32> -> tensor<16x32xi32>
  %2 = tt.broadcast %column : tensor<1x32xi32> -> tensor<16x32xi32>
  %3 = arith.addi %1, %2 : tensor<16x32xi32>
  %ins = tt.splat %in : !tt.ptr<f32> -> tensor<16x32x!tt.ptr<f32>>
  %start = tt.addptr %ins, %3 : tensor<16x32x!tt.ptr<f32>>, tensor<16x32xi32>
  %r:2 = scf.for %k = %c0 to %n step %c32 iter_args(%p = %start, %sums = %one) -> (tensor<16x32x!tt.ptr<f32>>, tensor<16x16xf32>) : i32 {
    %left = arith.subi %n, %k : i32
    %lefts = tt.splat %left : i32 -> tensor<16x32xi32>
    %mask = arith.cmpi slt, %2, %lefts : tensor<16x32xi32>
    %a = tt.load %p, %mask : tensor<16x32x!tt.ptr<f32>>
    %next = tt.addptr %p, %step : tensor<16x32x!tt.ptr<f32>>, tensor<16x32xi32>
    %turned = tt.load %next, %mask : tensor<16x32x!tt.ptr<f32>>
    %b = tt.trans %turned {order = array<i32: 1, 0>} : tensor<16x32xf32> -> tensor<32x16xf32>
    %more = tt.dot %a, %b, %sums : tensor<16x32xf32> * tensor<32x16xf32> -> tensor<16x16xf32>
    scf.yield %next, %more : tensor<16x32x!tt.ptr<f32>>, tensor<16x16xf32>
  }
  %4 = arith.muli %row, %c16 : tensor<16x1xi32>
  %5 = tt.broadcast %4 : tensor<16x1xi32> -> tensor<16x16xi32>
  %6 = tt.expand_dims %r16 {axis = 0 : i32} : tensor<16xi32> -> tensor<1x16xi32>
  %7 = tt.broadcast %6 : tensor<1x16xi32> -> tensor<16x16xi32>
  %8 = arith.addi %5, %7 : tensor<16x16xi32>
  %outs = tt.splat %out : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>>
  %q = tt.addptr %outs, %8 : tensor<16x16x!tt.ptr<f32>>, tensor<16x16xi32>
  tt.store %q, %r#1 : tensor<16x16x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @scalars
// CHECK-NEXT: tt.load
// CHECK-NEXT: tt.addptr
// CHECK-NEXT: tt.store
// CHECK-NEXT: tt.return
tt.func public @scalars(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>, %n: i32) {
  %x = tt.load %in : !tt.ptr<f32>
  %q = tt.addptr %out, %n : !tt.ptr<f32>, i32
  tt.store %q, %x : !tt.ptr<f32>
  tt.return
}

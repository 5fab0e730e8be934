// Small tiles, whose rows are one or a few wide accesses.

// RUN: tt-opt %s --target=sm_90a --num-warps=4 -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 5

// Neither side of a transposition goes element by element.
// CHECK-LABEL: gpu.func @transposes(
// CHECK: simt.load {{.*}} vector<1x!llvm.ptr<1>> -> vector<8xf16>
// CHECK: gpu.barrier
// CHECK: simt.store {{.*}} vector<1x!llvm.ptr<1>>, vector<8xf16>
tt.func public @transposes(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %n: i32) {
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %column = tt.expand_dims %range {axis = 1 : i32} : tensor<32xi32> -> tensor<32x1xi32>
  %row = tt.expand_dims %range {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %i = tt.broadcast %column : tensor<32x1xi32> -> tensor<32x32xi32>
  %j = tt.broadcast %row : tensor<1x32xi32> -> tensor<32x32xi32>
  %stride = arith.constant dense<256> : tensor<32x32xi32>
  %down = arith.muli %i, %stride : tensor<32x32xi32>
  %across = arith.muli %j, %stride : tensor<32x32xi32>
  %source = arith.addi %down, %j : tensor<32x32xi32>
  %target = arith.addi %across, %i : tensor<32x32xi32>
  %ins = tt.splat %in : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
  %outs = tt.splat %out : !tt.ptr<f16> -> tensor<32x32x!tt.ptr<f16>>
  %from = tt.addptr %ins, %source : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
  %to = tt.addptr %outs, %target : tensor<32x32x!tt.ptr<f16>>, tensor<32x32xi32>
  %x = tt.load %from : tensor<32x32x!tt.ptr<f16>>
  tt.store %to, %x : tensor<32x32x!tt.ptr<f16>>
  tt.return
}

// A lies along its 16 rows of bytes. Its buffer does too, so that it can be copied ahead.
// CHECK-LABEL: gpu.func @skinny(
// CHECK-NOT: simt.load {{.*}}!llvm.ptr<1>
// CHECK: gpu.return
tt.func public @skinny(%a: !tt.ptr<i8> {tt.divisibility = 16 : i32}, %c: !tt.ptr<i32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %rows = tt.make_range {start = 0 : i32, end = 16 : i32} : tensor<16xi32>
  %depths = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %column = tt.expand_dims %rows {axis = 1 : i32} : tensor<16xi32> -> tensor<16x1xi32>
  %row = tt.expand_dims %depths {axis = 0 : i32} : tensor<128xi32> -> tensor<1x128xi32>
  %i = tt.broadcast %column : tensor<16x1xi32> -> tensor<16x128xi32>
  %k = tt.broadcast %row : tensor<1x128xi32> -> tensor<16x128xi32>
  %stride = arith.constant dense<32> : tensor<16x128xi32>
  %step = arith.constant dense<4096> : tensor<16x128xi32>
  %across = arith.muli %k, %stride : tensor<16x128xi32>
  %offsets = arith.addi %across, %i : tensor<16x128xi32>
  %bases = tt.splat %a : !tt.ptr<i8> -> tensor<16x128x!tt.ptr<i8>>
  %first = tt.addptr %bases, %offsets : tensor<16x128x!tt.ptr<i8>>, tensor<16x128xi32>
  %ones = arith.constant dense<1> : tensor<128x128xi8>
  %zero = arith.constant dense<0> : tensor<16x128xi32>
  %total:2 = scf.for %trip = %c0 to %n step %c1 iter_args(%sum = %zero, %at = %first) -> (tensor<16x128xi32>, tensor<16x128x!tt.ptr<i8>>) : i32 {
    %x = tt.load %at : tensor<16x128x!tt.ptr<i8>>
    %next = tt.dot %x, %ones, %sum : tensor<16x128xi8> * tensor<128x128xi8> -> tensor<16x128xi32>
    %later = tt.addptr %at, %step : tensor<16x128x!tt.ptr<i8>>, tensor<16x128xi32>
    scf.yield %next, %later : tensor<16x128xi32>, tensor<16x128x!tt.ptr<i8>>
  }
  %outs = tt.splat %c : !tt.ptr<i32> -> tensor<16x128x!tt.ptr<i32>>
  %to = tt.addptr %outs, %offsets : tensor<16x128x!tt.ptr<i32>>, tensor<16x128xi32>
  tt.store %to, %total#0 : tensor<16x128x!tt.ptr<i32>>
  tt.return
}

// The sums change their layout, so that each atomic covers whole lines. The few words of B are turned by cp.async.
// CHECK-LABEL: gpu.func @adds(
// CHECK-NOT: simt.store
// CHECK: ptx.wgmma_wait
// CHECK: simt.atomic_rmw {{.*}}vector<8x!llvm.ptr<1>>, vector<32xf32>
tt.func public @adds(%a: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %c: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c128 = arith.constant 128 : i32
  %wide = arith.constant 128 : i64
  %one = arith.constant 1 : i64
  %zero = arith.constant dense<0.0> : tensor<128x32xf32>
  %total = scf.for %trip = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<128x32xf32> : i32 {
    %k = arith.muli %trip, %c128 : i32
    %first = tt.addptr %a, %k : !tt.ptr<f32>, i32
    %left = tt.make_tensor_ptr %first, [%wide, %wide], [%wide, %one], [%c0, %c0] {order = array<i32: 1, 0>} : <tensor<128x16xf32>>
    %right = tt.make_tensor_ptr %first, [%wide, %wide], [%wide, %one], [%c0, %c0] {order = array<i32: 1, 0>} : <tensor<16x32xf32>>
    %x = tt.load %left : !tt.ptr<tensor<128x16xf32>>
    %y = tt.load %right : !tt.ptr<tensor<16x32xf32>>
    %next = tt.dot %x, %y, %sum, inputPrecision = tf32 : tensor<128x16xf32> * tensor<16x32xf32> -> tensor<128x32xf32>
    scf.yield %next : tensor<128x32xf32>
  }
  %rows = tt.make_range {start = 0 : i32, end = 128 : i32} : tensor<128xi32>
  %columns = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %column = tt.expand_dims %rows {axis = 1 : i32} : tensor<128xi32> -> tensor<128x1xi32>
  %row = tt.expand_dims %columns {axis = 0 : i32} : tensor<32xi32> -> tensor<1x32xi32>
  %i = tt.broadcast %column : tensor<128x1xi32> -> tensor<128x32xi32>
  %j = tt.broadcast %row : tensor<1x32xi32> -> tensor<128x32xi32>
  %stride = arith.constant dense<256> : tensor<128x32xi32>
  %down = arith.muli %i, %stride : tensor<128x32xi32>
  %offsets = arith.addi %down, %j : tensor<128x32xi32>
  %outs = tt.splat %c : !tt.ptr<f32> -> tensor<128x32x!tt.ptr<f32>>
  %to = tt.addptr %outs, %offsets : tensor<128x32x!tt.ptr<f32>>, tensor<128x32xi32>
  %old = tt.atomic_rmw fadd, relaxed, gpu, %to, %total : (tensor<128x32x!tt.ptr<f32>>, tensor<128x32xf32>) -> tensor<128x32xf32>
  tt.return
}

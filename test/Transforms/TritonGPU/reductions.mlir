// DEFINE: %{passes} = --convert-triton-to-tritongpu=num-warps=4 --convert-tritongpu-to-threads
// DEFINE: %{same} = tt-opt %s %{passes} --verify-by-execution --arg=random:4096:-3:4 --arg=random:4096 -o /dev/null
// RUN: tt-opt %s --gpu-set-target=target=sm_90a %{passes} -o %t.mlir
// RUN: FileCheck %s < %t.mlir
// RUN: tt-translate %t.mlir --emit=asm | FileCheck %s --check-prefix=PTX
// RUN: tt-opt %s --gpu-set-target=target=sm_75 %{passes} | FileCheck %s --check-prefix=OLD

// A thread's eight rows take 4 + 2 + 1 + 1 + 1 shuffles in place of 8 * 5, and one each to come back.
// RUN: %{same} --entry=rows
// CHECK-LABEL: @rows(
// CHECK: simt.shuffle xor {{.*}} : vector<4xf32>
// CHECK: simt.shuffle xor {{.*}} : vector<2xf32>
// CHECK-COUNT-3: simt.shuffle xor {{.*}} : vector<1xf32>
// CHECK-COUNT-8: simt.shuffle idx {{.*}} : vector<1xf32>
tt.func @rows(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 1024 : i32} : tensor<1024xi32>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<1024x!tt.ptr<f32>>
  %p = tt.addptr %base, %i : tensor<1024x!tt.ptr<f32>>, tensor<1024xi32>
  %x = tt.load %p : tensor<1024x!tt.ptr<f32>>
  %tile = tt.reshape %x : tensor<1024xf32> -> tensor<32x32xf32>
  %result = "tt.reduce"(%tile) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<32x32xf32>) -> tensor<32xf32>
  %j = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %first = tt.splat %out : !tt.ptr<f32> -> tensor<32x!tt.ptr<f32>>
  %q = tt.addptr %first, %j : tensor<32x!tt.ptr<f32>>, tensor<32xi32>
  tt.store %q, %result : tensor<32x!tt.ptr<f32>>
  tt.return
}

// Two rows would wait longer for the way back than they gain.
// RUN: %{same} --entry=two_rows
// CHECK-LABEL: @two_rows(
// CHECK-COUNT-5: simt.shuffle xor {{.*}} : vector<2xf32>
tt.func @two_rows(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
  %p = tt.addptr %base, %i : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %x = tt.load %p : tensor<256x!tt.ptr<f32>>
  %tile = tt.reshape %x : tensor<256xf32> -> tensor<8x32xf32>
  %result = "tt.reduce"(%tile) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.maxnumf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<8x32xf32>) -> tensor<8xf32>
  %j = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %first = tt.splat %out : !tt.ptr<f32> -> tensor<8x!tt.ptr<f32>>
  %q = tt.addptr %first, %j : tensor<8x!tt.ptr<f32>>, tensor<8xi32>
  tt.store %q, %result : tensor<8x!tt.ptr<f32>>
  tt.return
}

// Where warps share the rows, they reach shared memory from the lanes that were dealt them.
// RUN: %{same} --entry=shared_rows
// CHECK-LABEL: @shared_rows(
// CHECK-COUNT-5: simt.shuffle xor {{.*}} : vector<1xf32>
// CHECK-NOT: simt.shuffle
// CHECK: gpu.barrier
tt.func @shared_rows(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<256x!tt.ptr<f32>>
  %p = tt.addptr %base, %i : tensor<256x!tt.ptr<f32>>, tensor<256xi32>
  %x = tt.load %p : tensor<256x!tt.ptr<f32>>
  %tile = tt.reshape %x : tensor<256xf32> -> tensor<2x128xf32>
  %result = "tt.reduce"(%tile) <{axis = 1 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<2x128xf32>) -> tensor<2xf32>
  %j = tt.make_range {start = 0 : i32, end = 2 : i32} : tensor<2xi32>
  %first = tt.splat %out : !tt.ptr<f32> -> tensor<2x!tt.ptr<f32>>
  %q = tt.addptr %first, %j : tensor<2x!tt.ptr<f32>>, tensor<2xi32>
  tt.store %q, %result : tensor<2x!tt.ptr<f32>>
  tt.return
}

// RUN: %{same} --entry=counts
// CHECK-LABEL: @counts(
// CHECK: gpu.subgroup_reduce maxsi {{.*}} uniform
// CHECK-NOT: simt.shuffle
// PTX-LABEL: .entry counts(
// PTX: redux.sync.max.s32
// OLD-NOT: gpu.subgroup_reduce
tt.func @counts(%in: !tt.ptr<i32>, %out: !tt.ptr<i32>) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %base = tt.splat %in : !tt.ptr<i32> -> tensor<512x!tt.ptr<i32>>
  %p = tt.addptr %base, %i : tensor<512x!tt.ptr<i32>>, tensor<512xi32>
  %x = tt.load %p : tensor<512x!tt.ptr<i32>>
  %result = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %c = arith.maxsi %a, %b : i32
    tt.reduce.return %c : i32
  }) : (tensor<512xi32>) -> i32
  tt.store %out, %result : !tt.ptr<i32>
  tt.return
}

// Lanes that hold copies add nothing.
// RUN: %{same} --entry=few_counts
// CHECK-LABEL: @few_counts(
// CHECK: arith.select
// CHECK-NEXT: gpu.subgroup_reduce add
tt.func @few_counts(%in: !tt.ptr<i32>, %out: !tt.ptr<i32>) {
  %i = tt.make_range {start = 0 : i32, end = 8 : i32} : tensor<8xi32>
  %base = tt.splat %in : !tt.ptr<i32> -> tensor<8x!tt.ptr<i32>>
  %p = tt.addptr %base, %i : tensor<8x!tt.ptr<i32>>, tensor<8xi32>
  %x = tt.load %p : tensor<8x!tt.ptr<i32>>
  %result = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: i32, %b: i32):
    %c = arith.addi %a, %b : i32
    tt.reduce.return %c : i32
  }) : (tensor<8xi32>) -> i32
  tt.store %out, %result : !tt.ptr<i32>
  tt.return
}

// Of a thread's 32 products, all but the first of each of four chains fuse with their sums.
// RUN: %{same} --entry=squares
// PTX-LABEL: .entry squares(
// PTX-COUNT-28: fma.rn.f32
// PTX-NOT: fma
tt.func @squares(%in: !tt.ptr<f32>, %out: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %base = tt.splat %in : !tt.ptr<f32> -> tensor<4096x!tt.ptr<f32>>
  %p = tt.addptr %base, %i : tensor<4096x!tt.ptr<f32>>, tensor<4096xi32>
  %x = tt.load %p : tensor<4096x!tt.ptr<f32>>
  %square = arith.mulf %x, %x : tensor<4096xf32>
  %result = "tt.reduce"(%square) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %c = arith.addf %a, %b : f32
    tt.reduce.return %c : f32
  }) : (tensor<4096xf32>) -> f32
  tt.store %out, %result : !tt.ptr<f32>
  tt.return
}

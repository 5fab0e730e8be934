// RUN: tt-opt %s --convert-tritongpu-to-threads --canonicalize --cse -o %t.mlir
// RUN: FileCheck %s --implicit-check-not=tensor --implicit-check-not=gpu.barrier < %t.mlir
// RUN: tt-opt %t.mlir --convert-tritongpu-to-threads | diff %t.mlir -

// Each kernel prints its results, in any order. unittests/Transforms/LoweringTest.c tries random layouts.
// RUN: %python %S/../../Interpreter/Inputs/iota.py %t.npy f4 512 7
// DEFINE: %{kernel} =
// DEFINE: %{compare} = tt-run %s --device=interp %{kernel} | sort > %t.before && test -s %t.before && \
// DEFINE:   tt-run %t.mlir --device=interp %{kernel} | sort | diff %t.before -
// REDEFINE: %{kernel} = --entry=masked_copy --arg=@%t.npy --arg=400
// RUN: %{compare}
// REDEFINE: %{kernel} = --entry=sum_and_scan --arg=@%t.npy
// RUN: %{compare}
// REDEFINE: %{kernel} = --entry=ticket --arg=@%t.npy
// RUN: %{compare}
// REDEFINE: %{kernel} = --entry=shapes
// RUN: %{compare}
// REDEFINE: %{kernel} = --entry=formats --arg=-3
// RUN: %{compare}
// RUN: not tt-run %t.mlir --device=interp --entry=formats --arg=3 2>&1 | FileCheck %s --check-prefix=FAILED
// FAILED: assertion failed: 100% below zero

#rows = #ttg.blocked<{sizePerThread = [1, 8], threadsPerWarp = [4, 8], warpsPerCTA = [4, 1], order = [1, 0]}>
#columns = #ttg.blocked<{sizePerThread = [8, 1], threadsPerWarp = [8, 4], warpsPerCTA = [1, 4], order = [0, 1]}>
#line = #ttg.blocked<{sizePerThread = [4], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#swizzled = #ttg.swizzled_shared<{vec = 8, perPhase = 1, maxPhase = 8, order = [1, 0]}>
!tile = tensor<64x64xf16, #rows>
!buffer = !ttg.memdesc<64x64xf16, #swizzled, #ttg.shared_memory, mutable>
!pointers = tensor<512x!tt.ptr<f32>, #line>
!floats = tensor<512xf32, #line>
!ints = tensor<512xi32, #line>

// One address and one comparison serve 16 bytes.
// CHECK-LABEL: gpu.func @masked_copy(%arg0: !llvm.ptr<1>
// CHECK-SAME: ttg.shared = 0
// CHECK: arith.cmpi slt, {{.*}} : vector<1xi32>
// CHECK: simt.load {{.*}} evictionPolicy = evict_last : vector<1x!llvm.ptr<1>> -> vector<4xf32>
// CHECK: simt.store {{.*}} : vector<1x!llvm.ptr<1>>, vector<4xf32>
tt.func @masked_copy(%p: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32 {tt.divisibility = 16 : i32}) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !ints
  %base = tt.splat %p : !tt.ptr<f32> -> !pointers
  %at = tt.addptr %base, %i : !pointers, !ints
  %limit = tt.splat %n : i32 -> !ints
  %inside = arith.cmpi slt, %i, %limit : !ints
  %other = arith.constant dense<-1.0> : !floats
  %x = tt.load %at, %inside, %other evictionPolicy = evict_last : !pointers
  tt.store %at, %x, %inside : !pointers
  tt.print " x: " {hex = false, isSigned = array<i32: 0>} : %x : !floats
  tt.return
}

// Unaligned pointers are loaded one by one. The reduction and the scan have one barrier each.
// CHECK-LABEL: gpu.func @sum_and_scan
// CHECK: simt.load {{.*}} : vector<4x!llvm.ptr<1>> -> vector<4xf32>
// CHECK-COUNT-5: simt.shuffle xor
// CHECK: gpu.barrier
// CHECK: simt.load {{.*}} : vector<1x!llvm.ptr<3>> -> vector<4xf32>
// CHECK-COUNT-6: simt.shuffle down
// CHECK: gpu.barrier
// CHECK-NOT: simt.shuffle
tt.func @sum_and_scan(%p: !tt.ptr<f32>) {
  %i = tt.make_range {start = 0 : i32, end = 512 : i32} : !ints
  %base = tt.splat %p : !tt.ptr<f32> -> !pointers
  %at = tt.addptr %base, %i : !pointers, !ints
  %x = tt.load %at : !pointers
  %total = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.reduce.return %sum : f32
  }) : (tensor<512xf32, #line>) -> f32
  %rest = "tt.scan"(%x) <{axis = 0 : i32, reverse = true}> ({
  ^bb0(%a: f32, %b: f32):
    %sum = arith.addf %a, %b : f32
    tt.scan.return %sum : f32
  }) : (!floats) -> !floats
  tt.print " sums: " {hex = false, isSigned = array<i32: 0, 0>} : %total, %rest : f32, !floats
  tt.return
}

// One thread runs a scalar atomic, and all get its result.
// CHECK-LABEL: gpu.func @ticket
// CHECK: %[[FIRST:.*]] = arith.cmpi eq
// CHECK: simt.atomic_rmw fadd, relaxed, gpu, %arg0, %{{.*}}, %[[FIRST]]
// CHECK: gpu.barrier
// CHECK: simt.atomic_rmw fadd
// CHECK: gpu.barrier
tt.func @ticket(%p: !tt.ptr<f32>) {
  %step = arith.constant 2.5 : f32
  %0 = tt.atomic_rmw fadd, relaxed, gpu, %p, %step : (!tt.ptr<f32>, f32) -> f32
  %1 = tt.atomic_rmw fadd, relaxed, gpu, %p, %0 : (!tt.ptr<f32>, f32) -> f32
  %all = tt.splat %1 : f32 -> !floats
  tt.print " ticket: " {hex = false, isSigned = array<i32: 0>} : %all : !floats
  tt.return
}

// CHECK-LABEL: gpu.func @transposition
// CHECK-SAME: ttg.shared = 8192
// CHECK: simt.store {{.*}} : vector<4x!llvm.ptr<3>>, vector<32xf16>
// CHECK: gpu.barrier
// CHECK-COUNT-4: ptx.ldmatrix {{.*}}trans = true{{.*}} : vector<8xf16>
tt.func @transposition(%p: !tt.ptr<f16>) {
  %from = tt.splat %p : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>, #rows>
  %x = tt.load %from : tensor<64x64x!tt.ptr<f16>, #rows>
  %y = ttg.convert_layout %x : !tile -> tensor<64x64xf16, #columns>
  %to = tt.splat %p : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>, #columns>
  tt.store %to, %y : tensor<64x64x!tt.ptr<f16>, #columns>
  tt.return
}

// CHECK-LABEL: gpu.func @shapes
// CHECK-NOT: simt.{{shuffle|load|store}}
#spread = #ttg.blocked<{sizePerThread = [1], threadsPerWarp = [32], warpsPerCTA = [4], order = [0]}>
#paired = #ttg.blocked<{sizePerThread = [1, 2], threadsPerWarp = [32, 1], warpsPerCTA = [4, 1], order = [1, 0]}>
#turned = #ttg.blocked<{sizePerThread = [2, 1], threadsPerWarp = [1, 32], warpsPerCTA = [1, 4], order = [0, 1]}>
tt.func @shapes() {
  %range = tt.make_range {start = 5 : i32, end = 9 : i32} : tensor<4xi32, #spread>
  %table = arith.constant dense<[3, -1, 4, 15]> : tensor<4xi32, #spread>
  %pairs = tt.join %range, %table : tensor<4xi32, #spread> -> tensor<4x2xi32, #paired>
  %left, %right = tt.split %pairs : tensor<4x2xi32, #paired> -> tensor<4xi32, #spread>
  %column = tt.expand_dims %right {axis = 1 : i32} : tensor<4xi32, #spread> -> tensor<4x1xi32, #paired>
  %wide = tt.broadcast %column : tensor<4x1xi32, #paired> -> tensor<4x2xi32, #paired>
  %product = arith.muli %pairs, %wide : tensor<4x2xi32, #paired>
  %rows = tt.trans %product {order = array<i32: 1, 0>} : tensor<4x2xi32, #paired> -> tensor<2x4xi32, #turned>
  tt.print " shapes: " {hex = false, isSigned = array<i32: 1, 1>} : %left, %rows : tensor<4xi32, #spread>, tensor<2x4xi32, #turned>
  tt.return
}

// CHECK-LABEL: gpu.func @formats
// CHECK: simt.printf "pid (%u, %u, %u) 100%% done\0A"
// CHECK: scf.if
// CHECK: cf.assert
tt.func @formats(%x: i8) {
  %wide = arith.extsi %x : i8 to i64
  %half = arith.sitofp %x : i8 to f16
  %zero = arith.constant 0 : i8
  %negative = arith.cmpi slt, %x, %zero : i8
  tt.print " 100% done" {hex = false, isSigned = array<i32>}
  tt.print " %d " {hex = false, isSigned = array<i32: 1, 0, 1, 0, 1>} : %x, %x, %wide, %half, %negative : i8, i8, i64, f16, i1
  tt.print " bits " {hex = true, isSigned = array<i32: 1, 1, 0>} : %x, %wide, %half : i8, i64, f16
  tt.assert %negative, "100% below zero" : i1
  tt.return
}

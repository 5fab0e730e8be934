// RUN: tt-opt %s --inline --convert-triton-to-tritongpu --tritongpu-coalesce \
// RUN:   -o %t.before.mlir
// RUN: tt-opt %t.before.mlir --tritongpu-accelerate-matmul=compute-capability=90 -o %t.mlir && FileCheck %s < %t.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.mlir 3
// RUN: tt-opt %t.before.mlir --tritongpu-accelerate-matmul --tritongpu-decompose-conversions \
// RUN:   --convert-tritongpu-to-threads | FileCheck %s --check-prefix=AMPERE --implicit-check-not=ptx.wgmma
// RUN: tt-opt %t.mlir --tritongpu-decompose-conversions --tritongpu-insert-fences --convert-tritongpu-to-threads \
// RUN:   -o %t.threads.mlir
// RUN: FileCheck %s --check-prefix=THREADS < %t.threads.mlir
// RUN: %python %S/Inputs/same_stores.py %s %t.threads.mlir 3

// B is read as it lies in memory, so the instruction transposes it.
// CHECK-LABEL: @loaded(
// CHECK: ttng.warp_group_dot {{.*}} : !ttg.memdesc<64x64xf16{{.*}} * !ttg.memdesc<64x64xf16
// THREADS-LABEL: @loaded(
// THREADS-COUNT-4: ptx.wgmma {{.*}}trans_a = false, trans_b = true
// AMPERE-LABEL: @loaded(
// AMPERE-COUNT-32: ptx.mma
tt.func public @loaded(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                       %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f16(%in) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
  %d = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @chained(
// CHECK: ttg.local_alloc
// CHECK-NOT: ttg.local_alloc
// CHECK: ttng.warp_group_dot {{.*}} : tensor<64x64xf16
tt.func public @chained(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                        %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f16(%in) : (!tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f16>>
  %s = tt.dot %a, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %p = arith.truncf %s : tensor<64x64xf32> to tensor<64x64xf16>
  %d = tt.dot %p, %a, %zero : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// B lies along N, which wgmma cannot transpose at 32 bits. So it becomes A, in registers.
// CHECK-LABEL: @swapped(
// CHECK: ttng.warp_group_dot {{.*}} : tensor<64x64xf32{{.*}} * !ttg.memdesc<64x64xf32
// CHECK: tt.trans
tt.func public @swapped(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                        %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %step = arith.constant 4096 : i32
  %d = scf.for %i = %c0 to %n step %c1 iter_args(%sum = %zero) -> tensor<64x64xf32> : i32 {
    %offset = arith.muli %i, %step : i32
    %at = tt.addptr %in, %offset : !tt.ptr<f32>, i32
    %pa = tt.call @tile_64x64_f32(%at) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
    %a = tt.load %pa : tensor<64x64x!tt.ptr<f32>>
    %next = tt.dot %a, %a, %sum, inputPrecision = tf32 : tensor<64x64xf32> * tensor<64x64xf32> -> tensor<64x64xf32>
    scf.yield %next : tensor<64x64xf32>
  }
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// Each 32 of K are summed apart.
// THREADS-LABEL: @imprecise(
// THREADS: ptx.wgmma_wait
// THREADS: ptx.wgmma_wait
// THREADS: arith.addf
tt.func public @imprecise(%in: !tt.ptr<f8E5M2> {tt.divisibility = 16 : i32},
                          %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f8E5M2(%in) : (!tt.ptr<f8E5M2>) -> tensor<64x64x!tt.ptr<f8E5M2>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f8E5M2>>
  %d = tt.dot %a, %a, %zero {maxNumImpreciseAcc = 32 : i32}
      : tensor<64x64xf8E5M2> * tensor<64x64xf8E5M2> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

// CHECK-LABEL: @small(
// CHECK: tt.dot
// THREADS-LABEL: @small(
// THREADS: ptx.mma
tt.func public @small(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                      %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<16x16xf32>
  %pa = tt.call @tile_16x16_f16(%in) : (!tt.ptr<f16>) -> tensor<16x16x!tt.ptr<f16>>
  %a = tt.load %pa : tensor<16x16x!tt.ptr<f16>>
  %d = tt.dot %a, %a, %zero : tensor<16x16xf16> * tensor<16x16xf16> -> tensor<16x16xf32>
  %to = tt.call @tile_16x16_f32(%out) : (!tt.ptr<f32>) -> tensor<16x16x!tt.ptr<f32>>
  tt.store %to, %d : tensor<16x16x!tt.ptr<f32>>
  tt.return
}

// THREADS-LABEL: @ieee(
// THREADS-NOT: mma
// THREADS-COUNT-64: math.fma
tt.func public @ieee(%in: !tt.ptr<f32> {tt.divisibility = 16 : i32},
                     %out: !tt.ptr<f32> {tt.divisibility = 16 : i32}, %n: i32) {
  %zero = arith.constant dense<0.0> : tensor<64x64xf32>
  %pa = tt.call @tile_64x64_f32(%in) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  %a = tt.load %pa : tensor<64x64x!tt.ptr<f32>>
  %d = tt.dot %a, %a, %zero : tensor<64x64xf32> * tensor<64x64xf32> -> tensor<64x64xf32>
  %to = tt.call @tile_64x64_f32(%out) : (!tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f32>>
  tt.return
}

tt.func private @tile_64x64_f16(%base: !tt.ptr<f16>) -> tensor<64x64x!tt.ptr<f16>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f16>>
}

tt.func private @tile_64x64_f32(%base: !tt.ptr<f32>) -> tensor<64x64x!tt.ptr<f32>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<64x64x!tt.ptr<f32>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f32>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f32>>
}

tt.func private @tile_64x64_f8E5M2(%base: !tt.ptr<f8E5M2>) -> tensor<64x64x!tt.ptr<f8E5M2>> {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %offsets = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %bases = tt.splat %base : !tt.ptr<f8E5M2> -> tensor<64x64x!tt.ptr<f8E5M2>>
  %tile = tt.addptr %bases, %offsets : tensor<64x64x!tt.ptr<f8E5M2>>, tensor<64x64xi32>
  tt.return %tile : tensor<64x64x!tt.ptr<f8E5M2>>
}

tt.func private @tile_16x16_f16(%base: !tt.ptr<f16>) -> tensor<16x16x!tt.ptr<f16>> {
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %offsets = tt.reshape %range : tensor<256xi32> -> tensor<16x16xi32>
  %bases = tt.splat %base : !tt.ptr<f16> -> tensor<16x16x!tt.ptr<f16>>
  %tile = tt.addptr %bases, %offsets : tensor<16x16x!tt.ptr<f16>>, tensor<16x16xi32>
  tt.return %tile : tensor<16x16x!tt.ptr<f16>>
}

tt.func private @tile_16x16_f32(%base: !tt.ptr<f32>) -> tensor<16x16x!tt.ptr<f32>> {
  %range = tt.make_range {start = 0 : i32, end = 256 : i32} : tensor<256xi32>
  %offsets = tt.reshape %range : tensor<256xi32> -> tensor<16x16xi32>
  %bases = tt.splat %base : !tt.ptr<f32> -> tensor<16x16x!tt.ptr<f32>>
  %tile = tt.addptr %bases, %offsets : tensor<16x16x!tt.ptr<f32>>, tensor<16x16xi32>
  tt.return %tile : tensor<16x16x!tt.ptr<f32>>
}

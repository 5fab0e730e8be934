// Without TMA, a kernel with dots gets a variant in which wrapped offsets have runs, if the launch can prove their sign.

// RUN: tt-opt %s --gpu-set-target=target=sm_80 --triton-specialize-alignment | FileCheck %s
// RUN: tt-opt %s --target=sm_80 -o %t.mlir
// RUN: %python %S/../TritonGPU/Inputs/same_stores.py %s %t.mlir 32 48
// RUN: %python %S/../TritonGPU/Inputs/same_stores.py %s %t.mlir -32 48

// CHECK-LABEL: @wraps(
// CHECK-NOT: llvm.intr.assume
// CHECK-LABEL: @wraps_aligned(
// CHECK: llvm.intr.assume
tt.func public @wraps(%in: !tt.ptr<f16> {tt.divisibility = 16 : i32}, %out: !tt.ptr<f16> {tt.divisibility = 16 : i32},
                      %start: i32 {tt.divisibility = 16 : i32}, %size: i32 {tt.divisibility = 16 : i32}) {
  %range = tt.make_range {start = 0 : i32, end = 4096 : i32} : tensor<4096xi32>
  %at = tt.reshape %range : tensor<4096xi32> -> tensor<64x64xi32>
  %starts = tt.splat %start : i32 -> tensor<64x64xi32>
  %sizes = tt.splat %size : i32 -> tensor<64x64xi32>
  %moved = arith.addi %starts, %at : tensor<64x64xi32>
  %wrapped = arith.remsi %moved, %sizes : tensor<64x64xi32>
  %middle = tt.addptr %in, %size : !tt.ptr<f16>, i32
  %ins = tt.splat %middle : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %from = tt.addptr %ins, %wrapped : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  %x = tt.load %from : tensor<64x64x!tt.ptr<f16>>
  %d = tt.dot %x, %x, %x : tensor<64x64xf16> * tensor<64x64xf16> -> tensor<64x64xf16>
  %outs = tt.splat %out : !tt.ptr<f16> -> tensor<64x64x!tt.ptr<f16>>
  %to = tt.addptr %outs, %at : tensor<64x64x!tt.ptr<f16>>, tensor<64x64xi32>
  tt.store %to, %d : tensor<64x64x!tt.ptr<f16>>
  tt.return
}

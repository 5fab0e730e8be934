// RUN: tt-opt %s --target=spirv --num-warps=1 -o %t.mlir
// RUN: tt-opt %t.mlir --convert-gpu-to-spirv | FileCheck %s

// The passes one by one, through text, give what tt-translate does alone.
// RUN: tt-translate %t.mlir --emit=obj -o %t.spv
// RUN: tt-opt %t.mlir --convert-gpu-to-spirv | tt-opt --serialize-spirv | tt-translate --emit=obj | cmp %t.spv -
// RUN: tt-translate %t.mlir | tt-translate --emit=asm | FileCheck %s --check-prefix=ASM

// RUN: sed 's/ Float16,//' %t.mlir | not tt-translate 2>&1 | FileCheck %s --check-prefix=LACKS
// RUN: tt-opt %s --target=spirv --disable-pass=set-spirv-capabilities -o %t.bare
// RUN: not tt-opt %t.bare --convert-gpu-to-spirv 2>&1 | FileCheck %s --check-prefix=BARE
// RUN: not tt-opt %t.bare --set-spirv-capabilities=client-api=vulkan --convert-gpu-to-spirv 2>&1 | FileCheck %s --check-prefix=VULKAN
// RUN: not tt-translate %t.mlir --emit=llvm 2>&1 | FileCheck %s --check-prefix=LLVM

// CHECK: spirv.module @__spv__kernels Physical64 OpenCL requires #spirv.vce<v1.1, [{{.*}}Float16{{.*}}], [SPV_INTEL_subgroups]>
// CHECK-NOT: Float64
// CHECK: spirv.func @sum(%{{.*}}: !spirv.ptr<i8, CrossWorkgroup>, %{{.*}}: i32) "None"
// CHECK: spirv.BranchConditional
// CHECK: spirv.Load "CrossWorkgroup" %{{.*}} ["Aligned", 2] : f16
// CHECK: spirv.INTEL.SubgroupShuffle
// CHECK: spirv.ControlBarrier <Workgroup>, <Workgroup>
// CHECK: spirv.EntryPoint "Kernel" @sum
// CHECK: spirv.ExecutionMode @sum "LocalSize", 32, 1, 1
// CHECK: spirv.ExecutionMode @sum "SubgroupSize", 16
// CHECK: gpu.module @kernels
// CHECK: simt.shuffle
// ASM: OpEntryPoint Kernel %{{[0-9]+}} "sum"
// LACKS: error: this code needs the capability Float16, which its spirv.target_env lacks
// BARE: error: a gpu.module needs a spirv.target_env: run --set-spirv-capabilities
// VULKAN: error: only kernels of OpenCL and Level Zero can be made
// LLVM: error: SPIR-V is written without LLVM

tt.func public @sum(%p: !tt.ptr<f16>, %n: i32) {
  %i = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %ps = tt.splat %p : !tt.ptr<f16> -> tensor<32x!tt.ptr<f16>>
  %at = tt.addptr %ps, %i : tensor<32x!tt.ptr<f16>>, tensor<32xi32>
  %ns = tt.splat %n : i32 -> tensor<32xi32>
  %mask = arith.cmpi slt, %i, %ns : tensor<32xi32>
  %x = tt.load %at, %mask : tensor<32x!tt.ptr<f16>>
  %sum = "tt.reduce"(%x) <{axis = 0 : i32}> ({
  ^bb0(%a: f16, %b: f16):
    %c = arith.addf %a, %b : f16
    tt.reduce.return %c : f16
  }) : (tensor<32xf16>) -> f16
  tt.store %p, %sum : !tt.ptr<f16>
  tt.return
}

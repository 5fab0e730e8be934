// The words replace a spirv.module, are valid, and say what its ops say. Our assembly is what spirv-as reads.

// REQUIRES: spirv-tools, opencl
// RUN: tt-opt %s --serialize-spirv -o %t.mlir
// RUN: FileCheck %s --check-prefix=IR < %t.mlir
// RUN: tt-opt %t.mlir --serialize-spirv | diff %t.mlir -
// RUN: tt-translate %t.mlir --emit=obj -o %t.spv
// RUN: %spirv-val %t.spv
// RUN: %spirv-dis --no-header --no-indent %t.spv | FileCheck %s
// RUN: tt-translate %t.mlir --emit=asm | %spirv-as --target-env spv1.1 --preserve-numeric-ids - -o %t.again
// RUN: cmp --ignore-initial=20 %t.spv %t.again
// RUN: tt-opt %s --gpu-module-to-binary | FileCheck %s --check-prefix=OBJECT
// RUN: sed 's/@__spv__kernels/@other/' %s | not tt-opt --serialize-spirv 2>&1 | FileCheck %s --check-prefix=ALONE
// RUN: sed 's/xi16/xbf16/g' %s | not tt-opt --serialize-spirv 2>&1 | FileCheck %s --check-prefix=TYPE

// A program prints on OpenCL, from its words, what it printed in the interpreter before it had them.
// RUN: tt-opt %S/../../Transforms/Intel/Inputs/bf16.mlir --target=spirv --convert-gpu-to-spirv -o %t.program
// RUN: tt-run %t.program --device=interp | grep -v base@ > %t.before
// RUN: tt-opt %t.program --serialize-spirv | env %opencl tt-run --device=opencl | grep -v base@ | diff %t.before -

// IR-NOT: spirv.module
// IR: gpu.module @kernels attributes {gpu.binary = "\03\02#\07
// OBJECT-NOT: spirv.module
// OBJECT: gpu.binary @kernels [#gpu.object<#spirv.target_env<{{.*}}>, "\03\02#\07
// ALONE: error: no gpu.module takes these words
// TYPE: error: bf16 cannot be written as a type of SPIR-V

// What the code needs is added to what the module requires.
// CHECK: OpCapability Kernel
// CHECK-DAG: OpCapability Int64Atomics
// CHECK-DAG: OpCapability Vector16
// CHECK-DAG: OpCapability Linkage
// CHECK: OpMemoryModel Physical64 OpenCL
// CHECK: OpEntryPoint Kernel %count "count" %id
// CHECK: OpExecutionMode %count LocalSize 32 1 1
// CHECK-DAG: OpDecorate %id BuiltIn WorkgroupId
// CHECK-DAG: OpDecorate %outer LinkageAttributes "_Z5outerf" Import

// Blocks follow those that dominate them, and one that never runs is left out.
// CHECK: %count = OpFunction
// CHECK: [[ENTRY:%[0-9]+]] = OpLabel
// CHECK-NEXT: OpVariable {{.*}} Function
// CHECK: [[LOOP:%[0-9]+]] = OpLabel
// CHECK-NEXT: OpPhi %ulong {{%[0-9]+}} [[LOOP]] %ulong_0 [[ENTRY]]
// CHECK: OpAtomicIAdd %ulong {{%[0-9]+}} %uint_1 %uint_520
// CHECK: OpExtInst %float {{%[0-9]+}} exp %float_n0x1p_128
// CHECK-NEXT: OpFunctionCall %float %outer
// CHECK-NEXT: OpStore {{.*}} Volatile|Aligned 4
// CHECK-NOT: OpUnreachable

module attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.1, [Kernel], []>, #spirv.resource_limits<>>} {
  spirv.module @__spv__kernels Physical64 OpenCL requires #spirv.vce<v1.1, [Kernel], []> {
    spirv.GlobalVariable @id built_in("WorkgroupId") : !spirv.ptr<vector<3xi64>, Input>
    spirv.GlobalVariable @format {text = "\22%lu\22\0A"} : !spirv.ptr<!spirv.array<7 x i8>, UniformConstant>
    spirv.func @count(%p: !spirv.ptr<i64, CrossWorkgroup>, %v: !spirv.ptr<vector<8xi16>, CrossWorkgroup>) "None" {
      %zero = spirv.Constant 0 : i64
      %at = spirv.mlir.addressof @id : !spirv.ptr<vector<3xi64>, Input>
      %ids = spirv.Load "Input" %at : vector<3xi64>
      %end = spirv.CompositeExtract %ids[1 : i32] : vector<3xi64>
      %own = spirv.Variable : !spirv.ptr<f32, Function>
      spirv.Branch ^loop(%zero : i64)
    ^exit:
      %least = spirv.Constant 0xFF800000 : f32
      %power = spirv.CL.exp %least : f32
      %called = spirv.FunctionCall @outer(%power) : (f32) -> f32
      spirv.Store "Function" %own, %called ["Volatile|Aligned", 4] : f32
      %text = spirv.mlir.addressof @format : !spirv.ptr<!spirv.array<7 x i8>, UniformConstant>
      %chars = spirv.Bitcast %text : !spirv.ptr<!spirv.array<7 x i8>, UniformConstant> to !spirv.ptr<i8, UniformConstant>
      %status = spirv.CL.printf %chars %next : !spirv.ptr<i8, UniformConstant>, i64 -> i32
      spirv.Return
    ^never:
      spirv.Unreachable
    ^loop(%i: i64):
      %step = spirv.Constant -4294967295 : i64
      %old = spirv.AtomicIAdd <Device> <AcquireRelease|CrossWorkgroupMemory> %p, %step : !spirv.ptr<i64, CrossWorkgroup>
      %next = spirv.IAdd %i, %old : i64
      %more = spirv.ULessThan %next, %end : i64
      spirv.BranchConditional %more, ^loop(%next : i64), ^exit
    }
    spirv.func @outer(f32) -> f32 "None" attributes {
      linkage_attributes = #spirv.linkage_attributes<linkage_name = "_Z5outerf", linkage_type = <Import>>}
    spirv.EntryPoint "Kernel" @count, @id
    spirv.ExecutionMode @count "LocalSize", 32, 1, 1
  }
  gpu.module @kernels {}
}

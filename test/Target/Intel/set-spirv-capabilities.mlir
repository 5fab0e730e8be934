// RUN: tt-opt %s --set-spirv-capabilities | FileCheck %s --check-prefixes=CHECK,OPENCL
// RUN: tt-opt %s --set-spirv-capabilities=client-api=vulkan | FileCheck %s --check-prefixes=CHECK,VULKAN
// RUN: not tt-opt %s --set-spirv-capabilities=client-api=metal 2>&1 | FileCheck %s --check-prefix=UNKNOWN
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --set-spirv-capabilities | tt-run --device=interp --entry=main | diff %t -

// UNKNOWN: error: client-api is opencl or vulkan, not 'metal'

// CHECK-LABEL: gpu.module @plain
// OPENCL-SAME: #spirv.vce<v1.0, [Addresses, {{.*}}, VectorComputeINTEL], [{{.*}}SPV_INTEL_vector_compute]>, api=OpenCL,
// VULKAN-SAME: #spirv.vce<v1.0, [Shader], [SPV_KHR_storage_buffer_storage_class]>, api=Vulkan,
gpu.module @plain {
  gpu.func @greet() kernel {
    gpu.printf "hello\n"
    gpu.return
  }
}

// CHECK-LABEL: gpu.module @threads
// OPENCL-SAME: #spirv.vce<v1.1, [{{.*}}SubgroupDispatch, SubgroupShuffleINTEL, Int64Atomics], [{{.*}}SPV_INTEL_subgroups]>
gpu.module @threads attributes {ttg.target = "spirv"} {}

// CHECK-LABEL: gpu.module @given
// CHECK-SAME: #spirv.vce<v1.2, [Kernel], []>
gpu.module @given attributes {spirv.target_env = #spirv.target_env<#spirv.vce<v1.2, [Kernel], []>, #spirv.resource_limits<>>} {}

// CHECK-LABEL: gpu.module @given_threads
// CHECK-SAME: #spirv.vce<v1.1, [Kernel, SubgroupDispatch, SubgroupShuffleINTEL], [SPV_INTEL_subgroups]>
gpu.module @given_threads attributes {ttg.target = "spirv",
    spirv.target_env = #spirv.target_env<#spirv.vce<v1.0, [Kernel], []>, #spirv.resource_limits<>>} {}

func.func @main() {
  %1 = arith.constant 1 : index
  gpu.launch_func @plain::@greet blocks in (%1, %1, %1) threads in (%1, %1, %1)
  return
}

// RUN: tt-opt %s --set-spirv-abi-attrs | FileCheck %s --check-prefixes=CHECK,OPENCL
// RUN: tt-opt %s --set-spirv-abi-attrs=client-api=vulkan | FileCheck %s --check-prefixes=CHECK,VULKAN
// RUN: tt-run %s --device=interp --entry=main > %t
// RUN: tt-opt %s --set-spirv-abi-attrs | tt-run --device=interp --entry=main | diff %t -
// RUN: sed 's/workgroup_size = .8, 2, 1./subgroup_size = 32/' %s | not tt-opt --set-spirv-abi-attrs 2>&1 | FileCheck %s --check-prefix=WIDE
// WIDE: error: this kernel asks for subgroups of 32, and its target has 16

gpu.module @plain {
  // OPENCL: @greet() kernel attributes {VectorComputeFunctionINTEL, spirv.entry_point_abi = #spirv.entry_point_abi<>}
  // VULKAN: @greet() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [1, 1, 1]>}
  gpu.func @greet() kernel {
    gpu.printf "hello\n"
    gpu.return
  }
  // VULKAN: @known() {{.*}}<workgroup_size = [8, 4, 1]>
  gpu.func @known() kernel attributes {known_block_size = array<i32: 8, 4, 1>} { gpu.return }
  // CHECK: @given() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 8>}
  gpu.func @given() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 8>} { gpu.return }
  // CHECK: @helper() {
  gpu.func @helper() { gpu.return }
}

gpu.module @threads attributes {ttg.target = "spirv", "ttg.num-warps" = 2 : i32} {
  // CHECK: @triton() {{.*}}<workgroup_size = [32, 1, 1], subgroup_size = 16>
  gpu.func @triton() kernel attributes {tt.signature = () -> ()} { gpu.return }
  // OPENCL: @any_block() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<subgroup_size = 16>}
  gpu.func @any_block() kernel { gpu.return }
  // CHECK: @marked() {{.*}}<workgroup_size = [8, 2, 1], subgroup_size = 16>
  gpu.func @marked() kernel attributes {spirv.entry_point_abi = #spirv.entry_point_abi<workgroup_size = [8, 2, 1]>} { gpu.return }
}

func.func @main() {
  %1 = arith.constant 1 : index
  gpu.launch_func @plain::@greet blocks in (%1, %1, %1) threads in (%1, %1, %1)
  return
}

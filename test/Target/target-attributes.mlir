// RUN: tt-opt %s --split-input-file --verify-diagnostics --gpu-module-to-binary=format=isa | FileCheck %s

// CHECK: gpu.binary @kernels <#gpu.select_object<1{{.*}}>> [#gpu.object<#nvvm.target<chip = "sm_80">, assembly = "{{[^"]*}}.target sm_80{{[^"]*}}.entry empty(
// CHECK-SAME: #gpu.object<#nvvm.target<chip = "sm_90">, assembly = "{{[^"]*}}.target sm_90a
// CHECK-SAME: #gpu.object<#nvvm.target, assembly = "{{[^"]*}}.target sm_70
gpu.module @kernels <#gpu.select_object<1>> [#nvvm.target<chip = "sm_80">, #nvvm.target<chip = "sm_90">, #nvvm.target] {
  llvm.func @empty(%n: i32, %p: !llvm.ptr) attributes {gpu.kernel} {
    llvm.return
  }
}

// -----

// expected-error @below {{code cannot be made for the chip 'sm_35'}}
gpu.module @old [#nvvm.target<chip = "sm_35">] {}

// -----

// expected-error @below {{the module records no target}}
gpu.module @none {}

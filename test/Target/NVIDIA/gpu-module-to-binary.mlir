// RUN: tt-opt %s --gpu-module-to-binary | FileCheck %s --check-prefix=BINARY
// RUN: tt-opt %s --gpu-module-to-binary | tt-translate --emit=asm | FileCheck %s --check-prefix=PTX
// RUN: tt-opt %s --gpu-module-to-binary="format=llvm" | FileCheck %s --check-prefix=LLVM
// RUN: tt-opt %s --gpu-module-to-binary="format=isa section=.code handler=#gpu.select_object<0>" | FileCheck %s --check-prefix=ISA
// RUN: %if ptxas %{ tt-opt %s --gpu-module-to-binary="format=bin opts=-v" 2>&1 | FileCheck %s --check-prefix=BIN %}
// RUN: not tt-opt %s --gpu-module-to-binary="toolkit=%t.nowhere" 2>&1 | FileCheck %s --check-prefix=TOOLKIT
// RUN: not tt-opt %s --gpu-module-to-binary="format=elf" 2>&1 | FileCheck %s --check-prefix=FORMAT
// RUN: tt-translate %s | sed s/.version/.VERSION/ | not tt-translate --emit=asm 2>&1 | FileCheck %s --check-prefix=DAMAGED

// A second run has nothing to do, and the same input gives the same bytes.
// RUN: tt-translate %s -o %t.once
// RUN: tt-translate %s | tt-translate | cmp %t.once -

// BINARY-NOT: gpu.module
// BINARY: gpu.binary @kernels {{ *}}[#gpu.object<#nvvm.target<chip = "sm_90a">, "TILETOOL\01\00\00\00
// PTX: .target sm_90a
// PTX: .entry nothing(
// PTX: .maxnreg 64
// LLVM: offload = "{{.*}}define ptx_kernel void @nothing
// ISA: gpu.binary @kernels <#gpu.select_object<0>> [#gpu.object<{{.*}}properties = {section = ".code"}, assembly = "
// BIN: warning: ptxas info
// BIN: bin = "\7FELF
// TOOLKIT: error: cannot run {{.*}}nowhere/bin/ptxas
// FORMAT: error: the format 'elf' is unknown
// DAMAGED: error: the binary is damaged
module attributes {ttg.target = "sm_90a", ttg.maxnreg = 64 : i32} {
  gpu.module @kernels {
    gpu.func @nothing() kernel {
      gpu.return
    }
  }
}

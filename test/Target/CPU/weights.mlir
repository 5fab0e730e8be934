// A binary with more than 1 MB of constants is written in hexadecimal, and read back.
// RUN: tt-opt %s --target=cpu | tt-translate -o %t.binary
// RUN: grep -c '#gpu.object<#cpu.target, "0x54494C45544F4F4C' %t.binary
// RUN: tt-run %t.binary --arg=299999 | FileCheck %s
// CHECK: 1.5
memref.global "private" constant @weights : memref<300000xf32> = dense<1.5>

func.func @main(%i: index) -> f32 {
  %weights = memref.get_global @weights : memref<300000xf32>
  %x = memref.load %weights[%i] : memref<300000xf32>
  return %x : f32
}

// RUN: tt-opt %s --linalg-schedule="vector-bytes=64 registers=32 bf16-dots byte-dots=u8s8" | FileCheck %s
// RUN: %same_results %s --linalg-schedule="vector-bytes=64 registers=32 bf16-dots byte-dots=u8s8"
// RUN: %same_results %s --target=cpu
// RUN: tt-opt %s --target=cpu --cpu=sapphirerapids | tt-translate --emit=asm | FileCheck %s --check-prefix=AVX512
// AVX512-DAG: vdpbf16ps {{.*}}zmm
// AVX512-DAG: vpdpbusd {{.*}}zmm
// RUN: tt-opt %s --target=cpu --cpu=alderlake | tt-translate --emit=asm | FileCheck %s --check-prefix=AVX2
// AVX2: {vex} vpdpbusd {{.*}}ymm
// RUN: tt-opt %s --target=cpu --cpu=neoverse-n1 | tt-translate --emit=asm | FileCheck %s --check-prefix=NEON
// NEON: sdot
// RUN: tt-opt %s --target=cpu --cpu=znver4 --fp-fusion=off | not grep 'word_dot bf16'
// RUN: tt-opt %s --target=cpu --cpu=znver4 | tt-opt --cpu-set-target=cpu=haswell | not tt-translate 2>&1 | FileCheck %s --check-prefix=LACKS
// LACKS: error: this processor has no instruction for such a vector.word_dot

#transposed = {indexing_maps = [affine_map<(i, j, k) -> (i, k)>, affine_map<(i, j, k) -> (j, k)>, affine_map<(i, j, k) -> (i, j)>],
               iterator_types = ["parallel", "parallel", "reduction"]}

// The last of 37 steps fills no word.
// CHECK-LABEL: @floats(
// CHECK: vector.fma
// CHECK: vector.word_dot bf16
func.func @floats(%x: tensor<20x37xf32>, %y: tensor<37x70xf32>, %c: tensor<20x70xf32>) -> tensor<20x70xf32> {
  %a = arith.truncf %x : tensor<20x37xf32> to tensor<20x37xbf16>
  %b = arith.truncf %y : tensor<37x70xf32> to tensor<37x70xbf16>
  %r = linalg.matmul ins(%a, %b : tensor<20x37xbf16>, tensor<37x70xbf16>) outs(%c : tensor<20x70xf32>) -> tensor<20x70xf32>
  return %r : tensor<20x70xf32>
}

// CHECK-LABEL: @dynamic_buffers(
// CHECK: vector.word_dot u8s8
func.func @dynamic_buffers(%a: memref<?x?xi8>, %b: memref<?x?xi8>, %c: memref<?x?xi32>) {
  linalg.matmul ins(%a, %b : memref<?x?xi8>, memref<?x?xi8>) outs(%c : memref<?x?xi32>)
  return
}

// CHECK-LABEL: @convolution(
// CHECK: vector.word_dot u8s8
func.func @convolution(%a: tensor<1x6x7x16xi8>, %b: tensor<2x2x16x20xi8>, %c: tensor<1x5x6x20xi32>) -> tensor<1x5x6x20xi32> {
  %r = linalg.conv_2d_nhwc_hwcf ins(%a, %b : tensor<1x6x7x16xi8>, tensor<2x2x16x20xi8>)
      outs(%c : tensor<1x5x6x20xi32>) -> tensor<1x5x6x20xi32>
  return %r : tensor<1x5x6x20xi32>
}

// The constant is joined at compile time.
// CHECK-LABEL: @weights(
// CHECK: arith.constant {{.*}}4xi32>
// CHECK: vector.word_dot u8s8
func.func @weights(%b: tensor<18x33xi8>, %c: tensor<16x33xi32>) -> tensor<16x33xi32> {
  %a = arith.constant dense<"0x4420823CFDE6F1C26B30F90EC7DD01E4887534A20F0B0D04C36ED80E71E0FD77B07670EB940BD5335F973DAAD8619B91FFC911F57CCED458BBBF2CE03753C9BDFA0FF0169DC9575674066676CFB0B4EB8902C44269DA1CF6BA66D3F8B6D4B100A9EA0E755A5C2E8210242A08E7078F7F89385EB09423555182568B96E8A4FEF23A0C9FC5AFD7608437816BDD0A7309CB4A1252E4DA70E6720FCAA4DA1E98406C189C24279E9851D5814204136FEB5713C166B13269DD63FC35C797FF08A6CD90095066A745ADDB6D8831C2B0F87821142B4456556D89AA82BCADAE3A9578FA4535A414D025C24B40AE3AC127722988BA973AEA8D37179706072ED33A14607AD7523BE6557B5134DEC19681F4A1336AA2140D0597A3E6C8A0CC2020A2E939806E"> : tensor<16x18xi8>
  %r = linalg.matmul ins(%a, %b : tensor<16x18xi8>, tensor<18x33xi8>) outs(%c : tensor<16x33xi32>) -> tensor<16x33xi32>
  return %r : tensor<16x33xi32>
}

// CHECK-LABEL: @signed_by_unsigned(
// CHECK: vector.word_dot u8s8
func.func @signed_by_unsigned(%a: tensor<17x22xi8>, %b: tensor<19x22xi8>, %c: tensor<17x19xi32>) -> tensor<17x19xi32> {
  %r = linalg.generic #transposed ins(%a, %b : tensor<17x22xi8>, tensor<19x22xi8>) outs(%c : tensor<17x19xi32>) {
  ^bb0(%x: i8, %y: i8, %old: i32):
    %0 = arith.extsi %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %p = arith.muli %0, %1 : i32
    %s = arith.addi %old, %p : i32
    linalg.yield %s : i32
  } -> tensor<17x19xi32>
  return %r : tensor<17x19xi32>
}

// CHECK-LABEL: @both_unsigned(
// CHECK: vector.word_dot u8s8
func.func @both_unsigned(%a: tensor<17x22xi8>, %b: tensor<19x22xi8>, %c: tensor<17x19xi32>) -> tensor<17x19xi32> {
  %r = linalg.generic #transposed ins(%a, %b : tensor<17x22xi8>, tensor<19x22xi8>) outs(%c : tensor<17x19xi32>) {
  ^bb0(%x: i8, %y: i8, %old: i32):
    %0 = arith.extui %x : i8 to i32
    %1 = arith.extui %y : i8 to i32
    %p = arith.muli %0, %1 : i32
    %s = arith.addi %old, %p : i32
    linalg.yield %s : i32
  } -> tensor<17x19xi32>
  return %r : tensor<17x19xi32>
}

// Each element of the second input is read once, so joining it would cost more than it saves.
// CHECK-LABEL: @one_row(
// CHECK-NOT: vector.word_dot
func.func @one_row(%a: tensor<1x32xi8>, %b: tensor<32x40xi8>, %c: tensor<1x40xi32>) -> tensor<1x40xi32> {
  %r = linalg.matmul ins(%a, %b : tensor<1x32xi8>, tensor<32x40xi8>) outs(%c : tensor<1x40xi32>) -> tensor<1x40xi32>
  return %r : tensor<1x40xi32>
}

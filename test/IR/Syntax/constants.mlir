// Large constants are bytes, and a resource keeps its name and data.
// RUN: tt-opt %s --split-input-file --verify-diagnostics | FileCheck %s
// RUN: sed '/^.. -----$/,$d' %s | tt-opt | tt-opt | FileCheck %s
// RUN: %python -c "print('arith.constant dense<', list(range(1025)), '> : tensor<1025xi16>')" | tt-opt | tt-opt \
// RUN:   | FileCheck %s --check-prefix=LONG

// LONG: dense<"0x00000100020003000400{{.*}}FF030004"> : tensor<1025xi16>

// This mark in a comment starts nothing: {-#
// CHECK: memref.global @buffer : memref<2xf32> = dense_resource<"w 1">
memref.global @buffer : memref<2xf32> = dense_resource<"w 1">
func.func @weights() attributes {note = "nor in a string: {-#"} {
  // CHECK: dense_resource<"w 1"> : tensor<1x2xf32>
  %0 = arith.constant dense_resource<"w 1"> : tensor<1x2xf32>
  // CHECK: dense<7> : tensor<3xi8>
  %1 = arith.constant dense_resource<same> : tensor<3xi8>
  // CHECK: dense<[true, false, true]> : tensor<3xi1>
  %2 = arith.constant dense_resource<flags> : tensor<3xi1>
  // CHECK: dense<[true, false, true]> : tensor<3xi1>
  %3 = arith.constant dense<"0x05"> : tensor<3xi1>
  // CHECK: dense<[-1, 2]> : tensor<2xi24>
  %4 = arith.constant dense<"0xffffff020000"> : tensor<2xi24>
  // CHECK: dense<(1.000000e+00,2.000000e+00)> : tensor<4xcomplex<f32>>
  %5 = arith.constant dense<"0x0000803F00000040"> : tensor<4xcomplex<f32>>
  return
}
// CHECK: builtin: {
// CHECK-NEXT: "w 1": "0x400000000000803F00000040"
// CHECK-NEXT: }
{-#
  external_resources: { mlir_reproducer: { pipeline: "builtin.module()", verify_each: true } },
  dialect_resources: {
    builtin: { "w 1": "0x040000000000803f00000040", same: "0x01000000070707", flags: "0x01000000010001" }
  }
#-}
// -----
// expected-error @+1 {{the file has no data for the resource __elided__}}
%0 = arith.constant dense_resource<__elided__> : tensor<2xf32>
// -----
%0 = arith.constant dense_resource<w> : tensor<3xi8>
// expected-error @+1 {{the bytes of one element of tensor<3xi8>, or of all}}
{-# dialect_resources: { builtin: { w: "0x010000000102" } } #-}
// -----
// expected-error @+1 {{the bytes of one element}}
%0 = arith.constant dense<"0x0G"> : tensor<1xi8>

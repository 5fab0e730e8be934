// RUN: tt-opt %s --allow-unregistered-dialect > %t
// RUN: FileCheck %s < %t
// RUN: tt-opt %t --allow-unregistered-dialect --mlir-print-op-generic | tt-opt --allow-unregistered-dialect | diff %t -

#map = affine_map<(i, j)   // a comment
                  -> (j, i)>
!element = f16
!old = type i8

// CHECK: {a = -128 : i8, b = -1 : i8, c = 255 : ui8, d = 16 : i64, e = -9223372036854775808 : i64, f, g = true, h = 3 : index}
"x.integers"() {h = 3 : index, a = -128 : i8, b = 255 : i8, c = 255 : ui8, d = 0x10, e = -9223372036854775808, f, g = 1 : i1} : () -> ()

// CHECK: [1.500000e+00 : f64, -0.000000e+00 : f32, 0.127517432 : f32, 0x7FC00001 : f32, 0xFC00 : f16, 4.480000e+02 : f8E4M3FN, 0x4B7FFFFF : f32, 1.000000e-03 : f64]
"x.floats"() {v = [1.5, -0.0 : f32, 0.127517432 : f32, 0x7FC00001 : f32, 0xFC00 : f16, 448.0 : f8E4M3FN, 16777215.0 : f32, 1e-3]} : () -> ()

// CHECK: a = dense<{{\[}}[1, 2], [3, -4]]> : tensor<2x2xi8>, b = dense<7> : tensor<2xi32>, c = dense<[1, 515]> : vector<2xi16>,
// CHECK-SAME: d = dense<1.000000e+00> : tensor<8xf32>, e = dense<[true, false, true, false]> : tensor<4xi1>, f = dense<> : tensor<0xi8>
"x.dense"() {a = dense<[[1, 2], [3, -4]]> : tensor<2x2xi8>, b = dense<[7, 7]> : tensor<2xi32>,
             c = dense<"0x01000302"> : vector<2xi16>, d = dense<"0x0000803F"> : tensor<8xf32>,
             e = dense<"0x05"> : tensor<4xi1>, f = dense<> : tensor<0xi8>} : () -> ()

// CHECK: a = "q\22\\\0A\00\C3\A9", b = @"two words", c = @outer::@inner, d = array<i64>, e = array<f32: 1.5>, "f-g" = {h = [unit]}
"x.text"() {a = "q\"\\\n\00é", b = @"two words", c = @outer::@inner, d = array<i64>, e = array<f32: 1.5>, "f-g" = {h = [unit]}} : () -> ()

// An alias is written out within what we keep as text.
// CHECK: {a = #x.y<affine_map<(d0, d1) -> (d1, d0)>, "#map">, b = #set} : () -> (memref<4x?xf16>, !x.t<i8>, tensor<?x3xsi7>, (f16) -> (() -> ()))
%r:4 = "x.opaque"() {a = #x.y<#map, "#map">, b = affine_set<(i) : (i >= 0)>} : () -> (memref<4x?xf16>, !x.t<!old>, tensor<?x3xsi7>, (!element) -> (() -> ()))

// CHECK:      "x.regions"(%0#3) ({
// CHECK-NEXT: }, {
// CHECK-NEXT: ^bb0:
// CHECK-NEXT: }, {
// CHECK-NEXT:   "x.jump"()[^bb1] : () -> ()
// CHECK-NEXT: ^bb1:
// CHECK-NEXT: }) {p = 1 : i64} :
"x.regions"(%r#3) <{p = 1}> ({}, { ^only: }, { "x.jump"()[^b] : () -> ()
^b: }) : ((f16) -> (() -> ())) -> ()

// Declared attributes are stored in their declared form.
// CHECK: tt.make_range {end = 2 : i32, start = 0 : i32}
// CHECK: gpu.thread_id y
// CHECK: arith.addi %1, %1 : tensor<2xi32>
// CHECK: tt.trans %1 {order = array<i32: 0>}
%range = tt.make_range {start = 0, end = 2} : tensor<2xi32>
%id = "gpu.thread_id"() <{dimension = #gpu<dim y>}> : () -> index
%sum = "arith.addi"(%range, %range) <{overflowFlags = #arith.overflow<none>}> : (tensor<2xi32>, tensor<2xi32>) -> tensor<2xi32>
%same = tt.trans %range {order = [0]} : tensor<2xi32> -> tensor<2xi32>

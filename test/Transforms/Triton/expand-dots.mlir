// RUN: tt-opt %s --triton-expand-dots -o %t.mlir && FileCheck %s --implicit-check-not=dot_scaled < %t.mlir
// DEFINE: %{same} = sh %S/../Inputs/same.sh %s %t.mlir

// Every byte occurs.
tt.func private @bytes() -> tensor<16x32xi8> {
  %range = tt.make_range {start = 0 : i32, end = 512 : i32} : tensor<512xi32>
  %odd = arith.constant dense<37> : tensor<512xi32>
  %mixed = arith.muli %range, %odd : tensor<512xi32>
  %low = arith.trunci %mixed : tensor<512xi32> to tensor<512xi8>
  %bytes = tt.reshape %low : tensor<512xi8> -> tensor<16x32xi8>
  tt.return %bytes : tensor<16x32xi8>
}

tt.func private @scales(%first: i32) -> tensor<16x2xi8> {
  %range = tt.make_range {start = 0 : i32, end = 32 : i32} : tensor<32xi32>
  %three = arith.constant dense<3> : tensor<32xi32>
  %small = arith.remsi %range, %three : tensor<32xi32>
  %firsts = tt.splat %first : i32 -> tensor<32xi32>
  %exponents = arith.addi %small, %firsts : tensor<32xi32>
  %low = arith.trunci %exponents : tensor<32xi32> to tensor<32xi8>
  %scales = tt.reshape %low : tensor<32xi8> -> tensor<16x2xi8>
  tt.return %scales : tensor<16x2xi8>
}

// The second run has the least scale, and NaN.
// RUN: %{same} four_bits 126 127 && %{same} four_bits 255 200
// CHECK-LABEL: @four_bits
// CHECK: tt.dot {{.*}} : tensor<16x64xbf16> * tensor<64x16xbf16>
tt.func @four_bits(%first_a: i32, %first_b: i32) -> tensor<16x16xf32> {
  %a = tt.call @bytes() : () -> tensor<16x32xi8>
  %b = tt.reshape %a : tensor<16x32xi8> -> tensor<32x16xi8>
  %sa = tt.call @scales(%first_a) : (i32) -> tensor<16x2xi8>
  %sb = tt.call @scales(%first_b) : (i32) -> tensor<16x2xi8>
  %c = arith.constant dense<1.0> : tensor<16x16xf32>
  %d = tt.dot_scaled %a scale %sa, %b scale %sb, %c lhs = e2m1 rhs = e2m1 {fastMath = false}
      : tensor<16x32xi8>, tensor<16x2xi8> * tensor<32x16xi8>, tensor<16x2xi8> -> tensor<16x16xf32>
  tt.return %d : tensor<16x16xf32>
}

// RUN: %{same} packed_across 125
// CHECK-LABEL: @packed_across
// CHECK: tt.dot {{.*}} : tensor<16x64xf16> * tensor<64x16xf16>
tt.func @packed_across(%first: i32) -> (tensor<16x16xf32>, tensor<16x16xf32>) {
  %bytes = tt.call @bytes() : () -> tensor<16x32xi8>
  %a = tt.reshape %bytes : tensor<16x32xi8> -> tensor<8x64xi8>
  %s = tt.call @scales(%first) : (i32) -> tensor<16x2xi8>
  %halves = arith.constant dense<0.5> : tensor<64x16xf16>
  %c = arith.constant dense<0.0> : tensor<16x16xf32>
  %d = tt.dot_scaled %a scale %s, %halves, %c lhs = e2m1 rhs = fp16 {fastMath = true, lhs_k_pack = false}
      : tensor<8x64xi8>, tensor<16x2xi8> * tensor<64x16xf16> -> tensor<16x16xf32>
  %eighths = arith.constant dense<1.125> : tensor<16x64xf8E4M3FN>
  %b = tt.reshape %bytes : tensor<16x32xi8> -> tensor<64x8xi8>
  %e = tt.dot_scaled %eighths scale %s, %b, %c lhs = e4m3 rhs = e2m1 {fastMath = false, rhs_k_pack = false}
      : tensor<16x64xf8E4M3FN>, tensor<16x2xi8> * tensor<64x8xi8> -> tensor<16x16xf32>
  tt.return %d, %e : tensor<16x16xf32>, tensor<16x16xf32>
}

// Each first operand needs all of its pieces.
// RUN: %{same} pieces 1.00006103515625 && %{same} pieces 4097 && %{same} pieces -inf && %{same} pieces nan
// CHECK-LABEL: @pieces
// CHECK-COUNT-3: tt.dot {{.*}} inputPrecision = tf32 : tensor<16x16xf32>
// CHECK-COUNT-9: tt.dot {{.*}} : tensor<16x16xbf16>
// CHECK-NOT: tt.dot
tt.func @pieces(%x: f32) -> (tensor<16x16xf32>, tensor<16x16xf32>, tensor<16x16xf32>) {
  %a = tt.splat %x : f32 -> tensor<16x16xf32>
  %b = arith.constant dense<3.0> : tensor<16x16xf32>
  %d = tt.dot %a, %b, %b, inputPrecision = tf32x3 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  %e = tt.dot %b, %a, %b, inputPrecision = bf16x3 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  %f = tt.dot %a, %b, %b, inputPrecision = bf16x6 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  tt.return %d, %e, %f : tensor<16x16xf32>, tensor<16x16xf32>, tensor<16x16xf32>
}

// CHECK-LABEL: @unchanged
// CHECK-NEXT: tt.dot %arg0, %arg0, %arg1, inputPrecision = tf32x3
// CHECK-NEXT: tt.dot %arg1, %arg1, %0, inputPrecision = tf32
// CHECK-NEXT: tt.return
tt.func @unchanged(%a: tensor<16x16xf16>, %c: tensor<16x16xf32>) -> tensor<16x16xf32> {
  %d = tt.dot %a, %a, %c, inputPrecision = tf32x3 : tensor<16x16xf16> * tensor<16x16xf16> -> tensor<16x16xf32>
  %e = tt.dot %c, %c, %d, inputPrecision = tf32 : tensor<16x16xf32> * tensor<16x16xf32> -> tensor<16x16xf32>
  tt.return %e : tensor<16x16xf32>
}

"""Prints a kernel for each argument NAME:OPERAND:SUM:PRECISION, which adds the square of a 32x32 matrix to another."""

import sys

for argument in sys.argv[1:]:
    name, a, c, precision = argument.split(":")
    print(f"""
tt.func public @{name}(%p: !tt.ptr<{a}>, %q: !tt.ptr<{c}>) {{
  %n = arith.constant 32 : i64
  %one = arith.constant 1 : i64
  %at = arith.constant 0 : i32
  %in = tt.make_tensor_ptr %p, [%n, %n], [%n, %one], [%at, %at] {{order = array<i32: 1, 0>}} : <tensor<32x32x{a}>>
  %out = tt.make_tensor_ptr %q, [%n, %n], [%n, %one], [%at, %at] {{order = array<i32: 1, 0>}} : <tensor<32x32x{c}>>
  %a = tt.load %in : !tt.ptr<tensor<32x32x{a}>>
  %c = tt.load %out : !tt.ptr<tensor<32x32x{c}>>
  %d = tt.dot %a, %a, %c, inputPrecision = {precision} : tensor<32x32x{a}> * tensor<32x32x{a}> -> tensor<32x32x{c}>
  tt.store %out, %d : !tt.ptr<tensor<32x32x{c}>>
  tt.return
}}""")

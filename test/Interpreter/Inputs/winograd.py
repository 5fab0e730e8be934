"""Prints a program that compares Winograd's convolutions with linalg.conv_2d_nhwc_fhwc."""

import numpy as np

N, C, F, TILES = 2, 3, 2, 2
random = np.random.default_rng(0)


def tensor(*shape):
    return f"tensor<{'x'.join(map(str, shape))}xf32>"


def constant(*shape):
    return f"arith.constant dense<{random.integers(1, 5, shape).astype(float).tolist()}> : {tensor(*shape)}"


def case(name, m, r, high, wide):
    """`high` and `wide` tell which sides are transformed."""
    (mh, rh), (mw, rw) = ((m, r) if side else (1, 1) for side in (high, wide))
    ah, aw = mh + rh - 1, mw + rw - 1
    image, out = (N, TILES * mh + rh - 1, TILES * mw + rw - 1, C), (N, TILES * mh, TILES * mw, F)
    weights, u = (F, rh, rw, C), tensor(ah, aw, C, F)
    v, p = (tensor(ah, aw, TILES, TILES, N, last) for last in (C, F))
    x, w, y, fmr, flat = tensor(*image), tensor(*weights), tensor(*out), f"fmr(F_{m}_{r})", "tensor<*xf32>"
    return f"""func.func @{name}() {{
  %x = {constant(*image)}
  %w = {constant(*weights)}
  %y = {constant(*out)}
  %u0 = tensor.empty() : {u}
  %v0 = tensor.empty() : {v}
  %p0 = arith.constant dense<0.0> : {p}
  %u = linalg.winograd_filter_transform {fmr} ins(%w : {w}) outs(%u0 : {u}) -> {u}
  %v = linalg.winograd_input_transform {fmr} ins(%x : {x}) outs(%v0 : {v}) -> {v}
  %p = linalg.contract indexing_maps = [affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, c)>,
      affine_map<(a, b, y, x, n, f, c) -> (a, b, c, f)>, affine_map<(a, b, y, x, n, f, c) -> (a, b, y, x, n, f)>]
      ins(%v, %u : {v}, {u}) outs(%p0 : {p}) -> {p}
  %got = linalg.winograd_output_transform {fmr} ins(%p : {p}) outs(%y : {y}) -> {y}
  %want = linalg.conv_2d_nhwc_fhwc ins(%x, %w : {x}, {w}) outs(%y : {y}) -> {y}
  %a = tensor.cast %got : {y} to {flat}
  %b = tensor.cast %want : {y} to {flat}
  call @printAllcloseF32(%a, %b) : ({flat}, {flat}) -> ()
  return
}}"""


cases = [(2, 3, True, True), (4, 3, True, True), (2, 5, True, True), (4, 3, False, True), (2, 5, True, False)]
print("func.func private @printAllcloseF32(tensor<*xf32>, tensor<*xf32>)")
for i, arguments in enumerate(cases):
    print(case(f"case{i}", *arguments))
print("func.func @main() {", *(f"  call @case{i}() : () -> ()" for i in range(len(cases))), "  return\n}", sep="\n")

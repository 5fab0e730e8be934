"""Kernels without loops or dots, many with small programs. The work of a case is the bytes that it must move."""

from collections.abc import Callable
from typing import Any

import torch
import triton
import triton.language as tl
from cases import Case, halves


@triton.jit
def addition(x, y, out, n, BLOCK: tl.constexpr):
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at, tl.load(x + at, at < n) + tl.load(y + at, at < n), at < n)


@triton.jit
def layer_norm(x, weights, biases, out, n, BLOCK: tl.constexpr):
    first, at = tl.program_id(0) * n, tl.arange(0, BLOCK)
    values = tl.load(x + first + at, at < n, 0.0).to(tl.float32)
    centred = tl.where(at < n, values - tl.sum(values) / n, 0.0)
    scaled = centred * tl.rsqrt(tl.sum(centred * centred) / n + 1e-5)
    tl.store(out + first + at, scaled * tl.load(weights + at, at < n) + tl.load(biases + at, at < n), at < n)


@triton.jit
def softmax(x, out, n, BLOCK: tl.constexpr):
    first, at = tl.program_id(0) * n, tl.arange(0, BLOCK)
    values = tl.load(x + first + at, at < n, -float("inf")).to(tl.float32)
    odds = tl.exp(values - tl.max(values))
    tl.store(out + first + at, odds / tl.sum(odds), at < n)


@triton.jit
def quantize(x, out, scales, BLOCK: tl.constexpr):
    """To fp8, with a scale for each group."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    values = tl.load(x + at).to(tl.float32)
    scale = tl.maximum(tl.max(tl.abs(values)), 1e-10) / 448
    tl.store(out + at, tl.clamp(values / scale, -448, 448).to(out.dtype.element_ty))
    tl.store(scales + tl.program_id(0), scale)


@triton.jit
def rotary(x, cosines, sines, out, HALF: tl.constexpr):
    """One head of one token."""
    token, half = tl.program_id(0), tl.arange(0, HALF)
    at = (token * tl.num_programs(1) + tl.program_id(1)) * 2 * HALF + half
    real, imaginary = tl.load(x + at), tl.load(x + at + HALF)
    cosine, sine = tl.load(cosines + token * HALF + half), tl.load(sines + token * HALF + half)
    tl.store(out + at, real * cosine - imaginary * sine)
    tl.store(out + at + HALF, imaginary * cosine + real * sine)


@triton.jit
def embedding(table, tokens, out, n, BLOCK: tl.constexpr):
    at = tl.arange(0, BLOCK)
    values = tl.load(table + tl.load(tokens + tl.program_id(0)) * n + at, at < n)
    tl.store(out + tl.program_id(0) * n + at, values, at < n)


@triton.jit
def top_k(x, out, K: tl.constexpr, ROWS: tl.constexpr, N: tl.constexpr):
    rows, at = tl.program_id(0) * ROWS + tl.arange(0, ROWS), tl.arange(0, N)[None, :]
    values = tl.load(x + rows[:, None] * N + at)
    for k in tl.static_range(K):
        best = tl.argmax(values, 1)
        tl.store(out + rows * K + k, best)
        values = tl.where(at == best[:, None], -float("inf"), values)


@triton.jit
def transpose(x, out, n, SIDE: tl.constexpr):
    i = tl.program_id(0) * SIDE + tl.arange(0, SIDE)[:, None]
    j = tl.program_id(1) * SIDE + tl.arange(0, SIDE)[None, :]
    tl.store(out + j * n + i, tl.load(x + i * n + j, (i < n) & (j < n)), (i < n) & (j < n))


@triton.jit
def pad(out, LENGTH: tl.constexpr, PITCH: tl.constexpr, BLOCK: tl.constexpr):
    """Fills rows that torch.compile has padded."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + at % LENGTH + at // LENGTH * PITCH, 1.0)


@triton.jit
def pool(x, out, height: tl.int64, width: tl.int64, n, BLOCK: tl.constexpr):
    """Maxima of 2 x 2 pixels, with the 64-bit sizes that torch.compile passes for dynamic shapes."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    columns, rows = width // 2, height // 2
    first = x + at // (rows * columns) * height * width + at // columns % rows * 2 * width + at % columns * 2
    above = tl.maximum(tl.load(first, at < n), tl.load(first + 1, at < n))
    below = tl.maximum(tl.load(first + width, at < n), tl.load(first + width + 1, at < n))
    tl.store(out + at, tl.maximum(above, below), at < n)


@triton.jit
def frame(x, out, height: tl.int64, width: tl.int64, n, BLOCK: tl.constexpr):
    """Adds a border of zeros, with such sizes too."""
    at = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    column, row, image = at % (width + 2) - 1, at // (width + 2) % (height + 2) - 1, at // ((height + 2) * (width + 2))
    inside = (row >= 0) & (row < height) & (column >= 0) & (column < width) & (at < n)
    tl.store(out + at, tl.load(x + (image * height + row) * width + column, inside, 0.0), at < n)


def covering(n: int, warps: int) -> dict[str, int]:
    return {"BLOCK": triton.next_power_of_2(n), "num_warps": warps}


def added(n: int, block: int) -> Case:
    return Case(addition, (triton.cdiv(n, block),), [halves(n), halves(n), halves(n), n], 2, covering(block, 4), 6 * n)


def normed(m: int, n: int, warps: int) -> Case:
    return Case(
        layer_norm, (m,), [halves(m, n), halves(n), halves(n), halves(m, n), n], 3, covering(n, warps), 4 * m * n
    )


def softened(m: int, n: int, warps: int) -> Case:
    return Case(softmax, (m,), [halves(m, n), halves(m, n).float(), n], 1, covering(n, warps), 6 * m * n)


def quantized(m: int, n: int, warps: int) -> Case:
    arguments = [halves(m, n), halves(m, n).to(torch.float8_e4m3fn), halves(m).float()]
    return Case(quantize, (m,), arguments, 1, covering(n, warps), 3 * m * n)


def rotated(tokens: int, heads: int, d: int) -> Case:
    arguments = [
        halves(tokens, heads, d),
        *(halves(tokens, d // 2).float() for _ in range(2)),
        halves(tokens, heads, d),
    ]
    return Case(rotary, (tokens, heads), arguments, 3, {"HALF": d // 2, "num_warps": 4}, 4 * tokens * heads * d)


def embedded(m: int, n: int) -> Case:
    arguments = [halves(50000, n), torch.randint(50000, (m,), device="cuda").int(), halves(m, n), n]
    return Case(embedding, (m,), arguments, 2, covering(n, 4), 4 * m * n)


def chosen(m: int, n: int, k: int, rows: int) -> Case:
    settings = {"K": k, "ROWS": rows, "N": n, "num_warps": 4}
    return Case(top_k, (m // rows,), [halves(m, n), halves(m, k).int()], 1, settings, 2 * m * n)


def transposed(n: int, side: int) -> Case:
    grid = (triton.cdiv(n, side),) * 2
    return Case(transpose, grid, [halves(n, n), halves(n, n), n], 1, {"SIDE": side, "num_warps": 4}, 4 * n * n)


def padded(m: int, n: int) -> Case:
    pitch = triton.cdiv(n, 32) * 32
    settings = {"LENGTH": n, "PITCH": pitch, "BLOCK": 1024, "num_warps": 4}
    return Case(pad, (m * n // 1024,), [halves(m, pitch).float()], 0, settings, 4 * m * n)


def resized(kernel: Any, images: int, before: tuple[int, int], after: tuple[int, int]) -> Case:
    x, out = halves(images, *before), halves(images, *after)
    grid, moved = (triton.cdiv(out.numel(), 1024),), 2 * (x.numel() + out.numel())
    return Case(kernel, grid, [x, out, *before, out.numel()], 1, covering(1024, 4), moved)


ROWS: dict[str, Callable[[], Case]] = {
    "add_in_256s": lambda: added(1 << 25, 256),
    "add_odd": lambda: added((1 << 25) - 1, 1024),
    "norm_of_heads": lambda: normed(131072, 128, 1),
    "norm_512": lambda: normed(65536, 512, 4),
    "norm_odd": lambda: normed(8192, 5001, 8),
    "softmax_197": lambda: softened(65536, 197, 4),
    "softmax_odd": lambda: softened(8192, 5001, 8),
    "quantize_groups": lambda: quantized(262144, 128, 1),
    "quantize_groups_4_warps": lambda: quantized(262144, 128, 4),
    "rotary": lambda: rotated(4096, 32, 128),
    "embedding": lambda: embedded(65536, 512),
    "argmax": lambda: chosen(16384, 1024, 1, 1),
    "top_8": lambda: chosen(65536, 128, 8, 16),
    "padded_rows": lambda: padded(1024, 50257),
    "dynamic_pooling": lambda: resized(pool, 2048, (110, 100), (55, 50)),
    "dynamic_padding": lambda: resized(frame, 2048, (70, 90), (72, 92)),
    "transpose_in_32s": lambda: transposed(4096, 32),
    "transpose_odd": lambda: transposed(4097, 64),
}

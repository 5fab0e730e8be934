"""Loops without dots, in small grids and in large ones. The work of a case is the bytes that it must move."""

from collections.abc import Callable

import torch
import triton
import triton.language as tl
from cases import Case, halves, resident


@triton.jit
def matrix_vector(a, x, out, n, ROWS: tl.constexpr, BLOCK: tl.constexpr):
    rows = tl.program_id(0) * ROWS + tl.arange(0, ROWS)
    total = tl.zeros((ROWS, BLOCK), tl.float32)
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        tile = tl.load(a + rows[:, None] * n + at[None, :], (at < n)[None, :], 0.0)
        total += tile.to(tl.float32) * tl.load(x + at, at < n, 0.0)[None, :]
    tl.store(out + rows, tl.sum(total, 1))


@triton.jit
def column_sums(x, out, m, n, COLUMNS: tl.constexpr, BLOCK: tl.constexpr):
    columns = tl.program_id(0) * COLUMNS + tl.arange(0, COLUMNS)
    total = tl.zeros((BLOCK, COLUMNS), tl.float32)
    for start in range(0, m, BLOCK):
        rows = start + tl.arange(0, BLOCK)[:, None]
        total += tl.load(x + rows * n + columns[None, :], rows < m, 0.0)
    tl.store(out + columns, tl.sum(total, 0))


@triton.jit
def online_softmax(x, out, n, BLOCK: tl.constexpr):
    first, top, weight = tl.program_id(0) * n, -float("inf"), 0.0
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        values = tl.load(x + first + at, at < n, -float("inf")).to(tl.float32)
        higher = tl.maximum(top, tl.max(values))
        top, weight = higher, weight * tl.exp(top - higher) + tl.sum(tl.exp(values - higher))
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(out + first + at, tl.exp(tl.load(x + first + at, at < n) - top) / weight, at < n)


@triton.jit
def rms_norm(x, weights, out, n, BLOCK: tl.constexpr):
    first, squares = tl.program_id(0) * n, tl.zeros((BLOCK,), tl.float32)
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        values = tl.load(x + first + at, at < n, 0.0).to(tl.float32)
        squares += values * values
    scale = tl.rsqrt(tl.sum(squares) / n)
    for start in range(0, n, BLOCK):
        at = start + tl.arange(0, BLOCK)
        tl.store(out + first + at, tl.load(x + first + at, at < n) * scale * tl.load(weights + at, at < n), at < n)


@triton.jit
def norm_gradients(x, slope, weights, dx, dw, m, n, BLOCK: tl.constexpr):
    """Each program takes many rows, and sums their share of the weights' gradient."""
    at = tl.arange(0, BLOCK)
    weight, total = tl.load(weights + at, at < n, 0.0).to(tl.float32), tl.zeros((BLOCK,), tl.float32)
    for row in range(tl.program_id(0), m, tl.num_programs(0)):
        values = tl.load(x + row * n + at, at < n, 0.0).to(tl.float32)
        rise = tl.load(slope + row * n + at, at < n, 0.0).to(tl.float32)
        scale = tl.rsqrt(tl.sum(values * values) / n)
        normed = values * scale
        tl.store(dx + row * n + at, scale * (rise * weight - normed * tl.sum(rise * weight * normed) / n), at < n)
        total += rise * normed
    tl.store(dw + tl.program_id(0) * n + at, total, at < n)


@triton.jit
def staged_softmax(x, out, m, n, BLOCK: tl.constexpr):
    """A persistent loop over rows, which asks for stages."""
    at = tl.arange(0, BLOCK)
    for row in tl.range(tl.program_id(0), m, tl.num_programs(0), num_stages=4):
        values = tl.load(x + row * n + at, at < n, -float("inf")).to(tl.float32)
        odds = tl.exp(values - tl.max(values))
        tl.store(out + row * n + at, odds / tl.sum(odds), at < n)


@triton.jit
def recurrence(x, gates, out, length, n, BLOCK: tl.constexpr):
    at = tl.program_id(1) * length * n + tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    state = tl.zeros((BLOCK,), tl.float32)
    for _ in range(length):
        state = state * tl.sigmoid(tl.load(gates + at).to(tl.float32)) + tl.load(x + at)
        tl.store(out + at, state)
        at += n


@triton.jit
def one_query(q, k, v, places, out, length, D: tl.constexpr, BLOCK: tl.constexpr):
    """Attention for one query, over keys that a table lists."""
    head, rd = tl.program_id(0), tl.arange(0, D)
    query = tl.load(q + head * D + rd).to(tl.float32) / D
    top, weight, total = -float("inf"), 0.0, tl.zeros((D,), tl.float32)
    for start in range(0, length, BLOCK):
        at = tl.load(places + head * length + start + tl.arange(0, BLOCK))[:, None] * D + rd[None, :]
        scores = tl.sum(tl.load(k + at) * query[None, :], 1)
        higher = tl.maximum(top, tl.max(scores))
        odds, decay = tl.exp(scores - higher), tl.exp(top - higher)
        total = total * decay + tl.sum(odds[:, None] * tl.load(v + at), 0)
        top, weight = higher, weight * decay + tl.sum(odds)
    tl.store(out + head * D + rd, total / weight)


def product(n: int, rows: int, block: int) -> Case:
    settings = {"ROWS": rows, "BLOCK": block, "num_warps": 4}
    return Case(matrix_vector, (n // rows,), [halves(n, n), halves(n), halves(n), n], 2, settings, 2 * n * n)


def sums(m: int, n: int) -> Case:
    settings = {"COLUMNS": 32, "BLOCK": 64, "num_warps": 4}
    return Case(column_sums, (n // 32,), [halves(m, n), halves(n), m, n], 1, settings, 2 * m * n)


def softmax(m: int, n: int, block: int, warps: int) -> Case:
    arguments = [halves(m, n), halves(m, n).float(), n]
    return Case(online_softmax, (m,), arguments, 1, {"BLOCK": block, "num_warps": warps}, 6 * m * n)


def norm(m: int, n: int) -> Case:
    arguments = [halves(m, n), halves(n), halves(m, n), n]
    return Case(rms_norm, (m,), arguments, 2, {"BLOCK": 1024, "num_warps": 4}, 4 * m * n)


def norm_backward(m: int, n: int, sharers: int) -> Case:
    programs = sharers * resident()[0]
    arguments = [halves(m, n), halves(m, n), halves(n), halves(m, n), halves(programs, n).float(), m, n]
    settings = {"BLOCK": triton.next_power_of_2(n), "num_warps": 16}
    return Case(norm_gradients, (programs,), arguments, 3, settings, 6 * m * n)


def staged(m: int, n: int, sharers: int, warps: int = 8) -> Case:
    arguments, grid = [halves(m, n).float(), halves(m, n).float(), m, n], (sharers * resident()[0],)
    return Case(staged_softmax, grid, arguments, 1, {"BLOCK": n, "num_warps": warps}, 8 * m * n)


def recurrent(count: int, length: int, n: int) -> Case:
    arguments = [*(halves(count, length, n) for _ in range(3)), length, n]
    return Case(recurrence, (n // 64, count), arguments, 2, {"BLOCK": 64, "num_warps": 2}, 6 * count * length * n)


def decoded(heads: int, length: int) -> Case:
    q, k, v, out = (halves(heads, count, 128) for count in (1, length, length, 1))
    arguments = [q, k, v, torch.randperm(heads * length, device="cuda").int(), out, length]
    return Case(one_query, (heads,), arguments, 4, {"D": 128, "BLOCK": 32, "num_warps": 4}, 512 * heads * length)


STREAMS: dict[str, Callable[[], Case]] = {
    "matrix_vector": lambda: product(4096, 32, 128),
    "matrix_vector_by_rows": lambda: product(4096, 1, 1024),
    "column_sums": lambda: sums(4096, 4096),
    "online_softmax": lambda: softmax(128, 131072, 4096, 16),
    "online_softmax_many_rows": lambda: softmax(4096, 8192, 1024, 4),
    "rms_norm": lambda: norm(64, 16384),
    "rms_norm_short_rows": lambda: norm(400, 8192),
    "rms_norm_many_rows": lambda: norm(4096, 8192),
    "norm_gradients": lambda: norm_backward(4096, 5120, 2),
    "staged_softmax": lambda: staged(16384, 1024, 2),
    "staged_softmax_full": lambda: staged(16384, 1024, 8),
    "staged_softmax_short_rows": lambda: staged(131072, 128, 32, 1),
    "recurrence": lambda: recurrent(8, 1024, 2048),
    "one_query": lambda: decoded(128, 2048),
}

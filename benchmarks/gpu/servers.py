"""Kernels of inference servers: experts, low-rank adapters, and attention over a latent cache."""

import triton
import triton.language as tl
from matmuls import grouped_tile


@triton.jit
def mixture(
    a,
    weights,
    experts,
    slots,
    used,
    shares,
    c,
    ROOM,
    SLOTS,
    N,
    K,
    row_scales,
    scales,
    TOP: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    """Each token has TOP slots, sorted by expert and padded to whole tiles. fp8 has scales in blocks of 128."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(ROOM, BM), tl.cdiv(N, BN), 8)
    if i * BM >= tl.load(used):
        return
    slot, expert = tl.load(slots + i * BM + tl.arange(0, BM)).to(tl.int64), tl.load(experts + i).to(tl.int64)
    rn, rk, is_slot = j * BN + tl.arange(0, BN), tl.arange(0, BK), slot < SLOTS
    left = a + (slot // TOP)[:, None] * K + rk[None, :]
    right = weights + expert * N * K + (rn % N)[None, :] * K + rk[:, None]
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(K, BK)):
        live = rk < K - step * BK
        product = tl.dot(tl.load(left, is_slot[:, None] & live[None, :], 0.0), tl.load(right, live[:, None], 0.0))
        if scales is not None:
            block, blocks = step * BK // 128, tl.cdiv(K, 128)
            product *= tl.load(row_scales + slot // TOP * blocks + block, is_slot, 0.0)[:, None]
            product *= tl.load(scales + (expert * tl.cdiv(N, 128) + rn % N // 128) * blocks + block)[None, :]
        total += product
        left += BK
        right += BK
    total *= tl.load(shares + slot, is_slot, 0.0)[:, None]
    tl.store(c + slot[:, None] * N + rn[None, :], total, is_slot[:, None] & (rn < N)[None, :])


@triton.jit
def adapters(
    a, weights, tokens, ends, c, N, K, PARTS: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr
):
    """Each plane has the tokens of one adapter. With several PARTS of K it shrinks them to its rank by atomics, and
    with one it expands them, and adds to what is there."""
    adapter, part = tl.program_id(2), tl.program_id(0) % PARTS
    first = tl.load(ends + adapter - 1, adapter > 0, 0)
    count = tl.load(ends + adapter) - first
    if tl.program_id(1) * BM >= count:
        return
    rm, rn = tl.program_id(1) * BM + tl.arange(0, BM), tl.program_id(0) // PARTS * BN + tl.arange(0, BN)
    rows, rk = tl.load(tokens + first + rm % count), part * BK + tl.arange(0, BK)
    left = a + rows[:, None] * K + rk[None, :]
    right = weights + (adapter * N + rn % N)[None, :] * K + rk[:, None]
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK * PARTS):
        live = rk < K - k
        total += tl.dot(tl.load(left, live[None, :], 0.0), tl.load(right, live[:, None], 0.0))
        left += BK * PARTS
        right += BK * PARTS
    out, inside = c + rows[:, None] * N + rn[None, :], (rm < count)[:, None] & (rn < N)[None, :]
    if PARTS > 1:
        tl.atomic_add(out, total, inside, sem="relaxed")
    else:
        tl.store(out, total + tl.load(out, inside), inside)


@triton.jit
def latent(
    q,
    cache,
    pages,
    lengths,
    out,
    most_pages,
    HEADS: tl.constexpr,
    PAGE: tl.constexpr,
    D: tl.constexpr,
    ROTARY: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
):
    """All heads decode over one cache, whose rows are keys and values at once. Each plane takes a part of the keys."""
    sequence, part, rd, rr = tl.program_id(0), tl.program_id(2), tl.arange(0, D), D + tl.arange(0, ROTARY)
    rm = sequence * HEADS + tl.program_id(1) * BM + tl.arange(0, BM)
    query, turned = (
        tl.load(q + rm[:, None] * (D + ROTARY) + rd[None, :]),
        tl.load(q + rm[:, None] * (D + ROTARY) + rr[None, :]),
    )
    count = tl.load(lengths + sequence)
    each = tl.cdiv(count, tl.num_programs(2))
    end = tl.minimum(part * each + each, count)
    top, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(part * each, end, BN):
        rn = start + tl.arange(0, BN)
        page = tl.load(pages + sequence * most_pages + rn // PAGE, rn < end, 0)
        rows = cache + (page * PAGE + rn % PAGE) * (D + ROTARY)
        keys = tl.load(rows[None, :] + rd[:, None], (rn < end)[None, :], 0.0)
        scores = tl.dot(query, keys) + tl.dot(turned, tl.load(rows[None, :] + rr[:, None], (rn < end)[None, :], 0.0))
        scores = tl.where((rn < end)[None, :], scores * (D + ROTARY) ** -0.5, -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        total = total * decay[:, None] + tl.dot(odds.to(keys.dtype), keys.T)
        top, weight = higher, weight * decay + tl.sum(odds, 1)
    tl.store(out + (rm * tl.num_programs(2) + part)[:, None] * D + rd[None, :], total / weight[:, None])

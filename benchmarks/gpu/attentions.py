"""Other ways in which people write attention in Triton."""

import triton
import triton.language as tl


@triton.jit
def grouped_heads(
    q, k, v, out, length, sqh, skh, SHARE: tl.constexpr, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    """Attention of any length, in which SHARE query heads read one head of keys and values."""
    head = tl.program_id(1)
    rm, rd = tl.program_id(0) * BM + tl.arange(0, BM), tl.arange(0, D)
    query = tl.load(q + head * sqh + rm[:, None] * D + rd[None, :], (rm < length)[:, None], 0.0)
    k += head // SHARE * skh
    v += head // SHARE * skh
    top, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, length, BN):
        rn = start + tl.arange(0, BN)
        keys = tl.load(k + rn[None, :] * D + rd[:, None], (rn < length)[None, :], 0.0)
        scores = tl.where((rn < length)[None, :], tl.dot(query, keys) * (1.44269504 / D**0.5), -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp2(scores - higher[:, None]), tl.exp2(top - higher)
        values = tl.load(v + rn[:, None] * D + rd[None, :], (rn < length)[:, None], 0.0)
        total = total * decay[:, None] + tl.dot(odds.to(values.dtype), values)
        top, weight = higher, weight * decay + tl.sum(odds, 1)
    tl.store(out + head * sqh + rm[:, None] * D + rd[None, :], total / weight[:, None], (rm < length)[:, None])


@triton.jit
def paged(q, k, v, pages, lengths, out, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """Attention whose keys lie in pages that a table lists, for as many keys as memory says."""
    head = tl.program_id(1)
    rd = tl.arange(0, D)
    at = (head * length + tl.program_id(0) * BM + tl.arange(0, BM))[:, None] * D + rd[None, :]
    query, count = tl.load(q + at), tl.load(lengths + head)
    top, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for step in range(tl.cdiv(count, BN)):
        rows = tl.load(pages + head * (length // BN) + step) * BN + tl.arange(0, BN)
        live = step * BN + tl.arange(0, BN) < count
        keys = tl.load(k + rows[None, :] * D + rd[:, None], live[None, :], 0.0)
        scores = tl.where(live[None, :], tl.dot(query, keys) * (1.44269504 / D**0.5), -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp2(scores - higher[:, None]), tl.exp2(top - higher)
        values = tl.load(v + rows[:, None] * D + rd[None, :], live[:, None], 0.0)
        total = tl.dot(odds.to(values.dtype), values, total * decay[:, None])
        top, weight = higher, weight * decay + tl.sum(odds, 1)
    tl.store(out + at, total / weight[:, None])


@triton.jit
def packed(q, k, v, starts, out, scale, HEADS: tl.constexpr, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """Causal attention over sequences of different lengths that lie end to end."""
    first = tl.load(starts + tl.program_id(2))
    length = tl.load(starts + tl.program_id(2) + 1) - first
    if tl.program_id(0) * BM >= length:
        return
    rm, rd = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * D + tl.arange(0, D)
    at = (first + rm)[:, None] * (HEADS * D) + rd[None, :]
    query = tl.load(q + at, (rm < length)[:, None], 0.0)
    top, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, tl.minimum(length, (tl.program_id(0) + 1) * BM), BN):
        rn = start + tl.arange(0, BN)
        keys = tl.load(k + (first + rn)[None, :] * (HEADS * D) + rd[:, None], (rn < length)[None, :], 0.0)
        scores = tl.where(rm[:, None] >= rn[None, :], tl.dot(query, keys) * scale, -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        values = tl.load(v + (first + rn)[:, None] * (HEADS * D) + rd[None, :], (rn < length)[:, None], 0.0)
        total = tl.dot(odds.to(values.dtype), values, total * decay[:, None])
        top, weight = higher, weight * decay + tl.sum(odds, 1)
    tl.store(out + at, total / weight[:, None], (rm < length)[:, None])


@triton.jit
def key_gradients(q, k, v, slope, sums, deltas, dk, dv, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """The half of attention's backward pass that holds a tile of keys, and loops over queries."""
    head, rd = tl.program_id(1) * length, tl.arange(0, D)
    at = (head + tl.program_id(0) * BN + tl.arange(0, BN))[:, None] * D + rd[None, :]
    keys, values = tl.load(k + at), tl.load(v + at)
    for_keys, for_values = tl.zeros((BN, D), tl.float32), tl.zeros((BN, D), tl.float32)
    for start in range(0, length, BM):
        rm = head + start + tl.arange(0, BM)
        query, rise = tl.load(q + rm[None, :] * D + rd[:, None]), tl.load(slope + rm[:, None] * D + rd[None, :])
        odds = tl.exp2(tl.dot(keys, query) * (1.44269504 / D**0.5) - tl.load(sums + rm)[None, :])
        for_values = tl.dot(odds.to(rise.dtype), rise, for_values)
        change = odds * (tl.dot(values, tl.trans(rise)) - tl.load(deltas + rm)[None, :])
        for_keys = tl.dot(change.to(query.dtype), tl.trans(query), for_keys)
    tl.store(dk + at, for_keys / D**0.5)
    tl.store(dv + at, for_values)


@triton.jit
def query_gradients(q, k, v, slope, sums, deltas, dq, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """The half that holds a tile of queries, and loops over keys."""
    head, rd = tl.program_id(1) * length, tl.arange(0, D)
    rm = head + tl.program_id(0) * BM + tl.arange(0, BM)
    at = rm[:, None] * D + rd[None, :]
    query, rise, level, delta = tl.load(q + at), tl.load(slope + at), tl.load(sums + rm), tl.load(deltas + rm)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, length, BN):
        tile = (head + start + tl.arange(0, BN))[None, :] * D + rd[:, None]
        keys = tl.load(k + tile)
        odds = tl.exp2(tl.dot(query, keys) * (1.44269504 / D**0.5) - level[:, None])
        change = odds * (tl.dot(rise, tl.load(v + tile)) - delta[:, None])
        total = tl.dot(change.to(keys.dtype), tl.trans(keys), total)
    tl.store(dq + at, total / D**0.5)


@triton.jit
def linear(q, k, v, out, length, D: tl.constexpr, BM: tl.constexpr, BV: tl.constexpr):
    """Linear attention, which carries a state from chunk to chunk."""
    rm, rd, rv = tl.arange(0, BM), tl.arange(0, D), tl.program_id(0) * BV + tl.arange(0, BV)
    state = tl.zeros((D, BV), tl.float32)
    for start in range(0, length, BM):
        rows = (tl.program_id(1) * length + start + rm) * D
        query, keys = tl.load(q + rows[:, None] + rd[None, :]), tl.load(k + rows[None, :] + rd[:, None])
        values = tl.load(v + rows[:, None] + rv[None, :])
        scores = tl.where(rm[:, None] >= rm[None, :], tl.dot(query, keys), 0.0)
        total = tl.dot(scores.to(values.dtype), values, tl.dot(query, state.to(query.dtype)))
        tl.store(out + rows[:, None] + rv[None, :], total / D)
        state = tl.dot(keys, values, state)

"""Other ways in which people write attention in Triton."""

import triton
import triton.language as tl


@triton.jit
def grouped_heads(
    q,
    k,
    v,
    out,
    length,
    sqh,
    skh,
    SHARE: tl.constexpr,
    CAUSAL: tl.constexpr,
    D: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    PAST: tl.constexpr = 0,
):
    """Attention of any length, in which SHARE query heads read one head of keys and values, after PAST earlier ones."""
    head = tl.program_id(1)
    rm, rd = tl.program_id(0) * BM + tl.arange(0, BM), tl.arange(0, D)
    query = tl.load(q + head * sqh + rm[:, None] * D + rd[None, :], (rm < length)[:, None], 0.0)
    k += head // SHARE * skh
    v += head // SHARE * skh
    top, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, (tl.program_id(0) + 1) * BM + PAST if CAUSAL else length, BN):
        rn = start + tl.arange(0, BN)
        keys = tl.load(k + rn[None, :] * D + rd[:, None], (rn < length + PAST)[None, :], 0.0)
        seen = rn[None, :] <= rm[:, None] + PAST if CAUSAL else (rn < length)[None, :]
        scores = tl.where(seen, tl.dot(query, keys, input_precision="ieee") * (1.44269504 / D**0.5), -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp2(scores - higher[:, None]), tl.exp2(top - higher)
        values = tl.load(v + rn[:, None] * D + rd[None, :], (rn < length + PAST)[:, None], 0.0)
        total = total * decay[:, None] + tl.dot(odds.to(values.dtype), values, input_precision="ieee")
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


@triton.jit
def decorated(q, k, v, bias, out, length, EXTRA: tl.constexpr, WIDTH: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr):
    """Attention with one extra: biases, capped scores, a sliding window or dropout. Heads have any width."""
    D: tl.constexpr = triton.next_power_of_2(WIDTH)
    head, rm, rd = tl.program_id(1) * length, tl.program_id(0) * BM + tl.arange(0, BM), tl.arange(0, D)
    at, narrow = (head + rm)[:, None] * WIDTH + rd[None, :], (rd < WIDTH)[None, :]
    query = tl.load(q + at, narrow, 0.0)
    top, weight = tl.full((BM,), -1e30, tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    first, end = 0, length
    if EXTRA == "window":
        first, end = tl.maximum(tl.program_id(0) * BM - 1024, 0), (tl.program_id(0) + 1) * BM
    for start in range(first, end, BN):
        rn = start + tl.arange(0, BN)
        tile = (head + rn)[:, None] * WIDTH + rd[None, :]
        scores = tl.dot(query, tl.load(k + tile, narrow, 0.0).T) * WIDTH**-0.5
        if EXTRA == "bias":
            scores += tl.load(bias + rm[:, None] * length + rn[None, :])
        if EXTRA == "filled":
            scores += tl.load(bias + rm[:, None] * length + rn[None, :], (rn < length - 96)[None, :], -float("inf"))
        if EXTRA == "cap":
            scores = 60 * tl.sigmoid(scores / 15) - 30
        if EXTRA == "window":
            behind = rm[:, None] - rn[None, :]
            scores = tl.where((behind >= 0) & (behind < 1024), scores, -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        top, weight = higher, weight * decay + tl.sum(odds, 1)
        if EXTRA == "dropout":
            odds = tl.where(tl.rand(7, (head + rm)[:, None] * length + rn[None, :]) > 0.1, odds, 0.0)
        values = tl.load(v + tile, narrow, 0.0)
        total = tl.dot(odds.to(values.dtype), values, total * decay[:, None])
    tl.store(out + at, total / weight[:, None], narrow)


@triton.jit
def served(
    q,
    k,
    v,
    pages,
    lengths,
    out,
    most_pages,
    HEADS: tl.constexpr,
    PAGE: tl.constexpr,
    D: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
):
    """An inference server's: the queries of one head of keys, which each find their own small page."""
    sequence, head, rd = tl.program_id(1), tl.program_id(2), tl.arange(0, D)
    rm = (sequence * HEADS + head) * tl.num_programs(0) * BM + tl.program_id(0) * BM + tl.arange(0, BM)
    query, count = tl.load(q + rm[:, None] * D + rd[None, :]), tl.load(lengths + sequence)
    top, weight = tl.full((BM,), -float("inf"), tl.float32), tl.zeros((BM,), tl.float32)
    total = tl.zeros((BM, D), tl.float32)
    for start in range(0, count, BN):
        rn = start + tl.arange(0, BN)
        page = tl.load(pages + sequence * most_pages + rn // PAGE, rn < count, 0).to(tl.int64)
        rows = ((page * PAGE + rn % PAGE) * HEADS + head) * D
        keys = tl.load(k + rows[None, :] + rd[:, None], (rn < count)[None, :], 0.0)
        scores = tl.where((rn < count)[None, :], tl.dot(query, keys) * D**-0.5, -float("inf"))
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, decay = tl.exp(scores - higher[:, None]), tl.exp(top - higher)
        values = tl.load(v + rows[:, None] + rd[None, :], (rn < count)[:, None], 0.0)
        total = total * decay[:, None] + tl.dot(odds.to(values.dtype), values)
        top, weight = higher, weight * decay + tl.sum(odds, 1)
    tl.store(out + rm[:, None] * D + rd[None, :], total / weight[:, None])


@triton.jit
def fused_gradients(
    q, k, v, slope, sums, deltas, dq, dk, dv, length, D: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr
):
    """Attention's backward pass in one loop, which adds to the queries' gradients by atomics."""
    head, rd = tl.program_id(1) * length, tl.arange(0, D)
    at = (head + tl.program_id(0) * BN + tl.arange(0, BN))[:, None] * D + rd[None, :]
    keys, values = tl.load(k + at), tl.load(v + at)
    for_keys, for_values = tl.zeros((BN, D), tl.float32), tl.zeros((BN, D), tl.float32)
    for start in range(0, length, BM):
        rm = head + start + tl.arange(0, BM)
        tile = rm[:, None] * D + rd[None, :]
        query, rise = tl.load(q + tile), tl.load(slope + tile)
        odds = tl.exp2(tl.dot(keys, query.T) * (1.44269504 / D**0.5) - tl.load(sums + rm)[None, :])
        for_values = tl.dot(odds.to(rise.dtype), rise, for_values)
        change = (odds * (tl.dot(values, rise.T) - tl.load(deltas + rm)[None, :])).to(query.dtype)
        for_keys = tl.dot(change, query, for_keys)
        tl.atomic_add(dq + tile, tl.dot(change.T, keys), sem="relaxed")
    tl.store(dk + at, for_keys / D**0.5)
    tl.store(dv + at, for_values)

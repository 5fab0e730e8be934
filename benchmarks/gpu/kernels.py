"""Other ways in which people write matmuls and attention in Triton."""

import triton
import triton.language as tl


@triton.jit
def grouped_tile(pid, rows, columns, GROUP: tl.constexpr):
    first = pid // (GROUP * columns) * GROUP
    height = tl.minimum(rows - first, GROUP)
    return first + pid % height, pid % (GROUP * columns) // height


@triton.jit
def wrapped(
    a,
    b,
    bias,
    c,
    M,
    N,
    K,
    sam,
    sak,
    sbk,
    sbn,
    scm,
    scn,
    FUSED: tl.constexpr,
    BM: tl.constexpr,
    BN: tl.constexpr,
    BK: tl.constexpr,
):
    """Strides as arguments, and rows and columns that wrap around; optionally a bias and an activation."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    left = a + (rm % M)[:, None] * sam + rk[None, :] * sak
    right = b + rk[:, None] * sbk + (rn % N)[None, :] * sbn
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(tl.cdiv(K, BK)):
        live = rk < K - step * BK
        total += tl.dot(tl.load(left, live[None, :], 0.0), tl.load(right, live[:, None], 0.0))
        left += BK * sak
        right += BK * sbk
    if FUSED:
        total += tl.load(bias + rn, rn < N).to(tl.float32)[None, :]
        total *= tl.sigmoid(total)
    tl.store(c + rm[:, None] * scm + rn[None, :] * scn, total, (rm < M)[:, None] & (rn < N)[None, :])


@triton.jit
def block_pointers(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    left = tl.make_block_ptr(a, (M, K), (K, 1), (i * BM, 0), (BM, BK), (1, 0))
    right = tl.make_block_ptr(b, (K, N), (N, 1), (0, j * BN), (BK, BN), (1, 0))
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        x = tl.load(left, boundary_check=(0, 1), padding_option="zero")
        y = tl.load(right, boundary_check=(0, 1), padding_option="zero")
        total = tl.dot(x, y, total)
        left, right = tl.advance(left, (0, BK)), tl.advance(right, (BK, 0))
    out = tl.make_block_ptr(c, (M, N), (N, 1), (i * BM, j * BN), (BM, BN), (1, 0))
    tl.store(out, total.to(c.dtype.element_ty), boundary_check=(0, 1))


@triton.jit
def batched(a, b, c, M, N, K, sa, sb, sc, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A grid of three dimensions, and offsets computed afresh in each iteration."""
    batch = tl.program_id(2)
    rm, rn = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for start in range(0, K, BK):
        rk = start + tl.arange(0, BK)
        x = tl.load(a + batch * sa + rm[:, None] * K + rk[None, :], (rm < M)[:, None] & (rk < K)[None, :], 0.0)
        y = tl.load(b + batch * sb + rk[:, None] * N + rn[None, :], (rk < K)[:, None] & (rn < N)[None, :], 0.0)
        total = tl.dot(x, y, total)
    tl.store(c + batch * sc + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])


@triton.jit
def experts(a, weights, expert_of_tile, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A grouped matmul: each band of rows reads from memory which matrix it is multiplied by."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    left = a + rm[:, None] * K + rk[None, :]
    right = weights + tl.load(expert_of_tile + i).to(tl.int64) * N * K + rn[None, :] * K + rk[:, None]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total = tl.dot(tl.load(left, (rm < M)[:, None], 0.0), tl.load(right), total)
        left += BK
        right += BK
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None])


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
def routed(a, weights, expert_of_tile, token_of_row, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A mixture of experts: rows are gathered and scattered through a table."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    tokens, rn, rk = tl.load(token_of_row + i * BM + tl.arange(0, BM)), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    left = a + tokens[:, None] * K + rk[None, :]
    right = weights + tl.load(expert_of_tile + i).to(tl.int64) * N * K + (rn % N)[None, :] * K + rk[:, None]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total = tl.dot(tl.load(left, (tokens < M)[:, None], 0.0), tl.load(right), total)
        left += BK
        right += BK
    tl.store(c + tokens[:, None] * N + rn[None, :], total, (tokens < M)[:, None] & (rn < N)[None, :])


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

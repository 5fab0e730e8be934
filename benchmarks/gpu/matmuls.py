"""Other ways in which people write matmuls in Triton."""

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
def strided(a, b, c, M, N, K, sam, sak, sbk, sbn, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Operands of any type that lie either way, with masks on all sides."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    left, right = a + rm[:, None] * sam + rk[None, :] * sak, b + rk[:, None] * sbk + rn[None, :] * sbn
    total = tl.zeros((BM, BN), tl.int32 if a.dtype.element_ty == tl.int8 else tl.float32)
    for k in range(0, K, BK):
        x = tl.load(left, (rm < M)[:, None] & (rk < K - k)[None, :], 0.0)
        y = tl.load(right, (rn < N)[None, :] & (rk < K - k)[:, None], 0.0)
        total = tl.dot(x, y, total, out_dtype=total.dtype)
        left += BK * sak
        right += BK * sbk
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])


@triton.jit
def row_by_row(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """The programs are not grouped: each row of tiles is finished before the next."""
    i, j = tl.program_id(0) // tl.cdiv(N, BN), tl.program_id(0) % tl.cdiv(N, BN)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        x = tl.load(a + rm[:, None] * K + (k + rk)[None, :], (rm < M)[:, None] & (k + rk < K)[None, :], 0.0)
        y = tl.load(b + (k + rk)[:, None] * N + rn[None, :], (k + rk < K)[:, None] & (rn < N)[None, :], 0.0)
        total = tl.dot(x, y, total)
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])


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
def split_k(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr, PARTS: tl.constexpr):
    """Several programs add their share of K into one tile."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.program_id(1) * BK + tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK * PARTS):
        left = tl.load(a + rm[:, None] * K + (k + rk)[None, :], (rm < M)[:, None] & (k + rk < K)[None, :], 0.0)
        right = tl.load(b + (k + rk)[:, None] * N + rn[None, :], (k + rk < K)[:, None] & (rn < N)[None, :], 0.0)
        total = tl.dot(left, right, total)
    tl.atomic_add(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :], sem="relaxed")


@triton.jit
def peeled(a, b, counts, c, M, N, K, SIGNALS: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Only a tail is masked along K. Optionally it waits for the launch before, and counts its finished tiles."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    left, right = a + (rm % M)[:, None] * K + rk[None, :], b + rk[:, None] * N + (rn % N)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    if SIGNALS:
        tl.extra.cuda.gdc_wait()
    for _ in range(K // BK):
        total += tl.dot(tl.load(left), tl.load(right))
        left += BK
        right += BK * N
    if K % BK != 0:
        live = rk < K % BK
        total += tl.dot(tl.load(left, live[None, :], 0.0), tl.load(right, live[:, None], 0.0))
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])
    if SIGNALS:
        tl.debug_barrier()
        tl.atomic_add(counts + i, 1, sem="release")


@triton.jit
def persistent(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """The kernel itself loops over tiles."""
    rows, columns = tl.cdiv(M, BM), tl.cdiv(N, BN)
    for tile in tl.range(tl.program_id(0), rows * columns, tl.num_programs(0), flatten=True):
        i, j = grouped_tile(tile, rows, columns, 8)
        rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
        total = tl.zeros((BM, BN), tl.float32)
        for k in range(tl.cdiv(K, BK)):
            at, live = k * BK + rk, rk < K - k * BK
            left = tl.load(a + rm[:, None] * K + at[None, :], (rm < M)[:, None] & live[None, :], 0.0)
            right = tl.load(b + rn[None, :] * K + at[:, None], (rn < N)[None, :] & live[:, None], 0.0)
            total = tl.dot(left, right, total)
        tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])


@triton.jit
def block_scaled(a, b, sa, sb, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """fp8, with a scale for each row's and each band of columns' step along K."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = (i * BM + tl.arange(0, BM)) % M, (j * BN + tl.arange(0, BN)) % N, tl.arange(0, BK)
    left, right, steps = a + rm[:, None] * K + rk[None, :], b + rn[None, :] * K + rk[:, None], tl.cdiv(K, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(steps):
        live = rk < K - k * BK
        product = tl.dot(tl.load(left, live[None, :], 0.0), tl.load(right, live[:, None], 0.0))
        total += product * tl.load(sa + rm * steps + k)[:, None] * tl.load(sb + rn // BK * steps + k)[None, :]
        left += BK
        right += BK
    rm, rn = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN)
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])


@triton.jit
def quantized(a, b, scales, c, M, N, K, BITS: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Weights of 8 bits, or of 4 bits packed in words along K, that are widened before the dot."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        left = tl.load(a + rm[:, None] * K + (k + rk)[None, :], (rm < M)[:, None], 0.0)
        if BITS == 8:
            right = tl.load(b + (k + rk)[:, None] * N + rn[None, :]).to(tl.float16)
        else:
            words = tl.load(b + ((k + rk) // 8)[:, None] * N + rn[None, :])
            right = ((words >> (rk % 8 * 4)[:, None] & 15) - 8).to(tl.float16)
            right *= tl.load(scales + k // 128 * N + rn)[None, :]
        total = tl.dot(left, right, total)
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None])


@triton.jit
def offset_weights(a, b, scales, zeros, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Weights of 4 bits in pairs, whose group's scale and packed zero point are loaded for each element."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    left, right = a + rm[:, None] * K + rk[None, :], b + (rk // 2)[:, None] + rn[None, :] * (K // 2)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        group = ((k + rk) // 128)[:, None]
        weights = tl.load(right) >> (rk % 2 * 4)[:, None] & 15
        zero = tl.load(zeros + group * (N // 2) + (rn // 2)[None, :]) >> (rn % 2 * 4)[None, :] & 15
        weights = (weights - zero).to(tl.float16) * tl.load(scales + group * N + rn[None, :])
        total = tl.dot(tl.load(left, (rm < M)[:, None], 0.0), weights, total)
        left += BK
        right += BK // 2
    tl.store(c + rm[:, None] * N + rn[None, :], total, (rm < M)[:, None])


@triton.jit
def gated(a, gate, up, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Two products of one tile, joined by SwiGLU."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    first, second = tl.zeros((BM, BN), tl.float32), tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        left = tl.load(a + rm[:, None] * K + (k + rk)[None, :], (rm < M)[:, None], 0.0)
        at = rn[None, :] * K + (k + rk)[:, None]
        first, second = tl.dot(left, tl.load(gate + at), first), tl.dot(left, tl.load(up + at), second)
    tl.store(c + rm[:, None] * N + rn[None, :], first * tl.sigmoid(first) * second, (rm < M)[:, None])


@triton.jit
def convolution(x, w, y, COUNT, H, W, C, F, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """3 x 3 with padding and channels last, as an implicit matmul."""
    pixels, rn = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    row, column, rk = pixels // W % H, pixels % W, tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for step in range(9 * (C // BK)):
        tap, channels = step // (C // BK), step % (C // BK) * BK + rk
        down, right = tap // 3 - 1, tap % 3 - 1
        live = (pixels < COUNT) & (row + down >= 0) & (row + down < H) & (column + right >= 0) & (column + right < W)
        patch = tl.load(x + (pixels + down * W + right)[:, None] * C + channels[None, :], live[:, None], 0.0)
        total = tl.dot(patch, tl.load(w + (rn[None, :] * 9 + tap) * C + channels[:, None]), total)
    tl.store(y + pixels[:, None] * F + rn[None, :], total, (pixels < COUNT)[:, None])


@triton.jit
def listed(a, b, c, table, count, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A grouped matmul whose sizes and places are in a table, and whose tiles are dealt out to a fixed grid."""
    tile, end = tl.program_id(0), 0
    for group in range(count):
        M, N, K = tl.load(table + 6 * group), tl.load(table + 6 * group + 1), tl.load(table + 6 * group + 2)
        N, K = tl.multiple_of(N, 16), tl.multiple_of(K, 16)
        start, end = end, end + M // BM * (N // BN)
        while tile < end:
            rm = (tile - start) // (N // BN) * BM + tl.arange(0, BM)
            rn, rk = (tile - start) % (N // BN) * BN + tl.arange(0, BN), tl.arange(0, BK)
            left = a + tl.multiple_of(tl.load(table + 6 * group + 3), 16) + rm[:, None] * K + rk[None, :]
            right = b + tl.multiple_of(tl.load(table + 6 * group + 4), 16) + rk[:, None] * N + rn[None, :]
            total = tl.zeros((BM, BN), tl.float32)
            for _ in range(0, K, BK):
                total = tl.dot(tl.load(left), tl.load(right), total)
                left += BK
                right += BK * N
            tl.store(c + tl.multiple_of(tl.load(table + 6 * group + 5), 16) + rm[:, None] * N + rn[None, :], total)
            tile += tl.num_programs(0)


@triton.jit
def full_precision(a, b, c, M, N, K, ALONG_K: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """f32 without tensor cores. B may lie along K."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        at = (k + rk)[:, None] + rn[None, :] * K if ALONG_K else (k + rk)[:, None] * N + rn[None, :]
        left, right = tl.load(a + rm[:, None] * K + (k + rk)[None, :]), tl.load(b + at)
        total = tl.dot(left, right, total, input_precision="ieee")
    tl.store(c + rm[:, None] * N + rn[None, :], total)


@triton.jit
def jagged(a, b, ends, c, count, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Groups of rows of any height, each with its own matrix, dealt out to a fixed grid."""
    tile, passed, first = tl.program_id(0), 0, 0
    for group in range(count):
        height = tl.load(ends + group) - first
        bands = tl.cdiv(height, BM)
        while tile >= passed and tile < passed + bands * tl.cdiv(N, BN):
            rm, rk = (tile - passed) % bands * BM + tl.arange(0, BM), tl.arange(0, BK)
            rn = (tile - passed) // bands * BN + tl.arange(0, BN)
            left = a + (first + rm)[:, None] * K + rk[None, :]
            right = b + (group * N + rn)[:, None] * K + rk[None, :]
            total = tl.zeros((BM, BN), tl.float32)
            for _ in range(0, K, BK):
                total += tl.dot(tl.load(left, (rm < height)[:, None]), tl.load(right, (rn < N)[:, None]).T)
                left += BK
                right += BK
            tl.store(c + (first + rm)[:, None] * N + rn[None, :], total, (rm < height)[:, None] & (rn < N)[None, :])
            tile += tl.num_programs(0)
        passed += bands * tl.cdiv(N, BN)
        first += height


@triton.jit
def segments(a, b, ends, c, count, N, K, SEARCHES: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Groups of rows whose tiles wrap around. A program's group is its y, or it searches 64 groups for it."""
    group, tile = tl.program_id(1), tl.program_id(0)
    if SEARCHES:
        groups = tl.arange(0, 64)
        live = groups < count
        heights = tl.load(ends + groups, live, 0) - tl.load(ends + groups - 1, live & (groups > 0), 0)
        tiles = tl.cdiv(heights, BM) * tl.cdiv(N, BN)
        passed = tl.cumsum(tiles) <= tile
        group, tile = tl.sum(passed.to(tl.int32)), tile - tl.sum(tl.where(passed, tiles, 0))
    first = tl.load(ends + group - 1, group > 0, 0)
    height = tl.load(ends + group) - first
    bands = tl.cdiv(height, BM)
    if tile >= bands * tl.cdiv(N, BN):
        return
    rm, rn, rk = tile % bands * BM + tl.arange(0, BM), tile // bands * BN + tl.arange(0, BN), tl.arange(0, BK)
    left = a + (first + rm % height)[:, None] * K + rk[None, :]
    right = b + (group * K + rk)[:, None] * N + (rn % N)[None, :]
    total = tl.zeros((BM, BN), tl.float32)
    for _ in range(0, K, BK):
        total += tl.dot(tl.load(left), tl.load(right))
        left += BK
        right += BK * N
    tl.store(c + (first + rm)[:, None] * N + rn[None, :], total, (rm < height)[:, None] & (rn < N)[None, :])


@triton.jit
def boxed(a, b, ends, c, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Each group of rows has a plane of the grid, with room for the highest."""
    group = tl.program_id(2)
    first = tl.load(ends + group - 1, group > 0, 0)
    height = tl.load(ends + group) - first
    if tl.program_id(1) * BM >= height:
        return
    rm, rn = tl.program_id(1) * BM + tl.arange(0, BM), tl.program_id(0) * BN + tl.arange(0, BN)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        rk = k + tl.arange(0, BK)
        left = tl.load(a + (first + rm)[:, None] * K + rk[None, :], (rm < height)[:, None], 0.0)
        total += tl.dot(left, tl.load(b + (group * K + rk)[:, None] * N + rn[None, :], (rn < N)[None, :], 0.0))
    tl.store(c + (first + rm)[:, None] * N + rn[None, :], total, (rm < height)[:, None] & (rn < N)[None, :])


@triton.jit
def group_gradients(a, b, ends, c, M, N, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """The gradient of each group's matrix, for which K runs over the group's rows."""
    group = tl.program_id(2)
    rm, rn = tl.program_id(0) * BM + tl.arange(0, BM), tl.program_id(1) * BN + tl.arange(0, BN)
    total, end = tl.zeros((BM, BN), tl.float32), tl.load(ends + group)
    for k in range(tl.load(ends + group - 1, group > 0, 0), end, BK):
        rk = k + tl.arange(0, BK)
        left = tl.load(a + rk[None, :] * M + (rm % M)[:, None], (rk < end)[None, :], 0.0)
        total += tl.dot(left, tl.load(b + rk[:, None] * N + (rn % N)[None, :], (rk < end)[:, None], 0.0))
    tl.store(c + (group * M + rm)[:, None] * N + rn[None, :], total, (rm < M)[:, None] & (rn < N)[None, :])


@triton.jit
def addressed(table, c, count, DESCRIBED: tl.constexpr, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A grouped matmul whose table holds sizes and addresses, from which it may make tensor descriptors."""
    tile, end = tl.program_id(0), 0
    for group in range(count):
        row = table + 6 * group
        M, N, K = tl.load(row).to(tl.int32), tl.load(row + 1).to(tl.int32), tl.load(row + 2).to(tl.int32)
        a, b, out = tl.load(row + 3).to(c.dtype), tl.load(row + 4).to(c.dtype), tl.load(row + 5).to(c.dtype)
        start, end = end, end + M // BM * (N // BN)
        if DESCRIBED:
            lefts = tl.make_tensor_descriptor(a, (M, K), (K, 1), (BM, BK))
            rights = tl.make_tensor_descriptor(b, (K, N), (N, 1), (BK, BN))
            totals = tl.make_tensor_descriptor(out, (M, N), (N, 1), (BM, BN))
        while tile < end:
            i, j = (tile - start) // (N // BN) * BM, (tile - start) % (N // BN) * BN
            rm, rn, rk = i + tl.arange(0, BM), j + tl.arange(0, BN), tl.arange(0, BK)
            left, right = a + rm[:, None] * K + rk[None, :], b + rk[:, None] * N + rn[None, :]
            total = tl.zeros((BM, BN), tl.float32)
            for k in range(0, K, BK):
                if DESCRIBED:
                    total += tl.dot(lefts.load((i, k)), rights.load((k, j)))
                else:
                    total += tl.dot(tl.load(tl.multiple_of(left, (16, 16))), tl.load(tl.multiple_of(right, (16, 16))))
                    left += BK
                    right += BK * N
            if DESCRIBED:
                totals.store((i, j), total.to(c.dtype.element_ty))
            else:
                tl.store(out + rm[:, None] * N + rn[None, :], total)
            tile += tl.num_programs(0)


@triton.jit
def halved(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A loop over tiles with descriptors, which stores each tile in two halves."""
    lefts = tl.make_tensor_descriptor(a, (M, K), (K, 1), (BM, BK))
    rights = tl.make_tensor_descriptor(b, (N, K), (K, 1), (BN, BK))
    halves = tl.make_tensor_descriptor(c, (M, N), (N, 1), (BM, BN // 2))
    rows, columns = tl.cdiv(M, BM), tl.cdiv(N, BN)
    for tile in tl.range(tl.program_id(0), rows * columns, tl.num_programs(0), flatten=True):
        i, j = grouped_tile(tile, rows, columns, 8)
        total = tl.zeros((BM, BN), tl.float32)
        for k in range(tl.cdiv(K, BK)):
            total = tl.dot(lefts.load((i * BM, k * BK)), rights.load((j * BN, k * BK)).T, total)
        first, second = total.reshape(BM, 2, BN // 2).permute(0, 2, 1).split()
        halves.store((i * BM, j * BN), first.to(tl.float16))
        halves.store((i * BM, j * BN + BN // 2), second.to(tl.float16))


@triton.jit
def transposed(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A weight's gradient: both operands lie across K, and the product is added to what is there."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, k = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), 0
    total = tl.zeros((BM, BN), tl.float32)
    while k < K:
        rk = k + tl.arange(0, BK)
        left = tl.load(a + rk[:, None] * M + rm[None, :], (rk < K)[:, None] & (rm < M)[None, :], 0.0)
        right = tl.load(b + rk[:, None] * N + rn[None, :], (rk < K)[:, None] & (rn < N)[None, :], 0.0)
        total = tl.dot(left.T, right, total)
        k += BK
    out, inside = c + rm[:, None] * N + rn[None, :], (rm < M)[:, None] & (rn < N)[None, :]
    tl.store(out, total + tl.load(out, inside), inside)


@triton.jit
def streamed(a, b, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """Stream-K: each program takes an equal run of all the tiles' steps along K, and adds its parts by atomics."""
    steps = K // BK
    work = M // BM * (N // BN) * steps
    at, end = tl.program_id(0) * work // tl.num_programs(0), (tl.program_id(0) + 1) * work // tl.num_programs(0)
    while at < end:
        stop = tl.minimum((at // steps + 1) * steps, end)
        i, j = grouped_tile(at // steps, M // BM, N // BN, 8)
        rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), at % steps * BK + tl.arange(0, BK)
        left, right = a + rm[:, None] * K + rk[None, :], b + rk[:, None] * N + rn[None, :]
        total = tl.zeros((BM, BN), tl.float32)
        for _ in range(at, stop):
            total = tl.dot(tl.load(left), tl.load(right), total)
            left += BK
            right += BK * N
        tl.atomic_add(c + rm[:, None] * N + rn[None, :], total, sem="relaxed")
        at = stop


@triton.jit
def residual(a, b, old, c, M, N, K, BM: tl.constexpr, BN: tl.constexpr, BK: tl.constexpr):
    """A linear layer that adds another matrix, or without one what its result replaces."""
    i, j = grouped_tile(tl.program_id(0), tl.cdiv(M, BM), tl.cdiv(N, BN), 8)
    rm, rn, rk = i * BM + tl.arange(0, BM), j * BN + tl.arange(0, BN), tl.arange(0, BK)
    total = tl.zeros((BM, BN), tl.float32)
    for k in range(0, K, BK):
        x = tl.load(a + rm[:, None] * K + (k + rk)[None, :], (rm < M)[:, None] & (k + rk < K)[None, :], 0.0)
        y = tl.load(b + rn[None, :] * K + (k + rk)[:, None], (k + rk < K)[:, None] & (rn < N)[None, :], 0.0)
        total = tl.dot(x, y, total)
    at, inside = rm[:, None] * N + rn[None, :], (rm < M)[:, None] & (rn < N)[None, :]
    tl.store(c + at, total + 0.5 * tl.load((c if old is None else old) + at, inside), inside)

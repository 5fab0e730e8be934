"""The launches that compare.py times."""

from collections.abc import Callable
from dataclasses import dataclass, replace
from typing import Any

import attentions
import matmuls
import templates
import torch
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from triton import cdiv

WIDE = {"BM": 128, "BN": 256, "BK": 64, "num_warps": 8, "num_stages": 3}
SQUARE = {"BM": 128, "BN": 128, "BK": 64, "num_warps": 4, "num_stages": 4}
SMALL = {"BM": 64, "BN": 64, "BK": 32, "num_warps": 4, "num_stages": 4}
SEGMENTED = SQUARE | {"num_warps": 8, "num_stages": 3}
HEIGHTS = [1000, 2100, 77, 0, 3000, 512, 900, 603]  # of groups of rows


@dataclass
class Case:
    kernel: Any
    grid: tuple[int, ...]
    arguments: list[Any]
    output: int  # its place among the arguments
    settings: dict[str, Any]
    flops: int
    vendor: Callable[[], Any] | None = None  # computes the same output with a library


def halves(*shape: int) -> Any:
    return torch.randn(shape, device="cuda").half()


def resident() -> tuple[int]:
    return (torch.cuda.get_device_properties().multi_processor_count,)


def tiles(m: int, n: int, settings: dict[str, int]) -> tuple[int]:
    return (cdiv(m, settings["BM"]) * cdiv(n, settings["BN"]),)


def wrapped(m: int, n: int, k: int, settings: dict[str, int], fused: bool = False) -> Case:
    arguments = [halves(m, k), halves(k, n), halves(n), halves(m, n), m, n, k, k, 1, n, 1, n, 1]
    return Case(matmuls.wrapped, tiles(m, n, settings), arguments, 3, settings | {"FUSED": fused}, 2 * m * n * k)


def odd_columns(m: int, n: int, k: int) -> Case:
    """A language model's last layer, whose weights lie along K."""
    case = wrapped(m, n, k, WIDE)
    case.arguments[9:11] = 1, k
    return case


def block_pointers(n: int) -> Case:
    arguments = [halves(n, n), halves(n, n), halves(n, n), n, n, n]
    return Case(matmuls.block_pointers, tiles(n, n, WIDE), arguments, 2, WIDE, 2 * n**3)


def batched(count: int, n: int, settings: dict[str, int]) -> Case:
    arguments = [*(halves(count, n, n) for _ in range(3)), n, n, n, n * n, n * n, n * n]
    grid = (cdiv(n, settings["BM"]), cdiv(n, settings["BN"]), count)
    return Case(matmuls.batched, grid, arguments, 2, settings, 2 * count * n**3)


def batched_expanded(count: int, n: int) -> Case:
    """One matrix for the whole batch, whose stride is 0."""
    case = batched(count, n, SQUARE)
    case.arguments[7] = 0
    return case


def experts(count: int, m: int, n: int, k: int) -> Case:
    bands = cdiv(m, WIDE["BM"])
    chosen = (torch.arange(bands, device="cuda") * count // bands).int()
    arguments = [halves(m, k), halves(count, n, k), chosen, halves(m, n), m, n, k]
    return Case(matmuls.experts, tiles(m, n, WIDE), arguments, 3, WIDE, 2 * m * n * k)


def grouped_heads(heads: int, share: int, length: int, d: int, columns: int) -> Case:
    tensors = [halves(count, length, d) for count in (heads, heads // share, heads // share, heads)]
    settings = {"SHARE": share, "CAUSAL": False, "D": d, "BM": 128, "BN": columns, "num_warps": 8, "num_stages": 3}
    arguments = [*tensors, length, length * d, length * d]
    return Case(attentions.grouped_heads, (cdiv(length, 128), heads), arguments, 3, settings, 4 * heads * length**2 * d)


def causal(heads: int, length: int, d: int, columns: int) -> Case:
    case = grouped_heads(heads, 4, length, d, columns)
    return replace(case, settings=case.settings | {"CAUSAL": True}, flops=case.flops // 2)


def chunk(heads: int, length: int, past: int, d: int) -> Case:
    """The last tokens of a long prompt."""
    case = causal(heads, length, d, 64)
    case.arguments[1:3] = (halves(heads, past + length, d) for _ in range(2))
    case.arguments[6] = (past + length) * d
    flops = case.flops + 4 * heads * length * past * d
    return replace(case, settings=case.settings | {"SHARE": 1, "PAST": past}, flops=flops)


def full_precision_attention(heads: int, length: int, d: int) -> Case:
    case = grouped_heads(heads, 1, length, d, 32)
    arguments = [tensor.float() for tensor in case.arguments[:4]] + case.arguments[4:]
    return replace(case, arguments=arguments, settings=case.settings | {"num_stages": 2})


def routed(count: int, m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    bands = cdiv(m, settings["BM"])
    chosen = (torch.arange(bands, device="cuda") * count // bands).int()
    arguments = [
        halves(m, k),
        halves(count, n, k),
        chosen,
        torch.randperm(m, device="cuda").int(),
        halves(m, n),
        m,
        n,
        k,
    ]
    return Case(matmuls.routed, tiles(m, n, settings), arguments, 4, settings, 2 * m * n * k)


def paged(heads: int, length: int, d: int, rows: int, columns: int) -> Case:
    q, k, v, out = (halves(heads, length, d) for _ in range(4))
    pages = torch.randperm(heads * length // columns, device="cuda").int()
    lengths = torch.full((heads,), length - 5, device="cuda").int()
    settings = {"D": d, "BM": rows, "BN": columns, "num_warps": 8 if d > 64 else 4, "num_stages": 3}
    arguments = [q, k, v, pages, lengths, out, length]
    return Case(attentions.paged, (length // rows, heads), arguments, 5, settings, 4 * heads * length**2 * d)


def plain(kernel: Any, m: int, n: int, k: int, settings: dict[str, int], *operands: Any) -> Case:
    arguments = [*operands, halves(m, n), m, n, k]
    return Case(kernel, tiles(m, n, settings), arguments, len(operands), settings, 2 * m * n * k)


def row_by_row(m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    return plain(matmuls.row_by_row, m, n, k, settings, halves(m, k), halves(k, n))


def split_k(m: int, n: int, k: int, parts: int) -> Case:
    settings = SMALL | {"BK": 64, "PARTS": parts}
    arguments = [halves(m, k), halves(k, n), halves(m, n).float(), m, n, k]
    return Case(matmuls.split_k, (*tiles(m, n, settings), parts), arguments, 2, settings, 2 * m * n * k)


def peeled(m: int, n: int, k: int, signals: bool) -> Case:
    counts = torch.zeros(cdiv(m, WIDE["BM"]), dtype=torch.int32, device="cuda")
    return plain(matmuls.peeled, m, n, k, WIDE | {"SIGNALS": signals}, halves(m, k), halves(k, n), counts)


def persistent(kernel: Any, m: int, n: int, k: int) -> Case:
    return replace(plain(kernel, m, n, k, WIDE, halves(m, k), halves(n, k)), grid=resident())


def transposed(m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    return plain(matmuls.transposed, m, n, k, settings, halves(k, m), halves(k, n))


def residual(m: int, n: int, k: int, settings: dict[str, int], dtype: Any, in_place: bool) -> Case:
    old, new = (halves(m, n).to(dtype) for _ in range(2))
    arguments = [halves(m, k), halves(n, k), None if in_place else old, new, m, n, k]
    return Case(matmuls.residual, tiles(m, n, settings), arguments, 3, settings, 2 * m * n * k)


def streamed(m: int, n: int, k: int) -> Case:
    arguments = [halves(m, k), halves(k, n), halves(m, n).float(), m, n, k]
    return Case(matmuls.streamed, resident(), arguments, 2, SQUARE, 2 * m * n * k)


def block_scaled(n: int, settings: dict[str, int]) -> Case:
    operands = [halves(n, n).to(torch.float8_e4m3fn) for _ in range(2)]
    scales = [halves(rows, n // 128).float() for rows in (n, n // 128)]
    return plain(matmuls.block_scaled, n, n, n, settings | {"BK": 128}, *operands, *scales)


def quantized(m: int, n: int, k: int, bits: int, settings: dict[str, int]) -> Case:
    weights = torch.randint(-128, 128, (k * bits // 8, n), device="cuda", dtype=torch.int8)
    operands = [halves(m, k), weights if bits == 8 else weights.view(torch.int32), halves(k // 128, n)]
    return plain(matmuls.quantized, m, n, k, settings | {"BITS": bits}, *operands)


def offset_weights(m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    weights, zeros = (torch.randint(256, (n * rows // 2,), device="cuda", dtype=torch.uint8) for rows in (k, k // 128))
    return plain(matmuls.offset_weights, m, n, k, settings, halves(m, k), weights, halves(k // 128, n), zeros)


def listed(heights: list[int], n: int, k: int) -> Case:
    a, b, c = halves(sum(heights), k), halves(len(heights), k, n), halves(sum(heights), n)
    firsts = [sum(heights[:i]) for i in range(len(heights))]
    table = [
        [m, n, k, first * k, i * k * n, first * n] for i, (m, first) in enumerate(zip(heights, firsts, strict=True))
    ]
    arguments = [a, b, c, torch.tensor(table, device="cuda").int(), len(heights)]
    return Case(matmuls.listed, resident(), arguments, 2, SQUARE | {"num_warps": 8}, 2 * sum(heights) * n * k)


def addressed(heights: list[int], n: int, k: int, described: bool) -> Case:
    case = listed(heights, n, k)
    *tensors, table, count = case.arguments
    table = table.long()
    table[:, 3:] = 2 * table[:, 3:] + table.new_tensor([tensor.data_ptr() for tensor in tensors])
    table.keeps = tensors
    settings = case.settings | {"DESCRIBED": described}
    return replace(case, kernel=matmuls.addressed, arguments=[table, tensors[2], count], output=1, settings=settings)


def jagged(heights: list[int], n: int, k: int, settings: dict[str, int]) -> Case:
    m, ends = sum(heights), torch.tensor(heights, device="cuda").cumsum(0).int()
    arguments = [halves(m, k), halves(len(heights), n, k), ends, halves(m, n), len(heights), n, k]
    return Case(matmuls.jagged, resident(), arguments, 3, settings, 2 * m * n * k)


def segments(heights: list[int], n: int, k: int, settings: dict[str, int], searches: bool) -> Case:
    case = jagged(heights, n, k, settings | {"SEARCHES": searches})
    counts = [tiles(m, n, settings)[0] for m in heights]
    grid = (sum(counts),) if searches else (max(counts), len(heights))
    return replace(case, kernel=matmuls.segments, grid=grid)


def boxed(heights: list[int], n: int, k: int, settings: dict[str, int]) -> Case:
    case = jagged(heights, n, k, settings)
    grid = (cdiv(n, settings["BN"]), cdiv(max(heights), settings["BM"]), len(heights))
    return replace(case, kernel=matmuls.boxed, grid=grid, arguments=[*case.arguments[:4], n, k])


def group_gradients(heights: list[int], m: int, n: int) -> Case:
    k, ends = sum(heights), torch.tensor(heights, device="cuda").cumsum(0).int()
    arguments = [halves(k, m), halves(k, n), ends, halves(len(heights), m, n), m, n]
    grid = (cdiv(m, SQUARE["BM"]), cdiv(n, SQUARE["BN"]), len(heights))
    return Case(matmuls.group_gradients, grid, arguments, 3, SQUARE, 2 * m * n * k)


def full_precision(n: int, along_k: bool) -> Case:
    settings = SQUARE | {"ALONG_K": along_k, "BN": 64, "BK": 32, "num_stages": 3}
    return plain(matmuls.full_precision, n, n, n, settings, halves(n, n).float(), halves(n, n).float())


def gated(m: int, n: int, k: int) -> Case:
    case = plain(matmuls.gated, m, n, k, WIDE | {"BN": 128}, halves(m, k), halves(n, k), halves(n, k))
    return replace(case, flops=2 * case.flops)


def convolution(images: int, side: int, channels: int) -> Case:
    count = images * side * side
    arguments = [halves(count, channels), halves(channels, 9, channels), halves(count, channels)]
    arguments += [count, side, side, channels, channels]
    grid = (cdiv(count, SQUARE["BM"]), channels // SQUARE["BN"])
    return Case(matmuls.convolution, grid, arguments, 2, SQUARE, 18 * count * channels**2)


def packed(heads: int, d: int, columns: int, lengths: list[int]) -> Case:
    q, k, v, out = (halves(sum(lengths), heads, d) for _ in range(4))
    starts = torch.tensor([0, *lengths], device="cuda").cumsum(0).int()
    settings = {"HEADS": heads, "D": d, "BM": 128, "BN": columns, "num_warps": 8, "num_stages": 3}
    grid, flops = (cdiv(max(lengths), 128), heads, len(lengths)), sum(2 * heads * n * n * d for n in lengths)
    return Case(attentions.packed, grid, [q, k, v, starts, out, d**-0.5], 4, settings, flops)


def gradients(heads: int, length: int, d: int, rows: int, columns: int) -> Case:
    """For keys if a tile has more of those than of queries."""
    results = 2 if columns > rows else 1
    arguments = [halves(heads, length, d) for _ in range(4 + results)] + [length]
    arguments[4:4] = [halves(heads, length).float() + 12, halves(heads, length).float()]
    settings = {"D": d, "BM": rows, "BN": columns, "num_warps": 8 if d > 64 else 4, "num_stages": 3}
    kernel = attentions.key_gradients if results == 2 else attentions.query_gradients
    flops = (4 + 2 * results) * heads * length**2 * d
    return Case(kernel, (length // max(rows, columns), heads), arguments, 6, settings, flops)


def fused_gradients(heads: int, length: int, d: int) -> Case:
    case = gradients(heads, length, d, 64, 128)
    case.arguments.insert(6, halves(heads, length, d).float())
    settings = case.settings | {"num_warps": 8, "num_stages": 2}
    return replace(case, kernel=attentions.fused_gradients, settings=settings, flops=case.flops * 5 // 4)


def decorated(extra: str, d: int, columns: int = 64, dtype: Any = torch.float16) -> Case:
    heads, length = 16, 4096
    arguments = [halves(heads, length, d).to(dtype) for _ in range(3)]
    arguments += [halves(length, length), halves(heads, length, d), length]
    settings = {"EXTRA": extra, "WIDTH": d, "BM": 128, "BN": columns, "num_warps": 8, "num_stages": 3 - (d > 128)}
    flops = 4 * heads * length * (1024 if extra == "window" else length) * d
    return Case(attentions.decorated, (length // 128, heads), arguments, 4, settings, flops)


def served(sequences: int, queries: int, length: int, rows: int, columns: int) -> Case:
    heads, page, d = 8, 16, 128
    q, k, v, out = (halves(sequences, heads, count, d) for count in (queries, length, length, queries))
    pages = torch.randperm(sequences * length // page, device="cuda").int()
    arguments = [q, k, v, pages, torch.full((sequences,), length - 5, device="cuda").int(), out, length // page]
    settings = {"HEADS": heads, "PAGE": page, "D": d, "BM": rows, "BN": columns}
    settings |= {"num_warps": 4 if rows < 128 else 8, "num_stages": 3}
    flops = 4 * sequences * heads * queries * length * d
    return Case(attentions.served, (queries // rows, sequences, heads), arguments, 5, settings, flops)


def decode(heads: int, length: int) -> Case:
    """One tile of 16 queries for each head."""
    case = paged(heads, length, 128, 16, 64)
    return replace(
        case, grid=(1, heads), settings=case.settings | {"num_warps": 4}, flops=4 * heads * 16 * length * 128
    )


def linear(heads: int, length: int, d: int) -> Case:
    settings = {"D": d, "BM": 64, "BV": 64, "num_warps": 4, "num_stages": 3}
    arguments = [*(halves(heads, length, d) for _ in range(4)), length]
    flops = 2 * heads * length * d * (d + 64 + 2 * d)
    return Case(attentions.linear, (d // 64, heads), arguments, 3, settings, flops)


def template(flops: int, function: Callable[..., Any], *inputs: Any) -> Case:
    kernel, grid, arguments, hints = templates.catch(function, *inputs)
    output = max(i for i, name in enumerate(kernel.arg_names) if "out_ptr" in name)
    return Case(kernel, grid, arguments, output, hints, flops)


def template_linear(m: int, n: int, k: int) -> Case:
    return template(2 * m * n * k, lambda x, w, b: torch.relu(x @ w + b), halves(m, k), halves(k, n), halves(n))


def template_residual(m: int, n: int, k: int) -> Case:
    return template(2 * m * n * k, lambda x, w, r: torch.relu(x @ w) + r, halves(m, k), halves(k, n), halves(m, n))


def template_dynamic(m: int, n: int, k: int) -> Case:
    x = halves(m, k)
    torch._dynamo.mark_dynamic(x, 0)
    return template(2 * m * n * k, torch.nn.functional.linear, x, halves(n, k))


def template_flex(heads: int, length: int, d: int) -> Case:
    mask = create_block_mask(lambda batch, head, row, column: row >= column, None, None, length, length)
    tensors = [halves(1, heads, length, d) for _ in range(3)]
    return template(2 * heads * length**2 * d, lambda q, k, v: flex_attention(q, k, v, block_mask=mask), *tensors)


def template_flex_cross(heads: int, length: int, keys: int, d: int) -> Case:
    tensors = [halves(1, heads, count, d) for count in (length, keys, keys)]
    return template(4 * heads * length * keys * d, lambda q, k, v: flex_attention(q, k, v), *tensors)


def template_flex_bias(heads: int, length: int, d: int) -> Case:
    tensors, bias = [halves(1, heads, length, d) for _ in range(3)], halves(length, length)

    def add_bias(score: Any, batch: Any, head: Any, row: Any, column: Any) -> Any:
        return score + bias[row, column]

    return template(4 * heads * length**2 * d, lambda q, k, v: flex_attention(q, k, v, add_bias), *tensors)


def template_flex_backward(heads: int, length: int, d: int) -> Case:
    mask = create_block_mask(lambda batch, head, row, column: row >= column, None, None, length, length)
    tensors = [halves(1, heads, length, d).requires_grad_() for _ in range(3)]
    return template(7 * heads * length**2 * d, lambda q, k, v: flex_attention(q, k, v, block_mask=mask), *tensors)


def template_batched(count: int, n: int) -> Case:
    return template(2 * count * n**3, torch.bmm, halves(count, n, n), halves(count, n, n))


def template_grouped(heights: list[int], n: int, k: int) -> Case:
    a, b = halves(sum(heights), k).bfloat16(), halves(len(heights), n, k).bfloat16().mT
    ends = torch.tensor(heights, device="cuda").cumsum(0).int()
    return template(2 * sum(heights) * n * k, lambda a, b, ends: torch._grouped_mm(a, b, ends), a, b, ends)


def template_scaled(n: int) -> Case:
    a, b = (halves(n, n).to(torch.float8_e4m3fn) for _ in range(2))
    inputs = a, b.T, halves(n, 1).float(), halves(1, n).float()
    return template(2 * n**3, lambda *x: torch._scaled_mm(*x, out_dtype=torch.bfloat16, use_fast_accum=True), *inputs)


def template_convolution(images: int, side: int, channels: int) -> Case:
    shapes = (images, channels, side, side), (channels, channels, 3, 3)
    inputs = [halves(*shape).to(memory_format=torch.channels_last) for shape in shapes]
    return template(18 * images * (side * channels) ** 2, lambda x, w: torch.conv2d(x, w, padding=1), *inputs)


def template_flex_decode(sequences: int, length: int) -> Case:
    tensors = [halves(sequences, 32, 1, 128), *(halves(sequences, 8, length, 128) for _ in range(2))]
    return template(4 * sequences * 32 * length * 128, lambda *x: flex_attention(*x, enable_gqa=True), *tensors)


CASES: dict[str, Callable[[], Case]] = {
    "wrapped": lambda: wrapped(4096, 4096, 4096, WIDE),
    "wrapped_ragged": lambda: wrapped(3000, 5008, 2064, SQUARE),
    "uneven_rounds": lambda: wrapped(3072, 3072, 3072, WIDE),
    "uneven_rounds_square_tiles": lambda: wrapped(384, 6144, 4096, SQUARE),
    "wrapped_ragged_short_tiles": lambda: wrapped(4000, 4000, 4000, SQUARE | {"BM": 64}),
    "wrapped_small_tiles": lambda: wrapped(1024, 1024, 1024, SMALL),
    "odd_columns": lambda: odd_columns(2048, 50257, 768),
    "bias_and_activation": lambda: wrapped(8192, 4096, 1024, WIDE, fused=True),
    "wrapped_tall_tiles": lambda: wrapped(4096, 4096, 4096, SQUARE | {"BN": 64}, fused=True),
    "row_by_row": lambda: row_by_row(2048, 14336, 4096, SQUARE),
    "row_by_row_wide_tiles": lambda: row_by_row(8192, 8192, 8192, WIDE),
    "column_by_column": lambda: batched(1, 8192, SQUARE),
    "column_by_column_short_tiles": lambda: batched(1, 8192, SQUARE | {"BM": 64}),
    "block_pointers": lambda: block_pointers(4096),
    "batched": lambda: batched(32, 1024, SQUARE),
    "batched_expanded": lambda: batched_expanded(32, 1024),
    "experts": lambda: experts(8, 8192, 4096, 2048),
    "peeled": lambda: peeled(4096, 4096, 4096, False),
    "peeled_signalling": lambda: peeled(4096, 4096, 4000, True),
    "split_k": lambda: split_k(256, 1024, 16384, 4),
    "streamed": lambda: streamed(1536, 1792, 8192),
    "residual": lambda: residual(8192, 4096, 1024, WIDE, torch.half, in_place=False),
    "residual_in_place": lambda: residual(4096, 4096, 2048, SQUARE, torch.float, in_place=True),
    "transposed": lambda: transposed(4096, 4096, 4000, WIDE),
    "persistent": lambda: persistent(matmuls.persistent, 8192, 8192, 1024),
    "persistent_halved": lambda: persistent(matmuls.halved, 8192, 8192, 1024),
    "block_scaled": lambda: block_scaled(4096, SQUARE | {"BM": 64, "num_stages": 3}),
    "block_scaled_large_tiles": lambda: block_scaled(4096, SQUARE | {"num_warps": 8}),
    "weights_i8": lambda: quantized(4096, 4096, 4096, 8, SQUARE),
    "weights_i4": lambda: quantized(2048, 4096, 4096, 4, SQUARE),
    "weights_i4_short_tiles": lambda: quantized(144, 4096, 4096, 4, SMALL),
    "weights_i4_decode": lambda: quantized(16, 16384, 8192, 4, SMALL | {"BM": 16, "BK": 128}),
    "weights_i4_offset": lambda: offset_weights(512, 8192, 4096, SMALL | {"BK": 64, "num_stages": 3}),
    "listed": lambda: listed([1024, 2048, 512, 3072], 2048, 2048),
    "addressed": lambda: addressed([1024, 2048, 512, 3072], 2048, 2048, described=False),
    "addressed_descriptors": lambda: addressed([1024, 2048, 512, 3072], 2048, 2048, described=True),
    "jagged": lambda: jagged(HEIGHTS, 4096, 2048, WIDE),
    "segments_wrapped": lambda: segments(HEIGHTS, 4000, 2048, SEGMENTED, False),
    "segments_searched": lambda: segments(HEIGHTS, 4000, 2048, SEGMENTED, True),
    "boxed": lambda: boxed(HEIGHTS, 4096, 2048, WIDE),
    "boxed_tall_tiles": lambda: boxed(HEIGHTS, 4000, 2048, SQUARE | {"BN": 64}),
    "boxed_short_tiles": lambda: boxed(HEIGHTS, 4096, 2048, SQUARE | {"BK": 32}),
    "boxed_many": lambda: boxed([height // 4 for height in HEIGHTS] * 8, 1024, 1024, WIDE),
    "group_gradients": lambda: group_gradients(HEIGHTS, 2048, 4000),
    "full_precision": lambda: full_precision(2048, along_k=False),
    "full_precision_transposed": lambda: full_precision(2048, along_k=True),
    "gated": lambda: gated(4096, 4096, 2048),
    "convolution": lambda: convolution(64, 28, 256),
    "packed_d128": lambda: packed(16, 128, 128, [3000, 500, 4096, 77, 1900, 2500]),
    "packed_d64": lambda: packed(16, 64, 64, [300 + 97 * i for i in range(16)]),
    "packed_short": lambda: packed(16, 64, 64, [20 + 37 * i % 380 for i in range(64)]),
    "key_gradients_d128": lambda: gradients(16, 4096, 128, 64, 128),
    "key_gradients_d64": lambda: gradients(32, 4096, 64, 32, 128),
    "query_gradients_d128": lambda: gradients(16, 4096, 128, 128, 64),
    "query_gradients_d64": lambda: gradients(32, 4096, 64, 128, 32),
    "fused_gradients": lambda: fused_gradients(32, 4096, 64),
    "causal_d128": lambda: causal(16, 4096, 128, 128),
    "causal_d64": lambda: causal(24, 2700, 64, 64),
    "causal_short": lambda: causal(128, 512, 128, 128),
    "causal_chunk": lambda: chunk(128, 512, 2816, 128),
    "attention_f32": lambda: full_precision_attention(32, 1024, 64),
    "attention_bias": lambda: decorated("bias", 128),
    "attention_bias_filled": lambda: decorated("filled", 128),
    "attention_capped": lambda: decorated("cap", 128),
    "attention_window": lambda: decorated("window", 128),
    "attention_dropout": lambda: decorated("dropout", 64),
    "attention_d96": lambda: decorated("none", 96),
    "attention_d256": lambda: decorated("none", 256),
    "attention_fp8": lambda: decorated("none", 128, 128, torch.float8_e4m3fn),
    "served_prefill": lambda: served(2, 4096, 4096, 128, 64),
    "served_decode": lambda: served(64, 16, 2048, 16, 32),
    "served_decode_long_tiles": lambda: served(256, 16, 256, 16, 128),
    "decode": lambda: decode(256, 2048),
    "linear_attention": lambda: linear(128, 2048, 128),
    "grouped_heads_d128": lambda: grouped_heads(32, 4, 4000, 128, 128),
    "grouped_heads_d64": lambda: grouped_heads(32, 8, 3001, 64, 64),
    "routed": lambda: routed(8, 8192, 4096, 2048, WIDE),
    "routed_small_tiles": lambda: routed(8, 4096, 2048, 1024, SMALL | {"BN": 128, "BK": 64}),
    "paged_d128": lambda: paged(32, 4096, 128, 128, 128),
    "paged_d128_short_pages": lambda: paged(32, 4096, 128, 128, 64),
    "paged_d64": lambda: paged(32, 4096, 64, 128, 64),
    "template_flex_d128": lambda: template_flex(32, 4096, 128),
    "template_flex_d64": lambda: template_flex(32, 4096, 64),
    "template_flex_cross": lambda: template_flex_cross(64, 4096, 77, 64),
    "template_flex_bias_ragged": lambda: template_flex_bias(16, 4000, 128),
    "template_flex_backward_d128": lambda: template_flex_backward(16, 4096, 128),
    "template_flex_backward_d64": lambda: template_flex_backward(32, 4096, 64),
    "template_flex_backward_ragged": lambda: template_flex_backward(32, 4000, 64),
    "template_batched": lambda: template_batched(32, 1024),
    "template_linear": lambda: template_linear(4096, 4096, 2048),
    "template_residual": lambda: template_residual(8192, 4096, 256),
    "template_dynamic": lambda: template_dynamic(4000, 4096, 2048),
    "template_grouped": lambda: template_grouped([1008, 2096, 80, 0, 3008, 512, 896, 592], 4096, 2048),
    "template_scaled": lambda: template_scaled(4096),
    "template_convolution": lambda: template_convolution(64, 28, 256),
    "template_flex_decode": lambda: template_flex_decode(32, 4096),
}
OLDER_CASES: dict[str, Callable[[], Case]] = {
    "matmul_128x256x64": CASES["wrapped"],
    "matmul_128x128x32": lambda: batched(8, 1024, SQUARE | {"BK": 32}),
    "attention_d128": lambda: grouped_heads(8, 4, 4096, 128, 64),
    "attention_d64": lambda: grouped_heads(16, 4, 4096, 64, 64),
}

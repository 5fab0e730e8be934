"""The kernels of servers.py at the sizes of public models, with the tiles that servers choose for each batch."""

from collections.abc import Callable
from functools import partial
from itertools import accumulate
from random import Random
from typing import Any

import servers
import torch
from cases import Case, halves, tiles
from tilings import settings_of, spelled
from triton import cdiv

# How many experts, how many for each token, N and K
EXPERTS = [(8, 2, 3584, 4096), (8, 2, 4096, 1792), (64, 6, 1408, 2048), (128, 8, 384, 2048), (128, 8, 2048, 192)]
EXPERTS += [(32, 4, 2880, 2880)]
# By the number of tokens
HALF_TILES = {
    1: [(16, 32, 64, 4, 3), (16, 64, 128, 4, 4)],
    32: [(16, 32, 64, 4, 3), (16, 64, 128, 4, 4), (16, 128, 128, 4, 3), (16, 64, 256, 4, 3)],
    256: [(32, 128, 128, 4, 3), (64, 64, 32, 4, 3), (64, 128, 64, 4, 4), (64, 256, 64, 8, 4)],
    2048: [(64, 64, 32, 4, 3), (64, 128, 64, 4, 4), (128, 128, 64, 8, 3), (128, 256, 64, 8, 4)],
}
BYTE_TILES = {32: [(16, 128, 128, 4, 3), (64, 128, 128, 4, 3)], 2048: [(64, 128, 128, 4, 3), (128, 128, 128, 8, 3)]}


def table(numbers: list[int]) -> Any:
    return torch.tensor(numbers, device="cuda").int()


def mixture(tokens: int, count: int, top: int, n: int, k: int, tile: tuple[int, ...], is_scaled: bool) -> Case:
    rng, rows, total = Random(0), tile[0], tokens * top
    chosen = [expert for _ in range(tokens) for expert in rng.sample(range(count), top)]
    experts: list[int] = []
    slots: list[int] = []
    for expert in range(count):
        own = [slot for slot in range(total) if chosen[slot] == expert]
        experts += [expert] * cdiv(len(own), rows)
        slots += own + [total] * (-len(own) % rows)
    operands, scales = [halves(tokens, k), halves(count, n, k)], [None, None]
    if is_scaled:
        operands = [operand.to(torch.float8_e4m3fn) for operand in operands]
        scales = [halves(lines, cdiv(k, 128)).float() for lines in (tokens, count * cdiv(n, 128))]
    room, settings = total + count * (rows - 1), settings_of(tile) | {"TOP": top}
    arguments = [*operands, table(experts), table(slots), table([len(slots)]), halves(total).float(), halves(total, n)]
    arguments += [room, total, n, k, *scales]
    return Case(servers.mixture, tiles(room, n, settings), arguments, 6, settings, 2 * total * n * k)


def adapters(tokens: int, count: int, n: int, k: int, parts: int, tile: tuple[int, ...]) -> Case:
    rng = Random(0)
    chosen = [rng.randrange(count) for _ in range(tokens)]
    order, ends = sorted(range(tokens), key=chosen.__getitem__), list(accumulate(map(chosen.count, range(count))))
    out = halves(tokens, n).float() if parts > 1 else halves(tokens, n)
    arguments = [halves(tokens, k), halves(count, n, k), table(order), table(ends), out, n, k]
    grid = (cdiv(n, tile[1]) * parts, cdiv(tokens, tile[0]), count)
    return Case(servers.adapters, grid, arguments, 4, settings_of(tile) | {"PARTS": parts}, 2 * tokens * n * k)


def latent(sequences: int, heads: int, length: int, parts: int, columns: int, stages: int) -> Case:
    page, d, rotary, rows = 16, 512, 64, 16
    pages = Random(0).sample(range(sequences * length // page), sequences * length // page)
    arguments = [halves(sequences, heads, d + rotary), halves(sequences * length, d + rotary), table(pages)]
    arguments += [table([length - 5] * sequences), halves(sequences, heads, parts, d).float(), length // page]
    settings = {"HEADS": heads, "PAGE": page, "D": d, "ROTARY": rotary, "BM": rows, "BN": columns, "num_stages": stages}
    flops = 2 * sequences * heads * length * (2 * d + rotary)
    return Case(servers.latent, (sequences, heads // rows, parts), arguments, 4, settings, flops)


SERVING: dict[str, Callable[[], Case]] = {}
for kind, by_tokens in (("f16", HALF_TILES), ("fp8", BYTE_TILES)):
    SERVING |= {
        f"experts_{kind}_{spelled((tokens, *sizes))}/{spelled(tile)}": partial(
            mixture, tokens, *sizes, tile, kind == "fp8"
        )
        for sizes in EXPERTS
        for tokens, choices in by_tokens.items()
        for tile in choices
    }
for tokens, parts in ((32, 64), (2048, 8)):
    for rank in (16, 64):
        shrinking, expanding = (32, 16, 256 if tokens < 128 else 32, 4, 2), (64, 128, 16, 4, 2)
        SERVING[f"shrink_{tokens}x{rank}"] = partial(adapters, tokens, 8, rank, 4096, parts, shrinking)
        SERVING[f"expand_{tokens}x{rank}"] = partial(adapters, tokens, 8, 4096, rank, 1, expanding)
SERVING |= {
    f"latent_{spelled(sizes)}/{spelled(tile)}": partial(latent, *sizes, *tile)
    for sizes in [(1, 16, 8192, 64), (32, 16, 2048, 4), (128, 16, 1024, 4), (16, 128, 2048, 4)]
    for tile in [(16, 2), (32, 2), (32, 3), (64, 2)]
}

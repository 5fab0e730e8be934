"""Seeded random choices of a kernel with dots, a shape, tiles and hints. Many of the tiles are poor ones."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial
from random import Random

import cases
import matmuls
import tilings
import torch
from cases import Case, halves
from triton import next_power_of_2

SHARED_BYTES = 200 << 10
TYPES = {"f16": torch.float16, "f32": torch.float32, "i8": torch.int8, "fp8": torch.float8_e4m3fn}
PRODUCTS = [(256, 256, 256), (768, 768, 768), (1536, 1536, 1536), (3072, 3072, 3072), (1200, 2000, 1520)]
PRODUCTS += [(2048, 768, 3072), (2048, 3072, 768), (3152, 768, 768), (4096, 4096, 64), (4096, 1024, 256)]
PRODUCTS += [(32768, 64, 1024), (32768, 16, 4096), (16384, 128, 128), (64, 64, 8192)]
PRODUCTS += [(8, 14336, 4096), (48, 4096, 14336), (256, 4096, 4096), (512, 32000, 1024)]
BATCHES = [(4096, 32), (2048, 64), (512, 128), (96, 197), (128, 256), (16, 512)]  # how many squares, and how large
SEQUENCES = [(1024, 64), (512, 128), (192, 197), (96, 577), (32, 1024), (48, 1500), (8, 4096)]

Sample = tuple[str, Callable[[], Case]]


def any_tile(rng: Random, m: int, n: int, size: int = 2) -> dict[str, int]:
    """One that fits in registers and shared memory, and is not much larger than the product."""
    while True:
        rows, columns = rng.choices([16, 32, 64, 64, 128, 128, 256], k=2)
        depth = rng.choice([32, 64, 64, 128, 128, 256]) // size
        warps, stages = rng.choice([2, 4, 4, 4, 8, 8]), rng.choice([2, 3, 3, 4, 4, 5])
        fits = 8 <= rows * columns // (32 * warps) <= 128 and stages * (rows + columns) * depth * size <= SHARED_BYTES
        suits = rows <= max(16, next_power_of_2(m)) and columns <= next_power_of_2(n) and depth >= 16
        if fits and suits and (rows >= 64 or m <= 512) and (columns >= 32 or n <= 64):
            return {"BM": rows, "BN": columns, "BK": depth, "num_warps": warps, "num_stages": stages}


def spelled(kind: str, sizes: tuple[int, ...], settings: dict[str, int]) -> str:
    return f"{kind}_{tilings.spelled(sizes)}/{tilings.spelled(tuple(settings.values()))}"


def strided(element: str, order: str, m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    """A "t" in `order` stands for a transposed operand."""
    a, b = ((halves(*shape) * (20 if element == "i8" else 1)).to(TYPES[element]) for shape in ((m, k), (k, n)))
    c = halves(m, n).to({"i8": torch.int32, "f32": torch.float32}.get(element, torch.float16))
    strides = ((1, m) if order[0] == "t" else (k, 1)) + ((1, k) if order[1] == "t" else (n, 1))
    return Case(matmuls.strided, cases.tiles(m, n, settings), [a, b, c, m, n, k, *strides], 2, settings, 2 * m * n * k)


def split_k(m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    case = cases.split_k(m, n, k, 4)
    return replace(case, grid=(*cases.tiles(m, n, settings), 4), settings=case.settings | settings)


def persistent(m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    return replace(cases.persistent(matmuls.persistent, m, n, k), settings=settings)


def any_strided(rng: Random) -> Sample:
    element, order = rng.choice(["f16", "f16", *TYPES]), rng.choice(["nn", "nt", "nt", "tn"])
    m, n, k = rng.choice(PRODUCTS)
    settings = any_tile(rng, m, n, TYPES[element].itemsize)
    return spelled(f"{element}_{order}", (m, n, k), settings), partial(strided, element, order, m, n, k, settings)


def any_other_product(rng: Random) -> Sample:
    makers: dict[str, Callable[..., Case]] = {
        "wrapped": cases.wrapped,
        "fused": partial(cases.wrapped, fused=True),
        "split_k": split_k,
        "persistent": persistent,
    }
    kind, (m, n, k) = rng.choice(list(makers)), rng.choice(PRODUCTS)
    settings = any_tile(rng, m, n)
    return spelled(kind, (m, n, k), settings), partial(makers[kind], m, n, k, settings)


def any_batch(rng: Random) -> Sample:
    count, n = rng.choice(BATCHES)
    settings = any_tile(rng, n, n)
    return spelled("batched", (count, n), settings), partial(cases.batched, count, n, settings)


def attention(kind: str, heads: int, length: int, d: int, settings: dict[str, int]) -> Case:
    tile = heads, length, d, settings["BM"], settings["BN"]
    if kind in ("paged", "gradients"):
        case = cases.paged(*tile) if kind == "paged" else cases.gradients(*tile)
        return replace(case, settings=case.settings | settings)
    case = tilings.attention(*tile, settings["num_warps"])
    return replace(case, settings=case.settings | settings | {"CAUSAL": kind == "causal"}, vendor=None)


def any_attention(rng: Random) -> Sample:
    kind, (heads, length) = rng.choice(["full", "full", "causal", "paged", "gradients"]), rng.choice(SEQUENCES)
    if kind in ("paged", "gradients"):  # these have no masks
        length = next_power_of_2(max(length, 128))
    while True:
        d, rows, columns = rng.choices([16, 32, 64, 64, 128, 128], k=3)
        warps, stages = rng.choice([2, 4, 4, 8]), rng.choice([1, 2, 3, 3, 4])
        fits = (d + columns) * rows // (32 * warps) <= 160 and (2 * stages * columns + rows) * d * 2 <= SHARED_BYTES
        if fits and 8 <= rows // warps <= 32:
            settings = {"BM": rows, "BN": columns, "num_warps": warps, "num_stages": stages}
            return spelled(kind, (heads, length, d), settings), partial(attention, kind, heads, length, d, settings)


def any_sample(rng: Random) -> Sample:
    return rng.choices([any_strided, any_other_product, any_batch, any_attention], [3, 2, 1, 4])[0](rng)

"""Seeded random problems of any size, for more kernels than samples.py has, with the tiles that autotuners try."""

from collections.abc import Callable
from functools import partial
from itertools import pairwise
from random import Random

import cases
import samples
import tilings
from cases import Case
from samples import Sample, spelled
from triton import cdiv

MOST_WORK = 1 << 36  # multiply-adds
MOST_ELEMENTS = 1 << 27  # of one tensor


def any_size(rng: Random, low: int, high: int, unit: int) -> int:
    """A multiple of `unit`, with each order of magnitude as likely as the next."""
    return int(cdiv(int(low * (high / low) ** rng.random()), unit) * unit)


def any_sizes(rng: Random, units: tuple[int, int, int], matrices: int = 1) -> tuple[int, int, int]:
    while True:
        m, n, k = (any_size(rng, low, 16384, unit) for low, unit in zip((8, 128, 32), units, strict=True))
        if MOST_WORK >> 10 <= m * n * k <= MOST_WORK and max(m * n, m * k, matrices * n * k) <= MOST_ELEMENTS:
            return m, n, k


def any_tile(rng: Random) -> dict[str, int]:
    return tilings.settings_of(rng.choice(tilings.TILES + tilings.SKINNY_TILES))


def any_product(rng: Random) -> Sample:
    makers: dict[str, Callable[..., Case]] = {
        "nn": partial(samples.strided, "f16", "nn"),
        "nt": partial(samples.strided, "f16", "nt"),
        "fused": partial(cases.wrapped, fused=True),
        "accumulating": cases.transposed,
    }
    kind, settings = rng.choice(list(makers)), any_tile(rng)
    sizes = any_sizes(rng, (16 if kind == "accumulating" else 1, 16, 16))
    return spelled(kind, sizes, settings), partial(makers[kind], *sizes, settings)


def any_quantized(rng: Random) -> Sample:
    bits, settings = rng.choice([4, 8]), any_tile(rng)
    sizes = any_sizes(rng, (1, settings["BN"], 128))
    return spelled(f"weights_i{bits}", sizes, settings), partial(cases.quantized, *sizes, bits, settings)


def any_routed(rng: Random) -> Sample:
    count, settings = rng.choice([8, 16, 64]), any_tile(rng)
    sizes = count, *any_sizes(rng, (settings["BM"], 16, 128), count)
    return spelled("routed", sizes, settings), partial(cases.routed, *sizes, settings)


def any_grouped(rng: Random) -> Sample:
    makers: dict[str, Callable[..., Case]] = {
        "jagged": cases.jagged,
        "boxed": cases.boxed,
        "segments": partial(cases.segments, searches=False),
        "searched": partial(cases.segments, searches=True),
    }
    kind, count, settings = rng.choice(list(makers)), rng.choice([4, 8, 64]), any_tile(rng)
    m, n, k = any_sizes(rng, (1, 16, 128), count)
    cuts = sorted(rng.randrange(m + 1) for _ in range(count - 1))
    heights = [end - start for start, end in pairwise([0, *cuts, m])]
    return spelled(kind, (count, m, n, k), settings), partial(makers[kind], heights, n, k, settings)


def any_attention(rng: Random) -> Sample:
    kind, (d, rows, columns, warps) = rng.choice(["full", "causal"]), rng.choice(tilings.HEADS)
    length = any_size(rng, 64, 8192, 1)
    heads = min(any_size(rng, 4, 1024, 4), cdiv(MOST_WORK, 8 * length**2 * d) * 4)
    settings = {"BM": rows, "BN": columns, "num_warps": warps, "num_stages": rng.choice([2, 3])}
    return spelled(kind, (heads, length, d), settings), partial(samples.attention, kind, heads, length, d, settings)


def any_packed(rng: Random) -> Sample:
    heads, d, columns = rng.choice([8, 16, 32]), rng.choice([64, 128]), rng.choice([32, 64, 128])
    longest = any_size(rng, 128, 4096, 1)
    lengths = [rng.randint(1, longest) for _ in range(any_size(rng, 2, 16384 // longest, 1))]
    name = spelled("packed", (len(lengths), longest, heads, d), {"BN": columns})
    return name, partial(cases.packed, heads, d, columns, lengths)


def any_decoding(rng: Random) -> Sample:
    length, columns = any_size(rng, 128, 8192, 16), rng.choice([32, 64, 128])
    sequences = any_size(rng, 1, (MOST_ELEMENTS >> 10) // length, 1)
    name = spelled("decoding", (sequences, length), {"BN": columns})
    return name, partial(cases.served, sequences, 16, length, 16, columns)


def any_problem(rng: Random) -> Sample:
    draws = [any_product, any_quantized, any_routed, any_grouped, any_attention, any_packed, any_decoding]
    return rng.choices(draws, [4, 1, 1, 3, 2, 1, 1])[0](rng)

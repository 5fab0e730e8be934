"""One matmul and one attention kernel on many shapes, with the tiles that autotuners usually try."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

import torch
from cases import Case, grouped_heads, wrapped
from triton import cdiv

# Rows, columns, depth, warps and stages
TILES = [(128, 256, 64, 8, 3), (256, 128, 64, 8, 3), (128, 128, 64, 4, 4), (128, 128, 32, 4, 4), (128, 64, 32, 4, 4)]
TILES += [(128, 32, 32, 4, 4), (64, 256, 32, 4, 4), (64, 128, 64, 4, 4), (64, 64, 128, 4, 3), (64, 32, 32, 2, 5)]
SKINNY_TILES = [(32, 128, 64, 4, 4), (16, 64, 128, 4, 4)]
PRODUCTS = [(512, 512, 512), (1000, 1000, 1000), (1023, 1025, 1027), (2048, 2048, 2048)]
PRODUCTS += [(128, 4096, 4096), (8192, 8192, 128), (16384, 256, 1024)]
PRODUCTS += [(144, 8192, 8192), (320, 11008, 4096)]  # batches of tokens, whose last tile of rows is ragged
SKINNY_PRODUCTS = [(1, 4096, 4096), (32, 11008, 4096), (512, 512, 512)]
# The head's width, rows, columns and warps
HEADS = [(32, 128, 64, 4), (64, 64, 64, 4), (64, 128, 32, 4), (64, 128, 128, 8)]
HEADS += [(128, 64, 64, 4), (128, 64, 128, 4), (128, 128, 32, 8), (128, 128, 64, 8)]
SEQUENCES = [(256, 197), (64, 512), (8, 1024), (32, 2001)]  # how many heads, and how long


def settings_of(tile: tuple[int, ...]) -> dict[str, int]:
    return dict(zip(("BM", "BN", "BK", "num_warps", "num_stages"), tile, strict=True))


def matmul(m: int, n: int, k: int, tile: tuple[int, ...]) -> Case:
    case = wrapped(m, n, k, settings_of(tile))
    return replace(case, vendor=partial(torch.mm, *case.arguments[:2]))


def attention(heads: int, length: int, d: int, rows: int, columns: int, warps: int) -> Case:
    case = grouped_heads(heads, 4, length, d, columns)
    batches = (tensor[None] for tensor in case.arguments[:3])
    vendor = partial(torch.nn.functional.scaled_dot_product_attention, *batches, enable_gqa=True)
    settings = case.settings | {"BM": rows, "num_warps": warps}
    return replace(case, grid=(cdiv(length, rows), heads), settings=settings, vendor=vendor)


def spelled(numbers: tuple[int, ...]) -> str:
    return "x".join(map(str, numbers))


SHAPES: dict[str, Callable[[], Case]] = {
    f"matmul_{spelled(product)}/{spelled(tile[:3])}": partial(matmul, *product, tile)
    for tiles, products in ((TILES, PRODUCTS), (SKINNY_TILES, SKINNY_PRODUCTS))
    for tile in tiles
    for product in products
} | {
    f"attention_{spelled((*sequences, head[0]))}/{spelled(head[1:3])}": partial(attention, *sequences, *head)
    for head in HEADS
    for sequences in SEQUENCES
}

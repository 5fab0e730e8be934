#!/usr/bin/env python3
"""The host's time for one launch from Python, through Triton and through Tiletools, in alternating rounds."""

import statistics
import time
from collections.abc import Callable
from typing import Any

import tiletools
import torch
import triton
import triton.language as tl


@triton.jit
def add(x, y, out, n, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    i = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    tl.store(out + i, tl.load(x + i, i < n) + tl.load(y + i, i < n), i < n)


@triton.jit
def matmul(a, b, c, K, a_stride, b_stride, c_stride, BLOCK: tl.constexpr):  # type: ignore[no-untyped-def]
    rows = tl.program_id(0) * BLOCK + tl.arange(0, BLOCK)
    columns = tl.program_id(1) * BLOCK + tl.arange(0, BLOCK)
    total = tl.zeros((BLOCK, BLOCK), tl.float32)
    for start in range(0, K, BLOCK):
        k = start + tl.arange(0, BLOCK)
        left = tl.load(a + rows[:, None] * a_stride + k[None, :])
        total = tl.dot(left, tl.load(b + k[:, None] * b_stride + columns[None, :]), total)
    tl.store(c + rows[:, None] * c_stride + columns[None, :], total.to(tl.float16))


def microseconds(launch: Callable[[], Any], count: int = 500) -> float:
    """A burst is shorter than the driver's queue, so the host never waits for the GPU."""
    launch()
    bursts = []
    for _ in range(10):
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(count):
            launch()
        bursts.append((time.perf_counter() - start) / count * 1e6)
    return statistics.median(bursts)


def main() -> None:
    x, y, out = (torch.randn(1024, device="cuda") for _ in range(3))
    a, b, c = (torch.randn(128, 128, device="cuda").half() for _ in range(3))
    cases: dict[str, Callable[[], Any]] = {
        "add": lambda: add[(1,)](x, y, out, 1024, BLOCK=1024),
        "add, with a function for the grid": lambda: add[lambda m: (1024 // m["BLOCK"],)](x, y, out, 1024, BLOCK=1024),
        "matmul, for which we encode tensor maps": lambda: matmul[(2, 2)](a, b, c, 128, 128, 128, 128, BLOCK=64),
    }
    print(f"{'Microseconds':42} {'Triton':>9} {'Tiletools':>9} Share")
    for name, launch in cases.items():
        rounds: tuple[list[float], list[float]] = [], []
        for _ in range(3):
            for times, switch in zip(rounds, (tiletools.disable, tiletools.enable), strict=True):
                switch()
                out.zero_(), c.zero_()
                times.append(microseconds(launch))
                assert torch.equal(out, x + y) or torch.allclose(c, a @ b, atol=0.05)
        theirs, ours = map(statistics.median, rounds)
        print(f"{name:42} {theirs:9.2f} {ours:9.2f} {ours / theirs:5.2f}")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times the launches of cases.py as Triton compiles them and as Tiletools does. Needs an H100, PyTorch and Triton.

With --target=sm_80, both sides make PTX for that chip, and the driver compiles it.
"""

import argparse
import fnmatch
import time
import warnings
from collections.abc import Callable
from typing import Any

import tiletools
import torch
import triton
from cases import CASES, OLDER_CASES, Case
from rows import ROWS
from samples import SAMPLES
from streams import STREAMS
from tilings import SHAPES
from triton.backends.compiler import GPUTarget

TOLERANCE = 2e-3  # of the result's norm


def prepare(case: Case, target: str) -> tuple[Callable[[], Any], Any]:
    """The launch through the compiler that is now enabled, and its result."""
    kernel = case.kernel.warmup(*case.arguments, grid=case.grid, **case.settings)
    if f".target {target}" not in kernel.asm["ptx"]:
        raise SystemExit(f"the kernel was not compiled for {target}")
    if target == "sm_80" and "cubin" in kernel.asm:
        kernel.kernel = kernel.asm["ptx"].encode()  # the driver takes PTX wherever it takes a cubin

    def launch() -> Any:
        return case.kernel[case.grid](*case.arguments, **case.settings)

    output = case.arguments[case.output].detach().zero_()
    launch()
    return launch, output.to(torch.float32, copy=True)


def microseconds(launch: Callable[[], Any]) -> float:
    """As tt-run --benchmark times it."""
    torch.cuda.synchronize()
    time.sleep(0.7)
    return 1000 * float(triton.testing.do_bench(launch, warmup=3, rep=20, return_mode="median"))


def measure(case: Case, target: str) -> tuple[float, float]:
    """Triton's time, and ours."""
    times, results = [], []
    for switch in (tiletools.disable, tiletools.enable):
        switch()
        launch, result = prepare(case, target)
        times.append(microseconds(launch))
        results.append(result)
    tiletools.disable()
    error = float((results[1] - results[0]).norm() / results[0].norm())
    if not error < TOLERANCE:
        raise SystemExit(f"the results differ by {error:.2g} of their norm")
    return times[0], times[1]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="cases, with wildcards")
    parser.add_argument("--target", choices=["sm_90a", "sm_80"], default="sm_90a")
    for flag, cases, text in (
        ("--shapes", SHAPES, "time the launches of tilings.py instead"),
        ("--samples", SAMPLES, "time those of samples.py"),
        ("--streams", STREAMS, "time those of streams.py, in GB/s"),
        ("--rows", ROWS, "time those of rows.py, in GB/s"),
    ):
        parser.add_argument(flag, dest="cases", action="store_const", const=cases, help=text)
    options = parser.parse_args()
    warnings.simplefilter("error", tiletools.FallbackWarning)
    triton.set_allocator(lambda size, align, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    if options.target == "sm_80":
        triton.runtime.driver.active.get_current_target = lambda: GPUTarget("cuda", 80, 32)
    cases = options.cases or (OLDER_CASES if options.target == "sm_80" else CASES)
    unit, scale = ("GB/s", 1e3) if cases is STREAMS or cases is ROWS else ("TFLOP/s", 1e6)
    print(f"{unit:56}{'Triton':>10}{'Tiletools':>10}{'ratio':>8}")
    for name, make in cases.items():
        if any(fnmatch.fnmatch(name, pattern) for pattern in options.names):
            case = make()
            theirs, ours = (case.flops / took / scale for took in measure(case, options.target))
            print(f"{name:56}{theirs:10.0f}{ours:10.0f}{ours / theirs:8.2f}", flush=True)


if __name__ == "__main__":
    main()

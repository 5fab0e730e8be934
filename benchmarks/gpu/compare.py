#!/usr/bin/env python3
"""Times the launches of cases.py as Triton compiles them and as Tiletools does. Needs an H100, PyTorch and Triton.

With --target=sm_80, both sides make PTX for that chip, and the driver compiles it.
"""

import argparse
import fnmatch
import multiprocessing
import random
import statistics
import time
import warnings
from collections.abc import Callable, Iterable
from typing import Any
from unittest import mock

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
SETS = {"cases": CASES, "shapes": SHAPES, "samples": SAMPLES, "streams": STREAMS, "rows": ROWS}
HOT_MICROSECONDS = 100  # a burst of longer kernels would slow the card for the next one
BRIEF_MICROSECONDS = 50  # below which a launch's place in the stream matters


def prepare(case: Case, target: str) -> Callable[[], Any]:
    """The launch through the compiler that is now enabled."""
    kernel = case.kernel.warmup(*case.arguments, grid=case.grid, **case.settings)
    if f".target {target}" not in kernel.asm["ptx"]:
        raise ValueError(f"the kernel was not compiled for {target}")
    if target == "sm_80" and "cubin" in kernel.asm:
        kernel.kernel = kernel.asm["ptx"].encode()  # the driver takes PTX wherever it takes a cubin
    return lambda: case.kernel[case.grid](*case.arguments, **case.settings)


def burst(launch: Callable[[], Any], rest: float, milliseconds: int) -> float:
    torch.cuda.synchronize()
    time.sleep(rest)
    took = triton.testing.do_bench(launch, warmup=milliseconds / 7, rep=milliseconds, return_mode="median")
    return 1000 * float(took)


def shifted_burst(launch: Callable[[], Any]) -> float:
    """A launch takes up to 1.5 us longer in some places of the stream of commands, and a regular burst stays in the
    same ones. So up to two tiny kernels come before each clearing of the cache."""
    rng, tiny = random.Random(0), torch.zeros(1, device="cuda")

    def clear(cache: Any) -> None:
        for _ in range(rng.randrange(3)):
            tiny.zero_()
        cache.zero_()

    with mock.patch.object(triton.runtime.driver.active, "clear_cache", clear):
        times = sorted(triton.testing.do_bench(launch, warmup=1, rep=20, return_mode="all"))
    return 1000 * float(statistics.mean(times[len(times) // 4 : -len(times) // 4]))


def microseconds(launch: Callable[[], Any], is_quick: bool) -> float:
    took = burst(launch, 0, 3)
    if took < BRIEF_MICROSECONDS:
        return shifted_burst(launch)
    if not is_quick:
        return burst(launch, 0.7, 20)  # as tt-run --benchmark times it
    return took if took < HOT_MICROSECONDS else burst(launch, 0.08, 10)


def measure(case: Case, options: argparse.Namespace, card: Any) -> list[float]:
    """Triton's time, and ours."""
    times, results = [], []
    for switch in (tiletools.disable, tiletools.enable):
        switch()
        launch = prepare(case, options.target)
        output = case.arguments[case.output].detach().zero_()
        launch()
        results.append(output.to(torch.float32, copy=True))
        with card:
            times.append(microseconds(launch, options.jobs > 1))
    tiletools.disable()
    error = float((results[1] - results[0]).norm() / results[0].norm())
    if not error < TOLERANCE:
        raise ValueError(f"the results differ by {error:.2g} of their norm")
    return times


def compare(name: str, case: Case, options: argparse.Namespace, card: Any) -> str:
    theirs, ours = measure(case, options, card)
    unit, work = ("GB/s", case.flops / 1e3) if name in STREAMS | ROWS else ("TFLOP/s", case.flops / 1e6)
    return f"{name:56}{theirs:10.2f}{ours:10.2f}{work / theirs:10.1f}{work / ours:10.1f} {unit:7}{theirs / ours:8.3f}"


def chosen(options: argparse.Namespace) -> list[tuple[str, Callable[[], Case]]]:
    sets = [SETS[key] for key in options.sets or ()] or [OLDER_CASES if options.target == "sm_80" else CASES]
    launches = [launch for each in sets for launch in each.items()]
    return [(name, make) for name, make in launches if any(fnmatch.fnmatch(name, p) for p in options.names)]


def work(options: argparse.Namespace, places: Any, card: Any) -> None:
    """Compares the launches that no other process has taken."""
    warnings.simplefilter("error", tiletools.FallbackWarning)
    triton.set_allocator(lambda size, align, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    if options.target == "sm_80":
        triton.runtime.driver.active.get_current_target = lambda: GPUTarget("cuda", 80, 32)
    launches, has_failed = chosen(options), False
    for name, make in (launches[place] for place in iter(places.get, None)):
        try:
            print(compare(name, make(), options, card), flush=True)
        except (ValueError, RuntimeError, tiletools.FallbackWarning, triton.TritonError) as error:
            print(f"{name:56}FAILED: {error}", flush=True)
            has_failed = True
            torch.cuda.synchronize()  # ends this process if a fault has broken its context
    raise SystemExit(has_failed)


def share(options: argparse.Namespace, order: Iterable[int]) -> bool:
    context = multiprocessing.get_context("spawn")
    places, card = context.Queue(), context.Lock()
    places.cancel_join_thread()
    for place in (*order, *[None] * options.jobs):
        places.put(place)
    workers = [context.Process(target=work, args=(options, places, card)) for _ in range(options.jobs)]
    for worker in workers:
        worker.start()
    for worker in workers:
        worker.join()
    return not any(worker.exitcode for worker in workers)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="launches, with wildcards")
    parser.add_argument("--target", choices=["sm_90a", "sm_80"], default="sm_90a")
    parser.add_argument("--jobs", type=int, default=1, help="processes that take turns on the card, in shorter bursts")
    for key, launches in SETS.items():
        text = f"time the {len(launches)} {key}; sets can be combined, and the default is the cases"
        parser.add_argument(f"--{key}", dest="sets", action="append_const", const=key, help=text)
    options = parser.parse_args()
    print(f"{'':56}{'Triton us':>10}{'ours':>10}{'Triton':>10}{'ours':>10}{'ratio':>16}", flush=True)
    raise SystemExit(not share(options, range(len(chosen(options)))))


if __name__ == "__main__":
    main()

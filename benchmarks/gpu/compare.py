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
from problems import any_problem
from rows import ROWS
from samples import any_sample
from serving import SERVING
from streams import STREAMS
from summary import Times, problem_of, summarize
from tilings import SHAPES
from triton.backends.compiler import GPUTarget

TOLERANCE = 2e-3  # of the result's norm
SETS = {"cases": CASES, "shapes": SHAPES, "serving": SERVING, "streams": STREAMS, "rows": ROWS}
DRAWS = {"samples": any_sample, "problems": any_problem}
DRAWN = 300  # seeds, each of which gives one launch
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


def check(name: str, result: Any, expected: Any) -> None:
    error = float((result - expected).norm() / expected.norm())
    if not error < TOLERANCE:
        raise ValueError(f"{name} result differs from Triton's by {error:.2g} of its norm")


def measure(case: Case, options: argparse.Namespace, card: Any, times_vendor: bool) -> Times:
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
    check("our", results[1], results[0])
    if times_vendor and case.vendor:
        check("the vendor's", case.vendor(), results[0])
        with card:
            times.append(microseconds(case.vendor, options.jobs > 1))
    return Times(*times)


def compare(name: str, case: Case, options: argparse.Namespace, card: Any, results: Any) -> str:
    is_first_tile = name == next((other for other in SHAPES if problem_of(other) == problem_of(name)), None)
    theirs, ours, vendor = results[name] = measure(case, options, card, options.vendor and is_first_tile)
    unit, work = ("GB/s", case.flops / 1e3) if name in STREAMS | ROWS else ("TFLOP/s", case.flops / 1e6)
    line = f"{name:56}{theirs:10.2f}{ours:10.2f}{work / theirs:10.1f}{work / ours:10.1f} {unit:7}{theirs / ours:8.3f}"
    return f"{line}{vendor / ours:10.3f}" if vendor else line


def launches_of(key: str, first_seed: int) -> dict[str, Callable[[], Case]]:
    if key in SETS:
        return SETS[key]
    return dict(DRAWS[key](random.Random(first_seed + i)) for i in range(DRAWN))


def chosen(options: argparse.Namespace) -> list[tuple[str, Callable[[], Case]]]:
    default = OLDER_CASES if options.target == "sm_80" else CASES
    sets = [launches_of(key, options.first_seed) for key in options.sets or ()] or [default]
    launches = [launch for each in sets for launch in each.items()]
    return [(name, make) for name, make in launches if any(fnmatch.fnmatch(name, p) for p in options.names)]


def work(options: argparse.Namespace, places: Any, card: Any, results: Any) -> None:
    """Compares the launches that no other process has taken."""
    warnings.simplefilter("error", tiletools.FallbackWarning)
    triton.set_allocator(lambda size, align, stream: torch.empty(size, dtype=torch.int8, device="cuda"))
    if options.target == "sm_80":
        triton.runtime.driver.active.get_current_target = lambda: GPUTarget("cuda", 80, 32)
    launches, has_failed = chosen(options), False
    for name, make in (launches[place] for place in iter(places.get, None)):
        try:
            print(compare(name, make(), options, card, results), flush=True)
        except (ValueError, RuntimeError, tiletools.FallbackWarning, triton.TritonError) as error:
            print(f"{name:56}FAILED: {error}", flush=True)
            has_failed = True
            torch.cuda.synchronize()  # ends this process if a fault has broken its context
    raise SystemExit(has_failed)


def share(options: argparse.Namespace, order: Iterable[int], results: Any) -> bool:
    context = multiprocessing.get_context("spawn")
    places, card = context.Queue(), context.Lock()
    places.cancel_join_thread()
    for place in (*order, *[None] * options.jobs):
        places.put(place)
    workers = [context.Process(target=work, args=(options, places, card, results)) for _ in range(options.jobs)]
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
    parser.add_argument("--vendor", action="store_true", help="time PyTorch's libraries too, with a shape's first tile")
    parser.add_argument(
        "--first-seed", type=int, default=0, help=f"of the {DRAWN} that draw the samples or the problems"
    )
    for key in SETS | DRAWS:
        text = f"time the {key}; sets can be combined, and the default is the cases"
        parser.add_argument(f"--{key}", dest="sets", action="append_const", const=key, help=text)
    options = parser.parse_args()
    header = f"{'':56}{'Triton us':>10}{'ours':>10}{'Triton':>10}{'ours':>10}{'ratio':>16}"
    print(f"{header}{'/ vendor':>10}" if options.vendor else header, flush=True)
    with multiprocessing.Manager() as manager:
        results = manager.dict()
        has_passed = share(options, range(len(chosen(options))), results)
        print("", *summarize(results.copy()), sep="\n")
    raise SystemExit(not has_passed)


if __name__ == "__main__":
    main()

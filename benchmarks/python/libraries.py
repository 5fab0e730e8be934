#!/usr/bin/env python3
"""Runs Liger Kernel and flash-linear-attention, unchanged, through Triton and through Tiletools.

For each operator, forward and backward, it compares the results and prints the GPU's time in each Triton kernel.
"""

import argparse
import collections
import fnmatch
import math
import random
import statistics
import sys
import traceback
from collections.abc import Callable
from typing import Any

import operators
import tiletools
import torch
import triton

TOLERANCE = 0.01  # of a result's root mean square; bfloat16 rounds by up to 0.004


def prepare(call: operators.Call) -> Callable[[], list[Any]]:
    """A step gives the outputs and gradients. Some kernels overwrite their inputs, so it copies them."""
    function, arguments = call

    def step() -> list[Any]:
        result = function(*(x.clone() if torch.is_tensor(x) else x for x in arguments))
        outputs = [x for x in (result if isinstance(result, tuple) else [result]) if torch.is_tensor(x)]
        kept = [x.detach().clone() for x in outputs]
        leaves = [x for x in arguments if torch.is_tensor(x) and x.requires_grad]
        if not leaves:
            return kept
        torch.manual_seed(1)
        outputs = [x for x in outputs if x.requires_grad]
        return kept + [x.detach() for x in torch.autograd.grad(outputs, leaves, [torch.randn_like(x) for x in outputs])]

    return step


def difference(ours: list[Any], theirs: list[Any]) -> list[float]:
    pairs = zip(ours, theirs, strict=True)
    return [float((x.float() - y.float()).norm() / y.float().norm().clamp(min=1e-30)) for x, y in pairs]


def likeliest_first(configs: list[Any]) -> list[Any]:
    """Those with 4 or 8 warps and about 3 stages usually win. Ties are in a random but fixed order."""
    shuffled = random.Random(0).sample(configs, len(configs))
    return sorted(shuffled, key=lambda config: (config.num_warps not in (4, 8), abs(config.num_stages - 3)))


class Tuning:
    """Gives both compilers the same few of each kernel's configurations, and times those briefly."""

    def __init__(self, count: int) -> None:
        self.tuners: dict[str, Any] = {}
        prune = triton.runtime.Autotuner.prune_configs

        def sample(tuner: Any, arguments: Any) -> Any:
            self.tuners[tuner.base_fn.__name__] = tuner
            tuner.do_bench, tuner.cache_results = self.time, False
            return likeliest_first(prune(tuner, arguments))[: count or None]

        triton.runtime.Autotuner.prune_configs = sample

    @staticmethod
    def time(launch: Callable[[], None], quantiles: Any) -> list[float]:
        return [triton.testing.do_bench(launch, warmup=0, rep=1.5, return_mode="min")]

    def forget(self) -> None:
        for tuner in self.tuners.values():
            tuner.cache.clear()

    def choice(self, kernel: str) -> str:
        config = getattr(self.tuners.get(kernel), "best_config", None)
        return (
            ",".join(map(str, [*config.kwargs.values(), f"w{config.num_warps}s{config.num_stages}"])) if config else ""
        )


def kernel_times(step: Callable[[], Any], names: set[str], repeats: int = 5) -> dict[str, float]:
    """The microseconds of one step in each kernel: the median over the steps, for each launch in turn."""
    with torch.profiler.profile(activities=[torch.profiler.ProfilerActivity.CUDA]) as profile:
        for _ in range(repeats):
            step()
        torch.cuda.synchronize()
    launches = collections.defaultdict(list)
    for event in sorted(profile.profiler.kineto_results.events(), key=lambda event: event.start_ns()):
        # A variant's symbol begins with its kernel's.
        if name := max((name for name in names if event.name().startswith(name)), key=len, default=None):
            launches[name].append(event.duration_ns() / 1000)
    return {
        name: sum(statistics.median(times[i :: len(times) // repeats]) for i in range(len(times) // repeats))
        for name, times in launches.items()
    }


def compare(name: str, tuning: Tuning, timed: bool) -> tuple[bool, float]:
    torch.manual_seed(0)
    step = prepare(operators.CASES[name](operators.Sizes("cuda")))
    results, times, choices = {}, {}, {}
    for side, switch in (("ours", tiletools.enable), ("triton", tiletools.disable)):
        switch()
        tuning.forget()
        before = len(tiletools.report())
        results[side] = step()
        if side == "ours":
            loaded = tiletools.report()[before:]
        names = {kernel.name for kernel in loaded}
        times[side] = kernel_times(step, names) if timed else {}
        choices[side] = {kernel: tuning.choice(kernel) for kernel in names}

    errors = difference(results["ours"], results["triton"])
    fallbacks = sum(kernel.fallback is not None for kernel in loaded)
    ok = all(error <= TOLERANCE for error in errors) and not fallbacks and bool(loaded)
    theirs, ours = (sum(times[side].values()) for side in ("triton", "ours"))
    line = f"{name:60} " + (f"{theirs:9.1f} {ours:9.1f} {theirs / ours:5.2f}" if timed else "")
    worst = f"{max(errors):.1e}" if ok else " ".join(f"{error:.1e}" for error in errors) + " FAILED"
    print(f"{line}  {len(loaded)} compiled, {fallbacks} left to Triton, differs by {worst}")
    for kernel, time in times["ours"].items():
        other = times["triton"].get(kernel, math.nan)
        chosen = f"{choices['triton'][kernel]} {choices['ours'][kernel]}"
        print(f"  {kernel:58} {other:9.1f} {time:9.1f} {other / time:5.2f}  {chosen}")
    return ok, theirs / ours if timed else math.nan


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="such as 'liger/*'")
    parser.add_argument("--configs", type=int, default=0, help="tune over so many configurations of a kernel at most")
    parser.add_argument("--no-timing", action="store_true")
    options = parser.parse_args()
    tuning, ratios, failures = Tuning(options.configs), [], 0
    print(f"{'Microseconds':60} {'Triton':>9} {'Tiletools':>9} Speed")
    for name in operators.CASES:
        if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns):
            try:
                ok, ratio = compare(name, tuning, not options.no_timing)
                ratios.append(ratio)
            except Exception:
                print(f"{name} FAILED\n{traceback.format_exc(-4)}")
                ok = False
            failures += not ok
            sys.stdout.flush()
    if ratios and not options.no_timing:
        print(f"Geometric mean: {statistics.geometric_mean(ratios):.3f}")
    return int(failures > 0)


if __name__ == "__main__":
    sys.exit(main())

#!/usr/bin/env python3
"""Times Triton IR to a cubin for sm_90a, in Triton and in tt-opt, both with Triton's ptxas. Needs no GPU."""

import argparse
import json
import os
import statistics
import subprocess
import tempfile
import time
from collections import defaultdict
from pathlib import Path

import triton
from triton.backends.compiler import GPUTarget


def theirs(kernel: Path, hints: dict[str, int]) -> float:
    """By Triton's own account, which leaves out its start and its cache."""
    stages: dict[str, int] = {}
    triton.knobs.compilation.listener = lambda times, **_: stages.update(times.lowering_stages)
    triton.compile(str(kernel), target=GPUTarget("cuda", 90, 32), options=hints)
    return sum(stages.values()) / 1e3


def ours(tools: Path, kernel: Path, hints: dict[str, int]) -> float:
    flags = [f"--{name.replace('_', '-')}={value}" for name, value in hints.items()]
    flags += ["--target=sm_90a", f"--gpu-module-to-binary=toolkit={triton.knobs.nvidia.ptxas.path}"]
    start = time.perf_counter()
    subprocess.run([tools / "tt-opt", kernel, *flags], capture_output=True, check=True)
    return 1e3 * (time.perf_counter() - start)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("cases", type=Path, nargs="+", help="folders with a kernel.ttir, and its hints in a case.json")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    options = parser.parse_args()
    kinds: dict[str, list[tuple[float, float]]] = defaultdict(list)
    with tempfile.TemporaryDirectory() as cache:
        os.environ.update(TRITON_CACHE_DIR=cache, TRITON_ALWAYS_COMPILE="1")
        for folder in options.cases:
            kernel, case = folder / "kernel.ttir", json.loads((folder / "case.json").read_text())
            hints = {name: case[name] for name in ("num_warps", "num_stages")}
            kind = "With dots" if "tt.dot" in kernel.read_text() else "Without dots"
            kinds[kind].append((theirs(kernel, hints), ours(options.bin, kernel, hints)))
    for kind, times in kinds.items():
        medians, ratios = [statistics.median(side) for side in zip(*times, strict=True)], [a / b for a, b in times]
        print(f"{kind}, {len(times)} kernels: median {medians[0]:.0f} ms in Triton, and {medians[1]:.0f} ms here")
        mean, slower = statistics.geometric_mean(ratios), sum(ratio < 1 for ratio in ratios)
        print(f"  geometric mean {mean:.2f}, {slower} slower than in Triton, lowest {min(ratios):.2f}")


if __name__ == "__main__":
    main()

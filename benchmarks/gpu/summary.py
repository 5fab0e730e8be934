"""The figures that sum up a run of compare.py."""

import statistics
from collections import defaultdict
from typing import NamedTuple

SLOW = 0.95


class Times(NamedTuple):
    """In microseconds."""

    triton: float
    ours: float
    vendor: float | None = None


def describe(title: str, ratios: dict[str, float]) -> str:
    lowest, values = min(ratios, key=ratios.__getitem__), list(ratios.values())
    means = f"median {statistics.median(values):.3f}, geometric mean {statistics.geometric_mean(values):.3f}"
    slow = f"{sum(ratio < SLOW for ratio in values)} of {len(values)} below {SLOW}"
    return f"{title}: {means}, {slow}, lowest {ratios[lowest]:.3f} ({lowest})"


def problem_of(name: str) -> str:
    """A launch is named "problem/tile"."""
    return name.partition("/")[0]


def best_tiles(results: dict[str, Times]) -> dict[str, Times]:
    """Each side's least time for the problems that ran with several tiles."""
    problems: dict[str, list[Times]] = defaultdict(list)
    for name, times in results.items():
        problems[problem_of(name)].append(times)
    return {
        problem: Times(
            min(times.triton for times in tiles),
            min(times.ours for times in tiles),
            min((times.vendor for times in tiles if times.vendor), default=None),
        )
        for problem, tiles in problems.items()
        if len(tiles) > 1
    }


def summarize(results: dict[str, Times]) -> list[str]:
    best = best_tiles(results)
    comparisons = {
        "Against Triton, with the same tile": {name: times.triton / times.ours for name, times in results.items()},
        "Against Triton, with the best tiles": {name: times.triton / times.ours for name, times in best.items()},
        "Against the vendor, with our best tile": {name: t.vendor / t.ours for name, t in best.items() if t.vendor},
    }
    return [describe(title, ratios) for title, ratios in comparisons.items() if ratios]

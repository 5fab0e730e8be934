#!/usr/bin/env python3
"""Measures each Linalg pass on a program and on one ten times as large, and prints the ratio."""

import argparse
import fnmatch
import re
import resource
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

BUFFERIZE = "linalg-comprehensive-module-bufferize{allow-return-memref=true}"
GENERALIZE = "convert-elementwise-to-linalg,linalg-generalize-named-ops"
TILE = "linalg-tile{tile-sizes=4,8,4}"
TILED_LOOPS = "linalg-tile{tile-sizes=4,8 loop-type=tiled_loop}"
LAUNCHES = "convert-linalg-to-parallel-loops,gpu-map-parallel-loops,convert-parallel-loops-to-gpu"
VECTORIZE = "linalg-strategy-vectorize-pass"

# Each pass, and those that prepare its input.
PASSES = {
    "canonicalize": "",
    "cse": "",
    "convert-elementwise-to-linalg": "",
    "linalg-decompose-ops": "",
    "assert-shapes": "",
    "linalg-generalize-named-ops": "",
    "linalg-fuse-elementwise-ops": GENERALIZE,
    "linalg-fold-unit-extent-dims": GENERALIZE,
    "linalg-fold-reshape-ops-by-linearization": GENERALIZE,
    "linalg-inline-scalar-operands": GENERALIZE,
    "linalg-detensorize{aggressive-mode=true}": "",
    "linalg-bufferize": GENERALIZE,
    BUFFERIZE: GENERALIZE,
    TILE: "",
    "convert-linalg-to-loops": f"{GENERALIZE},{BUFFERIZE}",
    "convert-linalg-to-parallel-loops": f"{GENERALIZE},{BUFFERIZE}",
    "convert-linalg-to-affine-loops": f"{GENERALIZE},{BUFFERIZE}",
    "convert-linalg-tiled-loops-to-scf": f"{GENERALIZE},{TILED_LOOPS},{BUFFERIZE}",
    "linalg-promote-subviews": f"{GENERALIZE},{BUFFERIZE},{TILE}",
    "hoist-allocations": f"{GENERALIZE},{TILE},{BUFFERIZE}",
    "linalg-strategy-tile-and-fuse-pass{anchor-op=linalg.matmul tile-sizes=4,8,4}": "",
    "linalg-strategy-tile-pass{tile-sizes=4,8,4}": "",
    "linalg-strategy-pad-pass{anchor-op=linalg.matmul pack-paddings=1,1 hoist-paddings=2,2}": TILE,
    "linalg-strategy-promote-pass": f"{GENERALIZE},{BUFFERIZE},{TILE}",
    "linalg-strategy-generalize-pass": "",
    "linalg-strategy-decompose-pass": "",
    "linalg-strategy-interchange-pass{iterator-interchange=1,0}": GENERALIZE,
    VECTORIZE: TILE,
    "linalg-strategy-enable-pass": f"{TILE},{VECTORIZE}",
    "linalg-strategy-lower-vectors-pass": f"{TILE},{VECTORIZE}",
    "linalg-strategy-remove-markers-pass": "",
    "linalg-schedule": GENERALIZE,
    "imex-remove-temporaries": f"{GENERALIZE},{TILE},{BUFFERIZE}",
    "imex-lower-memref-copy": f"{GENERALIZE},{TILE},{BUFFERIZE}",
    "imex-add-outer-parallel-loop": f"{GENERALIZE},{BUFFERIZE},convert-linalg-to-loops",
    "insert-gpu-allocs": f"{GENERALIZE},{BUFFERIZE},{LAUNCHES}",
}


def layer(i: int, rows: str) -> str:
    """A product with a bias, a reshape and a residual, from %x{i} to %x{i + 1}."""
    t, split = f"tensor<{rows}x16xf32>", f"tensor<{rows}x1x16xf32>"
    size = f"%n{i}" if rows == "?" else ""
    return f"""
  %n{i} = tensor.dim %x{i}, %c0 : {t}
  %e{i} = tensor.empty({size}) : {t}
  %f{i} = linalg.fill ins(%zero : f32) outs(%e{i} : {t}) -> {t}
  %p{i} = linalg.matmul ins(%x{i}, %w : {t}, tensor<16x16xf32>) outs(%f{i} : {t}) -> {t}
  %b{i} = linalg.broadcast ins(%bias : tensor<16xf32>) outs(%e{i} : {t}) dimensions = [0]
  %s{i} = arith.addf %p{i}, %b{i} : {t}
  %u{i} = tensor.expand_shape %s{i} [[0], [1, 2]] output_shape [{size or rows}, 1, 16] : {t} into {split}
  %t{i} = linalg.tanh ins(%u{i} : {split}) outs(%u{i} : {split}) -> {split}
  %v{i} = tensor.collapse_shape %t{i} [[0], [1, 2]] : {split} into {t}
  %x{i + 1} = linalg.add ins(%v{i}, %x{i} : {t}, {t}) outs(%x{i} : {t}) -> {t}"""


def step(i: int, rows: str) -> str:
    """One link of a chain of elementwise ops, each of which updates the last one's result."""
    t = f"tensor<{rows}x16xf32>"
    return f"\n  %x{i + 1} = linalg.mul ins(%x{i}, %x0 : {t}, {t}) outs(%x{i} : {t}) -> {t}"


def function(name: str, count: int, rows: str, part: Callable[[int, str], str] = layer) -> str:
    t = f"tensor<{rows}x16xf32>"
    return f"""func.func @{name}(%x0: {t}, %w: tensor<16x16xf32>, %bias: tensor<16xf32>) -> {t} {{
  %c0 = arith.constant 0 : index
  %zero = arith.constant 0.0 : f32{"".join(part(i, rows) for i in range(count))}
  return %x{count} : {t}
}}
"""


PROGRAMS: dict[str, Callable[[int], str]] = {
    "functions": lambda n: "".join(function(f"f{i}", 2, "8") for i in range(n // 2)),
    "layers": lambda n: function("f", n, "8"),
    "dynamic": lambda n: function("f", n, "?"),
    "chain": lambda n: function("f", 4 * n, "?", step),
}


def run(command: list[str | Path], text: str) -> subprocess.CompletedProcess[str]:
    done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
    if done.returncode:
        sys.exit(done.stderr)
    return done


def pass_time(command: list[str | Path], text: str, _: str) -> float:
    return float(re.findall(r"CPU ([\d.]+) ms", run([*command, "--mlir-timing"], text).stderr)[-1])


def tool_time(command: list[str | Path], text: str, _: str) -> float:
    before = resource.getrusage(resource.RUSAGE_CHILDREN)
    run(command, text)
    after = resource.getrusage(resource.RUSAGE_CHILDREN)
    return 1e3 * (after.ru_utime + after.ru_stime - before.ru_utime - before.ru_stime)


def instructions(command: list[str | Path], text: str, flag: str) -> float:
    counter = ["valgrind", "--tool=callgrind", "--callgrind-out-file=/dev/null"]
    report = run([*counter, f"--toggle-collect=tt_{flag.replace('-', '_')}", *command], text).stderr
    return 1e-6 * int(re.findall(r"Collected : (\d+)", report)[-1])


MEASURES = {
    "tool": (tool_time, "CPU ms of tt-opt"),
    "pass": (pass_time, "CPU ms of the pass"),
    "instructions": (instructions, "M instructions of the pass"),
}


def measure(options: argparse.Namespace, name: str, sources: tuple[str, str]) -> list[float]:
    """The least cost of a pass on each source. The runs alternate, so that a change of load touches both."""
    opt = options.bin / "tt-opt"
    texts = [run([opt, f"--pass-pipeline={PASSES[name]}"], text).stdout if PASSES[name] else text for text in sources]
    command, cost = [opt, f"--pass-pipeline={name}", "-o", "/dev/null"], MEASURES[options.measure][0]
    runs = 1 if cost is instructions else options.runs
    costs = [[cost(command, text, name.split("{")[0]) for text in texts] for _ in range(runs)]
    return [min(column) for column in zip(*costs, strict=True)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the passes to measure")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--layers", type=int, default=100, help="of the smaller programs")
    parser.add_argument("--measure", choices=MEASURES, default="tool", help="instructions needs Valgrind")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    sources = [(write(options.layers), write(10 * options.layers)) for write in PROGRAMS.values()]
    print(f"{MEASURES[options.measure][1] + ', and ratio':42}" + "".join(f"{name:>16}" for name in PROGRAMS))
    for name in PASSES:
        flag = name.split("{")[0]
        if any(fnmatch.fnmatch(flag, pattern) for pattern in options.patterns):
            costs = [measure(options, name, pair) for pair in sources]
            print(f"{flag:42}" + "".join(f"{large:9.1f} {large / small:5.1f}x" for small, large in costs), flush=True)


if __name__ == "__main__":
    main()

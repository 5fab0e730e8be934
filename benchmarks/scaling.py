#!/usr/bin/env python3
"""Times each Linalg pass on a program and on one ten times as large, and prints the ratio."""

import argparse
import fnmatch
import re
import subprocess
import sys
from collections.abc import Callable
from pathlib import Path

BUFFERIZE = "linalg-comprehensive-module-bufferize{allow-return-memref=true}"
GENERALIZE = "convert-elementwise-to-linalg,linalg-generalize-named-ops"
TILE = "linalg-tile{tile-sizes=4,8,4}"
TILED_LOOPS = "linalg-tile{tile-sizes=4,8 loop-type=tiled_loop}"
VECTORIZE = "linalg-strategy-vectorize-pass"

# Each pass, and those that prepare its input.
PASSES = {
    "canonicalize": "",
    "cse": "",
    "convert-elementwise-to-linalg": "",
    "linalg-decompose-ops": "",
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


def milliseconds(options: argparse.Namespace, text: str, name: str) -> float:
    """The least time of the pass itself over some runs."""
    passes = ",".join(filter(None, [PASSES[name], name]))
    command = [options.bin / "tt-opt", f"--pass-pipeline={passes}", "--mlir-timing", "-o", "/dev/null"]
    times = []
    for _ in range(options.runs):
        report = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if report.returncode:
            sys.exit(report.stderr)
        times.append(float(re.findall(r"([\d.]+) ms", report.stderr)[-1]))
    return min(times)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="of the passes to time")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--layers", type=int, default=200, help="of the smaller programs")
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    sources = [(write(options.layers), write(10 * options.layers)) for write in PROGRAMS.values()]
    print(f"{'ms on the larger, and ratio':42}" + "".join(f"{name:>16}" for name in PROGRAMS))
    for name in PASSES:
        flag = name.split("{")[0]
        if any(fnmatch.fnmatch(flag, pattern) for pattern in options.patterns):
            times = [[milliseconds(options, text, name) for text in pair] for pair in sources]
            print(f"{flag:42}" + "".join(f"{large:9.1f} {large / small:5.1f}x" for small, large in times), flush=True)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Compiles and runs an example with the tools on PATH, and checks its result against NumPy."""

import argparse
import shlex
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from numpy.typing import NDArray


@dataclass
class Launch:
    grid: str
    inputs: dict[str, NDArray[Any]]
    expected: NDArray[Any]  # of the parameter after the inputs
    sizes: list[int]
    tolerance: float


def matmul(random: np.random.Generator) -> Launch:
    m, n, k = 250, 256, 200
    a, b = (random.standard_normal(shape).astype("f2") for shape in ((m, k), (k, n)))
    product = (a.astype("f4") @ b.astype("f4")).astype("f2")
    return Launch(f"{-(-m // 128)},{-(-n // 128)}", {"a": a, "b": b}, product, [m, n, k], 2e-3)


def softmax(random: np.random.Generator) -> Launch:
    rows, width = 64, 781
    x = random.standard_normal((rows, width)).astype("f4")
    return Launch(str(rows), {"x": x}, np.exp(x) / np.exp(x).sum(axis=1, keepdims=True), [width], 1e-5)


def main() -> None:
    examples = {example.__name__: example for example in (matmul, softmax)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("example", choices=examples)
    name = parser.parse_args().example
    launch = examples[name](np.random.default_rng(0))
    kernel = shlex.quote(str(Path(__file__).resolve().with_name(f"{name}.ttir")))

    command = f"tt-opt {kernel} --target=native --dump-pass-pipeline | tt-translate | tt-run"
    arrays = {**launch.inputs, "out": np.zeros_like(launch.expected)}
    arguments = [f"--arg=@{array}.npy" for array in arrays] + [f"--arg={size}" for size in launch.sizes]
    command += f" --grid={launch.grid} {' '.join(arguments)} --save={len(launch.inputs)}=out.npy"
    print(f"$ {command}", flush=True)

    with tempfile.TemporaryDirectory() as folder:
        for array, values in arrays.items():
            np.save(Path(folder, f"{array}.npy"), values)
        if subprocess.run(["bash", "-o", "pipefail", "-c", command], cwd=folder, check=False).returncode:
            sys.exit("The run failed.")
        result = np.load(Path(folder, "out.npy")).astype("f8")
    error = np.abs(result - launch.expected).max() / np.abs(launch.expected).max()
    if not error <= launch.tolerance:
        sys.exit(f"The result is wrong: it differs from NumPy's by {error:.1e} of the largest value.")
    print(f"The result matches NumPy's, to {error:.1e} of the largest value.")


if __name__ == "__main__":
    main()

"""same_results.py FILE FLAG...: each part of FILE gives the same results before and after tt-opt FLAG...

The arguments are seeded small integers, so sums are exact in any order. Every dynamic size is 37. With RUNNER in
the environment, that command runs the second program in place of the interpreter.
"""

import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy

DTYPES = {"f16": "f2", "f32": "f4", "f64": "f8", "i1": "?", "i8": "i1", "i32": "i4", "i64": "i8"}
INTERPRETER = ["tt-run", "--device=interp"]
RUNNER = os.environ.get("RUNNER", "").split() or [*INTERPRETER, "--poison"]


def arguments(text, folder):
    random = numpy.random.default_rng(1)
    for i, kind in enumerate(re.findall(r": ([^,]+)", re.search(r"@main\((.*?)\)", text, re.DOTALL)[1])):
        if not kind.startswith("tensor"):
            yield "--arg=3"
            continue
        *sizes, element = kind.strip()[len("tensor<") : -1].split("x")
        array = random.integers(-2, 3, [37 if size == "?" else int(size) for size in sizes])
        numpy.save(folder / f"{i}.npy", array.astype(DTYPES[element]))
        yield f"--arg=@{folder}/{i}.npy"


def results(command, text, flags, count, folder):
    saves = [f"--result={i}={folder}/result{i}.npy" for i in range(count)]
    (folder / "program.mlir").write_text(text)
    subprocess.run([*command, folder / "program.mlir", "--entry=main", *flags, *saves], check=True)
    return [numpy.load(folder / f"result{i}.npy") for i in range(count)]


with tempfile.TemporaryDirectory() as name:
    for part in Path(sys.argv[1]).read_text().split("// -----")[1:]:
        print(re.search(r"// (.*)", part)[1], flush=True)
        flags = list(arguments(part, Path(name)))
        tolerance = float(next(iter(re.findall(r"tolerance: (.*)", part)), 1e-6))
        count = re.findall(r"return (.*?) :", part)[-1].count("%")
        after = subprocess.run(["tt-opt", *sys.argv[2:]], input=part, text=True, check=True, stdout=subprocess.PIPE)
        wanted = results(INTERPRETER, part, flags, count, Path(name))
        for got, want in zip(results(RUNNER, after.stdout, flags, count, Path(name)), wanted, strict=True):
            assert (got.shape, got.dtype) == (want.shape, want.dtype)
            numpy.testing.assert_allclose(got, want, rtol=tolerance, atol=tolerance)

"""same-results.py FILE FLAG... runs each public function of FILE on small random integers, which floats add exactly,
before and after `tt-opt FLAG...`, and fails if a result or a buffer differs. A dynamic size is 11. The second run is
on the CPU if the flags name it as the target."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

DYNAMIC_SIZE = 11
ELEMENTS = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "i8": np.int8, "i32": np.int32, "i64": np.int64}
SHAPED = r"(tensor|memref)<((?:[\d?]+x)*)(\w+)>"


def run(program, name, device, arguments, count, scratch):
    command = ["tt-run", f"--device={device}", f"--entry={name}"]
    outputs = [scratch / f"result{i}.npy" for i in range(count)]
    command += [f"--result={i}={path}" for i, path in enumerate(outputs)]
    for i, (kind, array) in enumerate(arguments):
        np.save(scratch / f"{i}.npy", array)
        command.append(f"--arg=@{scratch}/{i}.npy")
        if kind == "memref":
            outputs.append(scratch / f"saved{i}.npy")
            command.append(f"--save={i}={outputs[-1]}")
    subprocess.run(command, input=program, text=True, check=True)
    return [np.load(path) for path in outputs]


def main():
    source, *flags = sys.argv[1:]
    before = Path(source).read_text()
    after = subprocess.run(["tt-opt", source, *flags], stdout=subprocess.PIPE, text=True, check=True).stdout
    device = "cpu" if "--target=cpu" in flags else "interp"
    if device == "cpu":
        after = subprocess.run(["tt-translate"], input=after, stdout=subprocess.PIPE, text=True, check=True).stdout
    random = np.random.default_rng(1)
    functions = re.findall(r"^func\.func @(\w+)\(([^)]*)\)([^{]*)\{", before, re.M)
    assert functions
    for name, parameters, results in functions:
        arguments = []
        for kind, sizes, element in re.findall(SHAPED, parameters):
            shape = [DYNAMIC_SIZE if size == "?" else int(size) for size in sizes.split("x")[:-1]]
            arguments.append((kind, random.integers(-4, 5, shape).astype(ELEMENTS[element])))
        count = len(re.findall(SHAPED, results))
        with tempfile.TemporaryDirectory() as scratch:
            want = run(before, name, "interp", arguments, count, Path(scratch))
            got = run(after, name, device, arguments, count, Path(scratch))
        assert want
        for got_one, want_one in zip(got, want, strict=True):
            np.testing.assert_array_equal(got_one, want_one, err_msg=f"@{name}")


main()

"""same_lanes.py FILE FLAG... runs each kernel of FILE on a 32x64 matrix of f16 and a buffer of 128 floats, before and
after `tt-opt FLAG...`, and fails unless it writes the same numbers, which are not all zero."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np


def run(program, name, scratch):
    np.save(scratch / "in.npy", np.random.default_rng(1).integers(-4, 5, (32, 64)).astype(np.float16))
    np.save(scratch / "out.npy", np.zeros(128, np.float32))
    command = ["tt-run", "--device=interp", f"--entry={name}", "--grid=1", f"--save=1={scratch}/saved.npy"]
    command += [f"--arg=@{scratch}/in.npy", f"--arg=@{scratch}/out.npy"]
    subprocess.run(command, input=program, text=True, check=True)
    return np.load(scratch / "saved.npy")


def main():
    before = Path(sys.argv[1]).read_text()
    after = subprocess.run(["tt-opt", *sys.argv[1:]], stdout=subprocess.PIPE, text=True, check=True).stdout
    names = re.findall(r"^gpu\.func @(\w+)", before, re.M)
    assert names
    with tempfile.TemporaryDirectory() as scratch:
        for name in names:
            want = run(before, name, Path(scratch))
            assert want.any()
            np.testing.assert_array_equal(run(after, name, Path(scratch)), want, err_msg=name)


main()

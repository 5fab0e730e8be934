"""Usage: same_stores.py BEFORE AFTER [ARG...]. Interprets each kernel of two files of IR, and compares what it stores.

A kernel's pointer parameters come first. Each gets a buffer of small integers, so that dots are exact. An ARG
that starts with -- is a flag of tt-run.
"""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from random_dots import encode

ELEMENTS = 1 << 17


def run(path: str, kernel: str, buffers: list[np.ndarray], scalars: list[str]) -> list[bytes]:
    with tempfile.TemporaryDirectory() as scratch:
        command = ["tt-run", path, "--device=interp", f"--entry={kernel}"]
        for i, buffer in enumerate(buffers):
            np.save(f"{scratch}/{i}.npy", buffer)
            command += [f"--arg=@{scratch}/{i}.npy", f"--save={i}={scratch}/out{i}.npy"]
        subprocess.run(command + [text if text.startswith("--") else f"--arg={text}" for text in scalars], check=True)
        return [(np.load(f"{scratch}/out{i}.npy") + 0).tobytes() for i in range(len(buffers))]


def main() -> None:
    before, after, *scalars = sys.argv[1:]
    kernels = re.findall(r"tt\.func public @(\w+)\((.*?)\)", Path(before).read_text(), re.DOTALL)
    assert kernels, "no kernels"
    rng = np.random.default_rng(0)
    for kernel, parameters in kernels:
        buffers = [encode(rng.integers(0, 2, ELEMENTS), kind) for kind in re.findall(r"!tt\.ptr<(\w+)>", parameters)]
        old, new = (run(path, kernel, buffers, scalars) for path in (before, after))
        assert old != [buffer.tobytes() for buffer in buffers], f"{kernel} stores nothing"
        assert old == new, f"{kernel} stores other values"


if __name__ == "__main__":
    main()

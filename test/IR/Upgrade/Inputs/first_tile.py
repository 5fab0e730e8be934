"""Usage: first_tile.py FILE. Interprets each kernel, which must copy the first 1,024 of its input's elements."""

import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

source = np.arange(2048).astype(np.float16)
kernels = re.findall(r"(?:tt\.func public|gpu\.func) @(\w+)\(", Path(sys.argv[1]).read_text())
assert kernels, "no kernels"
with tempfile.TemporaryDirectory() as folder:
    np.save(f"{folder}/in.npy", source)
    np.save(f"{folder}/out.npy", np.zeros(1024, np.float16))
    for kernel in (name for name in kernels if not name.endswith(("_aligned", "_ahead"))):
        arguments = [f"--arg=@{folder}/in.npy", f"--arg=@{folder}/out.npy", "--arg=2", f"--save=1={folder}/got.npy"]
        subprocess.run(["tt-run", sys.argv[1], "--device=interp", f"--entry={kernel}", *arguments], check=True)
        assert np.array_equal(np.load(f"{folder}/got.npy"), source[:1024]), kernel

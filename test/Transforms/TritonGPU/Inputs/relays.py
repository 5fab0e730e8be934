"""Seeded random kernels whose last programs are relayed. On random fractions, they must store the same bits as before.

The interpreter has four multiprocessors. With --device=cuda, which must be the simulator, their number varies.
"""

import os
import random
import subprocess
import sys

import numpy as np
import same_stores
from roles import STORES, Kernel
from seeds import check_seeds

BODIES = ["sum", "sum", "two_sums", "chain", "chain_on_one_tile", "reread", "lookup", "decode"]
RELAY = "tritongpu-relay-programs"


def lower(source, target, relays, last, occupancy):
    dump = ["tt-opt", source, f"--target={target}", f"--stop-after={last}", "--dump-pass-pipeline"]
    pipeline = subprocess.run(dump, check=True, capture_output=True, text=True).stderr
    pipeline = pipeline.replace(RELAY, RELAY + "{always=true}" if relays else "cse")
    pipeline = pipeline.replace("tritongpu-plan-roles", f"tritongpu-plan-roles{{occupancy={occupancy}}}")
    return subprocess.run(["tt-opt", source, f"--pass-pipeline={pipeline}"], check=True, capture_output=True).stdout


def check(seed, options, folder):
    """Returns whether a block took over, which it cannot in a copy where none hands over."""
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    rows, columns = (128, 128) if seed % 5 == 0 else (rng.choice([16, 16, 64]), rng.choice([32, 64]))
    source, path = folder / "source.mlir", folder / "lowered.mlir"
    source.write_text(
        Kernel(rows, columns).text(rng.choice(STORES), [("sum" if rows == 128 else rng.choice(BODIES), "n")])
    )
    buffers = [numbers.random(same_stores.ELEMENTS).astype(kind) for kind in ("f2", "f2", "i4", "f4", "f2")]
    processors = 4 if options.device == "interp" else rng.choice([2, 4, 6] if rows == 128 else [2, 3, 5, 7, 8, 10])
    os.environ["MOCK_CUDA_MULTIPROCESSORS"] = str(processors)
    occupancy = rng.choice([1, 1, 2]) if rows == 16 else 1
    most = min(1000 // rows, 3 * processors * occupancy)
    flags = [f"--grid={rng.randint(processors * occupancy + 1, most)}", str(rng.choice([1, 160, 400, 400, 528]))]

    def run(text, where):
        path.write_bytes(text)
        return same_stores.run(str(path), "kernel", buffers, [*flags, f"--device={where}"])

    last = "tritongpu-overlap-dots" if options.device == "interp" and seed % 2 else "tritongpu-pack-programs"
    plain, relayed = (lower(source, options.target, relays, last, occupancy) for relays in (False, True))
    if run(plain, options.device) != run(relayed, options.device):
        sys.exit(f"seed {seed}: {processors} multiprocessors store other values with {flags} by\n{source.read_text()}")
    lines = lower(source, options.target, True, RELAY, occupancy).splitlines()
    try:
        run(b"\n".join(line for line in lines if b"ttng.hand_over" not in line), "interp")
    except subprocess.CalledProcessError:
        return True
    return False


if __name__ == "__main__":
    check_seeds(check, __doc__, "take over")

"""Usage: divisors.py FILE DEVICE. Runs invert-divisors.mlir's kernel on extreme and seeded numbers, against NumPy."""

import subprocess
import sys
import tempfile

import numpy as np

path, device = sys.argv[1:]
rng = np.random.default_rng(0)
divisors = [1, -1, 2, 3, 7, -7, 641, 2**16, 2**16 + 1, 2**30 + 1, 2**31 - 1, -(2**31) + 1, -(2**31)]
divisors += [int(d >> shift) | 1 for shift in range(0, 30, 3) for d in rng.integers(-(2**31), 2**31, 1)]
for d in divisors:
    multiples = [top // step * step for top in (2**31, 2**32) for step in (abs(d), d % 2**32)]
    edges = [sign * n + offset for n in (0, d, 2**31, *multiples) for sign in (1, -1) for offset in (-1, 0, 1)]
    n = np.concatenate([edges, rng.integers(0, 2**32, 512 - len(edges))]).astype(np.int32)
    signed, unsigned = n.astype(np.int64), n.view(np.uint32).astype(np.int64)
    rest = np.fmod(signed, d)
    expected = np.stack([(signed - rest) // d, rest, *divmod(unsigned, d % 2**32)]).astype(np.int32)
    with tempfile.TemporaryDirectory() as scratch:
        np.save(f"{scratch}/n.npy", n)
        arguments = [f"--arg=@{scratch}/n.npy", "--arg=empty:4x512", f"--arg={d}", f"--save=1={scratch}/out.npy"]
        subprocess.run(["tt-run", path, f"--device={device}", *arguments], check=True)
        np.testing.assert_array_equal(np.load(f"{scratch}/out.npy").view(np.int32), expected, f"divisor {d}")

"""The command line of the scripts that check seeded random kernels."""

import argparse
import tempfile
from pathlib import Path


def check_seeds(check, description, tally):
    """Calls check(seed, options, folder), which exits on a fault, and says how often it returned true."""
    parser = argparse.ArgumentParser(description=description)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, required=True)
    parser.add_argument("--target", default="sm_90a")
    parser.add_argument("--device", default="interp")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder:
        seeds = range(options.first, options.first + options.count)
        count = sum(check(seed, options, Path(folder)) for seed in seeds)
    print(f"{options.count} agree, {count} {tally}")

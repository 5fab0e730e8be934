#!/usr/bin/env python3
"""Times Triton's PTX for sm_80 against that of Tiletools, on a newer GPU whose driver compiles both.

Needs PyTorch and Triton. Both sides start from the same Triton IR, and are timed alike.
"""

import argparse
import fnmatch
import tempfile
import time
from collections.abc import Callable
from pathlib import Path
from typing import Any

import compare
import torch
import triton
from triton.backends.compiler import GPUTarget

SQUARE = compare.SQUARE | {"BK": 32}
CASES: dict[str, Callable[[], compare.Case]] = {
    "matmul_128x256x64": lambda: compare.wrapped(4096, 4096, 4096, compare.WIDE),
    "matmul_128x128x32": lambda: compare.batched(8, 1024, SQUARE),
    "attention_d128": lambda: compare.grouped_heads(8, 4, 4096, 128, 64),
    "attention_d64": lambda: compare.grouped_heads(16, 4, 4096, 64, 64),
}


def run_triton(case: compare.Case) -> tuple[float, str]:
    """Microseconds, and the kernel's IR."""

    def launch() -> Any:
        return case.kernel[case.grid](*case.arguments, **case.settings)

    kernel = case.kernel.warmup(*case.arguments, grid=case.grid, **case.settings)
    if ".target sm_80" not in kernel.asm["ptx"]:
        raise SystemExit("Triton did not compile for sm_80")
    kernel.kernel = kernel.asm["ptx"].encode()  # the driver takes PTX wherever it takes a cubin
    launch()
    torch.cuda.synchronize()
    time.sleep(0.7)
    return 1000 * triton.testing.do_bench(launch, warmup=3, rep=20, return_mode="median"), kernel.asm["ttir"]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="cases, with wildcards")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the folder of the tools")
    options = parser.parse_args()
    triton.runtime.driver.active.get_current_target = lambda: GPUTarget("cuda", 80, 32)
    print(f"{'TFLOP/s':24}{'Triton':>10}{'Tiletools':>10}{'ratio':>8}")
    for name, make in CASES.items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.names):
            continue
        case = make()
        theirs, ir = run_triton(case)
        with tempfile.TemporaryDirectory() as folder:
            ours = compare.run_tiletools(case, ir, options.bin, Path(folder), "sm_80")
        print(
            f"{name:24}{case.flops / theirs / 1e6:10.0f}{case.flops / ours / 1e6:10.0f}{theirs / ours:8.2f}", flush=True
        )


if __name__ == "__main__":
    main()

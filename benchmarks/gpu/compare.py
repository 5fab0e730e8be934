#!/usr/bin/env python3
"""Times the launches of cases.py as Triton compiles them and as Tiletools does. Needs an H100, PyTorch and Triton.

With --target=sm_80, both sides make PTX for that chip, and the driver compiles it.
"""

import argparse
import fnmatch
import json
import subprocess
import tempfile
import time
from pathlib import Path
from typing import Any

import numpy
import torch
import triton
from cases import CASES, OLDER_CASES, Case
from triton.backends.compiler import GPUTarget

RAW = {torch.float8_e4m3fn: torch.uint8}


def run_triton(case: Case, target: str) -> tuple[float, str]:
    """Microseconds, timed as tt-run does, and the kernel's IR."""

    def launch() -> Any:
        return case.kernel[case.grid](*case.arguments, **case.settings)

    kernel = case.kernel.warmup(*case.arguments, grid=case.grid, **case.settings)
    if f".target {target}" not in kernel.asm["ptx"]:
        raise SystemExit(f"Triton did not compile for {target}")
    if target == "sm_80":
        kernel.kernel = kernel.asm["ptx"].encode()  # the driver takes PTX wherever it takes a cubin
    launch()
    torch.cuda.synchronize()
    time.sleep(0.7)
    median = triton.testing.do_bench(launch, warmup=3, rep=20, return_mode="median")
    case.arguments[case.output].zero_()
    launch()
    return 1000 * median, kernel.asm["ttir"]


def run_tiletools(case: Case, ir: str, tools: Path, folder: Path, target: str) -> float:
    """Microseconds. The output must agree with the one that Triton left in the case."""
    flags = [f"--grid={','.join(map(str, case.grid))}", f"--benchmark={folder}/time.json"]
    passed = 0
    for i, argument in enumerate(case.arguments):
        if i == case.output:
            flags.append(f"--save={passed}={folder}/output.npy")
        if torch.is_tensor(argument):
            tensor = torch.zeros_like(argument) if i == case.output else argument
            numpy.save(folder / f"{i}.npy", tensor.view(RAW.get(tensor.dtype, tensor.dtype)).detach().cpu().numpy())
            flags.append(f"--arg=@{folder}/{i}.npy")
        elif argument == 1:
            continue  # Triton compiles it in
        else:
            flags.append(f"--arg={argument}")
        passed += 1
    hints = [f"--num-{name}={case.settings[f'num_{name}']}" for name in ("warps", "stages")]
    text = ir.encode()
    for tool, options in (("tt-opt", [f"--target={target}", *hints]), ("tt-translate", []), ("tt-run", flags)):
        text = subprocess.check_output([tools / tool, *options], input=text, timeout=30)
    expected = case.arguments[case.output].float().cpu().numpy()
    error = numpy.linalg.norm(numpy.load(folder / "output.npy") - expected) / numpy.linalg.norm(expected)
    if not error < 2e-3:
        raise SystemExit(f"the results differ by {error:.2g} of their norm")
    return float(json.loads((folder / "time.json").read_text())["median_us"])


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("names", nargs="*", default=["*"], help="cases, with wildcards")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the folder of the tools")
    parser.add_argument("--target", choices=["sm_90a", "sm_80"], default="sm_90a")
    options = parser.parse_args()
    if options.target == "sm_80":
        triton.runtime.driver.active.get_current_target = lambda: GPUTarget("cuda", 80, 32)
    print(f"{'TFLOP/s':24}{'Triton':>10}{'Tiletools':>10}{'ratio':>8}")
    for name, make in (OLDER_CASES if options.target == "sm_80" else CASES).items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.names):
            continue
        case = make()
        theirs, ir = run_triton(case, options.target)
        with tempfile.TemporaryDirectory() as folder:
            ours = run_tiletools(case, ir, options.bin, Path(folder), options.target)
        print(
            f"{name:24}{case.flops / theirs / 1e6:10.0f}{case.flops / ours / 1e6:10.0f}{theirs / ours:8.2f}", flush=True
        )


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Times the kernels of kernels.py as Triton compiles them and as Tiletools does. Needs an H100, PyTorch and Triton."""

import argparse
import fnmatch
import json
import subprocess
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import kernels
import numpy
import templates
import torch
import triton
from torch.nn.attention.flex_attention import create_block_mask, flex_attention
from triton import cdiv

WIDE = {"BM": 128, "BN": 256, "BK": 64, "num_warps": 8, "num_stages": 3}
SQUARE = {"BM": 128, "BN": 128, "BK": 64, "num_warps": 4, "num_stages": 4}
SMALL = {"BM": 64, "BN": 64, "BK": 32, "num_warps": 4, "num_stages": 4}


@dataclass
class Case:
    kernel: Any
    grid: tuple[int, ...]
    arguments: list[Any]
    output: int  # its place among the arguments
    settings: dict[str, int]
    flops: int


def halves(*shape: int) -> Any:
    return torch.randn(shape, device="cuda").half()


def tiles(m: int, n: int, settings: dict[str, int]) -> tuple[int]:
    return (cdiv(m, settings["BM"]) * cdiv(n, settings["BN"]),)


def wrapped(m: int, n: int, k: int, settings: dict[str, int], fused: bool = False) -> Case:
    arguments = [halves(m, k), halves(k, n), halves(n), halves(m, n), m, n, k, k, 1, n, 1, n, 1]
    return Case(kernels.wrapped, tiles(m, n, settings), arguments, 3, settings | {"FUSED": fused}, 2 * m * n * k)


def block_pointers(n: int) -> Case:
    arguments = [halves(n, n), halves(n, n), halves(n, n), n, n, n]
    return Case(kernels.block_pointers, tiles(n, n, WIDE), arguments, 2, WIDE, 2 * n**3)


def batched(count: int, n: int, settings: dict[str, int]) -> Case:
    arguments = [*(halves(count, n, n) for _ in range(3)), n, n, n, n * n, n * n, n * n]
    grid = (cdiv(n, settings["BM"]), cdiv(n, settings["BN"]), count)
    return Case(kernels.batched, grid, arguments, 2, settings, 2 * count * n**3)


def experts(count: int, m: int, n: int, k: int) -> Case:
    bands = cdiv(m, WIDE["BM"])
    chosen = (torch.arange(bands, device="cuda") * count // bands).int()
    arguments = [halves(m, k), halves(count, n, k), chosen, halves(m, n), m, n, k]
    return Case(kernels.experts, tiles(m, n, WIDE), arguments, 3, WIDE, 2 * m * n * k)


def grouped_heads(heads: int, share: int, length: int, d: int, columns: int) -> Case:
    tensors = [halves(count, length, d) for count in (heads, heads // share, heads // share, heads)]
    settings = {"SHARE": share, "D": d, "BM": 128, "BN": columns, "num_warps": 8, "num_stages": 3}
    arguments = [*tensors, length, length * d, length * d]
    return Case(kernels.grouped_heads, (cdiv(length, 128), heads), arguments, 3, settings, 4 * heads * length**2 * d)


def routed(count: int, m: int, n: int, k: int, settings: dict[str, int]) -> Case:
    bands = cdiv(m, settings["BM"])
    chosen = (torch.arange(bands, device="cuda") * count // bands).int()
    arguments = [
        halves(m, k),
        halves(count, n, k),
        chosen,
        torch.randperm(m, device="cuda").int(),
        halves(m, n),
        m,
        n,
        k,
    ]
    return Case(kernels.routed, tiles(m, n, settings), arguments, 4, settings, 2 * m * n * k)


def paged(heads: int, length: int, d: int, rows: int, columns: int) -> Case:
    q, k, v, out = (halves(heads, length, d) for _ in range(4))
    pages = torch.randperm(heads * length // columns, device="cuda").int()
    lengths = torch.full((heads,), length - 5, device="cuda").int()
    settings = {"D": d, "BM": rows, "BN": columns, "num_warps": 8 if d > 64 else 4, "num_stages": 3}
    arguments = [q, k, v, pages, lengths, out, length]
    return Case(kernels.paged, (length // rows, heads), arguments, 5, settings, 4 * heads * length**2 * d)


def template(flops: int, function: Callable[..., Any], *inputs: Any) -> Case:
    kernel, grid, arguments, hints = templates.catch(function, *inputs)
    return Case(kernel, grid, arguments, len(arguments) - 1, hints, flops)


def template_linear(m: int, n: int, k: int) -> Case:
    return template(2 * m * n * k, lambda x, w, b: torch.relu(x @ w + b), halves(m, k), halves(k, n), halves(n))


def template_flex(heads: int, length: int, d: int) -> Case:
    mask = create_block_mask(lambda batch, head, row, column: row >= column, None, None, length, length)
    tensors = [halves(1, heads, length, d) for _ in range(3)]
    return template(2 * heads * length**2 * d, lambda q, k, v: flex_attention(q, k, v, block_mask=mask), *tensors)


CASES: dict[str, Callable[[], Case]] = {
    "wrapped": lambda: wrapped(4096, 4096, 4096, WIDE),
    "wrapped_ragged": lambda: wrapped(3000, 5008, 2064, SQUARE),
    "wrapped_small_tiles": lambda: wrapped(1024, 1024, 1024, SMALL),
    "bias_and_activation": lambda: wrapped(8192, 4096, 1024, WIDE, fused=True),
    "block_pointers": lambda: block_pointers(4096),
    "batched": lambda: batched(32, 1024, SQUARE),
    "experts": lambda: experts(8, 8192, 4096, 2048),
    "grouped_heads_d128": lambda: grouped_heads(32, 4, 4000, 128, 128),
    "grouped_heads_d64": lambda: grouped_heads(32, 8, 3001, 64, 64),
    "routed": lambda: routed(8, 8192, 4096, 2048, WIDE),
    "routed_small_tiles": lambda: routed(8, 4096, 2048, 1024, SMALL | {"BN": 128, "BK": 64}),
    "paged_d128": lambda: paged(32, 4096, 128, 128, 128),
    "paged_d128_short_pages": lambda: paged(32, 4096, 128, 128, 64),
    "paged_d64": lambda: paged(32, 4096, 64, 128, 64),
    "template_flex_d128": lambda: template_flex(32, 4096, 128),
    "template_flex_d64": lambda: template_flex(32, 4096, 64),
    "template_linear": lambda: template_linear(4096, 4096, 2048),
}


def run_triton(case: Case) -> tuple[float, str]:
    """Microseconds, timed as tt-run does, and the kernel's IR."""

    def launch() -> Any:
        return case.kernel[case.grid](*case.arguments, **case.settings)

    ir = launch().asm["ttir"]
    torch.cuda.synchronize()
    time.sleep(0.7)
    return 1000 * triton.testing.do_bench(launch, warmup=3, rep=20, return_mode="median"), ir


def run_tiletools(case: Case, ir: str, tools: Path, folder: Path, target: str = "sm_90a") -> float:
    """Microseconds. The output must agree with the one that Triton left in the case."""
    flags = [f"--grid={','.join(map(str, case.grid))}", f"--benchmark={folder}/time.json"]
    passed = 0
    for i, argument in enumerate(case.arguments):
        if i == case.output:
            flags.append(f"--save={passed}={folder}/output.npy")
        if torch.is_tensor(argument):
            numpy.save(folder / f"{i}.npy", (argument * (i != case.output)).cpu().numpy())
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
    options = parser.parse_args()
    print(f"{'TFLOP/s':24}{'Triton':>10}{'Tiletools':>10}{'ratio':>8}")
    for name, make in CASES.items():
        if not any(fnmatch.fnmatch(name, pattern) for pattern in options.names):
            continue
        case = make()
        theirs, ir = run_triton(case)
        with tempfile.TemporaryDirectory() as folder:
            ours = run_tiletools(case, ir, options.bin, Path(folder))
        print(
            f"{name:24}{case.flops / theirs / 1e6:10.0f}{case.flops / ours / 1e6:10.0f}{theirs / ours:8.2f}", flush=True
        )


if __name__ == "__main__":
    main()

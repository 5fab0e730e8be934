#!/usr/bin/env python3
"""Checks and times Linalg ops of odd, dynamic and transposed shapes on the CPU: the tools on PATH against PyTorch.

The peak is that of a loop of independent f32 multiply-adds on all cores, timed in the same run, and that of
summing 512 MB. The two sides take turns, and the best of three rounds counts.
"""

import argparse
import fnmatch
import functools
import json
import os
import statistics
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

import numpy
import torch
from torch.nn import functional

ROUNDS = 3
NAMES = {torch.float64: "f64", torch.float32: "f32", torch.bfloat16: "bf16", torch.int8: "i8", torch.int32: "i32"}


@dataclass
class Case:
    inputs: list[torch.Tensor]  # %a, %b and %c
    depth: int  # multiply-adds for each element of the result
    body: str  # makes %r from the inputs, %empty and %zeros; T0, T1, T2 and TR stand for their types
    peer: Callable[..., Any]
    reference: Callable[..., Any] | None = None  # if the peer gives another type
    dynamic: bool = False
    sizes: list[tuple[int, int]] = field(
        default_factory=list
    )  # if so, the input and dimension for each of the result's
    constants: list[int] = field(default_factory=list)  # the inputs that are part of the program


def random(dtype: torch.dtype, *shape: int) -> torch.Tensor:
    return torch.randint(-128, 128, shape, dtype=dtype) if dtype == torch.int8 else torch.randn(*shape).to(dtype)


def product(
    m: int, n: int, k: int, flip: str = "", dtype: torch.dtype = torch.float32, batch: int = 0, **options: Any
) -> Case:
    """`flip` names the inputs that lie transposed in memory."""
    shapes = [(k, m) if "a" in flip else (m, k), (n, k) if "b" in flip else (k, n)]
    maps = ["k, i" if "a" in flip else "i, k", "j, k" if "b" in flip else "k, j", "i, j"]
    outer, first, name = ([batch], "h, ", "batch_matmul") if batch else ([], "", "matmul")
    listed = ", ".join(f"affine_map<({first}i, j, k) -> ({first}{m})>" for m in maps)
    body = f"%r = linalg.{name} indexing_maps = [{listed}] ins(%a, %b : T0, T1) outs(%zeros : TR) -> TR"

    def peer(a: Any, b: Any) -> Any:
        multiply = torch._int_mm if a.dtype == torch.int8 else torch.matmul
        return multiply(a.mT if "a" in flip else a, b.mT if "b" in flip else b)

    reference = (lambda a, b: peer(a.float(), b.float())) if dtype == torch.bfloat16 else None
    sizes = [(0, 0)] * len(outer) + [(0, len(outer) + ("a" in flip)), (1, len(outer) + ("b" not in flip))]
    return Case([random(dtype, *outer, *shape) for shape in shapes], k, body, peer, reference, sizes=sizes, **options)


def convolution(
    last: bool,
    channels: int,
    side: int,
    stride: int = 1,
    depthwise: bool = False,
    window: int = 3,
    images: int = 4,
    filters: int = 0,
    constant: bool = True,
) -> Case:
    """On padded images, with a bias and ReLU. `last` tells where the channels are."""
    filters = filters or channels
    image = torch.randn(images, channels, side + window - 1, side + window - 1)
    weights = torch.randn(filters, 1 if depthwise else channels, window, window)
    given = weights.contiguous(memory_format=torch.channels_last) if last else weights
    stored = weights.permute(2, 3, 1, 0) if last else weights
    name = [["conv_2d_nchw_fchw", "conv_2d_nhwc_hwcf"], ["depthwise_conv_2d_nchw_chw", "depthwise_conv_2d_nhwc_hwc"]]
    whole, bias = "affine_map<(n, x, y, z) -> (n, x, y, z)>", f"affine_map<(n, x, y, z) -> ({'z' if last else 'x'})>"
    body = f"""%p = linalg.{name[depthwise][last]} {{strides = dense<{stride}> : tensor<2xi64>}}
      ins(%a, %b : T0, T1) outs(%zeros : TR) -> TR
  %r = linalg.generic {{indexing_maps = [{whole}, {bias}, {whole}], iterator_types = {json.dumps(["parallel"] * 4)}}}
      ins(%p, %c : TR, T2) outs(%empty : TR) {{
  ^bb0(%x: f32, %y: f32, %old: f32):
    %sum = arith.addf %x, %y : f32
    %positive = arith.maximumf %sum, %zero : f32
    linalg.yield %positive : f32
  }} -> TR"""

    def peer(a: Any, _: Any, c: Any) -> Any:
        a = a.permute(0, 3, 1, 2) if last else a
        result = functional.conv2d(a, given, c, stride, groups=channels if depthwise else 1).relu_()
        return result.permute(0, 2, 3, 1) if last else result

    inputs = [
        image.permute(0, 2, 3, 1) if last else image,
        stored.squeeze(2 if last else 1) if depthwise else stored,
        torch.randn(filters),
    ]
    constants = [1] if constant else []
    return Case([x.contiguous() for x in inputs], weights[0].numel(), body, peer, constants=constants)


CASES: dict[str, Callable[[], Case]] = {
    "square-2048": lambda: product(2048, 2048, 2048),
    "odd-1021x1019x1013": lambda: product(1021, 1019, 1013),
    "odd-67x71x73": lambda: product(67, 71, 73),
    "odd-3001x19x515": lambda: product(3001, 19, 515),
    "odd-1x4097x1025": lambda: product(1, 4097, 1025),
    "odd-4097x1x1025": lambda: product(4097, 1, 1025),
    "deep-64x64x65536": lambda: product(64, 64, 65536),
    "dynamic-1024": lambda: product(1024, 1024, 1024, dynamic=True),
    "dynamic-1000x777x555": lambda: product(1000, 777, 555, dynamic=True),
    "dynamic-5x3000x700": lambda: product(5, 3000, 700, dynamic=True),
    "dynamic-300": lambda: product(300, 300, 300, dynamic=True),
    "dynamic-2000x100x500": lambda: product(2000, 100, 500, dynamic=True),
    "dynamic-4096x1x1024": lambda: product(4096, 1, 1024, dynamic=True),
    "dynamic-transposed-b-32x4096x1024": lambda: product(32, 4096, 1024, "b", dynamic=True),
    "batch-12-of-197x64x197": lambda: product(197, 64, 197, batch=12),
    "dynamic-batch-12-of-197x197x64": lambda: product(197, 197, 64, "b", batch=12, dynamic=True),
    "dynamic-batch-500-of-17x19x23": lambda: product(17, 19, 23, batch=500, dynamic=True),
    "transposed-a-1024x16x1024": lambda: product(1024, 16, 1024, "a"),
    "transposed-a-1024": lambda: product(1024, 1024, 1024, "a"),
    "transposed-b-1024": lambda: product(1024, 1024, 1024, "b"),
    "transposed-both-1000x777x555": lambda: product(1000, 777, 555, "ab"),
    "transposed-b-8x4096x1024": lambda: product(8, 4096, 1024, "b"),
    "transposed-b-48x4096x4096": lambda: product(48, 4096, 4096, "b"),
    "weights-32x3072x768": lambda: product(32, 3072, 768, "b", constants=[1]),
    "bf16-1024": lambda: product(1024, 1024, 1024, dtype=torch.bfloat16),
    "f64-1000x777x555": lambda: product(1000, 777, 555, dtype=torch.float64),
    "i8-1024": lambda: product(1024, 1024, 1024, dtype=torch.int8),
    "channels-first-64x56": lambda: convolution(False, 64, 56),
    "channels-first-256x14": lambda: convolution(False, 256, 14),
    "channels-first-128x56-stride-2": lambda: convolution(False, 128, 56, 2),
    "channels-first-3x224-7x7-stride-2": lambda: convolution(False, 3, 224, 2, window=7, images=1, filters=64),
    "channels-first-37x29-variable": lambda: convolution(False, 37, 29, images=2, filters=53, constant=False),
    "channels-last-64x56": lambda: convolution(True, 64, 56),
    "channels-last-16x32-5x5-variable": lambda: convolution(True, 16, 32, window=5, filters=32, constant=False),
    "depthwise-first-144x56": lambda: convolution(False, 144, 56, depthwise=True),
    "depthwise-first-144x56-stride-2": lambda: convolution(False, 144, 56, 2, depthwise=True),
    "depthwise-last-144x56": lambda: convolution(True, 144, 56, depthwise=True),
}


def as_numpy(tensor: torch.Tensor) -> Any:
    return (tensor.view(torch.uint16) if tensor.dtype == torch.bfloat16 else tensor).numpy()


def source_of(case: Case, result: torch.Tensor) -> str:
    def type_of(tensor: torch.Tensor) -> str:
        return "tensor<" + "".join("?x" if case.dynamic else f"{n}x" for n in tensor.shape) + NAMES[tensor.dtype] + ">"

    parameters, lines = [], []
    for i, tensor in enumerate(case.inputs):
        if i in case.constants:
            lines.append(f'%{"abc"[i]} = arith.constant dense<"0x{as_numpy(tensor).tobytes().hex()}"> : T{i}')
        else:
            parameters.append(f"%{'abc'[i]}: T{i}")
    if case.dynamic:
        for n, (i, dim) in enumerate(case.sizes):
            lines += [f"%d{n} = arith.constant {dim} : index", f"%n{n} = tensor.dim %{'ab'[i]}, %d{n} : T{i}"]
    sizes = ", ".join(f"%n{n}" for n in range(result.dim() if case.dynamic else 0))
    element, declarations = NAMES[result.dtype], "\n".join(lines)
    text = f"""func.func @main({", ".join(parameters)}) -> TR {{
  {declarations}
  %zero = arith.constant {"0" if element == "i32" else "0.0"} : {element}
  %empty = tensor.empty({sizes}) : TR
  %zeros = linalg.fill ins(%zero : {element}) outs(%empty : TR) -> TR
  {case.body}
  return %r : TR
}}"""
    for name, tensor in zip(["TR", "T0", "T1", "T2"], [result, *case.inputs], strict=False):
        text = text.replace(name, type_of(tensor))
    return text


@functools.lru_cache(1)
def compiled(source: str, *flags: str) -> bytes:
    stream = source.encode()
    for command in (["tt-opt", "--target=cpu", *flags], ["tt-translate"]):
        stream = subprocess.run(command, input=stream, stdout=subprocess.PIPE, check=True).stdout
    return stream


def seconds_of_ours(source: str, flags: list[str], run_flags: list[str], scratch: Path) -> float:
    command = ["tt-run", f"--result=0={scratch}/out.npy", f"--benchmark={scratch}/time.json", *run_flags]
    subprocess.run(command, input=compiled(source, *flags), check=True)
    return float(json.loads((scratch / "time.json").read_text())["median_us"]) / 1e6


def seconds_of_peer(case: Case) -> float:
    times: list[float] = []
    while len(times) < 6 or sum(times) < 0.4:
        start = time.perf_counter()
        case.peer(*case.inputs)
        times.append(time.perf_counter() - start)
    time.sleep(0.1)  # its threads spin for a while
    return statistics.median(times[1:])


def measure_peak(flags: list[str], scratch: Path) -> float:
    """In GFLOP/s. Twelve registers of sums fit every processor."""
    lanes = 12 * (16 if "avx512f" in Path("/proc/cpuinfo").read_text() and not flags else 8)
    tasks, steps, vector = 64 * len(os.sched_getaffinity(0)), 20000, f"vector<{lanes}xf32>"
    source = f"""func.func @main(%in: memref<{tasks}x{lanes}xf32>, %x: f32) -> memref<{tasks}x{lanes}xf32> {{
  %c0 = arith.constant 0 : index
  %c1 = arith.constant 1 : index
  %tasks = arith.constant {tasks} : index
  %steps = arith.constant {steps} : index
  %xs = vector.broadcast %x : f32 to {vector}
  scf.parallel (%i) = (%c0) to (%tasks) step (%c1) {{
    %first = vector.load %in[%i, %c0] : memref<{tasks}x{lanes}xf32>, {vector}
    %last = scf.for %k = %c0 to %steps step %c1 iter_args(%sums = %first) -> {vector} {{
      %next = vector.fma %xs, %xs, %sums : {vector}
      scf.yield %next : {vector}
    }}
    vector.store %last, %in[%i, %c0] : memref<{tasks}x{lanes}xf32>, {vector}
  }}
  return %in : memref<{tasks}x{lanes}xf32>
}}"""
    numpy.save(scratch / "0.npy", numpy.zeros((tasks, lanes), "f4"))
    return (
        2e-9 * tasks * steps * lanes / seconds_of_ours(source, flags, [f"--arg=@{scratch}/0.npy", "--arg=1"], scratch)
    )


def measure_bandwidth(flags: list[str], scratch: Path) -> float:
    """In GB/s. Sums of columns read several rows at once, which is faster than one stream."""
    rows, columns = 1024, 131072 + 80
    whole, sums = f"tensor<{rows}x{columns}xi32>", f"tensor<{columns}xi32>"
    source = f"""func.func @main(%a: {whole}) -> {sums} {{
  %zeros = arith.constant dense<0> : {sums}
  %r = linalg.reduce {{arith.addi}} ins(%a : {whole}) outs(%zeros : {sums}) dimensions = [0]
  return %r : {sums}
}}"""
    return 4e-9 * rows * columns / seconds_of_ours(source, flags, [f"--arg=empty:{rows}x{columns}"], scratch)


def measure(name: str, options: argparse.Namespace, peak: float, scratch: Path) -> bool:
    case = CASES[name]()
    want = (case.reference or case.peer)(*case.inputs)
    given = [i for i in range(len(case.inputs)) if i not in case.constants]
    for i in given:
        numpy.save(scratch / f"{i}.npy", as_numpy(case.inputs[i]))
    source, arguments = source_of(case, want), [f"--arg=@{scratch}/{i}.npy" for i in given]
    work = 2e-9 * want.numel() * case.depth
    ours = peer = one = 0.0
    for _ in range(ROUNDS):
        if name.startswith("square"):
            one = max(one, work / seconds_of_ours(source, options.flags, [*arguments, "--threads=1"], scratch))
        ours = max(ours, work / seconds_of_ours(source, options.flags, arguments, scratch))
        peer = float("nan") if options.alone else max(peer, work / seconds_of_peer(case))
    error = (torch.from_numpy(numpy.load(scratch / "out.npy")).double() - want).norm() / want.double().norm()
    print(f"{name:34}{peer:9.1f}{ours:9.1f}{ours / peer:7.2f}{ours / peak:7.0%}{'' if error < 1e-5 else '  WRONG'}")
    if one:
        print(f"{'  on one core':43}{one:9.1f}  all cores are {ours / one:.2f} times as fast")
    return bool(error < 1e-5)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="names of cases, with wildcards")
    parser.add_argument("--cpu", help="the processor to compile for")
    parser.add_argument("--alone", action="store_true", help="do not time PyTorch")
    options = parser.parse_args()
    options.flags = [f"--cpu={options.cpu}"] if options.cpu else []
    names = [name for name in CASES if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)]
    torch.manual_seed(0)
    with tempfile.TemporaryDirectory() as folder:
        peak = measure_peak(options.flags, Path(folder))
        print(f"The peak is {peak:.1f} GFLOP/s, and {measure_bandwidth(options.flags, Path(folder)):.1f} GB/s")
        print(f"{'GFLOP/s':34}{'PyTorch':>9}{'ours':>9}{'ratio':>7}{'peak':>7}")
        return sum(not measure(name, options, peak, Path(folder)) for name in names)


if __name__ == "__main__":
    sys.exit(main())

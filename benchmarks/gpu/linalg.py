#!/usr/bin/env python3
"""Checks and times small Linalg programs against eager PyTorch. Needs an NVIDIA GPU, PyTorch and Triton."""

import argparse
import fnmatch
import json
import subprocess
import sys
import tempfile
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import torch
from torch.nn import functional
from triton.testing import do_bench


@dataclass
class Case:
    shapes: list[tuple[int, ...]]  # of %a, %b and %c
    result: tuple[int, ...]
    element: str
    body: str  # makes %r from those, %empty and %zeros; T0, T1, T2 and TR stand for their types
    reference: Callable[..., Any]
    baseline: Callable[..., Any] | None = None  # what is timed, if not the reference


def bias_relu(source: str, rank: int) -> str:
    dims = ", ".join(f"d{i}" for i in range(rank))
    whole = f"affine_map<({dims}) -> ({dims})>"
    return f"""
  %r = linalg.generic {{indexing_maps = [{whole}, affine_map<({dims}) -> (d{rank - 1})>, {whole}],
                       iterator_types = {json.dumps(["parallel"] * rank)}}}
      ins({source}, %c : TR, T2) outs(%empty : TR) {{
  ^bb0(%x: ELEMENT, %y: ELEMENT, %o: ELEMENT):
    %s = arith.addf %x, %y : ELEMENT
    %t = arith.maximumf %s, %zero : ELEMENT
    linalg.yield %t : ELEMENT
  }} -> TR"""


def dense(n: int, element: str) -> Case:
    """The baseline is cuBLAS's plain matmul."""
    body = "%p = linalg.matmul ins(%a, %b : T0, T1) outs(%zeros : TR) -> TR" + bias_relu("%p", 2)
    return Case(
        [(n, n), (n, n), (n,)], (n, n), element, body, lambda a, b, c: (a @ b + c).relu(), lambda a, b, _: a @ b
    )


def convolution(n: int, side: int, channels: int) -> Case:
    padded = f"tensor<{n}x{side + 2}x{side + 2}x{channels}xf16>"
    body = f"""%w = tensor.pad %a low[0, 1, 1, 0] high[0, 1, 1, 0] {{
  ^bb0(%i: index, %j: index, %k: index, %l: index):
    tensor.yield %zero : f16
  }} : T0 to {padded}
  %p = linalg.conv_2d_nhwc_fhwc ins(%w, %b : {padded}, T1) outs(%zeros : TR) -> TR""" + bias_relu("%p", 4)

    def reference(a: Any, b: Any, c: Any) -> Any:
        return functional.conv2d(a.permute(0, 3, 1, 2), b.permute(0, 3, 1, 2), c, padding=1).relu().permute(0, 2, 3, 1)

    image = (n, side, side, channels)
    return Case([image, (channels, 3, 3, channels), (channels,)], image, "f16", body, reference)


SQUARE = (4096, 4096)
CASES = {
    "dense-f16-4096": dense(4096, "f16"),
    "dense-f16-1000": dense(1000, "f16"),
    "dense-f32-2048": dense(2048, "f32"),
    "skinny-f32": Case(
        [(32, 3072), (768, 3072)],
        (32, 768),
        "f32",
        "%r = linalg.matmul_transpose_b ins(%a, %b : T0, T1) outs(%zeros : TR) -> TR",
        lambda a, b: a @ b.T,
    ),
    "batched-f16": Case(
        [(32, 512, 512)] * 2,
        (32, 512, 512),
        "f16",
        "%r = linalg.batch_matmul ins(%a, %b : T0, T1) outs(%zeros : TR) -> TR",
        lambda a, b: a @ b,
    ),
    "convolution-f16": convolution(32, 28, 128),
    "attention-f16": Case(
        [(32, 2048, 128)] * 3,
        (32, 2048, 128),
        "f16",
        "%r = tm_tensor.attention ins(%a, %b, %c : T0, T1, T2) outs(%empty : TR) -> TR",
        lambda a, b, c: functional.scaled_dot_product_attention(a[None], b[None], c[None])[0],
    ),
    "softmax": Case(
        [SQUARE],
        SQUARE,
        "f32",
        "%r = linalg.softmax dimension(1) ins(%a : T0) outs(%empty : TR) -> TR",
        lambda a: a.softmax(1),
    ),
    "row-sums": Case(
        [SQUARE],
        (4096,),
        "f32",
        "%r = linalg.reduce { arith.addf } ins(%a : T0) outs(%zeros : TR) dimensions = [1]",
        lambda a: a.sum(1),
    ),
    "total": Case(
        [SQUARE],
        (),
        "f32",
        "%r = linalg.reduce { arith.maximumf } ins(%a : T0) outs(%zeros : TR) dimensions = [0, 1]",
        lambda a: a.max(),
    ),
    "transpose": Case(
        [SQUARE],
        SQUARE,
        "f32",
        "%r = linalg.transpose ins(%a : T0) outs(%empty : TR) permutation = [1, 0]",
        lambda a: a.T.contiguous(),
    ),
}


def program(case: Case) -> str:
    parameters = ", ".join(f"%{'abc'[i]}: T{i}" for i in range(len(case.shapes)))
    text = f"""func.func @main({parameters}) -> TR {{
  %zero = arith.constant 0.0 : ELEMENT
  %empty = tensor.empty() : TR
  %zeros = linalg.fill ins(%zero : ELEMENT) outs(%empty : TR) -> TR
  {case.body}
  return %r : TR
}}
"""
    for name, shape in [*enumerate(case.shapes), ("R", case.result)]:
        text = text.replace(f"T{name}", f"tensor<{'x'.join(map(str, [*shape, 'ELEMENT']))}>")
    return text.replace("ELEMENT", case.element)


def measure(name: str, case: Case, tools: Path, folder: Path) -> bool:
    dtype = torch.float16 if case.element == "f16" else torch.float32
    inputs = [torch.randn(shape, device="cuda", dtype=dtype) for shape in case.shapes]
    flags = [f"--result=0={folder}/r.npy", f"--benchmark={folder}/time.json"]
    for i, tensor in enumerate(inputs):
        numpy.save(folder / f"{i}.npy", tensor.cpu().numpy())
        flags.append(f"--arg=@{folder}/{i}.npy")
    text = program(case)
    for tool, words in (("tt-opt", ["--target=native"]), ("tt-translate", []), ("tt-run", flags)):
        done = subprocess.run([str(tools / tool), *words], input=text, text=True, capture_output=True, check=False)
        if done.returncode:
            print(f"{name:18} FAILED {done.stderr[:300]}", flush=True)
            return False
        text = done.stdout
    wanted = case.reference(*inputs).float()
    got = torch.from_numpy(numpy.load(folder / "r.npy")).cuda().float()
    error = float((got - wanted).abs().max() / wanted.abs().max())
    right = error <= (1e-2 if case.element == "f16" else 1e-4)
    ours = json.loads((folder / "time.json").read_text())["median_us"]
    theirs = 1e3 * do_bench(lambda: (case.baseline or case.reference)(*inputs), warmup=3, rep=20, return_mode="median")
    print(
        f"{name:18} {ours:9.1f} {theirs:9.1f} {theirs / ours:6.2f} {error:9.1e} {'' if right else 'WRONG'}", flush=True
    )
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("patterns", nargs="*", default=["*"], help="names of cases")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="folder of the three tools")
    options = parser.parse_args()
    torch.manual_seed(0)
    print(f"{'case':18} {'ours, us':>9} {'PyTorch':>9} {'speed':>6} {'error':>9}")
    chosen = [name for name in CASES if any(fnmatch.fnmatch(name, pattern) for pattern in options.patterns)]
    with tempfile.TemporaryDirectory() as folder:
        verdicts = [measure(name, CASES[name], options.bin, Path(folder)) for name in chosen]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

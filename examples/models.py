#!/usr/bin/env python3
"""Exports a pretrained model to Linalg, runs it on the CPU with the tools on PATH, and compares PyTorch's logits.

Needs `pip install torch torch-mlir transformers`, and downloads the weights from Hugging Face.
"""

import argparse
import json
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
import torch
import transformers
from torch_mlir import fx

TOLERANCE = 1e-4  # of the largest difference, relative to the largest logit


@dataclass
class Case:
    model: torch.nn.Module
    inputs: list[dict[str, torch.Tensor]]  # the model is exported for the first, and run on each
    dynamic_shapes: Any = None


class Logits(torch.nn.Module):  # type: ignore[misc]
    """Takes a model's inputs by position, and returns one tensor."""

    def __init__(self, case: Case) -> None:
        super().__init__()
        self.model, self.names = case.model.eval(), list(case.inputs[0])

    def forward(self, *inputs: torch.Tensor) -> torch.Tensor:
        return self.model(**dict(zip(self.names, inputs, strict=True))).logits


def resnet() -> Case:
    model = transformers.AutoModelForImageClassification.from_pretrained("microsoft/resnet-50")
    image = torch.randn(1, 3, 224, 224, generator=torch.Generator().manual_seed(0))
    return Case(model, [{"pixel_values": image}])


def bert() -> Case:
    name = "google-bert/bert-base-uncased"
    tokenize = transformers.AutoTokenizer.from_pretrained(name)
    tokens = tokenize("The capital of France is [MASK].", padding="max_length", max_length=32, return_tensors="pt")
    return Case(transformers.AutoModelForMaskedLM.from_pretrained(name), [dict(tokens)])


def gpt2() -> Case:
    name = "openai-community/gpt2"
    tokenize = transformers.AutoTokenizer.from_pretrained(name)
    texts = ["A compiler turns a program into", "One two three", "It rained all day, and then " * 6]
    inputs = [{"input_ids": tokenize(text, return_tensors="pt").input_ids} for text in texts]
    length = torch.export.Dim("length", min=2, max=1023)
    return Case(transformers.AutoModelForCausalLM.from_pretrained(name, use_cache=False), inputs, [({1: length},)])


MODELS: dict[str, Callable[[], Case]] = {"resnet-50": resnet, "bert": bert, "gpt2": gpt2}


def export(case: Case, path: Path) -> None:
    for layer in case.model.modules():  # torch-mlir takes buffers only from the state dictionary
        for name, buffer in list(layer.named_buffers(recurse=False)):
            layer.register_buffer(name, buffer, persistent=True)
    example = tuple(case.inputs[0].values())
    program = torch.export.export(Logits(case), example, dynamic_shapes=case.dynamic_shapes)
    module = fx.export_and_import(program, output_type="linalg-on-tensors")
    with path.open("w") as file:
        module.operation.print(file=file)


def run_tool(*command: str | Path) -> None:
    start = time.perf_counter()
    subprocess.run(command, check=True)
    print(f"  {command[0]}: {time.perf_counter() - start:.1f} s", flush=True)


def agrees(case: Case, inputs: dict[str, torch.Tensor], binary: Path, scratch: Path) -> bool:
    for name, tensor in inputs.items():
        np.save(scratch / f"{name}.npy", tensor.numpy())
    arguments = [f"--arg=@{scratch / name}.npy" for name in inputs]
    logits, timing = scratch / "logits.npy", scratch / "time.json"
    run_tool("tt-run", binary, "--entry=main", *arguments, f"--result=0={logits}", f"--benchmark={timing}")
    ours, theirs = np.load(logits), Logits(case)(*inputs.values()).numpy()
    error = np.abs(ours - theirs).max() / np.abs(theirs).max()
    milliseconds = json.loads(timing.read_text())["median_us"] / 1000
    print(f"  logits {ours.shape}: relative error {error:.1e}, {milliseconds:.0f} ms a call", flush=True)
    return bool(ours.shape == theirs.shape and error <= TOLERANCE)


def check(name: str, exports: Path, scratch: Path) -> bool:
    print(name, flush=True)
    case, source, lowered, binary = MODELS[name](), exports / f"{name}.mlir", scratch / "cpu.mlir", scratch / "bin.mlir"
    if not source.exists():
        export(case, source)
    run_tool("tt-opt", source, "--target=cpu", "-o", lowered)
    run_tool("tt-translate", lowered, "-o", binary)
    return all(agrees(case, inputs, binary, scratch) for inputs in case.inputs)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("models", nargs="+", choices=MODELS)
    parser.add_argument("--exports", type=Path, help="a folder that keeps each MODEL.mlir for later runs")
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as folder, torch.no_grad():
        scratch = Path(folder)
        exports = options.exports or scratch
        exports.mkdir(parents=True, exist_ok=True)
        return 0 if all(check(name, exports, scratch) for name in options.models) else 1


if __name__ == "__main__":
    sys.exit(main())

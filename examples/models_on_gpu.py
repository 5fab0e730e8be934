#!/usr/bin/env python3
"""Checks and times ResNet-50, BERT and GPT-2 against eager PyTorch, in f32 and with seeded weights.

`export` writes each model's Linalg, with its weights as arguments, and needs torch-mlir. `run` needs an NVIDIA GPU.
Both need PyTorch and transformers, and neither downloads anything.
"""

import argparse
import json
import re
import statistics
import subprocess
import sys
import time
from collections.abc import Callable
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy
import torch
import transformers

TOLERANCE = 1e-4  # of the largest difference, relative to the largest logit


@dataclass
class Case:
    model: torch.nn.Module
    inputs: list[dict[str, torch.Tensor]]  # the model is exported for the first, and run on each
    dynamic_shapes: Any = None


def resnet() -> Case:
    model = transformers.ResNetForImageClassification(transformers.ResNetConfig(num_labels=1000))
    return Case(model, [{"pixel_values": torch.randn(1, 3, 224, 224)}])


def bert() -> Case:
    places = torch.arange(32)[None]
    inputs = {
        "input_ids": torch.randint(30522, (1, 32)),
        "token_type_ids": (places >= 10).long(),
        "attention_mask": (places < 25).long(),
    }
    return Case(transformers.BertForMaskedLM(transformers.BertConfig()), [inputs])


def gpt2() -> Case:
    inputs = [{"input_ids": torch.randint(50257, (1, length))} for length in (6, 49, 256, 1000)]
    model = transformers.GPT2LMHeadModel(transformers.GPT2Config(use_cache=False))
    return Case(model, inputs, ({1: torch.export.Dim("length", min=2, max=1023)},))


MODELS: dict[str, Callable[[], Case]] = {"resnet-50": resnet, "bert": bert, "gpt2": gpt2}


def weights_of(model: torch.nn.Module) -> dict[str, torch.Tensor]:
    return dict(model.named_parameters()) | dict(model.named_buffers())


def export(name: str, folder: Path) -> None:
    from torch_mlir import fx

    case = MODELS[name]()
    weights = {key: weight.detach() for key, weight in weights_of(case.model.eval()).items()}

    class Logits(torch.nn.Module):  # type: ignore[misc]
        def forward(self, inputs: tuple[torch.Tensor, ...], values: tuple[torch.Tensor, ...]) -> torch.Tensor:
            named = dict(zip(case.inputs[0], inputs, strict=True))
            return torch.func.functional_call(case.model, dict(zip(weights, values, strict=True)), (), named).logits

    example = (tuple(case.inputs[0].values()), tuple(weights.values()))
    shapes = case.dynamic_shapes and (case.dynamic_shapes, (None,) * len(weights))
    module = fx.export_and_import(
        torch.export.export(Logits(), example, dynamic_shapes=shapes), output_type="linalg-on-tensors"
    )
    (folder / f"{name}.mlir").write_text(str(module))
    (folder / f"{name}.json").write_text(json.dumps(list(weights)))


def seeded_weights(model: torch.nn.Module, names: list[str]) -> list[Any]:
    """Biases and the statistics of norms start as 0 or 1, which would hide a fault in their use."""
    weights = weights_of(model)
    assert set(weights) == set(names), f"the export has other weights: {set(weights) ^ set(names)}"
    for weight in weights.values():
        if weight.is_floating_point() and weight.dim() == 1:
            weight += 0.2 * torch.rand_like(weight) - 0.1
    return [weights[name].detach().cpu().numpy() for name in names]


def with_constants(text: str, weights: list[Any]) -> str:
    """Turns the last parameters into constants, as an export of a trained model has them."""
    header = re.search(r"func\.func @main\((.*?)\)( -> .*\n)", text)
    assert header
    parameters = header[1].split(", ")
    inputs = len(parameters) - len(weights)
    lines = [p.replace(":", f" = arith.constant dense_resource<w{i}> :") for i, p in enumerate(parameters[inputs:])]
    blobs = ",\n".join(f'w{i}: "0x08000000{weight.tobytes().hex()}"' for i, weight in enumerate(weights))
    function = f"func.func @main({', '.join(parameters[:inputs])}){header[2]}" + "\n".join(lines) + "\n"
    resources = f"{{-# dialect_resources: {{ builtin: {{\n{blobs}\n}} }} #-}}\n"
    return text[: header.start()] + function + text[header.end() :] + resources


def as_flags(arrays: list[Any], stem: Path) -> list[str]:
    for i, array in enumerate(arrays):
        numpy.save(f"{stem}.{i}.npy", array)
    return [f"--arg=@{stem}.{i}.npy" for i in range(len(arrays))]


def eager_us(call: Callable[[], Any]) -> float:
    times = []
    for _ in range(30):
        start = time.perf_counter()
        call()
        torch.cuda.synchronize()
        times.append(1e6 * (time.perf_counter() - start))
    return statistics.median(times[5:])


def run(name: str, folder: Path, tools: Path, constants: bool) -> bool:
    with torch.device("cuda"):
        case = MODELS[name]()
    weights = seeded_weights(case.model.eval(), json.loads((folder / f"{name}.json").read_text()))
    text = (folder / f"{name}.mlir").read_text()
    source, lowered, binary, logits, timing = (
        folder / f"{name}.{kind}" for kind in ("full.mlir", "gpu.mlir", "bin.mlir", "logits.npy", "time.json")
    )
    source.write_text(with_constants(text, weights) if constants else text)
    subprocess.run([tools / "tt-opt", source, "--target=native", "-o", lowered], check=True)
    subprocess.run([tools / "tt-translate", lowered, "-o", binary], check=True)
    flags = [] if constants else as_flags(weights, folder / f"{name}.weight")
    right = True
    for number, inputs in enumerate(case.inputs):
        arrays = [tensor.cpu().numpy() for tensor in inputs.values()]
        arguments = as_flags(arrays, folder / f"{name}.input{number}") + flags
        subprocess.run(
            [tools / "tt-run", binary, *arguments, f"--result=0={logits}", f"--benchmark={timing}"], check=True
        )
        wanted = case.model(**inputs).logits.cpu().numpy()
        error = float(numpy.abs(numpy.load(logits) - wanted).max() / numpy.abs(wanted).max())
        ours = json.loads(timing.read_text())["median_us"]
        theirs = eager_us(lambda inputs=inputs: case.model(**inputs))  # type: ignore[misc]
        label, verdict = f"{name} {'x'.join(map(str, arrays[0].shape))}", "" if error <= TOLERANCE else "WRONG"
        print(f"{label:22} {ours:9.0f} {theirs:9.0f} {theirs / ours:6.2f} {error:9.1e} {verdict}", flush=True)
        right &= not verdict
    return right


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("step", choices=("export", "run"))
    parser.add_argument("folder", type=Path, help="for the exports, and all that is made of them")
    parser.add_argument("--models", nargs="+", choices=MODELS, default=list(MODELS))
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="folder of the three tools")
    parser.add_argument("--constants", action="store_true", help="compile the weights in, which takes longer")
    options = parser.parse_args()
    torch.manual_seed(0)
    torch.set_grad_enabled(False)
    torch.backends.cudnn.allow_tf32 = False
    if options.step == "export":
        options.folder.mkdir(parents=True, exist_ok=True)
        for name in options.models:
            export(name, options.folder)
        return 0
    print(f"{'case':22} {'ours, us':>9} {'PyTorch':>9} {'speed':>6} {'error':>9}")
    verdicts = [run(name, options.folder, options.bin, options.constants) for name in options.models]
    return 0 if all(verdicts) else 1


if __name__ == "__main__":
    sys.exit(main())

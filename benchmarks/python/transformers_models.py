#!/usr/bin/env python3
"""Hugging Face's GPT-2 and Llama under torch.compile, forward and backward, through Triton and through Tiletools.

Each model and compiler gets a process with empty caches. They compile side by side, and are then timed in turns.
"""

import argparse
import collections
import json
import multiprocessing
import os
import statistics
import tempfile
import time
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any

import numpy

MODELS = ("gpt2", "llama")
SIDES = ("triton", "tiletools")


def make_model(name: str) -> Any:
    import transformers

    if name == "gpt2":
        config = transformers.GPT2Config(n_layer=2, n_embd=768, n_head=12, resid_pdrop=0, embd_pdrop=0, attn_pdrop=0)
        return transformers.GPT2LMHeadModel(config)
    sizes = {"hidden_size": 1024, "intermediate_size": 2816, "num_attention_heads": 16, "num_key_value_heads": 4}
    return transformers.LlamaForCausalLM(transformers.LlamaConfig(num_hidden_layers=2, vocab_size=32000, **sizes))


def log_compilations(log: Path) -> None:
    """Times each call of triton.compile, from the Python source to the cubin, in this process or in a worker."""
    import triton

    def listen(*, times: Any, cache_hit: bool, **_: Any) -> None:
        if not cache_hit:
            stages = {"front end": times.ir_initialization, **dict(times.lowering_stages), "files": times.store_results}
            with log.open("a") as file:
                print(json.dumps(stages), file=file)

    triton.knobs.compilation.listener = listen


def serve(name: str, side: str, folder: Path, options: argparse.Namespace, pipe: Connection) -> None:
    """Sends the results of one step, and then the time of a step or of its kernels whenever it is asked."""
    os.environ.update(TORCHINDUCTOR_CACHE_DIR=str(folder), TRITON_CACHE_DIR=str(folder / "triton"))
    os.environ.update(TORCHINDUCTOR_COMPILE_THREADS="1")  # so that all compiling is seen here, and none overlaps
    import tiletools
    import torch
    import triton

    if side == "tiletools":
        tiletools.enable()
    # Triton hashes its own files once, before its first kernel and whichever compiler that is for.
    triton.runtime.cache.triton_key()
    log_compilations(folder / "log")
    torch.manual_seed(0)
    with torch.device("cuda"):
        model = make_model(name)
        tokens = torch.randint(model.config.vocab_size, (options.batch, options.length))
    compiled = torch.compile(model)

    def step() -> Any:
        model.zero_grad()
        with torch.autocast("cuda", torch.bfloat16, enabled=not options.float32):
            output = compiled(input_ids=tokens, labels=tokens, use_cache=False)
        output.loss.backward()
        return output

    output = step()
    gradients = [parameter.grad.flatten()[: 1 << 20] for parameter in model.parameters()]
    results = [x.detach().float().cpu().numpy() for x in (output.loss, output.logits[:, :16], *gradients)]
    pipe.send((results, [kernel.fallback for kernel in tiletools.report()]))
    while request := pipe.recv():
        if request == "kernels":
            from libraries import kernel_times

            pipe.send(kernel_times(step, {file.stem for file in (folder / "triton").glob("*/*.ttir")}))
            continue
        torch.cuda.synchronize()
        start = time.perf_counter()
        for _ in range(10):
            step()
        torch.cuda.synchronize()
        pipe.send((time.perf_counter() - start) * 100)


def compile_times(folder: Path) -> tuple[int, dict[str, float]]:
    lines = (folder / "log").read_text().splitlines()
    stages: dict[str, float] = collections.defaultdict(float)
    for line in lines:
        for stage, microseconds in json.loads(line).items():
            stages[stage] += microseconds / 1e6
    return len(lines), stages


def report(name: str, root: Path, first: dict[str, Any], times: dict[str, list[float]]) -> None:
    (theirs, _), (ours, fallbacks) = first["triton"], first["tiletools"]
    errors = [numpy.linalg.norm(x - y) / (numpy.linalg.norm(y) + 1e-30) for x, y in zip(ours, theirs, strict=True)]
    print(f"{name}: loss {theirs[0]:.6f} and {ours[0]:.6f}; logits differ by {errors[1]:.1e}", end=", ")
    print(f"gradients by {numpy.max(errors[2:]):.1e} at most", end="; ")
    print(f"{sum(map(bool, fallbacks))} of {len(fallbacks)} kernels left to Triton")
    for side in SIDES:
        count, stages = compile_times(root / name / side)
        parts = ", ".join(f"{stage} {seconds:.2f}" for stage, seconds in stages.items())
        print(f"  {side:10} a step {statistics.median(times[side]):7.3f} ms (least {min(times[side]):.3f})", end="; ")
        print(f"{count} kernels compiled in {sum(stages.values()):.2f} s: {parts}", flush=True)


def report_kernels(name: str, pipes: list[Connection], count: int) -> None:
    """The time of a step in generated kernels, and those that differ most."""
    times = []
    for pipe in pipes:
        pipe.send("kernels")
        times.append(collections.defaultdict(float, pipe.recv()))
    theirs, ours = times
    print(f"{name}, in generated kernels: {sum(theirs.values()):.0f} us and {sum(ours.values()):.0f} us")
    for kernel in sorted({*theirs, *ours}, key=lambda kernel: -abs(theirs[kernel] - ours[kernel]))[:count]:
        print(f"  {theirs[kernel]:8.1f} {ours[kernel]:8.1f}  {kernel}", flush=True)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--batch", type=int, default=8)
    parser.add_argument("--length", type=int, default=512)
    parser.add_argument("--float32", action="store_true", help="instead of autocast to bfloat16")
    parser.add_argument("--kernels", type=int, default=5, help="how many of those that differ most to list")
    parser.add_argument("--caches", type=Path, help="keep the caches here; a second run then only times the steps")
    options = parser.parse_args()
    context = multiprocessing.get_context("spawn")
    with tempfile.TemporaryDirectory() as temporary:
        root, pipes = options.caches or Path(temporary), {}
        for name in MODELS:
            for side in SIDES:
                (root / name / side).mkdir(parents=True, exist_ok=True)
                pipes[name, side], other_end = context.Pipe()
                context.Process(
                    target=serve, args=(name, side, root / name / side, options, other_end), daemon=True
                ).start()
                other_end.close()
        first = {name: {side: pipes[name, side].recv() for side in SIDES} for name in MODELS}
        for name in MODELS:
            times: dict[str, list[float]] = {side: [] for side in SIDES}
            for side in SIDES * 9:
                pipes[name, side].send("step")
                times[side].append(pipes[name, side].recv())
            report(name, root, first[name], times)
        for name in MODELS:
            report_kernels(name, [pipes[name, side] for side in SIDES], options.kernels)
        for pipe in pipes.values():
            pipe.send(False)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Compiles and runs the exports of examples/models.py with the tools on PATH and with IREE, and compares them.

Needs `pip install iree-base-compiler iree-base-runtime`. IREE gets each set of flags below that it can compile the
model with, and the fastest counts. It maps its module, as tt-run does, so it holds only the weights that it touches.
Memory is the greatest resident size of a process that runs the model and saves its result.
"""

import argparse
import json
import os
import subprocess
import sys
import tempfile
import time
from dataclasses import asdict, dataclass
from importlib.util import find_spec
from pathlib import Path

import numpy

COMMON = [
    "--iree-hal-target-device=local",
    "--iree-hal-local-target-device-backends=llvm-cpu",
    "--iree-llvmcpu-target-cpu=host",
    "--iree-opt-level=O3",
    "--iree-opt-strip-assertions",
    "--iree-llvmcpu-stack-allocation-limit=1048576",
]
IM2COL = "--iree-global-opt-use-im2col-for-convs"
FLAGS = {
    "early-tiling": ["--iree-global-opt-data-tiling", IM2COL],
    "late-tiling": ["--iree-opt-data-tiling", "--iree-llvmcpu-enable-ukernels=all", IM2COL],
    "channels-last": [
        "--iree-opt-data-tiling",
        "--iree-preprocessing-pass-pipeline=builtin.module(iree-preprocessing-convert-conv-to-channels-last)",
    ],
    "plain": [],
}
ROUNDS = 3


@dataclass
class Usage:
    seconds: float = 0
    cpu_seconds: float = 0
    megabytes: float = 0
    output: str = ""


def measure(*command: str | Path) -> Usage | None:
    """None if it fails."""
    start = time.perf_counter()
    with subprocess.Popen(command, stdout=subprocess.PIPE, stderr=subprocess.DEVNULL, text=True) as process:
        assert process.stdout
        output = process.stdout.read()
        _, status, usage = os.wait4(process.pid, 0)
    took = time.perf_counter() - start
    return None if status else Usage(took, usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024, output)


def iree_tool(package: str, name: str) -> Path:
    """The program itself, without the Python process that would count toward its memory."""
    spec = find_spec(package)
    assert spec and spec.submodule_search_locations
    return Path(spec.submodule_search_locations[0], name)


def inputs_of(model: str, scratch: Path) -> dict[str, list[Path]]:
    random = numpy.random.default_rng(0)
    arrays = {
        "resnet-50": {"224x224": [random.standard_normal((1, 3, 224, 224), "f4")]},
        "bert": {"32 tokens": [random.integers(1000, 9000, (1, 32)), *numpy.ones((2, 1, 32), "i8")]},
        "gpt2": {f"{n} tokens": [random.integers(1000, 9000, (1, n))] for n in (6, 49)},
    }[model]
    paths = {name: [scratch / f"{name}.{i}.npy" for i in range(len(given))] for name, given in arrays.items()}
    for name, given in arrays.items():
        for path, array in zip(paths[name], given, strict=True):
            numpy.save(path, array)
    return paths


def run_ours(inputs: list[Path], scratch: Path) -> tuple[float, float]:
    """Milliseconds a call, and megabytes."""
    flags = [f"--result=0={scratch}/ours.npy", f"--benchmark={scratch}/time.json", *(f"--arg=@{x}" for x in inputs)]
    usage = measure("tt-run", scratch / "ours.mlir", *flags)
    assert usage, "tt-run failed"
    return json.loads((scratch / "time.json").read_text())["median_us"] / 1000, usage.megabytes


def run_iree(tool: str, module: Path, inputs: list[Path], *flags: str) -> Usage:
    given = [f"--module={module}", "--function=main", *(f"--input=@{x}" for x in inputs)]
    device = ["--device=local-task", "--module_mode=mmap", "--task_worker_stack_size=4000000"]
    usage = measure(iree_tool("iree._runtime_libs", tool), *device, *given, *flags)
    assert usage, f"{tool} failed"
    return usage


def time_iree(module: Path, inputs: list[Path]) -> float:
    flags = ["--benchmark_format=json", "--benchmark_min_warmup_time=0.1", "--benchmark_min_time=0.3s"]
    usage = run_iree("iree-benchmark-module", module, inputs, *flags)
    return float(json.loads(usage.output)["benchmarks"][0]["real_time"])


def compile_with_iree(source: Path, name: str, module: Path) -> Usage | None:
    """A module that is there is kept, with what it cost."""
    record = module.with_suffix(".json")
    if not record.exists():
        compiler = iree_tool("iree.compiler._mlir_libs", "iree-compile")
        usage = measure(compiler, source, *COMMON, *FLAGS[name], "-o", module)
        record.write_text(json.dumps(usage and asdict(usage)))
    fields = json.loads(record.read_text())
    return Usage(**fields) if fields else None


def compare(source: Path, names: list[str], kept: Path, scratch: Path) -> None:
    ours = measure("sh", "-c", 'tt-opt "$0" --target=cpu | tt-translate -o "$1"', source, scratch / "ours.mlir")
    assert ours, "the export does not compile"
    modules = {name: kept / f"{source.stem}-{name}.vmfb" for name in names}
    compiled = {name: usage for name in names if (usage := compile_with_iree(source, name, modules[name]))}
    print(f"{source.stem} compiles in {ours.seconds:.1f} s ({ours.cpu_seconds:.1f} s of CPU time); with IREE:")
    for name in names:
        usage = compiled.get(name)
        print(f"  {name}:", f"{usage.seconds:.1f} s ({usage.cpu_seconds:.1f} s)" if usage else "fails", flush=True)
    for label, inputs in inputs_of(source.stem, scratch).items():
        rounds = [
            (run_ours(inputs, scratch), min((time_iree(modules[name], inputs), name) for name in compiled))
            for _ in range(ROUNDS)
        ]
        (ms, megabytes), (their_ms, best) = min(r[0] for r in rounds), min(r[1] for r in rounds)
        saving = f"--output=@{scratch}/theirs.npy"
        their_megabytes = run_iree("iree-run-module", modules[best], inputs, saving).megabytes
        got, want = (numpy.load(scratch / f"{side}.npy") for side in ("ours", "theirs"))
        assert abs(got - want).max() <= 1e-4 * abs(want).max(), "the results differ"
        print(f"  {label}: {ms:.1f} ms in {megabytes:.0f} MB; IREE ({best}) {their_ms:.1f} ms in", end=" ")
        print(f"{their_megabytes:.0f} MB; {their_ms / ms:.2f} times as fast", flush=True)


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("exports", nargs="+", type=Path, help="resnet-50.mlir, bert.mlir or gpt2.mlir")
    parser.add_argument("--flags", action="append", choices=FLAGS, help="only these sets of IREE's flags")
    parser.add_argument("--modules", type=Path, help="a folder that keeps IREE's modules for later runs")
    options = parser.parse_args()
    for source in options.exports:
        with tempfile.TemporaryDirectory() as folder:
            compare(source, options.flags or list(FLAGS), options.modules or Path(folder), Path(folder))
    return 0


if __name__ == "__main__":
    sys.exit(main())

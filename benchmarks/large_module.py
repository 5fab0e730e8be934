#!/usr/bin/env python3
"""Compares `--canonicalize --cse` with mlir-opt's, on one thread, on a module of many copies of a model."""

import argparse
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path


def copies(text: str, count: int) -> str:
    """The model's aliases, and then its ops `count` times, each time with other names for its symbols."""
    lines = [line for line in text.splitlines() if not line.lstrip().startswith("//")]
    aliases = [line for line in lines if line.startswith("#")]
    body = "\n".join(line for line in lines if not line.startswith("#")).strip()
    if body.startswith("module"):
        body = body[body.index("\n") : body.rindex("}")]
    return "\n".join([*aliases, *(re.sub(r"@(\w+)", rf"@\1_{i}", body) for i in range(count))])


def cost(command: list[str | Path]) -> tuple[float, float]:
    """CPU seconds, and the greatest resident size in MB."""
    _, status, usage = os.wait4(subprocess.Popen(command).pid, 0)
    if status:
        sys.exit(f"{command[0]} failed")
    return usage.ru_utime + usage.ru_stime, usage.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("model", type=Path, help="such as IMEX's resnet-50-linalg.mlir")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"))
    parser.add_argument("--mlir-opt", default="/usr/lib/llvm-22/bin/mlir-opt")
    parser.add_argument("--copies", type=int, default=100)
    parser.add_argument("--runs", type=int, default=3)
    options = parser.parse_args()
    with tempfile.NamedTemporaryFile("w", suffix=".mlir") as module:
        size = module.write(copies(options.model.read_text(), options.copies))
        module.flush()
        flags = [module.name, "--canonicalize", "--cse", "-o", "/dev/null"]
        tools = [[options.bin / "tt-opt"], [options.mlir_opt, "--mlir-disable-threading"]]
        runs = [[cost([*tool, *flags]) for tool in tools] for _ in range(options.runs)]
    ours, theirs = (min(column) for column in zip(*runs, strict=True))
    print(f"{options.copies} copies, {size / 2**20:.1f} MB of text")
    for name, (seconds, megabytes) in (("tt-opt", ours), ("mlir-opt", theirs)):
        print(f"{name:10}{seconds:8.3f} s {megabytes:8.0f} MB")
    print(f"{theirs[0] / ours[0]:.1f} times as fast, in {ours[1] / theirs[1]:.2f} of the memory")


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Fails on an include that points down the layers: a folder may use only its own headers and those of folders above."""

import argparse
import os
import re
import sys
from collections.abc import Iterator
from pathlib import Path

LAYERS = [
    "Support",
    "Runtime",
    "IR",
    "IR/Dialect",
    "IR/Upgrade",
    "Interpreter",
    "Analysis",
    "Transforms/Common",
    "Transforms/Triton",
    "Transforms/TritonGPU",
    "Transforms/GPU",
    "Transforms/Linalg",
    "Transforms/Intel",
    "Target/LLVM",
    "Target/NVIDIA",
    "Target/AMD",
    "Target/Intel",
    "Target/CPU",
    "Target/GPU",
    "Driver",
]
INCLUDE = re.compile(r'^#\s*include\s*(?:"([^"]+)"|<(tt/[^>]+)>)', re.MULTILINE)


def layer_of(path: str) -> str | None:
    """`path` is relative to lib/ or include/tt/."""
    return max((layer for layer in LAYERS if path.startswith(layer + "/")), key=len, default=None)


def faults(file: Path, relative: Path) -> Iterator[str]:
    own = layer_of(relative.as_posix()) if relative.name != "tt.h" else "Runtime"
    if not own:
        yield f"{file}:1:1: error: this folder is in no layer; add it to {Path(__file__).name}"
        return
    text = file.read_text()
    for match in INCLUDE.finditer(text):
        header = match[1] or match[2]
        used = layer_of(header[3:] if header.startswith("tt/") else os.path.normpath(relative.parent / header))
        if used and LAYERS.index(used) > LAYERS.index(own):
            line = text.count("\n", 0, match.start()) + 1
            yield f"{file}:{line}:1: error: {own} cannot include {header}, since {used} is built on it"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("root", type=Path, help="the project's folder")
    root = parser.parse_args().root
    found = [
        fault
        for base in (root / "lib", root / "include/tt")
        for file in sorted(base.rglob("*.[ch]"))
        for fault in faults(file, file.relative_to(base))
    ]
    sys.exit("\n".join(found) or None)


if __name__ == "__main__":
    main()

#!/usr/bin/env python3
"""Runs libFuzzer on the readers of IR text, compiled files and .npy files. Needs clang, and a build in build/."""

import argparse
import io
import os
import re
import subprocess
import sys
from collections.abc import Callable, Iterator
from pathlib import Path

import numpy as np

ROOT = Path(__file__).resolve().parent.parent
BUILD = ROOT / "build-libfuzzer"
LONGEST = 4096


def texts() -> Iterator[bytes]:
    """Each function or part of the tests, after its file's aliases."""
    for file in sorted((ROOT / "test").rglob("*.mlir")):
        for part in file.read_bytes().split(b"// -----"):
            part = re.sub(rb"(?m)^\s*//.*\n", b"", part)
            aliases = b"".join(re.findall(rb"(?m)^[#!].*\n", part))
            functions = re.findall(rb"(?ms)^(?:tt\.|func\.)?func [^\n]*\{$.*?^\}\n", part)
            yield from (text for text in [part, *(aliases + f for f in functions)] if len(text) <= LONGEST)


def number(value: int) -> bytes:
    return value.to_bytes(4, "little")


def binaries() -> Iterator[bytes]:
    """Without the checksum, which the target adds, and without the machine code."""
    for example in sorted((ROOT / "examples").glob("*.ttir")):
        command = [str(ROOT / "build/bin/tt-opt"), str(example), "--target=sm_90a", "--gpu-module-to-binary"]
        text = subprocess.run(command, capture_output=True, check=True).stdout
        escaped = re.findall(rb'"(TILETOOL(?:[^"\\]|\\.)*)"', text)[0]
        raw = re.sub(rb"\\(?:([0-9A-F]{2})|(.))", lambda m: m[2] or bytes.fromhex(m[1].decode()), escaped)
        header = re.search(rb"(?s)....(?://\n|\.version)", raw)
        assert header
        yield raw[: header.start()] + number(0) + number(0)
    yield b"TILEPROG" + number(1) + bytes(64)


def arrays() -> Iterator[bytes]:
    for version in (1, 0), (2, 0), (3, 0):
        for array in np.zeros(()), np.ones((2, 0, 3), "?"), np.ones((2, 3), ">c8", "F"), np.arange(5, dtype="u2"):
            file = io.BytesIO()
            np.lib.format.write_array(file, array, version)
            yield file.getvalue()


SEEDS: dict[str, Callable[[], Iterator[bytes]]] = {"Text": texts, "Compiled": binaries, "Npy": arrays}


def fuzz(reader: str, corpus: Path, seconds: int) -> bool:
    """libFuzzer's own limit is on the clock, so on a busy machine it is started again until it has had its time."""
    end = os.times().children_user + seconds
    while (left := round(end - os.times().children_user)) > 0:
        limits = [f"-max_total_time={max(left, 60)}", f"-max_len={LONGEST}", "-timeout=10", "-rss_limit_mb=2048"]
        if subprocess.run([BUILD / f"bin/fuzz-{reader}", *limits, corpus], cwd=BUILD, check=False).returncode:
            return False
    return True


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("readers", nargs="*", default=list(SEEDS), help=" or ".join(SEEDS))
    parser.add_argument("--seconds", type=int, default=1200, help="of CPU time, for each reader")
    options = parser.parse_args()
    subprocess.run(["cmake", "--preset", "libfuzzer"], cwd=ROOT, check=True, stdout=subprocess.DEVNULL)
    subprocess.run(["cmake", "--build", BUILD, "--target", *(f"fuzz-{r}" for r in options.readers)], check=True)
    failed = False
    for reader in options.readers:
        corpus = BUILD / "corpus" / reader
        corpus.mkdir(parents=True, exist_ok=True)
        for i, seed in enumerate(SEEDS[reader]()):
            (corpus / f"seed-{i}").write_bytes(seed)
        failed |= not fuzz(reader, corpus, options.seconds)
    sys.exit(failed)


if __name__ == "__main__":
    main()

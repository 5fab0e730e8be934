#!/usr/bin/env python3
"""Compiles kernels for sm_90a, and looks in their machine code for reads of uniform registers that nothing has written.

Such a read is a fault of ptxas, which no emulation of the IR can show.
"""

import argparse
import os
import re
import shlex
import subprocess
import sys
import tempfile
from collections.abc import Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from functools import partial
from pathlib import Path

LINE = re.compile(r"^(\.L\w+):|^\s+/\*\w+\*/\s+(@\S+ )?([^\s;]+) ?([^;]*);", re.MULTILINE)
WRITERS = re.compile(r"U(?!TMA|BLK|CGA|ISETP|PLOP)|S2UR|R2UR|VOTEU|REDUX|ELECT|SYNCS\.EXCH")
RESULT = re.compile(r"(?:U?P\w+, )?UR(\d+)")  # a predicate may come first


@dataclass
class Instruction:
    text: str
    reads: set[int]
    writes: set[int]
    target: str | None
    goes_on: bool


def decode(guard: str, name: str, operands: str) -> Instruction:
    result = RESULT.match(operands) if WRITERS.match(name) else None
    sources = operands[result.end() :] if result else operands
    writes = {int(result[1]) + i for i in range(2 if ".64" in name or ".WIDE" in name else 1)} if result else set()
    reads = {int(number) for number in re.findall(r"(?<!desc\[)UR(\d+)", sources)}
    reads |= {int(number) + i for number in re.findall(r"gdesc\[UR(\d+)", sources) for i in (2, 3)}  # B's descriptor
    if name == "UPRMT":  # fills half of a register, and keeps the other half, which may be unused
        reads -= writes
    target = re.search(r"\((\.L\w+)\)", operands) if name.startswith(("BRA", "CALL", "WARPSYNC")) else None
    ends = name == "EXIT" or (name == "BRA" and not re.match(r"!?U?P", operands))
    return Instruction(f"{name} {operands}".strip(), reads, writes, target and target[1], bool(guard) or not ends)


def unwritten_reads(function: str) -> Iterator[str]:
    """The instructions that read a register which no path to them writes."""
    code: list[Instruction] = []
    labels = {}
    for label, *parts in LINE.findall(function):
        if label:
            labels[label] = len(code)
        else:
            code.append(decode(*parts))
    written: dict[int, set[int]] = {0: set()}
    pending = [0]
    while pending:
        at = pending.pop()
        after = written[at] | code[at].writes
        for place in (labels.get(code[at].target or ""), at + 1 if code[at].goes_on else None):
            if place is not None and place < len(code) and (place not in written or not after <= written[place]):
                written[place] = after | written.get(place, set())
                pending.append(place)
    return (code[at].text for at in sorted(written) if not code[at].reads <= written[at])


def check(options: argparse.Namespace, path: Path) -> list[str]:
    def run(*command: str | Path, text: str | None = None) -> str:
        return subprocess.run(command, input=text, capture_output=True, text=True, check=True).stdout

    with tempfile.TemporaryDirectory() as folder:
        ptx, cubin = Path(folder, "kernel.ptx"), Path(folder, "kernel.cubin")
        try:
            lowered = run(options.bin / "tt-opt", path, "--target=sm_90a", *shlex.split(options.flags))
            ptx.write_text(run(options.bin / "tt-translate", "--emit=asm", text=lowered))
            run(options.toolkit / "ptxas", "-arch=sm_90a", ptx, "-o", cubin)
            functions = run(options.toolkit / "nvdisasm", "-c", cubin).split("\n.text.")[1:]
        except subprocess.CalledProcessError as error:
            return [f"{path}: {error.stderr.strip()[:200]}"]
    return [f"{path}: in {text.partition(':')[0]}: {read}" for text in functions for read in unwritten_reads(text)]


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("kernels", nargs="+", type=Path, help="files of Triton IR")
    parser.add_argument("--toolkit", type=Path, required=True, help="the folder of ptxas and nvdisasm")
    parser.add_argument("--bin", type=Path, default=Path("build/bin"), help="the folder of the tools")
    parser.add_argument("--flags", default="", help="for tt-opt, as in --flags=--num-warps=8")
    options = parser.parse_args()
    with ProcessPoolExecutor(len(os.sched_getaffinity(0))) as pool:
        findings = [line for lines in pool.map(partial(check, options), options.kernels) for line in lines]
    print(*findings, f"{len(findings)} findings in {len(options.kernels)} files", sep="\n")
    sys.exit(bool(findings))


if __name__ == "__main__":
    main()

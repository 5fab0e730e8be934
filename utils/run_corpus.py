#!/usr/bin/env python3
"""Runs the whole kernel corpus on a GPU in one process, so that compute-sanitizer starts only once.

export PYTHONPATH=build/python
compute-sanitizer --target-processes application-only --report-api-errors no python3 utils/run_corpus.py CORPUS

Without the first flag, the sanitizer of CUDA 13.0 crashes while threads start ptxas. Without the second, it counts the
driver's refusal to enlarge the buffer for printing, once for each kernel that prints.
"""

import argparse
import json
import os
import runpy
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from typing import Any

import numpy
import tiletools
import torch


def compile_case(folder: Path, target: str) -> tuple[dict[str, Any], tiletools.Entry]:
    case = json.loads((folder / "case.json").read_text())
    text = (folder / "kernel.ttir").read_text()
    program = tiletools.compile(text, target, num_warps=case["num_warps"], num_stages=case["num_stages"])
    return case, program.entries[case["entry"]]


def number(argument: dict[str, Any]) -> int | float:
    return float(argument["value"]) if "f" in argument["scalar"] else int(argument["value"])


def launch(case: dict[str, Any], entry: tiletools.Entry, data: dict[str, Any], device: str) -> dict[int, Any]:
    """Each buffer afterwards. Unsigned arrays stand for any type of their width."""
    before = {n: data[f"before{n}"] for n, argument in enumerate(case["args"]) if "buffer" in argument}
    buffers = {n: torch.tensor(array.view(f"u{array.itemsize}"), device=device) for n, array in before.items()}
    entry[case["grid"]](*(buffers[n] if n in buffers else number(each) for n, each in enumerate(case["args"])))
    return {n: buffer.cpu().numpy() for n, buffer in buffers.items()}


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("corpus", type=Path, help="the folder with `check`, which judges the results, and `cases`")
    parser.add_argument("names", nargs="?", default="*", help="cases, with wildcards")
    parser.add_argument("--target", default="sm_90a")
    options = parser.parse_args()
    os.environ["PYTORCH_NO_CUDA_MEMORY_CACHING"] = "1"  # or memcheck would see one large buffer
    judge = runpy.run_path(str(options.corpus / "check"))["judge"]
    folders, failures = sorted((options.corpus / "cases").glob(options.names)), 0
    with ThreadPoolExecutor() as pool:
        compilations = [pool.submit(compile_case, folder, options.target) for folder in folders]
    for folder, compilation in zip(folders, compilations, strict=True):
        try:
            case, entry = compilation.result()
            data = dict(numpy.load(folder / "data.npz"))
            why = judge(case, data, launch(case, entry, data, "cpu" if options.target == "cpu" else "cuda"))
        except tiletools.Error as error:
            why = str(error)
        if why:
            print(f"FAIL {folder.name}: {why}", flush=True)
            failures += 1
    print(f"{len(folders) - failures} passed, {failures} failed")
    raise SystemExit(failures > 0 or not folders)


if __name__ == "__main__":
    main()

"""run.py FOLDER TOOLS ARGUMENT... is tt-run for AArch64's code, with arrays and numbers as arguments."""

import argparse
import hashlib
import os
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

TYPES = {"f16": "f2", "f32": "f4", "f64": "f8", "i1": "u1", "i8": "i1", "i16": "i2", "i32": "i4", "i64": "i8"}

folder, tools, *given = sys.argv[1:]
if "--device=interp" in given:
    os.execv(f"{tools}/tt-run", ["tt-run", *given])
parser = argparse.ArgumentParser()
parser.add_argument("file", nargs="?", type=argparse.FileType(), default=sys.stdin)
for flag in ("device", "entry", "grid"):
    parser.add_argument(f"--{flag}")
for flag in ("arg", "save", "result"):
    parser.add_argument(f"--{flag}", action="append", default=[])
options = parser.parse_args(given)
text = options.file.read()

program = Path(folder, hashlib.sha1(text.encode()).hexdigest())
if not program.exists():
    subprocess.run([f"{tools}/tt-translate", "--emit=obj", "-o", program], input=text, text=True, check=True)

kind, name, signature = re.search(rf"(func\.func|tt\.func public) @({options.entry or '[^(]+'})\((.*)", text).groups()
parameters = re.findall(r"%\w+: (\w*)", signature)
results = re.findall(r"memref<((?:[\d?]+x)*)(\w+)", signature.partition(" -> ")[2])
with tempfile.TemporaryDirectory() as scratch:
    words, arrays = [], {}
    for i, (argument, element) in enumerate(zip(options.arg, parameters, strict=True)):
        if not argument.startswith("@"):
            number = np.array(float(argument) if element[0] == "f" else int(argument)).astype(TYPES[element])
            words.append(int.from_bytes(number.tobytes(), "little"))
            continue
        array = arrays[i] = np.load(argument[1:])
        array.tofile(f"{scratch}/{i}")
        words.append(f"@{scratch}/{i}")
        if element == "memref":
            words += [0, *array.shape, *(stride // array.itemsize for stride in array.strides)]
    if kind != "func.func":
        words += [*(options.grid or "1").split(","), 1, 1][:3]
    for i, (shape, element) in enumerate(results):
        words.append(f"={shape.count('x')},{np.dtype(TYPES[element]).itemsize},{scratch}/result{i}")
    qemu = ["qemu-aarch64", "-cpu", "neoverse-n1", "-L", "/usr/aarch64-linux-gnu"]
    subprocess.run([*qemu, f"{folder}/call", program, f"tt_entry_{name}", *map(str, words)], check=True)
    for i, path in (flag.split("=") for flag in options.save):
        with open(path, "wb") as file:
            np.save(file, np.fromfile(f"{scratch}/{i}", arrays[int(i)].dtype).reshape(arrays[int(i)].shape))
    for i, path in (flag.split("=") for flag in options.result):
        rank, data = results[int(i)][0].count("x"), Path(f"{scratch}/result{i}").read_bytes()
        elements = np.frombuffer(data[8 * rank :], TYPES[results[int(i)][1]])
        np.save(path, elements.reshape(np.frombuffer(data[: 8 * rank], "i8")))

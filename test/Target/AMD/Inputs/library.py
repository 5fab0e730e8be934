"""Tries each function in libdevice's table. All must link, and those that need no OCML must equal the interpreter's.

Usage: library.py TABLE.c FOLDER RUN_ON_HOST...
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

TYPES = {"f": "f32", "d": "f64", "i": "i32", "u": "i32", "l": "i64", "m": "i64", "h": "i16"}
ROUNDED = re.compile(r".*2(int|uint|ll|ull|float|double)$|[fd](add|sub|mul)$|fmaf?$")
REFUSED, COUNT = {"jn", "yn"}, 64
folder = Path(sys.argv[2])
folder.mkdir(exist_ok=True)


def functions():
    for name, signature in re.findall(r'X\((\w+), "(\w+)"', Path(sys.argv[1]).read_text()):
        if name in REFUSED:
            continue
        if "x" in signature:
            yield from [(name, signature.replace("x", "d")), (name + "f", signature.replace("x", "f"))]
        elif ROUNDED.match(name) and "h" not in name:
            yield from ((f"{name}_{mode}", signature) for mode in ("rn", "rz", "rd", "ru"))
        else:
            yield name, signature


def kernel(name, calls):
    """Reads operand i of a thread from row i of that type's array, and writes each call's result to 8 bytes."""
    parameters = "".join(f"%{t}: !llvm.ptr<1>, " for t in sorted(set(TYPES.values())))
    lines = [f"gpu.func @{name}({parameters}%out: !llvm.ptr<1>) kernel {{", "%id = gpu.thread_id x"]
    lines += ["%i = arith.index_cast %id : index to i32", f"%count = arith.constant {COUNT} : i32"]
    lines += ["%out0 = simt.ptradd %out, %i * 8 : !llvm.ptr<1>, i32"]
    for t in sorted(set(TYPES.values())):
        size = int(t[1:]) // 8
        lines.append(f"%{t}.at0 = simt.ptradd %{t}, %i * {size} : !llvm.ptr<1>, i32")
        for i in range(4):
            lines.append(f"%{t}.{i} = simt.load %{t}.at{i} : !llvm.ptr<1> -> {t}")
            lines.append(f"%{t}.at{i + 1} = simt.ptradd %{t}.at{i}, %count * {size} : !llvm.ptr<1>, i32")
    for n, (symbol, signature) in enumerate(calls):
        result, *types = (TYPES[letter] for letter in signature)
        operands = ", ".join(f"%{t}.{i}" for i, t in enumerate(types))
        attributes = f'libname = "", libpath = "", pure = true, symbol = "__nv_{symbol}"'
        lines.append(f"%r{n} = tt.extern_elementwise {operands} {{{attributes}}} : ({', '.join(types)}) -> {result}")
        lines.append(f"simt.store %out{n}, %r{n} : !llvm.ptr<1>, {result}")
        lines.append(f"%out{n + 1} = simt.ptradd %out{n}, %count * 8 : !llvm.ptr<1>, i32")
    return "\n".join([*lines, "gpu.return }\n"])


def module(kernels):
    attributes = 'ttg.target = "gfx942", "ttg.num-warps" = 1 : i32'
    return f"module attributes {{{attributes}}} {{ gpu.module @kernels {{\n{kernels}}} }}"


def translate(text, form):
    return subprocess.run(["tt-translate", f"--emit={form}"], input=text.encode(), stdout=subprocess.PIPE, check=True)


def write_operands():
    random = np.random.default_rng(0)
    for t in sorted(set(TYPES.values())):
        dtype = np.dtype(f"{t[0]}{int(t[1:]) // 8}")
        if t[0] == "f":
            edges = [0, -0.0, 0.5, -1.5, 2.5, np.inf, -np.inf, np.nan, 3e9, -3e9, 1e19]
            values = random.normal(size=(4, COUNT)) * 10.0 ** random.integers(-3, 8, size=(4, COUNT))
        else:
            edges = [0, 1, -1, np.iinfo(dtype).min, np.iinfo(dtype).max]
            values = random.integers(edges[3], edges[4], size=(4, COUNT))
        values[0, : len(edges)] = edges
        np.save(folder / f"{t}.npy", values.astype(dtype))
        yield f"--arg=@{folder}/{t}.npy"


calls = list(functions())
everything = module("".join(kernel(f"k{i}", [call]) for i, call in enumerate(calls)))
translate(everything, "obj")
bodies = translate(everything, "llvm").stdout.decode().split("define amdgpu_kernel")[1:]
own = [call for call, body in zip(calls, bodies, strict=True) if "__ocml" not in body.split("\n}")[0]]
print(f"{len(calls)} link, and {len(own)} need no library")

(folder / "own.mlir").write_text(module(kernel("own", own)))
np.save(folder / "out.npy", np.zeros((len(own), COUNT), "u8"))
arguments = [str(folder / "own.mlir"), *write_operands(), f"--arg=@{folder}/out.npy"]
results = []
for command in (["tt-run", "--device=interp"], sys.argv[3:]):
    subprocess.run([*command, *arguments, f"--save=5={folder}/result.npy"], check=True)
    results.append(np.load(folder / "result.npy"))
for (symbol, signature), expected, got in zip(own, *results, strict=True):
    if signature[0] in "fd":
        kind, step = ("f4", 2) if signature[0] == "f" else ("f8", 1)
        got[np.isnan(got.view(kind)[::step])] = expected[np.isnan(expected.view(kind)[::step])] = 1
    if (wrong := np.flatnonzero(got != expected)).size:
        print(f"{symbol} differs in lane {wrong[0]}: {got[wrong[0]]:#x}, not {expected[wrong[0]]:#x}")

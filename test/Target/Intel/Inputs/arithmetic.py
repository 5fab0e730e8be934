"""Runs arithmetic and libdevice's functions through OpenCL, and compares each with the interpreter.

Usage: arithmetic.py TABLE.c FOLDER SPIRV_VAL
"""

import re
import subprocess
import sys
from pathlib import Path

import numpy as np

COUNT = 64
LETTERS = {"f": "f32", "d": "f64", "i": "i32", "u": "i32", "l": "i64", "m": "i64", "h": "i16"}
FLOATS = {"f8E4M3FN": 8, "f8E5M2": 8, "bf16": 16, "f16": 16, "f32": 32, "f64": 64}
INTEGER = """addi subi muli divsi divui floordivsi remsi remui andi ori xori shli shrsi shrui minsi minui maxsi maxui"""
folder = Path(sys.argv[2])
folder.mkdir(exist_ok=True)


def bits(t):
    return FLOATS.get(t) or int(t[1:])


def cases():
    """Yields a name, text that makes %r of %a to %d, their types, the result's, and whether it is approximate."""
    for t in ("i1", "i4", "i8", "i24", "i32", "i48", "i64"):
        # A shift is by less than the width, and a divisor is neither 0 nor -1.
        safe = f"%s = arith.constant {min(bits(t) - 1, 3)} : {t}\n%n = arith.andi %b, %s : {t}\n"
        safe += f"%o = arith.constant 1 : {t}\n%h = arith.shli %b, %o : {t}\n%m = arith.ori %h, %s : {t}\n"
        safe += f"%q = arith.xori %m, %o : {t}\n"
        for op in INTEGER.split():
            divides = "div" in op or "rem" in op
            if t != "i1" or not (divides or op.startswith("sh")):
                second = "%q" if divides else "%n" if op.startswith("sh") else "%b"
                yield op, f"{safe}%r = arith.{op} %a, {second} : {t}", [t, t], t, False
        yield from ((op, f"%r = math.{op} %a : {t}", [t], t, False) for op in ("absi", "ctlz", "cttz", "ctpop"))
        yield from ((p, f"%r = arith.cmpi {p}, %a, %b : {t}", [t, t], "i1", False) for p in ("eq", "slt", "uge"))
        for op in ("mulsi", "mului"):
            yield op, f"%l, %r = arith.{op}_extended %a, %b : {t}", [t, t], t, False
        for r in ("bf16", "f16", "f64"):
            yield "sitofp", f"%r = arith.sitofp %a : {t} to {r}", [t], r, False
    for t in FLOATS:
        for op in ("addf", "mulf", "divf", "minimumf", "maxnumf"):
            yield op, f"%r = arith.{op} %a, %b : {t}", [t, t], t, False
        yield from ((op, f"%r = math.{op} %a : {t}", [t], t, False) for op in ("sqrt", "round", "roundeven"))
        yield from ((p, f"%r = arith.cmpf {p}, %a, %b : {t}", [t, t], "i1", False) for p in ("one", "ule"))
        for r in FLOATS:
            if bits(r) != bits(t):
                yield "convert", f"%r = arith.{'ext' if bits(r) > bits(t) else 'trunc'}f %a : {t} to {r}", [t], r, False
    for name, signature in re.findall(r'X\((\w+), "(\w+)"', Path(sys.argv[1]).read_text()):
        if name in ("jn", "yn"):
            continue
        symbols = [(name, signature.replace("x", "d")), (name + "f", signature.replace("x", "f"))]
        for symbol, letters in symbols[: 1 + ("x" in signature)]:
            symbol += "_rn" * bool(re.search(r"2(u?int|u?ll|float|double)$", name) and "half" not in name)
            result, *types = (LETTERS[letter] for letter in letters)
            call = f'{", ".join("%" + x for x in "abcd"[: len(types)])} {{libname = "", libpath = "", pure = true, '
            call += f'symbol = "__nv_{symbol}"}} : ({", ".join(types)}) -> {result}'
            yield symbol, f"%r = tt.extern_elementwise {call}", types, result, True


def kernel(checks):
    """Thread i takes the operands of a type from column i of its rows, and gives each result as an i64."""
    types = sorted({t for check in checks for t in check[2]})
    lines = [
        "%id = gpu.thread_id x",
        "%i = arith.index_cast %id : index to i32",
        f"%count = arith.constant {COUNT} : i32",
    ]
    lines += [f"%{name}0 = simt.ptradd %{name}, %i * 8 : !llvm.ptr<1>, i32" for name in ("in", "out")]
    for n in range(4 * len(types)):
        t, name = types[n // 4], f"%{types[n // 4]}.{n % 4}"
        lines.append(f"{name}.w = simt.load %in{n} : !llvm.ptr<1> -> i64")
        lines.append(f"{name}.n = arith.{'bitcast' if bits(t) == 64 else 'trunci'} {name}.w : i64 to i{bits(t)}")
        lines.append(f"{name} = arith.bitcast {name}.n : i{bits(t)} to {t}")
        lines.append(f"%in{n + 1} = simt.ptradd %in{n}, %count * 8 : !llvm.ptr<1>, i32")
    for n, (_, text, operands, t, _) in enumerate(checks):
        names = {letter: f"%{operand}.{i}" for i, (letter, operand) in enumerate(zip("abcd", operands, strict=False))}
        lines.append(re.sub(r"%(\w)", lambda m, names=names, n=n: names.get(m[1], f"%{m[1]}.{n}"), text))
        lines.append(f"%bits{n} = arith.bitcast %r.{n} : {t} to i{bits(t)}")
        lines.append(f"%wide{n} = arith.{'bitcast' if bits(t) == 64 else 'extui'} %bits{n} : i{bits(t)} to i64")
        lines.append(f"simt.store %out{n}, %wide{n} : !llvm.ptr<1>, i64")
        lines.append(f"%out{n + 1} = simt.ptradd %out{n}, %count * 8 : !llvm.ptr<1>, i32")
    head = (
        f'module attributes {{ttg.target = "spirv", "ttg.num-warps" = {COUNT // 16} : i32, "ttg.fp-fusion" = false}} {{'
    )
    head += "gpu.module @kernels { gpu.func @all(%in: !llvm.ptr<1>, %out: !llvm.ptr<1>) kernel {"
    return types, "\n".join([head, *lines, "gpu.return } } }"])


def operands(t, random):
    if t not in ("f32", "f64"):
        values = random.integers(0, 2**64, (4, COUNT), dtype="u8") >> random.integers(0, 64, (4, COUNT), dtype="u8")
        top = 1 << (bits(t) - 1)
        values[:2, :6] = [[0, top, top - 1, 2 * top - 1, top, 0], [top, 0, 1, 1, top, 0]]
        return values
    values = random.normal(size=(4, COUNT)) * 10.0 ** random.integers(-2, 3, size=(4, COUNT))
    values[0, :14] = [0, -0.0, 0.5, -1.5, 2.5, np.inf, -np.inf, np.nan, 1, -1, 1e-30, 0.999, 12.4, 12.6]
    values[1, :2] = [-0.0, 0]
    return values.astype(f"f{bits(t) // 8}").view(f"u{bits(t) // 8}").astype("u8")


def is_nan(words, t):
    size = words & np.uint64((1 << (bits(t) - 1)) - 1)
    infinity = {"f8E4M3FN": 0x7E, "f8E5M2": 0x7C, "bf16": 0x7F80, "f16": 0x7C00, "f32": 0xFF << 23, "f64": 0x7FF << 52}
    return size > np.uint64(infinity[t])


def agree(wanted, got, t, is_approximate):
    same = wanted == got
    if t in FLOATS:
        same |= is_nan(wanted, t) & is_nan(got, t)
    if t in FLOATS and is_approximate:
        x, y = (words.astype(f"u{bits(t) // 8}").view(f"f{bits(t) // 8}") for words in (wanted, got))
        tolerance = 2e-6 if t == "f32" else 1e-9
        same |= np.isclose(y, x, rtol=tolerance, atol=0)
    return same


checks = list(cases())
types, text = kernel(checks)
(folder / "all.mlir").write_text(text)
subprocess.run(["tt-translate", folder / "all.mlir", "--emit=obj", "-o", folder / "all.spv"], check=True)
subprocess.run([sys.argv[3], folder / "all.spv"], check=True)
generator = np.random.default_rng(0)
np.save(folder / "in.npy", np.concatenate([operands(t, generator) for t in types]))
np.save(folder / "out.npy", np.zeros((len(checks), COUNT), "u8"))
results = []
for device in ("interp", "opencl"):
    flags = [f"--arg=@{folder}/in.npy", f"--arg=@{folder}/out.npy", f"--save=1={folder}/result.npy"]
    subprocess.run(["tt-run", folder / "all.mlir", f"--device={device}", *flags], check=True)
    results.append(np.load(folder / "result.npy"))
for (name, _, taken, t, is_approximate), wanted, got in zip(checks, *results, strict=True):
    if (wrong := np.flatnonzero(~agree(wanted, got, t, is_approximate))).size:
        print(f"{name} of {taken} to {t} differs in lanes {wrong[:6]}: {got[wrong[0]]:#x}, not {wanted[wrong[0]]:#x}")
print(f"{len(checks)} compared")

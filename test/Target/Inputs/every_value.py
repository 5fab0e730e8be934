"""Each elementwise op and type gives the interpreter's results in machine code.

Operands are extremes, random bits, and numbers at or beside a narrower type's ties. A kernel has one element or eight
for each thread, and NVIDIA's are written with or without LLVM.
"""

import argparse
import itertools
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor

import numpy

COUNT = 2048
INTEGERS = ["i8", "i16", "i32", "i64"]
MANTISSAS = {"f8E5M2": 2, "f8E4M3FN": 3, "f16": 10, "bf16": 7, "f32": 23, "f64": 52}
WIDE_FLOATS = ["f16", "bf16", "f32", "f64"]
ON_INTEGERS = """addi subi muli divsi divui remsi remui floordivsi ceildivsi ceildivui andi ori xori shli shrsi shrui
minsi minui maxsi maxui"""
ON_FLOATS = "addf subf mulf divf remf minimumf maximumf minnumf maxnumf"
INTEGER_ORDERS = "eq ne slt sle sgt sge ult ule ugt uge"
FLOAT_ORDERS = "oeq ogt oge olt ole one ord ueq ugt uge ult ule une uno"
EXACT_FUNCTIONS = "absf floor ceil trunc round roundeven sqrt"
FUNCTIONS = "sin cos erf erfc tanh log log2 log1p expm1 rsqrt"
KERNEL = """tt.func public @op(%x: !tt.ptr<{a}> {aligned}, %y: !tt.ptr<{a}> {aligned}, %z: !tt.ptr<{r}> {aligned}) {{
  %id = tt.get_program_id x : i32
  %size = arith.constant {n} : i32
  %first = arith.muli %id, %size : i32
  %range = tt.make_range {{start = 0 : i32, end = {n} : i32}} : tensor<{n}xi32>
  {addresses}
  %a = tt.load %xs : tensor<{n}x!tt.ptr<{a}>>
  %b = tt.load %ys : tensor<{n}x!tt.ptr<{a}>>
  %r = {op}
  tt.store %zs, %r : tensor<{n}x!tt.ptr<{r}>>
  {call}
  tt.return
}}
"""
ADDRESS = """%{p}0 = tt.addptr %{p}, %first : !tt.ptr<{t}>, i32
  %{p}1 = tt.splat %{p}0 : !tt.ptr<{t}> -> tensor<{n}x!tt.ptr<{t}>>
  %{p}s = tt.addptr %{p}1, %range : tensor<{n}x!tt.ptr<{t}>>, tensor<{n}xi32>
"""
NEEDS_LLVM = """%none = arith.cmpi eq, %id, %size : i32
  scf.if %none { tt.print "" {hex = false, isSigned = array<i32>} }"""


def width_of(kind):
    return 8 if kind.startswith("f8") else int(kind.lstrip("bfi"))


def operations():
    """Each op's text, in which A and R stand for the types of its operands and its result, and those types."""
    for t in ["i1", *INTEGERS]:
        yield from ((f"arith.{name} %a, %b : A", t, t) for name in ON_INTEGERS.split())
        yield from ((f"arith.cmpi {p}, %a, %b : A", t, "i1") for p in INTEGER_ORDERS.split())
        for r in ["i1", *INTEGERS]:
            names = ["trunci"] if width_of(r) < width_of(t) else ["extsi", "extui"] if r != t else []
            yield from ((f"arith.{name} %a : A to R", t, r) for name in names)
        for f, sign in itertools.product(WIDE_FLOATS, "su"):
            yield f"arith.{sign}itofp %a : A to R", t, f
            yield f"arith.fpto{sign}i %a : A to R", f, t
    for t in INTEGERS:
        yield from ((f"math.{name} %a : A", t, t) for name in ("absi", "ctlz", "cttz", "ctpop"))
        for name, divisor in itertools.product(("divsi", "divui", "remsi", "remui"), (3, 7, 16, -5)):
            yield f"arith.constant dense<{divisor}> : A\n%r = arith.{name} %a, %c : A", t, t
    for t in WIDE_FLOATS:
        yield from ((f"arith.{name} %a, %b : A", t, t) for name in ON_FLOATS.split())
        yield from ((f"math.{name} %a : A", t, t) for name in f"{EXACT_FUNCTIONS} {FUNCTIONS}".split())
        yield from ((f"math.{name} %a : A", t, "i1") for name in ("isnan", "isinf", "isfinite"))
        yield from (
            (text, t, t) for text in ("arith.negf %a : A", "math.copysign %a, %b : A", "math.fma %a, %b, %a : A")
        )
        for p in FLOAT_ORDERS.split():
            yield f"arith.cmpf {p}, %a, %b : A", t, "i1"
    for t, r in itertools.permutations(MANTISSAS, 2):
        modes = [""] if width_of(r) > width_of(t) else [", rounding = rtne", ", rounding = rtz"]
        yield from ((f"tt.fp_to_fp %a{mode} : A -> R", t, r) for mode in modes)
    for t, bits in itertools.product(("i32", "i64"), (8, 23, 24, 25)):
        shifted = (
            f"arith.constant dense<{width_of(t) - bits}> : A\n%s = arith.shrui %a, %c : A\n%t = arith.shrsi %b, %c : A"
        )
        yield f"{shifted}\n%d = arith.subi %t, %s : A\n%r = arith.sitofp %d : A to R", t, "bf16"
    for name in ("isnanf", "isinff", "finitef", "signbitf"):
        symbol = f'{{libname = "", libpath = "", pure = true, symbol = "__nv_{name}"}}'
        yield f"tt.extern_elementwise %a {symbol} : (A) -> R", "f32", "i32"


def operand(kind, second):
    """The first elements pair all extremes."""
    random = numpy.random.default_rng(second)
    width, mantissa = width_of(kind), MANTISSAS.get(kind, 0)
    bits = [int(n) for n in random.integers(0, 1 << width, COUNT, numpy.uint64)]
    sign, one = 1 << width - 1, (1 << max(width - 2, 0)) - (1 << mantissa)
    for i in range(COUNT // 2, COUNT):
        if mantissa and width > 8:
            bits[i] = bits[i] & (sign | (1 << mantissa) - 1) | one + (int(random.integers(-14, 16)) << mantissa)
        shift = int(random.integers(0, mantissa or width))
        bits[i] = (bits[i] >> shift << shift) + int(random.integers(-1, 2)) if mantissa or i % 2 else bits[i] >> shift
    edges = [0, 1, 2, width - 1, 1 << mantissa, one, sign - (1 << mantissa) - 1, sign - (1 << mantissa), sign - 1]
    edges += [edge ^ sign for edge in edges]
    bits[: len(edges) ** 2] = [pair[second] for pair in itertools.product(edges, edges)]
    if width == 8:
        bits[COUNT // 4 : COUNT // 4 + 256] = range(256)
    return numpy.array([n % (1 << width) for n in bits], f"u{max(width // 8, 1)}")


def check(job):
    (text, a, r), target, n, with_llvm = job
    device = {"cpu": "cpu", "spirv": "opencl"}.get(target, "cuda")
    rounds_twice = "fma" in text and a == "bf16" and target in ("sm_70", "sm_75", "cpu", "spirv")
    if rounds_twice or (with_llvm and device != "cuda"):
        return None
    op = text.replace("A", f"tensor<{n}x{a}>", 1 + text.count("\n")).replace(" R", f" tensor<{n}x{r}>")
    addresses = "".join(ADDRESS.format(p=p, t=t, n=n) for p, t in zip("xyz", (a, a, r), strict=True))
    aligned, call = "{tt.divisibility = 16 : i32}", NEEDS_LLVM * with_llvm
    kernel = KERNEL.format(a=a, r=r, n=n, op=op, addresses=addresses, aligned=aligned, call=call)
    kernel = kernel.replace("%r = arith.constant", "%c = arith.constant")
    command = ["tt-opt", f"--target={target}", "--num-warps=4", "--fp-fusion=off", f"--verify-by-execution={device}"]
    command += [f"--grid={COUNT // n}", f"--arg=@{a}.0.npy", f"--arg=@{a}.1.npy", f"--arg=empty:{COUNT}"]
    done = subprocess.run(command, input=kernel, text=True, capture_output=True, cwd=folder, check=False)
    return done.returncode and f"{job}: {done.stderr}"


parser = argparse.ArgumentParser(description=__doc__)
parser.add_argument("every", type=int, help="run only every so many kernels")
parser.add_argument("targets", nargs="+")
parser.add_argument("--only", default="", help="a pattern for the op's text, followed by its two types")
options = parser.parse_args()
chosen = [o for o in operations() if re.search(options.only, " ".join(o))]
with tempfile.TemporaryDirectory() as folder, ThreadPoolExecutor(os.cpu_count()) as pool:
    for kind, second in itertools.product(["i1", *INTEGERS, *MANTISSAS], (0, 1)):
        numpy.save(f"{folder}/{kind}.{second}.npy", operand(kind, second))
    jobs = list(itertools.product(chosen, options.targets, (128, 1024), (False, True)))[:: options.every]
    failures = [failure for failure in pool.map(check, jobs) if failure]
print(*failures, f"{len(jobs)} kernels, {len(failures)} wrong", sep="\n")
sys.exit(bool(failures) or not jobs)

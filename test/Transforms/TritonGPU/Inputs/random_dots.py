"""Compiles seeded random matmul loops, emulates them, and compares with NumPy. Small integers keep it exact."""

import argparse
import random
import subprocess
import sys
import tempfile
from dataclasses import dataclass
from pathlib import Path

import numpy as np

# The operands' type, the accumulator's, and the precision.
KINDS = [
    ("f16", "f32", "tf32"),
    ("f16", "f32", "tf32"),
    ("f16", "f16", "tf32"),
    ("bf16", "f32", "tf32"),
    ("f32", "f32", "tf32"),
    ("f32", "f32", "tf32x3"),
    ("f32", "f32", "ieee"),
    ("f64", "f64", "ieee"),
    ("i8", "i32", "tf32"),
    ("f8E5M2", "f32", "tf32"),
]
DTYPES = {"f16": np.float16, "f32": np.float32, "f64": np.float64, "i8": np.int8, "i32": np.int32}


def encode(values: np.ndarray, kind: str) -> np.ndarray:
    if kind == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    if kind == "f8E5M2":
        return (values.astype(np.float16).view(np.uint16) >> 8).astype(np.uint8)
    return values.astype(DTYPES[kind])


@dataclass
class Operand:
    """A tile of `outer` by K elements, whichever way it lies in memory and is loaded."""

    name: str
    outer: int
    k_major: bool
    transposed: bool  # loaded the other way round, then given to tt.trans
    addressing: str
    other: int | None  # None for no mask
    doubled: bool


class Case:
    def __init__(self, seed: int):
        r = random.Random(seed)
        self.element, self.sum, self.precision = r.choice(KINDS)
        small = self.precision == "ieee"
        self.m, self.n = (r.choice([1, 8, 16, 32, 64] + [64, 128] * (not small)) for _ in "mn")
        self.k = r.choice([4, 16, 32] + [32, 64] * (not small))
        self.warps, self.stages = r.choice([1, 2, 4, 4, 4, 8, 8, 16]), r.choice([0, 1, 2, 3, 5])
        self.steps, self.repeats = r.choice([0, 1, 2, 5, 6]), r.choice([1, 1, 2])
        self.imprecise = r.choice([0, 64, 1 << 30])
        self.chained = self.element == "f16" and self.sum == "f32" or self.element == "f32" and self.n <= 64
        self.chained = self.chained and r.random() < 0.4
        self.a, self.b = self.operand(r, "a", self.m), self.operand(r, "b", self.n)
        self.length = self.k * 6
        self.limit = max(self.steps * self.k - r.choice([0, 16]), 0)
        self.lines: list[str] = []

    def operand(self, r: random.Random, name: str, outer: int) -> Operand:
        addressing = r.choice(["carried", "counted", "indirect"])
        doubled = r.random() < 0.2 and self.element != "f8E5M2"
        return Operand(name, outer, r.random() < 0.6, r.random() < 0.3, addressing, r.choice([None, 0, 0, 1]), doubled)

    def emit(self, text: str) -> str:
        self.lines.append(f"%v{len(self.lines)} = {text}")
        return f"%v{len(self.lines) - 1}"

    def constant(self, value: int, shape: str, element: str = "i32") -> str:
        number = f"{value}" if element[0] == "i" else f"{value}.0"
        return self.emit(f"arith.constant dense<{number}> : tensor<{shape}x{element}>")

    def iota(self, sizes: list[int], dim: int) -> str:
        size, shape = sizes[dim], f"{sizes[0]}x{sizes[1]}"
        thin = f"1x{size}" if dim else f"{size}x1"
        v = self.emit(f"tt.make_range {{start = 0 : i32, end = {size} : i32}} : tensor<{size}xi32>")
        v = self.emit(f"tt.expand_dims {v} {{axis = {1 - dim} : i32}} : tensor<{size}xi32> -> tensor<{thin}xi32>")
        return self.emit(f"tt.broadcast {v} : tensor<{thin}xi32> -> tensor<{shape}xi32>")

    def advance(self, pointers: str, offsets: str, shape: str, element: str) -> str:
        return self.emit(f"tt.addptr {pointers}, {offsets} : tensor<{shape}x!tt.ptr<{element}>>, tensor<{shape}xi32>")

    def pointers(self, base: str, element: str, sizes: list[int], strides: list[int]) -> str:
        shape = f"{sizes[0]}x{sizes[1]}"
        v = self.emit(f"tt.splat {base} : !tt.ptr<{element}> -> tensor<{shape}x!tt.ptr<{element}>>")
        for dim in (0, 1):
            steps = f"{self.iota(sizes, dim)}, {self.constant(strides[dim], shape)}"
            v = self.advance(v, self.emit(f"arith.muli {steps} : tensor<{shape}xi32>"), shape, element)
        return v

    def geometry(self, x: Operand) -> tuple[int, list[int], list[int]]:
        """The dimension K, the sizes and the strides of the loaded tile."""
        inner = int((x.name == "a") != x.transposed)
        sizes, strides = [x.outer, self.k], [self.length, 1] if x.k_major else [1, x.outer]
        return (inner, sizes, strides) if inner else (inner, sizes[::-1], strides[::-1])

    def load(self, x: Operand, first: str) -> tuple[str, str]:
        """The operand and the next iteration's pointers."""
        inner, sizes, strides = self.geometry(x)
        shape, at, start = f"{sizes[0]}x{sizes[1]}", f"%p{x.name}", "%k"
        tile = f"tensor<{shape}x{self.element}>"
        following = self.advance(at, self.constant(self.k * strides[inner], shape), shape, self.element)
        if x.addressing == "indirect":
            step = self.emit("arith.divsi %k, %step : i32")
            entry = self.emit(f"tt.addptr %table, {step} : !tt.ptr<i32>, i32")
            start = self.emit(f"arith.muli {self.emit(f'tt.load {entry} : !tt.ptr<i32>')}, %step : i32")
        if x.addressing != "carried":
            offset = self.emit(f"arith.muli {start}, {self.emit(f'arith.constant {strides[inner]} : i32')} : i32")
            at = self.advance(first, self.emit(f"tt.splat {offset} : i32 -> tensor<{shape}xi32>"), shape, self.element)
        if x.other is not None:
            left = self.emit(f"tt.splat {self.emit('arith.subi %limit, %k : i32')} : i32 -> tensor<{shape}xi32>")
            mask = self.emit(f"arith.cmpi slt, {self.iota(sizes, inner)}, {left} : tensor<{shape}xi32>")
            at += f", {mask}, {self.constant(x.other, shape, self.element)}"
        v = self.emit(f"tt.load {at} : tensor<{shape}x!tt.ptr<{self.element}>>")
        if x.doubled:
            v = self.emit(f"arith.add{'i' if self.element == 'i8' else 'f'} {v}, {v} : {tile}")
        if x.transposed:
            turned = f"tensor<{sizes[1]}x{sizes[0]}x{self.element}>"
            v = self.emit(f"tt.trans {v} {{order = array<i32: 1, 0>}} : {tile} -> {turned}")
        return v, following

    def dot(self, a: str, b: str, c: str, k: int) -> str:
        types = f"tensor<{self.m}x{k}x{self.element}> * tensor<{k}x{self.n}x{self.element}>"
        attributes = f"inputPrecision = {self.precision} {{maxNumImpreciseAcc = {self.imprecise} : i32}}"
        return self.emit(f"tt.dot {a}, {b}, {c}, {attributes} : {types} -> tensor<{self.m}x{self.n}x{self.sum}>")

    def kernel(self) -> str:
        shape, element, n = f"{self.m}x{self.n}", self.element, self.n
        sums = f"tensor<{shape}x{self.sum}>"
        self.lines = [f"%{name} = arith.constant {value} : i32" for name, value in [("zero", 0), ("one", 1)]]
        self.lines += [f"%step = arith.constant {self.k} : i32", f"%repeats = arith.constant {self.repeats} : i32"]
        zeros = self.constant(0, shape, self.sum)
        firsts = [self.pointers(f"%{x.name}", element, *self.geometry(x)[1:]) for x in (self.a, self.b)]
        tiles = ["tensor<{}x{}x!tt.ptr<{}>>".format(*self.geometry(x)[1], element) for x in (self.a, self.b)]
        types = ", ".join([sums, *tiles])
        weights = self.pointers("%w", element, [n, n], [n, 1])
        self.lines.append(f"%all = scf.for %r = %zero to %repeats step %one iter_args(%s = {zeros}) -> {sums} : i32 {{")
        carried = f"%sum = %s, %pa = {firsts[0]}, %pb = {firsts[1]}"
        self.lines.append(f"%loop:3 = scf.for %k = %zero to %end step %step iter_args({carried}) -> ({types}) : i32 {{")
        (a, next_a), (b, next_b) = self.load(self.a, firsts[0]), self.load(self.b, firsts[1])
        v = self.dot(a, b, zeros if self.chained else "%sum", self.k)
        if self.chained:
            v = v if element == "f32" else self.emit(f"arith.truncf {v} : {sums} to tensor<{shape}x{element}>")
            v = self.dot(v, self.emit(f"tt.load {weights} : tensor<{n}x{n}x!tt.ptr<{element}>>"), "%sum", n)
        self.lines += [f"scf.yield {v}, {next_a}, {next_b} : {types}", "}", f"scf.yield %loop#0 : {sums}", "}"]
        out = self.pointers("%out", self.sum, [self.m, n], [n, 1])
        self.lines += [f"tt.store {out}, %all : tensor<{shape}x!tt.ptr<{self.sum}>>", "tt.return"]
        parameters = [f"%{name}: !tt.ptr<{element}>" for name in "abw"]
        parameters += ["%table: !tt.ptr<i32>", f"%out: !tt.ptr<{self.sum}>", "%limit: i32"]
        signature = ", ".join(p + " {tt.divisibility = 16 : i32}" for p in parameters) + ", %end: i32"
        return "\n".join([f"tt.func public @kernel({signature}) {{", *self.lines, "}\n"])

    def tile(self, x: Operand, matrix: np.ndarray, table: np.ndarray, step: int) -> np.ndarray:
        start = (table[step] if x.addressing == "indirect" else step) * self.k
        tile = matrix[:, start : start + self.k]
        if x.other is not None:
            tile = np.where(np.arange(self.k) + step * self.k < self.limit, tile, x.other)
        return tile * (1 + x.doubled)


def check(seed: int, folder: Path, flags: list[str], device: str) -> str | None:
    case, rng = Case(seed), np.random.default_rng(seed)
    case.limit -= case.limit % 16
    a, b = (rng.integers(-1, 2, (x.outer, case.length)) for x in (case.a, case.b))
    weights, table = rng.integers(-1, 2, (case.n, case.n)), rng.permutation(6)[: max(case.steps, 1)]
    expected = np.zeros((case.m, case.n), np.int64)
    for step in range(case.steps):
        product = case.tile(case.a, a, table, step) @ case.tile(case.b, b, table, step).T
        expected += case.repeats * (product @ weights if case.chained else product)

    stored = [matrix if x.k_major else matrix.T for x, matrix in ((case.a, a), (case.b, b))] + [weights]
    buffers = [encode(np.ascontiguousarray(matrix), case.element) for matrix in stored]
    run = ["tt-run", f"--device={device}", "--grid=1", f"--save=4={folder}/result.npy"]
    for i, buffer in enumerate([*buffers, table.astype(np.int32), encode(expected + 1, case.sum)]):
        np.save(folder / f"{i}.npy", buffer)
        run.append(f"--arg=@{folder}/{i}.npy")
    run += [f"--arg={case.limit}", f"--arg={case.steps * case.k}"]
    (folder / "kernel.mlir").write_text(text := case.kernel())
    lower = ["tt-opt", f"--num-warps={case.warps}", *flags]
    for command in (lower + [f"--num-stages={case.stages}"] * bool(case.stages), run):
        done = subprocess.run(command, input=text, capture_output=True, text=True, check=False)
        if done.returncode:
            return f"{' '.join(lower)}: {command[0]} exits with {done.returncode}: {done.stderr[:400]}"
        text = done.stdout
    wrong = np.load(folder / "result.npy") != expected
    return f"{' '.join(lower)}: {wrong.sum()} of {wrong.size} wrong" if wrong.any() else None


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__ + " Other flags go to tt-opt.")
    parser.add_argument("--first", type=int, default=0, help="the first seed")
    parser.add_argument("--count", type=int, default=40)
    parser.add_argument("--device", default="interp")
    parser.add_argument("--keep", type=Path, help="a folder in which to leave the last case")
    parser.add_argument("--target", default="sm_90a")
    options, flags = parser.parse_known_args()
    flags.append(f"--target={options.target}")
    failed = 0
    with tempfile.TemporaryDirectory() as scratch:
        for seed in range(options.first, options.first + options.count):
            if why := check(seed, options.keep or Path(scratch), flags, options.device):
                print(f"seed {seed}: {why}", flush=True)
                failed += 1
    print(f"{options.count - failed} passed, {failed} failed")
    return int(failed > 0)


if __name__ == "__main__":
    sys.exit(main())

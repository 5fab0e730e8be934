"""Kernels whose loops multiply tiles from descriptors, for the passes on warp roles.

roles.py ROWS COLUMNS STORE BODY:TRIPS... prints one kernel. roles.py --count N compiles N seeded random ones for
sm_90a, and compares what they store before and after.
"""

import argparse
import random
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
import same_stores

BODIES = [
    "sum",
    "two_sums",
    "chain",
    "chain_on_one_tile",
    "reread",
    "branch",
    "nest",
    "lookup",
    "fork",
    "decode",
    "store",
    "softmax",
    "softmax_counted",
    "softmax_of_sums",
]
TRIPS = {"n": "%n", "id": "%own", "two": "%two_steps", "loaded": "%listed"}
STORES = ["f32", "f16", "transposed", "both"]
HINT = "{tt.divisibility = 16 : i32}"


class Kernel:
    """Tiles are square in K and N, so that any of them can feed any dot."""

    def __init__(self, rows, columns, rng=None):
        self.rng = rng
        self.rows, self.columns, self.lines, self.names = rows, columns, [], 0
        self.left, self.right = f"tensor<{rows}x{columns}xf16>", f"tensor<{columns}x{columns}xf16>"
        self.sums = f"tensor<{rows}x{columns}xf32>"

    def name(self):
        self.names += 1
        return f"%v{self.names}"

    def op(self, text, results=1):
        name = self.name()
        self.lines.append(f"{name}:{results} = {text}" if results > 1 else f"{name} = {text}")
        return name if results == 1 else [f"{name}#{i}" for i in range(results)]

    def descriptor(self, base, tile, rows, columns):
        element = tile[-4:-1]
        sizes = [self.op(f"arith.constant {size} : i32") for size in (rows, columns)]
        strides = [self.op(f"arith.constant {size} : i64") for size in (columns, 1)]
        shape = f"[{', '.join(sizes)}], [{', '.join(strides)}]"
        return self.op(f"tt.make_tensor_descriptor {base}, {shape} : <{element}>, <{tile}>")

    def load(self, base, tile, row, column):
        descriptor = self.descriptor(base, tile, 400, 160)
        return self.op(f"tt.descriptor_load {descriptor}[{row}, {column}] : !tt.tensordesc<{tile}> -> {tile}")

    def store(self, base, value, tile, transposed=False, row="%row"):
        descriptor = self.descriptor(base, tile, *((self.columns, 1000) if transposed else (1000, self.columns)))
        at = f"%c0, {row}" if transposed else f"{row}, %c0"
        self.lines.append(f"tt.descriptor_store {descriptor}[{at}], {value} : !tt.tensordesc<{tile}>, {tile}")

    def dot(self, a, b, c):
        return self.op(f"tt.dot {a}, {b}, {c} : {self.left} * {self.right} -> {self.sums}")

    def end(self, sums, then="}"):
        self.lines += [f"scf.yield {', '.join(sums)} : {self.sums}, {self.sums}", then]

    def loop(self, kind, upper, sums):
        k, x, y = self.name(), self.name(), self.name()
        carried = f"iter_args({x} = {sums[0]}, {y} = {sums[1]}) -> ({self.sums}, {self.sums})"
        results = self.op(f"scf.for {k} = %c0 to {upper} step %step {carried} : i32 {{", 2)
        self.end(self.body(kind, k, x, y))
        return results

    def chain(self, kind, k, x):
        keys = self.load("%b", self.right, k, "%c0")
        flipped = self.op(f"tt.trans {keys} {{order = array<i32: 1, 0>}} : {self.right} -> {self.right}")
        scores = self.dot("%query", flipped, "%zero")
        if kind == "chain_with_noise":
            scores = self.op(f"arith.addf {scores}, {self.noise(k)} : {self.sums}")
        odds = self.op(f"arith.truncf {scores} : {self.sums} to {self.left}")
        values = keys if kind == "chain_on_one_tile" else self.load("%b", self.right, k, "%step")
        return self.dot(odds, values, self.op(f"arith.negf {x} : {self.sums}"))

    def row_maxima(self, tile):
        line, column = f"tensor<{self.rows}xf32>", f"tensor<{self.rows}x1xf32>"
        a, b, c = self.name(), self.name(), self.name()
        body = f"^bb0({a}: f32, {b}: f32): {c} = arith.maxnumf {a}, {b} : f32 tt.reduce.return {c} : f32"
        most = self.op(f'"tt.reduce"({tile}) <{{axis = 1 : i32}}> ({{{body}}}) : ({self.sums}) -> {line}')
        most = self.op(f"tt.expand_dims {most} {{axis = 1 : i32}} : {line} -> {column}")
        return self.op(f"tt.broadcast {most} : {column} -> {self.sums}")

    def softmax(self, kind, k, x, y):
        """Its odds are powers of two from 1/8 to 1, so that all sums stay exact."""
        scores = self.dot("%query", self.load("%b", self.right, k, "%c0"), "%zero")
        most = self.row_maxima(scores)
        if kind == "softmax_of_sums":  # whose exponent has to wait for the second dot
            scores = self.op(f"arith.minnumf {self.op(f'math.floor {x} : {self.sums}')}, {most} : {self.sums}")
        lowest = self.op(f"arith.constant dense<-3.0> : {self.sums}")
        scores = self.op(f"arith.subf {scores}, {most} : {self.sums}")
        odds = self.op(f"math.exp2 {self.op(f'arith.maxnumf {scores}, {lowest} : {self.sums}')} : {self.sums}")
        if kind == "softmax_counted":
            y = self.op(f"arith.subf {odds}, {y} : {self.sums}")
        odds = self.op(f"arith.truncf {odds} : {self.sums} to {self.left}")
        return self.dot(odds, self.load("%b", self.right, k, "%step"), self.op(f"arith.negf {x} : {self.sums}")), y

    def tangle(self, k, x, y):
        """Two chained dots with random steps around a power of two, which may use either carried value."""
        rng = self.rng

        def apply(name, *operands):
            return self.op(f"{name} {', '.join(operands)} : {self.sums}")

        def clamp(value, high):
            value = apply("arith.maxnumf", value, apply("arith.constant", "dense<-3.0>"))
            return apply("arith.minnumf", value, apply("arith.constant", f"dense<{high}.0>"))

        def mix(value, others):
            for _ in range(rng.choice([0, 0, 1, 2])):
                other = rng.choice(others)
                other = self.row_maxima(other) if rng.random() < 0.6 else other
                value = apply(rng.choice(["arith.subf", "arith.maxnumf"]), value, other)
            return value

        scores = self.dot("%query", self.load("%b", self.right, k, "%c0"), "%zero")
        values = self.load("%b", self.right, k, "%step") if rng.random() < 0.3 else None
        exponent = mix(rng.choice([scores, scores, scores, x, y]), [scores, scores, x, y])
        odds = apply("math.exp2", clamp(apply("math.floor", exponent), 0))
        left = self.op(f"arith.truncf {clamp(mix(odds, [odds, scores, y]), 3)} : {self.sums} to {self.left}")
        values = values or self.load("%b", self.right, k, "%step")
        sums = self.dot(left, values, mix(x, [odds, exponent, y]))
        other = rng.choice([y, x, clamp(mix(rng.choice([y, odds, exponent]), [x, y, odds, scores]), 3)])
        return (sums, other) if rng.random() < 0.8 else (other, sums)

    def noise(self, k):
        """Zeros and ones, from many steps that need no dot."""
        words, line = self.sums.replace("f32", "i32"), f"tensor<{self.rows * self.columns}xi32>"
        value = self.op(f"tt.make_range {{start = 0 : i32, end = {self.rows * self.columns} : i32}} : {line}")
        value, seed = self.op(f"tt.reshape {value} : {line} -> {words}"), self.op(f"tt.splat {k} : i32 -> {words}")
        for step in ["xori", "muli", "addi"] * 7:
            value, seed = self.op(f"arith.{step} {value}, {seed} : {words}"), value
        value = self.op(f"arith.andi {value}, {self.op(f'arith.constant dense<1> : {words}')} : {words}")
        return self.op(f"arith.sitofp {value} : {words} to {self.sums}")

    def vector(self, k):
        """Part of the table, repeated in every row."""
        line, row = f"tensor<{self.columns}xi32>", f"tensor<1x{self.columns}xi32>"
        pointers, tile = line.replace("i32", "!tt.ptr<i32>"), self.sums.replace("f32", "i32")
        first = self.op(f"tt.addptr %table, {k} : !tt.ptr<i32>, i32")
        first = self.op(f"tt.splat {first} : !tt.ptr<i32> -> {pointers}")
        offsets = self.op(f"tt.make_range {{start = 0 : i32, end = {self.columns} : i32}} : {line}")
        value = self.op(f"tt.load {self.op(f'tt.addptr {first}, {offsets} : {pointers}, {line}')} : {pointers}")
        value = self.op(f"tt.expand_dims {value} {{axis = 0 : i32}} : {line} -> {row}")
        return self.op(f"arith.sitofp {self.op(f'tt.broadcast {value} : {row} -> {tile}')} : {tile} to {self.sums}")

    def fork(self, k, x, y):
        """Two dots that need nothing but tiles, and two that need those, as in attention's backward pass."""
        keys, values = self.load("%b", self.right, k, "%c0"), self.load("%b", self.right, k, "%step")
        odds = self.op(f"arith.subf {self.dot('%query', keys, '%zero')}, {self.vector(k)} : {self.sums}")
        x = self.dot(self.op(f"arith.truncf {odds} : {self.sums} to {self.left}"), values, x)
        change = self.op(f"arith.subf {self.dot('%query', values, '%zero')}, {odds} : {self.sums}")
        change = self.op(f"arith.mulf {change}, {self.vector('%c3')} : {self.sums}")
        return x, self.dot(self.op(f"arith.truncf {change} : {self.sums} to {self.left}"), keys, y)

    def body(self, kind, k, x, y):
        if kind == "fork":
            return self.fork(k, x, y)
        if kind == "tangle":
            return self.tangle(k, x, y)
        if kind.startswith("softmax"):
            return self.softmax(kind, k, x, y)
        if kind.startswith("chain"):
            return self.chain(kind, k, x), y
        if kind == "nest":
            return self.loop("sum", k, [x, y])
        if kind == "lookup":
            index = self.op(f"tt.load {self.op(f'tt.addptr %table, {k} : !tt.ptr<i32>, i32')} : !tt.ptr<i32>")
            k = self.op(f"arith.muli {self.op(f'arith.andi {index}, %c1 : i32')}, %step : i32")
        a, b = self.load("%a", self.left, "%row", k), self.load("%b", self.right, k, "%c0")
        if kind == "decode":
            small = self.right.replace("f16", "i8")
            b = self.op(f"arith.fptosi {self.op(f'arith.negf {b} : {self.right}')} : {self.right} to {small}")
            b = self.op(f"arith.sitofp {b} : {small} to {self.right}")
        x = self.dot(a, b, x)
        if kind == "two_sums":
            y = self.dot(a, self.load("%b", self.right, k, "%step"), y)
        elif kind == "store":
            self.store("%half", self.op(f"arith.truncf {x} : {self.sums} to {self.left}"), self.left)
        elif kind == "spread":  # for a grid of 7 and square tiles
            below = self.op(f"arith.muli {k}, {self.op('arith.constant 7 : i32')} : i32")
            row = self.op(f"arith.addi %row, {below} : i32")
            self.store("%half", self.op(f"arith.truncf {x} : {self.sums} to {self.left}"), self.left, row=row)
        elif kind == "reread":
            y = self.op(f"arith.addf {y}, {self.op(f'arith.extf {a} : {self.left} to {self.sums}')} : {self.sums}")
        elif kind == "branch":
            condition = self.op(f"arith.cmpi ne, {k}, %step : i32")
            results = self.op(f"scf.if {condition} -> ({self.sums}, {self.sums}) {{", 2)
            self.end([x, self.dot(a, self.load("%b", self.right, k, "%step"), y)], "} else {")
            self.end([x, y])
            return results
        return x, y

    def finish(self, store, total):
        if store in ("f16", "both"):
            self.store("%half", self.op(f"arith.truncf {total} : {self.sums} to {self.left}"), self.left)
        if store in ("f32", "both"):
            self.store("%out", total, self.sums)
        if store == "transposed":
            tile = f"tensor<{self.columns}x{self.rows}xf32>"
            flipped = self.op(f"tt.trans {total} {{order = array<i32: 1, 0>}} : {self.sums} -> {tile}")
            self.store("%out", flipped, tile, transposed=True)

    def text(self, store, loops):
        pointers = {"a": "f16", "b": "f16", "table": "i32", "out": "f32", "half": "f16"}
        parameters = ", ".join(f"%{name}: !tt.ptr<{kind}> {HINT}" for name, kind in pointers.items())
        constants = {"c0": 0, "c1": 1, "c3": 3, "step": self.columns, "two_steps": 2 * self.columns, "rows": self.rows}
        # Without stages for the general kernel, even the smallest tiles keep their producer in large grids.
        self.lines = [f'tt.func public @kernel({parameters}, %n: i32) attributes {{"ttg.num-stages" = 1 : i32}} {{']
        self.lines += [f"%{name} = arith.constant {value} : i32" for name, value in constants.items()]
        self.lines += [
            f"%zero = arith.constant dense<0.0> : {self.sums}",
            "%id = tt.get_program_id x : i32",
            "%row = arith.muli %id, %rows : i32",
            "%few = arith.remsi %id, %c3 : i32",
            "%own = arith.muli %few, %step : i32",
            "%entry = tt.addptr %table, %id : !tt.ptr<i32>, i32",
            "%listed = tt.load %entry : !tt.ptr<i32>",
        ]
        query = self.load("%a", self.left, "%row", "%c0")
        sums = ["%zero", "%zero"]
        for kind, trips in loops:
            sums = self.loop(kind, TRIPS[trips], sums)
        self.finish(store, self.op(f"arith.addf {sums[0]}, {sums[1]} : {self.sums}"))
        return "\n".join([*self.lines, "tt.return", "}", ""]).replace("%query", query)


def check(seed, device, folder):
    """Returns whether the kernel got warp roles."""
    rng = random.Random(seed)
    loops = [(rng.choice(BODIES), rng.choice(["n", "n", "id", "two"])) for _ in range(rng.choice([1, 1, 2]))]
    kernel = Kernel(rng.choice([16, 64, 128, 128, 256]), rng.choice([16, 32, 64]))
    if seed % 4 == 1:
        kernel, loops = Kernel(rng.choice([64, 128]), rng.choice([32, 64]), rng), [("tangle", rng.choice(["n", "id"]))]
    if seed % 12 == 0:  # large enough for pairs
        kernel, loops = Kernel(128, 128), [(rng.choice(["sum", "chain_on_one_tile", "lookup", "nest"]), "n")]
    before, after = folder / "before.mlir", folder / "after.mlir"
    before.write_text(kernel.text(rng.choice(STORES), loops))
    gathers = ["--disable-pass=triton-specialize-tiles"] * (seed % 3 == 2)
    subprocess.run(["tt-opt", before, "--target=sm_90a", *gathers, "-o", after], check=True)
    numbers = np.random.default_rng(seed)
    kinds = ["f16", "f16", "i32", "f32", "f16"]
    buffers = [same_stores.encode(numbers.integers(0, 2, same_stores.ELEMENTS), kind) for kind in kinds]
    flags = [f"--grid={rng.choice([1, 2, 7, 13])}", str(rng.choice([0, 1, 48, 160, 320]))]
    old = same_stores.run(str(before), "kernel", buffers, flags)
    if old != same_stores.run(str(after), "kernel", buffers, [*flags, f"--device={device}"]):
        sys.exit(f"seed {seed}: other values are stored with {flags} by\n{before.read_text()}")
    return "mbarrier_wait" in after.read_text()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("shape", nargs="*")
    parser.add_argument("--count", type=int)
    parser.add_argument("--device", default="interp")
    options = parser.parse_args()
    if options.shape:
        rows, columns, store, *loops = options.shape
        print(Kernel(int(rows), int(columns)).text(store, [loop.split(":") for loop in loops]))
        return
    with tempfile.TemporaryDirectory() as folder:
        split = sum(check(seed, options.device, Path(folder)) for seed in range(options.count))
    if 3 * split < 2 * options.count:
        sys.exit(f"only {split} of {options.count} kernels got warp roles")


if __name__ == "__main__":
    main()

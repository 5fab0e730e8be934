"""Compiles seeded random matmuls whose tiles start and end where a table says, and compares what they store.

The table has starts below the base and starts that wrap in 32 bits, and lengths from below zero to beyond the tile.
"""

import random
import subprocess
import sys

import numpy as np
import same_stores
from roles import HINT, Kernel
from seeds import check_seeds

STRIDE, MIDDLE, ENTRIES = 64, 256, 64
STARTS, LENGTHS, TRIPS = 0, ENTRIES, 2 * ENTRIES


class Windows(Kernel):
    def __init__(self, rng):
        super().__init__(rng.choice([16, 64, 128]), rng.choice([16, 32]))
        self.rng, self.wide = rng, rng.random() < 0.3

    def number(self, value, kind="i32"):
        return self.op(f"arith.constant {f'dense<{value}>' if 'x' in kind else value} : {kind}")

    def entry(self, part, index):
        index = self.op(f"arith.addi {index}, {self.number(part)} : i32")
        return self.op(f"tt.load {self.op(f'tt.addptr %table, {index} : !tt.ptr<i32>, i32')} : !tt.ptr<i32>")

    def indices(self, shape, dim, start):
        line, column = f"tensor<{shape[dim]}xi32>", f"tensor<{'1x' * dim}{shape[dim]}x{'1x' * (1 - dim)}i32>"
        value = self.op(f"tt.make_range {{start = 0 : i32, end = {shape[dim]} : i32}} : {line}")
        value = self.op(f"tt.expand_dims {value} {{axis = {1 - dim} : i32}} : {line} -> {column}")
        return self.plus(shape, self.op(f"tt.broadcast {value} : {column} -> {tile(shape)}"), start)

    def plus(self, shape, value, scalar):
        return self.op(f"arith.addi {value}, {self.op(f'tt.splat {scalar} : i32 -> {tile(shape)}')} : {tile(shape)}")

    def pointers(self, base, element, shape, rows):
        offsets = self.op(f"arith.muli {rows}, {self.number(STRIDE, tile(shape))} : {tile(shape)}")
        offsets = self.op(f"arith.addi {offsets}, {self.indices(shape, 1, '%c0')} : {tile(shape)}")
        kind, pointer = tile(shape, "i64" if self.wide else "i32"), f"!tt.ptr<{element}>"
        offsets = self.op(f"arith.extsi {offsets} : {tile(shape)} to {kind}") if self.wide else offsets
        base = self.op(f"tt.splat {base} : {pointer} -> {tile(shape, pointer)}")
        return self.op(f"tt.addptr {base}, {offsets} : {tile(shape, pointer)}, {kind}")

    def below(self, shape, dim, length):
        shift = self.number(self.rng.choice([0, 48]))
        index = self.indices(shape, dim, shift)
        how = self.rng.choice(["slt", "sgt"] if dim else ["slt", "sle", "sgt", "sge"])
        bound = self.op(f"tt.splat {self.op(f'arith.addi {length}, {shift} : i32')} : i32 -> {tile(shape)}")
        first, second = (index, bound) if "l" in how else (bound, index)
        return self.op(f"arith.cmpi {how}, {first}, {second} : {tile(shape)}")

    def mask(self, shape, index):
        length = self.entry(LENGTHS, index)
        parts = [self.below(shape, 0, length) for _ in range(self.rng.choice([0, 1, 1, 2]))]
        if self.rng.random() < 0.3:
            eighths = self.op(f"arith.remsi {length}, {self.number(5)} : i32")
            parts.append(self.below(shape, 1, self.op(f"arith.muli {eighths}, {self.number(8)} : i32")))
        if self.rng.random() < 0.3:
            wanted = self.op(f"arith.cmpi slt, {length}, {self.number(100)} : i32")
            parts.append(self.op(f"tt.splat {wanted} : i1 -> {tile(shape, 'i1')}"))
        while len(parts) > 1:
            parts.append(self.op(f"arith.andi {parts.pop()}, {parts.pop()} : {tile(shape, 'i1')}"))
        return "".join(f", {part}" for part in parts)

    def text(self):
        left, right = (self.rows, self.columns), (self.columns, self.columns)
        self.lines = [
            f"tt.func public @kernel(%a: !tt.ptr<f16> {HINT}, %table: !tt.ptr<i32>, %out: !tt.ptr<f32> {HINT}) {{",
            *(f"%c{value} = arith.constant {value} : i32" for value in range(3)),
        ]
        self.lines.append(f"%middle = tt.addptr %a, {self.number(MIDDLE * STRIDE)} : !tt.ptr<f16>, i32")
        own = "%c0"
        for axis in "zyx":
            own = self.op(f"arith.muli {own}, {self.op(f'tt.get_num_programs {axis} : i32')} : i32")
            own = self.op(f"arith.addi {own}, {self.op(f'tt.get_program_id {axis} : i32')} : i32")
        rows = self.indices(left, 0, self.entry(STARTS, own))
        moving = tile(right, "!tt.ptr<f16>")
        first = self.pointers("%middle", "f16", right, self.indices(right, 0, "%c1"))
        carried = f"iter_args(%sum = {self.number('0.0', self.sums)}, %rows = {rows}, %at = {first})"
        kinds = f"{self.sums}, {tile(left)}, {moving}"
        trips = self.entry(TRIPS, own) if self.rng.random() < 0.5 or self.rows < 64 else "%c2"
        results = self.op(f"scf.for %k = %c0 to {trips} step %c1 {carried} -> ({kinds}) : i32 {{", 3)
        place = self.op(f"arith.addi %k, {own} : i32")
        a = self.pointers("%middle", "f16", left, self.rng.choice([rows, "%rows"]))
        a = self.op(f"tt.load {a}{self.mask(left, place)} : {tile(left, '!tt.ptr<f16>')}")
        b = self.pointers("%middle", "f16", right, self.indices(right, 0, self.entry(STARTS, place)))
        b = self.op(f"tt.load {self.rng.choice([b, '%at'])}{self.mask(right, '%k')} : {moving}")
        jump = self.op(f"arith.remsi {self.entry(LENGTHS, '%k')}, {self.number(9)} : i32")
        step = self.op(f"tt.splat {self.op(f'arith.muli {jump}, {self.number(-8)} : i32')} : i32 -> {tile(right)}")
        at = self.op(f"tt.addptr %at, {step} : {moving}, {tile(right)}")
        self.lines += [f"scf.yield {self.dot(a, b, '%sum')}, {self.plus(left, '%rows', jump)}, {at} : {kinds}", "}"]
        start = self.op(f"arith.muli {own}, {self.number(self.rows)} : i32")
        out = self.pointers("%out", "f32", left, self.indices(left, 0, start))
        self.lines.append(f"tt.store {out}, {results[0]}{self.mask(left, own)} : {tile(left, '!tt.ptr<f32>')}")
        return "\n".join([*self.lines, "tt.return", "}", ""])


def tile(shape, element="i32"):
    return f"tensor<{shape[0]}x{shape[1]}x{element}>"


def check(seed, options, folder):
    rng, numbers = random.Random(seed), np.random.default_rng(seed)
    before, after = folder / "before.mlir", folder / "after.mlir"
    before.write_text(Windows(rng).text())
    subprocess.run(["tt-opt", before, f"--target={options.target}", "--num-stages=1", "-o", after], check=True)
    if "tma_load" not in after.read_text():
        sys.exit(f"seed {seed}: no TMA for\n{before.read_text()}")
    starts = numbers.integers(-200, 200, ENTRIES) + (numbers.integers(-2, 3, ENTRIES) << 32) // STRIDE
    table = np.concatenate([starts, numbers.integers(-10, 140, ENTRIES), numbers.integers(-1, 4, ENTRIES)])
    ones = numbers.integers(0, 2, same_stores.ELEMENTS).astype(np.float16)
    buffers = [ones, table.astype(np.int32), np.full(12 * 128 * STRIDE, -1, np.float32)]
    flags = [f"--grid={rng.choice(['1', '5', '3,2', '2,3,2'])}"]
    old = same_stores.run(str(before), "kernel", buffers, flags)
    if old != same_stores.run(str(after), "kernel", buffers, [*flags, f"--device={options.device}"]):
        sys.exit(f"seed {seed}: other values are stored with {flags} by\n{before.read_text()}")
    return True


if __name__ == "__main__":
    check_seeds(check, __doc__, "use TMA")

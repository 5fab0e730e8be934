"""Seeded random matmul loops over descriptors, whose tiles are short along K and lie either way.

The tensors may go on beyond the loop's end, so a merged trip that read too far would change the sums.
"""

import random
import subprocess
import sys

import numpy as np
import same_stores
from seeds import check_seeds

# What A and B are loaded as, what the dot multiplies, and its sum.
KINDS = [
    ("f16", "f16", "f16", "f32"),
    ("f16", "f16", "f16", "f32"),
    ("bf16", "bf16", "bf16", "f32"),
    ("f32", "f32", "f32", "f32"),
    ("i8", "i8", "i8", "i32"),
    ("f8E5M2", "f8E5M2", "f8E5M2", "f32"),
    ("f16", "i8", "f16", "f32"),
    ("bf16", "i8", "bf16", "f32"),
    ("f16", "f8E5M2", "f16", "f32"),
]
BYTES = {"f32": 4, "f16": 2, "bf16": 2, "i8": 1, "f8E5M2": 1}
SIDE = 352  # of each matrix's memory
HINT = "{tt.divisibility = 16 : i32}"


class Product:
    def __init__(self, seed):
        self.rng = rng = random.Random(seed)
        *self.loaded, self.element, self.sum = rng.choice(KINDS)
        self.rows, self.columns = rng.choice([32, 64, 64, 128]), rng.choice([32, 64, 64, 128])
        self.depth = rng.choice([32, 32, 64]) // min(BYTES[kind] for kind in self.loaded)
        self.step = rng.choice([1, self.depth])
        self.trips = rng.choice([0, 1, 2, 3, 5, 6, 9])
        self.known_trips = rng.choice([None, None, None, 5, 8, 10])
        self.gap = rng.choice([1] * 7 + [2])
        self.first = rng.choice(["%c0", "%c0", "%start", "%own"])
        self.lines, self.before = [], []

    def operand(self, name, kind, outer, line, is_left, size="%side"):
        """Gives the tile the shape that the dot wants, whichever way it lies."""
        along_k = self.rng.random() < 0.5
        wanted = (outer, self.depth) if is_left else (self.depth, outer)
        shape = (outer, self.depth) if along_k else (self.depth, outer)
        tile, turned = (f"tensor<{rows}x{columns}x{kind}>" for rows, columns in (shape, wanted))
        sizes, at = (f"{size}, %extent", f"{line}, %k") if along_k else (f"%extent, {size}", f"%k, {line}")
        self.before.append(
            f"%{name}_all = tt.make_tensor_descriptor %{name}, [{sizes}], [%pitch, %one] : <{kind}>, <{tile}>"
        )
        value = f"%{name}_tile"
        self.lines.append(f"{value} = tt.descriptor_load %{name}_all[{at}] : !tt.tensordesc<{tile}> -> {tile}")
        if along_k != is_left:
            self.lines.append(f"{value}_t = tt.trans {value} {{order = array<i32: 1, 0>}} : {tile} -> {turned}")
            value += "_t"
        result = f"tensor<{wanted[0]}x{wanted[1]}x{self.element}>"
        if kind != self.element:
            cast = f"arith.sitofp {value} : {turned} to" if kind == "i8" else f"tt.fp_to_fp {value} : {turned} ->"
            value += "_wide"
            self.lines.append(f"{value} = {cast} {result}")
        return value, result

    def text(self):
        sums = f"tensor<{self.rows}x{self.columns}x{self.sum}>"
        a, left = self.operand("a", self.loaded[0], self.rows, "%row", True)
        b, right = self.operand("b", self.loaded[1], self.columns, "%c0", False)
        pointers = zip("abc", [*self.loaded, self.sum], strict=True)
        parameters = ", ".join(f"%{name}: !tt.ptr<{kind}> {HINT}" for name, kind in pointers)
        numbers = {"c0": 0, "c16": 16, "side": SIDE, "rows": self.rows, "columns": self.columns, "step": self.step}
        numbers |= {"advance": self.gap * self.depth // self.step, "known": (self.known_trips or 0) * self.step}
        newline, upper = "\n", "%known" if self.known_trips else "%upper"
        return f"""tt.func public @kernel({parameters}, %upper: i32, %extent: i32 {HINT}, %start: i32 {HINT}) {{
{newline.join(f"%{name} = arith.constant {number} : i32" for name, number in numbers.items())}
%one = arith.constant 1 : i64
%pitch = arith.constant {SIDE} : i64
%id = tt.get_program_id x : i32
%row = arith.muli %id, %rows : i32
%own = arith.muli %id, %c16 : i32
%zero = arith.constant dense<{"0" if self.sum == "i32" else "0.0"}> : {sums}
{newline.join(self.before)}
%total = scf.for %i = %c0 to {upper} step %step iter_args(%sum = %zero) -> {sums} : i32 {{
%so_far = arith.muli %i, %advance : i32
%k = arith.addi %so_far, {self.first} : i32
{newline.join(self.lines)}
%next = tt.dot {a}, {b}, %sum, inputPrecision = tf32 : {left} * {right} -> {sums}
scf.yield %next : {sums}
}}
%out = tt.make_tensor_descriptor %c, [%side, %columns], [%pitch, %one] : <{self.sum}>, <{sums}>
tt.descriptor_store %out[%row, %c0], %total : !tt.tensordesc<{sums}>, {sums}
tt.return
}}
"""


def check(seed, options, folder):
    """Returns whether trips were merged."""
    product = Product(seed)
    before, after = folder / "before.mlir", folder / "after.mlir"
    before.write_text(product.text())
    command = ["tt-opt", before, f"--target={options.target}", "--remarks", "-o", after]
    remarks = subprocess.run(command, check=True, capture_output=True, text=True).stderr
    numbers, rng = np.random.default_rng(seed), product.rng
    kinds = [*product.loaded, product.sum]
    buffers = [same_stores.encode(numbers.integers(-1, 3, SIDE * SIDE), kind) for kind in kinds]
    upper = product.trips * product.step - rng.choice([0, product.step // 2])
    flags = [
        f"--grid={rng.choice([1, 3, 6])}",
        *map(str, (upper, rng.choice([48, 160, SIDE]), rng.choice([0, 16, 48]))),
    ]
    old = same_stores.run(str(before), "kernel", buffers, flags)
    if old != same_stores.run(str(after), "kernel", buffers, [*flags, f"--device={options.device}"]):
        sys.exit(f"seed {seed}: other values are stored with {flags} by\n{before.read_text()}")
    return "trips at once" in remarks


if __name__ == "__main__":
    check_seeds(check, __doc__, "merged")

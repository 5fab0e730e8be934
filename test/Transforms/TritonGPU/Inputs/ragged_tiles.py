"""Seeded random matmuls whose tiles reach beyond their operands. All their sums are stored, so each zero there counts.

The heights are an argument, or a table with one for each program, which makes A's tiles windows.
"""

import subprocess
import sys

import numpy as np
import same_stores
from seeds import check_seeds
from short_tiles import BYTES, HINT, Product

SIDE = 1152  # of each matrix's memory


class Ragged(Product):
    def __init__(self, seed):
        super().__init__(seed)
        rng = self.rng
        self.rows, self.columns = rng.choice([(16, 128), (32, 64), (64, 64), (64, 128), (128, 32), (128, 64)])
        self.depth = rng.choice([64, 128, 128]) // min(BYTES[kind] for kind in self.loaded)
        self.has_table = rng.random() < 0.4

    def text(self):
        sums = f"tensor<{self.rows}x{self.columns}x{self.sum}>"
        a, left = self.operand("a", self.loaded[0], self.rows, "%row", True, "%own" if self.has_table else "%height")
        b, right = self.operand("b", self.loaded[1], self.columns, "%column", False, "%width")
        pointers = zip(["a", "b", "c", "table"], [*self.loaded, self.sum, "i32"], strict=True)
        parameters = ", ".join(f"%{name}: !tt.ptr<{kind}> {HINT}" for name, kind in pointers)
        parameters += f", %extent: i32 {HINT}, %height: i32, %width: i32, %first: i32 {HINT}"
        numbers = {"c0": 0, "c16": 16, "side": SIDE, "rows": self.rows, "columns": self.columns, "step": self.depth}
        newline = "\n"
        return f"""tt.func public @kernel({parameters}) {{
{newline.join(f"%{name} = arith.constant {number} : i32" for name, number in numbers.items())}
%one = arith.constant 1 : i64
%pitch = arith.constant {SIDE} : i64
%x = tt.get_program_id x : i32
%y = tt.get_program_id y : i32
%place = arith.muli %x, %rows : i32
%row = arith.addi %place, %first : i32
%column = arith.muli %y, %columns : i32
%at = tt.addptr %table, %x : !tt.ptr<i32>, i32
%listed = tt.load %at : !tt.ptr<i32>
%own = arith.muli %listed, %c16 : i32
%zero = arith.constant dense<{"0" if self.sum == "i32" else "0.0"}> : {sums}
{newline.join(self.before)}
%total = scf.for %k = %c0 to %extent step %step iter_args(%sum = %zero) -> {sums} : i32 {{
{newline.join(self.lines)}
%next = tt.dot {a}, {b}, %sum, inputPrecision = tf32 : {left} * {right} -> {sums}
scf.yield %next : {sums}
}}
%out = tt.make_tensor_descriptor %c, [%side, %side], [%pitch, %one] : <{self.sum}>, <{sums}>
tt.descriptor_store %out[%place, %column], %total : !tt.tensordesc<{sums}>, {sums}
tt.return
}}
"""

    def launch(self):
        """A table, and the flags. Short loops get enough programs for a block to run several."""
        rng = self.rng
        extent = min(rng.choice([3, 5, 9, 11]) * self.depth - rng.choice([0, 0, 16]), SIDE)
        down, across = rng.choice([(1, 9), (3, 3), (9, 1)] if extent < 9 * self.depth else [(1, 2), (2, 1), (3, 2)])
        height = down * self.rows - rng.randrange(self.rows)
        width = across * self.columns - rng.choice([0, 16, rng.randrange(self.columns)])
        left = rng.choices(range(self.rows // 16 + 1), k=2)
        table = np.int32([x * self.rows // 16 + rng.choice(left) for x in range(down)])
        return table, [f"--grid={down},{across}", *map(str, (extent, height, width, rng.choice([0, 0, 0, 16, -16])))]


def check(seed, options, folder):
    """Returns whether a box was skipped, which a launch without the count of its bytes does not survive."""
    product = Ragged(seed)
    before, after, bad = (folder / name for name in ("before.mlir", "after.mlir", "bad.mlir"))
    before.write_text(product.text())
    stop = ["--stop-after=tritongpu-warp-specialize"] if options.device == "interp" and seed % 3 == 0 else []
    subprocess.run(["tt-opt", before, f"--target={options.target}", *stop, "-o", after], check=True)
    numbers, (table, flags) = np.random.default_rng(seed), product.launch()
    kinds = [*product.loaded, product.sum]
    buffers = [*(same_stores.encode(numbers.integers(-1, 3, SIDE * SIDE), kind) for kind in kinds), table]
    old = same_stores.run(str(before), "kernel", buffers, flags)
    if old != same_stores.run(str(after), "kernel", buffers, [*flags, f"--device={options.device}"]):
        sys.exit(f"seed {seed}: other values are stored with {flags} by\n{before.read_text()}")
    bad.write_text("\n".join(line for line in after.read_text().splitlines() if "barrier_complete" not in line))
    try:
        same_stores.run(str(bad), "kernel", buffers, flags)
    except subprocess.CalledProcessError:
        return True
    return False


if __name__ == "__main__":
    check_seeds(check, __doc__, "skip boxes")

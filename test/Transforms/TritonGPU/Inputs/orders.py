"""Matmuls that deal their tiles to programs in the usual ways. Each tile must go to one program, and to which one is
checked for some grids."""

import subprocess
import tempfile
from pathlib import Path

import numpy as np

KERNEL = """
!a = tensor<{rows}x64xf16>
!b = tensor<64x{columns}xf16>
!sums = tensor<{rows}x{columns}xf32>
tt.func public @kernel(%in: !tt.ptr<f16>, %out: !tt.ptr<f32>, %takers: !tt.ptr<i32>, %k: i32, %width: i32) {{
  %c0 = arith.constant 0 : i32
  %c8 = arith.constant 8 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %stride = arith.constant 256 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %taker = arith.constant 12345 : i32
  %x = tt.get_program_id x : i32
  %y = tt.get_program_id y : i32
  {order}
  %row = arith.muli %i, %c8 : i32
  %column = arith.muli %j, %c8 : i32
  %left = tt.make_tensor_descriptor %in, [%c256, %c256], [%stride, %one] : <f16>, <!a>
  %right = tt.make_tensor_descriptor %in, [%c256, %c256], [%stride, %one] : <f16>, <!b>
  %sum = scf.for %at = %c0 to %k step %c64 iter_args(%old = %zeros) -> (!sums) : i32 {{
    %p = tt.descriptor_load %left[%row, %at] : !tt.tensordesc<!a> -> !a
    %q = tt.descriptor_load %right[%at, %column] : !tt.tensordesc<!b> -> !b
    %new = tt.dot %p, %q, %old : !a * !b -> !sums
    scf.yield %new : !sums
  }}
  %flat = tt.reshape %sum : !sums -> tensor<{count}xf32>
  %total = "tt.reduce"(%flat) <{{axis = 0 : i32}}> ({{
  ^bb0(%u: f32, %v: f32):
    %w = arith.addf %u, %v : f32
    tt.reduce.return %w : f32
  }}) : (tensor<{count}xf32>) -> f32
  %first = arith.muli %i, %c64 : i32
  %tile = arith.addi %first, %j : i32
  %place = tt.addptr %out, %tile : !tt.ptr<f32>, i32
  %seen = tt.atomic_rmw fadd, relaxed, gpu, %place, %total : (!tt.ptr<f32>, f32) -> f32
  %entry = tt.addptr %takers, %tile : !tt.ptr<i32>, i32
  tt.store %entry, %taker : !tt.ptr<i32>
  tt.return
}}
"""
ORDERS = {
    "axes": "%i = arith.addi %x, %c0 : i32\n%j = arith.addi %y, %c0 : i32",
    "rows": "%i = arith.divsi %x, %width : i32\n%j = arith.remsi %x, %width : i32",
    "groups": """%size = arith.muli %width, %c8 : i32
  %group = arith.divsi %x, %size : i32
  %top = arith.muli %group, %c8 : i32
  %remaining = arith.subi %c64, %top : i32
  %height = arith.minsi %remaining, %c8 : i32
  %within = arith.remsi %x, %size : i32
  %down = arith.remsi %within, %height : i32
  %i = arith.addi %top, %down : i32
  %j = arith.divsi %within, %height : i32""",
}
ORDERS["low_group"] = "%c4 = arith.constant 4 : i32\n" + ORDERS["groups"].replace("subi %c64", "subi %c4")
NUMBER = """tt.get_program_id x : i32
%along_y = tt.get_program_id y : i32
%size_x = tt.get_num_programs x : i32
%before = arith.muli %along_y, %size_x : i32
%own_number = arith.addi %before, {x} : i32"""


def run(folder, name, order, height, width, *flags):
    grid = f"{height},{width}" if order == "axes" else height * width
    words = [f"--arg=@{folder}/{array}.npy" for array in ("in", "out", "takers")] + ["--arg=64", f"--arg={width}"]
    words += [f"--grid={grid}", f"--save=1={folder}/sums.npy", f"--save=2={folder}/taken.npy", *flags]
    subprocess.run(["tt-run", folder / name, "--device=interp", *words], check=True)
    return np.load(folder / "sums.npy"), np.load(folder / "taken.npy").reshape(64, 64)[:height, :width]


def compile_kernel(folder, order, rows, columns):
    """Returns whether its programs were regrouped. In `numbered`, they store their own numbers."""
    (folder / "before").write_text(KERNEL.format(rows=rows, columns=columns, count=rows * columns, order=ORDERS[order]))
    command = ["tt-opt", folder / "before", "--target=sm_90a", "--remarks", "--stop-after=tritongpu-regroup-programs"]
    done = subprocess.run(command, check=True, capture_output=True, text=True)
    (folder / "after").write_text(done.stdout)
    lines, marker = [], None
    for line in done.stdout.splitlines():
        if "arith.constant 12345" in line:
            marker = line.split()[0]
            line = f"{marker} = {NUMBER.format(x=marker)}"
        lines.append(line.replace(f", {marker} :", ", %own_number :") if "tt.store" in line else line)
    (folder / "numbered").write_text("\n".join(lines))
    return "in bands" in done.stderr


def check(folder, order, rows, columns, grids):
    assert compile_kernel(folder, order, rows, columns), (order, rows, columns)
    for grid in grids:
        assert np.array_equal(run(folder, "before", order, *grid)[0], run(folder, "after", order, *grid)[0]), grid


def first_tiles(folder, order, height, width):
    """The row and the column of each program's tile."""
    takers = run(folder, "numbered", order, height, width)[1]
    return [divmod(int(tile), width) for tile in np.argsort(takers, axis=None)]


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        np.save(folder / "in.npy", np.random.default_rng(0).integers(0, 2, (256, 256)).astype(np.float16))
        np.save(folder / "out.npy", np.zeros(64 * 64, np.float32))
        np.save(folder / "takers.npy", np.zeros(64 * 64, np.int32))

        # Neighbours share the larger tile. Short lines, and those that fill no band, keep their order.
        check(folder, "axes", 64, 32, [(9, 19), (1, 9), (8, 7)])
        tiles = first_tiles(folder, "axes", 9, 10)
        assert tiles == [(i, j) for i in range(9) for j in range(8)] + [(i, j) for j in (8, 9) for i in range(9)]
        check(folder, "groups", 64, 32, [(16, 5), (8, 11)])
        assert first_tiles(folder, "groups", 8, 8) == [(i, j) for i in range(8) for j in range(8)]
        check(folder, "low_group", 64, 32, [(4, 16)])
        assert first_tiles(folder, "low_group", 4, 16) == [(i, j) for j in range(16) for i in range(4)]
        check(folder, "rows", 64, 128, [(17, 9), (8, 1)])
        assert first_tiles(folder, "rows", 8, 9) == [(i, j) for j in range(9) for i in range(8)]
        assert first_tiles(folder, "rows", 8, 7) == [(i, j) for i in range(8) for j in range(7)]
        taken = run(folder, "after", "rows", 8, 9, "--programs=1")[0]
        assert np.flatnonzero(taken).tolist() == [1]

        # Where they already do, only long lines are cut, into runs.
        check(folder, "rows", 64, 32, [(9, 20), (16, 24), (8, 17)])
        assert first_tiles(folder, "rows", 16, 24)[:128] == [(i, j) for i in range(16) for j in range(8)]
        assert first_tiles(folder, "rows", 8, 20)[:32] == [(i, j) for i in range(8) for j in range(4)]
        for width in (16, 17):
            assert first_tiles(folder, "rows", 8, width) == [(i, j) for i in range(8) for j in range(width)]
        check(folder, "axes", 64, 64, [(17, 9), (18, 32)])
        assert not compile_kernel(folder, "groups", 64, 64)


if __name__ == "__main__":
    main()

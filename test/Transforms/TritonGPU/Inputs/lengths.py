"""Programs whose loops grow or shrink with one of their ids. Each must run exactly once."""

import itertools
import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

KERNEL = """
!tile = tensor<{rows}x64xf16>
!sums = tensor<{rows}x64xf32>
tt.func public @kernel(%a: !tt.ptr<f16>, %runs: !tt.ptr<f32>, %lengths: !tt.ptr<i32>) {{
  %c0 = arith.constant 0 : i32
  %c1 = arith.constant 1 : i32
  %c16 = arith.constant 16 : i32
  %c64 = arith.constant 64 : i32
  %c256 = arith.constant 256 : i32
  %one = arith.constant 1 : i64
  %stride = arith.constant 64 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %x = tt.get_program_id x : i32
  %y = tt.get_program_id y : i32
  %z = tt.get_program_id z : i32
  %left = tt.make_tensor_descriptor %a, [%c256, %c64], [%stride, %one] : <f16>, <!tile>
  %right = tt.make_tensor_descriptor %a, [%c256, %c64], [%stride, %one] : <f16>, <tensor<64x64xf16>>
  %entry = tt.addptr %lengths, %{axis} : !tt.ptr<i32>, i32
  %loaded = tt.load %entry : !tt.ptr<i32>
  %rising = arith.addi %{axis}, %c1 : i32
  %c3 = arith.constant 3 : i32
  %capped = arith.minsi %loaded, %c3 : i32
  %mixed = arith.minsi %loaded, %rising : i32
  %sum = scf.for %k = {bounds} step %c1 iter_args(%old = %zeros) -> (!sums) : i32 {{
    %p = tt.descriptor_load %left[%k, %c0] : !tt.tensordesc<!tile> -> !tile
    %q = tt.descriptor_load %right[%k, %c0] : !tt.tensordesc<tensor<64x64xf16>> -> tensor<64x64xf16>
    %new = tt.dot %p, %q, %old : !tile * tensor<64x64xf16> -> !sums
    scf.yield %new : !sums
  }}
  %flat = tt.reshape %sum : !sums -> tensor<{count}xf32>
  %most = "tt.reduce"(%flat) <{{axis = 0 : i32}}> ({{
  ^bb0(%u: f32, %v: f32):
    %w = arith.maxnumf %u, %v : f32
    tt.reduce.return %w : f32
  }}) : (tensor<{count}xf32>) -> f32
  %plane = arith.muli %z, %c16 : i32
  %row = arith.addi %plane, %y : i32
  %first = arith.muli %row, %c64 : i32
  %number = arith.addi %first, %x : i32
  %place = tt.addptr %runs, %number : !tt.ptr<f32>, i32
  %once = arith.constant 1.0 : f32
  %mark = arith.addf %most, %once : f32
  %seen = tt.atomic_rmw fadd, relaxed, gpu, %place, %mark : (!tt.ptr<f32>, f32) -> f32
  tt.return
}}
"""
BOUNDS = {"rising": "%c0 to %rising", "falling": "%rising to %c16", "loaded": "%c0 to %loaded"}
BOUNDS |= {"capped": "%c0 to %capped", "mixed": "%c0 to %mixed"}
GRIDS = [(1, 9, 1), (2, 2, 1), (5, 3, 1), (4, 7, 1), (7, 2, 3), (3, 4, 5), (13, 1, 1), (8, 3, 2)]


def run(folder, name, grid, *flags):
    words = [f"--arg=@{folder}/{array}.npy" for array in ("a", "runs", "lengths")]
    words += [f"--grid={','.join(map(str, grid))}", f"--save=1={folder}/out.npy", *flags]
    subprocess.run(["tt-run", folder / name, "--device=interp", *words], check=True)
    return np.load(folder / "out.npy")


def check(folder, rows, axis, kind, is_persistent=True, branches=True):
    (folder / "before").write_text(KERNEL.format(rows=rows, count=rows * 64, axis=axis, bounds=BOUNDS[kind]))
    flags = ["--target=sm_90a", "--num-stages=1", "--stop-after=tritongpu-make-persistent", "-o", folder / "after"]
    subprocess.run(["tt-opt", folder / "before", *flags], check=True)
    text = (folder / "after").read_text()
    assert "ttg.occupancy" in text and ("ttg.programs" in text, "scf.if" in text) == (is_persistent, branches), kind
    for grid in GRIDS:
        assert np.array_equal(run(folder, "before", grid), run(folder, "after", grid)), (rows, axis, kind, grid)
    # The chosen program is the one that runs.
    grid = (13, 1, 1)
    before, after = (run(folder, name, grid, "--programs=3") for name in ("before", "after"))
    assert np.array_equal(before, after) and np.flatnonzero(after).tolist() == [3], (rows, axis, kind)


def balances(folder, grid):
    """Whether a launch of the last kernel enters the branch that sorts its programs."""
    says = r'\g<0>\ntt.print "sorted" {hex = false, isSigned = array<i32>}'
    text = (folder / "after").read_text()
    (folder / "told").write_text(re.sub(r"= scf.if .* -> \(i32, i32, i32\) {", says, text, count=1))
    words = [f"--arg=@{folder}/{array}.npy" for array in ("a", "runs", "lengths")]
    return b"sorted" in subprocess.check_output(
        ["tt-run", folder / "told", "--device=interp", f"--grid={grid}", *words]
    )


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        np.save(folder / "a.npy", np.ones((256, 64), np.float16))
        np.save(folder / "runs.npy", np.zeros(64 * 16**2, np.float32))
        np.save(folder / "lengths.npy", np.arange(64, dtype=np.int32) % 3 + 1)
        for rows, axis in itertools.product((64, 128), "xyz"):
            check(folder, rows, axis, "falling" if (rows == 64) == (axis == "y") else "rising")
        # From 15 trips down to 11, and only down to 12.
        check(folder, 128, "x", "falling")
        assert balances(folder, "5,3") and not balances(folder, "4,3")
        # Long rows of small programs get a block for each program, in bands. The last grid has two bands.
        for kind in ("rising", "falling"):
            check(folder, 32, "x", kind)
            assert balances(folder, "47,2") and not balances(folder, "48,2")
            assert np.array_equal(run(folder, "before", (49, 2, 1)), run(folder, "after", (49, 2, 1))), kind
        assert np.array_equal(run(folder, "before", (50, 14, 2)), run(folder, "after", (50, 14, 2)))
        for kind in ("loaded", "mixed"):
            check(folder, 64, "x", kind, is_persistent=False, branches=False)
        # Short loops differ little, and rounds share a plane of equal lengths evenly.
        check(folder, 64, "x", "capped", branches=False)
        check(folder, 64, "z", "loaded", branches=False)


if __name__ == "__main__":
    main()

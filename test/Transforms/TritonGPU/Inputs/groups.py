"""Matmuls whose programs return at once beyond their group's height. Each program counts itself at its place in the
grid, and the counts are compared with the source's."""

import re
import subprocess
import tempfile
from pathlib import Path

import numpy as np

KERNEL = """
!a = tensor<128x64xf16>
!b = tensor<64x64xf16>
!sums = tensor<128x64xf32>
tt.func public @kernel(%in: !tt.ptr<f16>, %out: !tt.ptr<f32>, %heights: !tt.ptr<i32>, %k: i32, %width: i32,
                       %offset: i32) {{
  %c0 = arith.constant 0 : i32
  %c64 = arith.constant 64 : i32
  %c128 = arith.constant 128 : i32
  %c1024 = arith.constant 1024 : i32
  %one = arith.constant 1 : i64
  %stride = arith.constant 1024 : i64
  %zeros = arith.constant dense<0.0> : !sums
  %x = tt.get_program_id x : i32
  %y = tt.get_program_id y : i32
  %z = tt.get_program_id z : i32
  %entry = tt.addptr %heights, %{group} : !tt.ptr<i32>, i32
  %height = tt.load %entry : !tt.ptr<i32>
  {digits}
  %row = arith.muli %i, %c128 : i32
  %column = arith.muli %j, %c64 : i32
  {test}
  scf.if %stays {{
    %left = tt.make_tensor_descriptor %in, [%c1024, %c1024], [%stride, %one] : <f16>, <!a>
    %right = tt.make_tensor_descriptor %in, [%c1024, %c1024], [%stride, %one] : <f16>, <!b>
    %sum = scf.for %at = %c0 to %k step %c64 iter_args(%old = %zeros) -> (!sums) : i32 {{
      %p = tt.descriptor_load %left[%row, %at] : !tt.tensordesc<!a> -> !a
      %q = tt.descriptor_load %right[%at, %column] : !tt.tensordesc<!b> -> !b
      %new = tt.dot %p, %q, %old : !a * !b -> !sums
      scf.yield %new : !sums
    }}
    %flat = tt.reshape %sum : !sums -> tensor<8192xf32>
    %total = "tt.reduce"(%flat) <{{axis = 0 : i32}}> ({{
    ^bb0(%u: f32, %v: f32):
      %w = arith.addf %u, %v : f32
      tt.reduce.return %w : f32
    }}) : (tensor<8192xf32>) -> f32
    %first = arith.muli %{group}, %c1024 : i32
    %line = arith.muli %i, %c64 : i32
    %start = arith.addi %first, %line : i32
    %tile = arith.addi %start, %j : i32
    %place = tt.addptr %out, %tile : !tt.ptr<f32>, i32
    %seen = tt.atomic_rmw fadd, relaxed, gpu, %place, %total : (!tt.ptr<f32>, f32) -> f32
    {last}
  }}
  tt.return
}}
"""
ROWS, COLUMNS = 3, 5
# The group's axis, the digits, the grid of one group, and %width.
GRIDS = {
    "planes": ("z", "%i = arith.addi %y, %c0 : i32\n%j = arith.addi %x, %c0 : i32", (COLUMNS, ROWS), 0),
    "down": ("y", "%i = arith.remsi %x, %width : i32\n%j = arith.divsi %x, %width : i32", (ROWS * COLUMNS,), ROWS),
    "across": ("y", "%i = arith.divsi %x, %width : i32\n%j = arith.remsi %x, %width : i32", (ROWS * COLUMNS,), COLUMNS),
}
TESTS = {
    "below": "%stays = arith.cmpi slt, %row, %height : i32",
    "up_to": "%stays = arith.cmpi sge, %height, %row : i32",
    "both": """%low = arith.cmpi slt, %row, %height : i32
  %narrow = arith.cmpi slt, %column, %height : i32
  %stays = arith.andi %low, %narrow : i1""",
    "shifted": "%top = arith.addi %offset, %row : i32\n%stays = arith.cmpi slt, %top, %height : i32",
    "number": "%few = arith.divsi %height, %c64 : i32\n%stays = arith.cmpi slt, %x, %few : i32",
    "unequal": "%stays = arith.cmpi ne, %column, %height : i32",
}
HEIGHTS = [129, 0, 10**6, -5, 1, 256]
GROUPS = len(HEIGHTS)
MANY_GROUPS = 12 * GROUPS


class Kernel:
    def __init__(self, folder, grid, test, last=""):
        group, digits, self.sizes, self.width = GRIDS[grid]
        self.folder = folder
        (folder / "before").write_text(KERNEL.format(group=group, digits=digits, test=TESTS[test], last=last))
        command = [
            "tt-opt",
            folder / "before",
            "--target=sm_90a",
            "--remarks",
            "--stop-after=tritongpu-make-persistent",
        ]
        done = subprocess.run(command, check=True, capture_output=True, text=True)
        (folder / "after").write_text(done.stdout)
        self.remarks = done.stderr

    def run(self, name, *flags, depth=64, offset=0, sizes=None, groups=GROUPS):
        grid = ",".join(map(str, (*(sizes or self.sizes), groups)))
        words = [f"--arg=@{self.folder}/{array}.npy" for array in ("in", "out", "heights")]
        words += [f"--arg={depth}", f"--arg={self.width}", f"--arg={offset}", f"--save=1={self.folder}/sums.npy"]
        subprocess.run(["tt-run", self.folder / name, "--device=interp", f"--grid={grid}", *words, *flags], check=True)
        return np.load(self.folder / "sums.npy")

    def check(self, *flags, **launch):
        want = self.run("before", *flags, **launch)
        assert np.array_equal(self.run("after", *flags, **launch), want), (flags, launch)
        return np.count_nonzero(want)

    def takes(self, variant, **launch):
        """Only that variant stops at the assertion that this plants."""
        fails = '\n%never = arith.constant false\ntt.assert %never, "taken" : i1'
        text = (self.folder / "after").read_text()
        (self.folder / "told").write_text(re.sub(rf"@\w+_{variant}\(.*{{$", lambda m: m[0] + fails, text, flags=re.M))
        try:
            self.run("told", **launch)
        except subprocess.CalledProcessError:
            return True
        return False


def main():
    with tempfile.TemporaryDirectory() as scratch:
        folder = Path(scratch)
        np.save(folder / "in.npy", np.random.default_rng(0).integers(0, 2, (1024, 1024)).astype(np.float16))
        np.save(folder / "out.npy", np.zeros(1024 * MANY_GROUPS, np.float32))
        np.save(folder / "heights.npy", np.resize(np.array(HEIGHTS, np.int32), MANY_GROUPS))
        for grid in GRIDS:
            for test in ("below", "up_to", "both", "number"):
                kernel = Kernel(folder, grid, test)
                assert "deals out only" in kernel.remarks and "in pairs" in kernel.remarks, (grid, test)
                assert kernel.check()
            kernel = Kernel(folder, grid, "below")
            assert kernel.check(depth=512, groups=3) == (2 + 0 + 3) * COLUMNS  # in pairs, with an odd count
            assert kernel.check("--programs=1,16,44") == 2

        # Low planes do without pairs.
        kernel, high = Kernel(folder, "planes", "below"), {"depth": 512, "groups": 3, "sizes": (COLUMNS, 5)}
        assert kernel.check(**high) == (2 + 0 + 5) * COLUMNS
        assert kernel.takes("pairs", **high) and not kernel.takes("pairs", depth=512, groups=3)

        # Groups are counted 32 at a time. A short loop in a small grid is left to the general kernel.
        assert kernel.check(groups=MANY_GROUPS, sizes=(1, 2)) == 7 * MANY_GROUPS // GROUPS
        assert kernel.takes("tma", groups=MANY_GROUPS, sizes=(1, 2)) and not kernel.takes("tma", sizes=(1, 2))
        assert kernel.takes("tma", sizes=(1, 2), depth=320)

        # A sum that wraps lets in the programs beyond the height.
        kernel = Kernel(folder, "planes", "shifted")
        assert "deals out only" in kernel.remarks and "in pairs" not in kernel.remarks
        assert [kernel.check(offset=offset) // COLUMNS for offset in (100, -130, 2**31 - 200)] == [6, 14, 6]

        # A period that does not divide the grid leaves it to the general kernel.
        assert Kernel(folder, "down", "below").check(sizes=(14,))
        # Blocks could not agree on sizes that the kernel overwrites.
        assert "deals out only" not in Kernel(folder, "planes", "below", "tt.store %entry, %c0 : !tt.ptr<i32>").remarks
        kernel = Kernel(folder, "planes", "unequal")
        assert "not clear how many" in kernel.remarks and "deals out only" not in kernel.remarks
        assert kernel.check()


if __name__ == "__main__":
    main()

"""What Triton's own ptxas makes of our PTX."""

import subprocess
import sys
from pathlib import Path

import pytest
from conftest import BUILD

triton = pytest.importorskip("triton")

import triton.language as tl
from helpers import Tensor


@triton.jit
def chained(q, k, v, out, n):
    at = tl.arange(0, 64)[:, None] * 64 + tl.arange(0, 64)[None, :]
    query, total, top = tl.load(q + at), tl.zeros((64, 64), tl.float32), tl.zeros((64,), tl.float32)
    for step in range(n):
        scores = tl.dot(query, tl.load(k + step * 4096 + at).T)
        higher = tl.maximum(top, tl.max(scores, 1))
        odds, values = tl.exp2(scores - higher[:, None]), tl.load(v + step * 4096 + at)
        total = tl.dot(odds.to(tl.float16), values, total * tl.exp2(top - higher)[:, None])
        top = higher + tl.sum(odds, 1)
    tl.store(out + at, total)


def test_descriptors_of_two_swizzles_at_one_address(enabled, tmp_path):
    """With one stage, keys and values share a buffer. Two warp groups read the values in panels of 64 bytes."""
    kernel = chained.warmup(*(Tensor([0], "e") for _ in range(4)), 3, grid=(1,))
    (tmp_path / "kernel.ttir").write_text(kernel.asm["ttir"])
    toolkit = Path(triton.__file__).parent / "backends/nvidia/bin"
    command = [sys.executable, Path(__file__).parents[2] / "utils/check_sass.py", tmp_path / "kernel.ttir"]
    command += [f"--toolkit={toolkit}", f"--bin={BUILD / 'bin'}", "--flags=--num-warps=8 --num-stages=1"]
    assert subprocess.run(command, capture_output=True, text=True, check=False).stdout == "0 findings in 1 files\n"


@pytest.mark.skipif(triton.__version__.startswith("3.3."), reason="its ptxas has no threads")
def test_threads_do_not_change_the_code(enabled):
    kernel = chained.warmup(*(Tensor([0], "e") for _ in range(4)), 3, grid=(1,))
    ptxas = Path(triton.__file__).parent / "backends/nvidia/bin/ptxas"

    def assemble(threads):
        flag = f"--gpu-module-to-binary=format=bin toolkit={ptxas} opts=--split-compile={threads}"
        return subprocess.check_output(
            [BUILD / "bin/tt-opt", "--target=sm_90a", flag], input=kernel.asm["ttir"].encode()
        )

    alone = assemble(1)
    assert b".text.chained_tma" in alone
    assert assemble(2).replace(b"split-compile 2", b"split-compile 1") == alone  # a note lists the flags

"""Runs seeded random batched matmuls for pvc in the interpreter, which enforces the rules of block loads, and compares
with NumPy. The variant with block loads must run just where those rules hold. Other flags go to tt-opt.

With --print=TYPE:AB it prints a kernel instead, where A and B are n, or t for an operand that is stored transposed."""

import argparse
import random
import re
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np

MARK = "block loads ran"


def encode(values, element):
    if element == "bf16":
        return (values.astype(np.float32).view(np.uint32) >> 16).astype(np.uint16)
    return values.astype(np.float16 if element == "f16" else np.int8)


def operand(name, element, outer, size, depth, transposed):
    """The tile of `size` along `outer` and `depth` along K, from a block pointer."""
    dims = [(f"%{outer}64", f"%{outer}0", size), ("%K64", "%k", depth)][:: 1 if name == "a" else -1]
    strides = ["%unit", f"%{name}_pitch"] if transposed else [f"%{name}_pitch", "%unit"]
    tile, order = f"tensor<{dims[0][2]}x{dims[1][2]}x{element}>", "0, 1" if transposed else "1, 0"
    return f"""
    %{name}_batch = arith.muli %batch, %{name}_step : i64
    %{name}_first = arith.addi %{name}_batch, %skip : i64
    %{name}_base = tt.addptr %{name}, %{name}_first : !tt.ptr<{element}>, i64
    %{name}_at = tt.make_tensor_ptr %{name}_base, [{dims[0][0]}, {dims[1][0]}], [{", ".join(strides)}],
        [{dims[0][1]}, {dims[1][1]}] {{order = array<i32: {order}>}} : !tt.ptr<{tile}>
    %{name}_tile = tt.load %{name}_at {{boundaryCheck = array<i32: 0, 1>, padding = 1 : i32}} : !tt.ptr<{tile}>"""


def kernel(element, tile, transposed):
    (m, n, k), total = tile, "i32" if element == "i8" else "f32"
    sums = f"tensor<{m}x{n}x{total}>"
    loads = operand("a", element, "M", m, k, transposed[0]) + operand("b", element, "N", n, k, transposed[1])
    return f"""tt.func public @matmul(%a: !tt.ptr<{element}>, %b: !tt.ptr<{element}>, %c: !tt.ptr<{total}>,
    %M: i32, %N: i32, %K: i32, %a_pitch: i64, %b_pitch: i64, %a_step: i64, %b_step: i64, %skip: i64) {{
  %zero = arith.constant 0 : i32
  %unit = arith.constant 1 : i64
  %rows = arith.constant {m} : i32
  %columns = arith.constant {n} : i32
  %depth = arith.constant {k} : i32
  %zeros = arith.constant dense<{"0" if element == "i8" else "0.0"}> : {sums}
  %x = tt.get_program_id x : i32
  %y = tt.get_program_id y : i32
  %z = tt.get_program_id z : i32
  %M0 = arith.muli %x, %rows : i32
  %N0 = arith.muli %y, %columns : i32
  %batch = arith.extsi %z : i32 to i64
  %M64 = arith.extsi %M : i32 to i64
  %N64 = arith.extsi %N : i32 to i64
  %K64 = arith.extsi %K : i32 to i64
  %product = scf.for %k = %zero to %K step %depth iter_args(%sum = %zeros) -> {sums} : i32 {{{loads}
    %next = tt.dot %a_tile, %b_tile, %sum : tensor<{m}x{k}x{element}> * tensor<{k}x{n}x{element}> -> {sums}
    scf.yield %next : {sums}
  }}
  %area = arith.muli %M64, %N64 : i64
  %c_first = arith.muli %batch, %area : i64
  %c_base = tt.addptr %c, %c_first : !tt.ptr<{total}>, i64
  %c_at = tt.make_tensor_ptr %c_base, [%M64, %N64], [%N64, %unit], [%M0, %N0] {{order = array<i32: 1, 0>}}
      : !tt.ptr<{sums}>
  tt.store %c_at, %product {{boundaryCheck = array<i32: 0, 1>}} : !tt.ptr<{sums}>
  tt.return
}}
"""


def lay_out(matrices, size, flaw, skip):
    """The memory, its pitch and its step between matrices, and whether block loads can read it."""
    count, rows, width = matrices.shape
    pitch = -(-width * size // 16) * 16 // size + 8 // size * (flaw == "pitch")
    step = -(-rows * pitch * size // 64) * 64 // size + 16 * (flaw == "step")
    memory = np.full(skip + count * step, 3)
    for i, matrix in enumerate(matrices):
        memory[skip + i * step :][: rows * pitch].reshape(rows, pitch)[:, :width] = matrix
    legal = width * size >= 64 and not (width * size % 4 or pitch * size % 16 or step * size % 64 or skip * size % 64)
    return memory, pitch, step, legal


def check(seed, folder, flags):
    r, numbers = random.Random(seed), np.random.default_rng(seed)
    element = r.choice(["f16", "f16", "bf16", "i8"])
    size = 1 if element == "i8" else 2
    tile = [r.choice([32, 64]), r.choice([32, 64]), r.choice([32, 64, 128]) // size]
    transposed = [r.random() < 0.4, r.random() < 0.5]
    flaw = r.choice([None] * 7 + ["pitch", "step", "base", "odd", "narrow"])
    m, n, k = (r.randrange(64, 130, 4) // size + (flaw == "odd") - 32 // size * (flaw == "narrow") for _ in range(3))
    skip = 16 if flaw == "base" else r.choice([0, 64])
    a, b = numbers.integers(-2, 3, (2, m, k)), numbers.integers(-2, 3, (2, k, n))
    stored = [lay_out(x.transpose(0, 2, 1) if transposed[i] else x, size, flaw, skip) for i, x in enumerate((a, b))]

    lower = ["tt-opt", "--target=pvc", f"--num-warps={r.choice([1, 2, 4, 8, 32])}", *flags]
    text = subprocess.run(lower, input=kernel(element, tile, transposed), stdout=subprocess.PIPE, text=True, check=True)
    marked = re.sub(r"(gpu.func @matmul_blocks.*\n)", rf'\1simt.printf "{MARK}"\n', text.stdout)
    run = ["tt-run", "--device=interp", f"--grid={-(-m // tile[0])},{-(-n // tile[1])},2", f"--save=2={folder}/c.npy"]
    buffers = [encode(x[0], element) for x in stored] + [np.full((2, m, n), 7, np.int32 if size == 1 else np.float32)]
    for i, buffer in enumerate(buffers):
        np.save(folder / f"{i}.npy", buffer)
        run.append(f"--arg=@{folder}/{i}.npy")
    run += [f"--arg={x}" for x in (m, n, k, stored[0][1], stored[1][1], stored[0][2], stored[1][2], skip)]
    done = subprocess.run(run, input=marked, stdout=subprocess.PIPE, text=True, check=True)
    case = f"seed {seed}: {element} {tile} {transposed} {flaw} {m}x{n}x{k}"
    np.testing.assert_array_equal(np.load(folder / "c.npy"), a @ b, err_msg=case)
    assert (MARK in done.stdout) == all(x[3] for x in stored), f"{case}: the wrong kernel ran"
    return MARK in done.stdout


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--first", type=int, default=0)
    parser.add_argument("--count", type=int, default=30)
    parser.add_argument("--print")
    options, flags = parser.parse_known_args()
    if options.print:
        element, order = options.print.split(":")
        sys.stdout.write(kernel(element, [64, 64, 64], [letter == "t" for letter in order]))
        return
    with tempfile.TemporaryDirectory() as scratch:
        ran = [check(seed, Path(scratch), flags) for seed in range(options.first, options.first + options.count)]
    assert any(ran)


main()
